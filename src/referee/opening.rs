//! Where a job's games begin: at the book's line, and after any random moves.

use joust_core::{Effort, Opening, Phase, Seed};

use super::{Table, rules_error};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::plan::Plan;
use crate::player::{Fault, Position, Status};

/// How many lines of random moves are tried before a shorter one has to do.
const TRIES: u64 = 100;

/// The opening of all of a job's games.
pub(crate) struct JobOpening {
    pub(crate) opening: Opening,
    /// Whether it has fewer random moves than were asked for, since more would end the game.
    pub(crate) is_short: bool,
}

impl JobOpening {
    /// The random moves follow from the run's seed and the opening's place in the book. So every
    /// pairing gets the same ones, unless chance gives it other legal moves.
    pub(crate) fn of(job: &Job, plan: &Plan, table: &mut dyn Table) -> Result<Self> {
        let opening = plan.opening(job.opening);
        let mut opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
        let openings = &plan.definition.openings;
        let wanted = openings.random_moves as usize;
        let number = job.opening.wrapping_add(openings.offset);
        let seed = plan.definition.seed.labelled("random moves").numbered(number);
        let mut longest = Vec::new();
        for attempt in 0..TRIES {
            if longest.len() == wanted {
                break;
            }
            let line = table.set_up(plan, job.seed, opening.start.as_deref()).and_then(|mut at| {
                random_line(&mut *at, &opening.moves, wanted, seed.numbered(attempt))
            });
            let line = line.map_err(|fault| rules_error(plan, fault))?;
            if line.len() > longest.len() {
                longest = line;
            }
        }
        let is_short = longest.len() < wanted;
        opening.moves.extend(longest);
        Ok(Self { opening, is_short })
    }
}

/// Plays the book's moves and then random ones. Gives those, up to any that ends ordinary play.
fn random_line(
    position: &mut dyn Position,
    book_moves: &[String],
    length: usize,
    seed: Seed,
) -> Result<Vec<String>, Fault> {
    for text in book_moves {
        play_legal(position, text)?;
    }
    let mut line = Vec::new();
    while line.len() < length
        && let Some(seat) = seat_in_play(position)
    {
        let legal_moves = &position.prompt(seat).legal_moves;
        let Some(text) = seed.numbered(line.len() as u64).choose(legal_moves).cloned() else {
            break;
        };
        play_legal(position, &text)?;
        if seat_in_play(position).is_some() {
            line.push(text);
        }
    }
    Ok(line)
}

/// The seat to move, unless the game is over or is about to be counted.
fn seat_in_play(position: &dyn Position) -> Option<usize> {
    let is_counted = position.board().is_some_and(|board| board.phase() != Phase::Play);
    match position.status() {
        Status::ToMove(seat) if !is_counted => Some(seat),
        _ => None,
    }
}

fn play_legal(position: &mut dyn Position, text: &str) -> Result<(), Fault> {
    let played = position.play(text, Effort::Unknown)?;
    played.map(drop).map_err(|error| Fault::refused_own_move(text, &error))
}
