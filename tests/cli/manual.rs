//! The help texts and the schema. The manual's pages are tested in `tests/manual`.

use std::path::PathBuf;

use crate::support::{Sandbox, project};

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.ok("--help"), sandbox.ok("completions bash"));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|it| !["", "help"].contains(it))
        .collect();
    assert!(commands.len() > 15);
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
