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

/// Gives a stored pair of tic-tac-toe the opposite result, as if its engines had played otherwise then.
fn reverse_result(sandbox: &Sandbox, folder: &str, pair: u64) {
    let reverse = format!(
        "UPDATE pairs SET score = 1 - score WHERE pair = {pair};
         UPDATE games SET seats = json_set(seats, '$[0][0]', seats ->> '$[1][0]', '$[1][0]', seats ->> '$[0][0]')
         WHERE pair = {pair}"
    );
    store(sandbox, folder).execute_batch(&reverse).unwrap();
}

#[test]
fn a_repair_keeps_every_sound_pair_though_the_repaired_one_ends_differently() {
    let engines = "engine = [{ bot = 'fallible', options.attention = 0.8 }, { bot = 'random' }]";
    let tune = |method| {
        format!(
            "schedule.pairs = 40\ntune = {{ method = '{method}', options.attention = {{ from = 0, to = 1, step = 0.25 }} }}"
        )
    };
    let goals = [
        "schedule = { format = 'league', precision = 70 }".to_owned(),
        "sprt.elo1 = 30".to_owned(),
        tune("race"),
        tune("spsa"),
        tune("model"),
    ];
    for goal in goals {
        let sandbox = Sandbox::with(&format!("game.kind = 'tictactoe'\n{goal}\n{engines}"));
        // The first pairs go otherwise, and the run goes on from them.
        sandbox.ok("run t.toml --out run");
        let forget = "UPDATE run SET counted = 6; DELETE FROM pairs WHERE pair >= 6";
        store(&sandbox, "run").execute_batch(forget).unwrap();
        (0..6).for_each(|pair| reverse_result(&sandbox, "run", pair));
        sandbox.ok("run t.toml --out run");
        let later_games = || {
            let mut games = json_lines(&sandbox.ok("export run --figures"));
            // These keys describe the run, and not the game.
            for game in &mut games {
                game.as_object_mut().unwrap().retain(|key, _| key != "order" && key != "anchor");
            }
            games.split_off(12)
        };
        let before = later_games();
        // The repair finds results that do not follow from their moves.
        let repaired = sandbox.json("run t.toml --out run --repair");
        assert!(!before.is_empty() && later_games().starts_with(&before), "{goal}");
        assert_eq!(repaired["complete"], true, "{goal}");
    }
}

#[test]
fn a_lost_row_in_a_grown_run_costs_no_other_pair() {
    for run in ["round-robin", "league-own-anchor", "sweep-grown"] {
        let sandbox = released(run);
        sandbox.ok("run t.toml --out finished");
        let export = || json_lines(&sandbox.ok("export finished --figures"));
        let mut games = export();
        store(&sandbox, "finished").execute("DELETE FROM pairs WHERE pair = 1", []).unwrap();
        sandbox.run("run t.toml --out finished --repair").expect(0, &["taken out"]);
        games.retain(|game| game["pair"] != 1);
        assert!(export().starts_with(&games), "{run}");
    }
}

#[test]
fn an_engine_that_returns_plays_the_side_that_the_file_gives_it() {
    let sandbox = Sandbox::new();
    for names in ["a b c", "a b", "c a b"] {
        let engines: String = (names.split(' '))
            .map(|name| format!("[[engine]]\nname = '{name}'\nbot = 'random'\n"))
            .collect();
        let schedule = "schedule = { pairs = 2, seats = 'first' }";
        sandbox.write("t.toml", format!("game.kind = 'tictactoe'\n{schedule}\n{engines}"));
        sandbox.ok("run t.toml");
    }
    let games = sandbox.games("logs/t");
    assert_eq!(games.iter().filter(|game| game["players"][0] == "c").count(), 4);
}

#[test]
fn a_finished_model_takes_new_values_only_with_more_pairs() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nengine = [{ bot = 'fallible' }, { bot = 'random' }]\n\
         schedule.pairs = 20\n\
         tune = { method = 'model', options.attention = { from = 0, to = 0.4, step = 0.1 } }",
    );
    sandbox.ok("run t.toml");
    let widen = "run t.toml --set tune.options.attention.to=1";
    sandbox.refuses(widen, &["raise `schedule.pairs`"]);
    sandbox.ok(&format!("{widen} --set schedule.pairs=40"));
}

#[test]
fn a_repair_brings_back_lost_memories() {
    let sandbox = released("learning");
    let beliefs = sandbox.json("run t.toml --out finished")["beliefs"].clone();
    store(&sandbox, "finished").execute("DELETE FROM memories", []).unwrap();
    assert_ne!(sandbox.json("report finished")["beliefs"], beliefs);
    assert_eq!(sandbox.json("run t.toml --out finished --repair")["beliefs"], beliefs);
}

#[test]
fn a_long_run_is_read_whole_and_its_first_damage_is_the_one_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("match tictactoe random random --pairs 6100 --out run");
    let sum = "SELECT avg(score) FROM pairs";
    let score: f64 = store(&sandbox, "run").query_row(sum, [], |row| row.get(0)).unwrap();
    let report = sandbox.json("report run");
    assert_eq!(report["games"], 12200);
    assert!((report["pairings"][0]["score"].as_f64().unwrap() - score).abs() < 1e-12);
    for pair in [6099, 4000, 3999, 2000, 1999] {
        damage(&sandbox, "run", pair);
        sandbox.run("report run").expect(2, &[&format!("pair {pair}")]);
    }
}
