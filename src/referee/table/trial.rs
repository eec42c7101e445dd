//! Trying a rules program on random games.

use joust_core::Seed;
use rand::seq::IndexedRandom;

use super::program::ProgramTable;
use crate::plan::Plan;
use crate::player::Fault;
use crate::protocol::rules::Session;

const GAMES: u64 = 50;
/// No further game is begun after so many moves.
const ENOUGH_MOVES: usize = 5000;

/// What the random games showed.
pub(crate) struct RulesTrial {
    pub(crate) games: usize,
    /// The games that had not ended at the move limit.
    pub(crate) unfinished: usize,
    pub(crate) uses_chance: bool,
}

/// Plays random games at one table, and then again at the other.
pub(super) fn run(
    plan: &Plan,
    first: &mut ProgramTable,
    second: &mut ProgramTable,
) -> Result<RulesTrial, Fault> {
    let mut games = Vec::new();
    for number in 0..GAMES {
        games.push(RandomGame::play(first, plan, number)?);
        if games.iter().map(|game| game.moves.len()).sum::<usize>() >= ENOUGH_MOVES {
            break;
        }
    }
    // Another process and another order also show up what is kept from one game to the next.
    let mut uses_chance = false;
    for game in games.iter().rev() {
        if let Some(session) = game.first_difference(second, plan, game.seed)? {
            return Err(session.fault(
                "gave another state when a game was played again; all chance must follow from \
                 `seed`, and nothing may be kept from an earlier game",
            ));
        }
        if !uses_chance {
            uses_chance = game.first_difference(first, plan, game.seed.numbered(1))?.is_some();
        }
    }
    let unfinished = games.iter().filter(|game| !game.is_finished).count();
    Ok(RulesTrial { games: games.len(), unfinished, uses_chance })
}

struct RandomGame {
    seed: Seed,
    start: Option<String>,
    moves: Vec<String>,
    /// The digest at the start, and after each move.
    digests: Vec<Seed>,
    is_finished: bool,
}

impl RandomGame {
    fn play(table: &mut ProgramTable, plan: &Plan, number: u64) -> Result<Self, Fault> {
        let seed = plan.definition.seed.labelled("check").numbered(number);
        let opening = plan.opening(number);
        let start = opening.map_err(|error| Fault::Machine(error.to_string()))?.start;
        let mut session = table.new_game(plan, seed, start.as_deref())?;
        let mut generator = seed.generator();
        let mut moves = Vec::new();
        let mut digests = vec![session.digest()];
        while (moves.len() as u64) < plan.definition.referee.move_limit
            && let Some(prompt) = session.next_prompt()
        {
            let text = prompt.legal_moves.choose(&mut generator).cloned().unwrap_or_default();
            session.play_legal(&text)?;
            moves.push(text);
            digests.push(session.digest());
        }
        Ok(Self { seed, start, moves, digests, is_finished: session.next_prompt().is_none() })
    }

    /// Plays the same moves under a seed, and gives the game where it first goes another way.
    fn first_difference<'a>(
        &self,
        table: &'a mut ProgramTable,
        plan: &Plan,
        seed: Seed,
    ) -> Result<Option<Session<'a>>, Fault> {
        let mut session = table.new_game(plan, seed, self.start.as_deref())?;
        for (ply, &digest) in self.digests.iter().enumerate() {
            if session.digest() != digest {
                return Ok(Some(session));
            }
            if let Some(text) = self.moves.get(ply) {
                session.play_legal(text)?;
            }
        }
        Ok(None)
    }
}
