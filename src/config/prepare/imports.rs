//! The local modules that a Python program imports, found by reading it. Nothing is run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::is_python;
use crate::config::spec::contest::canonical;
use crate::config::spec::folder::{list, name_of};
use crate::plan::Program;
use crate::system::files::begins_with;

/// A longer file is data that was written out as code.
const MOST_BYTES_READ: u64 = 8 << 20;

static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| {
    let long = r#""""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''"#;
    pattern(&format!(r#"#.*|{long}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#))
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]*([^ \t\n]+)[ \t]+)?import\b[ \t]*(\([^)]*|[^;\n]*)")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether a file is Python's source code.
pub(super) fn is_source(path: &Path) -> bool {
    let names_python = || {
        let text = read(path);
        text.lines().next().is_some_and(|line| line.contains("python") || line.contains("uv run"))
    };
    is_python(&name_of(path)) || begins_with(path, b"#!") && names_python()
}

fn is_shell_script(path: &Path) -> bool {
    let names_a_shell = || read(path).lines().next().is_some_and(|line| line.contains("sh"));
    path.extension().is_some_and(|extension| extension == "sh")
        || begins_with(path, b"#!") && !is_source(path) && names_a_shell()
}

fn read(path: &Path) -> String {
    let bytes = joust_core::text::read_file(path, MOST_BYTES_READ).unwrap_or_default();
    String::from_utf8_lossy(joust_core::text::unmarked(&bytes)).replace('\r', "")
}

/// Each module's path within the folder that it is imported from, and its whole path. `named` are
/// the files that the command names, which are not given again.
pub(super) fn modules(program: &Program, named: &[PathBuf]) -> Vec<(PathBuf, PathBuf)> {
    let mut walk = Walk { working_folder: canonical(&program.dir), ..Walk::default() };
    walk.seen.extend(named.iter().map(|path| canonical(path)));
    for script in named.iter().filter(|path| is_source(path)).map(|path| canonical(path)) {
        let folder = script.parent().unwrap_or(&script);
        walk.add_root(folder);
        walk.scan(&read(&script), folder);
    }
    if program.is_interpreter() {
        walk.follow_arguments(&program.arguments);
        for command in program.arguments.iter().filter(|argument| argument.contains(' ')) {
            walk.follow_shell(command, &program.dir);
        }
    }
    for script in named.iter().filter(|path| is_shell_script(path)) {
        walk.follow_shell(&read(script), script.parent().unwrap_or(script));
    }
    let inherited = std::env::var_os("PYTHONPATH");
    let search_path = program.env.get("PYTHONPATH").map(Into::into).or(inherited);
    for folder in search_path.iter().flat_map(std::env::split_paths) {
        walk.add_root(&program.dir.join(folder));
    }
    walk.finish()
}

#[derive(Default)]
struct Walk {
    working_folder: PathBuf,
    /// The folders that a module may be imported from.
    roots: Vec<PathBuf>,
    /// The modules that are imported by their whole names.
    wanted: BTreeSet<String>,
    /// The modules to look for, each with the folder to start from.
    pending: Vec<(PathBuf, String)>,
    /// The compiled modules of each folder that has been looked in.
    libraries: BTreeMap<PathBuf, Vec<PathBuf>>,
    seen: BTreeSet<PathBuf>,
    found: Vec<PathBuf>,
}

impl Walk {
    /// Follows `python -m MODULE`, `python -c CODE` and `python FOLDER`.
    fn follow_arguments(&mut self, arguments: &[String]) {
        let folder = self.working_folder.clone();
        for (index, argument) in arguments.iter().enumerate() {
            match (argument.as_str(), arguments.get(index + 1)) {
                ("-m", Some(module)) => self.want(&format!("{module}.__main__")),
                ("-c", Some(code)) => self.scan(code, &folder),
                _ if folder.join(argument).join("__main__.py").is_file() => {
                    self.add_root(&folder.join(argument));
                    return self.want("__main__");
                }
                _ if folder.join(argument).is_file() => return,
                _ => continue,
            }
            return self.add_root(&folder);
        }
    }

    /// Follows the Python scripts that the commands of a shell name, as in `"$HERE"/bot.py`.
    fn follow_shell(&mut self, commands: &str, folder: &Path) {
        let lines = commands.lines().filter(|line| !line.trim_start().starts_with('#'));
        let words = lines.flat_map(|line| line.split([' ', '\t', '"', '\'', ';', ')', '}']));
        for word in words.filter(|word| is_python(word)) {
            // A variable at the start of a path most likely holds the script's own folder.
            let rest = word.split_once('/').map_or(word, |(_, rest)| rest);
            let places = [self.working_folder.join(word), folder.join(word), folder.join(rest)];
            let Some(script) = places.into_iter().find(|path| path.is_file()) else { continue };
            let script = canonical(&script);
            let home = script.parent().unwrap_or(&script);
            self.add_root(home);
            self.add_file(script.clone(), home);
        }
    }

    fn add_root(&mut self, folder: &Path) {
        let folder = canonical(folder);
        let is_installed = folder.ends_with("site-packages") || folder.ends_with("dist-packages");
        if folder.is_dir() && !is_installed && !self.roots.contains(&folder) {
            self.pending.extend(self.wanted.iter().map(|name| (folder.clone(), name.clone())));
            self.roots.push(folder);
        }
    }

    fn want(&mut self, module: &str) {
        // That package is part of joust, wherever it lies.
        if module.split('.').next() != Some("joust") && self.wanted.insert(module.to_owned()) {
            self.pending.extend(self.roots.iter().map(|root| (root.clone(), module.to_owned())));
        }
    }

    /// Notes what the source of a file in this folder imports.
    fn scan(&mut self, source: &str, folder: &Path) {
        let mut strings = Vec::new();
        let code = COMMENT_OR_STRING.replace_all(source, |text: &Captures| {
            let is_short_string = !text[0].starts_with('#') && !text[0].contains('\n');
            strings.extend(is_short_string.then(|| text[0].trim_matches(['"', '\'']).to_owned()));
            ""
        });
        let code = code.replace("\\\n", " ");
        for statement in IMPORT.captures_iter(&code) {
            let names = statement[2].trim_start_matches('(').split(',');
            for name in names.filter_map(|part| part.split_whitespace().next()) {
                match statement.get(1) {
                    Some(package) => self.import(package.as_str(), name, folder),
                    None => self.want(name),
                }
            }
        }
        // What a program works out as it runs can only be guessed from its strings.
        if code.contains("import_module") || code.contains("__import__") {
            strings.iter().for_each(|name| self.import(name, "", folder));
        }
        if code.contains("sys.path") {
            self.guess_roots(&strings, folder);
        }
    }

    /// Notes `from PACKAGE import NAME`, where the name may be that of a module too.
    fn import(&mut self, package: &str, name: &str, folder: &Path) {
        let bare = package.trim_start_matches('.');
        let module = format!("{bare}.{name}");
        match package.len() - bare.len() {
            0 => self.want(&module),
            dots => {
                let start = folder.ancestors().nth(dots - 1);
                self.pending.extend(start.map(|start| (start.to_owned(), module)));
            }
        }
    }

    /// Adds the folders that a file which changes `sys.path` is likely to mean.
    fn guess_roots(&mut self, strings: &[String], folder: &Path) {
        let working_folder = self.working_folder.clone();
        let joined = strings.windows(2).map(|parts| parts.join("/"));
        let names: BTreeSet<_> = strings.iter().cloned().chain(joined).collect();
        for start in folder.ancestors().take(3).chain([&*working_folder]) {
            self.add_root(start);
            names.iter().for_each(|name| self.add_root(&start.join(name)));
        }
    }

    fn finish(mut self) -> Vec<(PathBuf, PathBuf)> {
        while let Some((mut folder, module)) = self.pending.pop() {
            if module.contains('/') {
                continue;
            }
            // Importing a module also runs each package on the way to it.
            for part in module.split('.').filter(|part| !part.is_empty()) {
                self.add_module(&folder, part);
                folder.push(part);
                self.add_module(&folder, "__init__");
            }
        }
        let name = |path: &Path| {
            let within = self.roots.iter().find_map(|root| path.strip_prefix(root).ok());
            within.map_or_else(|| name_of(path).into(), Path::to_owned)
        };
        self.found.iter().map(|path| (name(path), path.clone())).collect()
    }

    /// Adds a module of a folder as source, as byte code, or compiled as `NAME.TAG.so`.
    fn add_module(&mut self, folder: &Path, name: &str) {
        let libraries = self.libraries.entry(folder.to_owned()).or_insert_with(|| {
            let paths = list(folder).unwrap_or_default().into_iter();
            paths.filter(|path| path.extension().is_some_and(|it| it == "so")).collect()
        });
        let mut compiled = libraries.clone();
        compiled.retain(|path| name_of(path).split('.').next() == Some(name));
        let plain = ["py", "pyc"].map(|extension| folder.join(format!("{name}.{extension}")));
        for path in plain.into_iter().find(|path| path.is_file()).into_iter().chain(compiled) {
            self.add_file(path, folder);
        }
    }

    fn add_file(&mut self, path: PathBuf, folder: &Path) {
        if path.is_file() && self.seen.insert(canonical(&path)) {
            if is_source(&path) {
                self.scan(&read(&path), folder);
            }
            self.found.push(path);
        }
    }
}
