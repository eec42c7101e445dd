//! King and rook against king: the table, the bots and the studies.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::conformance::{self, column, run_tool};
use joust_core::erased::{AnyBot, Board, GameKind, Rules};
use joust_core::{
    Effort, Findings, Invalid, Limit, Opening, Options, RecordedMove, Request, Side, Table, Tool,
    ToolCall, Turn, Value,
};
use serde_json::json;

use crate::shared;

fn krk() -> Arc<dyn Rules> {
    GameKind::from(joust_chess::krk_package()).configure(&Options::default()).unwrap()
}

fn tool(name: &str) -> Tool {
    krk().info().tools.iter().find(|tool| tool.name == name).unwrap().clone()
}

pub(crate) fn study(name: &str, settings: &str) -> Result<Findings, Invalid> {
    run_tool(&tool(name), settings, 1)
}

fn solve(lines: &str) -> Result<Table, Invalid> {
    solve_with("krk", lines)
}

pub(crate) fn solve_with(solver: &str, lines: &str) -> Result<Table, Invalid> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(lines.as_bytes()).unwrap();
    let call = ToolCall::new(Options::default(), vec![file.path().into()], 1);
    Ok((tool(solver).run)(&call, &())?.tables.remove(0))
}

fn corrupted(rules: &dyn Rules, sigma: f64, plies: i64) -> Result<AnyBot, Invalid> {
    let options = [("sigma", Value::Real(sigma)), ("plies", Value::Integer(plies))];
    rules.bot("corrupted", &Options::from_iter(options))
}

fn optimal(rules: &dyn Rules) -> AnyBot {
    rules.bot("optimal", &Options::default()).unwrap()
}

fn play_out(board: &mut dyn Board, bots: &mut [AnyBot; 2]) -> Vec<RecordedMove> {
    let mut moves = Vec::new();
    while let Turn::Seat(seat) = board.turn() {
        let decision = board.ask(&mut bots[seat], seat, Limit::default(), &AtomicBool::new(false));
        let text = board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
        moves.push(RecordedMove { text, time: None, thought: decision.thought });
    }
    moves
}

/// The winner, the margin, the reason, and the measures.
fn ending(board: &dyn Board) -> (Option<Side>, f64, &'static str, Vec<f64>) {
    let Turn::Over(outcome) = board.turn() else { panic!("the game goes on") };
    let measures = board.measures(0).iter().map(|measure| measure.value).collect();
    (outcome.winner, outcome.margin.unwrap(), outcome.reason, measures)
}

#[test]
fn conforms() {
    conformance::check(joust_chess::krk_package(), &Options::default(), Limit::nodes(2));
}

#[test]
#[ignore = "needs ../shared"]
fn the_table_equals_the_public_database() {
    let words = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                 fourteen fifteen sixteen";
    let (mut fens, mut expected) = (String::new(), Vec::new());
    for row in std::fs::read_to_string(shared("krkopt.data")).unwrap().lines().skip(1) {
        let mut ranks = [[b'1'; 8]; 8];
        for (piece, at) in b"KRk".iter().zip(row.as_bytes().chunks(4)) {
            ranks[usize::from(b'8' - at[2])][usize::from(at[0] - b'a')] = *piece;
        }
        fens += &format!("{} b - -\n", String::from_utf8(ranks.join(&b'/')).unwrap());
        expected.push(json!(words.split(' ').position(|word| Some(word) == row.get(12..))));
    }
    let found: Vec<_> = solve(&fens).unwrap().rows.into_iter().map(|row| row[1].clone()).collect();
    assert_eq!(found.len(), 28_056);
    assert!(found == expected);
}

#[test]
fn optimal_mates_in_the_tables_count_from_every_start() {
    let rules = krk();
    let book = rules.book();
    let fens: Vec<&str> = book.iter().map(|opening| opening.start.as_deref().unwrap()).collect();
    let counts = column(&solve(&fens.join("\n")).unwrap(), "moves_to_mate");
    assert_eq!(counts.len(), 25_233);
    let mut bots = [optimal(rules.as_ref()), optimal(rules.as_ref())];
    for (opening, count) in book.iter().zip(counts) {
        let mut board = rules.open(opening).unwrap();
        assert_eq!(play_out(board.as_mut(), &mut bots).len() as f64, 2.0 * count);
        assert_eq!(ending(board.as_ref()), (Some(Side::First), count, "checkmate", vec![0.0, 0.0]));
    }
}

