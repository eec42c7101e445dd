//! Ending a game on the engines' scores, or by tablebases.

use joust_core::erased::Board;
use joust_core::{Counters, Score, Side, Tablebases};

use crate::job::Cause;
use crate::plan::{Adjudication, Refereeing, TablebaseRule};
use crate::system::words::counted;

/// A decision to end a game before its rules do.
pub(super) struct Ruling {
    pub(super) winner: Option<Side>,
    pub(super) cause: Cause,
    pub(super) reason: String,
}

/// Tables know nothing of moves already spent, so they are asked only when the count is at 0.
pub(super) fn probe(
    tables: &dyn Tablebases,
    rule: &TablebaseRule,
    board: &dyn Board,
) -> Option<Ruling> {
    board.counters().filter(|counters| counters.quiet_plies == 0)?;
    let probe = tables.probe(&board.position()).filter(|probe| probe.pieces <= rule.pieces)?;
    let winner = if rule.fifty_moves { probe.winner } else { probe.winner_without_limit };
    let applies = if winner.is_some() { rule.wins } else { rule.draws };
    let reason = format!("tablebases, with {} pieces left", probe.pieces);
    applies.then_some(Ruling { winner, cause: Cause::Tablebases, reason })
}

/// For each side, its moves in a row with a score of each kind.
#[derive(Default)]
pub(super) struct Adjudicator {
    losing: [u64; 2],
    winning: [u64; 2],
    decided: [u64; 2],
    level: [u64; 2],
    has_moved: [bool; 2],
    /// Whether the last score that each side gave was against it.
    is_behind: [bool; 2],
    /// Whether both sides have been past the threshold for resigning at once, which cannot be right.
    pub(super) both_were_lost: bool,
}

impl Adjudicator {
    /// Takes a mover's score, and the counters after its move.
    pub(super) fn see(
        &mut self,
        rules: &Refereeing,
        side: Side,
        score: Option<Score>,
        plies: u64,
        counters: Option<Counters>,
    ) -> Option<Ruling> {
        let is_irreversible = counters.is_some_and(|counters| counters.quiet_plies == 0);
        let whole_moves =
            counters.map_or(0, |counters| u64::from(counters.move_number).saturating_sub(1));
        let value = score.map(|score| match score {
            Score::Value(value) => value,
            Score::Mate(moves) => f64::INFINITY.copysign(f64::from(moves) - 0.5),
        });
        let count =
            |streaks: &mut [u64; 2], rule: Option<Adjudication>, holds: fn(f64, f64) -> bool| {
                if is_irreversible && rule.is_some_and(|rule| rule.reset) {
                    *streaks = [0; 2];
                }
                let goes_on = rule.zip(value).is_some_and(|(rule, value)| holds(value, rule.score));
                streaks[side.index()] = if goes_on { streaks[side.index()] + 1 } else { 0 };
            };
        count(&mut self.losing, rules.resign, |value, threshold| value <= -threshold);
        count(&mut self.winning, rules.resign, |value, threshold| value >= threshold);
        count(&mut self.decided, rules.resign, |value, threshold| value.abs() >= threshold);
        count(&mut self.level, rules.draw, |value, threshold| value.abs() <= threshold);

        self.has_moved[side.index()] = true;
        if let Some(value) = value {
            self.is_behind[side.index()] = value < 0.0;
        }

        let fires = |rule: &Adjudication, own: &[u64; 2], other: &[u64; 2], side: Side| {
            let agreed = !rule.two_sided || other[side.opponent().index()] >= rule.moves;
            plies >= rule.after
                && whole_moves >= rule.after_move
                && own[side.index()] >= rule.moves
                && agreed
        };
        if let Some(rule) = &rules.resign {
            let loser = if rule.magnitude {
                let is_behind = value.is_some_and(|value| value < 0.0);
                (is_behind && fires(rule, &self.decided, &self.decided, side)).then_some(side)
            } else {
                Side::BOTH.into_iter().find(|&side| fires(rule, &self.losing, &self.winning, side))
            };
            let [first, second] = self.losing;
            self.both_were_lost |= first.min(second) > 0 && first.max(second) >= rule.moves;
            // If both say that they are behind, one of them may be scoring for the other side.
            let is_unopposed = self.has_moved == [true; 2] && self.is_behind != [true; 2];
            if is_unopposed && let Some(loser) = loser {
                return Some(by_scores(Some(loser.opponent()), rule));
            }
        }
        let rule = rules.draw.as_ref()?;
        fires(rule, &self.level, &self.level, side).then(|| by_scores(None, rule))
    }
}

