//! What `gogol` does in whole positions.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::erased::{AnyBot, Board, GameKind, Rules};
use joust_core::{Briefing, Effort, Limit, Options, Question, Seed, Turn, Value};

/// Black has the left and White the right, each with a dead stone of the other's.
const SETTLED: &str =
    "...XXO.../.X.XOO.O./...XO..../OX.XO..X./X..XO..../...XO.O../.XXXO..../...XOOO../...XXO...";

fn rules(size: i64) -> Arc<dyn Rules> {
    let settings = Options::from_iter([("size", Value::Integer(size))]);
    GameKind::from(joust_go::package()).configure(&settings).unwrap()
}

fn choice(position: &str) -> String {
    let rules = rules(position.split('/').count() as i64);
    let (board, mut bot) = (rules.board(Some(position)).unwrap(), gogol(&*rules));
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    board.ask(&mut bot, seat, rules.default_limit(), &AtomicBool::new(false)).choice.unwrap()
}

fn gogol(rules: &dyn Rules) -> AnyBot {
    rules.bot("gogol", &Options::default()).unwrap()
}

fn play_out(rules: &dyn Rules, board: &mut dyn Board, bots: [&str; 2]) {
    let mut bots = bots.map(|name| rules.bot(name, &Options::default()).unwrap());
    for (seat, bot) in bots.iter_mut().enumerate() {
        bot.new_game(&Briefing::new(Seed(1), seat, None));
    }
    while let Turn::Seat(seat) = board.turn() {
        let decision = board.ask(&mut bots[seat], seat, Limit::depth(2), &AtomicBool::new(false));
        board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
    }
}

#[test]
fn it_passes_when_nothing_gains_and_names_the_dead() {
    let rules = rules(9);
    for mover in ["black", "white"] {
        let position = format!("{SETTLED} {mover}");
        assert_eq!(choice(&position), "pass");
        let dead = rules.board(Some(&position)).unwrap().ask_question(
            &mut gogol(&*rules),
            0,
            &Question::DEAD_STONES,
        );
        assert_eq!(dead.unwrap(), ["A6", "H6"]);
    }
}

#[test]
fn it_captures_the_dead_when_asked_to_play_on() {
    let rules = rules(9);
    let mut board = rules.board(Some(&format!("{SETTLED} black cleanup"))).unwrap();
    let agreed = board.settle(&["A6", "H6"].map(str::to_owned)).unwrap().outcome.margin;
    play_out(&*rules, &mut *board, ["gogol"; 2]);
    let Turn::Over(outcome) = board.turn() else { unreachable!() };
    assert_eq!((outcome.margin, outcome.reason), (agreed, "counted after playing on"));
}

#[test]
fn it_does_not_stand_by_while_dead_stones_are_added_to() {
    let rules = rules(9);
    let mut board = rules.board(Some(&format!("{SETTLED} white"))).unwrap();
    board.play("B1", Effort::Unknown).unwrap();
    let decision = board.ask(&mut gogol(&*rules), 0, Limit::depth(2), &AtomicBool::new(false));
    assert_ne!(decision.choice.unwrap(), "pass");
}

#[test]
fn it_keeps_its_last_two_eyes() {
    for rest in ["black", "white", "black cleanup", "white cleanup"] {
        assert_eq!(choice(&format!(".XXO./XXXOO/XXOOO/XXOOO/.XOO. {rest}")), "pass");
    }
}

#[test]
fn it_takes_the_vital_point_to_live_and_to_kill() {
    let board =
        "........./........./..X...X../........./....X..../XXXXXXX../OOOOOOX../OOOOOOX../O...OOX..";
    for mover in ["black", "white"] {
        assert_eq!(choice(&format!("{board} {mover}")), "C1");
    }
}

#[test]
fn a_sealed_group_without_a_life_base_is_dead() {
    let rules = rules(9);
    let killed = "........./........./..X...X../........./....X..../XXXXXXXX./OOOOOO.X./OOOOOO.X./O.X.OO.X. white";
    let dead = rules
        .board(Some(killed))
        .unwrap()
        .ask_question(&mut gogol(&*rules), 0, &Question::DEAD_STONES)
        .unwrap();
    assert!(dead.contains(&"A1".to_owned()), "{dead:?}");
}

#[test]
fn it_finishes_a_game_on_a_wide_board_and_beats_random() {
    let rules = rules(13);
    let mut board = rules.board(None).unwrap();
    play_out(&*rules, &mut *board, ["gogol", "random"]);
    let Turn::Over(outcome) = board.turn() else { unreachable!() };
    assert_eq!(outcome.reason, "counted after playing on");
    assert!(outcome.margin > Some(100.0), "{outcome:?}");
}
