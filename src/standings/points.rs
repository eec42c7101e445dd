//! Each engine's own points, in games that give any.

use std::collections::HashSet;

use joust_core::Sample;

use crate::competition::Evidence;
use crate::job::{GameResult, PairResult, Seat};
use crate::stats::{Estimate, Scale, Solved};

/// The points of one engine.
#[derive(Default)]
pub(super) struct OwnPoints {
    earned: Sample,
    /// The seats in which it forfeited or resigned.
    given_up: u64,
    /// The least and the most that it earned.
    extremes: Option<[f64; 2]>,
    alone: Option<Box<Alone>>,
}

/// An engine's games with one seat.
#[derive(Default)]
struct Alone {
    /// Its points, as margins over the middle of their range.
    evidence: Evidence,
    given_up: u64,
    /// The round, the start and the points of each game. An engine that several others are compared
    /// with plays each seed again, which says nothing new if it ends as before.
    seen: HashSet<(u64, u64, Option<u64>)>,
}

impl Alone {
    fn add(&mut self, seat: &Seat, game: &GameResult, pair: &PairResult) {
        if !self.seen.insert((pair.round, pair.opening_hash, seat.points.map(f64::to_bits))) {
            return;
        }
        let [centre, _] = pair.players.points_range.map_or([0.0; 2], centre_and_reach);
        match seat.points {
            Some(points) => _ = self.evidence.add(&pair.duel_of_margin(points - centre)),
            None => self.given_up += u64::from(game.is_given_up_by(seat)),
        }
    }
}

/// The middle of a range of points, and how far its ends lie from that.
fn centre_and_reach([least, most]: [f64; 2]) -> [f64; 2] {
    [least.midpoint(most), (most - least) / 2.0]
}

impl OwnPoints {
    pub(super) fn add(&mut self, seat: &Seat, game: &GameResult, pair: &PairResult) {
        if pair.players.count == 1 {
            self.alone.get_or_insert_default().add(seat, game, pair);
        }
        let Some(points) = seat.points else {
            self.given_up += u64::from(game.is_given_up_by(seat));
            return;
        };
        self.earned.add(points);
        let [least, most] = self.extremes.unwrap_or([points; 2]);
        self.extremes = Some([least.min(points), most.max(points)]);
    }

    pub(super) fn least(&self) -> Option<f64> {
        self.extremes.map(|[least, _]| least)
    }

    /// Its mean points for a seat, where one that it gave up counts as the `worst`.
    pub(super) fn mean(&self, worst: f64) -> Option<f64> {
        let earned = self.earned.count() as f64;
        let seats = earned + self.given_up as f64;
        let sum = earned * self.earned.checked_mean().unwrap_or(0.0) + self.given_up as f64 * worst;
        (seats > 0.0).then(|| sum / seats)
    }

    /// That mean with its interval, in a game of one seat.
    pub(super) fn estimate(&self, worst: f64, range: Option<[f64; 2]>) -> Solved<Estimate> {
        let alone = self.alone.as_deref().filter(|alone| alone.evidence.pairs() > 0);
        let Some(Alone { evidence, given_up, .. }) = alone else {
            return Ok(Estimate { value: self.mean(worst), ..Estimate::default() });
        };
        let unbounded = [0.0, evidence.largest_margin().max(worst.abs())];
        let [centre, reach] = range.map_or(unbounded, centre_and_reach);
        let mut samples =
            evidence.samples(Scale::Margin { worst: reach, is_limit: range.is_some() });
        let discount = samples.total() / evidence.pairs() as f64;
        samples.add(worst - centre, discount * *given_up as f64, 0.0);
        Ok(samples.estimate()?.map(|margin| centre + margin))
    }
}
