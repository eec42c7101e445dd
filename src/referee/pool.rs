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

pub(super) struct Hired {
    engine: String,
    changes: Options,
    restart: bool,
    pub(super) player: Box<dyn Player>,
}

pub(super) struct Pool {
    /// The longest idle first.
    idle: Vec<Hired>,
    stop: Arc<AtomicBool>,
}

impl Pool {
    pub(super) fn new(stop: Arc<AtomicBool>) -> Self {
        Self { idle: Vec::new(), stop }
    }

    /// A player that is ready for a new game.
    pub(super) fn hire(
        &mut self,
        plan: &Plan,
        entrant: &Entrant,
        briefing: &Briefing,
    ) -> Result<Hired, Fault> {
        let engine = plan.definition.engine(&entrant.engine);
        // One that died while idle has lost no game by it, and is started again.
        if let Some(mut hired) = self.reuse(engine, &entrant.options) {
            match hired.player.new_game(briefing, &engine.limit) {
                Ok(()) => return Ok(hired),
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
        Ok(Hired { engine: engine.name.clone(), changes: entrant.options.clone(), restart, player })
    }

    fn reuse(&mut self, engine: &Engine, changes: &Options) -> Option<Hired> {
        let own = |hired: &Hired| hired.engine == engine.name;
        let same = self.idle.iter().position(|hired| own(hired) && hired.changes == *changes);
        let mut hired = self.idle.remove(same.or_else(|| self.idle.iter().position(own))?);
        if same.is_none() {
            hired.player.retune(&engine.options_with(changes)).then_some(())?;
            hired.changes = changes.clone();
        }
        Some(hired)
    }

    pub(super) fn release(&mut self, hired: Hired) {
        if !hired.restart {
            self.idle.push(hired);
        }
        if self.idle.len() > MOST_IDLE {
            self.idle.remove(0);
        }
    }
}
