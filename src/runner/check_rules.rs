//! Trying a rules program on random games.

use joust_core::Seed;
use rand::seq::IndexedRandom;

use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::player::Fault;
use crate::protocol::rules::Session;
use crate::referee::{RulesRunner, rules_error};

const GAMES: u64 = 50;
/// No further game is begun after so many moves.
const ENOUGH_MOVES: usize = 5000;

/// What the random games showed.
pub(crate) struct RulesCheck {
    pub(crate) games: usize,
    /// Those that had not ended at the move limit.
    pub(crate) unfinished: usize,
    pub(crate) uses_chance: bool,
}

struct RandomGame {
    seed: Seed,
    start: Option<String>,
    moves: Vec<String>,
    /// At the start, and after each move.
    digests: Vec<Seed>,
}

/// Plays random games and then plays them again, where the rules are a program.
pub(crate) fn try_rules(plan: &Plan) -> Result<Option<RulesCheck>> {
    check(plan).map_err(|fault| Error::input(rules_error(plan, fault).to_string()))
}

fn check(plan: &Plan) -> Result<Option<RulesCheck>, Fault> {
    let (mut first, mut games, mut unfinished) = (RulesRunner::default(), Vec::new(), 0);
    for number in 0..GAMES {
        let seed = plan.definition.seed.labelled("check").numbered(number);
        let opening = plan.book.opening(&*plan.rules, number);
        let start = opening.map_err(|error| Fault::Machine(error.to_string()))?.start;
        let Some(mut session) = first.new_game(plan, seed, start.as_deref())? else {
            return Ok(None);
        };
        let mut game =
            RandomGame { seed, start, moves: Vec::new(), digests: vec![session.digest()] };
        let mut generator = seed.generator();
        while (game.moves.len() as u64) < plan.definition.referee.move_limit
            && let Some(prompt) = session.prompt()
        {
            let text = prompt.legal_moves.choose(&mut generator).cloned().unwrap_or_default();
            session.play(&text)?;
            game.moves.push(text);
            game.digests.push(session.digest());
        }
        unfinished += usize::from(session.prompt().is_some());
        games.push(game);
        if games.iter().map(|game| game.moves.len()).sum::<usize>() >= ENOUGH_MOVES {
            break;
        }
    }
    // Another process and another order also show up what is kept from one game to the next.
    let (mut second, mut uses_chance) = (RulesRunner::default(), false);
    for game in games.iter().rev() {
        if let Some(session) = game.replay(&mut second, plan, game.seed)? {
            return Err(session.fault(
                "gave another state when a game was played again; all chance must follow from \
                 `seed`, and nothing may be kept from an earlier game",
            ));
        }
        uses_chance =
            uses_chance || game.replay(&mut first, plan, game.seed.numbered(1))?.is_some();
    }
    Ok(Some(RulesCheck { games: games.len(), unfinished, uses_chance }))
}

impl RandomGame {
    /// Plays the same moves under a seed, and gives the game where it first goes another way.
    fn replay<'a>(
        &self,
        runner: &'a mut RulesRunner,
        plan: &Plan,
        seed: Seed,
    ) -> Result<Option<Session<'a>>, Fault> {
        let Some(mut session) = runner.new_game(plan, seed, self.start.as_deref())? else {
            return Ok(None);
        };
        let mut moves = self.moves.iter();
        for &digest in &self.digests {
            if session.digest() != digest {
                return Ok(Some(session));
            }
            moves.next().map_or(Ok(()), |text| session.play(text))?;
        }
        Ok(None)
    }
}
