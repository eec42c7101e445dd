//! Adds up the samples of all sources, each of them once.

use joust_core::Termination;

use super::copies::Copies;
use super::game::Play;
use super::jobs::{self, SeatedGame};
use super::judging::Judging;
use super::pairing::LoneGame;
use super::players::Players;
use super::repeats::Hasher;
use super::variant::Variants;
use crate::job::{Entrant, GameResult, PairResult};
use crate::plan::Seating;
use crate::standings::Totals;

/// A pair that is still to be compared with the others.
pub(super) struct Sample {
    pub(super) pair: PairResult,
    /// The play of each game, by a number for its lineup.
    pub(super) plays: Vec<(usize, Play)>,
    /// Those of its entrants that are not rated.
    pub(super) withdrawn: Vec<String>,
}

#[derive(Default)]
pub(super) struct Samples {
    pub(super) players: Players,
    pub(super) judging: Judging,
    pub(super) totals: Totals,
    hasher: Hasher,
    same_seeds: Copies,
    /// The samples of other than two opposed seats so far.
    jobs: u64,
    /// These count games, as the fields of [`Import`](super::Import) do.
    pub(super) copies: usize,
    pub(super) halves: usize,
    pub(super) unmatched: usize,
}

impl Samples {
    /// Adds a sample, or holds it back until [`Samples::finish`] if it may be a copy.
    pub(super) fn add(&mut self, sample: Sample) {
        if let Some(sample) = self.same_seeds.screen(sample) {
            self.count(sample);
        }
    }

    /// Adds those of the samples held back that are no copies.
    pub(super) fn finish(&mut self) {
        let (counting, left_out) = std::mem::take(&mut self.same_seeds).settle();
        self.copies += left_out;
        counting.into_iter().for_each(|sample| self.count(sample));
    }

    fn count(&mut self, Sample { mut pair, mut plays, withdrawn }: Sample) {
        self.hasher.mark(&mut pair, &mut plays);
        self.add_hashed(&pair, |name| !withdrawn.iter().any(|own| own == name));
    }

    /// Adds a pair whose hashes can be compared with those of all the others.
    pub(super) fn add_hashed(&mut self, pair: &PairResult, counts: impl Fn(&str) -> bool) {
        if self.totals.add_among(pair, counts).is_some() {
            self.judging.see_pair(pair);
        }
    }

    pub(super) fn add_of_two(
        &mut self,
        first: LoneGame,
        second: Option<LoneGame>,
        variants: &Variants,
    ) {
        let mut entrants = first.players;
        entrants.rotate_left(usize::from(first.seats == Some(Seating::Second)));
        let games = || [first].into_iter().chain(second);
        let result = |LoneGame { players, score, margin, points, termination, .. }| {
            let lineup = if players == entrants { [0, 1] } else { [1, 0] };
            let mut game = GameResult { margin, termination, ..GameResult::of_two(lineup, score) };
            for (seat, points) in game.seats.iter_mut().zip(points) {
                seat.points = points;
                // A referee may report that both players failed.
                let have_both_failed = termination == Termination::Crash && seat.score == 0.5;
                seat.has_forfeited =
                    have_both_failed || (termination.is_forfeit() && seat.score == 0.0);
            }
            game
        };
        let named = entrants.map(|number| Entrant::plain(self.players.name(number)));
        let mut pair = PairResult::of_games(named.into(), games().map(result).collect());
        pair.has_unknown_sides = first.play.has_unknown_sides;
        if let Some(rules) = first.duplicate.map(|game| variants.rules(game)) {
            // In a team match, one team may declare at both tables.
            let sign =
                if second.is_some_and(|second| second.players == entrants) { -1.0 } else { 1.0 };
            pair.compare_tables(|[one, other]| rules.duplicate_margin([one, sign * other]));
        }
        let plays = Vec::from_iter(games().map(|game| (game.players[0], game.play)));
        self.add(Sample { pair, plays, withdrawn: Vec::new() });
    }

    /// Adds a sample of other than two opposed seats, with the range of points that the user gave.
    pub(super) fn add_job(&mut self, sample: Vec<SeatedGame>, range: Option<[f64; 2]>) {
        let mut players = Vec::from_iter(sample.iter().flat_map(|game| game.result.lineup()));
        players.sort_unstable();
        players.dedup();
        self.players.sort(&mut players);
        if !jobs::is_whole(&sample) {
            self.halves += sample.len();
            return;
        }
        if players.len() < 2 {
            self.unmatched += sample.len();
            return;
        }
        // Rows with one seed share their luck, as the jobs of a round do.
        let round = sample[0].round.or(sample[0].play.deal.map(|deal| deal.0)).unwrap_or(self.jobs);
        self.jobs += 1;
        let withdrawn = sample.iter().flat_map(|game| &game.withdrawn);
        let withdrawn = Vec::from_iter(withdrawn.map(|&own| self.players.name(own).to_owned()));
        let (mut pair, plays) =
            jobs::result(sample, &players, |player| Entrant::plain(self.players.name(player)));
        pair.round = round;
        pair.players.points_range = range.or(pair.players.points_range);
        self.add(Sample { pair, plays, withdrawn });
    }
}
