//! Files stored by earlier versions, which every version must open whole.

use serde_json::Value;

use crate::support::{Sandbox, project};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut copy = std::process::Command::new("cp");
    assert!(
        copy.arg("-r")
            .arg(project("tests/fixtures/."))
            .arg(sandbox.path(""))
            .status()
            .unwrap()
            .success()
    );
    sandbox
}

/// Whether all that was once printed still is. Keys may have been added.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(then)) => then.iter().all(|(key, then)| holds(&now[key], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn stored_runs_report_export_and_resume() {
    let sandbox = sandbox();
    for run in ["swiss", "learning", "race", "spsa"] {
        let read = |line: &str| serde_json::from_str::<Value>(line).unwrap();
        let games: Value = sandbox.read(&format!("{run}/games.jsonl")).lines().map(read).collect();
        assert!(holds(&sandbox.games(run).into(), &games), "{run}");
        assert!(
            holds(
                &sandbox.json(&format!("report {run}")),
                &read(&sandbox.read(&format!("{run}/report.json")))
            ),
            "{run}"
        );
        sandbox.run(&format!("run {run}.toml --out {run}")).expect(0, &["nothing is left to play"]);
        // An unfinished run could be resumed only if the same jobs come with the same seeds.
        sandbox.ok(&format!("run {run}.toml --out again-{run}"));
        assert!(holds(&sandbox.games(&format!("again-{run}")).into(), &games), "{run}");
    }
    assert_eq!(sandbox.json("run learning.toml --out learning --set schedule.pairs=9")["games"], 9);
}

#[test]
fn a_stored_engine_file_plays_with_its_calibration() {
    let sandbox = sandbox();
    assert_eq!(sandbox.json("match othello engine.toml random --pairs 1 --strict")["games"], 2);
}
