//! Which files make an engine or a rules program what it is, and which ones it only writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use joust_core::{Invalid, Options};

use super::imports;
use crate::config::spec::contest::canonical;
use crate::config::spec::folder::{list, name_of};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Engine, Files, Layout, LeftOut, Program, Role};
use crate::store;
use crate::system::files::{begins_with, path_text};
use crate::system::hash::{FileVersion, hashed};

const MOST_FILES: usize = 10_000;
const LOG_EXTENSIONS: [&str; 7] = ["log", "txt", "out", "old", "csv", "json", "jsonl"];

/// The places that an engine's files are looked for in.
pub(super) struct Search {
    node: Node,
    /// It has been located. A built-in bot has none.
    program: Option<Program>,
    /// An entrant's own folder.
    folder: Option<PathBuf>,
    /// Whether it plays in a sandbox, where it can write none of its files.
    is_confined: bool,
    /// What it has been seen to write.
    written: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) files: Files,
    pub(super) left_out: LeftOut,
    pub(super) layout: Layout,
    /// Those of the files that may yet turn out to be written by the program.
    data: BTreeMap<PathBuf, FileVersion>,
    /// The files and folders that are left out, without links.
    outputs: Vec<PathBuf>,
}

impl Search {
    pub(super) fn new(node: &Node, program: Option<&Program>) -> Self {
        Self {
            node: node.clone(),
            program: program.cloned(),
            folder: None,
            is_confined: false,
            written: Vec::new(),
        }
    }

    pub(super) fn with_folder(self, folder: Option<&Path>, is_confined: bool) -> Self {
        Self { folder: folder.map(Path::to_owned), is_confined, ..self }
    }

    /// Finds and hashes the files.
    pub(super) fn run(&self) -> Result<Found> {
        let mut found = Found::default();
        let declared = self.node.each("writes").iter().map(|given| self.path_of(given));
        let outputs = declared.chain(self.written.iter().cloned());
        found.outputs = outputs.map(|path| resolved(&path)).collect();
        if let Some(program) = &self.program {
            self.add_program(program, &mut found)?;
        }
        if let Some(folder) = &self.folder {
            self.add_folder(folder, Path::new(""), &mut found)
                .map_err(|error| self.node.refuse(error))?;
        }
        for given in self.node.each("files") {
            self.add_listed(given, &mut found).map_err(|error| given.refuse(error))?;
        }
        // An entrant's sources stand for what is built from them, which need not be the same twice.
        let built = self.program.as_ref().filter(|program| !program.build.is_empty());
        if let Some(built) = built.and_then(|program| program.tree.as_ref()) {
            found.files.retain(|_, file| !file.path.starts_with(built));
        }
        // Only the program itself adds to a checkout.
        if let Some(build) = self.program.as_ref().and_then(|program| program.git.as_ref()) {
            found.layout.targets.retain(|path, _| !path.starts_with(&build.checkout));
            found.layout.folders.retain(|(top, ..)| !top.starts_with(&build.checkout));
        }
        // A name may suggest an output, though the file counts for a better reason.
        let counted: BTreeSet<_> = found.files.values().map(|file| canonical(&file.path)).collect();
        let outputs = found.outputs.iter().filter(|&path| !counted.contains(path));
        found.left_out.outputs = outputs.map(|path| path_text(path)).collect();
        Ok(found)
    }

    /// Finds the files of a program that `start` starts and ends, without those that it writes
    /// meanwhile. Something else may have written a file, so a second start must write it again.
    pub(super) fn run_around<T>(
        mut self,
        mut start: impl FnMut() -> Result<T>,
    ) -> Result<(T, Found)> {
        let before = self.run()?;
        let started = start()?;
        let after = self.run()?;
        let written_once = after.written_since(&before);
        if written_once.is_empty() {
            return Ok((started, after));
        }
        drop(started);
        let started = start()?;
        let written_again = self.run()?.written_since(&after);
        self.written = written_once.intersection(&written_again).cloned().collect();
        Ok((started, self.run()?))
    }

    /// The path of an entry of `files` or `writes`.
    fn path_of(&self, given: &Node) -> PathBuf {
        let tree = self.program.as_ref().and_then(|program| program.tree.as_deref());
        tree.unwrap_or(given.folder()).join(given.string())
    }

