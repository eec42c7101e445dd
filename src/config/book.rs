//! `[openings]`: reading and checking a book.

use std::collections::HashSet;
use std::path::Path;

use joust_core::archive::{BadRecords, Entry, Reading, Skipped, files_at};
use joust_core::erased::{GameInfo, Rules};
use joust_core::text::unknown;
use joust_core::{FormatInfo, Invalid, Opening, Seed};
use rand::seq::SliceRandom;

use super::node::Node;
use super::source::Source;
use crate::error::Result;
use crate::plan::{Book, IndexedBook, Openings, Plan, checked_opening, defaults};
use crate::system::hash::Hasher;

const MAX_BOOK_BYTES: u64 = 1 << 30;
/// In place of a file, this plays every game from the standard start.
const NO_BOOK: &str = "none";

pub(super) fn read(
    root: &Node,
    rules: &dyn Rules,
    seed: Seed,
    notes: &mut Vec<String>,
) -> Result<(Book, Openings)> {
    let seed = seed.labelled("openings");
    let shuffled =
        root.text("openings.order").as_deref().unwrap_or(defaults::OPENING_ORDER) == "random";
    let plies = root.count("openings.plies").map_or(usize::MAX, |plies| plies as usize);
    let file = root.get("openings.file");
    let offset = root.count("openings.start").map_or(0, |start| start - 1);
    let described =
        Openings { file: file.map(Node::string), shuffled, offset, ..Openings::default() };
    if let Some(mut book) = file.and_then(|file| index(root, file, rules.info(), plies)) {
        book.skips_invalid = root.flag("openings.skip_invalid") == Some(true);
        arrange(&mut book.lines, &described, seed);
        let (count, sha256) = (Some(book.lines.len() as u64), book.sha256.clone());
        return Ok((
            Book::Indexed(book.into()),
            Openings { count, sha256, indexed: true, ..described },
        ));
    }
    let mut openings = match file {
        Some(file) if file.string().eq_ignore_ascii_case(NO_BOOK) && !file.path().is_file() => {
            vec![rules.opening_from(Opening::default())?]
        }
        Some(file) => from_records(root, file, rules, plies, notes)?,
        None if rules.deal(seed).is_some() => {
            if offset > 0 {
                return Err(root.refuse_at(
                    "openings.start",
                    "`start` needs a book, and these openings are dealt",
                ));
            }
            return Ok((Book::Dealt(seed), described));
        }
        None => rules.book(),
    };
    openings.iter_mut().for_each(|opening| opening.moves.truncate(plies));

    let listed = openings.len();
    let mut hasher = Hasher::new();
    let mut seen = HashSet::new();
    let keeps_repeats = root.flag("openings.keep_repeats") == Some(true);
    openings.retain(|opening| {
        let line =
            format!("{} | {}\n", opening.start.as_deref().unwrap_or(""), opening.moves.join(" "));
        let digest = Hasher::digest(line.as_bytes());
        (keeps_repeats || seen.insert(digest)).then(|| hasher.update(&digest)).is_some()
    });
    if openings.is_empty() {
        return Err(file.unwrap_or(root).refuse("the book holds no openings"));
    }
    if file.is_some() && openings.len() < listed {
        notes.push(format!(
            "the book repeats {} of its {listed} openings; each is used once",
            listed - openings.len()
        ));
    }
    arrange(&mut openings, &described, seed);
    let (count, sha256) = (Some(openings.len() as u64), hasher.finish());
    Ok((Book::Listed(openings.into()), Openings { count, sha256, ..described }))
}

/// Puts a book into the order of play.
fn arrange<T>(openings: &mut [T], described: &Openings, seed: Seed) {
    if described.shuffled {
        openings.shuffle(&mut seed.generator());
    }
    openings.rotate_left((described.offset % openings.len() as u64) as usize);
}

/// `None` for a book that is to be read whole, which also tells what is wrong with its file.
fn index(root: &Node, file: &Node, game: &GameInfo, plies: usize) -> Option<IndexedBook> {
    let path = file.path();
    let name = root.text("openings.format").or_else(|| Some(format_of(&path, game)?.to_owned()));
    let is_named = |format: &&FormatInfo| {
        name.as_ref().is_none_or(|name| format.name.eq_ignore_ascii_case(name))
    };
    let format = game.formats.iter().find(is_named).filter(|format| format.by_line)?;
    let is_plain = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BOOK_BYTES);
    let is_wanted = root.flag("openings.index") != Some(false);
    (is_plain && is_wanted).then(|| IndexedBook::new(&path, format.name, plies).ok()?)?
}

