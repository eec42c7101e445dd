//! A single-elimination bracket, seeded in the order of the file.

use serde::Serialize;

use super::{Batch, Competition, Next, State};
use crate::job::{Entrant, PairResult};
use crate::plan::Schedule;
use crate::stats::Solved;

/// The results of a knockout so far.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bracket {
    /// The winner of the final.
    pub winner: Option<String>,
    /// The matches of the finished rounds.
    pub matches: Vec<KnockoutMatch>,
}

/// A finished match of a knockout.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KnockoutMatch {
    /// Counts from 1.
    pub round: u32,
    /// The engine that went through.
    pub winner: String,
    /// `None` for a bye.
    pub loser: Option<String>,
    /// The winner's.
    pub score: Option<f64>,
    /// `score`, `tie-break`, `margin`, `seeding` or `bye`.
    pub decided_by: &'static str,
}

/// A match of the current round. Its figures are those of the higher seed, which comes first.
struct OpenMatch {
    seed: usize,
    /// `None` for a bye.
    opponent: Option<usize>,
    pairs: u64,
    lead: f64,
    margin: f64,
}

pub(super) struct Knockout {
    batch: Batch,
    pairs: u64,
    tie_break_pairs: u64,
    matches: Vec<OpenMatch>,
    round: u32,
    recorded: u64,
    bracket: Bracket,
}

impl Knockout {
    pub(super) fn new(entrants: Vec<Entrant>, schedule: &Schedule, tie_break_pairs: u64) -> Self {
        // Each doubling sets seed s beside the seed as far from the bottom as s is from the top.
        let mut slots = vec![0];
        while slots.len() < entrants.len() {
            let last = 2 * slots.len() - 1;
            slots = slots.into_iter().flat_map(|seed| [seed, last - seed]).collect();
        }
        let mut knockout = Self {
            batch: Batch::new(entrants, Vec::new(), 0..0, schedule.seats),
            pairs: schedule.pairs,
            tie_break_pairs,
            matches: Vec::new(),
            round: 0,
            recorded: 0,
            bracket: Bracket { winner: None, matches: Vec::new() },
        };
        knockout.start_round(&slots);
        knockout
    }

    fn start_round(&mut self, slots: &[usize]) {
        let pair_up = |two: &[usize]| {
            let opponent =
                Some(two[0].max(two[1])).filter(|&engine| engine < self.batch.entrants().len());
            OpenMatch { seed: two[0].min(two[1]), opponent, pairs: 0, lead: 0.0, margin: 0.0 }
        };
        self.matches = slots.chunks(2).map(pair_up).collect();
        self.round += 1;
        self.play_level_matches(self.pairs);
    }

    /// Plays more pairs, on new openings, in every match that nobody leads.
    fn play_level_matches(&mut self, pairs: u64) {
        let level = self.matches.iter().filter(|open| open.lead == 0.0);
        let pairings = level.filter_map(|open| Some([open.seed, open.opponent?])).collect();
        let first = self.batch.rounds().end;
        self.batch.restart(pairings, first..first + pairs);
    }

    fn finish_round(&mut self) {
        let name = |engine: usize| self.batch.entrants()[engine].name.clone();
        let mut winners = Vec::new();
        for open in &self.matches {
            let (edge, decided_by) = match open {
                OpenMatch { opponent: None, .. } => (1.0, "bye"),
                OpenMatch { lead: 0.0, margin: 0.0, .. } => (1.0, "seeding"),
                OpenMatch { lead: 0.0, .. } => (open.margin, "margin"),
                _ if open.pairs > self.pairs => (open.lead, "tie-break"),
                _ => (open.lead, "score"),
            };
            let (winner, loser) = match open.opponent {
                Some(opponent) if edge < 0.0 => (opponent, Some(open.seed)),
                opponent => (open.seed, opponent),
            };
            winners.push(winner);
            self.bracket.matches.push(KnockoutMatch {
                round: self.round,
                winner: name(winner),
                loser: loser.map(name),
                score: loser.map(|_| 0.5 + open.lead.abs() / open.pairs as f64),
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
    fn next(&mut self) -> Next {
        self.batch.next()
    }

    fn record(&mut self, pair: &PairResult) {
        let ([seed, _], _) = self.batch.take_result();
        self.recorded += 1;
        if let Some(open) = self.matches.iter_mut().find(|open| open.seed == seed) {
            open.pairs += 1;
            open.lead += pair.score - 0.5;
            open.margin += pair.margin.unwrap_or(0.0);
        }
        if self.batch.is_over() {
            let most = self.pairs + self.tie_break_pairs;
            let is_level =
                |open: &OpenMatch| open.opponent.is_some() && open.lead == 0.0 && open.pairs < most;
            if self.matches.iter().any(is_level) {
                self.play_level_matches(1)
            } else {
                self.finish_round()
            }
        }
    }

    fn is_over(&self) -> bool {
        self.bracket.winner.is_some()
    }

    fn planned(&self) -> u64 {
        self.recorded + self.batch.remaining() + (self.matches.len() as u64 - 1) * self.pairs
    }

    fn state(&self) -> Solved<State> {
        Ok(State::Knockout(self.bracket.clone()))
    }

    fn status(&self) -> Option<String> {
        Some(format!("round {}", self.round))
    }
}