fn by_scores(winner: Option<Side>, rule: &Adjudication) -> Ruling {
    let sides = if rule.two_sided { "two" } else { "one" };
    let name = if winner.is_some() { "resign" } else { "draw" };
    let reason = format!(
        "{sides}-sided {name} rule: score {} for {}",
        rule.score,
        counted(rule.moves, "move")
    );
    Ruling { winner, cause: Cause::Scores, reason }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn ending(two_sided: bool, after: u64, scores: &[f64]) -> Option<(u64, Option<Side>)> {
        ending_under(Adjudication { after, two_sided, ..Adjudication::default() }, scores)
    }

    /// The ply at which a rule fires, and the winner. NaN stands for no score. The game begins at
    /// move 11, and its third ply is a capture.
    fn ending_under(rule: Adjudication, scores: &[f64]) -> Option<(u64, Option<Side>)> {
        let rule = |score| Some(Adjudication { score, moves: 2, ..rule });
        let rules = Refereeing {
            illegal_retries: 0,
            time_margin: Duration::ZERO,
            move_limit: 99,
            resign: rule(5.0),
            draw: rule(0.1),
            tablebases: None,
        };
        let mut adjudicator = Adjudicator::default();
        (1..).zip(scores).zip(Side::BOTH.into_iter().cycle()).find_map(|((ply, &score), side)| {
            let score = (!score.is_nan()).then_some(Score::Value(score));
            let counters = Counters::new(u32::from(ply != 3), 11 + ply as u32 / 2);
            Some((ply, adjudicator.see(&rules, side, score, ply, Some(counters))?.winner))
        })
    }

    #[test]
    fn the_rules_can_count_as_fastchess_does() {
        let rule = Adjudication { two_sided: true, ..Adjudication::default() };
        assert_eq!(ending_under(Adjudication { reset: true, ..rule }, &[0.0; 9]), Some((6, None)));
        assert_eq!(
            ending_under(Adjudication { after_move: 14, ..rule }, &[0.0; 9]),
            Some((8, None))
        );
        let (scores, winner) = ([-6.0, 6.0, -6.0, 6.0, -6.0], Some(Side::Second));
        assert_eq!(ending_under(rule, &scores), Some((4, winner)));
        assert_eq!(
            ending_under(Adjudication { magnitude: true, ..rule }, &scores),
            Some((5, winner))
        );
    }

    #[test]
    fn a_two_sided_rule_waits_for_the_opponent_to_agree() {
        let scores = [-6.0, 1.0, -6.0, 6.0, -6.0, 6.0];
        assert_eq!(ending(false, 0, &scores), Some((3, Some(Side::Second))));
        assert_eq!(ending(true, 0, &scores), Some((6, Some(Side::Second))));
    }

    #[test]
    fn no_rule_gives_a_loss_while_both_sides_say_that_they_are_losing() {
        let by_size = Adjudication { two_sided: true, magnitude: true, ..Adjudication::default() };
        for rule in [Adjudication::default(), by_size] {
            assert_eq!(ending_under(rule, &[-6.0; 8]), None);
            assert_eq!(ending_under(rule, &[-6.0, -1.0, -6.0, f64::NAN, -6.0]), None);
        }
        assert_eq!(ending(false, 0, &[-6.0, -6.0, -6.0, 1.0]), Some((4, Some(Side::Second))));
        let silent = [-6.0, f64::NAN, -6.0];
        assert_eq!(ending(false, 0, &silent), Some((3, Some(Side::Second))));
    }

    #[test]
    fn a_draw_needs_unbroken_level_scores_late_enough() {
        assert_eq!(ending(true, 0, &[0.0; 8]), Some((4, None)));
        assert_eq!(ending(true, 7, &[0.0; 8]), Some((7, None)));
        assert_eq!(ending(true, 0, &[0.0, 0.0, f64::NAN, 0.0, 0.0, 0.0]), None);
    }
}
