//! `joust rerun`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::chess::write_mock;
use crate::patterns::found;
use crate::support::{Sandbox, shared};

fn contents(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = sandbox.path("run").read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap_or_default())).collect()
}

/// Checks that a pair of `run` is played again as it is stored, and that the folder stays as it is.
#[track_caller]
fn assert_plays_as_stored(sandbox: &Sandbox, pair: u64) {
    let before = contents(sandbox);
    let again = sandbox.json(&format!("rerun run --pair {pair}"));
    assert!(contents(sandbox) == before);
    let mut stored = sandbox.games("run");
    stored.retain(|game| game["pair"] == pair);
    assert_eq!(again["games"].as_array().unwrap().len(), stored.len());
    for (index, stored) in stored.iter().enumerate() {
        let game = &again["games"][index];
        for key in ["players", "start", "opening", "moves", "score", "termination", "reason"] {
            assert_eq!(game[key], stored[key], "{key}");
        }
        assert_eq!(game["same"], true);
    }
}

#[test]
fn a_pair_is_played_again_from_the_store_alone() {
    for flags in [
        "othello random probcut:t=1.2 --depth 2 --openings book.txt --set openings.random_moves=2",
        "bridge random random",
        "go:size=5 random random --set schedule.seats=alternate",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("book.txt", "f5d6\nf5f6\nf5f4\n");
        sandbox.ok(&format!("match {flags} --pairs 4 --out run"));
        std::fs::remove_file(sandbox.path("book.txt")).unwrap();
        assert_plays_as_stored(&sandbox, 3);
        sandbox.refuses("rerun run --pair 4", &["there is no pair 4"]);
    }
}

#[test]
fn a_bot_that_learns_has_the_memory_that_it_had() {
    let sandbox = Sandbox::new();
    sandbox.ok("match tictactoe bayes bayes:window=5 random --depth 2 --pairs 8 --out run");
    (0..24).for_each(|pair| assert_plays_as_stored(&sandbox, pair));
}

#[test]
fn a_forfeits_warning_names_the_command_that_shows_the_crash_and_tries_its_fix() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", "[ $ply = 3 ] && echo out of memory >&2 && exit 9");
    write_mock(&sandbox, "base", "");
    let err = sandbox.run("match chess ./dev ./base --openings none --pairs 1 --out run").err;
    assert_eq!(found("crash forfeit: .* run: joust (.*)", &err), ["rerun run --pair 0"]);
    let told = ["dev < position startpos moves g1f3 g8f6 f3g1\n", "dev ! out of memory"];
    let again = sandbox.run("rerun run --pair 0").expect(0, &told);
    assert_eq!(again.out.matches("same as the stored game").count(), 2, "{}", again.out);

    write_mock(&sandbox, "dev", "");
    let fixed = sandbox.run("rerun run --pair 0").expect(0, &["a file of dev, has changed"]);
    assert!(fixed.out.contains("After ply 3 it differs from the stored game"), "{}", fixed.out);
}

#[test]
#[cfg(target_os = "linux")]
fn an_entrant_is_played_again_in_its_sandbox() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 1\ncontest.read = 'public'\n\
         engines.dir = 'entrants'\nengine = [{ bot = 'random' }]",
    );
    sandbox.write("private.txt", "");
    sandbox.write("public/data.txt", "");
    let check = "[ -e ../../private.txt ] && exit 1; [ -e ../../public/data.txt ] || exit 1\n";
    sandbox.write("entrants/a/bot.sh", check.to_owned() + include_str!("bot.sh"));
    sandbox.write("entrants/a/engine.toml", "command = ['sh', 'bot.sh']");
    sandbox.ok("run t.toml --strict --out run");
    assert_plays_as_stored(&sandbox, 0);
}

#[test]
#[ignore = "needs ../shared"]
fn tablebases_end_the_game_again() {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'chess'\nschedule.pairs = 1\nopenings.file = 'book.epd'\n\
         referee.tablebases.path = {:?}\nengine = [{{ bot = 'random' }}, {{ bot = 'random', name = 'b' }}]",
        shared("chess/syzygy")
    ));
    sandbox.write("book.epd", "4k3/8/8/8/8/8/8/R3K3 w - -");
    sandbox.ok("run t.toml --out run");
    assert_eq!(sandbox.games("run")[0]["termination"], "adjudicated");
    assert_plays_as_stored(&sandbox, 0);
}
