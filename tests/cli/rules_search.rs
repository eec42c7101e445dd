//! `uct` and `joust play` with rules programs that cannot save a game.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use crate::play::{shows, sit};
use crate::rules_program::with_rules;
use crate::support::Sandbox;

const UCT: &str = "engine = [{ bot = 'uct', options.playouts = 300 }, { bot = 'random' }]";

#[test]
fn uct_leaves_a_multiple_of_four_whenever_it_can() {
    let sandbox = with_rules("nim", &format!("schedule.pairs = 3\ngame.heap = 7\n{UCT}"));
    sandbox.ok("run t.toml --strict");
    let games = sandbox.games("logs/t");
    for game in &games {
        let mut heap = 7;
        for (ply, taken) in game["moves"].as_array().unwrap().iter().enumerate() {
            let taken: u32 = taken.as_str().unwrap().parse().unwrap();
            assert!(game["players"][ply % 2] != "uct" || heap % 4 == 0 || taken == heap % 4);
            heap -= taken;
        }
    }
    sandbox.ok("run t.toml --strict --out wide --concurrency 2");
    assert_eq!(sandbox.games("wide"), games);
}

#[test]
fn uct_refuses_hidden_information_and_chance_that_it_would_foresee() {
    let sandbox = with_rules("cards", UCT);
    sandbox.refuses("run t.toml", &["t.toml", "cannot play a game with hidden information"]);
    let sandbox = with_rules("nim", UCT);
    sandbox.write("mischief", "[ $turns = 0 ] && heap=$((seed % 1000 + 5))");
    sandbox.run("run t.toml").expect(1, &["cannot be searched by `uct`", "foresee chance"]);
}

/// Has a program with no arguments for each game.
fn with_scripts() -> Sandbox {
    let sandbox = with_rules("nim", "");
    for game in ["nim", "cards", "bid"] {
        sandbox.write(game, format!("#!/bin/sh\nset {game}\n. ./rules.sh\n"));
        std::fs::set_permissions(sandbox.path(game), Permissions::from_mode(0o755)).unwrap();
    }
    sandbox
}

#[test]
fn a_person_plays_uct_and_can_take_a_move_back() {
    let sandbox = with_scripts();
    let outcome =
        sit(&sandbox, "./nim:heap=8 --nodes 500 --seed 1", "4\n1\nundo\n2\nmoves\n3\nn\n");
    shows(
        outcome,
        &[
            "You play Ann against uct.",
            "heap of 8",
            "`4` is illegal",
            "uct plays 3.\n\nheap of 4",
            "heap of 8",
            "uct plays 2.",
            "1 2 3",
            "uct plays 1.",
            "uct wins (took the last).",
        ],
    );
}

#[test]
fn a_person_is_shown_neither_hidden_cards_nor_a_move_that_is_made_at_once() {
    let sandbox = with_scripts();
    let out = sit(&sandbox, "./cards --side Bo", "show\nn\n").expect(0, &[]).out;
    let (before, after) = out.split_once("Your move as Bo:").unwrap();
    assert!(before.contains("against random") && before.contains("{\"card\":"), "{out}");
    assert!(!before.contains("secret") && !before.contains("plays"), "{out}");
    assert!(after.contains("random plays show."), "{out}");

    let out = sit(&sandbox, "./bid --side second", "30\nn\n").expect(0, &[]).out;
    let (before, after) = out.split_once("Your move as Bo:").unwrap();
    assert!(!before.contains("plays") && after.contains("uct plays"), "{out}");
}
