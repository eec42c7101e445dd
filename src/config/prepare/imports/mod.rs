//! The scripts and local modules that a program starts or imports, found by reading it. Nothing is run.

mod loaded;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::is_python;
use crate::config::spec::contest::canonical;
use crate::config::spec::folder::{list, name_of};
use crate::plan::{Layout, Program};
use crate::system::files::begins_with;

/// A longer file is data that was written out as code.
const MOST_BYTES_READ: u64 = 8 << 20;
/// A longer file of data is not searched for the names of modules.
const MOST_SETTINGS_BYTES: u64 = 16 << 10;
/// Of those that a shell script has changed to, the latest first.
const MOST_FOLDERS_TRIED: usize = 8;

static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| {
    let long = r#""""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''"#;
    pattern(&format!(r#"#.*|{long}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#))
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]*([^ \t\n]+)[ \t]+)?import\b[ \t]*(\([^)]*|[^;\n]*)")
});

/// `-m MODULE`, also behind other letters as in `-um`.
static MODULE_FLAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|\s)-[bBdEiIOPqsSuv]*m\s*["']?([\w.]+)"#));

/// `package.module:Class`.
static ENTRY_POINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|=)[\w.]+:[\w.]+$"));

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

fn is_small_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.len() <= MOST_SETTINGS_BYTES) && !is_source(path)
}

fn read(path: &Path) -> String {
    let bytes = joust_core::text::read_file(path, MOST_BYTES_READ).unwrap_or_default();
    String::from_utf8_lossy(joust_core::text::unmarked(&bytes)).replace('\r', "")
}

/// Each module's path within the folder that it is imported from, and its whole path. `named` are
/// the files that the command names, which are not given again. The values of its `options` may name
/// modules too. `layout` is told where they were sought.
pub(super) fn modules(
    program: &Program,
    named: &[PathBuf],
    options: impl Iterator<Item = String>,
    layout: &mut Layout,
) -> Vec<(PathBuf, PathBuf)> {
    let mut walk = Walk { working_folder: canonical(&program.dir), ..Walk::default() };
    walk.seen.extend(named.iter().map(|path| canonical(path)));
    for script in named.iter().filter(|path| is_source(path)).map(|path| canonical(path)) {
        let folder = script.parent().unwrap_or(&script);
        walk.add_root(folder);
        walk.scan(&read(&script), folder);
    }
    if program.is_interpreter() {
        walk.follow_arguments(&program.arguments);
    }
    walk.follow_shell(&program.arguments.join(" "), &program.dir);
    // An interpreter may itself be a script, which only chooses among installed versions.
    let own = named.iter().filter(|&path| !(program.is_interpreter() && *path == program.path));
    walk.shell_scripts.extend(own.filter(|path| is_shell_script(path)).cloned());
    while let Some(script) = walk.shell_scripts.pop() {
        walk.follow_shell(&read(&script), script.parent().unwrap_or(&script));
    }
    let inherited = std::env::var_os("PYTHONPATH");
    let search_path = program.env.get("PYTHONPATH").map(Into::into).or(inherited);
    for folder in search_path.iter().flat_map(std::env::split_paths) {
        walk.add_root(&program.dir.join(folder));
    }
    walk.resolve();

    // A runner is told by its command, its environment or a file of settings which bot to load.
    let settings = named.iter().filter(|path| is_small_data(path)).map(|path| read(path));
    let texts = options.chain(program.env.values().cloned()).chain(settings);
    texts.for_each(|text| walk.note_names(&text));
    let is_installed_runner = program.is_interpreter()
        && name_of(&program.path).starts_with("py")
        && !walk.seen.iter().any(|path| *path != canonical(&program.path) && is_source(path));
    let is_installed_script = is_source(&program.path)
        && !program.is_interpreter()
        && program.arguments.iter().any(|argument| ENTRY_POINT.is_match(argument));
    if is_installed_runner || is_installed_script {
        walk.loads_by_name = true;
        walk.add_root(&program.dir);
    }
    walk.guess_loaded_modules();
    let modules = walk.modules();
    layout.targets.append(&mut walk.layout.targets);
    modules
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
    /// The shell scripts that are yet to be read.
    shell_scripts: Vec<PathBuf>,
    /// The folders that a shell has changed to.
    entered: Vec<PathBuf>,
    /// Whether any of the code loads modules by names that it works out.
    loads_by_name: bool,
    /// The words that the program is given, any of which may be such a name.
    names: BTreeSet<String>,
    /// The beginnings of such names, each with the folder of the code that has it.
    name_starts: BTreeSet<(PathBuf, String)>,
    /// The packages that such names may be in, likewise.
    packages: BTreeSet<(PathBuf, String)>,
    /// The strings of all the code, each with its folder.
    strings: BTreeSet<(PathBuf, String)>,
    layout: Layout,
}

