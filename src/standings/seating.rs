//! What the seats are worth in games that come one by one, as the rows of a table do. Engines need
//! not have had the seats equally often there, and a seat's advantage must not pass for strength.
//!
//! A seat's worth is taken from all the games, whoever had it. If the stronger engines had the better
//! seats, that is too much, so a lead that is left beside it is one of strength.

use std::collections::HashMap;

use smallvec::SmallVec;

use crate::job::GameResult;
use crate::plan::Players;
use crate::stats::{Scale, elo_of};

/// How one seat did against another.
#[derive(Clone, Copy, Default)]
struct Record {
    games: f64,
    score: f64,
    /// The games in which both had points, and by how many the first was ahead.
    with_points: f64,
    margin: f64,
}

#[derive(Default)]
pub(super) struct Seating {
    /// By the first seat, and then the second.
    records: Vec<[Record; Players::MOST]>,
    /// The engine in each seat of each game.
    lineups: Vec<SmallVec<[usize; 4]>>,
}

impl Seating {
    pub(super) fn add(&mut self, game: &GameResult, lineup: SmallVec<[usize; 4]>) {
        self.records.resize(self.records.len().max(game.seats.len()), Default::default());
        for (own, records) in game.seats.iter().zip(&mut self.records) {
            for (other, record) in game.seats.iter().zip(records) {
                record.games += 1.0;
                record.score +=
                    if own.score == other.score { 0.5 } else { f64::from(own.score > other.score) };
                if let (Some(own), Some(other)) = (own.points, other.points) {
                    record.with_points += 1.0;
                    record.margin += own - other;
                }
            }
        }
        self.lineups.push(lineup);
    }

    /// The mean lead of one seat over another: in points, or in score beyond a half.
    fn lead(&self, [own, other]: [usize; 2], scale: Scale) -> f64 {
        let record = self.records[own][other];
        match scale {
            Scale::Score => record.score / record.games - 0.5,
            Scale::Margin { .. } => record.margin / record.with_points.max(1.0),
        }
    }

    /// The lead that its seats alone would have given each engine over each other one that it met.
    pub(super) fn leads(&self, scale: Scale) -> HashMap<[usize; 2], f64> {
        let mut by_game: HashMap<[usize; 2], [f64; 2]> = HashMap::new();
        for lineup in &self.lineups {
            let seats_of = |engine| lineup.iter().filter(|&&own| own == engine).count() as f64;
            for (seat, &engine) in lineup.iter().enumerate() {
                for (other_seat, &other) in lineup.iter().enumerate().filter(|it| *it.1 != engine) {
                    let weight = 1.0 / (seats_of(engine) * seats_of(other));
                    let [sum, games] = by_game.entry([engine, other]).or_default();
                    *sum += weight * self.lead([seat, other_seat], scale);
                    *games += weight;
                }
            }
        }
        by_game.into_iter().map(|(engines, [sum, games])| (engines, sum / games)).collect()
    }

    /// What its seats alone add to each of so many engines' ratings. There is nothing without games.
    pub(super) fn ratings(&self, engines: usize, scale: Scale) -> Option<Vec<f64>> {
        let seats = self.records.len();
        let gap = |[own, other]: [usize; 2]| match scale {
            // One further draw keeps a seat that always won from being worth infinitely much.
            Scale::Score => {
                let Record { score, games, .. } = self.records[own][other];
                elo_of((score + 0.5) / (games + 1.0))
            }
            Scale::Margin { .. } => self.lead([own, other], scale),
        };
        let worth = |seat| (0..seats).map(|other| gap([seat, other])).sum::<f64>() / seats as f64;
        let worths = Vec::from_iter((0..seats).map(worth));
        let mut sums = vec![[0.0; 2]; engines];
        for lineup in &self.lineups {
            let usual = worths[..lineup.len()].iter().sum::<f64>() / lineup.len() as f64;
            for (&engine, worth) in lineup.iter().zip(&worths) {
                sums[engine][0] += worth - usual;
                sums[engine][1] += 1.0;
            }
        }
        (seats > 0)
            .then(|| sums.into_iter().map(|[sum, count]| sum / f64::max(count, 1.0)).collect())
    }
}
