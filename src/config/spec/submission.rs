//! What an entrant has handed in, and the keys that say how to build and start it.

use std::path::Path;

use glob::{MatchOptions, Pattern};
use joust_core::text::{printable, quoted};

use super::contest::{canonical, size};
use super::folder::{ENGINE_FILE, Entrant};
use super::inherit::inherit;
use super::play::is_refereed;
use crate::config::tree::{MAX_FILE_BYTES, Node, Source, keys};
use crate::error::{Error, Result};
use crate::plan::{Protocol, defaults};
use crate::system::files::path_text;
use crate::system::upload::{Upload, is_document, is_zip};

const PLACEHOLDER: &str = "{file}";
/// The stems of the file to start, where several fit a pattern.
const MAIN_STEMS: [&str; 2] = ["main", "bot"];
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// What the organiser accepts.
pub(super) struct Terms {
    most_bytes: u64,
    /// Each entry of `[contest.languages]`, in the order of the file.
    languages: Vec<(Pattern, Node)>,
    /// What an entrant speaks unless its language says. A referee's players speak only to it.
    protocol: Option<Protocol>,
}

pub(super) struct Submission {
    /// An `[[engine]]` table.
    pub(super) node: Node,
    /// Its files, unless it plays from where they lie.
    pub(super) upload: Option<Upload>,
}

impl Terms {
    /// The terms of a contest. Any other tournament has none.
    pub(super) fn read(root: &Node) -> Result<Option<Self>> {
        let Some(table) = root.get("contest") else { return Ok(None) };
        let mut languages = Vec::new();
        for language in table.each("languages") {
            let pattern = Pattern::new(&language.key).ok().filter(|_| !language.key.contains('/'));
            let reason = "this must be a pattern for a file's name, such as \"*.py\"";
            languages.push((pattern.ok_or_else(|| language.refuse_key(reason))?, language.clone()));
            if language.each("command").is_empty() {
                return Err(language.refuse_at("command", "a language needs a `command`"));
            }
        }
        let most_bytes = size(table, "size", defaults::CONTEST_SIZE, 1)?;
        let protocol = (!is_refereed(root)).then_some(Protocol::Jsonl);
        Ok(Some(Self { most_bytes, languages, protocol }))
    }

    /// Whether this can be an entrant, though it has no engine file in the usual place.
    pub(super) fn admit(&self, path: &Path) -> bool {
        if path.is_dir() {
            return !self.languages.is_empty() || path.join(ENGINE_FILE).is_file();
        }
        is_zip(path) || path.is_file() && self.languages.iter().any(|(it, _)| fits(it, path))
    }

    pub(super) fn submission(&self, entrant: &Entrant) -> Result<Submission> {
        let Entrant { listed, path } = entrant;
        let unusable = |cause| {
            let name = path_text(Path::new(path.file_name().unwrap_or_default()));
            Error::input(printable(&format!("{name} cannot be used: {cause}")))
        };
        if listed.get("from").is_some() && !path.is_dir() {
            return Ok(Submission { node: inherit(listed.clone(), None)?, upload: None });
        }
        let upload = self.open(path).map_err(unusable)?;
        if listed.get("from").is_some() {
            let node = inherit(listed.clone(), Some(&canonical(path)))?;
            return Ok(Submission { upload: node.get("build").map(|_| upload), node });
        }
        let mut node = match upload.read(ENGINE_FILE, MAX_FILE_BYTES).map_err(unusable)? {
            Some(bytes) => engine_file(&bytes)?,
            None => self.language_of(&upload)?,
        };
        listed.children().iter().for_each(|entry| node.put(entry.clone()));
        Ok(Submission { node, upload: Some(upload) })
    }

    fn open(&self, path: &Path) -> std::io::Result<Upload> {
        let upload = Upload::open(path, self.most_bytes)?;
        // Course sites put each archive into a folder of its own.
        let names = upload.names().filter(|name| !is_document(name));
        match &Vec::from_iter(names.map(|name| path.join(name)))[..] {
            [only] if path.is_dir() && is_zip(only) && !only.is_symlink() => self.open(only),
            _ => self.project_in(upload.tidied()),
        }
    }

