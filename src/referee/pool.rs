//! Players kept between games, since starting one can cost more than a game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{Briefing, Options};

use crate::job::Entrant;
use crate::plan::{Engine, EngineKind, Plan};
use crate::player::{Builtin, Fault, Player, build_bot};
use crate::protocol::Outside;

/// Bounds memory in a tournament of many engines, each with a large table.
const MOST_IDLE: usize = 8;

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
}

impl Pool {
    pub(super) fn new(stop: Arc<AtomicBool>) -> Self {
        Self { idle: Vec::new(), stop }
    }

    /// A player that is ready for a new game.
    pub(super) fn acquire(
        &mut self,
        plan: &Plan,
        entrant: &Entrant,
        briefing: &Briefing,
    ) -> Result<PooledPlayer, Fault> {
        let engine = plan.definition.engine(&entrant.engine);
        // One that died while idle has lost no game by it, and is started again.
        if let Some(mut pooled) = self.reuse(engine, &entrant.options) {
            match pooled.player.new_game(briefing, &engine.limit) {
                Ok(()) => return Ok(pooled),
                Err(Fault::Stopped) => return Err(Fault::Stopped),
                Err(fault) => tracing::warn!("{} is restarted: it {fault}", engine.name),
            }
        }
        let (options, stop) = (engine.options_with(&entrant.options), Arc::clone(&self.stop));
        let (mut player, restart): (Box<dyn Player>, _) = match &engine.kind {
            EngineKind::Builtin { bot, .. } => {
                let refused = |error| Fault::Machine(format!("could not be built: {error}"));
                (
                    Box::new(Builtin {
                        bot: build_bot(&*plan.rules, bot, &options).map_err(refused)?,
                        stop,
                    }),
                    false,
                )
            }
            EngineKind::Outside(program) => {
                let settings = &plan.definition.settings;
                let (mut outside, _) =
                    Outside::start(&engine.name, program, &options, &plan.rules, settings, stop)?;
                outside.configure(&options)?;
                (Box::new(outside), program.restart)
            }
        };
        player.new_game(briefing, &engine.limit)?;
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

    pub(super) fn release(&mut self, pooled: PooledPlayer) {
        if !pooled.restart {
            self.idle.push(pooled);
        }
        if self.idle.len() > MOST_IDLE {
            self.idle.remove(0);
        }
    }
}
