//! Every kind of run that commit 04d41ba stored opens whole, and an unfinished one goes on.

use serde_json::Value;

use crate::comparison::{Same, assert_keeps, csv_rows, released};
use crate::support::{Sandbox, json_lines, project};

const RUNS: &str = "04d41ba/runs";

/// The stores that a run may have beside its `finished` one.
const UNFINISHED: [&str; 4] = ["earlier", "failing", "stopped", "confirming"];

/// The runs that go on to other games than the release played. They must still keep every stored
/// game and reach an end.
const ON_ANOTHER_PATH: &[&str] = &["contest-league", "league-own-anchor"];

/// Declares both tests for each folder of `runs/`, whose name has `-` for `_`.
macro_rules! released_runs {
    ($($name:ident)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(mod $name {
            #[test]
            fn opens_whole() {
                super::ReleasedRun::new(stringify!($name)).opens_whole();
            }

            #[test]
            fn goes_on() {
                super::ReleasedRun::new(stringify!($name)).goes_on();
            }
        })*
    };
}

released_runs! {
    contest contest_league contest_swiss fastchess gauntlet hidden killed knockout league
    league_own_anchor learning model model_grown modelling race race_book round_robin sprt spsa
    sweep sweep_book sweep_grown swiss tune_round_robin tune_round_robin_grown
}

#[test]
fn every_run_is_listed() {
    let folders = std::fs::read_dir(project("tests/fixtures").join(RUNS)).unwrap();
    let mut found: Vec<String> =
        folders.map(|it| it.unwrap().file_name().to_str().unwrap().replace('-', "_")).collect();
    found.sort();
    assert_eq!(found, NAMES);
}

/// A copy of a folder of `runs/`. Each stage is a store, with what the release printed beside it.
struct ReleasedRun {
    sandbox: Sandbox,
    name: String,
}

impl ReleasedRun {
    fn new(name: &str) -> Self {
        let name = name.replace('_', "-");
        Self { sandbox: Sandbox::with_fixtures(&format!("{RUNS}/{name}")), name }
    }

    fn has(&self, file: &str) -> bool {
        self.sandbox.path(file).exists()
    }

    fn unfinished_stages(&self) -> Vec<&'static str> {
        assert!(self.has("stopped"), "{} was never stopped", self.name);
        UNFINISHED.into_iter().filter(|stage| self.has(stage)).collect()
    }

    fn opens_whole(&self) {
        for stage in self.unfinished_stages().into_iter().chain(["finished"]) {
            let before = self.store_bytes(stage);
            self.assert_shows(stage, stage, Same::Values);
            self.sandbox.ok(&format!("rate {stage}"));
            assert!(self.store_bytes(stage) == before, "a reader changed the store `{stage}`");
        }
    }

    fn goes_on(&self) {
        for stage in self.unfinished_stages() {
            self.resume(stage);
            self.assert_keeps_stored_games(stage);
            let report = self.sandbox.json(&format!("report {stage}"));
            assert_eq!(report["complete"], true, "{}, {stage}", self.name);
            assert!(self.sandbox.stored(stage) > self.released_games(stage).len(), "{stage}");
            if !ON_ANOTHER_PATH.contains(&self.name.as_str()) {
                self.assert_shows(stage, "finished", Same::ValuesExceptTimes);
            }
        }
        self.resume("finished");
        self.assert_shows("finished", "finished", Same::Values);
    }

    fn resume(&self, folder: &str) {
        match self.name.as_str() {
            "fastchess" => self.sandbox.ok(&format!("fastchess -config file={folder}/config.json")),
            _ => self.sandbox.ok(&format!("run t.toml --out {folder}")),
        };
    }

    /// A missing log of writes is the same as an empty one.
    fn store_bytes(&self, folder: &str) -> [Vec<u8>; 2] {
        let read = |file| std::fs::read(self.sandbox.path(&format!("{folder}/{file}")));
        [read("games.sqlite").unwrap(), read("games.sqlite-wal").unwrap_or_default()]
    }

    fn released(&self, stage: &str, extension: &str) -> Value {
        released(&format!("{RUNS}/{}/{stage}.{extension}", self.name))
    }

    fn released_games(&self, stage: &str) -> Vec<Value> {
        self.released(stage, "jsonl").as_array().unwrap().clone()
    }

    fn released_games_of_the_withdrawn(&self, stage: &str) -> Vec<Value> {
        let file = format!("{stage}.withdrawn.jsonl");
        if self.has(&file) { json_lines(&self.sandbox.read(&file)) } else { Vec::new() }
    }

    fn export(&self, arguments: &str) -> Vec<Value> {
        json_lines(&self.sandbox.ok(&format!("export {arguments} --figures")))
    }

    /// Finds a game in an export. That of a withdrawn entrant is only exported with its pair.
    fn find(&self, folder: &str, export: &[Value], game: &Value) -> Value {
        let is_it = |other: &&Value| other["pair"] == game["pair"] && other["game"] == game["game"];
        let alone = || {
            let pair = self.export(&format!("{folder} --pair {}", game["pair"]));
            pair.iter().find(is_it).cloned()
        };
        export.iter().find(is_it).cloned().or_else(alone).unwrap_or_default()
    }

    /// Checks that a folder has the games, the report and the marks that the release had at a stage.
    fn assert_shows(&self, folder: &str, stage: &str, same: Same) {
        let what = format!("{}, `{folder}` against the release's {stage}", self.name);
        let export = self.export(folder);
        for game in self.released_games_of_the_withdrawn(stage) {
            assert_keeps(&what, &self.find(folder, &export, &game), &game, same);
        }
        assert_keeps(&what, &export.into(), &self.released_games(stage).into(), same);

        let mut released_report = self.released(stage, "json");
        if self.name == "fastchess" {
            // Such a run is named after its folder.
            released_report["name"] = folder.into();
        }
        assert_keeps(
            &what,
            &self.sandbox.json(&format!("report {folder}")),
            &released_report,
            same,
        );

        if self.has(&format!("{stage}.csv")) {
            let marks = csv_rows(&self.sandbox.read(&format!("{folder}/marks.csv")));
            assert_keeps(&what, &marks, &self.released(stage, "csv"), same);
        }
    }

    /// The times of the moves show that no stored game was played again.
    fn assert_keeps_stored_games(&self, stage: &str) {
        let what = format!("{}, a game stored in `{stage}`", self.name);
        let export = self.export(stage);
        let stored = [self.released_games(stage), self.released_games_of_the_withdrawn(stage)];
        for mut game in stored.concat() {
            // These keys describe the run, which may have grown, and not the game.
            game.as_object_mut().unwrap().retain(|key, _| key != "order" && key != "anchor");
            assert_keeps(&what, &self.find(stage, &export, &game), &game, Same::Values);
        }
    }
}