#[test]
fn without_noise_there_is_no_excess_on_either_side() {
    let table = &study("krk-play", "sigma=0 plies=0,2,32,64 seeds=1").unwrap().tables[0];
    assert_eq!(column(table, "excess"), [0.0; 4]);
    let rules = krk();
    let exact = |plies| corrupted(rules.as_ref(), 0.0, plies).unwrap();
    for mut bots in [[exact(0), optimal(rules.as_ref())], [optimal(rules.as_ref()), exact(40)]] {
        for opening in rules.book().iter().step_by(50) {
            let mut board = rules.open(opening).unwrap();
            play_out(board.as_mut(), &mut bots);
            assert_eq!(ending(board.as_ref()).3, [0.0, 0.0], "{opening:?}");
        }
    }
}

#[test]
fn pure_noise_still_sees_every_draw() {
    let rules = krk();
    let mut bots = [0, 2].map(|plies| corrupted(rules.as_ref(), 1000.0, plies).unwrap());
    for opening in rules.book().iter().step_by(500) {
        let mut board = rules.open(opening).unwrap();
        play_out(board.as_mut(), &mut bots);
        assert!(["checkmate", "no mate in time"].contains(&ending(board.as_ref()).2));
    }
    let mut board = rules.board(Some("8/8/8/3kR3/8/8/8/K7 b - -")).unwrap();
    assert_eq!(play_out(board.as_mut(), &mut bots)[0].text, "d5e5");
}

#[test]
fn a_game_that_is_not_won_counts_as_the_move_limit() {
    let rules = krk();
    let mate_in_one = Some("k7/8/1K6/8/8/8/8/2R5 w - -".to_owned());
    let dance = "c1c2 a8b8 c2c1 b8a8 ";
    for (moves, expected) in [
        ("c1c8".to_owned(), (Some(Side::First), 1.0, "checkmate", vec![0.0, 0.0])),
        (dance.repeat(25) + "c1c8", (Some(Side::First), 51.0, "checkmate", vec![50.0, 1.0])),
        (dance.repeat(99) + "c1c2 a8b8 c2c1", (None, 200.0, "no mate in time", vec![199.0, 1.0])),
        ("c1c7 a8b8 b6a5 b8c7".to_owned(), (None, 200.0, "rook captured", vec![199.0, 1.0])),
        ("c1c7 a8b8 c7b7 b8a8 b6c6".to_owned(), (None, 200.0, "stalemate", vec![199.0, 1.0])),
    ] {
        let moves = moves.split_whitespace().map(str::to_owned).collect();
        let board = rules.open(&Opening { start: mate_in_one.clone(), moves }).unwrap();
        assert_eq!(ending(board.as_ref()), expected);
    }
    assert_eq!(rules.duplicate_margin([12.0, 15.0]), Some(3.0));
}

#[test]
fn the_solver_answers_for_either_side_to_move() {
    let lines = "k7/8/1K6/8/8/8/8/2R5 w - -\nk1R5/8/1K6/8/8/8/8/8 b - -\n8/8/8/3kR3/8/8/8/K7 b - -";
    let answers: Vec<_> = solve(lines).unwrap().rows.iter().map(|row| json!(row[1..])).collect();
    assert_eq!(json!(answers), json!([[1, "c1c8"], [0, null], [null, "d5e5"]]));
}

