//! What `gogol-search` does in whole positions.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use joust_core::erased::{AnyBot, Board, GameKind, Rules};
use joust_core::{
    Briefing, Clock, Decision, Effort, Limit, Options, Outcome, Question, Score, Seed, ToolCall,
    ToolKind, Turn, Value,
};

const BOT: &str = "gogol-search";
/// Black has the left and White the right, each with a dead stone of the other's. White leads.
const SETTLED: &str =
    "...XXO.../.X.XOO.O./...XO..../OX.XO..X./X..XO..../...XO.O../.XXXO..../...XOOO../...XXO...";
/// C1 decides White's lower group, and with it the game.
const VITAL: &str =
    ".O.O.O.O./OOOOOOOOO/OOOOOOOOO/XXXXXXXXX/X.X.X.X.X/XXXXXXXXX/OOOOOOX.X/OOOOOOXXX/O...OOX.X";

fn rules(size: usize) -> Arc<dyn Rules> {
    let settings = Options::from_iter([("size", Value::Integer(size as i64))]);
    GameKind::from(joust_go::package()).configure(&settings).unwrap()
}

fn bot(rules: &dyn Rules, name: &str, seed: u64) -> AnyBot {
    let stubborn = (name == BOT).then_some(("resign", Value::Real(0.0)));
    let mut bot = rules.bot(name, &Options::from_iter(stubborn)).unwrap();
    bot.new_game(&Briefing::new(Seed(seed), 0, None));
    bot
}

fn ask(board: &dyn Board, bot: &mut AnyBot, limit: Limit) -> Decision<String> {
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    board.ask(bot, seat, limit, &AtomicBool::new(false))
}

fn decision(position: &str, limit: Limit, seed: u64) -> Decision<String> {
    let rules = rules(position.split('/').count());
    ask(&*rules.board(Some(position)).unwrap(), &mut bot(&*rules, BOT, seed), limit)
}

fn choice(position: &str) -> String {
    decision(position, Limit::nodes(300), 1).choice.unwrap()
}

fn play_out(rules: &dyn Rules, board: &mut dyn Board, names: [&str; 2], nodes: u64) -> Outcome {
    let mut bots = names.map(|name| bot(rules, name, 1));
    loop {
        match board.turn() {
            Turn::Over(outcome) => return outcome,
            Turn::Seat(seat) => {
                let decision = ask(board, &mut bots[seat], Limit::nodes(nodes));
                board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
            }
        }
    }
}

fn empty(size: usize) -> String {
    format!("{} black", vec![".".repeat(size); size].join("/"))
}

#[test]
fn it_passes_when_all_is_settled_and_names_the_dead() {
    let rules = rules(9);
    assert_eq!(choice(&format!("{SETTLED} white")), "pass");
    for mover in ["black", "white"] {
        let board = rules.board(Some(&format!("{SETTLED} {mover}"))).unwrap();
        assert_eq!(
            board.ask_question(&mut bot(&*rules, BOT, 1), 0, &Question::DEAD_STONES).unwrap(),
            ["A6", "H6"]
        );
    }
}

#[test]
fn it_captures_the_dead_when_asked_to_play_on() {
    let rules = rules(9);
    let mut board = rules.board(Some(&format!("{SETTLED} black cleanup"))).unwrap();
    let agreed = board.settle(&["A6", "H6"].map(str::to_owned)).unwrap().outcome.margin;
    assert_eq!(play_out(&*rules, &mut *board, [BOT; 2], 200).margin, agreed);
}

#[test]
fn it_keeps_its_last_two_eyes_and_a_seki() {
    let eyes = ".XXO./XXXOO/XXOOO/XXOOO/.XOO.";
    let seki = ".X.X.X./XXXXXXX/XXXXXXX/XXXXXXX/OOOOOOX/OXXXXOX/O.XX.OX";
    for rest in ["black", "white", "black cleanup", "white cleanup"] {
        assert_eq!(choice(&format!("{eyes} {rest}")), "pass");
        assert_eq!(choice(&format!("{seki} {rest}")), "pass", "{rest}");
    }
}

#[test]
fn it_takes_the_vital_point_and_knows_the_margin() {
    // It is 54 points to 27 if the group dies, and 36 to 45 if it lives.
    for (mover, margin) in [("black", 19.5), ("white", 16.5)] {
        let decision = decision(&format!("{VITAL} {mover}"), Limit::nodes(300), 1);
        assert_eq!(decision.choice.unwrap(), "C1");
        let Some(Score::Value(score)) = decision.thought.score else { panic!("no score") };
        assert!((score - margin).abs() < 3.0, "{mover} expects {score}");
    }
}

#[test]
fn it_resigns_only_a_lost_game() {
    let rules = rules(9);
    let resigns = |position: String| {
        let mut bot = rules.bot(BOT, &Options::default()).unwrap();
        ask(&*rules.board(Some(&position)).unwrap(), &mut bot, Limit::nodes(300)).choice.is_none()
    };
    assert!(resigns(format!("{} white", VITAL.replace("O...OO", "O.X.OO"))));
    assert!(!resigns(format!("{VITAL} white")));
}

#[test]
fn its_search_follows_from_its_seed() {
    let [first, again, other] = [1, 1, 2].map(|seed| decision(&empty(9), Limit::nodes(200), seed));
    assert_eq!(first, again);
    assert_ne!(first.thought, other.thought);
}

