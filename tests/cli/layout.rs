//! The folders of `src/` import in one direction.

use std::path::{Path, PathBuf};

use crate::support::project;

/// Each may import only those before it.
const FOLDERS: [&str; 20] = [
    "stats",
    "system",
    "plan",
    "job",
    "history",
    "player",
    "protocol",
    "serve",
    "referee",
    "competition",
    "store",
    "config",
    "executor",
    "standings",
    "import",
    "report",
    "runner",
    "queue",
    "site",
    "cli",
];
const LOOSE: [&str; 4] = ["error.rs", "lib.rs", "main.rs", "registry.rs"];
/// What every folder may import from the root. Its other re-exports would hide a folder.
const FOR_ALL: [&str; 4] = ["error", "registry", "Registry", "VERSION"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => {
            vec![path.to_owned()]
        }
        Err(_) => Vec::new(),
    }
}

fn code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The items of the crate's root that code names, from a module so many levels below the root.
fn imports(code: &str, depth: usize) -> Vec<String> {
    let first_word = |text: &str| {
        text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let mut found = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for rest in code.split(&root).skip(1) {
            let Some(list) = rest.strip_prefix('{') else {
                found.push(first_word(rest));
                continue;
            };
            let mut nesting = 0;
            let list = list.split(';').next().unwrap();
            found.extend(
                list.split(|c| {
                    nesting += i32::from(c == '{') - i32::from(c == '}');
                    c == ',' && nesting == 0
                })
                .map(first_word),
            );
        }
    }
    found.retain(|name: &String| !name.is_empty());
    found
}

#[test]
fn imports_are_found_in_every_form() {
    let code = "use crate::a::B; use crate::{c::{D, E}, F}; super::super::g::h(); super::i();";
    assert_eq!(imports(code, 2), ["a", "c", "F", "g"]);
}

#[test]
fn only_the_listed_folders_and_files_lie_in_src() {
    let entries = std::fs::read_dir(project("src")).unwrap();
    let mut found: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let mut listed = [&FOLDERS[..], &LOOSE].concat();
    found.sort();
    listed.sort_unstable();
    assert_eq!(found, listed);
}

#[test]
fn a_folder_imports_only_those_before_it() {
    let src = project("src");
    let folders = FOLDERS.iter().enumerate().map(|(index, folder)| (*folder, &FOLDERS[..=index]));
    for (part, allowed) in folders.chain([("error.rs", &[][..]), ("registry.rs", &[])]) {
        for file in sources(&src.join(part)) {
            let depth = file.strip_prefix(&src).unwrap().components().count()
                - usize::from(file.ends_with("mod.rs"));
            // In a module of tests, `super` is one level lower.
            let code = code(&file);
            let (own, tests) = code.split_once("mod tests {").unwrap_or((&code, ""));
            for name in [imports(own, depth), imports(tests, depth + 1)].concat() {
                assert!(
                    allowed.contains(&&*name) || FOR_ALL.contains(&&*name),
                    "{} imports {name}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn only_the_command_line_prints_or_exits() {
    // `serve` speaks its protocol on standard output, and only the command line listens for signals.
    let quiet = FOLDERS.iter().filter(|folder| !["cli", "serve"].contains(folder));
    for file in quiet.flat_map(|folder| sources(&project("src").join(folder))) {
        let code = code(&file);
        let own = code.split("#[cfg(test)]\nmod tests").next().unwrap();
        let noisy = ["print!", "println!", "io::stdout(", "io::stderr(", "process::exit("]
            .into_iter()
            .find(|call| own.contains(call));
        assert!(noisy.is_none() || file.ends_with("tests.rs"), "{}: {noisy:?}", file.display());
    }
}
