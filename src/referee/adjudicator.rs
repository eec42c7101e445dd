//! Ending a game on the engines' scores.

use joust_core::{Score, Side};

use crate::plan::{Adjudication, Refereeing};

/// For each side, its moves in a row with a score of each kind.
#[derive(Default)]
pub(super) struct Adjudicator {
    losing: [u64; 2],
    winning: [u64; 2],
    level: [u64; 2],
}

impl Adjudicator {
    /// Takes a mover's score. Where a rule fires, gives the winner, if any, and the rule.
    pub(super) fn see(
        &mut self,
        rules: &Refereeing,
        side: Side,
        score: Option<Score>,
        plies: u64,
    ) -> Option<(Option<Side>, String)> {
        let value = score.map(|score| match score {
            Score::Value(value) => value,
            Score::Mate(moves) => f64::INFINITY.copysign(f64::from(moves) - 0.5),
        });
        let count =
            |streaks: &mut [u64; 2], rule: Option<Adjudication>, holds: fn(f64, f64) -> bool| {
                let goes_on = rule.zip(value).is_some_and(|(rule, value)| holds(value, rule.score));
                streaks[side.index()] = if goes_on { streaks[side.index()] + 1 } else { 0 };
            };
        count(&mut self.losing, rules.resign, |value, threshold| value <= -threshold);
        count(&mut self.winning, rules.resign, |value, threshold| value >= threshold);
        count(&mut self.level, rules.draw, |value, threshold| value.abs() <= threshold);

        let fires = |rule: &Adjudication, own: &[u64; 2], other: &[u64; 2], side: Side| {
            let agreed = !rule.two_sided || other[side.opponent().index()] >= rule.moves;
            plies >= rule.after && own[side.index()] >= rule.moves && agreed
        };
        let named = |name: &str, Adjudication { score, moves, two_sided, .. }| {
            format!(
                "{}-sided {name} rule: score {score} for {moves} moves",
                if two_sided { "two" } else { "one" }
            )
        };
        let resignation = rules.resign.and_then(|rule| {
            let loser = Side::BOTH
                .into_iter()
                .find(|&side| fires(&rule, &self.losing, &self.winning, side))?;
            Some((Some(loser.opponent()), named("resign", rule)))
        });
        let draw = rules.draw.filter(|rule| fires(rule, &self.level, &self.level, side));
        resignation.or_else(|| Some((None, named("draw", draw?))))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The ply at which a rule fires, and the winner. NaN stands for no score.
    fn ending(two_sided: bool, after: u64, scores: &[f64]) -> Option<(u64, Option<Side>)> {
        let rule = |score| Some(Adjudication { score, moves: 2, after, two_sided });
        let rules = Refereeing {
            time_margin: Duration::ZERO,
            move_limit: 99,
            resign: rule(5.0),
            draw: rule(0.1),
        };
        let mut adjudicator = Adjudicator::default();
        (1..).zip(scores).zip(Side::BOTH.into_iter().cycle()).find_map(|((ply, &score), side)| {
            let score = (!score.is_nan()).then_some(Score::Value(score));
            Some((ply, adjudicator.see(&rules, side, score, ply)?.0))
        })
    }

    #[test]
    fn a_two_sided_rule_waits_for_the_opponent_to_agree() {
        let scores = [-6.0, 1.0, -6.0, 6.0, -6.0, 6.0];
        assert_eq!(ending(false, 0, &scores), Some((3, Some(Side::Second))));
        assert_eq!(ending(true, 0, &scores), Some((6, Some(Side::Second))));
    }

    #[test]
    fn a_draw_needs_unbroken_level_scores_late_enough() {
        assert_eq!(ending(true, 0, &[0.0; 8]), Some((4, None)));
        assert_eq!(ending(true, 7, &[0.0; 8]), Some((7, None)));
        assert_eq!(ending(true, 0, &[0.0, 0.0, f64::NAN, 0.0, 0.0, 0.0]), None);
    }
}
