//! The four searching bots, and the tools that make their files.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use joust_core::conformance::{column, run_tool};
use joust_core::erased::{AnyBot, GameKind};
use joust_core::{
    Clock, Decision, Effort, Findings, Invalid, Limit, Opening, Options, Score, Side, ToolKind,
    Turn, Value,
};

use crate::chess;

const BOTS: [&str; 4] = ["full-width", "probcut", "mpc", "null-move"];

/// A bot as in `mpc:t_middle=1,table_mb=1`.
fn try_bot(text: &str) -> Result<AnyBot, Invalid> {
    let (name, options) = text.split_once(':').unwrap_or((text, ""));
    let options = options.split(',').filter_map(|option| option.split_once('='));
    let options = options.map(|(name, value)| (name, Value::Text(value.into()))).collect();
    chess().bot(name, &options)
}

fn bot(text: &str) -> AnyBot {
    try_bot(text).unwrap()
}

fn opening(fen: &str, moves: &str) -> Opening {
    Opening { start: Some(fen.into()), moves: moves.split_whitespace().map(Into::into).collect() }
}

fn ask(bot: &mut AnyBot, opening: &Opening, limit: Limit) -> Decision<String> {
    let rules = chess();
    let board = rules.open(opening).unwrap();
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    board.ask(bot, seat, limit, &false.into())
}

fn play_out(mut bots: [AnyBot; 2], opening: &Opening, limit: Limit) -> Option<Side> {
    let rules = chess();
    let mut board = rules.open(opening).unwrap();
    loop {
        match board.turn() {
            Turn::Over(outcome) => return outcome.winner,
            Turn::Seat(seat) => {
                let decision = board.ask(&mut bots[seat], seat, limit, &false.into());
                board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
            }
        }
    }
}

fn tool(kind: ToolKind, settings: &str, threads: usize) -> Result<Findings, Invalid> {
    run_tool(chess().info().tools.iter().find(|it| it.kind == kind).unwrap(), settings, threads)
}

fn train(settings: &str, threads: usize) -> Result<Findings, Invalid> {
    tool(ToolKind::Train, settings, threads)
}

fn calibrate(settings: &str, threads: usize) -> Result<Findings, Invalid> {
    tool(ToolKind::Calibrate, settings, threads)
}

/// A change to the search, the weights or the calibration changes these. Nothing else may.
#[test]
fn a_fixed_node_count_signs_each_search() {
    let openings: Vec<Opening> = chess().book().into_iter().step_by(150).collect();
    let signature = |name| -> u64 {
        let nodes = |opening| ask(&mut bot(name), opening, Limit::depth(6)).thought.nodes;
        openings.iter().filter_map(nodes).sum()
    };
    let nodes = BOTS.map(signature);
    assert_eq!(nodes, [357_340, 232_348, 25_799, 107_419]);
}

#[test]
fn with_an_infinite_threshold_every_bot_returns_the_full_width_value() {
    let middle_games = chess().book().into_iter().step_by(70);
    let endings =
        ["8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", "8/5pk1/1n4p1/7p/3B3P/5PP1/6K1/8 b - -"];
    for opening in middle_games.chain(endings.map(|fen| opening(fen, ""))) {
        let decisions = ["full-width", "probcut:t=inf", "mpc:t_opening=inf,t_middle=inf"]
            .map(|name| ask(&mut bot(name), &opening, Limit::depth(5)));
        assert!(decisions.iter().all(|it| *it == decisions[0]), "{opening:?}: {decisions:?}");
    }
}

#[test]
fn mate_scores_are_those_of_the_solved_ending() {
    let krk = GameKind::from(joust_chess::krk_package()).configure(&Options::default()).unwrap();
    let mut optimal = krk.bot("optimal", &Options::default()).unwrap();
    let starts = krk.book();
    for start in starts.iter().step_by(starts.len() / 12) {
        let mut board = krk.open(start).unwrap();
        let mut line = Vec::new();
        while let Turn::Seat(seat) = board.turn() {
            line.push(board.position());
            let decision = board.ask(&mut optimal, seat, Limit::default(), &false.into());
            board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
        }
        // One bot follows the line, so that it meets its own table's mates at other distances.
        let mut searcher = bot("full-width");
        for (plies, fen) in (1..=7).zip(line.iter().rev()).collect::<Vec<_>>().into_iter().rev() {
            let moves = if plies % 2 == 1 { (plies + 1) / 2 } else { -plies / 2 };
            let thought = ask(&mut searcher, &opening(fen, ""), Limit::depth(8)).thought;
            assert_eq!(thought.score, Some(Score::Mate(moves)), "{fen}");
        }
    }
}

#[test]
fn every_bot_mates_a_bare_king() {
    for (name, piece) in BOTS.into_iter().flat_map(|name| [(name, 'R'), (name, 'Q')]) {
        let start = opening(&format!("8/8/8/3k4/8/8/8/{piece}3K3 w - -"), "");
        let winner = play_out([bot(name), bot("full-width")], &start, Limit::nodes(5000));
        assert_eq!(winner, Some(Side::First), "{name} with {piece}");
    }
}