impl Plan {
    /// Reads an indexed book whole, as a stored run may have done.
    pub(crate) fn read_book_whole(&mut self) -> Result<()> {
        let (Book::Indexed(book), own) = (&self.book, &self.definition.openings) else {
            return Ok(());
        };
        let order = if own.shuffled { "random" } else { "sequential" };
        let (file, format, skips_invalid) =
            (book.path.to_string_lossy().into_owned(), book.format, book.skips_invalid);
        let (plies, start) = (book.plies.min(u32::MAX as usize) as i64, own.offset as i64 + 1);
        let table = toml::toml! {
            [openings]
            index = false
            skip_invalid = skips_invalid
            file = file
            format = format
            order = order
            plies = plies
            start = start
        };
        let root = Node::parse(Source {
            label: None,
            text: table.to_string(),
            folder: Default::default(),
        })?;
        let (book, openings) = read(&root, &*self.rules, self.definition.seed, &mut self.notes)?;
        self.definition.openings = Openings { file: own.file.clone(), ..openings };
        self.book = book;
        Ok(())
    }
}

fn from_records(
    root: &Node,
    file: &Node,
    rules: &dyn Rules,
    plies: usize,
    notes: &mut Vec<String>,
) -> Result<Vec<Opening>> {
    let (path, info) = (file.path(), rules.info());
    let Some(default) = info.formats.first() else {
        return Err(file.refuse(format!("{} has no book format", info.name)));
    };
    if let Err(cause) = path.metadata() {
        let error = Invalid::new(format!("cannot read the file: {cause}"));
        return Err(file.refuse(error.in_file(&path)));
    }
    let chosen = root.get("openings.format").map(|node| named_format(node, info)).transpose()?;
    let extensions = match chosen {
        Some(format) => format.extensions.to_vec(),
        None => record_extensions(&path, &info.formats)?,
    };
    let is_strict = root.flag("openings.skip_invalid") != Some(true);
    let mut skipped = Skipped::new(if is_strict { BadRecords::Refuse } else { BadRecords::Skip });
    let (mut openings, mut doubts, mut first_doubt) = (Vec::new(), 0, None);
    skipped.read_files(&path, &extensions, MAX_BOOK_BYTES, |path, bytes, skip| {
        let format = chosen.map(|format| format.name).or_else(|| format_of(path, info));
        let reading = Reading::openings(plies);
        rules.read_entries(format.unwrap_or(default.name), bytes, reading, &mut |entry| {
            if let Ok(Entry { place, warning: Some(warning), .. }) = &entry {
                first_doubt.get_or_insert_with(|| Invalid::new(warning).at(*place).in_file(path));
                doubts += 1;
            }
            let read = entry.and_then(|entry| checked_opening(rules, entry));
            read.map(|opening| openings.push(opening)).or_else(&mut *skip).map_err(|mut error| {
                error.reason +=
                    "; to leave out such records, set `skip_invalid = true` under [openings]";
                error
            })
        })
    })?;
    notes.extend(first_doubt.map(|doubt| match doubts {
        1 => doubt.to_string(),
        _ => format!("{doubt} (and so in {} more records)", doubts - 1),
    }));
    if skipped.count() > 0 && openings.is_empty() {
        return Err(file.refuse(format!("the book holds no openings; {skipped}")));
    }
    notes.extend((skipped.count() > 0).then(|| format!("in the book, {skipped}")));
    Ok(openings)
}

fn named_format<'a>(node: &Node, game: &'a GameInfo) -> Result<&'a FormatInfo> {
    let (name, formats) = (node.string(), &game.formats);
    let found = formats.iter().find(|format| format.name.eq_ignore_ascii_case(&name));
    found.ok_or_else(|| {
        node.refuse(unknown("format", &name, formats.iter().map(|format| format.name)))
    })
}

/// The extensions of the records in a folder. Beside files of another format, a `.txt` is a note.
fn record_extensions(folder: &Path, formats: &[FormatInfo]) -> Result<Vec<&'static str>> {
    let all: Vec<&str> = formats.iter().flat_map(|format| format.extensions).copied().collect();
    let specific: Vec<&str> = all.iter().copied().filter(|&extension| extension != "txt").collect();
    Ok(if files_at(folder, &specific)?.is_empty() { all } else { specific })
}

/// The game's format for files with this one's extension.
pub(crate) fn format_of(path: &Path, game: &GameInfo) -> Option<&'static str> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    game.formats
        .iter()
        .find(|format| format.extensions.contains(&&*extension))
        .map(|format| format.name)
}
