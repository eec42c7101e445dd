//! The warnings that a played pair gives rise to.

use joust_core::text::printable;

use super::{Observer, Warning};
use crate::error::{Error, Result};
use crate::job::{PairResult, PlayedPair};

/// Warns of a pair's forfeits and lesser faults. In strict mode the first of them stops the run.
pub(super) fn complain(
    played: &PlayedPair,
    result: &PairResult,
    is_strict: bool,
    observer: &mut Observer,
) -> Result<()> {
    let misconduct = |remark: &String| Warning::Misconduct { remark: remark.clone() };
    let mut complaints: Vec<Warning> = played.warnings.iter().map(misconduct).collect();
    for (game, full) in result.games.iter().zip(&played.games) {
        for (entrant, termination) in game.forfeiters() {
            let name = &result.entrants[entrant].name;
            let own = full.seats.iter().find(|seat| seat.name == *name);
            complaints.extend(own.and_then(|seat| seat.exit.as_ref()).map(|exit| {
                Warning::Forfeit {
                    pair: result.number,
                    termination,
                    reason: printable(&exit.of_exit_by(name)),
                }
            }));
        }
    }
    let details = played.games.iter().filter_map(|game| game.details.as_ref());
    let doubts = details.flat_map(|details| &details.doubts).map(misconduct);
    for warning in complaints.iter().cloned().chain(doubts) {
        observer.warn(warning);
    }
    match complaints.first() {
        Some(first) if is_strict => {
            Err(Error::Stopped { reason: format!("in strict mode: {first}") })
        }
        _ => Ok(()),
    }
}
