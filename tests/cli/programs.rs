//! Programs named on the command line.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{JOUST, Outcome, Sandbox, project};

pub(crate) fn write_script(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
}

fn names(report: &Value) -> Vec<&str> {
    let rows = report["standings"].as_array().unwrap().iter();
    let mut names: Vec<&str> = rows.map(|row| row["engine"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_program_speaks_its_games_usual_protocol() {
    let sandbox = Sandbox::new();
    let games = [("chess", "uci"), ("krk", "uci"), ("go:size=5", "gtp"), ("othello", "gtp")];
    for (game, protocol) in games.into_iter().chain([("tictactoe", "jsonl")]) {
        let serve = format!("exec '{JOUST}' engine {game} --bot random --protocol {protocol}");
        write_script(&sandbox, "dev-1.2", &serve);
        let report = sandbox.json(&format!("match {game} ./dev-1.2 random --pairs 1 --strict"));
        assert_eq!(names(&report), ["dev-1.2", "random"], "{game}");
    }
}

#[test]
fn a_program_takes_arguments_options_and_a_protocol() {
    let sandbox = Sandbox::new();
    write_script(&sandbox, "a:b/my dev", &format!("exec '{JOUST}' engine othello --bot probcut"));
    let served = format!("'{JOUST}' engine othello --bot probcut --protocol nboard");
    let mut command = sandbox.command("match othello --depth 1 --pairs 1 --strict --json");
    command.args(["--set", "referee.transcript=true", "--out", "run", "a:b/my dev:t=0.5"]);
    let played = Outcome::of(command.arg(served + ":protocol=nboard,t=2")).expect(0, &[]);
    let report = serde_json::from_str(&played.out).unwrap();
    assert_eq!(names(&report), ["joust:protocol=nboard,t=2", "my dev:t=0.5"]);
    let transcript = sandbox.read("run/transcript.log");
    assert!(transcript.contains("< t 0.5\n") && transcript.contains("< set t 2\n"), "{transcript}");
}

#[test]
fn bots_and_engine_files_are_not_taken_for_programs() {
    let sandbox = Sandbox::new();
    write_script(&sandbox, "random", "exit 1");
    write_script(&sandbox, "engine.cfg", "bot = 'uct'");
    let report = sandbox.json("match tictactoe random engine.cfg:playouts=5 --pairs 1");
    assert_eq!(names(&report), ["engine:playouts=5", "random"]);

    sandbox.refuses("match tictactoe ./random uct", &["exited"]);
    sandbox.refuses("match tictactoe randon uct", &["unknown tictactoe bot", "random"]);
    sandbox.refuses("match chess ./missing random", &["there is no file ./missing"]);
    sandbox.write("plain", "\x7fELF");
    sandbox.refuses("match chess ./plain random", &["./plain is not executable"]);
}

#[test]
#[ignore = "needs python3"]
fn a_python_file_speaks_json_lines_in_any_game() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", std::fs::read(project("configs/python/bot.py")).unwrap());
    let report = sandbox.json("match chess ./mine.py mine.py --pairs 1 --strict");
    assert_eq!(names(&report), ["mine", "mine-2"]);
}
