//! The manual's tournament files, links and help texts.

use std::path::PathBuf;

use crate::support::{Sandbox, project};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain(["README.md", "CONTRIBUTING.md"].map(project))
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// Plays one short pair of each whole tournament file that does or does not name a program.
fn play_the_files(with_programs: bool) {
    let mut played = 0;
    // python/tests plays the files of these, which need the package.
    let needs_python = |path: &PathBuf| {
        ["contests.md", "python.md", "rules.md"].iter().any(|page| path.ends_with(page))
    };
    for (path, page) in pages().filter(|(path, _)| !needs_python(path)) {
        let blocks = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
        for file in blocks.filter(|it| {
            it.contains("[game]")
                && it.contains("[[engine]]")
                && it.contains("command") == with_programs
        }) {
            let sandbox = Sandbox::with(file);
            let outcome = sandbox
                .run("run t.toml --set schedule.pairs=1 --set referee.move_limit=2 --strict");
            assert_eq!(outcome.status, Some(0), "{}: {}", path.display(), outcome.err);
            played += 1;
        }
    }
    assert!(played > 0);
}

#[test]
fn its_tournament_files_play() {
    play_the_files(false);
}

#[test]
#[ignore = "needs the outside engines that they name"]
fn its_tournament_files_with_programs_play() {
    play_the_files(true);
}

#[test]
fn its_links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(name), "{name} is not in the README");
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|it| !it.starts_with("http"))
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name}: {link}");
            let has_section = |text: String| {
                text.lines()
                    .filter(|it| it.starts_with('#'))
                    .any(|it| anchor(it.trim_start_matches(['#', ' '])) == section)
            };
            assert!(
                section.is_empty() || has_section(std::fs::read_to_string(target).unwrap()),
                "{name}: {link}"
            );
        }
    }
}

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
