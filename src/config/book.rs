//! `[openings]`: reading and checking a book.

use std::collections::HashSet;
use std::path::Path;

use joust_core::erased::Rules;
use joust_core::text::read_file;
use joust_core::{Detail, GameRecord, Invalid, Opening, Phase, Seed, Turn};
use rand::seq::SliceRandom;
use sha2::{Digest, Sha256};

use super::node::Node;
use crate::error::{Error, Result};
use crate::plan::{Book, Openings, defaults};

const MAX_BOOK_BYTES: u64 = 1 << 30;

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
        Some(file) => from_file(file, root.get("openings.format"), rules, plies)?,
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

fn from_file(
    file: &Node,
    format: Option<&Node>,
    rules: &dyn Rules,
    plies: usize,
) -> Result<Vec<Opening>> {
    let (path, info) = (file.path(), rules.info());
    let Some(default) = info.formats.first() else {
        return Err(file.refuse(format!("{} has no book format", info.name)));
    };
    let format = match format {
        Some(node) => {
            let mut names = info.formats.iter().map(|format| format.name);
            let unknown = joust_core::text::unknown("format", &node.string(), names.clone());
            names
                .find(|name| name.eq_ignore_ascii_case(&node.string()))
                .ok_or_else(|| node.refuse(unknown))?
        }
        None => format_of(&path, rules.info()).unwrap_or(default.name),
    };
    let bytes = read_file(&path, MAX_BOOK_BYTES).map_err(|error| file.refuse(error))?;
    let mut openings = Vec::new();
    let mut take = |place, record: GameRecord| {
        let moves = record.moves.into_iter().take(plies).map(|mv| mv.text).collect();
        let recorded = Opening { start: record.start, moves };
        let opening = rules.opening_from(recorded).map_err(|error| error.at(place))?;
        let board = rules.open(&opening).map_err(|error| error.at(place))?;
        if matches!(board.turn(), Turn::Over(_)) || board.phase() != Phase::Play {
            let advice = "to use the beginnings of whole games, set `plies` under [openings]";
            return Err(Invalid::new(format!("this game is already over; {advice}")).at(place));
        }
        openings.push(opening);
        Ok(())
    };
    let read = rules.read(format, &bytes, Detail::Moves, &mut take);
    read.map_err(|error| Error::from(error.in_file(&path)))?;
    Ok(openings)
}

/// The game's format for files with this one's extension.
pub(crate) fn format_of(path: &Path, game: &joust_core::erased::GameInfo) -> Option<&'static str> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    game.formats
        .iter()
        .find(|format| format.extensions.contains(&&*extension))
        .map(|format| format.name)
}