    /// The folder of the outermost engine file, unless a source file lies further out.
    fn project_in(&self, upload: Upload) -> std::io::Result<Upload> {
        let depth = |name: &Path| name.iter().count();
        let is_source = |name: &&Path| self.languages.iter().any(|(it, _)| fits(it, name));
        let sources_depth = upload.names().find(is_source).map_or(usize::MAX, depth);
        let is_candidate =
            |name: &&Path| name.ends_with(ENGINE_FILE) && depth(name) <= sources_depth;
        match Vec::from_iter(upload.names().filter(is_candidate))[..] {
            [one, other, ..] if depth(one) == depth(other) => {
                let [one, other] = [one, other].map(path_text);
                Err(std::io::Error::other(format!("it has both {one} and {other}")))
            }
            [file, ..] => Ok(upload.within(file.parent().unwrap_or(file))),
            [] => Ok(upload),
        }
    }

    /// The table of the first language that one of the files is in.
    fn language_of(&self, upload: &Upload) -> Result<Node> {
        for (pattern, language) in &self.languages {
            let mut files = Vec::from_iter(upload.names().filter(|name| fits(pattern, name)));
            // Those in other folders are likely to be tests or earlier attempts.
            let Some(folder) = files.first().map(|file| file.parent()) else { continue };
            files.retain(|file| file.parent() == folder);
            // Its errors are the entrant's to read, and so must not quote the tournament file.
            let mut table = Node::from(language.clone().into_toml());
            fill_in(&mut table, "build", &files)?;
            fill_in(&mut table, "command", &files)?;
            if table.get("protocol").is_none() {
                table.set_optional("protocol", self.protocol.map(Protocol::name));
            }
            return Ok(table);
        }
        let is_archive =
            |name: &&Path| name.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
        if let Some(archive) = upload.names().find(is_archive) {
            let archive = quoted(&path_text(archive));
            let rule = "is unpacked only if it lies alone in a folder, and not inside another";
            return Err(Error::input(format!("it holds the archive {archive}, which {rule}")));
        }
        let patterns = Vec::from_iter(self.languages.iter().map(|(it, _)| quoted(it.as_str())));
        Err(Error::input(match patterns.join(" or ") {
            patterns if patterns.is_empty() => format!("it has no {ENGINE_FILE}"),
            patterns => format!("it has no {ENGINE_FILE}, and no file with a name like {patterns}"),
        }))
    }
}

fn fits(pattern: &Pattern, file: &Path) -> bool {
    pattern.matches_with(&file.file_name().unwrap_or_default().to_string_lossy(), MATCHING)
}

/// The keys of an engine file that is not yet on the disk by itself.
fn engine_file(bytes: &[u8]) -> Result<Node> {
    let mut node = Node::parse(Source::of_bytes(Path::new(ENGINE_FILE), bytes)?)?;
    keys::ENGINE.check(&mut node)?;
    if let Some(from) = node.get("from") {
        return Err(from.refuse_key("`from` works only in a folder that has this file at its top"));
    }
    // All of an entrant's files count anyway.
    node.remove("files");
    Ok(node)
}

/// Puts the files in for `{file}`. A build gets them all, and a command the main one.
fn fill_in(table: &mut Node, key: &str, files: &[&Path]) -> Result<()> {
    let mut words = Vec::new();
    for word in table.strings(key) {
        if word == PLACEHOLDER && key == "build" {
            words.extend(files.iter().map(|file| argument(file)));
        } else if word.contains(PLACEHOLDER) {
            words.push(word.replace(PLACEHOLDER, &argument(main_file(files)?)));
        } else {
            words.push(word);
        }
    }
    table.set_optional(key, table.get(key).map(|_| words));
    Ok(())
}

fn main_file<'a>(files: &[&'a Path]) -> Result<&'a Path> {
    let has_stem =
        |file: &Path, stem| file.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(stem));
    let named = MAIN_STEMS.iter().find_map(|stem| files.iter().find(|file| has_stem(file, stem)));
    match (files, named) {
        ([file], _) | (_, Some(file)) => Ok(file),
        _ => {
            let names =
                Vec::from_iter(files.iter().map(|file| quoted(&path_text(file)))).join(", ");
            let advice = "name that one `main` or `bot`, before its extension";
            Err(Error::input(format!("it is not clear which of {names} to start; {advice}")))
        }
    }
}

/// A file's path, in a form that no program takes for a flag.
fn argument(file: &Path) -> String {
    let text = path_text(file);
    if text.starts_with(['-', '@', '+']) { format!("./{text}") } else { text }
}
