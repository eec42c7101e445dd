//! The replies to `kata-genmove_analyze` and `lz-genmove_analyze`.

use joust_core::{Score, Thought};

use crate::job::MoveInfo;

/// In order of preference. Each takes a colour, and the hundredths of a second between reports.
pub(super) const COMMANDS: [&str; 2] = [KATAGO, "lz-genmove_analyze"];
const KATAGO: &str = "kata-genmove_analyze";
/// For an engine that reports only its chance of winning: a logit of that counts as these points.
const POINTS_PER_LOGIT: f64 = 5.0;
const LEAST_CHANCE: f64 = 1e-4;
const LONGEST_VARIATION: usize = 500;

#[derive(Default)]
pub(in crate::protocol) struct Analysis<'a> {
    pub(super) chosen: &'a str,
    pub(super) thought: Thought,
    pub(super) info: Option<MoveInfo>,
}

/// What is said of one move.
#[derive(Clone, Copy)]
struct Candidate<'a>(&'a [&'a str]);

impl<'a> Candidate<'a> {
    fn after(self, key: &str) -> &'a [&'a str] {
        self.0.iter().position(|word| *word == key).map_or(&[], |at| &self.0[at + 1..])
    }

    fn number(self, key: &str) -> Option<f64> {
        self.after(key).first()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The variation, which other fields may follow.
    fn moves(self) -> Vec<String> {
        let is_move = |word: &&str| {
            word.eq_ignore_ascii_case("pass")
                || matches!(word.as_bytes(), [column, b'0'..=b'9'] | [column, b'0'..=b'9', b'0'..=b'9'] if column.is_ascii_alphabetic())
        };
        let moves = self.after("pv").iter().copied().take_while(is_move);
        moves.take(LONGEST_VARIATION).map(str::to_owned).collect()
    }
}

pub(in crate::protocol) fn parse<'a>(command: &str, reply: &'a str) -> Analysis<'a> {
    let last = reply.lines().next_back().unwrap_or_default();
    let played = reply.lines().rev().find_map(|line| line.strip_prefix("play "));
    let chosen = played.unwrap_or(last).trim();
    let report = reply.lines().rfind(|line| line.starts_with("info ")).unwrap_or_default();
    let words: Vec<&str> =
        report.split_whitespace().take_while(|&word| word != "rootInfo").collect();
    let candidates = words.split(|&word| word == "info").skip(1).map(Candidate);
    // A move's mirror image repeats its visits.
    let searched = candidates.clone().filter(|it| it.after("isSymmetryOf").is_empty());
    let visits = searched.filter_map(|it| it.number("visits")).reduce(|sum, more| sum + more);

    let is_chosen =
        |it: &Candidate| it.after("move").first().is_some_and(|mv| mv.eq_ignore_ascii_case(chosen));
    let own = candidates.clone().find(is_chosen);
    // Engines pass or play from a book without a search of that move.
    let Some(judged) = own.or_else(|| candidates.clone().next()) else {
        return Analysis { chosen, ..Analysis::default() };
    };
    let whole = if command == KATAGO { 1.0 } else { 10_000.0 };
    let chance = judged.number("winrate").map(|rate| rate / whole);
    let chance = chance.filter(|chance| (0.0..=1.0).contains(chance));
    let points =
        judged.number("scoreLead").or(judged.number("scoreMean")).or(chance.map(points_of));
    let info = MoveInfo {
        winrate: chance.map(|chance| (chance * 1e4).round() / 1e4),
        pv: own.map(Candidate::moves).filter(|moves| !moves.is_empty()),
        ..MoveInfo::default()
    };
    let thought = Thought {
        nodes: visits.map(|visits| visits as u64),
        score: points.map(|points| Score::Value((points * 100.0).round() / 100.0)),
        ..Thought::default()
    };
    Analysis { chosen, thought, info: Some(info) }
}

fn points_of(chance: f64) -> f64 {
    let chance = chance.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
    POINTS_PER_LOGIT * (chance / (1.0 - chance)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures(command: &str, reply: &str) -> (Option<u64>, Option<f64>, String) {
        let Analysis { thought, info, .. } = parse(command, reply);
        (thought.nodes, thought.score_or_mate().0, info.unwrap().to_string())
    }

    #[test]
    fn the_figures_are_those_of_the_move_played() {
        let reply = "info move C3 visits 30 winrate 0.6 scoreLead 1.5 order 0 pv C3 D4 \
            info move G7 visits 30 winrate 0.6 scoreLead 1.5 isSymmetryOf C3 order 1 pv G7 F6 \
            info move E5 visits 9 winrate 0.25 scoreLead -2.25 order 2 pv E5 pass Q16 pvVisits 9 3 1 \
            rootInfo visits 40 scoreLead 1\nplay e5";
        let remark = "winrate=0.2500, pv=\"E5 pass Q16\"".to_owned();
        assert_eq!(figures(KATAGO, reply), (Some(39), Some(-2.25), remark));
        assert_eq!(parse(KATAGO, reply).chosen, "e5");
    }

    #[test]
    fn a_chance_of_winning_stands_for_points() {
        let reply = "info move C3 visits 700 winrate 1000 prior 20 order 0 pv C3\nplay pass";
        assert_eq!(figures(COMMANDS[1], reply), (Some(700), Some(-10.99), "winrate=0.1000".into()));
    }

    #[test]
    fn bad_figures_are_left_out() {
        let reply = "info move C3 visits many winrate 7 scoreLead nan pv\nplay C3";
        assert_eq!(figures(KATAGO, reply), (None, None, String::new()));
        assert_eq!(parse(KATAGO, reply).chosen, "C3");
    }
}
