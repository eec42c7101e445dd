//! Real engines, served bots and the examples.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{JOUST, Outcome, Sandbox};

fn all_by_the_rules(games: &[Value], count: usize) {
    assert_eq!(games.len(), count);
    games.iter().for_each(|game| assert_eq!(game["termination"], "normal", "{game}"));
}

#[test]
fn a_served_bot_plays_the_same_games_as_in_process() {
    let sandbox = Sandbox::new();
    let moves = |first: &str, folder: &str| -> Vec<Value> {
        sandbox.ok(&format!("match othello {first} full-width --depth 4 --pairs 8 --out {folder}"));
        let games = sandbox.games(folder);
        all_by_the_rules(&games, 16);
        games.iter().map(|game| game["moves"].clone()).collect()
    };
    let direct = moves("probcut:s=1,d=3,t=0.5", "direct");
    assert!(json!(direct).to_string().contains("pass"));
    for protocol in ["gtp", "nboard", "jsonl"] {
        // GTP has no command for a depth.
        let depth = if protocol == "gtp" { 4 } else { 1 };
        let command = json!([
            JOUST,
            "engine",
            "othello",
            "--bot",
            "probcut:s=1,d=3",
            "--protocol",
            protocol,
            "--depth",
            depth.to_string()
        ]);
        sandbox.write(
            "served.toml",
            format!("command = {command}\nprotocol = '{protocol}'\noptions.t = 0.5"),
        );
        assert_eq!(moves("served.toml", protocol), direct, "{protocol}");
    }
    sandbox.refuses("engine othello --bot mpc --protocol uci", &["gtp, nboard, jsonl"]);
}

#[test]
fn a_bot_served_over_uci_plays_under_a_clock() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "served.toml",
        format!(
            "command = {}\nprotocol = 'uci'",
            json!([JOUST, "engine", "chess", "--bot", "random"])
        ),
    );
    sandbox.ok("match chess served.toml random --clock 40/600+1 --pairs 2 --out run");
    all_by_the_rules(&sandbox.games("run"), 4);
}

#[test]
fn a_program_can_register_its_own_game_and_bot() {
    let (sandbox, example) = (Sandbox::new(), Path::new(JOUST).with_file_name("examples/nim"));
    assert!(
        example.exists(),
        "`cargo test` builds the examples, and so does `cargo build --examples`"
    );
    let arguments = "match nim perfect random --pairs 100 --json".split(' ');
    let played = Outcome::of(Command::new(example).args(arguments).current_dir(sandbox.path("")))
        .expect(0, &[]);
    let report: Value = serde_json::from_str(&played.out).unwrap();
    assert!(report["pairings"][0]["score"].as_f64() > Some(0.9), "{report}");
}

#[test]
#[ignore = "needs python3"]
fn the_python_example_plays_every_game_reproducibly() {
    let sandbox = Sandbox::new();
    sandbox.ok("init");
    for game in sandbox.json("list")["games"].as_array().unwrap() {
        let game = game["name"].as_str().unwrap();
        let [once, again] = ["once", "again"].map(|folder| {
            sandbox.ok(&format!(
                "match {game} configs/python/bot.toml random --pairs 2 --strict --out {game}-{folder}"
            ));
            sandbox.games(&format!("{game}-{folder}"))
        });
        assert_eq!((once.len(), &once), (4, &again));
    }
}

#[test]
#[ignore = "needs stockfish, ethereal-chess and pgn-extract"]
fn stockfish_and_ethereal_play_100_games_that_pgn_extract_reads() {
    let sandbox = Sandbox::new();
    for name in ["stockfish", "ethereal-chess"] {
        sandbox.write(
            &format!("{name}.toml"),
            format!("command = ['{name}']\nprotocol = 'uci'\noptions.Hash = 2"),
        );
    }
    let report = sandbox.json(
        "match chess stockfish.toml ethereal-chess.toml --depth 3 --pairs 50 --out run --strict",
    );
    all_by_the_rules(&sandbox.games("run"), 100);
    assert!(report["standings"][0]["nodes_per_move"].as_f64() > Some(10.0));

    let pgn = sandbox.ok("export run --format pgn");
    assert!(pgn.contains("/3 "), "moves come with their score and depth");
    sandbox.write("games.pgn", pgn);
    let path = format!("{}:/usr/games", std::env::var("PATH").unwrap());
    let read = Outcome::of(
        Command::new("pgn-extract")
            .env("PATH", path)
            .args(["-s", "--nobadresults"])
            .arg(sandbox.path("games.pgn")),
    );
    assert_eq!((&*read.err, read.out.matches("[Event ").count()), ("", 100));
    assert_eq!(
        sandbox.json("rate games.pgn")["pairings"][0]["pentanomial"],
        report["pairings"][0]["pentanomial"]
    );
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_gets_six_fields_and_takes_en_passant() {
    let sandbox = Sandbox::with(
        "game.kind = 'chess'\nschedule.pairs = 1\nopenings.file = 'book.epd'\nreferee.transcript = true\nlimit.depth = 2\n\
        engine = [{ command = ['stockfish'], protocol = 'uci' }, { bot = 'random' }]",
    );
    let position = "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6";
    sandbox.write("book.epd", position);
    sandbox.ok("run t.toml --strict");
    assert!(
        sandbox.read("logs/t/transcript.log").contains(&format!("position fen {position} 0 1\n"))
    );
    // 30 moves, and e5d6.
    assert!(
        Outcome::of(sandbox.command("perft chess 1 --position").arg(position))
            .out
            .ends_with(" 31\n")
    );
}

#[test]
#[ignore = "needs gtp-rhino"]
fn probcut_and_rhino_play_100_games_with_forced_passes() {
    let sandbox = Sandbox::new();
    let quicker = "--set engine.probcut.limit.nodes=3000 --set engine.rhino.command=['gtp-rhino','--level=1']";
    sandbox.ok(&format!("run othello-vs-rhino --strict {quicker}"));
    let games = sandbox.games("logs/othello-vs-rhino");
    all_by_the_rules(&games, 100);
    assert!(games.iter().filter(|game| game["moves"].to_string().contains("pass")).count() > 10);
}