#[test]
fn it_obeys_each_kind_of_limit() {
    let thought = |limit| {
        let decision = decision(&empty(7), limit, 1);
        assert!(decision.choice.is_some_and(|it| it != "pass"), "{limit:?}");
        decision.thought
    };
    for nodes in [0, 1, 100] {
        assert_eq!(thought(Limit::nodes(nodes)).nodes, Some(nodes));
    }
    assert!(thought(Limit::depth(5)).depth >= Some(5));
    assert!((Some(500)..=Some(1000)).contains(&thought(Limit::default()).nodes));
    assert_eq!(thought(Limit::move_time(Duration::ZERO)).nodes, Some(0));
    let clock = Clock { remaining: Duration::ZERO, increment: Duration::MAX, moves_to_go: Some(0) };
    assert_eq!(thought(Limit { clock: Some(clock), ..Limit::default() }).nodes, Some(0));

    let rules = rules(7);
    let (board, mut bot) = (rules.board(None).unwrap(), bot(&*rules, BOT, 1));
    let stopped = board.ask(&mut bot, 0, Limit::move_time(Duration::MAX), &AtomicBool::new(true));
    assert_eq!((stopped.choice.is_some(), stopped.thought.nodes), (true, Some(0)));
}

#[test]
fn it_keeps_its_tree_for_the_next_move() {
    let rules = rules(7);
    let (mut board, mut used) = (rules.board(None).unwrap(), bot(&*rules, BOT, 1));
    let first = ask(&*board, &mut used, Limit::nodes(500));
    board.play(&first.choice.unwrap(), Effort::Unknown).unwrap();
    let depth = |bot: &mut AnyBot| ask(&*board, bot, Limit::nodes(0)).thought.depth.unwrap();
    assert_eq!(depth(&mut used), first.thought.depth.unwrap() - 1);
    assert_eq!(depth(&mut bot(&*rules, BOT, 1)), 1);
}

#[test]
fn it_refuses_the_options_that_only_gogol_uses() {
    let options = Options::from_iter([("plies", Value::Integer(2))]);
    assert!(rules(9).bot(BOT, &options).is_err_and(|error| error.reason.contains("plies")));
}

#[test]
fn it_finishes_a_game_on_a_wide_board_and_beats_random() {
    let rules = rules(11);
    let outcome = play_out(&*rules, &mut *rules.board(None).unwrap(), [BOT, "random"], 40);
    assert_eq!(outcome.reason, "counted after playing on");
    assert!(outcome.margin > Some(60.0), "{outcome:?}");
}

#[test]
fn explain_shows_the_main_line_and_what_it_does_to_the_groups() {
    let stones = |colour: char| -> String {
        let points = VITAL.split('/').zip('a'..).flat_map(|(row, y)| {
            row.chars().zip('a'..).filter(move |it| it.0 == colour).map(move |(_, x)| (x, y))
        });
        points.map(|(x, y)| format!("[{x}{y}]")).collect()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let sgf = format!("(;SZ[9]KM[7.5]PL[B]AB{}AW{})", stones('X'), stones('O'));
    std::fs::write(file.path(), sgf).unwrap();
    let kind = GameKind::from(joust_go::package());
    let tool = kind.info().tools.iter().find(|it| it.kind == ToolKind::Explain).unwrap();
    let options = Options::from_iter([("playouts", Value::Integer(300))]);
    let call = ToolCall::new(options.resolve(&tool.options).unwrap(), vec![file.path().into()], 1);
    let findings = (tool.run)(&call, &()).unwrap();
    let first = &findings.tables[0].rows[0];
    assert_eq!(first[0], "X C1");
    assert!(first[3].as_str().unwrap().contains("captures"), "{first:?}");
    assert!(first[4].as_str().unwrap().contains("O A1"), "{first:?}");
    assert!(findings.notes.last().unwrap().starts_with("gogol-search chooses C1"));
}

#[test]
fn it_counts_by_the_rules_of_the_game() {
    let score = |name: &str, word: &str| {
        let settings = [("handicap", Value::Integer(4)), (name, Value::Text(word.to_owned()))];
        let kind = GameKind::from(joust_go::package());
        let rules = kind.configure(&Options::from_iter(settings)).unwrap();
        let decision =
            ask(&*rules.board(None).unwrap(), &mut bot(&*rules, BOT, 1), Limit::nodes(1));
        decision.thought.score_or_mate().0.unwrap()
    };
    // The one playout is the same, and White has four more points.
    assert_eq!(score("compensation", "n") - score("compensation", "none"), 4.0);
    // White moves first, so it is as likely as not to spend one more stone.
    assert_eq!(score("scoring", "territory") - score("scoring", "area"), 3.5);
}

#[test]
fn under_territory_scoring_a_stone_is_no_point() {
    // Each side has two eyes of one point, and the three points between the walls are neutral.
    let position = ".XX.OO./XXX.OOO/XXX.OOO/XXXXOOO/XXXOOOO/XXXXOOO/.XXXOO. black";
    let margin = |scoring: &str, nodes| {
        let settings = [("size", Value::Integer(7)), ("scoring", Value::Text(scoring.to_owned()))];
        let kind = GameKind::from(joust_go::package());
        let rules = kind.configure(&Options::from_iter(settings)).unwrap();
        let board = rules.board(Some(position)).unwrap();
        let thought = ask(&*board, &mut bot(&*rules, BOT, 1), Limit::nodes(nodes)).thought;
        thought.score_or_mate().0.unwrap()
    };
    // Black takes two of the three, for 26 points of area against 23. Territory is 2 against 2.
    assert_eq!((margin("area", 1), margin("territory", 1)), (3.0 - 7.5, -7.5));
    assert!((margin("territory", 400) + 7.5).abs() < 0.2, "{}", margin("territory", 400));
}
