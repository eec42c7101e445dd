//! Runs that release 0.1.0 stored open, resume and extend to the games that it played itself.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::comparison::{Same, assert_keeps, released};
use crate::support::{Sandbox, json_lines};

/// The runs with a bot that has a new revision. What was stored must still be read exactly, but
/// further games keep only the release's players and openings.
const WITH_REVISED_BOTS: &[&str] = &["bridge", "gauntlet", "match-bots"];

/// A folder of `runs/`: the release's exported games, and its report at each stage.
struct ReleasedRun {
    sandbox: Sandbox,
    name: &'static str,
}

impl ReleasedRun {
    fn new(name: &'static str) -> Self {
        Self { sandbox: Sandbox::with_fixtures(&format!("0.1.0/runs/{name}")), name }
    }

    /// The report and the games of a stage: `stopped`, `finished` or `extended`.
    fn expected(&self, stage: &str) -> (Value, Vec<Value>) {
        let report = released(&format!("0.1.0/runs/{}/{stage}.json", self.name));
        let games = json_lines(&self.sandbox.read("games.jsonl"));
        let count = report["games"].as_u64().unwrap() as usize;
        (report, games[..count].to_vec())
    }

    fn opens(&self, folder: &str, stage: &str) {
        let (what, (report, games)) = (format!("{}, {stage}", self.name), self.expected(stage));
        assert_keeps(&what, &self.sandbox.games(folder).into(), &games.into(), Same::Values);
        assert_keeps(&what, &self.sandbox.json(&format!("report {folder}")), &report, Same::Values);
    }

    /// Checks that a command takes a folder from one stage to the next.
    fn goes_on(&self, command: &str, folder: &str, [from, to]: [&str; 2]) {
        let what = format!("{}, from {from} to {to}", self.name);
        self.opens(folder, from);
        // The times of the moves show whether a stored game was played again.
        let export = format!("export {folder} --figures");
        let stored = self.sandbox.ok(&export);
        let printed = self.sandbox.json(&format!("{command} --strict"));
        let all = self.sandbox.ok(&export);
        let [before, after] = [&stored, &all].map(|it| json_lines(it));
        assert!(!before.is_empty() && after.starts_with(&before) && after != before, "{what}");
        let (mut report, mut games) = self.expected(to);
        // A match is named by a hash that covers every option which its bots have today.
        if command.starts_with("match") {
            report["name"] = printed["name"].clone();
        }
        assert_eq!(printed["complete"], true, "{what}");
        if WITH_REVISED_BOTS.contains(&self.name) {
            let scheduled = ["pair", "game", "players", "start", "opening"];
            for game in &mut games {
                game.as_object_mut().unwrap().retain(|key, _| scheduled.contains(&key.as_str()));
            }
        } else {
            assert_keeps(&what, &printed, &report, Same::ValuesExceptTimes);
        }
        assert_keeps(&what, &json_lines(&all).into(), &games.into(), Same::Values);
    }

    fn opens_and_resumes(self) -> Self {
        self.sandbox.run("run t.toml --out finished").expect(0, &["nothing is left to play"]);
        self.opens("finished", "finished");
        self.goes_on("run t.toml --out stopped", "stopped", ["stopped", "finished"]);
        self
    }

    fn extends_to(self, pairs: u64) {
        let command = format!("run t.toml --out finished --set schedule.pairs={pairs}");
        self.goes_on(&command, "finished", ["finished", "extended"]);
    }
}

#[test]
fn an_sprt_goes_on_to_its_verdict() {
    ReleasedRun::new("sprt").opens_and_resumes().extends_to(500);
}

#[test]
fn a_knockout() {
    ReleasedRun::new("knockout").opens_and_resumes();
}

#[test]
fn a_gauntlet_that_was_killed() {
    ReleasedRun::new("gauntlet").opens_and_resumes().extends_to(4);
}

#[test]
fn a_sweep() {
    ReleasedRun::new("sweep").opens_and_resumes();
}

#[test]
fn go() {
    ReleasedRun::new("go").opens_and_resumes().extends_to(5);
}

#[test]
fn bridge() {
    ReleasedRun::new("bridge").opens_and_resumes().extends_to(8);
}

#[test]
fn an_outside_engine_in_a_folder_that_has_moved() {
    ReleasedRun::new("outside").opens_and_resumes().extends_to(6);
}

#[test]
fn a_run_that_workers_played_extends_on_one_machine() {
    let run = ReleasedRun::new("cluster");
    run.opens("finished", "finished");
    assert_eq!(run.sandbox.json("run t.toml --out finished --set schedule.pairs=9")["games"], 18);
}

#[test]
fn a_match_goes_on_in_the_folder_that_is_named() {
    for name in ["match-bots", "match-chess", "match-settings", "match-program"] {
        let run = ReleasedRun::new(name);
        let folders = || std::fs::read_dir(run.sandbox.path("logs")).unwrap();
        let folder = format!("logs/{}", folders().next().unwrap().unwrap().file_name().display());
        let command = format!("{} --out {folder}", run.sandbox.read("command.txt"));
        run.goes_on(&format!("{command} --pairs 4"), &folder, ["stopped", "finished"]);
        assert_eq!(run.sandbox.json(&format!("{command} --pairs 5"))["games"], 10, "{name}");
    }
}

/// The SHA-256 of each pair's openings, moves and margins, against those of commit 04d41ba. A new
/// revision of either bot needs a new file of digests.
#[test]
fn probcut_begins_with_the_released_games() {
    let sandbox = Sandbox::with_fixtures("04d41ba/digests");
    sandbox.ok("run probcut --set schedule.pairs=2");
    let digest = |pair: &[Value]| {
        let text =
            |game: &Value| format!("{}{}{}\n", game["opening"], game["moves"], game["margin"]);
        format!("{:x}", Sha256::digest(pair.iter().map(text).collect::<String>()))
    };
    let digests: Vec<String> = sandbox.games("logs/probcut").chunks(2).map(digest).collect();
    assert_eq!(digests, sandbox.read("probcut.txt").lines().collect::<Vec<_>>());
}
