//! `[openings]`: reading and checking a book.

use std::collections::HashSet;
use std::path::Path;

use joust_core::archive::{BadRecords, Entry, Reading, Skipped, files_at};
use joust_core::erased::{GameInfo, Rules};
use joust_core::text::unknown;
use joust_core::{FormatInfo, Invalid, Opening, Phase, Seed, Turn};
use rand::seq::SliceRandom;
use sha2::{Digest, Sha256};

use super::node::Node;
use crate::error::Result;
use crate::plan::{Book, Openings, defaults};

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
    let mut openings = match file {
        Some(file) if file.string().eq_ignore_ascii_case(NO_BOOK) && !file.path().is_file() => {
            vec![rules.opening_from(Opening::default())?]
        }
        Some(file) => from_records(root, file, rules, plies, notes)?,
        None if rules.deal(seed).is_some() => {
            let described = Openings { file: None, shuffled, count: None, sha256: String::new() };
            return Ok((Book::Dealt(seed), described));
        }
        None => rules.book(),
    };
    openings.iter_mut().for_each(|opening| opening.moves.truncate(plies));

    let listed = openings.len();
    let mut hasher = Sha256::new();
    let mut seen = HashSet::new();
    openings.retain(|opening| {
        let line =
            format!("{} | {}\n", opening.start.as_deref().unwrap_or(""), opening.moves.join(" "));
        let digest = Sha256::digest(line);
        seen.insert(digest).then(|| hasher.update(digest)).is_some()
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
    if shuffled {
        openings.shuffle(&mut seed.generator());
    }
    let (count, sha256) = (Some(openings.len() as u64), format!("{:x}", hasher.finalize()));
    Ok((
        Book::Listed(openings.into()),
        Openings { file: file.map(Node::string), shuffled, count, sha256 },
    ))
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
            let read = entry.and_then(|entry| opening(rules, entry));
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

fn opening(rules: &dyn Rules, Entry { place, record, .. }: Entry) -> Result<Opening, Invalid> {
    let moves = record.moves.into_iter().map(|mv| mv.text).collect();
    let opening = rules.opening_from(Opening { start: record.start, moves });
    let opening = opening.map_err(|error| error.at(place))?;
    let board = rules.open(&opening).map_err(|error| error.at(place))?;
    if matches!(board.turn(), Turn::Over(_)) || board.phase() != Phase::Play {
        let advice = "to use the beginnings of whole games, set `plies` under [openings]";
        return Err(Invalid::new(format!("this game is already over; {advice}")).at(place));
    }
    Ok(opening)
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