#[test]
fn bad_input_is_refused_with_the_cause() {
    let rules = krk();
    let queen = "k7/8/1K6/8/8/8/8/2Q5 w - -";
    let mut bot = optimal(rules.as_ref());
    let view = rules.ask_view(&mut bot, json!({ "fen": queen }), &Request::new(Limit::default()));
    for (error, cause) in [
        (
            solve("\nkK6/8/8/8/8/8/8/7R b - -").err(),
            ":2: `kK6/8/8/8/8/8/8/7R b - - 0 1` is not a valid position: the kings are adjacent",
        ),
        (solve(queen).err(), "king and rook against"),
        (solve("k7/8/1K6/8/8/8/8/2r5 w - -").err(), "king and rook against"),
        (solve("k7/8/8/8/8/8/8/4K2R w K -").err(), "no castling"),
        (solve("\n").err(), "no positions"),
        (view.err(), "king and rook against"),
        (corrupted(rules.as_ref(), -1.0, 0).err(), "`sigma` must be a number from 0"),
        (corrupted(rules.as_ref(), 1.0, 3).err(), "`plies` must be even"),
        (study("krk-error", "sigma=1,-1").err(), "`sigma` must be from 0"),
        (study("krk-play", "plies=0..4").err(), "`plies` must be even"),
    ] {
        let error = error.expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Independent values, each a mean and its standard deviation over seeds.
#[test]
fn errors_and_play_match_independent_values() {
    let rmse = [
        (0.249, 0.001),
        (1.001, 0.004),
        (0.859, 0.009),
        (0.808, 0.043),
        (0.790, 0.067),
        (3.057, 0.041),
        (3.512, 0.107),
    ];
    let bias = [
        (0.0, 0.001),
        (0.0, 0.01),
        (0.528, 0.011),
        (0.633, 0.045),
        (0.621, 0.080),
        (2.745, 0.046),
        (3.432, 0.105),
    ];
    let armse = [
        (0.249, 0.001),
        (1.001, 0.004),
        (0.678, 0.006),
        (0.502, 0.029),
        (0.484, 0.057),
        (1.344, 0.021),
        (0.740, 0.064),
    ];
    let excess = [(0.03, 0.05), (13.4, 5.0), (4.8, 2.6), (0.96, 0.59), (0.38, 0.21), (39.0, 18.0)];
    let tables = |name| {
        ["sigma=0.25 plies=0", "sigma=1 plies=0,2,8,16", "sigma=3 plies=2,8"]
            .map(|cells| study(name, &format!("{cells} seeds=30")).unwrap().tables.remove(0))
    };
    let (errors, play) = (tables("krk-error"), tables("krk-play"));
    let figures = [
        (&errors, "rmse", &rmse[..]),
        (&errors, "bias", &bias),
        (&errors, "armse", &armse),
        (&play, "excess", &excess),
    ];
    for (tables, name, expected) in figures {
        for (found, (mean, spread)) in tables.iter().flat_map(|it| column(it, name)).zip(expected) {
            // They are given to three places.
            assert!(
                (found - mean).abs() <= spread + 0.0005,
                "{name}: {found} is not {mean} ± {spread}"
            );
        }
    }
}

#[test]
fn unsolved_positions_and_clustering_match_known_values() {
    let tables = study("krk-error", "sigma=1 plies=0,26,28,30,32 seeds=1").unwrap().tables;
    // The paper counts 4,553 positions at level 14 and 390 at level 16.
    let unsolved = column(&tables[2], "unsolved");
    assert_eq!(
        [unsolved[0], unsolved[1] - unsolved[2], unsolved[3], unsolved[4]],
        [25233.0, 4553.0, 390.0, 0.0]
    );
    let [krk, random, shuffled] = column(&tables[3], "white_moves")[..] else {
        panic!("three rows")
    };
    assert_eq!(format!("{krk:.4}"), "0.4551");
    assert!(krk < random && random < shuffled && shuffled < 1.0);
}

#[test]
fn studies_depend_on_the_seed_and_not_on_the_threads() {
    for name in ["krk-error", "krk-play"] {
        let tables = |seed, threads| {
            run_tool(&tool(name), &format!("sigma=1 plies=2 seeds=3 seed={seed}"), threads)
                .unwrap()
                .tables
        };
        assert_eq!(tables(1, 1), tables(1, 3));
        assert_ne!(tables(1, 1), tables(2, 1));
    }
}
