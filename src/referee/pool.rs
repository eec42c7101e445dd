//! Players kept between games, since starting one can cost more than a game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{Briefing, Options};

use super::clock::Timer;
use super::deals::{Deal, SeenDeals};
use crate::job::{Entrant, Forfeit, ForfeitCause};
use crate::plan::{Engine, EngineKind, Plan, Program};
use crate::player::watch::Watch;
use crate::player::{Builtin, Caller, Fault, Player};
use crate::protocol::Outside;

/// Bounds memory in a tournament of many engines, each with a large table. There is always room for
/// two engines that each fill every seat.
fn usual_idle(plan: &Plan) -> usize {
    8.max(2 * plan.definition.players.count)
}

/// A hidden game needs a process for each seat of each game with the same deal, and gets room for
/// them up to this.
const MOST_IDLE_FOR_A_DEAL: usize = 32;

/// The most players that a pool ever keeps.
pub(crate) fn most_idle(plan: &Plan) -> usize {
    let mut programs = plan.definition.engines.iter().filter_map(Engine::program);
    if programs.any(|program| program.stays_for_new_deals) {
        usual_idle(plan).max(MOST_IDLE_FOR_A_DEAL)
    } else {
        usual_idle(plan)
    }
}

pub(super) struct PooledPlayer {
    engine: String,
    changes: Options,
    is_reused: bool,
    /// Where it must not play a deal twice.
    seen: Option<SeenDeals>,
    pub(super) player: Box<dyn Player>,
}

impl PooledPlayer {
    fn may_know(&self, deal: Deal) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen.may_know(deal))
    }
}

pub(super) struct Pool {
    /// The longest idle first.
    idle: Vec<PooledPlayer>,
    /// The most processes that one deal has needed.
    most_for_a_deal: usize,
    stop: Arc<AtomicBool>,
    /// Which of the games at once this is, from 0.
    pub(super) slot: usize,
    pub(super) watch: Arc<Watch>,
    /// The entrants that have stopped answering, in a game or before it, since this was last emptied.
    pub(super) hung: Vec<String>,
}

impl Pool {
    pub(super) fn new(stop: Arc<AtomicBool>) -> Self {
        Self {
            idle: Vec::new(),
            most_for_a_deal: 0,
            stop,
            slot: 0,
            watch: Arc::default(),
            hung: Vec::new(),
        }
    }

    pub(super) fn has_idle(&self, engine: &str) -> bool {
        self.idle.iter().any(|pooled| pooled.engine == engine)
    }

    pub(super) fn clear(&mut self) {
        self.idle.clear();
    }

    /// A player that is ready for a new game, and that cannot know its deal if the game hides that.
    pub(super) fn acquire(
        &mut self,
        plan: &Plan,
        entrant: &Entrant,
        briefing: &Briefing,
        deal: Deal,
    ) -> Result<PooledPlayer, Fault> {
        let mut pooled = self.reuse_or_start(plan, entrant, briefing, deal)?;
        if let Some(seen) = &mut pooled.seen {
            seen.add(deal);
            // The idle ones that have played it, with those of this game.
            let others = self.idle.iter().filter(|other| other.may_know(deal)).count();
            self.most_for_a_deal = self.most_for_a_deal.max(others + briefing.players);
        }
        Ok(pooled)
    }

    fn reuse_or_start(
        &mut self,
        plan: &Plan,
        entrant: &Entrant,
        briefing: &Briefing,
        deal: Deal,
    ) -> Result<PooledPlayer, Fault> {
        let engine = plan.definition.engine(&entrant.engine);
        let limit = Timer::of(engine).limit();
        // One that died while idle has lost no game by it, and is started again.
        if let Some(mut pooled) = self.reuse(engine, &entrant.options, deal) {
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
        let mut player: Box<dyn Player> = match &engine.kind {
            &EngineKind::Builtin { ref bot, move_timeout, .. } => {
                let (engine, watch) = (engine.name.as_str().into(), Arc::clone(&self.watch));
                let caller = Caller { engine, move_timeout, watch, stop };
                Box::new(Builtin::build(&*plan.rules, bot, &options, caller)?)
            }
            EngineKind::Outside(program) => {
                let (program, settings) =
                    (&program.in_slot(self.slot, &options), &plan.definition.settings);
                let (mut outside, _) =
                    Outside::start(&engine.name, program, &options, &plan.rules, settings, stop)?;
                outside.configure(&options)?;
                Box::new(outside)
            }
            EngineKind::Object { .. } => {
                return Err(Fault::Machine("is an object of another program".to_owned()));
            }
        };
        player.new_game(briefing, &limit)?;
        let program = engine.program();
        Ok(PooledPlayer {
            engine: engine.name.clone(),
            changes: entrant.options.clone(),
            is_reused: program.is_none_or(Program::is_reused),
            seen: program.is_some_and(|it| it.stays_for_new_deals).then(SeenDeals::default),
            player,
        })
    }

    fn reuse(&mut self, engine: &Engine, changes: &Options, deal: Deal) -> Option<PooledPlayer> {
        let own = |pooled: &PooledPlayer| pooled.engine == engine.name && !pooled.may_know(deal);
        let same = self.idle.iter().position(|pooled| own(pooled) && pooled.changes == *changes);
        let mut pooled = self.idle.remove(same.or_else(|| self.idle.iter().position(own))?);
        if same.is_none() {
            pooled.player.retune(&engine.options_with(changes)).then_some(())?;
            pooled.changes = changes.clone();
        }
        Some(pooled)
    }

    pub(super) fn release(&mut self, pooled: PooledPlayer, plan: &Plan) {
        if pooled.is_reused && !pooled.seen.as_ref().is_some_and(SeenDeals::is_full) {
            self.idle.push(pooled);
        }
        // The built-in bots of the same games need room too.
        let for_a_deal = self.most_for_a_deal + plan.definition.players.count;
        if self.idle.len() > usual_idle(plan).max(for_a_deal.min(MOST_IDLE_FOR_A_DEAL)) {
            self.idle.remove(0);
        }
    }
}
