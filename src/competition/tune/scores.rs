//! The candidates' scores, round by round, so that they can be compared on the same openings.

use joust_core::{Options, Sample};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::competition::evidence::Replays;
use crate::history::Candidate;
use crate::job::PairResult;
use crate::stats::{Counts, Criterion, Estimate, Solved};

/// The variance of one coin toss, added once to the scatter seen so that a few equal results
/// prove nothing.
pub(super) const PRIOR_SCATTER: f64 = 0.25;

/// The pairs of one candidate in one round, by their score. It plays at most 999 others.
#[derive(Clone, Copy, Default)]
struct Round {
    scores: [u16; 5],
    margin_sum: f32,
}

impl Round {
    fn counts(self) -> Counts {
        Counts(self.scores.map(u64::from))
    }

    fn mean(self, criterion: Criterion) -> f64 {
        match criterion {
            Criterion::Score => self.counts().mean(),
            Criterion::Margin => f64::from(self.margin_sum) / self.counts().total() as f64,
        }
    }
}

pub(super) struct CandidateScores {
    candidates: Vec<(Options, Vec<Round>)>,
    first_round: u64,
    /// The rounds after which the openings and the sides repeat.
    period: u64,
    replays: Replays,
    /// The score, once a pair has lacked a margin.
    criterion: Criterion,
}

impl CandidateScores {
    pub(super) fn new(
        candidates: Vec<Options>,
        first_round: u64,
        period: u64,
        criterion: Criterion,
    ) -> Self {
        let candidates = candidates.into_iter().map(|options| (options, Vec::new())).collect();
        Self { candidates, first_round, period, replays: Replays::default(), criterion }
    }

    pub(super) fn len(&self) -> usize {
        self.candidates.len()
    }

    pub(super) fn criterion(&self) -> Criterion {
        self.criterion
    }

    pub(super) fn options(&self, candidate: usize) -> &Options {
        &self.candidates[candidate].0
    }

    /// Takes a result. An entrant beyond the candidates is the fixed opponent.
    pub(super) fn add(&mut self, pairing: [usize; 2], pair: &PairResult) {
        let meeting =
            pairing.iter().fold(pair.situation(), |seed, &entrant| seed.numbered(entrant as u64));
        self.replays.see(meeting, pair);
        let round = (pair.round - self.first_round) as usize;
        if pair.margin.is_none() {
            self.criterion = Criterion::Score;
        }
        let margin = pair.margin.unwrap_or_default() as f32;
        for (entrant, (score, margin)) in
            pairing.into_iter().zip([(pair.score, margin), (1.0 - pair.score, -margin)])
        {
            if let Some((_, rounds)) = self.candidates.get_mut(entrant) {
                rounds.resize(rounds.len().max(round + 1), Round::default());
                rounds[round].scores[Counts::cell(score)] += 1;
                rounds[round].margin_sum += margin;
            }
        }
    }

    /// A candidate's rounds, without those that only replayed earlier ones.
    fn rounds(&self, candidate: usize) -> impl Iterator<Item = &Round> {
        let distinct = if self.replays.varies() { u64::MAX } else { self.period };
        let rounds =
            self.candidates[candidate].1.iter().take(distinct.try_into().unwrap_or(usize::MAX));
        // A run that has gone on may have gaps until it ends.
        rounds.filter(|round| round.counts().total() > 0)
    }

    pub(super) fn by_round(&self, candidate: usize) -> impl Iterator<Item = f64> {
        self.rounds(candidate).map(|round| round.mean(self.criterion))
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
        let describe = |candidate| {
            let gap: Sample = self
                .by_round(best)
                .zip(self.by_round(candidate))
                .map(|(top, own)| top - own)
                .collect();
            let error = (gap.scatter() + PRIOR_SCATTER).sqrt() / gap.count() as f64;
            let student = StudentsT::new(0.0, 1.0, gap.count() as f64).ok();
            let counts = self
                .rounds(candidate)
                .fold(Counts::default(), |sum, round| sum.merged(round.counts()));
            let score = counts.score()?;
            let mut own = Candidate::new(self.options(candidate).clone(), counts.total())
                .with_score(Estimate { value: score.value.map(|_| counts.mean()), ..score });
            if self.criterion == Criterion::Margin {
                own = own.with_margin(Estimate::of_mean(self.by_round(candidate).collect()));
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
