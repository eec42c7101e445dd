//! A single-elimination bracket, seeded in the order of the file.

use super::{FormatKind, Setting};
use crate::competition::gauge::Gauge;
use crate::competition::{Batch, Competition, Phase};
use crate::history::{Bracket, Decider, KnockoutMatch, Outcome};
use crate::job::{FullMargin, Matchup, PairResult, Stage};
use crate::plan::{Definition, Format, defaults};
use crate::stats::Solved;

pub(super) const FORMAT: FormatKind = FormatKind {
    name: "knockout",
    has_fixed_pairings: false,
    has_challengers: false,
    is_head_to_head: true,
    settings: &[TIE_BREAK_PAIRS],
    start: |definition, format| Box::new(Knockout::new(definition, format)),
};
const TIE_BREAK_PAIRS: Setting =
    Setting { key: "tie_break_pairs", default: |_| defaults::TIE_BREAK_PAIRS };

/// A match of the current round. Its figures are those of the higher seed, which comes first.
#[derive(Default)]
struct OpenMatch {
    seed: usize,
    /// `None` for a bye.
    opponent: Option<usize>,
    pairs: u64,
    /// By the run's measure.
    lead: FullMargin,
    score: f64,
    margin: f64,
}

struct Knockout {
    batch: Batch,
    gauge: Gauge,
    pairs: u64,
    tie_break_pairs: u64,
    matches: Vec<OpenMatch>,
    round: u32,
    bracket: Bracket,
}

impl Knockout {
    fn new(definition: &Definition, format: &Format) -> Self {
        // Each doubling sets seed s beside the seed as far from the bottom as s is from the top.
        let mut slots = vec![0];
        while slots.len() < definition.engines.len() {
            let last = 2 * slots.len() - 1;
            slots = slots.into_iter().flat_map(|seed| [seed, last - seed]).collect();
        }
        let mut knockout = Self {
            batch: Batch::of_engines(definition),
            gauge: Gauge::new(definition.measuring),
            pairs: definition.schedule.pairs,
            tie_break_pairs: format.setting(TIE_BREAK_PAIRS.key),
            matches: Vec::new(),
            round: 0,
            bracket: Bracket { winner: None, matches: Vec::new() },
        };
        knockout.start_round(&slots);
        knockout
    }

    fn start_round(&mut self, slots: &[usize]) {
        let pair_up = |two: &[usize]| {
            let opponent =
                Some(two[0].max(two[1])).filter(|&engine| engine < self.batch.entrants().len());
            OpenMatch { seed: two[0].min(two[1]), opponent, ..OpenMatch::default() }
        };
        self.matches = slots.chunks(2).map(pair_up).collect();
        self.round += 1;
        self.play_level_matches(self.pairs);
    }

    /// Plays more pairs, on new openings, in every match that nobody leads.
    fn play_level_matches(&mut self, pairs: u64) {
        let level = self.matches.iter().filter(|open| self.gauge.value(open.lead) == 0.0);
        let pairings = level.filter_map(|open| Some([open.seed, open.opponent?])).collect();
        self.batch.play_on(pairings, Stage::Round(self.round.into()), pairs);
    }

    fn finish_round(&mut self) {
        let name = |engine: usize| self.batch.entrants()[engine].name.clone();
        let is_by_margin = self.gauge.measuring.is_by_margin();
        let mut winners = Vec::new();
        for open in &self.matches {
            let lead = self.gauge.value(open.lead);
            let (edge, decided_by) = match open {
                OpenMatch { opponent: None, .. } => (1.0, Decider::Bye),
                _ if lead == 0.0 && (is_by_margin || open.margin == 0.0) => (1.0, Decider::Seeding),
                _ if lead == 0.0 => (open.margin, Decider::Margin),
                _ if open.pairs > self.pairs => (lead, Decider::TieBreak),
                _ if is_by_margin => (lead, Decider::Margin),
                _ => (lead, Decider::Score),
            };
            let score = open.score / open.pairs as f64;
            let (winner, loser, score) = match open.opponent {
                Some(opponent) if edge < 0.0 => (opponent, Some(open.seed), 1.0 - score),
                opponent => (open.seed, opponent, score),
            };
            winners.push(winner);
            self.bracket.matches.push(KnockoutMatch {
                round: self.round,
                winner: name(winner),
                loser: loser.map(name),
                score: loser.map(|_| score),
                decided_by,
            });
        }
        match winners[..] {
            [champion] => self.bracket.winner = Some(name(champion)),
            _ => self.start_round(&winners),
        }
    }
}

impl Competition for Knockout {
    fn next(&mut self) -> Option<Matchup> {
        self.batch.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        let [seed, _] = self.batch.take(pair);
        if let Some(open) = self.matches.iter_mut().find(|open| open.seed == seed) {
            open.pairs += 1;
            open.lead.add(self.gauge.lead(&pair.duel()), 1.0);
            open.score += pair.score;
            open.margin += pair.margin.unwrap_or(0.0);
        }
        if self.batch.remaining() == 0 {
            let most = self.pairs + self.tie_break_pairs;
            let is_level = |open: &OpenMatch| {
                open.opponent.is_some() && self.gauge.value(open.lead) == 0.0 && open.pairs < most
            };
            if self.matches.iter().any(is_level) {
                self.play_level_matches(1)
            } else {
                self.finish_round()
            }
        }
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.batch.remaining() + (self.matches.len() as u64 - 1) * self.pairs
    }

    fn outcome(&self) -> Solved<Outcome> {
        Ok(Outcome::Knockout(self.bracket.clone()))
    }

    fn phase(&self) -> Option<Phase> {
        Some(Phase::Round { number: self.round.into(), of: None })
    }
}
