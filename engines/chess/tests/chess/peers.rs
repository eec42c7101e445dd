//! Checks against independent programs.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use joust_core::{Detail, GameRecord};

use crate::files::thoughtful_game;
use crate::rules::KIWIPETE;
use crate::{chess, line, random_game, read};

/// What pgn-extract makes of some PGN, which it must read without complaint.
fn pgn_extract(pgn: &str, flags: &[&str]) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(pgn.as_bytes()).unwrap();
    let debian = "/usr/games/pgn-extract";
    let mut command = Command::new(if Path::new(debian).exists() { debian } else { "pgn-extract" });
    let output = command.arg("--quiet").args(flags).arg(file.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success(), "{}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs pgn-extract"]
fn pgn_extract_reads_the_export_and_writes_the_same_san() {
    let rules = chess();
    let many_queens = "7k/6pp/8/8/Q1Q5/8/Q1Q1N1N1/K7 b - - 0 40";
    let starts = [None, Some(KIWIPETE), Some(many_queens)].repeat(100);
    let mut games: Vec<GameRecord> =
        (0..).zip(starts).map(|(seed, start)| random_game(rules.as_ref(), start, seed)).collect();
    games.push(thoughtful_game());
    let ours: String = games.iter().map(|game| rules.write("pgn", game).unwrap()).collect();

    let moves = |pgn: &str| -> Vec<String> {
        let words = pgn.lines().filter(|it| !it.starts_with('[')).flat_map(str::split_whitespace);
        words.map(str::to_owned).collect()
    };
    let bare = |words: Vec<String>| words.join(" ").replace("{ ", "{").replace(" }", "}");
    assert!(bare(moves(&ours)) == bare(moves(&pgn_extract(&ours, &[]))));
    for notation in ["-Wsan", "-Wlalg", "-Whalg", "-Welalg", "-Wxlalg", "-Wuci"] {
        let back = read("pgn", &pgn_extract(&ours, &[notation]), Detail::Moves).unwrap();
        assert!(back.iter().map(line).eq(games.iter().map(line)), "{notation}");
    }
}