    /// Adds the executable, the files that arguments and options name, and the modules of scripts.
    fn add_program(&self, program: &Program, found: &mut Found) -> Result<()> {
        let command = self.node.each("command");
        let refuse = |error| command[0].refuse(error);
        found.add(Engine::PROGRAM_ROLE.to_owned(), &program.path).map_err(refuse)?;

        found.layout.note(&program.dir);

        let mut named = Vec::new();
        let options: Options = self.node.values("options").collect();
        for slot in 0..MOST_FILES {
            let count = named.len();
            let arguments = program.in_slot(slot, &options).arguments_with(&options);
            for ((index, given), text) in command.iter().enumerate().skip(1).zip(arguments) {
                if slot > 0 && !given.string().contains("{slot}") {
                    continue;
                }
                if let Some((flag, value)) = text.split_once('=') {
                    named.push((Role::Value.of(index), given, flag.to_owned(), value.to_owned()));
                }
                let role = if text == given.string() { Role::Argument } else { Role::Value };
                named.push((role.of(index), given, String::new(), text));
            }
            if !named[count..].iter().any(|(.., text)| program.dir.join(text).is_file()) {
                break;
            }
        }
        for given in self.node.each("options") {
            named.push((Engine::file_role(&given.key), given, given.key.clone(), given.string()));
        }
        let logs = named.iter().filter(|(_, _, key, _)| is_log_key(key));
        found.layout.logs = logs.map(|(.., text)| resolved(&program.dir.join(text))).collect();
        named.retain(|(.., text)| program.dir.join(text).is_file());
        // An entrant can name a file of any size that is not its own.
        if let Some(folder) = self.folder.as_deref().filter(|_| self.is_confined).map(canonical) {
            named.retain(|(.., text)| canonical(&program.dir.join(text)).starts_with(&folder));
        }
        for (role, given, key, text) in named {
            let path = program.dir.join(text);
            let is_interpreted = program.is_interpreter() && role == Role::Argument.of(1);
            // To write in its whole working folder does not mean to write all that it is given.
            let (real, dir) = (canonical(&path), canonical(&program.dir));
            let is_output =
                found.outputs.iter().any(|it| real.starts_with(it) && !dir.starts_with(it));
            let added = if is_script(&path) || is_interpreted {
                found.add(role, &path)
            } else if is_log_key(&key) || is_log(&path) || is_output {
                found.leave_out(&path);
                Ok(())
            } else {
                found.add_data(role, &path)
            };
            added.map_err(|error| given.refuse(error))?;
        }

        let named: Vec<_> = found.files.values().map(|file| file.path.clone()).collect();
        for (name, path) in imports::modules(program, &named, &mut found.layout) {
            found.add(Role::Module.of(path_text(&name)), &path).map_err(refuse)?;
        }
        Ok(())
    }

    /// Adds a file or a folder that `files` names.
    fn add_listed(&self, given: &Node, found: &mut Found) -> Result<(), Invalid> {
        let path = self.path_of(given);
        let text = given.string();
        let parts = Path::new(&text).components();
        let name: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
        if path.is_dir() {
            return self.add_folder(&path, &name, found);
        }
        found.data.retain(|data, _| canonical(data) != canonical(&path));
        found.add(Role::File.of(path_text(&name)), &path)
    }

