//! The paths that a program's arguments, options and environment may name.

use std::path::{Path, PathBuf};

use joust_core::Options;

use super::outputs::{has_extension, is_bookkeeping, is_tagged_cache};
use crate::config::spec::folder::list;
use crate::config::tree::Node;
use crate::plan::{Engine, Program, Role};

const MOST_SLOTS: usize = 10_000;
/// A folder with more than this would slow down each launch and each pair.
const MOST_ENTRIES: usize = 1000;
const MOST_BYTES: u64 = 2 << 30;
const TABLEBASE_EXTENSIONS: [&str; 4] = ["rtbw", "rtbz", "cp4", "emd"];
/// Only what is started or imported from these folders counts.
const SEARCH_PATHS: [&str; 4] = ["PATH", "PYTHONPATH", "HOME", "VIRTUAL_ENV"];

/// A text that a program is given, and that may be a path from its folder.
pub(super) struct Mention<'a> {
    pub(super) role: String,
    pub(super) given: &'a Node,
    /// The name of its option or variable, or what stands before its `=`.
    pub(super) key: String,
    /// The argument before it, if that is a flag.
    pub(super) flag: String,
    pub(super) text: String,
}

pub(super) fn of<'a>(node: &'a Node, program: &Program) -> Vec<Mention<'a>> {
    let options: Options = node.values("options").collect();
    let mut all = Vec::new();
    for slot in 0..MOST_SLOTS {
        let mut own = in_slot(node, &program.in_slot(slot, &options), &options);
        own.retain(|it| slot == 0 || it.given.string().contains("{slot}"));
        let names_nothing = !own.iter().any(|it| program.dir.join(&it.text).exists());
        all.append(&mut own);
        if names_nothing {
            break;
        }
    }
    all.extend(node.each("options").iter().map(|given| Mention {
        role: Engine::file_role(&given.key),
        given,
        key: given.key.clone(),
        flag: String::new(),
        text: given.string(),
    }));
    let listed = Vec::from_iter(all.iter().flat_map(Mention::items));
    all.extend(listed);
    all.retain(|it| !it.text.is_empty() && !SEARCH_PATHS.contains(&it.key.as_str()));
    all
}

fn in_slot<'a>(node: &'a Node, program: &Program, options: &Options) -> Vec<Mention<'a>> {
    let mut all = Vec::new();
    let mut flag = String::new();
    let written = node.each("command").iter().enumerate().skip(1);
    for ((index, given), text) in written.zip(program.arguments_with(options)) {
        if let Some((key, value)) = text.split_once('=') {
            let role = Role::Value.of(index);
            all.push(Mention { role, given, key: key.into(), flag: "".into(), text: value.into() });
        }
        let role = if text == given.string() { Role::Argument } else { Role::Value }.of(index);
        let is_flag = text.starts_with('-') && !text.contains('=');
        let next_flag = if is_flag { text.clone() } else { String::new() };
        all.push(Mention { role, given, key: String::new(), flag, text });
        flag = next_flag;
    }
    all.extend(node.each("env").iter().map(|given| Mention {
        role: Role::Variable.of(&given.key),
        given,
        key: given.key.clone(),
        flag: String::new(),
        text: program.env.get(&given.key).cloned().unwrap_or_default(),
    }));
    all
}

impl Mention<'_> {
    /// Each item of a list such as `bot.jar:lib`.
    fn items(&self) -> Vec<Self> {
        if !self.text.contains(':') || self.key.is_empty() && self.text.contains('=') {
            return Vec::new();
        }
        let item = |(text, number): (&str, u32)| Self {
            role: Role::Within.of(format!("{}, item {number}", self.role)),
            given: self.given,
            key: self.key.clone(),
            flag: self.flag.clone(),
            text: text.to_owned(),
        };
        self.text.split(':').zip(1..).map(item).collect()
    }
}

/// The files below a folder, unless they are tablebases, too many or too large.
pub(super) fn survey(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = vec![folder.to_owned()];
    let mut entries = 0;
    let mut bytes = 0;
    while let Some(inner) = pending.pop() {
        for path in list(&inner).unwrap_or_default() {
            entries += 1;
            if path.is_file() {
                bytes += path.metadata().map_or(0, |it| it.len());
                files.push(path.clone());
            } else if !is_bookkeeping(&path) && !is_tagged_cache(&path) {
                pending.push(path.clone());
            }
            let is_tablebase = has_extension(&path, &TABLEBASE_EXTENSIONS);
            if entries > MOST_ENTRIES || bytes > MOST_BYTES || is_tablebase {
                return None;
            }
        }
    }
    Some(files)
}
