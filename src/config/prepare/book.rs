//! `[openings]`: reading and checking a book.

use std::collections::HashSet;
use std::sync::Arc;

use joust_core::erased::{GameInfo, Rules};
use joust_core::{Invalid, Opening, Seed};

use super::book_files::{self, given_format};
use crate::config::spec::engine::Entry as EngineEntry;
use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::plan::{Book, EngineKind, Openings, Plan, Protocol, Seating, defaults};
use crate::referee::{JobOpening, open_table};
use crate::system::hash::Hasher;
use crate::system::words::counted;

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
        && let Some(mut book) = book_files::index(root, file, rules.info(), plies)?
    {
        book.skips_invalid = root.is_true("openings.skip_invalid");
        notes.extend(book.first_warning(rules).map(|warning| warning.to_string()));
        openings.arrange(&mut book.lines, seed);
        openings.count = Some(book.lines.len() as u64);
        openings.sha256.clone_from(&book.sha256);
        openings.indexed = true;
        return Ok(OpenedBook { book: Book::Indexed(book.into()), openings, notes });
    }
    let mut keeps_repeats = root.is_true("openings.keep_repeats");
    let mut list = match file {
        Some(file) if means_no_book(file) => vec![rules.opening_from(Opening::default())?],
        Some(file) => {
            let read = book_files::read(root, file, rules, plies)?;
            notes = read.notes;
            keeps_repeats |= read.is_weighted;
            read.openings
        }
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
    openings.sha256 = hash_and_deduplicate(&mut list, keeps_repeats);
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
