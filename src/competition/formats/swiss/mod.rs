//! A Swiss tournament: each round, engines with like points play a match.

mod search;

use std::collections::BTreeMap;

use joust_core::Sample;

use self::search::PairingSearch;
use super::{FormatKind, Setting};
use crate::competition::gauge::Gauge;
use crate::competition::{Batch, Competition, Phase};
use crate::history::{Outcome, SwissPlace};
use crate::job::{FullMargin, Matchup, PairResult, Stage};
use crate::plan::{Definition, Format};
use crate::stats::Solved;

pub(super) const FORMAT: FormatKind = FormatKind {
    name: "swiss",
    has_fixed_pairings: false,
    has_challengers: false,
    is_head_to_head: true,
    settings: &[ROUNDS],
    start: |definition, format| Box::new(Swiss::new(definition, format)),
};
const ROUNDS: Setting =
    Setting { key: "rounds", default: |engines| engines.next_power_of_two().ilog2().into() };

/// Bounds the search for a round without rematches, which can be exponential when none exists.
const PAIRING_STEPS: u32 = 200_000;

#[derive(Clone, Default)]
struct SwissRecord {
    /// Each opponent, with the match points taken from it.
    matches: Vec<(usize, f64)>,
    byes: u32,
    points: f64,
    score: Sample,
}

struct Swiss {
    batch: Batch,
    pairs: u64,
    rounds: u64,
    round: u64,
    records: Vec<SwissRecord>,
    /// How far the first engine of each match of this round is ahead.
    leads: BTreeMap<[usize; 2], FullMargin>,
    gauge: Gauge,
    bye: Option<usize>,
}

impl Swiss {
    fn new(definition: &Definition, format: &Format) -> Self {
        let mut swiss = Self {
            batch: Batch::of_engines(definition),
            pairs: definition.schedule.pairs,
            rounds: format.setting(ROUNDS.key),
            round: 0,
            records: vec![SwissRecord::default(); definition.engines.len()],
            leads: BTreeMap::new(),
            gauge: Gauge::new(definition.measuring),
            bye: None,
        };
        swiss.start_round();
        swiss
    }

    /// The table, best first, with each engine's index.
    fn places(&self) -> Vec<(usize, SwissPlace)> {
        let place = |(engine, record): (usize, &SwissRecord)| {
            let opponents = |weight: fn(f64) -> f64| {
                let each = record.matches.iter();
                each.fold(0.0, |sum, &(other, won)| sum + weight(won) * self.records[other].points)
            };
            let place = SwissPlace {
                engine: self.batch.entrants()[engine].name.clone(),
                points: record.points,
                buchholz: opponents(|_| 1.0),
                sonneborn_berger: opponents(|won| won),
                score: record.score.checked_mean(),
                byes: record.byes,
            };
            (engine, place)
        };
        let mut places: Vec<_> = self.records.iter().enumerate().map(place).collect();
        places.sort_by(|(_, a), (_, b)| {
            b.merits().partial_cmp(&a.merits()).expect("points are finite")
        });
        places
    }

    fn start_round(&mut self) {
        let mut order: Vec<usize> = self.places().into_iter().map(|(engine, _)| engine).collect();
        if self.round == 0 {
            // The upper half of the list meets the lower, so that favourites meet late.
            let half = order.len() / 2;
            order[..2 * half].sort_by_key(|&engine| engine % half);
        }
        let byes: Vec<Option<usize>> = if order.len().is_multiple_of(2) {
            vec![None]
        } else {
            let fewest = self.records.iter().map(|record| record.byes).min().unwrap_or(0);
            order
                .iter()
                .rev()
                .filter(|&&engine| self.records[engine].byes == fewest)
                .map(|&engine| Some(engine))
                .collect()
        };
        let without = |bye| -> Vec<usize> {
            order.iter().copied().filter(|&engine| Some(engine) != bye).collect()
        };
        let opponents =
            |engine: usize| self.records[engine].matches.iter().map(|&(other, _)| other);
        let mut search = PairingSearch::new(&order, opponents, PAIRING_STEPS);
        let fresh = byes.iter().find_map(|&bye| Some((bye, search.pair_off(bye)?)));
        let (bye, mut pairings) = fresh.unwrap_or_else(|| {
            (byes[0], without(byes[0]).chunks(2).map(|two| [two[0], two[1]]).collect())
        });
        pairings.iter_mut().for_each(|pairing| pairing.sort_unstable());
        self.bye = bye;
        self.batch.play_on(pairings, Stage::Round(self.round + 1), self.pairs);
    }

    fn finish_round(&mut self) {
        for ([first, second], lead) in std::mem::take(&mut self.leads) {
            let lead = self.gauge.value(lead);
            let points = if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) };
            self.records[first].matches.push((second, points));
            self.records[second].matches.push((first, 1.0 - points));
            self.records[first].points += points;
            self.records[second].points += 1.0 - points;
        }
        if let Some(engine) = self.bye {
            self.records[engine].byes += 1;
            self.records[engine].points += 1.0;
        }
        self.round += 1;
    }
}

impl Competition for Swiss {
    fn next(&mut self) -> Option<Matchup> {
        self.batch.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        let [first, second] = self.batch.take(pair);
        self.leads.entry([first, second]).or_default().add(self.gauge.lead(&pair.duel()), 1.0);
        self.records[first].score.add(pair.score);
        self.records[second].score.add(1.0 - pair.score);
        if self.batch.remaining() == 0 {
            self.finish_round();
            if self.round < self.rounds {
                self.start_round();
            }
        }
        Ok(())
    }

    fn remaining(&self) -> u64 {
        let later_rounds = (self.rounds - self.round).saturating_sub(1);
        self.batch.remaining() + later_rounds * self.pairs * (self.records.len() as u64 / 2)
    }

    fn outcome(&self) -> Solved<Outcome> {
        Ok(Outcome::Swiss(self.places().into_iter().map(|(_, place)| place).collect()))
    }

    fn phase(&self) -> Option<Phase> {
        Some(Phase::Round { number: (self.round + 1).min(self.rounds), of: Some(self.rounds) })
    }
}
