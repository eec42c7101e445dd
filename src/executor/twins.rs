//! Noticing two engines that play the very same moves, as after a change that has no effect.

use std::collections::HashMap;

use super::Warning;
use crate::job::{PlayedGame, PlayedPair};

/// Two engines are called twins once their first so many pairs each had the same game twice.
const PAIRS_ALIKE: u64 = 8;

/// For each pairing, the pairs that had the same game twice, until one has not.
#[derive(Default)]
pub(super) struct Twins(HashMap<[String; 2], Option<u64>>);

fn moves(game: &PlayedGame) -> impl Iterator<Item = &String> {
    game.record.moves.iter().map(|mv| &mv.text)
}

impl Twins {
    pub(super) fn see(&mut self, played: &PlayedPair) -> Option<Warning> {
        let ([first, second], [one, others @ ..]) =
            (&played.job.matchup.entrants[..], &played.games[..])
        else {
            return None;
        };
        // A tuning says itself which of its options have no effect.
        if others.is_empty() || !first.options.is_empty() || !second.options.is_empty() {
            return None;
        }
        let engines = [first.name.clone(), second.name.clone()];
        let alike = self.0.entry(engines.clone()).or_insert(Some(0));
        let are_alike = others.iter().all(|other| moves(one).eq(moves(other)));
        let have_all_moved = one.seats.iter().all(|seat| seat.usage.moves > 0);
        *alike = alike.filter(|_| have_all_moved && are_alike).map(|pairs| pairs + 1);
        (*alike == Some(PAIRS_ALIKE)).then_some(Warning::SameMoves { engines, pairs: PAIRS_ALIKE })
    }
}
