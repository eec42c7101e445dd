//! `joust study krk-play`: how well a corrupted evaluation plays (figure 5).
//!
//! These are the games of `corrupted` against `optimal`, played on the table's classes, which is
//! far quicker than on boards.

use std::cmp::Reverse;

use joust_core::{Findings, Invalid, Observer, Tool, ToolCall, ToolKind};

use super::grid_options;
use crate::endgame::domain::{Domain, Id, Moves};
use crate::endgame::grid::{Curve, Grid, example, plot, tabulate, trend};
use crate::krk::FIFTY;
use crate::krk::bots::avoid_repetition_option;
use crate::krk::game::max_moves_option;
use crate::krk::table::{starts, table};

pub(in crate::krk) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Study,
        name: "krk-play",
        about: "The moves that a noisy KRK evaluation wastes, by search depth",
        inputs: None,
        product: None,
        options: [grid_options(), vec![max_moves_option(), avoid_repetition_option()]].concat(),
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let (grid, krk) = (Grid::new(call)?, &table().domain);
    let contest = Contest::new(
        krk,
        call.options.integer("max_moves") as u32,
        call.options.flag("avoid_repetition"),
    );
    let curves = grid.measure("games", observer, |_| krk, |_, values| contest.play_all(values));
    let mut charts =
        plot("Excess moves", "moves over the optimum", 0, [0.0, f64::INFINITY], &curves);
    charts.extend(plot("Not mated in 50 moves", "share of games", 1, [0.0, 1.0], &curves));
    Ok(Findings {
        tables: vec![tabulate("Play in KRK", ["excess", "not_mated_in_50"], &curves)],
        charts,
        notes: vec![
            finding(&curves),
            format!(
                "Each draw of the noise plays all {} starts against the longest defence. \
             A game that is not won counts as {} moves.",
                starts().count(),
                contest.max_moves,
            ),
        ],
        product: None,
    })
}

fn finding(curves: &[Curve<2>]) -> String {
    let (sigma, [(first, [before, _]), (last, [after, _])]) = example(curves);
    match trend(0, curves) {
        Some(trend) => format!(
            "From {first} to {last} plies, the number of moves that White wastes {trend}; at \
             σ = {sigma} it goes from {before:.2} to {after:.2}."
        ),
        None => format!("At {last} plies and σ = {sigma}, White wastes {after:.2} moves a game."),
    }
}

struct Contest<'a> {
    domain: &'a Domain,
    /// Black's longest defence in each position; none in a mate.
    defences: Vec<Option<Id>>,
    /// Whether any defence leads to each of White's positions.
    reached: Vec<bool>,
    max_moves: u32,
    avoid_repetition: bool,
}

impl<'a> Contest<'a> {
    fn new(domain: &'a Domain, max_moves: u32, avoid_repetition: bool) -> Self {
        let longest = |targets: &[Id]| {
            targets.iter().copied().min_by_key(|&it| (Reverse(domain.white.distance(it)), it))
        };
        let defences: Vec<Option<Id>> = domain.black.moves.iter().map(longest).collect();
        let mut reached = vec![false; domain.white.to_mate.len()];
        defences.iter().flatten().for_each(|&position| reached[position as usize] = true);
        Self { domain, defences, reached, max_moves, avoid_repetition }
    }

    /// The mean excess over all starts, and the share of them not mated in fifty moves.
    fn play_all(&self, evaluation: &[f64]) -> [f64; 2] {
        let preferences = self.preferences(evaluation);
        let mut last_seen_in = vec![None; evaluation.len()];
        let (mut games, mut excess, mut late) = (0, 0, 0);
        for start in starts() {
            let mated = self.play(start, &preferences, &mut last_seen_in);
            games += 1;
            excess +=
                mated.unwrap_or(self.max_moves) - u32::from(self.domain.black.distance(start));
            late += u32::from(mated.is_none_or(|moves| moves > FIFTY));
        }
        [excess, late].map(|total| f64::from(total) / f64::from(games))
    }

    /// White's moves, the best first.
    fn preferences(&self, evaluation: &[f64]) -> Moves {
        let value = |&target: &Id| evaluation[target as usize];
        let ranked = |(targets, &reached): (&[Id], &bool)| {
            let mut targets = if reached { targets.to_vec() } else { Vec::new() };
            targets.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
            targets
        };
        self.domain.white.moves.iter().zip(&self.reached).map(ranked).collect()
    }

    /// The moves to mate. Positions are marked with the game's start, which saves clearing them.
    fn play(&self, start: Id, preferences: &Moves, last_seen_in: &mut [Option<Id>]) -> Option<u32> {
        let mut position = start;
        for moves in 0..=self.max_moves {
            let Some(defence) = self.defences[position as usize] else { return Some(moves) };
            if self.avoid_repetition {
                last_seen_in[position as usize] = Some(start);
            }
            let choices = &preferences[defence];
            let unseen = choices.iter().find(|&&it| last_seen_in[it as usize] != Some(start));
            position = *unseen.unwrap_or(&choices[0]);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use joust_core::erased::GameKind;
    use joust_core::{Effort, Limit, Options, Seed, Turn, Value};

    use super::*;

    #[test]
    fn games_on_classes_last_as_long_as_those_of_the_bots() {
        let rules = GameKind::from(crate::krk_package()).configure(&Options::default()).unwrap();
        let (krk, book) = (&table().domain, rules.book());
        for (sigma, plies, avoid_repetition) in [(1.0, 0, true), (3.0, 2, true), (1.0, 4, false)] {
            let options = Options::from_iter([
                ("sigma", Value::Real(sigma)),
                ("plies", Value::Integer(plies.into())),
                ("avoid_repetition", Value::Flag(avoid_repetition)),
            ]);
            let mut bots = [("corrupted", options), ("optimal", Options::default())]
                .map(|(name, options)| rules.bot(name, &options).unwrap());
            let mut evaluation = krk.corrupted(sigma, Seed(1));
            krk.back_up(&mut evaluation, plies);
            let contest = Contest::new(krk, 200, avoid_repetition);
            let preferences = contest.preferences(&evaluation);
            for (start, opening) in starts().zip(&book).step_by(101) {
                let mut board = rules.open(opening).unwrap();
                while let Turn::Seat(seat) = board.turn() {
                    let stop = AtomicBool::new(false);
                    let decision = board.ask(&mut bots[seat], seat, Limit::default(), &stop);
                    board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
                }
                let moves = contest.play(start, &preferences, &mut vec![None; evaluation.len()]);
                let excess = moves.unwrap_or(200) - u32::from(krk.black.distance(start));
                assert_eq!(board.measures(0)[0].value, f64::from(excess), "{opening:?}");
            }
        }
    }
}
