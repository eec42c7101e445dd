//! Which files make an engine or a rules program what it is, and which ones it only writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use joust_core::Invalid;

use super::imports;
use super::layout::mark_filled_places;
use super::mentions::{self, Mention, survey};
use super::outputs::{
    has_extension, holds_only_records, is_bookkeeping, is_log, is_log_in_folder, is_log_key,
    is_output_key, is_tagged_cache, mark_of,
};
use crate::config::spec::contest::canonical;
use crate::config::spec::folder::{list, name_of};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Engine, Files, Layout, LeftOut, Program, Role};
use crate::system::files::{begins_with, path_text};
use crate::system::hash::{FileVersion, hashed};

const MOST_FILES: usize = 10_000;
/// What an interpreter loads from a folder that it is given, as in `java -cp .` or `node .`.
const CODE_EXTENSIONS: [&str; 4] = ["class", "js", "mjs", "so"];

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
            self.add_folder(folder, &|relative| Role::File.of(path_text(relative)), &mut found)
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
        self.program.iter().for_each(|program| mark_filled_places(program, &before.layout));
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

    /// Adds the executable, what arguments, options and variables name, and the modules of scripts.
    fn add_program(&self, program: &Program, found: &mut Found) -> Result<()> {
        let refuse = |error| self.node.each("command")[0].refuse(error);
        found.add(Engine::PROGRAM_ROLE.to_owned(), &program.path).map_err(refuse)?;
        found.layout.note(&program.dir);

        let mut mentions = mentions::of(&self.node, program);
        let path_of = |mention: &Mention| program.dir.join(&mention.text);
        let logs = mentions.iter().filter(|it| is_log_key(&it.key));
        found.layout.logs = logs.map(|it| resolved(&path_of(it))).collect();
        // An entrant can name a file of any size that is not its own.
        if let Some(folder) = self.folder.as_deref().filter(|_| self.is_confined).map(canonical) {
            mentions.retain(|it| canonical(&path_of(it)).starts_with(&folder));
        }
        let (files, others): (Vec<_>, _) = mentions.iter().partition(|it| path_of(it).is_file());
        for mention in files {
            found.add_named_file(program, mention).map_err(|error| mention.given.refuse(error))?;
        }

        let named: Vec<_> = found.files.values().map(|file| file.path.clone()).collect();
        let options = self.node.each("options").iter().map(Node::string);
        for (name, path) in imports::modules(program, &named, options, &mut found.layout) {
            found.add(Role::Module.of(path_text(&name)), &path).map_err(refuse)?;
        }
        for mention in others {
            if self.add_named_folder(program, mention, found).is_err() {
                found.left_out.unread.push(path_text(&resolved(&path_of(mention))));
            }
        }
        Ok(())
    }

    /// Adds what is in a folder that the program is given, unless it writes there. It is an error
    /// if the folder cannot be read, or would take long to.
    fn add_named_folder(
        &self,
        program: &Program,
        mention: &Mention,
        found: &mut Found,
    ) -> Result<(), Invalid> {
        let path = program.dir.join(&mention.text);
        let real = resolved(&path);
        let checkout = program.git.as_ref().map(|build| &build.checkout);
        let mut counted_whole = self.folder.iter().chain(checkout);
        // Of the package in `python -m bot`, only what is imported counts.
        let is_package = mention.flag.ends_with('m') && path.join("__main__.py").is_file();
        if is_package || counted_whole.any(|whole| real.starts_with(canonical(whole))) {
            return Ok(());
        }
        let role =
            |relative: &Path| Role::Within.of(format!("{}: {}", mention.role, path_text(relative)));
        // The working folder holds much else, such as the runs and the other engines.
        if canonical(&program.dir).starts_with(&real) {
            let mut code = list(&path).unwrap_or_default();
            code.retain(|file| has_extension(file, &CODE_EXTENSIONS));
            return code.iter().try_for_each(|it| found.add(role(name_of(it).as_ref()), it));
        }
        let is_variable = Role::Variable.is_kind_of(&mention.role);
        if !path.is_dir() {
            // There may be thousands of numbers, and each place is looked at for each pair.
            if mention.text.parse::<f64>().is_err() {
                found.layout.empty_places.insert((real, is_variable));
            }
            return Ok(());
        }
        let is_called_output = is_output_key(&mention.key) || is_output_key(&mention.flag);
        if is_called_output || found.writes_to(program, &path) || mark_of(program, &real).exists() {
            found.leave_out(&path);
            return Ok(());
        }
        let files = survey(&path).ok_or_else(|| Invalid::new("the folder is too large"))?;
        if files.iter().all(|file| is_log(file)) {
            found.layout.empty_places.insert((real, false));
        } else if holds_only_records(&path, &files) {
            found.leave_out(&path);
        } else {
            self.add_folder(&path, &role, found)?;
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
            let role = |relative: &Path| Role::File.of(path_text(&name.join(relative)));
            return self.add_folder(&path, &role, found);
        }
        found.data.retain(|data, _| canonical(data) != canonical(&path));
        found.add(Role::File.of(path_text(&name)), &path)
    }

    /// Adds all that is in a folder, with the `role` for each path within it.
    fn add_folder(
        &self,
        folder: &Path,
        role: &dyn Fn(&Path) -> String,
        found: &mut Found,
    ) -> Result<(), Invalid> {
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
                    let role = role(relative);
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
    fn add_named_file(&mut self, program: &Program, mention: &Mention) -> Result<(), Invalid> {
        let Mention { role, key, text, .. } = mention;
        let path = program.dir.join(text);
        let is_interpreted = program.is_interpreter() && *role == Role::Argument.of(1);
        if is_script(&path) || is_interpreted {
            return self.add(role.clone(), &path);
        }
        let is_output_variable = Role::Variable.is_kind_of(role)
            && (is_output_key(key) || mark_of(program, &canonical(&path)).exists());
        if is_log_key(key) || is_log(&path) || is_output_variable || self.writes_to(program, &path)
        {
            self.leave_out(&path);
            return Ok(());
        }
        self.add_data(role.clone(), &path)
    }

    /// To write in its whole working folder does not mean to write all that a program is given.
    fn writes_to(&self, program: &Program, path: &Path) -> bool {
        let (real, dir) = (canonical(path), canonical(&program.dir));
        self.outputs.iter().any(|output| real.starts_with(output) && !dir.starts_with(output))
    }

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
