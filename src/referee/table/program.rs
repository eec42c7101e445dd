//! The table of a game whose rules are a program. Its process is kept from game to game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{GameRecord, Invalid, Seed, Termination};

use super::{RulesTrial, Table, replay, trial};
use crate::error::Result;
use crate::job::PlayedGame;
use crate::plan::{Definition, Plan, RulesProgram};
use crate::player::{Fault, Position};
use crate::protocol::rules::{RulesProcess, Session};
use crate::referee::rules_error;
use crate::referee::sitting::Sitting;

pub(super) struct ProgramTable {
    rules: RulesProgram,
    process: Option<RulesProcess>,
    stop: Arc<AtomicBool>,
    /// The last game's seed and start, and the digest of how it began.
    last_game: Option<((Seed, Option<String>), Seed)>,
}

impl ProgramTable {
    pub(super) fn new(rules: RulesProgram, stop: Arc<AtomicBool>) -> Self {
        Self { rules, process: None, stop, last_game: None }
    }

    /// Begins a game of the job with this seed.
    pub(super) fn new_game(
        &mut self,
        plan: &Plan,
        job_seed: Seed,
        start: Option<&str>,
    ) -> Result<Session<'_>, Fault> {
        let process = match self.process.take() {
            Some(process) => process,
            None => RulesProcess::start(&self.rules, &plan.definition.settings, self.stop.clone())?,
        };
        let process = self.process.insert(process);
        let session = process.new_game(RulesProgram::chance_seed(job_seed), start)?;
        let game = (job_seed, start.map(str::to_owned));
        match self.last_game.replace((game.clone(), session.digest())) {
            Some((last, digest)) if last == game && digest != session.digest() => {
                Err(session.fault("began two games differently, though they had the same seed"))
            }
            _ => Ok(session),
        }
    }
}

/// What is wrong with a game's margin, in a run that goes by margins.
fn misfit_margin(plan: &Plan, record: &GameRecord) -> Option<String> {
    let Definition { measuring, players, .. } = &plan.definition;
    // Any other game has points, which are checked as they come.
    if !players.is_head_to_head() {
        return None;
    }
    let is_won = record.termination == Termination::Normal && record.score != Some(0.5);
    match (record.margin, measuring.largest_margin) {
        (Some(margin), Some(largest)) if margin.abs() > largest => {
            Some(format!("gave a `margin` of {margin}, which is beyond their `points_range`"))
        }
        (None, _) if is_won && plan.definition.needs_margins() => {
            Some("ended a game without a `margin`, which `measure = \"margin\"` needs".to_owned())
        }
        _ => None,
    }
}

impl Table for ProgramTable {
    fn play(&mut self, sitting: Sitting) -> Result<PlayedGame> {
        let plan = sitting.plan;
        let session = self.new_game(plan, sitting.job.seed, sitting.opening.start.as_deref());
        let mut session = session.map_err(|fault| rules_error(plan, fault))?;
        let game = sitting.play_on(&mut session, RulesProgram::bot_seed)?;
        if let Some(reason) = misfit_margin(plan, &game.record) {
            return Err(rules_error(plan, session.fault(&reason)));
        }
        Ok(PlayedGame { trace: Some(session.finish()), ..game })
    }

    fn set_up<'a>(
        &'a mut self,
        plan: &'a Plan,
        job_seed: Seed,
        start: Option<&str>,
    ) -> Result<Box<dyn Position + 'a>, Fault> {
        Ok(Box::new(self.new_game(plan, job_seed, start)?))
    }

    fn verify(
        &mut self,
        plan: &Plan,
        job_seed: Seed,
        game: &mut PlayedGame,
    ) -> Result<Result<(), Invalid>> {
        let failed = |fault| rules_error(plan, fault);
        let start = game.record.start.as_deref();
        let mut session = self.new_game(plan, job_seed, start).map_err(failed)?;
        let verdict = replay(&mut session, game, plan.definition.players).map_err(failed)?;
        game.trace = Some(session.finish());
        Ok(verdict)
    }

    fn try_rules(&mut self, plan: &Plan) -> Result<Option<RulesTrial>> {
        let mut other = Self::new(self.rules.clone(), self.stop.clone());
        trial::run(plan, self, &mut other).map(Some).map_err(|fault| rules_error(plan, fault))
    }
}
