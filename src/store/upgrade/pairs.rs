//! The pairs of formats 1 and 2, which had two seats as columns, and neither a round nor a stage.

use std::collections::HashMap;

use joust_core::text::quoted;
use joust_core::{Seed, Termination};
use rusqlite::{Connection, Row};

use crate::competition::tuning_stage;
use crate::error::Source;
use crate::history::History;
use crate::job::{Cause, Entrant, GameResult, Seat, Stage, Usage, meeting_seed};
use crate::plan::{Definition, Goal, Lineup, Seating};
use crate::store::rows::{StoredPair, common_columns, only_row};
use crate::store::{Store, json};

pub(in crate::store) const IDS_PER_PAIR: u64 = 2;
/// The names of a pair's entrants, as the column `entrants` now has them.
pub(in crate::store) const NAMES: &str = "json_array(first, second)";
pub(in crate::store) const GAMES: &str =
    "SELECT game, margin, termination, measures, swapped, score,
    moves0, seconds0, nodes0, overruns0, moves1, seconds1, nodes1, overruns1
    FROM games WHERE pair = ? ORDER BY game";
pub(in crate::store) const MOVES: &str =
    "SELECT start, opening_length, reason, moves, figures FROM moves WHERE id = ?";

/// The bits that no round has set: those between a tuner's stage and the round within it, and
/// those above any number of extensions.
const UNUSED_ROUND_BITS: u64 = 0xfff0_007f_c000_0000;

pub(in crate::store) struct OldLayout {
    /// Each engine had one version, which is its place among all the engines.
    versions: HashMap<String, usize>,
    /// The first pair of each round of a Swiss or a knockout, from the second round on.
    pub(super) round_starts: Vec<u64>,
}

impl OldLayout {
    pub(super) fn new(definition: &Definition, history: &History) -> Self {
        let names = history.all_engines(definition).map(|engine| engine.name.clone());
        Self { versions: names.zip(0..).collect(), round_starts: Vec::new() }
    }

    pub(in crate::store) fn heading(
        &self,
        connection: &Connection,
        store: &Store,
        number: u64,
    ) -> Result<StoredPair, Source> {
        let definition = &store.definition;
        let query = "SELECT score, margin, duplicate, opening_hash, play_hash, seed, worker,
            first, second, entrants FROM pairs WHERE pair = ?";
        let mut result = only_row(connection, query, number, |row| {
            let mut result = common_columns(row, number)?;
            let names = [row.get_ref(7)?.as_str()?, row.get_ref(8)?.as_str()?];
            let tuned: Option<[Entrant; 2]> = json(row, 9)?;
            result.entrants = tuned.unwrap_or_else(|| names.map(Entrant::plain)).into();
            if result.names() != names {
                return Err("its names are not those of its entrants".into());
            }
            Ok(result)
        })?;
        let version = |entrant: &Entrant| {
            let version = self.versions.get(&entrant.engine).copied();
            version
                .ok_or_else(|| format!("{} is not an engine of this run", quoted(&entrant.engine)))
        };
        let versions = result.entrants.iter().map(version).collect::<Result<_, _>>()?;
        if definition.scale {
            let query = "SELECT factor FROM scales WHERE pair = ?";
            result.scale = Some(only_row(connection, query, number, |row| Ok(row.get(0)?))?);
        }
        // Any other bit shows damage, and leaving it out makes the check of the seed fail.
        let first_seed = meeting_seed(definition.seed, definition.players, &result.entrants, 0);
        result.round = (unmix(result.seed) ^ unmix(first_seed)) & !UNUSED_ROUND_BITS;
        result.stage = match &definition.goal {
            Goal::Tuning(_) => tuning_stage(result.round),
            Goal::Schedule(format) if !format.has_fixed_pairings => {
                Stage::Round(1 + self.round_starts.partition_point(|&it| it <= number) as u64)
            }
            _ => Stage::Main,
        };
        // A tuner confirms its pick against the engine's other values from both sides.
        let is_against_itself = result.entrants[0].engine == result.entrants[1].engine;
        let seats = match result.stage {
            Stage::Confirmation if is_against_itself => Seating::Swap,
            _ => definition.schedule.seats,
        };
        Ok(StoredPair { lineups: seats.lineups(result.round), result, versions })
    }
}

/// The seats in a row of [`GAMES`].
pub(in crate::store) fn seats(
    row: &Row,
    lineup: &Lineup,
    termination: Termination,
) -> Result<Vec<Seat>, Source> {
    if row.get::<_, usize>(4)? != lineup[0] {
        return Err("it has a game from the wrong side".into());
    }
    let score: f64 = row.get(5)?;
    let seat = |side: usize, score: f64| -> rusqlite::Result<Seat> {
        let first = 6 + 4 * side;
        let usage = Usage {
            moves: row.get(first)?,
            seconds: row.get(first + 1)?,
            nodes: row.get(first + 2)?,
            overruns: row.get(first + 3)?,
            ..Usage::default()
        };
        let has_forfeited = termination.is_forfeit() && score == 0.0;
        let forfeit = has_forfeited.then_some(termination);
        Ok(Seat { entrant: lineup[side], score, points: None, has_forfeited, forfeit, usage })
    };
    Ok(vec![seat(0, score)?, seat(1, 1.0 - score)?])
}

/// Why each seat left a game that ended for this cause, if it did.
pub(in crate::store) fn exits(game: &GameResult, cause: &Cause) -> Vec<Option<Cause>> {
    game.seats
        .iter()
        .map(|seat| (cause.is_exit() && seat.score == 0.0).then(|| cause.clone()))
        .collect()
}

/// Undoes the step of SplitMix64 with which [`Seed::numbered`] ends. What that step was given is
/// the number, joined by exclusive or with something that depends only on the parent seed.
fn unmix(Seed(mut z): Seed) -> u64 {
    z = (z ^ (z >> 31) ^ (z >> 62)).wrapping_mul(0x3196_42b2_d24d_8ec3);
    z = (z ^ (z >> 27) ^ (z >> 54)).wrapping_mul(0x96de_1b17_3f11_9089);
    (z ^ (z >> 30) ^ (z >> 60)).wrapping_sub(0x9e37_79b9_7f4a_7c15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_is_recovered_from_its_seed() {
        let parent = Seed(7).labelled("a").labelled("b");
        for round in [0, 1, 999_999_999, (1 << 39) + 5, (3 << 40) + 17] {
            let recovered = unmix(parent.numbered(round)) ^ unmix(parent.numbered(0));
            assert_eq!(recovered & !UNUSED_ROUND_BITS, round);
        }
    }
}
