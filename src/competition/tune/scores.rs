//! The candidates' scores, round by round, so that they can be compared on the same openings.

use std::collections::BTreeMap;

use joust_core::{Options, Sample};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::competition::Evidence;
use crate::competition::gauge::Gauge;
use crate::history::Candidate;
use crate::job::{FullMargin, PairResult};
use crate::stats::{Counts, Criterion, Estimate, Samples, Scale, Solved};

/// The variance of one coin toss, added once to the scatter seen so that a few equal results
/// prove nothing.
pub(super) const PRIOR_SCATTER: f64 = 0.25;

/// The pairs of one candidate in one round, by their score. It plays at most 999 others.
#[derive(Clone, Copy, Default)]
struct Round {
    scores: [u16; 5],
    /// The sum of its leads, by the tuning's measure.
    lead: FullMargin,
    /// Whether any of them was more than a replay.
    has_new_play: bool,
}

impl Round {
    fn counts(self) -> Counts {
        Counts(self.scores.map(u64::from))
    }
}

pub(super) struct CandidateScores {
    candidates: Vec<(Options, Vec<Round>)>,
    first_round: u64,
    gauge: Gauge,
    evidence: BTreeMap<[usize; 2], Evidence>,
    /// Whether no two pairs of any pairing have differed from one start.
    is_steady: bool,
}

impl CandidateScores {
    pub(super) fn new(candidates: Vec<Options>, first_round: u64, gauge: Gauge) -> Self {
        let candidates = candidates.into_iter().map(|options| (options, Vec::new())).collect();
        Self { candidates, first_round, gauge, evidence: BTreeMap::new(), is_steady: true }
    }

    pub(super) fn len(&self) -> usize {
        self.candidates.len()
    }

    pub(super) fn criterion(&self) -> Criterion {
        self.gauge.measuring.measure.unwrap_or_default()
    }

    pub(super) fn options(&self, candidate: usize) -> &Options {
        &self.candidates[candidate].0
    }

    /// Takes a result. An entrant beyond the candidates is the fixed opponent.
    pub(super) fn add(&mut self, pairing: [usize; 2], pair: &PairResult) {
        let evidence = self.evidence.entry(pairing).or_default();
        let duel = pair.duel();
        let is_replay = evidence.add(&duel);
        self.is_steady &= evidence.is_steady();
        let lead = self.gauge.lead(&duel);
        let index = (pair.round - self.first_round) as usize;
        for (entrant, sign) in pairing.into_iter().zip([1.0, -1.0]) {
            if let Some((_, rounds)) = self.candidates.get_mut(entrant) {
                rounds.resize(rounds.len().max(index + 1), Round::default());
                let round = &mut rounds[index];
                round.scores[Counts::cell(0.5 + sign * (duel.score - 0.5))] += 1;
                round.lead.add(lead, sign);
                round.has_new_play |= !is_replay;
            }
        }
    }

    /// A candidate's rounds, without those that only replayed earlier ones.
    fn rounds(&self, candidate: usize) -> impl Iterator<Item = &Round> {
        // A run that has gone on may have gaps until it ends.
        let played = self.candidates[candidate].1.iter().filter(|round| round.counts().total() > 0);
        played.filter(|round| round.has_new_play || !self.is_steady)
    }

    /// A candidate's mean score or margin in each of its rounds.
    pub(super) fn by_round(&self, candidate: usize) -> impl Iterator<Item = f64> {
        let even = self.gauge.scale().even();
        let mean =
            move |round: &Round| self.gauge.value(round.lead) / round.counts().total() as f64;
        self.rounds(candidate).map(move |round| even + mean(round))
    }

    /// What each of those rounds counts for, from 0 to 1, given how alike the pairs of a start are.
    pub(super) fn discount(&self, scale: Scale) -> f64 {
        if self.is_steady {
            return 1.0;
        }
        let all = || self.evidence.values();
        let effective: f64 = all().map(|evidence| evidence.samples(scale).total()).sum();
        effective / all().map(Evidence::pairs).sum::<u64>() as f64
    }

    pub(super) fn scale(&self) -> Scale {
        self.gauge.scale()
    }

    /// A candidate's results against all its opponents.
    fn results(&self, candidate: usize, scale: Scale) -> Samples {
        let own = self.evidence.iter().filter(|(pairing, _)| pairing.contains(&candidate));
        own.fold(Samples::new(scale), |all, (pairing, evidence)| {
            let samples = evidence.samples(scale);
            all.merged(if pairing[0] == candidate { samples } else { samples.reversed() })
        })
    }

    /// The eligible candidate with the highest score.
    pub(super) fn highest(&self, eligible: impl Fn(usize) -> bool) -> usize {
        let score = |candidate| {
            self.by_round(candidate).collect::<Sample>().checked_mean().unwrap_or(f64::MIN)
        };
        first_highest(
            (0..self.len())
                .filter(|&candidate| eligible(candidate))
                .map(|candidate| (candidate, score(candidate))),
        )
    }

    pub(super) fn describe(&self, best: usize) -> Solved<Vec<Candidate>> {
        // Any of the others might have come out on top by luck, so each has a share of the 5%.
        let level = 0.05 / (self.len().max(2) - 1) as f64;
        let [discount, score_discount] = [self.scale(), Scale::Score].map(|it| self.discount(it));
        let describe = |candidate| {
            let gap: Sample = self
                .by_round(best)
                .zip(self.by_round(candidate))
                .map(|(top, own)| top - own)
                .collect();
            let error = ((gap.scatter() + PRIOR_SCATTER) / discount).sqrt() / gap.count() as f64;
            let student = StudentsT::new(0.0, 1.0, discount * gap.count() as f64).ok();
            let counts = self
                .rounds(candidate)
                .fold(Counts::default(), |sum, round| sum.merged(round.counts()));
            let mut scores = self.results(candidate, Scale::Score);
            let mut mean = scores.mean();
            // The rounds' counts would round the scores of a game of more seats.
            if scores.is_pentanomial() {
                scores = Samples::from(counts).worth(score_discount * counts.total() as f64);
                mean = counts.mean();
            }
            let score = scores.estimate()?;
            let mut own = Candidate::new(self.options(candidate).clone(), counts.total())
                .with_score(Estimate { value: score.value.map(|_| mean), ..score });
            if self.scale() != Scale::Score {
                own = own.with_margin(self.results(candidate, self.scale()).estimate()?);
            }
            Ok(Candidate {
                tied: gap
                    .checked_mean()
                    .zip(student)
                    .is_none_or(|(gap, student)| student.sf(gap / error) >= level),
                ..own
            })
        };
        (0..self.len()).map(describe).collect()
    }
}

/// The candidate with the highest figure, the earliest among equals.
pub(super) fn first_highest(figures: impl Iterator<Item = (usize, f64)>) -> usize {
    figures
        .reduce(|best, other| if other.1 > best.1 { other } else { best })
        .map_or(0, |(candidate, _)| candidate)
}