#[test]
fn draws_are_sought_when_behind_and_shunned_when_ahead() {
    for name in BOTS {
        let decide = |fen: &str, moves: &str| {
            let decision = ask(&mut bot(name), &opening(fen, moves), Limit::depth(6));
            (decision.choice.unwrap(), decision.thought.score.unwrap())
        };
        let drawn_by = |mv: &str| (mv.to_owned(), Score::Value(0.0));
        let third_time =
            decide("6k1/5pp1/7p/8/8/8/Q4PPP/6K1 w - -", "a2a3 g8h8 a3a2 h8g8 a2a3 g8h8 a3a2");
        assert_eq!(third_time, drawn_by("h8g8"), "{name}");
        // Once before is not yet a draw.
        let second_time = decide("6k1/5pp1/7p/8/8/8/Q4PPP/6K1 w - -", "a2a3 g8h8 a3a2");
        assert_ne!(second_time.1, Score::Value(0.0), "{name}");
        let perpetual = decide("6k1/6p1/8/7Q/8/rr6/q5PP/7K w - -", "");
        assert_eq!(perpetual, drawn_by("h5e8"), "{name}");
        let last_chance = decide("4k3/8/8/8/8/8/P7/R3K3 w - - 99 90", "");
        assert!(last_chance.0.starts_with("a2"), "{name}: {last_chance:?}");
        // A mate on the hundredth ply counts.
        assert_eq!(
            decide("6k1/5ppp/8/8/8/8/Q4PPP/6K1 w - - 99 90", "").1,
            Score::Mate(1),
            "{name}"
        );
        // A queen would stalemate.
        let promotion = decide("8/5P1k/5K2/8/8/8/8/8 w - -", "");
        assert!(promotion.0 != "f7f8q" && promotion.1 != Score::Value(0.0), "{name}");
        assert!(name != "full-width" || promotion == ("f7f8r".into(), Score::Mate(2)));
    }
}

#[test]
fn castling_is_written_as_the_variant_has_it() {
    for (variant, castles) in [("standard", "e1c1"), ("chess960", "e1a1")] {
        let settings = Options::from_iter([("variant", Value::Text(variant.into()))]);
        let rules = GameKind::from(joust_chess::package()).configure(&settings).unwrap();
        // It checks, and takes the rook next.
        let board = rules.board(Some("3k4/8/8/8/8/8/1r6/R3K3 w Q - 0 1")).unwrap();
        let mut bot = rules.bot("mpc", &Options::default()).unwrap();
        let decision = board.ask(&mut bot, 0, Limit::depth(3), &false.into());
        assert_eq!(decision.choice.unwrap(), castles);
    }
}

#[test]
fn limits_hold_even_where_captures_never_end() {
    let wild = opening("qqqqkqqq/1q6/8/8/8/8/1Q6/QQQQKQQQ w - -", "");
    assert!(ask(&mut bot("mpc"), &wild, Limit::nodes(1)).thought.nodes < Some(6000));
    let (rules, stop) = (chess(), AtomicBool::new(true));
    let stopped = rules.board(None).unwrap().ask(&mut bot("mpc"), 0, Limit::depth(60), &stop);
    assert_eq!(stopped.thought.depth, Some(1));
    let clock = Clock { remaining: Duration::ZERO, increment: Duration::ZERO, moves_to_go: None };
    let limit = Limit { clock: Some(clock), ..Limit::default() };
    assert_eq!(ask(&mut bot("mpc"), &Opening::default(), limit).thought.depth, Some(1));
}

#[test]
fn trained_weights_beat_the_bare_values_and_need_their_own_calibration() {
    let settings = "games=150 rounds=3 nodes=200";
    let trained = train(settings, 1).unwrap();
    assert_eq!(train(settings, 3).unwrap().product, trained.product);
    assert_eq!(column(&trained.tables[0], "games"), [25.0, 50.0, 75.0]);

    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).display().to_string()
    };
    let text = String::from_utf8(trained.product.unwrap()).unwrap();
    let blank = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [term, _, _] if !term.starts_with("material") => format!("{term} 0 0\n"),
        _ => format!("{line}\n"),
    };
    let bare = write("bare", text.lines().map(blank).collect::<String>().as_bytes());
    let weights = write("weights", text.as_bytes());
    let winner = |opening: &Opening| {
        let bots = [&bare, &weights].map(|it| bot(&format!("full-width:table_mb=1,weights={it}")));
        play_out(bots, opening, Limit::nodes(500))
    };
    let winners: Vec<_> = chess().book().iter().step_by(20).map(winner).collect();
    let wins = Side::BOTH.map(|side| winners.iter().filter(|it| **it == Some(side)).count());
    assert!(wins[1] > 3 * wins[0], "{wins:?}");

    let refusal = try_bot(&format!("mpc:weights={weights}")).err().unwrap().reason;
    assert!(refusal.contains("run `joust calibrate chess`"), "{refusal}");
    let settings = format!("weights={weights} positions=24 depth=3");
    let fits = calibrate(&settings, 1).unwrap();
    assert_eq!(calibrate(&settings, 3).unwrap().product, fits.product);
    assert!(column(&fits.tables[0], "r").iter().all(|&r| r > 0.7), "{:?}", fits.tables);
    let calibration = write("calibration", &fits.product.unwrap());
    assert!(try_bot(&format!("mpc:weights={weights},calibration={calibration}")).is_ok());
}

#[test]
fn too_few_games_for_the_rounds_are_refused() {
    let refusal = train("games=100 rounds=5", 1).unwrap_err().reason;
    assert_eq!(refusal, "5 rounds need at least 150 games, not 100");
}

#[test]
#[ignore = "takes minutes"]
fn slow_the_defaults_make_the_built_in_files() {
    let threads = std::thread::available_parallelism().unwrap().get();
    let text = |findings: Findings| String::from_utf8(findings.product.unwrap()).unwrap();
    assert!(text(calibrate("", threads).unwrap()) == include_str!("../../data/calibration.txt"));
    assert!(text(train("", threads).unwrap()) == include_str!("../../data/weights.txt"));
}
