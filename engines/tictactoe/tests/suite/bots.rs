//! The bots that do not model their opponent.

use joust_core::erased::Rules;
use joust_core::{Briefing, Effort, Score, Seed, Side, Turn};
use rand::seq::IndexedRandom;

use crate::series::{Series, ask, bot, options, rules, standard};

fn assert_win_rates(name: &str, games: u32, exact: [f64; 3]) {
    for (attention, exact) in [0.6, 0.8, 0.95].into_iter().zip(exact) {
        let x = format!("fallible:attention={attention}");
        let rate = Series::new(standard(), &x, name, 1).win_rate(Side::Second, games);
        let error = (exact * (1.0 - exact) / f64::from(games)).sqrt();
        println!("{name} against {x}: {rate:.4}, exactly {exact}");
        assert!((rate - exact).abs() < 3.0 * error);
    }
}

#[test]
fn minimax_wins_at_the_exact_rates() {
    assert_win_rates("minimax", 3000, [0.6110, 0.5250, 0.4630]);
}

#[test]
fn patient_wins_at_the_exact_rates() {
    assert_win_rates("patient", 20_000, [0.8477, 0.7915, 0.7402]);
}

/// The unfinished positions of some random games, from a ply onwards.
pub(crate) fn random_positions(rules: &dyn Rules, games: u64, from_ply: usize) -> Vec<String> {
    let mut positions = Vec::new();
    for seed in 0..games {
        let (mut board, mut generator) = (rules.board(None).unwrap(), Seed(seed).generator());
        let game = std::iter::from_fn(|| {
            let (position, moves) = (board.position(), board.legal_moves());
            board.play(moves.choose(&mut generator)?, Effort::Unknown).ok().map(|_| position)
        });
        positions.extend(game.skip(from_ply));
    }
    positions
}

/// 1 for a win, 0 for a draw and -1 for a loss.
pub(crate) fn outcome(score: Option<Score>) -> i32 {
    match score.unwrap() {
        Score::Mate(moves) => moves.signum(),
        Score::Value(value) => value as i32,
    }
}

#[test]
fn pruning_changes_only_the_nodes_and_both_solvers_agree() {
    for (rules, from_ply) in
        [(rules("size=3").as_ref(), 0), (rules("height=3,line=4").as_ref(), 2), (standard(), 5)]
    {
        let mut bots = ["minimax", "minimax:alpha_beta=false", "patient"].map(|it| bot(rules, it));
        let mut nodes = [0, 0];
        for position in random_positions(rules, 40, from_ply) {
            let board = rules.board(Some(&position)).unwrap();
            let [pruned, full, patient] = bots.each_mut().map(|bot| ask(board.as_ref(), bot));
            assert_eq!((&pruned.choice, pruned.thought.score), (&full.choice, full.thought.score));
            assert_eq!(outcome(full.thought.score), outcome(patient.thought.score), "{position}");
            nodes =
                [nodes[0] + pruned.thought.nodes.unwrap(), nodes[1] + full.thought.nodes.unwrap()];
        }
        assert!(nodes[0] < nodes[1], "{nodes:?}");
    }
}

/// The distinct moves of a bot at a position, over many seeds.
fn repertoire(name: &str, position: &str) -> String {
    let (board, mut bot) = (standard().board(Some(position)).unwrap(), bot(standard(), name));
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    let moves: std::collections::BTreeSet<String> = (0..200)
        .map(|seed| {
            bot.new_game(&Briefing::new(Seed(seed), seat, None));
            ask(board.as_ref(), &mut bot).choice.unwrap_or("resign".to_owned())
        })
        .collect();
    Vec::from_iter(moves).join(" ")
}

#[test]
fn a_lost_minimax_gives_up_while_patient_holds_out() {
    let lost = "..../.X../..../....";
    assert_eq!(repertoire("minimax", lost), "a1");
    assert_eq!(repertoire("minimax:when_lost=resign", lost), "resign");
    assert_eq!(repertoire("minimax:when_lost=resign", "..../..../..../...."), "a1");
    assert_eq!(repertoire("patient", "..../..../..../...."), "b2 b3 c2 c3");
    assert_eq!(repertoire("patient", "..../..../O.../..XX"), "b4");
}

#[test]
fn fallible_follows_its_attention_taste_and_favourite() {
    let (race, attacked, empty) =
        ("XX../..../..../OO..", "X..X/..../..../OO..", "..../..../..../....");
    assert_eq!(repertoire("fallible:attention=1", race), "c1");
    assert_eq!(repertoire("fallible:attention=1", attacked), "c4");
    assert_eq!(repertoire("fallible:attention=0", race).split(' ').count(), 12);
    assert_eq!(repertoire("fallible:taste=defence,bias=1", race), "c4");
    assert_eq!(
        repertoire("fallible:taste=attack,bias=1", attacked),
        "a2 a3 b1 b2 b3 c1 c2 c3 d2 d3"
    );
    assert_eq!(repertoire("fallible:first_move=corner", empty), "a1 a4 d1 d4");
    assert_eq!(repertoire("fallible:first_move=C2", empty), "c2");
    assert_eq!(repertoire("fallible:first_move=a1", "X.../..../..../....").split(' ').count(), 15);
    let error = standard().bot("fallible", &options("first_move=e5")).err().unwrap();
    assert!(error.reason.contains("not `e5`"), "{error}");
}

#[test]
fn fallible_learns_the_winning_first_move_only_when_asked_to() {
    let mut central = [0; 4];
    for seed in 0..20 {
        let mut series =
            Series::new(standard(), "fallible:first_move=corner,learning=30", "patient", seed);
        for game in 0..40 {
            central[game / 10] += u32::from("b2 c2 b3 c3".contains(&series.play().0[0]));
        }
    }
    assert!(central.is_sorted() && central[0] < 50 && central[3] == 200, "{central:?}");
    let info = standard().info().bot("fallible").unwrap();
    let learns = |given| info.learns(&options(given).resolve(&info.options).unwrap());
    assert!(learns("learning=30") && !learns(""));
}
