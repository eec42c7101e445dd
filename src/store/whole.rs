//! A run's pairs with their moves, as exports and pooled ratings need them.

use std::collections::HashMap;
use std::ops::Range;

use joust_core::erased::GameInfo;

use super::rows::{self, StoredPair};
use super::{Store, StoredGame};
use crate::error::Result;
use crate::job::PairResult;
use crate::job::exported::Origin;
use crate::plan::{Seating, defaults};
use crate::stats::VerdictRule;

impl Store {
    /// Visits the pairs with these numbers, each with its games and their origins. Those that
    /// withdrawals leave without two entrants do not count, and are visited only if asked for alone.
    pub(crate) fn each_whole_pair(
        &self,
        numbers: Range<u64>,
        game: Option<&GameInfo>,
        mut visit: impl FnMut(PairResult, Vec<(StoredGame, Origin)>) -> Result<()>,
    ) -> Result<()> {
        let mut known: HashMap<Vec<usize>, Origin> = HashMap::new();
        let given = self.given_ratings();
        let rating_of = |name: &str| given.iter().find(|it| it.0 == name).map(|it| it.1);
        let last_pairs = self.last_pairs()?;
        let is_alone = numbers.end == numbers.start + 1;
        self.each_pair(self.without_gaps(numbers), rows::whole, |number, whole| {
            let (StoredPair { result: pair, lineups, versions }, games) = whole?;
            if !is_alone && self.history.is_void(&pair.entrants) {
                return Ok(());
            }
            let seats = match &lineups[..] {
                _ if !self.definition.players.is_head_to_head() => None,
                [only] if only[0] == 0 => Some(Seating::First),
                [_] => Some(Seating::Second),
                _ => Some(Seating::Swap),
            };
            let changes = self.history.revision_changes.iter();
            let changes = changes.filter(|change| change.pair <= number).count();
            let with_origin = |stored: StoredGame| {
                let of_players = || Origin {
                    order: self.order_of(&stored),
                    anchor: given.first().and_then(|(anchor, _)| {
                        stored.seats.iter().position(|seat| seat.name == *anchor)
                    }),
                    given: (given.len() > 1 || given.iter().any(|&(_, rating)| rating != 0.0))
                        .then(|| stored.seats.iter().map(|seat| rating_of(&seat.name)).collect()),
                    withdrawn: self.withdrawn_seats(&stored),
                    ..Origin::of(&self.definition, &stored.entrants, &stored.versions, game)
                };
                // A tuner may bring new options to every pair.
                let mut origin = if stored.entrants.iter().all(|it| it.options.is_empty()) {
                    let lineup = lineups[stored.game as usize].iter();
                    let by_seat = lineup.map(|&entrant| versions[entrant]).collect();
                    known.entry(by_seat).or_insert_with(of_players).clone()
                } else {
                    of_players()
                };
                origin.seats = seats;
                origin.round = seats.is_none().then_some(pair.round);
                origin.verdict_rule =
                    Some(last_pairs.get(&number).copied().unwrap_or(VerdictRule::AnyTime));
                origin.repeats_count = Some(pair.play_hash.is_none());
                // The letter keeps a spreadsheet from taking it for a number.
                let views = if self.has_traces() { pair.play_hash } else { None };
                origin.views = views.map(|hash| format!("v{hash:016x}"));
                origin.luck = Some(Origin::luck_of(self.definition.exported_seed(pair.seed).0));
                origin.revisions = (changes > 0).then_some(changes);
                (stored, origin)
            };
            let games = games.into_iter().map(with_origin).collect();
            visit(pair, games)
        })
    }

    /// A stored pair with its games, even if it still waits for an earlier one to be counted.
    pub(crate) fn whole_pair(&self, number: u64) -> Result<(PairResult, Vec<StoredGame>)> {
        if !self.early_pairs()?.contains(&number) {
            self.require_pair(number)?;
        }
        let whole = self.read(|connection| rows::whole(connection, self, number))?;
        let (pair, games) = whole.map_err(|cause| self.damaged_pair(number, cause))?;
        Ok((pair.result, games))
    }

    /// The last pair that counts before each end of the run, with the rule of a verdict there.
    fn last_pairs(&self) -> Result<HashMap<u64, VerdictRule>> {
        let ends = self.history.ends(&self.definition, self.counted);
        let mut last_pairs = HashMap::new();
        for (end, rule) in ends.into_iter().filter(|&(end, _)| end <= self.counted) {
            let mut last = end.checked_sub(1);
            while let Some(number) = last
                && !self.counts_for_list(number)?
            {
                last = number.checked_sub(1);
            }
            last_pairs.extend(last.map(|number| (number, rule)));
        }
        Ok(last_pairs)
    }

    /// The seats of withdrawn entrants in a game that may count for the others.
    fn withdrawn_seats(&self, game: &StoredGame) -> Option<Vec<usize>> {
        let is_withdrawn = |&seat: &usize| self.history.is_withdrawn(&game.seats[seat].name);
        let seats = Vec::from_iter((0..game.seats.len()).filter(is_withdrawn));
        (!seats.is_empty() && !self.definition.players.is_head_to_head()).then_some(seats)
    }

    /// Whether a pair number holds a pair, with two entrants that are not withdrawn.
    fn counts_for_list(&self, number: u64) -> Result<bool> {
        let mut counts = !self.history.stays_empty(number);
        if !self.history.withdrawals.is_empty() {
            self.each_result(number..number + 1, |pair| {
                counts = !self.history.is_void(&pair.entrants);
                Ok(())
            })?;
        }
        Ok(counts)
    }

    /// The places of a game's engines in the file, unless the order of the games shows them. A
    /// tuner's candidate has no place.
    fn order_of(&self, game: &StoredGame) -> Option<Vec<usize>> {
        let format = self.definition.goal.format();
        let is_round_robin = format.is_some_and(|format| format.name == defaults::FORMAT);
        let is_head_to_head = self.definition.players.is_head_to_head();
        if is_round_robin && is_head_to_head && self.history.inherited == 0 {
            return None;
        }
        let place = |name: &String| self.engines().position(|engine| engine.name == *name);
        game.seats.iter().map(|seat| place(&seat.name)).collect()
    }
}