impl Walk {
    /// Follows `python -c CODE` and `python FOLDER`.
    fn follow_arguments(&mut self, arguments: &[String]) {
        let folder = self.working_folder.clone();
        for (index, argument) in arguments.iter().enumerate() {
            match (argument.as_str(), arguments.get(index + 1)) {
                ("-m", _) => return,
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

    /// Follows the scripts and modules that a shell's commands name, as in `"$HERE"/bot.py`, from
    /// each folder that they change to, and with each that they put on `PYTHONPATH`.
    fn follow_shell(&mut self, commands: &str, folder: &Path) {
        let lines = commands.lines().filter(|line| !line.trim_start().starts_with('#'));
        for command in lines.flat_map(|line| line.split([';', '&', '|'])) {
            self.note_names(command);
            let words = command.split([' ', '\t', '"', '\'', '(', ')', '}', '=', ':']);
            let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
            let changes_folder = words.iter().any(|word| ["cd", "pushd", "-C"].contains(word));
            let places = words.iter().flat_map(|&word| {
                self.places(word, folder).into_iter().map(move |path| (word, path))
            });
            for (word, path) in Vec::from_iter(places) {
                // Any other word names an installed program.
                let is_local = is_python(word)
                    || word.ends_with(".sh")
                    || word.contains('/') && path != Path::new(word);
                if path.is_dir() && changes_folder && !self.entered.contains(&canonical(&path)) {
                    self.entered.push(canonical(&path));
                } else if path.is_dir() && words.contains(&"PYTHONPATH") {
                    self.add_root(&path);
                } else if is_local && path.is_file() && (is_source(&path) || is_shell_script(&path))
                {
                    self.layout.note(&path);
                    let script = canonical(&path);
                    let home = script.parent().unwrap_or(&script);
                    if is_source(&script) {
                        self.add_root(home);
                    }
                    self.add_file(script.clone(), home);
                }
            }
            // After a script, `-m` is that script's own flag.
            let Some(flag) = MODULE_FLAG.captures(command) else { continue };
            let before = &command[..flag.get(0).map_or(0, |whole| whole.start())];
            if !before.split([' ', '"', '\'']).any(is_python) {
                self.want(&format!("{}.__main__", &flag[1]));
                self.places(".", folder).iter().for_each(|root| self.add_root(root));
            }
        }
    }

    /// The paths that a word of a shell script in this folder may mean.
    fn places(&self, word: &str, folder: &Path) -> Vec<PathBuf> {
        // A variable at the start of a path most likely holds the script's own folder.
        let rest =
            word.split_once('/').filter(|(start, _)| start.is_empty() || start.contains('$'));
        let starts = [&*self.working_folder, folder].into_iter();
        let starts =
            starts.chain(self.entered.iter().rev().take(MOST_FOLDERS_TRIED).map(PathBuf::as_path));
        starts
            .map(|start| start.join(word))
            .chain(rest.map(|(_, rest)| folder.join(rest)))
            .collect()
    }

    fn add_root(&mut self, folder: &Path) {
        if folder.is_dir() {
            self.layout.note(folder);
        }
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
        self.note_loader(&code, &strings, folder);
        self.strings.extend(strings.iter().map(|text| (folder.to_owned(), text.clone())));
        if code.contains("__all__") && folder.join("__init__.py").is_file() {
            strings.iter().for_each(|name| self.import(".", name, folder));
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

    /// Looks for the pending modules, and for those that they import.
    fn resolve(&mut self) {
        while let Some((mut folder, module)) = self.pending.pop() {
            if module.contains('/') {
                continue;
            }
            // Importing a module also runs each package on the way to it.
            for part in module.split('.').filter(|part| !part.is_empty()) {
                self.add_module(&folder, part);
                folder.push(part);
                self.add_module(&folder, "__init__");
                if !folder.is_dir() {
                    break;
                }
            }
        }
    }

    fn modules(&self) -> Vec<(PathBuf, PathBuf)> {
        let name = |path: &Path| {
            let within = self.roots.iter().find_map(|root| path.strip_prefix(root).ok());
            within.map_or_else(|| name_of(path).into(), Path::to_owned)
        };
        self.found.iter().map(|path| (name(path), path.clone())).collect()
    }

    /// The compiled modules `NAME.TAG.so` of a folder.
    fn libraries_named(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let libraries = self.libraries.entry(folder.to_owned()).or_insert_with(|| {
            let paths = list(folder).unwrap_or_default().into_iter();
            paths.filter(|path| path.extension().is_some_and(|it| it == "so")).collect()
        });
        let mut compiled = libraries.clone();
        compiled.retain(|path| name_of(path).split('.').next() == Some(name));
        compiled
    }

    /// Adds a module of a folder as source, as byte code, or compiled.
    fn add_module(&mut self, folder: &Path, name: &str) {
        let compiled = self.libraries_named(folder, name);
        let plain = ["py", "pyc"].map(|extension| folder.join(format!("{name}.{extension}")));
        self.layout.note(&plain[0]);
        for path in plain.into_iter().find(|path| path.is_file()).into_iter().chain(compiled) {
            self.add_file(path, folder);
        }
    }

    fn add_file(&mut self, path: PathBuf, folder: &Path) {
        if path.is_file() && self.seen.insert(canonical(&path)) {
            if is_source(&path) {
                self.scan(&read(&path), folder);
            } else if is_shell_script(&path) {
                self.shell_scripts.push(path.clone());
            }
            self.found.push(path);
        }
    }
}
