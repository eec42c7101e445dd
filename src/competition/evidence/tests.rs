use joust_core::Termination;

use super::*;
use crate::competition::simulation::pair;
use crate::job::{GameResult, PairResult};
use crate::stats::VerdictRule;

/// Plays from this number on have a forfeit.
const FORFEIT: u64 = 99;

/// The evidence of pairs that each have a start, a play and a score.
fn evidence(pairs: impl IntoIterator<Item = (u64, Option<u64>, f64)>) -> Evidence {
    let mut evidence = Evidence::default();
    for (opening_hash, play_hash, score) in pairs {
        let mut pair = PairResult { opening_hash, play_hash, ..pair(["a", "b"], score) };
        if play_hash >= Some(FORFEIT) {
            pair.games[0].termination = Termination::Crash;
        }
        evidence.add(&pair.duel());
    }
    evidence
}

fn effective(plays: &[(u64, Option<u64>)]) -> f64 {
    evidence(plays.iter().map(|&(start, play)| (start, play, 1.0))).samples(Scale::Score).total()
}

#[test]
fn with_few_starts_pairs_count_once_the_engines_are_seen_or_known_to_vary() {
    let same = [(1, Some(10)), (2, Some(20)), (1, Some(10)), (2, Some(20))];
    assert_eq!(effective(&same), 2.0);
    assert_eq!(effective(&[&same[..], &[(1, Some(11)), (2, Some(20))]].concat()), 6.0);
    assert_eq!(effective(&[(1, None), (1, None)]), 2.0);
}

#[test]
fn a_forfeit_counts_but_does_not_make_replays_count() {
    let [clean, other, crash] = [10, 11, FORFEIT].map(|play| (1, Some(play)));
    assert_eq!(effective(&[clean, crash, clean, clean]), 2.0);
    assert_eq!(effective(&[crash, clean, clean, crash]), 2.0);
    assert_eq!(effective(&[crash, clean, other]), 3.0);
    assert_eq!(effective(&Vec::from_iter((0..20).map(|play| (1, Some(FORFEIT + play))))), 20.0);
}

#[test]
fn forfeits_weigh_in_the_score_as_often_as_they_happened() {
    let one_in_four =
        |index| if index % 4 == 3 { (1, Some(FORFEIT), 0.0) } else { (1, Some(1), 1.0) };
    let evidence = evidence((0..40).map(one_in_four));
    assert!((evidence.samples(Scale::Score).mean() - 0.75).abs() < 1e-12);
    assert_eq!((evidence.replays(), evidence.pentanomial().total()), (29, 11));
}

#[test]
fn results_that_follow_from_the_start_count_once_however_the_moves_vary() {
    let pairs = (0..600).map(|index| (index % 20, None, (index % 20 % 5) as f64 / 4.0));
    let evidence = evidence(pairs);
    assert!((evidence.samples(Scale::Score).total() - 20.0).abs() < 1e-9);
    assert!(evidence.room(Scale::Score).unwrap().is_used_up());
    assert!(!evidence.holds_only_for_its_starts());
}

/// The mean squares are 40 × 0.25² / 9 between the starts and 20 × 0.25² / 30 within them.
#[test]
fn the_design_effect_is_that_of_an_analysis_of_variance() {
    let scores = |start: u64| [0.0, 0.25, 0.25, 0.5].map(|score| score + (start % 2) as f64 / 2.0);
    let pairs = (0..10).flat_map(|start| scores(start).map(|score| (start, None, score)));
    let [between, within] = [40.0 / 9.0 * (2.262_157_f64 / 1.959_964).powi(2), 20.0 / 30.0];
    let correlation = (between - within) / (between + 3.0 * within);
    let effective = evidence(pairs).samples(Scale::Score).total();
    assert!((effective - 40.0 / (1.0 + 3.0 * correlation)).abs() < 0.001, "{effective}");
}

#[test]
fn one_start_that_is_played_far_more_often_than_the_others_does_not_decide() {
    let usual = (0..200).map(|_| (0, None, 1.0));
    let evidence = evidence(usual.chain((1..=100).map(|start| (start, None, (start % 2) as f64))));
    assert_eq!(evidence.samples(Scale::Score).stronger(VerdictRule::Fixed), Ok(None));
}

fn single_games(games: &[([usize; 2], f64, u32)]) -> Evidence {
    let mut evidence = Evidence::default();
    for &(lineup, score, count) in games {
        let game = PairResult::of_games(Vec::new(), vec![GameResult::of_two(lineup, score)]);
        (0..count).for_each(|_| _ = evidence.add(&game.duel()));
    }
    evidence
}

#[test]
fn unequal_sides_get_equal_weight() {
    let games = [([0, 1], 1.0, 126), ([0, 1], 0.0, 54), ([1, 0], 1.0, 14), ([1, 0], 0.0, 6)];
    let samples = single_games(&games).samples(Scale::Score);
    assert!((samples.mean() - 0.5).abs() < 1e-12);
    assert_eq!(samples.total(), 72.0);
    assert!(single_games(&games[..2]).is_one_sided() && !single_games(&games).is_one_sided());
}

#[test]
fn a_game_without_a_margin_costs_the_worst_result() {
    let mut evidence = Evidence::default();
    for margins in [[Some(3.0), Some(-1.0)], [Some(1.0), None]] {
        let game = |(margin, lineup): (Option<f64>, _)| GameResult {
            margin,
            ..GameResult::of_two(lineup, f64::from(margin.is_none_or(|margin| margin > 0.0)))
        };
        let games = margins.into_iter().zip([[0, 1], [1, 0]]).map(game).collect();
        evidence.add(&PairResult::of_games(Vec::new(), games).duel());
    }
    let mean = |worst| evidence.samples(Scale::Margin { worst, is_limit: true }).mean();
    assert_eq!(evidence.largest_margin(), 3.0);
    assert_eq!([mean(3.0), mean(10.0)], [(3.0 + 1.0 + 1.0 - 3.0) / 4.0, (5.0 - 10.0) / 4.0]);
}
