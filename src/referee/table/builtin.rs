//! The table of a game whose rules are compiled in.

use joust_core::{Invalid, Seed};

use super::{Table, replay};
use crate::error::Result;
use crate::job::PlayedGame;
use crate::plan::{Plan, RulesProgram};
use crate::player::{Fault, Position};
use crate::referee::rules_error;
use crate::referee::sitting::Sitting;

pub(super) struct BuiltinTable;

impl Table for BuiltinTable {
    fn play(&mut self, sitting: Sitting) -> Result<PlayedGame> {
        let plan = sitting.plan;
        let board = self.set_up(plan, sitting.job.seed, sitting.opening.start.as_deref());
        let mut board = board.map_err(|fault| rules_error(plan, fault))?;
        // An entrant must not be able to work out the run's seed from its own.
        let is_secret = plan.definition.contest.is_some();
        sitting.play_on(&mut *board, if is_secret { RulesProgram::bot_seed } else { |seed| seed })
    }

    fn set_up<'a>(
        &'a mut self,
        plan: &'a Plan,
        _: Seed,
        start: Option<&str>,
    ) -> Result<Box<dyn Position + 'a>, Fault> {
        let board = plan.rules.board(start).map_err(|error| Fault::Rules(error.to_string()))?;
        Ok(Box::new(board))
    }

    fn check(&self, plan: &Plan, game: &PlayedGame) -> Result<(), Invalid> {
        let mut board = plan.rules.board(game.record.start.as_deref())?;
        replay(&mut board, game, plan.definition.players)
            .map_err(|fault| Invalid::new(fault.to_string()))?
    }
}
