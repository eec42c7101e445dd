//! How pooled results are judged: as their runs were, unless the user says otherwise.

use std::collections::HashMap;

use joust_core::{Invalid, Termination};

use super::game::{ImportedGame, Round};
use crate::job::PairResult;
use crate::plan::{Measuring, Players, largest_margin};
use crate::stats::{Criterion, VerdictRule};

/// How the exports in one source end. It may have those of several runs, in any order.
#[derive(Default)]
struct Ends {
    /// The highest number of a pair, and the rule of a verdict there.
    last: (u64, VerdictRule),
    /// The games of pairs that begin a run, less those of pairs that end one.
    open_runs: i64,
}

/// What the sources say of their runs, and what their games allow.
#[derive(Default)]
pub(super) struct Judging {
    /// Whether any source chose the score, and whether any chose the margin.
    chosen: [bool; 2],
    largest_allowed: Option<f64>,
    has_unbounded: bool,
    /// The strictest rule of the stored runs.
    rule: VerdictRule,
    exports: HashMap<u64, Ends>,
    largest_seen: f64,
    adjudicated: u64,
    without_margin: u64,
}

impl Judging {
    pub(super) fn see_run(&mut self, measuring: Measuring, seats: Players, rule: VerdictRule) {
        if let Some(measure) = measuring.measure {
            self.chosen[usize::from(measure == Criterion::Margin)] = true;
        }
        let largest_margin =
            if seats.is_head_to_head() { measuring.largest_margin } else { seats.largest_margin() };
        match largest_margin {
            Some(own) => self.largest_allowed = Some(own.max(self.largest_allowed.unwrap_or(0.0))),
            None => self.has_unbounded = true,
        }
        self.rule = self.rule.max(rule);
    }

    pub(super) fn see_game(&mut self, source: u64, game: &ImportedGame) {
        let ImportedGame { seats, round, origin, .. } = game;
        let largest_margin = origin.points_range.and_then(|range| largest_margin(range).ok());
        let measuring = Measuring { measure: origin.measure, largest_margin };
        self.see_run(measuring, *seats, VerdictRule::Fixed);
        // Head to head all pairs have as many games, and a file may hold only one of them.
        let is_counted = seats.is_head_to_head() || game.number == 0;
        if let (Some(Round::Pair(number)), Some(rule), true) =
            (*round, origin.verdict_rule, is_counted)
        {
            let ends = self.exports.entry(source).or_default();
            ends.last = ends.last.max((number, rule));
            ends.open_runs += i64::from(number == 0) - i64::from(rule != VerdictRule::AnyTime);
        }
    }

    pub(super) fn see_pair(&mut self, pair: &PairResult) {
        self.largest_seen =
            pair.duels().map(|duel| duel.largest_margin).fold(self.largest_seen, f64::max);
        for game in pair.games.iter().filter(|game| game.margin.is_none()) {
            self.adjudicated += u64::from(game.termination == Termination::Adjudicated);
            let is_decided = game.termination == Termination::Normal
                && game.seats.iter().any(|seat| seat.score != 0.5);
            let has_points = game.seats.iter().any(|seat| seat.points.is_some());
            self.without_margin += u64::from(is_decided && !has_points);
        }
    }

    /// An SPRT guards its own match only, and not a list that has other games too.
    pub(super) fn rule(&self, is_one_match: bool) -> VerdictRule {
        let of_export =
            |ends: &Ends| if ends.open_runs > 0 { VerdictRule::AnyTime } else { ends.last.1 };
        match self.exports.values().map(of_export).fold(self.rule, VerdictRule::max) {
            VerdictRule::Sprt if !is_one_match => VerdictRule::AnyTime,
            rule => rule,
        }
    }

    /// `asked` is what the user says, and `of_game` the largest margin that the built-in rules allow.
    pub(super) fn measuring(
        &self,
        asked: Measuring,
        of_game: Option<f64>,
    ) -> Result<Measuring, Invalid> {
        let measure = match (asked.measure, self.chosen) {
            (None, [true, true]) => {
                return Err(Invalid::new(
                    "some of these runs go by the score and others by the margin; choose with --measure",
                ));
            }
            (None, [_, true]) => Some(Criterion::Margin),
            (None, [true, _]) => Some(Criterion::Score),
            (asked, _) => asked,
        };
        if measure != Some(Criterion::Margin) {
            return match asked.largest_margin {
                Some(_) => Err(Invalid::new("--points-range applies only with --measure margin")),
                None => Ok(Measuring { measure, largest_margin: None }),
            };
        }
        let lacking = [(self.adjudicated, "adjudicated"), (self.without_margin, "won without one")];
        if let Some((games, how)) = lacking.into_iter().find(|&(games, _)| games > 0) {
            return Err(Invalid::new(format!(
                "these games cannot be rated by their margins: {games} of them were {how}; use --measure score"
            )));
        }
        let of_runs = self.largest_allowed.filter(|_| !self.has_unbounded);
        let of_game = of_game.filter(|&largest| largest >= self.largest_seen);
        let largest_margin = asked.largest_margin.or(of_runs).or(of_game);
        match largest_margin {
            Some(largest) if largest < self.largest_seen => Err(Invalid::new(format!(
                "a game has a margin of {}, but the range of points allows only {largest}",
                self.largest_seen
            ))),
            _ => Ok(Measuring { measure, largest_margin }),
        }
    }
}
