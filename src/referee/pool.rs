//! Players kept between games, since starting one can cost more than a game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{Briefing, Options};

use super::clock::Timer;
use crate::job::{Entrant, Forfeit, ForfeitCause};
use crate::plan::{Engine, EngineKind, Plan};
use crate::player::watch::Watch;
use crate::player::{Builtin, Caller, Fault, Player};
use crate::protocol::Outside;

/// Bounds memory in a tournament of many engines, each with a large table. There is always room for
/// two engines that each fill every seat.
pub(crate) fn most_idle(plan: &Plan) -> usize {
    8.max(2 * plan.definition.players.count)
}

pub(super) struct PooledPlayer {
    engine: String,
    changes: Options,
    restart: bool,
    pub(super) player: Box<dyn Player>,
}

pub(super) struct Pool {
    /// The longest idle first.
    idle: Vec<PooledPlayer>,
    stop: Arc<AtomicBool>,
    /// Which of the games at once this is, from 0.
    pub(super) slot: usize,
    pub(super) watch: Arc<Watch>,
    /// The entrants that have stopped answering, in a game or before it, since this was last emptied.
    pub(super) hung: Vec<String>,
}

impl Pool {
    pub(super) fn new(stop: Arc<AtomicBool>) -> Self {
        Self { idle: Vec::new(), stop, slot: 0, watch: Arc::default(), hung: Vec::new() }
    }

    pub(super) fn has_idle(&self, engine: &str) -> bool {
        self.idle.iter().any(|pooled| pooled.engine == engine)
    }

    pub(super) fn clear(&mut self) {
        self.idle.clear();
    }

    /// A player that is ready for a new game.
    pub(super) fn acquire(
        &mut self,
        plan: &Plan,
        entrant: &Entrant,
        briefing: &Briefing,
    ) -> Result<PooledPlayer, Fault> {
        let engine = plan.definition.engine(&entrant.engine);
        let limit = Timer::of(engine).limit();
        // One that died while idle has lost no game by it, and is started again.
        if let Some(mut pooled) = self.reuse(engine, &entrant.options) {
            match pooled.player.new_game(briefing, &limit) {
                Ok(()) => return Ok(pooled),
                Err(Fault::Stopped) => return Err(Fault::Stopped),
                Err(fault) => {
                    tracing::warn!("{} is restarted: it {fault}", engine.name);
                    if matches!(fault, Fault::Forfeit(Forfeit { cause: ForfeitCause::Stall, .. })) {
                        self.hung.push(entrant.name.clone());
                    }
                }
            }
        }
        let (options, stop) = (engine.options_with(&entrant.options), Arc::clone(&self.stop));
        let (mut player, restart): (Box<dyn Player>, _) = match &engine.kind {
            &EngineKind::Builtin { ref bot, move_timeout, .. } => {
                let (engine, watch) = (engine.name.as_str().into(), Arc::clone(&self.watch));
                let caller = Caller { engine, move_timeout, watch, stop };
                (Box::new(Builtin::build(&*plan.rules, bot, &options, caller)?), false)
            }
            EngineKind::Outside(program) => {
                let (program, settings) =
                    (&program.in_slot(self.slot, &options), &plan.definition.settings);
                let (mut outside, _) =
                    Outside::start(&engine.name, program, &options, &plan.rules, settings, stop)?;
                outside.configure(&options)?;
                (Box::new(outside), program.restart)
            }
        };
        player.new_game(briefing, &limit)?;
        Ok(PooledPlayer {
            engine: engine.name.clone(),
            changes: entrant.options.clone(),
            restart,
            player,
        })
    }

    fn reuse(&mut self, engine: &Engine, changes: &Options) -> Option<PooledPlayer> {
        let own = |pooled: &PooledPlayer| pooled.engine == engine.name;
        let same = self.idle.iter().position(|pooled| own(pooled) && pooled.changes == *changes);
        let mut pooled = self.idle.remove(same.or_else(|| self.idle.iter().position(own))?);
        if same.is_none() {
            pooled.player.retune(&engine.options_with(changes)).then_some(())?;
            pooled.changes = changes.clone();
        }
        Some(pooled)
    }

    pub(super) fn release(&mut self, pooled: PooledPlayer, plan: &Plan) {
        if !pooled.restart {
            self.idle.push(pooled);
        }
        if self.idle.len() > most_idle(plan) {
            self.idle.remove(0);
        }
    }
}
