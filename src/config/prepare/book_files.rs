//! The openings in a book's file, or in a folder or an archive of records.

use std::path::Path;

use joust_core::archive::{
    BadRecords, Entry, Reading, RecordFile, Skipped, extension_of, first_kind_at, packing_of,
};
use joust_core::erased::{GameInfo, Rules};
use joust_core::text::unknown;
use joust_core::{FormatInfo, Invalid, Opening, Seed};

use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::plan::{IndexedBook, checked_opening};

const MAX_BOOK_BYTES: u64 = 1 << 30;

/// The index of a large book with an opening on each line. Any other book is read whole, which
/// also tells what is wrong with its file.
pub(super) fn index(
    root: &Node,
    file: &Node,
    game: &GameInfo,
    plies: usize,
) -> Result<Option<IndexedBook>> {
    let path = file.path();
    let is_plain = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BOOK_BYTES);
    if !is_plain || root.flag("openings.index") == Some(false) {
        return Ok(None);
    }
    let chosen = given_format(root, game)?;
    let line_format = |name: &Path| {
        let format = chosen.or(format_of(name, game)).or(game.formats.first());
        format.filter(|format| format.by_line).map(|format| format.name)
    };
    let Some(packing) = packing_of(&path) else {
        return Ok(line_format(&path).and_then(|it| IndexedBook::new(&path, it, plies).ok()?));
    };
    // Opening a stream takes a pass over it, which is spared where its name says enough.
    if packing != "zip" && line_format(&path).is_none() {
        return Ok(None);
    }
    let mut packed = RecordFile::open(&path, &extensions(&path, chosen, game)?, MAX_BOOK_BYTES)?;
    let [name] = packed.names() else { return Ok(None) };
    let name = name.clone();
    let Some(format) = line_format(&name) else { return Ok(None) };
    let failed = |cause| {
        let folder = std::env::temp_dir();
        Error::input(format!("cannot unpack {} into {}: {cause}", path.display(), folder.display()))
    };
    // The copy has no name, so it is gone however the run ends.
    let mut copy = tempfile::tempfile().map_err(failed)?;
    packed.unpack(0, &mut copy)?;
    IndexedBook::of_copy(copy, &name, format, plies).map_err(failed)
}

pub(super) struct ReadBook {
    pub(super) openings: Vec<Opening>,
    /// Whether it lists each opening as often as its weight says.
    pub(super) is_weighted: bool,
    pub(super) notes: Vec<String>,
}

/// Records with something in common, of which a note names the first.
#[derive(Default)]
struct Remarks {
    first: Option<Invalid>,
    count: u64,
}

impl Remarks {
    fn add(&mut self, remark: Invalid) {
        self.first.get_or_insert(remark);
        self.count += 1;
    }

    fn note(self) -> Option<String> {
        self.first.map(|first| match self.count {
            1 => first.to_string(),
            count => format!("{first} (further records with this problem: {})", count - 1),
        })
    }
}

