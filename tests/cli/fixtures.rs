//! Files stored by earlier versions, which every version must open whole.

use serde_json::Value;

use crate::comparison::{Same, assert_keeps, released};
use crate::support::{Sandbox, json_lines};

fn sandbox() -> Sandbox {
    Sandbox::with_fixtures("")
}

/// Checks that a stored run reports and exports as it did, and gives its games.
fn opens_whole(sandbox: &Sandbox, run: &str) -> Value {
    let games = json_lines(&sandbox.read(&format!("{run}/games.jsonl"))).into();
    assert_keeps(run, &sandbox.games(run).into(), &games, Same::Values);
    let report = released(&format!("{run}/report.json"));
    assert_keeps(run, &sandbox.json(&format!("report {run}")), &report, Same::Values);
    sandbox.run(&format!("run {run}.toml --out {run}")).expect(0, &["nothing is left to play"]);
    games
}

#[test]
fn stored_runs_report_export_and_resume() {
    let sandbox = sandbox();
    for run in ["swiss", "learning", "race", "spsa"] {
        let games = opens_whole(&sandbox, run);
        // An unfinished run could be resumed only if the same jobs come with the same seeds.
        sandbox.ok(&format!("run {run}.toml --out again-{run}"));
        assert_keeps(run, &sandbox.games(&format!("again-{run}")).into(), &games, Same::Values);
    }
    assert_eq!(sandbox.json("run learning.toml --out learning --set schedule.pairs=9")["games"], 9);
}

#[test]
fn a_stored_engine_file_plays_with_its_calibration() {
    let sandbox = sandbox();
    assert_eq!(sandbox.json("match othello engine.toml random --pairs 1 --strict")["games"], 2);
}

#[test]
fn a_stored_bridge_memory_goes_on_learning() {
    let sandbox = sandbox();
    opens_whole(&sandbox, "modelling");
    let extended = sandbox.json("run modelling.toml --out modelling --set schedule.pairs=13");
    let [class, boards] = [0, 1].map(|column| &extended["beliefs"][0]["rows"][0][column]);
    assert_eq!((class, boards), (&"risky".into(), &13.into()));
}

#[test]
fn a_run_from_before_an_option_existed_resumes_only_at_its_default() {
    let sandbox = sandbox();
    let store = rusqlite::Connection::open(sandbox.path("learning/games.sqlite")).unwrap();
    let forget = "UPDATE run SET definition = \
        json_remove(definition, '$.engines[0].options.window', '$.settings.height')";
    store.execute(forget, []).unwrap();
    drop(store);
    let resume = "run learning.toml --out learning --set schedule.pairs=9";
    sandbox.refuses(&format!("{resume} --set engine.bayes.options.window=5"), &["window was 200"]);
    assert_eq!(sandbox.json(resume)["games"], 9);
}

#[test]
fn stored_othello_weights_give_the_values_that_they_gave() {
    let sandbox = sandbox();
    sandbox.ok("match othello random full-width:weights=weights/othello.bin --depth 1 --pairs 1 \
        --openings book.txt --set openings.order=sequential --out run");
    let games = sandbox.ok("export run --figures");
    let game: Value = serde_json::from_str(games.lines().next().unwrap()).unwrap();
    assert_eq!((&game["moves"][0], &game["figures"][0]["score"]), (&"d3".into(), &(-1.5).into()));
}

#[test]
fn stored_weights_and_labelled_games_are_put_to_use() {
    let sandbox = sandbox();
    let played = sandbox.json("match go:size=5 gogol:weights=weights/go.bin random --pairs 1");
    assert_eq!(played["pairings"][0]["wins"], 2);
    sandbox.write("deal.txt", "N:AQ... 54... 32... K6...");
    assert_eq!(
        sandbox.json("solve bridge deal.txt --weights weights/bridge.bin")["tricks"]["NT"]["S"],
        2
    );
    let trained = sandbox.ok("train othello labelled.bin --games 0 --epochs 1");
    assert!(trained.contains("50 games"), "{trained}");
}

#[test]
fn stored_chess_weights_give_the_values_that_they_gave() {
    let sandbox = Sandbox::with_fixtures("04d41ba/files");
    sandbox.ok("match chess full-width:weights=chess-weights.txt random --depth 1 --pairs 1 \
        --openings none --out run");
    let game = &json_lines(&sandbox.ok("export run --figures"))[0];
    assert_eq!(game["moves"][0], "b1a3");
    assert_eq!(game["figures"][0]["score"], 0.14);
}

#[test]
fn stored_weights_and_calibrations_of_the_later_formats_are_put_to_use() {
    let sandbox = Sandbox::with_fixtures("04d41ba/files");
    for players in [
        "chess mpc:weights=chess-weights.txt,calibration=chess-calibration.txt random --depth 4",
        "othello mpc:calibration=othello-calibration.txt random --depth 4",
        "go:size=5 gogol:weights=go-weights.bin random",
    ] {
        let played = sandbox.json(&format!("match {players} --pairs 1 --strict"));
        assert_eq!(played["pairings"][0]["wins"], 2, "{players}");
    }
}
