//! What a store records beside the games: after an upgrade, a change of engines and a repair.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::growth::standing;
use crate::support::{Sandbox, json_lines};

fn released(run: &str) -> Sandbox {
    Sandbox::with_fixtures(&format!("04d41ba/runs/{run}"))
}

fn store(sandbox: &Sandbox, folder: &str) -> Connection {
    Connection::open(sandbox.path(&format!("{folder}/games.sqlite"))).unwrap()
}

fn damage(sandbox: &Sandbox, folder: &str, pair: u64) {
    assert!(
        store(sandbox, folder).execute("DELETE FROM games WHERE pair = ?", [pair]).unwrap() > 0
    );
}

fn rows(sandbox: &Sandbox, folder: &str, columns: &str) -> Vec<String> {
    let store = store(sandbox, folder);
    let query = format!("SELECT json_array({columns}) FROM pairs ORDER BY pair");
    let mut statement = store.prepare(&query).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The report without what depends on the machine's speed.
fn results(sandbox: &Sandbox, folder: &str) -> Value {
    let mut report = sandbox.json(&format!("report {folder}"));
    for standing in report["standings"].as_array_mut().unwrap() {
        standing["seconds_per_move"].take();
    }
    report
}

#[test]
fn an_upgraded_store_has_the_rounds_and_stages_of_one_that_was_played_today() {
    for run in ["swiss", "knockout", "spsa", "race", "model", "sweep"] {
        let sandbox = released(run);
        sandbox.ok("run t.toml --out stopped");
        sandbox.ok("run t.toml --out today");
        let columns = "pair, stage, round, seed, entrants, options, lineups, score";
        assert_eq!(rows(&sandbox, "stopped", columns), rows(&sandbox, "today", columns), "{run}");
    }
}

#[test]
fn an_upgrade_that_meets_damage_leaves_the_file_as_it_was() {
    let sandbox = released("swiss");
    store(&sandbox, "stopped").execute("DELETE FROM moves WHERE id = 3", []).unwrap();
    let bytes = || std::fs::read(sandbox.path("stopped/games.sqlite")).unwrap();
    let before = bytes();
    sandbox.refuses("run t.toml --out stopped", &["pair 1 is damaged", "--repair"]);
    assert!(bytes() == before);
    sandbox.ok("run t.toml --out stopped --repair");
    assert_eq!(sandbox.games("stopped"), sandbox.games("finished"));
}

#[test]
fn a_reader_takes_a_tuners_pick_from_the_store() {
    let sandbox = released("sweep");
    sandbox.ok("run t.toml --out finished");
    let change = "UPDATE run SET history = json_set(history, '$.outcome.tuning.pick', json(?))";
    store(&sandbox, "finished").execute(change, [r#"{"stored":1}"#]).unwrap();
    assert_eq!(sandbox.json("report finished")["best"], json!({"stored": 1}));
}

#[test]
fn a_repair_of_a_grown_run_plays_each_pair_again_under_its_own_number() {
    for run in ["league-own-anchor", "model-grown", "sweep-grown", "tune-round-robin-grown"] {
        let sandbox = released(run);
        let games = sandbox.games("finished");
        let report = results(&sandbox, "finished");
        // The first repair is of the release's format, and the second of today's.
        for pair in [2, 0] {
            damage(&sandbox, "finished", pair);
            let announced = format!("to be played again: pair {pair}\n");
            sandbox.run("run t.toml --out finished --repair").expect(0, &[&announced]);
            assert_eq!(sandbox.games("finished"), games, "{run}");
            assert_eq!(results(&sandbox, "finished"), report, "{run}");
        }
    }
}

#[test]
fn a_damaged_pair_of_a_retired_engine_is_taken_out_and_no_other_game_moves() {
    let sandbox = released("round-robin");
    sandbox.ok("run t.toml --out finished");
    let report = sandbox.json("report finished");
    let retired = report["standings"].as_array().unwrap().iter().find(|it| it["retired"] == true);
    let retired = &retired.unwrap()["engine"];
    let export = || json_lines(&sandbox.ok("export finished --figures"));
    let mut games = export();
    let lost = games.iter().find(|game| game["players"][0] == *retired).unwrap()["pair"].clone();
    damage(&sandbox, "finished", lost.as_u64().unwrap());

    let repaired = sandbox.run("run t.toml --out finished --repair").expect(0, &["taken out"]);
    assert!(!repaired.err.contains("played again"), "{}", repaired.err);
    games.retain(|game| game["pair"] != lost);
    assert_eq!(export(), games);
    assert_eq!(sandbox.json("report finished")["complete"], true);
    sandbox.refuses(&format!("export finished --pair {lost}"), &["there is no pair"]);
    sandbox.run("run t.toml --out finished --repair").expect(0, &["nothing is damaged"]);
}

#[test]
fn a_repair_keeps_a_withdrawal_whichever_of_its_pairs_is_damaged() {
    // In the release's format only the walkovers show a withdrawal, and a league may have none.
    let old = ["contest", "contest-swiss"].map(|run| (run, false));
    let upgraded = ["contest", "contest-swiss", "contest-league"].map(|run| (run, true));
    for (run, is_upgraded) in old.into_iter().chain(upgraded) {
        let withdrawn = json_lines(&released(run).read("finished.withdrawn.jsonl"));
        let mut pairs: Vec<u64> = withdrawn.iter().map(|it| it["pair"].as_u64().unwrap()).collect();
        pairs.dedup();
        for pair in pairs.into_iter().take(3) {
            let sandbox = released(run);
            let sound = sandbox.json("report finished");
            if is_upgraded {
                sandbox.ok("run t.toml --out finished");
            }
            let games = sandbox.games("finished");
            damage(&sandbox, "finished", pair);
            let repaired = sandbox.json("run t.toml --out finished --repair");
            assert_eq!(sandbox.games("finished"), games, "{run}, pair {pair}");
            for before in sound["standings"].as_array().unwrap() {
                let after = standing(&repaired, before["engine"].as_str().unwrap());
                let state = |it: &Value| (it["withdrawn"].is_null(), it["elo"].clone());
                assert_eq!(state(after), state(before), "{run}, pair {pair}");
            }
        }
    }
}