pub(super) fn read(root: &Node, file: &Node, rules: &dyn Rules, plies: usize) -> Result<ReadBook> {
    let path = file.path();
    let info = rules.info();
    let Some(default) = info.formats.first() else {
        return Err(file.refuse(format!("{} has no book format", info.name)));
    };
    let chosen = given_format(root, info)?;
    let skips = root.is_true("openings.skip_invalid");
    let mut skipped = Skipped::new(if skips { BadRecords::Skip } else { BadRecords::Refuse });
    let mut found = Vec::new();
    let mut warnings = Remarks::default();
    let mut ended = Remarks::default();
    let ends = match plies {
        usize::MAX => "this line ends the game".to_owned(),
        _ => format!("this game ends within `plies` ({plies})"),
    };
    let extensions = extensions(&path, chosen, info)?;
    skipped.read_files(&path, &extensions, MAX_BOOK_BYTES, |path, bytes, skip| {
        let format = chosen.or(format_of(path, info)).unwrap_or(default);
        let mut take = |entry: Entry| {
            let Entry { place, weight, .. } = entry;
            let remark = |text: &str| Invalid::new(text).at(place).in_file(path);
            entry.warning.iter().for_each(|warning| warnings.add(remark(warning)));
            match checked_opening(rules, entry, plies)? {
                Some(opening) => found.push((opening, weight)),
                None => ended.add(remark(&format!("{ends}, so it is left out"))),
            }
            Ok(())
        };
        rules.read_entries(format.name, bytes, Reading::openings(plies), &mut |entry| {
            entry.and_then(&mut take).or_else(&mut *skip).map_err(|mut error| {
                error.reason +=
                    "; to leave out such records, set `skip_invalid = true` under [openings]";
                error
            })
        })
    })?;
    if found.is_empty() && skipped.count() > 0 {
        return Err(file.refuse(format!("the book holds no openings; {skipped}")));
    }
    if let (true, Some(first)) = (found.is_empty(), &ended.first) {
        return Err(file.refuse(format!("the book holds no openings; {first}, as are any others")));
    }
    let mut notes = Vec::from_iter([warnings, ended].into_iter().filter_map(Remarks::note));
    if skipped.count() > 0 {
        notes.push(format!("in the book, {skipped}"));
    }
    let is_weighted = found.iter().any(|(_, weight)| weight.is_some())
        && root.flag("openings.keep_repeats") != Some(false);
    let openings = match is_weighted {
        true => by_weights(found),
        false => found.into_iter().map(|(opening, _)| opening).collect(),
    };
    Ok(ReadBook { openings, is_weighted, notes })
}

/// The shortest list that has each opening in proportion to its weight. They are mixed, so that the
/// weights also hold for a run that takes only its beginning.
fn by_weights(found: Vec<(Opening, Option<u64>)>) -> Vec<Opening> {
    fn common_divisor(one: u64, other: u64) -> u64 {
        if other == 0 { one } else { common_divisor(other, one % other) }
    }
    let unit = found.iter().filter_map(|&(_, weight)| weight).fold(0, common_divisor).max(1);
    let copies = found.into_iter().flat_map(|(opening, weight)| {
        std::iter::repeat_n(opening, weight.map_or(1, |weight| weight / unit) as usize)
    });
    let mut numbered = Vec::from_iter((0..).zip(copies));
    numbered.sort_by_cached_key(|&(number, _)| Seed(0).numbered(number).0);
    numbered.into_iter().map(|(_, opening)| opening).collect()
}

/// The format that `openings.format` names.
pub(super) fn given_format<'a>(root: &Node, game: &'a GameInfo) -> Result<Option<&'a FormatInfo>> {
    let Some(node) = root.get("openings.format") else { return Ok(None) };
    let name = node.string();
    let names = game.formats.iter().map(|format| format.name);
    let found = game.formats.iter().find(|format| format.name.eq_ignore_ascii_case(&name));
    found.map(Some).ok_or_else(|| node.refuse(unknown("format", &name, names)))
}

/// The extensions to read in a folder or an archive. Beside records, a `.txt` is a note. Beside
/// either, a table is most likely one of results.
fn extensions(
    path: &Path,
    chosen: Option<&FormatInfo>,
    game: &GameInfo,
) -> Result<Vec<&'static str>> {
    if let Some(format) = chosen {
        return Ok(format.extensions.to_vec());
    }
    let of_kind = |only_openings| -> Vec<&str> {
        let formats = game.formats.iter().filter(|format| format.only_openings == only_openings);
        formats.flat_map(|format| format.extensions).copied().collect()
    };
    let [records, books] = [false, true].map(of_kind);
    let specific = records.iter().copied().filter(|&extension| extension != "txt").collect();
    let all = [&records[..], &books].concat();
    Ok(first_kind_at(path, [specific, records, books])?.unwrap_or(all))
}

/// The game's format for files with this one's extension.
pub(crate) fn format_of<'a>(path: &Path, game: &'a GameInfo) -> Option<&'a FormatInfo> {
    let extension = extension_of(path);
    game.formats.iter().find(|format| format.extensions.contains(&extension.as_str()))
}
