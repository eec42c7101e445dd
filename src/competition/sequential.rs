//! A match that stops as soon as it has an answer, or its book cannot supply one.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::Serialize;

use super::{Competition, Evidence, Ground, Objection, Phase, Played};
use crate::history::Outcome;
use crate::job::{Matchup, PairResult};
use crate::plan::{Definition, Measuring, Question};
use crate::stats::{FEWEST_UNBOUNDED, Samples, Scale, Solved, Sprt, Verdict, VerdictRule};

/// A test gives up once its book cannot supply even this share of the evidence that it expects to need.
const LEAST_SUPPLY: f64 = 0.5;
/// The pairs that a match is expected to take until it is clear, before it has any result.
const FIRST_GUESS: u64 = 100;

/// With sparse looks, a match runs on by at most one part in this many.
const LOOKS_PER_DOUBLING: u64 = 128;

/// Where an SPRT stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SprtState {
    /// The log-likelihood ratio of H1 to H0.
    pub llr: f64,
    /// The ratio at which H0 is accepted.
    pub lower: f64,
    /// The ratio at which H1 is accepted.
    pub upper: f64,
    /// The hypothesis accepted, if one is.
    pub verdict: Option<Verdict>,
    /// The pairs that the test has taken as evidence.
    pub pairs: u64,
    #[serde(flatten)]
    pub(crate) test: Sprt,
    /// The further pairs that a verdict is expected to take, unless they need another book.
    #[serde(skip)]
    pub(crate) pairs_to_go: Option<u64>,
    /// Why no hypothesis is accepted, although the ratio has reached a bound.
    #[serde(skip)]
    pub(crate) objection: Option<Objection>,
}

/// What the margins have against an answer. Unless the first engine `has_passed` a test, an answer
/// prefers only an engine that is clearly ahead.
fn objection(
    evidence: &Evidence,
    measuring: Measuring,
    has_passed: bool,
) -> Solved<Option<Objection>> {
    let Some(stakes) = evidence.stakes(measuring, evidence.largest_margin()) else {
        return Ok(None);
    };
    if has_passed {
        return stakes.objection();
    }
    match evidence
        .samples(measuring.scale(evidence.largest_margin()))
        .stronger(VerdictRule::Fixed)?
    {
        Some(_) => stakes.of_leader().objection(),
        None => Ok(None),
    }
}

impl SprtState {
    pub(crate) fn of(
        test: Sprt,
        evidence: &Evidence,
        measuring: Measuring,
        games: u32,
    ) -> Solved<Self> {
        let scale = measuring.scale(evidence.largest_margin());
        let samples = evidence.samples(scale);
        let llr = test.llr(&samples, games)?;
        let expected = test.expected_samples(&samples, games)?;
        let is_short = evidence.room(scale).is_some_and(|room| room.most < room.now + expected);
        let [lower, upper] = test.bounds();
        let verdict = test.verdict(llr).filter(|_| !evidence.may_be_partners());
        let objection = match verdict {
            Some(verdict) => objection(evidence, measuring, verdict == Verdict::H1)?,
            None => None,
        };
        Ok(Self {
            llr,
            lower,
            upper,
            verdict: verdict.filter(|_| objection.is_none()),
            objection,
            pairs: evidence.pentanomial().total(),
            test,
            pairs_to_go: (evidence.replays() == 0 && !is_short)
                .then(|| (expected / evidence.discount(scale)).ceil().max(1.0) as u64),
        })
    }
}

pub(super) struct Sequential {
    /// The match, as long as it may get.
    pairs: Box<dyn Competition>,
    question: Question,
    measuring: Measuring,
    games_per_sample: u32,
    /// Whether the game may be one for stakes. The built-in ones with a winner are played to win.
    has_outside_rules: bool,
    /// Whether its games may take far less time than looking for an answer does.
    looks_sparsely: bool,
    evidence: Evidence,
    /// It is computed when it is asked for, so that resuming does not fit every stored pair.
    is_over: OnceCell<Solved<bool>>,
}

impl Sequential {
    pub(super) fn new(
        pairs: Box<dyn Competition>,
        question: Question,
        definition: &Definition,
    ) -> Self {
        Self {
            pairs,
            question,
            measuring: definition.measuring,
            games_per_sample: definition.games_of_two(),
            has_outside_rules: definition.description().is_some(),
            looks_sparsely: definition.caller_game.is_some(),
            evidence: Evidence::default(),
            is_over: OnceCell::new(),
        }
    }

    fn add(&mut self, pair: &PairResult) {
        self.evidence.add(&pair.duel());
        self.is_over = if self.is_look_due() { OnceCell::new() } else { Ok(false).into() };
    }

