//! The help texts and the schema. The manual's pages are tested in `tests/manual`.

use std::path::PathBuf;

use crate::support::{Sandbox, project};

fn commands_in(help: &str) -> Vec<&str> {
    let listed = help.lines().take_while(|line| !["Arguments:", "Options:"].contains(line));
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split_once("  "));
    names.map(|(name, _)| name).filter(|name| !name.is_empty()).collect()
}

#[test]
fn every_help_text_has_room_beside_its_flags_and_calls_a_folder_a_folder() {
    let sandbox = Sandbox::new();
    let mut pending = vec![String::new()];
    while let Some(command) = pending.pop() {
        let help = sandbox.ok(&format!("{command} --help"));
        for line in help.lines().take_while(|line| !line.starts_with("Example")) {
            let indent = line.len() - line.trim_start().len();
            assert!(line.chars().count() <= 100 && indent <= 50, "{command}: {line}");
        }
        assert!(!help.contains("DIR"), "{help}");
        if help.contains("<COMMAND>") {
            pending.extend(commands_in(&help).iter().map(|name| format!("{command} {name}")));
        }
    }
}

#[test]
fn every_bundled_tournament_is_in_one_group_of_the_list() {
    let sandbox = Sandbox::new();
    let text = sandbox.ok("list");
    let (_, groups) = text.split_once("Tournaments to begin with").unwrap();
    let names = groups.lines().filter_map(|line| line.strip_prefix("  ")?.split(':').next());
    let mut names: Vec<String> = names.map(|name| format!("{name}.toml")).collect();
    assert_eq!(names[0], "probcut.toml");
    let files = std::fs::read_dir(project("tournaments")).unwrap();
    let mut files = Vec::from_iter(files.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    files.sort();
    assert_eq!(names, files);
    assert!(!sandbox.ok("list go").contains("ournament"));
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.ok("--help"), sandbox.ok("completions bash"));
    let commands = commands_in(&help);
    // The script names every command, so none may be missing from the groups of the help.
    let completed = completions.lines().filter(|line| line.trim().starts_with("joust,"));
    assert_eq!(commands.len(), completed.filter(|line| !line.contains(",help)")).count());
    assert_eq!(commands[..2], ["match", "run"]);
    for command in commands {
        assert!(sandbox.ok(&format!("{command} --help")).contains("Example"), "{command}");
        assert!(completions.contains(&format!("joust,{command})")), "{command}");
    }
}

#[test]
#[ignore = "needs python3-jsonschema"]
fn the_schema_accepts_the_bundled_files_and_refuses_a_slip() {
    let sandbox = Sandbox::with("game.kind = 'othello'\nschedule.piars = 3\nengine = []");
    sandbox.write("schema.json", sandbox.ok("schema"));
    let script = "import json, jsonschema, sys, tomllib\njsonschema.validate(tomllib.load(open(sys.argv[1], 'rb')), json.load(open('schema.json')))";
    let is_valid = |file: PathBuf| {
        let mut python = std::process::Command::new("/usr/bin/python3");
        python
            .args(["-c", script])
            .arg(file)
            .current_dir(sandbox.path(""))
            .output()
            .unwrap()
            .status
            .success()
    };
    for file in
        std::fs::read_dir(project("tournaments")).unwrap().map(|entry| entry.unwrap().path())
    {
        assert!(is_valid(file.clone()), "{}", file.display());
    }
    assert!(!is_valid(sandbox.path("t.toml")));
}
