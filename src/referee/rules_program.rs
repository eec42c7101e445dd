//! A thread's own process of a rules program, which is kept from game to game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::Seed;

use crate::error::Error;
use crate::plan::{Plan, RulesProgram};
use crate::player::Fault;
use crate::protocol::rules::{RulesProcess, Session};

#[derive(Default)]
pub(crate) struct RulesRunner {
    process: Option<RulesProcess>,
    stop: Arc<AtomicBool>,
    /// The last game's pair and start, and the digest of how it began.
    last: Option<((Seed, Option<String>), Seed)>,
}

impl RulesRunner {
    pub(crate) fn new(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// A new game of the pair with this seed, or `None` where the rules are built in.
    pub(crate) fn new_game(
        &mut self,
        plan: &Plan,
        pair: Seed,
        start: Option<&str>,
    ) -> Result<Option<Session<'_>>, Fault> {
        let Some(rules) = &plan.definition.rules_program else { return Ok(None) };
        let process = match self.process.take() {
            Some(process) => process,
            None => RulesProcess::start(rules, &plan.definition.settings, Arc::clone(&self.stop))?,
        };
        let session =
            self.process.insert(process).new_game(RulesProgram::chance_seed(pair), start)?;
        let game = (pair, start.map(str::to_owned));
        match self.last.replace((game.clone(), session.digest())) {
            Some((last, digest)) if last == game && digest != session.digest() => {
                Err(session.fault("began two games differently, though they had one seed"))
            }
            _ => Ok(Some(session)),
        }
    }

    /// Ends the process, which may be in the middle of an answer.
    pub(crate) fn reset(&mut self) {
        (self.process, self.last) = (None, None);
    }
}

/// The error that a fault of a rules program stops a run with.
pub(crate) fn rules_error(plan: &Plan, fault: Fault) -> Error {
    match fault {
        Fault::Stopped => Error::Interrupted,
        fault => Error::Rules { game: plan.definition.game.clone(), source: fault.into() },
    }
}
