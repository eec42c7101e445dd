//! `[openings]`: reading and checking a book.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use joust_core::archive::{BadRecords, Entry, Reading, Skipped, files_at};
use joust_core::erased::{GameInfo, Rules};
use joust_core::text::unknown;
use joust_core::{FormatInfo, Invalid, Opening, Seed};

use crate::config::spec::engine::Entry as EngineEntry;
use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::plan::{
    Book, EngineKind, IndexedBook, Openings, Plan, Protocol, Seating, checked_opening, defaults,
};
use crate::referee::{JobOpening, open_table};
use crate::system::hash::Hasher;
use crate::system::words::counted;

const MAX_BOOK_BYTES: u64 = 1 << 30;
/// The openings on which random moves are tried before a run.
const OPENINGS_TRIED: u64 = 20;

pub(super) struct OpenedBook {
    pub(super) book: Book,
    /// What a run stores of it.
    pub(super) openings: Openings,
    pub(super) notes: Vec<String>,
}

/// Whether a `file` is the word `none`, which plays every game from the standard start.
pub(super) fn means_no_book(file: &Node) -> bool {
    file.string().eq_ignore_ascii_case("none") && !file.path().is_file()
}

/// Refuses a book that is missing or has an unknown format. This does not read it, since a rules
/// program is needed for that, and a pipe can be read only once.
pub(crate) fn check_file(root: &Node, game: &GameInfo) -> Result<()> {
    let Some(file) = root.get("openings.file").filter(|file| !means_no_book(file)) else {
        return Ok(());
    };
    if let Err(cause) = file.path().metadata() {
        let error = Invalid::new(format!("cannot read the file: {cause}"));
        return Err(file.refuse(error.in_file(&file.path())));
    }
    given_format(root, game).map(drop)
}

pub(super) fn read(root: &Node, rules: &dyn Rules, seed: Seed) -> Result<OpenedBook> {
    let order = root.text("openings.order");
    let plies = root.count("openings.plies").map_or(usize::MAX, |plies| plies as usize);
    let file = root.get("openings.file");
    let mut openings = Openings {
        file: file.map(Node::string),
        shuffled: order.as_deref().unwrap_or(defaults::OPENING_ORDER) == "random",
        seed: root.count("openings.seed").map(Seed),
        offset: root.count("openings.start").map_or(0, |start| start - 1),
        random_moves: root.count("openings.random_moves").unwrap_or(0),
        ..Openings::default()
    };
    let mut notes = Vec::new();
    if let Some(file) = file
        && let Some(mut book) = index(root, file, rules.info(), plies)?
    {
        book.skips_invalid = root.is_true("openings.skip_invalid");
        openings.arrange(&mut book.lines, seed);
        openings.count = Some(book.lines.len() as u64);
        openings.sha256.clone_from(&book.sha256);
        openings.indexed = true;
        return Ok(OpenedBook { book: Book::Indexed(book.into()), openings, notes });
    }
    let mut list = match file {
        Some(file) if means_no_book(file) => vec![rules.opening_from(Opening::default())?],
        Some(file) => from_records(root, file, rules, plies, &mut notes)?,
        None if rules.deal(seed).is_none() => rules.book(),
        None if openings.offset > 0 => {
            let reason = "`start` needs a book, but this game deals its openings at random";
            return Err(root.refuse_at("openings.start", reason));
        }
        None if openings.seed.is_some() => {
            let reason = "`seed` shuffles a book, but this game deals its openings at random";
            return Err(root.refuse_at("openings.seed", reason));
        }
        None => return Ok(OpenedBook { book: Book::Dealt(seed), openings, notes }),
    };
    if list.is_empty() {
        return Err(file.unwrap_or(root).refuse("the book holds no openings"));
    }
    list.iter_mut().for_each(|opening| opening.moves.truncate(plies));
    // Generated openings that were cut short would be neither balanced nor new.
    let generator = rules.opening_generator().filter(|it| file.is_none() && it.plies <= plies);
    openings.generator = generator.map(|generator| generator.version);
    let listed = list.len();
    openings.sha256 = hash_and_deduplicate(&mut list, root.is_true("openings.keep_repeats"));
    openings.count = Some(list.len() as u64);
    let repeats = listed - list.len();
    if file.is_some() && repeats > 0 {
        notes.push(format!(
            "the book repeats {repeats} of its {listed} openings; each is used once"
        ));
    }
    openings.arrange(&mut list, seed);
    Ok(OpenedBook { book: Book::Listed(list.into()), openings, notes })
}

/// Takes the repeats out of a list, unless they are wanted, and gives the hash of what remains.
fn hash_and_deduplicate(list: &mut Vec<Opening>, keeps_repeats: bool) -> String {
    let mut hasher = Hasher::new();
    let mut seen = HashSet::new();
    list.retain(|opening| {
        let line =
            format!("{} | {}\n", opening.start.as_deref().unwrap_or(""), opening.moves.join(" "));
        let digest = Hasher::digest(line.as_bytes());
        let is_kept = keeps_repeats || seen.insert(digest);
        if is_kept {
            hasher.update(&digest);
        }
        is_kept
    });
    hasher.finish()
}

