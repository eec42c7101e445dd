//! The places where games are played. Each way of supplying the rules has a kind of table.

mod builtin;
mod program;
mod trial;
mod whole_game;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::text::quoted;
use joust_core::{Effort, Invalid, Seed};

use self::builtin::BuiltinTable;
use self::program::ProgramTable;
pub(crate) use self::trial::RulesTrial;
use self::whole_game::WholeGameTable;
use super::sitting::Sitting;
use crate::error::Result;
use crate::job::{Cause, Payout, PlayedGame};
use crate::plan::{Plan, Players};
use crate::player::{Ending, Fault, Position, Status};

/// Plays one game at a time. After an error it may be out of step, and is not used again.
pub(crate) trait Table: Send {
    /// Plays one lineup to its end.
    fn play(&mut self, sitting: Sitting) -> Result<PlayedGame>;

    /// A game of the job with this seed at its start, to try moves on.
    fn set_up<'a>(
        &'a mut self,
        plan: &'a Plan,
        job_seed: Seed,
        start: Option<&str>,
    ) -> Result<Box<dyn Position + 'a>, Fault>;

    /// Checks that a game's result follows from its moves, as far as that can be told without
    /// starting a program.
    fn check(&self, plan: &Plan, game: &PlayedGame) -> Result<(), Invalid> {
        if game.follows_from(plan.definition.players, game.claimed_payout()) {
            return Ok(());
        }
        Err(Invalid::new("a game's result contradicts itself"))
    }

    /// Checks in full a game that was played elsewhere in the job with this seed, and adds what is
    /// not sent with it. The inner error rejects the game, and the outer one is the table's own.
    fn verify(
        &mut self,
        plan: &Plan,
        _: Seed,
        game: &mut PlayedGame,
    ) -> Result<Result<(), Invalid>> {
        // A referee's game brings a trace without moves, and a built-in game none.
        let is_told = game.trace.as_ref().map(|trace| trace.seats.is_empty());
        if is_told != plan.definition.rules_program.as_ref().map(|_| true) {
            return Ok(Err(Invalid::new("a game was played at another kind of table")));
        }
        Ok(self.check(plan, game))
    }

    /// Tries rules that the user supplied, for `joust check`.
    fn try_rules(&mut self, _plan: &Plan) -> Result<Option<RulesTrial>> {
        Ok(None)
    }
}

/// A table for the plan's game. It starts nothing until it is used, and gives up once `stop` is set.
pub(crate) fn open_table(plan: &Plan, stop: Arc<AtomicBool>) -> Box<dyn Table> {
    match &plan.definition.rules_program {
        Some(rules) if rules.whole_games.is_some() => {
            Box::new(WholeGameTable::new(rules.clone(), stop))
        }
        Some(rules) => Box::new(ProgramTable::new(rules.clone(), stop)),
        None => Box::new(BuiltinTable),
    }
}

/// Plays a game's moves from its start, and checks that its result follows from them.
/// The inner error rejects the game, and the outer one is a failure of the rules.
fn replay(
    position: &mut dyn Position,
    game: &PlayedGame,
    players: Players,
) -> Result<Result<(), Invalid>, Fault> {
    for mv in &game.record.moves {
        if position.play(&mv.text, Effort::Unknown)?.as_ref() != Ok(&mv.text) {
            return Ok(Err(Invalid::new(format!(
                "the move {} cannot be played",
                quoted(&mv.text)
            ))));
        }
    }
    if !due_payout(position, game).is_some_and(|payout| game.follows_from(players, payout)) {
        return Ok(Err(Invalid::new("a game's result does not follow from its moves")));
    }
    Ok(Ok(()))
}

/// What the position after a game's moves gives to the seats, if the game can have ended there.
fn due_payout(end: &dyn Position, game: &PlayedGame) -> Option<Payout> {
    let has_exit = game.seats.iter().any(|seat| seat.exit.is_some());
    match (&game.cause, end.status()) {
        (Cause::Rule(_) | Cause::Agreement(_), Status::Over(ending)) => Some(ending.payout),
        (_, Status::Over(ending)) if has_exit => Some(ending.payout),
        (Cause::Rule(_), Status::ToMove(_)) => None,
        (Cause::Agreement(answer), Status::ToMove(_)) => {
            let asking = end.board().filter(|board| board.question().is_some())?;
            Some(Ending::from(asking.settle(answer)?.outcome).payout)
        }
        (Cause::Scores | Cause::Tablebases, _) => match game.claimed_payout() {
            Payout::Winner { winner, .. } => Some(Payout::Winner { winner, margin: None }),
            Payout::Points(_) => None,
        },
        _ => Some(Payout::TIE),
    }
}