    /// This goes by the pairs alone, so that the pace of the games cannot change where a match ends.
    /// Leaving looks out makes no false answer likelier.
    fn is_look_due(&self) -> bool {
        let pairs = self.evidence.pairs();
        let stride = 1 << (pairs / LOOKS_PER_DOUBLING).max(1).ilog2();
        !self.looks_sparsely || pairs.is_multiple_of(stride)
    }

    fn scale(&self) -> Scale {
        self.measuring.scale(self.evidence.largest_margin())
    }

    fn is_answered_by(&self, samples: &Samples) -> Solved<bool> {
        Ok(match self.question {
            Question::Sprt(test) => {
                test.verdict(test.llr(samples, self.games_per_sample)?).is_some()
            }
            Question::Clear { precision } => {
                samples.stronger(VerdictRule::AnyTime)?.is_some()
                    || samples.are_within(precision, self.games_per_sample)
            }
        })
    }

    /// Whether an answer would take far more evidence than the `most` that the book can supply.
    fn is_out_of_reach(&self, samples: Samples, most: f64) -> Solved<bool> {
        Ok(match self.question {
            Question::Sprt(test) => {
                let expected = test.expected_samples(&samples, self.games_per_sample)?;
                most - samples.total() < LEAST_SUPPLY * expected
            }
            Question::Clear { .. } => !self.is_answered_by(&samples.worth(most / LEAST_SUPPLY))?,
        })
    }

    /// Whether the margins must show more before the answer that these samples give can stand.
    fn waits_for_margins(&self, samples: &Samples) -> Solved<bool> {
        let evidence = &self.evidence;
        if self.has_outside_rules
            && self.measuring.measure.is_none()
            && evidence.has_one_sided_margins()
            && (evidence.pairs() as f64) < FEWEST_UNBOUNDED
        {
            return Ok(true);
        }
        let has_passed = match self.question {
            Question::Sprt(test) => {
                test.verdict(test.llr(samples, self.games_per_sample)?) == Some(Verdict::H1)
            }
            Question::Clear { .. } => false,
        };
        let objection = objection(evidence, self.measuring, has_passed)?;
        let room = || evidence.room(self.measuring.margin_scale(evidence.largest_margin()));
        Ok(objection.is_some_and(|objection| objection.ground == Ground::MayBeWorse)
            && room().is_none_or(|room| !room.is_used_up()))
    }

    fn is_over(&self) -> Solved<bool> {
        *self.is_over.get_or_init(|| {
            if self.evidence.may_be_partners() {
                return Ok(self.evidence.are_partners());
            }
            let samples = self.evidence.samples(self.scale());
            if self.is_answered_by(&samples)? {
                return Ok(!self.waits_for_margins(&samples)?);
            }
            let Some(room) = self.evidence.room(self.scale()) else { return Ok(false) };
            Ok(room.is_used_up() || self.is_out_of_reach(samples, room.most)?)
        })
    }

    /// The further pairs that an answer will probably take.
    fn pairs_to_go(&self) -> Option<u64> {
        let scale = self.scale();
        match self.question {
            Question::Sprt(test) => {
                SprtState::of(test, &self.evidence, self.measuring, self.games_per_sample)
                    .ok()?
                    .pairs_to_go
            }
            Question::Clear { .. } if self.evidence.pairs() == 0 => Some(FIRST_GUESS),
            Question::Clear { .. } => {
                let samples = self.evidence.samples(scale);
                let is_enough = |&factor: &f64| {
                    let scaled = samples.clone().worth(factor * samples.total());
                    self.is_answered_by(&scaled) == Ok(true)
                };
                let factor = (1..100).map(|step| 1.25_f64.powi(step)).find(is_enough)?;
                Some(((factor - 1.0) * self.evidence.pairs() as f64).ceil() as u64)
            }
        }
    }
}

impl Competition for Sequential {
    fn inherit(&mut self, pair: &PairResult) {
        self.add(pair);
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.pairs.begin(played)
    }

    // A stored match may have played on past an answer. It keeps all its pairs, and stands where
    // they all put it.
    fn next(&mut self) -> Option<Matchup> {
        self.pairs.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.add(pair);
        self.pairs.record(pair)
    }

    fn remaining(&self) -> u64 {
        if self.is_over() == Ok(false) { self.pairs.remaining() } else { 0 }
    }

    // A figure that cannot be computed ends the match with an error.
    fn outcome(&self) -> Solved<Outcome> {
        self.is_over().map(|_| Outcome::Ratings)
    }

    fn expected(&self) -> u64 {
        self.pairs_to_go().unwrap_or(u64::MAX).min(self.remaining())
    }

    fn phase(&self) -> Option<Phase> {
        let Question::Sprt(test) = self.question else { return None };
        let llr = test.llr(&self.evidence.samples(self.scale()), self.games_per_sample).ok()?;
        Some(Phase::Testing { llr, bounds: test.bounds() })
    }
}
