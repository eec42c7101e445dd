//! King and rook against king, and the studies of minimax.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

fn json_lines(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    crate::support::json_lines(&sandbox.ok(&format!("{arguments} --json")))
}

fn measure(report: &Value, engine: &str, name: &str) -> f64 {
    let mut standings = report["standings"].as_array().unwrap().iter();
    standings.find(|it| it["engine"] == engine).unwrap()["measures"][name].as_f64().unwrap()
}

fn ranking(report: &Value) -> Vec<&str> {
    let standings = report["standings"].as_array().unwrap().iter();
    standings.map(|it| it["engine"].as_str().unwrap()).collect()
}

#[test]
fn solve_prints_a_line_per_position_and_null_for_a_draw() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "positions.txt",
        "k7/8/1K6/8/8/8/8/2R5 w - - 0 1\n8/8/8/3kR3/8/8/8/K7 b - -\nk1R5/8/1K6/8/8/8/8/8 b - -\n",
    );
    let lines = json_lines(&sandbox, "solve krk positions.txt");
    let answers: Vec<_> = lines.iter().map(|line| line.get("moves_to_mate").unwrap()).collect();
    assert_eq!(json!(answers), json!([1, null, 0]));
}

#[test]
fn games_from_a_file_take_as_many_moves_as_the_solver_says() {
    let sandbox = Sandbox::new();
    sandbox.ok("init");
    let solved = json_lines(&sandbox, "solve krk configs/krk/starts.epd");
    let report = sandbox.json(&format!(
        "match krk optimal configs/krk/corrupted.toml --openings configs/krk/starts.epd \
         --pairs {} --set openings.order=sequential --set engine.corrupted.options.sigma=0 --out run",
        solved.len()
    ));
    let games = sandbox.games("run");
    assert_eq!(games.len(), 2 * solved.len());
    for (pair, answer) in games.chunks(2).zip(&solved) {
        for game in pair {
            assert_eq!(game["start"], answer["fen"]);
            assert_eq!(game["margin"].as_f64(), answer["moves_to_mate"].as_f64());
        }
    }
    assert_eq!(measure(&report, "corrupted", "excess moves"), 0.0);
    assert_eq!(report["pairings"][0]["score"], 0.5);
}