/// Refuses an engine whose protocol cannot set up the book's positions.
pub(super) fn check_set_up(book: &Book, entry: &EngineEntry, rules: &dyn Rules) -> Result<()> {
    let lacks_set_up =
        |opening: &Opening| rules.gtp_extension().set_up(rules, opening.start.as_deref()).is_none();
    if let (EngineKind::Outside(program), Book::Listed(openings)) = (&entry.engine.kind, book)
        && program.protocol == Protocol::Gtp
        && program.notation.is_none()
        && openings.iter().any(lacks_set_up)
    {
        let reason =
            "GTP cannot set up this book's positions; use a book of moves from the standard start";
        return Err(entry.node.refuse_at("protocol", reason));
    }
    Ok(())
}

/// Refuses random moves that none of the first openings leaves room for.
pub(super) fn check_random_moves(root: &Node, plan: &Plan) -> Result<()> {
    let wanted = plan.definition.openings.random_moves;
    if wanted == 0 {
        return Ok(());
    }
    let mut table = open_table(plan, Arc::default());
    let mut most = 0;
    for opening in 0..OPENINGS_TRIED {
        let job = Job::trial(["", ""], Seating::Swap, plan.definition.seed.numbered(opening));
        let found = JobOpening::of(&Job { opening, ..job }, plan, &mut *table);
        let found = found.map_err(|error| Error::input(error.to_string()))?;
        if !found.is_short {
            return Ok(());
        }
        most = most.max(found.opening.moves.len() - plan.opening(opening)?.moves.len());
    }
    let reason = format!(
        "{} would end the game; the lines that were tried left room for at most {most}",
        counted(wanted, "random move")
    );
    Err(root.refuse_at("openings.random_moves", reason))
}

/// The index of a large book with an opening on each line. Any other book is read whole, which
/// also tells what is wrong with its file.
fn index(root: &Node, file: &Node, game: &GameInfo, plies: usize) -> Result<Option<IndexedBook>> {
    let path = file.path();
    let is_plain = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BOOK_BYTES);
    if !is_plain || root.flag("openings.index") == Some(false) {
        return Ok(None);
    }
    let format = given_format(root, game)?.or(format_of(&path, game)).or(game.formats.first());
    let format = format.filter(|format| format.by_line);
    Ok(format.and_then(|format| IndexedBook::new(&path, format.name, plies).ok()?))
}

fn from_records(
    root: &Node,
    file: &Node,
    rules: &dyn Rules,
    plies: usize,
    notes: &mut Vec<String>,
) -> Result<Vec<Opening>> {
    let path = file.path();
    let info = rules.info();
    let Some(default) = info.formats.first() else {
        return Err(file.refuse(format!("{} has no book format", info.name)));
    };
    let chosen = given_format(root, info)?;
    let extensions = match chosen {
        Some(format) => format.extensions.to_vec(),
        None => record_extensions(&path, &info.formats)?,
    };
    let skips = root.is_true("openings.skip_invalid");
    let mut skipped = Skipped::new(if skips { BadRecords::Skip } else { BadRecords::Refuse });
    let mut openings = Vec::new();
    let mut warnings = 0;
    let mut first_warning = None;
    skipped.read_files(&path, &extensions, MAX_BOOK_BYTES, |path, bytes, skip| {
        let format = chosen.or(format_of(path, info)).unwrap_or(default);
        rules.read_entries(format.name, bytes, Reading::openings(plies), &mut |entry| {
            if let Ok(Entry { place, warning: Some(warning), .. }) = &entry {
                first_warning.get_or_insert_with(|| Invalid::new(warning).at(*place).in_file(path));
                warnings += 1;
            }
            let read = entry.and_then(|entry| checked_opening(rules, entry));
            read.map(|opening| openings.push(opening)).or_else(&mut *skip).map_err(|mut error| {
                error.reason +=
                    "; to leave out such records, set `skip_invalid = true` under [openings]";
                error
            })
        })
    })?;
    notes.extend(first_warning.map(|warning| match warnings {
        1 => warning.to_string(),
        _ => format!("{warning} (further records with this problem: {})", warnings - 1),
    }));
    if skipped.count() > 0 && openings.is_empty() {
        return Err(file.refuse(format!("the book holds no openings; {skipped}")));
    }
    if skipped.count() > 0 {
        notes.push(format!("in the book, {skipped}"));
    }
    Ok(openings)
}

/// The format that `openings.format` names.
fn given_format<'a>(root: &Node, game: &'a GameInfo) -> Result<Option<&'a FormatInfo>> {
    let Some(node) = root.get("openings.format") else { return Ok(None) };
    let name = node.string();
    let names = game.formats.iter().map(|format| format.name);
    let found = game.formats.iter().find(|format| format.name.eq_ignore_ascii_case(&name));
    found.map(Some).ok_or_else(|| node.refuse(unknown("format", &name, names)))
}

/// The extensions of the records in a folder. Beside files of another format, a `.txt` is a note.
fn record_extensions(folder: &Path, formats: &[FormatInfo]) -> Result<Vec<&'static str>> {
    let all: Vec<&str> = formats.iter().flat_map(|format| format.extensions).copied().collect();
    let specific: Vec<&str> = all.iter().copied().filter(|&extension| extension != "txt").collect();
    Ok(if files_at(folder, &specific)?.is_empty() { all } else { specific })
}

/// The game's format for files with this one's extension.
pub(crate) fn format_of<'a>(path: &Path, game: &'a GameInfo) -> Option<&'a FormatInfo> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    game.formats.iter().find(|format| format.extensions.contains(&&*extension))
}