    /// Adds all that is in a folder, with roles that begin with `name`.
    fn add_folder(&self, folder: &Path, name: &Path, found: &mut Found) -> Result<(), Invalid> {
        let program = self.program.as_ref().map(|program| canonical(&program.path));
        let top = canonical(folder);
        let mut pending = vec![folder.to_owned()];
        let mut seen = 0;
        found.layout.note(folder);
        while let Some(inner) = pending.pop() {
            let paths = list(&inner).map_err(|cause| {
                Invalid::new(format!("cannot read the folder: {cause}")).in_file(&inner)
            })?;
            seen += paths.len();
            if seen > MOST_FILES {
                let reason = format!("the folder is over the limit of {MOST_FILES} files");
                return Err(Invalid::new(reason).in_file(folder));
            }
            found.layout.folders.push((folder.to_owned(), inner, paths.clone()));
            for path in paths {
                let relative = path.strip_prefix(folder).unwrap_or(&path);
                let real = canonical(&path);
                let leads_back = path.is_symlink()
                    && path.ancestors().skip(1).any(|above| canonical(above) == real);
                let is_unreadable = self.is_confined && !real.starts_with(&top);
                if is_bookkeeping(&path) || leads_back || is_unreadable {
                    continue;
                }
                let is_output = is_log_in_folder(relative, &path) || found.is_output(&path);
                if is_tagged_cache(&path) || is_output && !self.is_confined {
                    found.leave_out(&path);
                } else if path.is_dir() {
                    pending.push(path);
                } else if path.is_file() && Some(real) != program {
                    let role = Role::File.of(path_text(&name.join(relative)));
                    if is_script(&path) {
                        found.add(role, &path)?;
                    } else {
                        found.add_data(role, &path)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Found {
    fn add(&mut self, mut role: String, path: &Path) -> Result<(), Invalid> {
        let file = hashed(path)?;
        self.layout.note(&file.path);
        // Files of one name may come from two folders.
        while self.files.get(&role).is_some_and(|it| canonical(&it.path) != canonical(path)) {
            role += "'";
        }
        self.files.insert(role, file);
        Ok(())
    }

    fn add_data(&mut self, role: String, path: &Path) -> Result<(), Invalid> {
        self.data.extend(path.metadata().map(|it| (path.to_owned(), FileVersion::of(&it))));
        self.add(role, path)
    }

    fn leave_out(&mut self, path: &Path) {
        if !self.is_output(path) {
            self.outputs.push(canonical(path));
        }
    }

    fn is_output(&self, path: &Path) -> bool {
        let path = canonical(path);
        self.outputs.iter().any(|output| path.starts_with(output))
    }

    fn written_since(&self, earlier: &Self) -> BTreeSet<PathBuf> {
        let changed = self.data.iter().filter(|&(path, now)| earlier.data.get(path) != Some(now));
        changed.map(|(path, _)| path.clone()).collect()
    }
}

/// The whole path without links, also of a file that is yet to be written.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let from = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(from).unwrap_or_else(|| path.clone())
}

pub(super) fn is_script(path: &Path) -> bool {
    imports::is_source(path) || begins_with(path, b"#!")
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

/// Whether an option or a flag asks for a log, as `Debug Log File` does and `log_weights` does not.
fn is_log_key(key: &str) -> bool {
    let words = words(key);
    let subject = words.iter().rfind(|word| !matches!(&***word, "file" | "name" | "path" | "to"));
    subject.is_some_and(|word| word == "log" || word == "logfile")
}

/// Whether a name is that of a log, as `bot.log.1` and `bot_log.txt` are and `log_reg.txt` is not.
fn is_log(path: &Path) -> bool {
    let mut words = words(&name_of(path));
    if words.len() > 1 && path.extension().is_some() {
        words.pop_if(|extension| extension != "log" && LOG_EXTENSIONS.contains(&&**extension));
    }
    words.last().is_some_and(|word| word == "log" || word == "logfile") && !is_script(path)
}

/// In a folder named `logs`, any text is a log, but a saved model is not.
pub(super) fn is_log_in_folder(relative: &Path, path: &Path) -> bool {
    let mut folders = relative.ancestors().skip(1).map(|folder| name_of(folder).to_lowercase());
    let is_text = path.extension().is_some_and(|own| LOG_EXTENSIONS.iter().any(|it| own == *it));
    path.is_file() && (is_log(path) || is_text && folders.any(|it| it == "log" || it == "logs"))
}

/// Whether Python, git, a file manager or joust itself keeps this, so that no program is made of it.
pub(super) fn is_bookkeeping(path: &Path) -> bool {
    let kept = ["__pycache__", ".pytest_cache", ".mypy_cache", ".git", ".DS_Store"];
    let is_a_run = || [store::FILE_NAME, "joust.log"].iter().all(|file| path.join(file).is_file());
    kept.contains(&&*name_of(path)) || is_a_run()
}

/// Whether the tool that made a folder has marked it as one that can be made again.
pub(super) fn is_tagged_cache(path: &Path) -> bool {
    path.join("CACHEDIR.TAG").is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_of_a_log_is_taken_for_one() {
        for name in ["a.log", "A.LOG.1", "log", "log.txt", "log-2.txt", "bot_log.csv", "a.log.old"]
        {
            assert!(is_log(Path::new(name)), "{name}");
        }
        for name in ["log.py", "log_reg.txt", "catalog.txt", "log.bin", "log_reg", "txt"] {
            assert!(!is_log(Path::new(name)), "{name}");
        }
        assert!(["Debug Log File", "LogFile", "--log", "log_path"].into_iter().all(is_log_key));
        assert!(!["log_weights", "EvalFile", "Dialog", ""].into_iter().any(is_log_key));
    }
}