#[test]
fn the_noise_grid_plays_the_same_starts_and_ranks_by_moves_to_mate() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("run krk-noise --set schedule.pairs=6");
    let games = sandbox.games("logs/krk-noise");
    assert_eq!(games.len(), 16 * 6);
    assert!(games.iter().all(|game| game["players"][1] == "optimal"));
    let starts = |engine: &str| -> Vec<&Value> {
        games.iter().filter(|it| it["players"][0] == engine).map(|it| &it["start"]).collect()
    };
    let challengers = &ranking(&report)[..16];
    assert!(challengers.iter().all(|engine| starts(engine) == starts(challengers[0])));
    assert!(challengers.iter().map(|it| measure(&report, it, "excess moves")).is_sorted());
    assert!(measure(&report, "sigma-3-plies-0", "not mated in 50") > 0.5);
    assert_eq!(measure(&report, "sigma-1-plies-16", "not mated in 50"), 0.0);

    let text = sandbox.ok("report logs/krk-noise");
    let verdict = format!("Playing White against optimal, {} heads the list", challengers[0]);
    for wanted in ["excess moves", "not mated in 50", &verdict] {
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
fn defenders_rank_by_how_long_they_last() {
    let sandbox = Sandbox::with(
        "game.kind = 'krk'\nschedule = { against = ['white'], seats = 'second', pairs = 20 }\n\
         engine = [{ bot = 'random' }, { bot = 'optimal' }, { name = 'white', bot = 'optimal' }]",
    );
    assert_eq!(ranking(&sandbox.json("run t.toml")), ["optimal", "random", "white"]);
}

#[test]
fn krk_error_prints_a_line_per_cell_and_writes_its_files() {
    let sandbox = Sandbox::new();
    let cells = json_lines(&sandbox, "study krk-error --sigma 1,3 --plies 0,8 --seeds 10");
    // Computed independently of joust, with the largest of their standard deviations over seeds.
    let expected = [
        ([1.0, 0.0, 1.001, 0.0, 1.001], 0.01),
        ([1.0, 8.0, 0.808, 0.633, 0.502], 0.045),
        ([3.0, 0.0, 3.0, 0.0, 3.0], 0.02),
        ([3.0, 8.0, 3.512, 3.432, 0.740], 0.107),
    ];
    assert_eq!(cells.len(), expected.len());
    for (cell, (values, spread)) in cells.iter().zip(expected) {
        for (key, value) in ["sigma", "plies", "rmse", "bias", "armse"].into_iter().zip(values) {
            assert!((cell[key].as_f64().unwrap() - value).abs() <= spread, "{key} in {cell}");
        }
    }
    assert!(sandbox.read("logs/krk-error/table-1.csv").starts_with("sigma,plies,rmse,bias,armse"));
    assert!(sandbox.read("logs/krk-error/chart-13.svg").contains("<polygon"), "an interval");
    assert!(sandbox.read("logs/krk-error/report.html").contains(
        "From 0 to 8 plies in KRK, the error falls for σ = 1 and rises for σ = 3; with the bias \
         taken out, it falls for every σ."
    ));

    sandbox.ok("study krk-error --sigma 1 --plies 0 --seeds 1");
    let exists = |number| sandbox.path(&format!("logs/krk-error/chart-{number}.svg")).exists();
    assert_eq!([7, 8, 13].map(exists), [true, false, false]);
}

#[test]
fn the_other_studies_run_from_the_command_line() {
    let sandbox = Sandbox::new();
    for (study, rows, key) in [
        ("krk-play --sigma 1 --plies 0,8 --seeds 2 --avoid-repetition=false", 2, "excess"),
        ("tree-bias --experiment mixed --short 0,0.5,1 --trees 20", 12, "bias"),
        ("quiescence --case inside --trees 20", 12, "error"),
        ("quiescence --experiment random-n --model n-ply --trees 20", 24, "error"),
        ("quiescence --experiment traps --densities 0.1 --trees 20", 48, "error"),
        ("quiescence --experiment search --case inside --trees 20", 10, "against_nearest"),
        ("endgame-error --material KRK,KQK --sigma 1 --plies 0,2 --seeds 2", 4, "bias"),
    ] {
        let lines = json_lines(&sandbox, &format!("study {study} --out out"));
        assert_eq!(lines.iter().filter(|line| line[key].is_f64()).count(), rows, "{study}");
        assert_eq!(sandbox.read("out/table-1.csv").lines().count(), 1 + rows);
    }
}

#[test]
fn bad_input_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("kings.fen", "k7/8/1K6/8/8/8/8/2R5 w - -\nkK6/8/8/8/8/8/8/7R b - -\n");
    sandbox.write("queen.fen", "k7/8/1K6/8/8/8/8/2Q5 w - -\n");
    for (arguments, texts) in [
        ("solve krk kings.fen", ["kings.fen:2", "the kings are adjacent"]),
        ("match krk optimal random --openings queen.fen", ["queen.fen:1", "king and rook against"]),
        ("match krk corrupted:sigma=-1 optimal", ["`sigma`", "from 0"]),
        ("match krk corrupted:plies=3 optimal", ["`plies`", "even"]),
        ("study krk-play --sigma -1", ["`sigma`", "from 0"]),
        ("study quiescence --depth 50", ["too big for memory", "`depth`"]),
        ("study endgame-error --material KQKBN", ["`KQKBN`", "at most 4 pieces"]),
        ("study tree-bias --depths 40", ["too big", "depth 40"]),
    ] {
        sandbox.refuses(arguments, &texts);
    }
    assert!(!sandbox.path("logs").exists());
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_takes_either_seat_and_never_beats_the_table() {
    let sandbox = Sandbox::new();
    sandbox.ok("init");
    let report = sandbox.json(
        "match krk configs/krk/stockfish.toml optimal --pairs 10 --strict --out run \
         --set engine.stockfish.limit.nodes=20000",
    );
    let games = sandbox.games("run");
    let starts: Vec<&str> = games.iter().map(|game| game["start"].as_str().unwrap()).collect();
    sandbox.write("starts.fen", starts.join("\n"));
    let solved = json_lines(&sandbox, "solve krk starts.fen");
    assert_eq!((games.len(), solved.len()), (20, 20));
    let mut total = 0.0;
    for (game, answer) in games.iter().zip(solved) {
        assert_eq!(game["termination"], "normal");
        let excess = game["margin"].as_f64().unwrap() - answer["moves_to_mate"].as_f64().unwrap();
        let attacks = game["players"][0] == "stockfish";
        assert!(if attacks { excess >= 0.0 } else { excess <= 0.0 }, "{game}");
        total += if attacks { excess } else { 0.0 };
    }
    assert!((measure(&report, "stockfish", "excess moves") - total / 10.0).abs() < 1e-9);
    assert!(measure(&report, "stockfish", "not mated in 50") < 0.5);
}

#[test]
#[ignore = "needs pgn-extract"]
fn pgn_extract_reads_short_long_and_drawn_games() {
    let sandbox = Sandbox::new();
    sandbox.ok("match krk corrupted:sigma=2 optimal random --pairs 20 --out run");
    let pgn = sandbox.ok("export run --format pgn");
    for ending in ["checkmate", "rook captured", "no mate in time"] {
        assert!(pgn.contains(&format!("{{{ending}}}")), "{ending}");
    }
    sandbox.write("games.pgn", pgn);
    let path = format!("{}:/usr/games", std::env::var("PATH").unwrap());
    let mut command = Command::new("pgn-extract");
    let read = Outcome::of(
        command.env("PATH", path).args(["-s", "--nobadresults"]).arg(sandbox.path("games.pgn")),
    );
    assert_eq!((&*read.err, read.out.matches("[FEN ").count()), ("", 120));
}
