//! Games from files of records and of JSON lines.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use joust_core::archive::{Entry, Reading, Transcript, extension_of, first_kind_at};
use joust_core::erased::{GameKind, Rules};
use joust_core::text::{self, quoted};
use joust_core::{Effort, Invalid, Options, Place, Termination};

use super::Request;
use super::game::{ImportedGame, Play, Round, termination_named};
use super::sheet::{NamedColumns, Sheet};
use super::variant::Variant;
use crate::Registry;
use crate::config::format_of;
use crate::job::exported::{ExportedGame, Origin, parse_tag, text_of_tag};
use crate::plan::Players;
use crate::stats::Criterion;

const LINES: [&str; 2] = ["jsonl", "ndjson"];
const SHEETS: [&str; 2] = ["csv", "tsv"];
/// So much of a file is tried, to tell the games apart that share its extension.
const TRIED_BYTES: usize = 16 << 10;

/// Takes each game with its place, or what is wrong with it.
pub(super) type GameSink<'a> =
    dyn FnMut(Result<(Place, ImportedGame), Invalid>) -> Result<(), Invalid> + 'a;

pub(super) struct Reader<'a> {
    registry: &'a Registry,
    /// The game that was asked for.
    only: Option<&'a GameKind>,
    /// By the tags that name a game and its settings.
    rules: HashMap<[Option<String>; 2], Option<Arc<dyn Rules>>>,
    /// Whether a table's column `margin` is wanted, even if joust did not write the table.
    wants_margins: bool,
    columns: &'a NamedColumns,
    pub(super) has_read_table: bool,
    pub(super) first_doubt: Option<Invalid>,
    /// The first of each kind.
    pub(super) table_doubts: Vec<Invalid>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(registry: &'a Registry, request: &Request<'a>) -> Self {
        Self {
            registry,
            only: request.game.as_ref().map(|(kind, _)| *kind),
            rules: HashMap::new(),
            wants_margins: request.measure == Some(Criterion::Margin),
            columns: request.columns,
            has_read_table: false,
            first_doubt: None,
            table_doubts: Vec::new(),
        }
    }

    fn games(&self) -> impl Iterator<Item = &'a GameKind> + use<'a> {
        let only = self.only.map(|kind| kind.info().name);
        let all = self.registry.games().iter();
        all.filter(move |kind| only.is_none_or(|name| name == kind.info().name))
    }

    /// The extensions to read in a folder or an archive. Beside records, lines and sheets are most
    /// likely the same games again, and a `.txt` is a note.
    pub(super) fn extensions(&self, path: &Path) -> Result<Vec<&'static str>, Invalid> {
        let formats = self.games().flat_map(|kind| &kind.info().formats);
        let formats = formats.filter(|format| !format.only_openings);
        let mut records: Vec<&str> =
            formats.flat_map(|format| format.extensions).copied().collect();
        records.retain(|&extension| extension != "txt");
        match first_kind_at(path, [records, LINES.to_vec(), SHEETS.to_vec()])? {
            None if path.is_dir() => {
                let reason = "the folder holds no run (games.sqlite) and no file of records";
                Err(Invalid::new(reason).in_file(path))
            }
            found => Ok(found.unwrap_or_default()),
        }
    }

    pub(super) fn read(
        &mut self,
        path: &Path,
        bytes: &[u8],
        sink: &mut GameSink,
    ) -> Result<(), Invalid> {
        let extension = extension_of(path);
        let is_one_of = |extensions: [&str; 2]| extensions.contains(&extension.as_str());
        if is_one_of(LINES) {
            return text::lines(&text::decode(bytes)?).try_for_each(|(place, line)| {
                sink(json_line(line).map(|game| (place, game)).map_err(|error| error.at(place)))
            });
        }
        if is_one_of(SHEETS) {
            return self.read_table(path, &text::decode(bytes)?, sink);
        }
        let (rules, format) = self.format(path, bytes)?;
        rules.read_entries(format, bytes, Reading::RESULTS, &mut |entry| {
            sink(entry.and_then(|entry| {
                let place = entry.place;
                if let (None, Some(warning)) = (&self.first_doubt, &entry.warning) {
                    self.first_doubt = Some(Invalid::new(warning).at(place).in_file(path));
                }
                self.game(rules.info().name, entry)
                    .map(|game| (place, game))
                    .map_err(|error| error.at(place))
            }))
        })
    }

    fn read_table(&mut self, path: &Path, text: &str, sink: &mut GameSink) -> Result<(), Invalid> {
        self.has_read_table = true;
        let sheet =
            Sheet { text, game: self.only, named: self.columns, wants_margins: self.wants_margins };
        for doubt in sheet.read(sink)? {
            if self.table_doubts.iter().all(|known| known.reason != doubt) {
                self.table_doubts.push(Invalid::new(doubt).in_file(path));
            }
        }
        Ok(())
    }

    /// Of the games that have a file's extension, the one that makes most of its beginning.
    fn format(&self, path: &Path, bytes: &[u8]) -> Result<(Arc<dyn Rules>, &'static str), Invalid> {
        let mut readers = Vec::new();
        for kind in self.games() {
            if let Some(format) = format_of(path, kind.info()) {
                readers.push((kind.configure(&Options::default())?, format.name));
            }
        }
        let beginning = &bytes[..bytes.len().min(TRIED_BYTES)];
        if readers.len() > 1 {
            readers.sort_by_cached_key(|(rules, format)| {
                let mut known = rules.info().formats.iter();
                let is_exported = known.any(|known| known.name == *format && known.writable);
                std::cmp::Reverse((sense(&**rules, format, beginning), is_exported))
            });
        }
        let reason = match self.only.map(|kind| kind.info().name) {
            Some(game) => &format!("its extension is not jsonl, csv or that of a {game} format"),
            None => "its extension is not jsonl, csv or that of a format that `joust list` shows",
        };
        readers.into_iter().next().ok_or_else(|| Invalid::new(reason))
    }

    fn game(&mut self, kind: &str, entry: Entry) -> Result<ImportedGame, Invalid> {
        let Entry { record, transcript, tags, .. } = &entry;
        let mut game = ImportedGame {
            players: record.players.to_vec(),
            seats: Players::default(),
            number: 0,
            by_seat: None,
            score: record.score,
            margin: record.margin.filter(|_| record.termination == Termination::Normal),
            termination: record.termination,
            variant: Variant::new(Some(kind.to_owned()), &entry.settings),
            origin: Origin::from_tags(tags)?,
            round: Round::named(&record.event, &record.round),
            play: Play::default(),
            seated_first: entry.seated_first,
        };
        let Some(pair) = parse_tag(tags, "pair", |text| text.parse().ok())? else {
            game.variant.name = entry.variant.clone();
            game.play = foreign_play(transcript, &game);
            return Ok(game);
        };
        let kind = tags.get("game").map_or_else(|| kind.to_owned(), |kind| text_of_tag(kind));
        game.termination = parse_tag(tags, "termination", termination_named)?.unwrap_or_default();
        game.margin = parse_tag(tags, "margin", |text| {
            text.parse().ok().filter(|margin: &f64| margin.is_finite())
        })?;
        let opening_length = parse_tag(tags, "opening", |text| text.parse().ok())?.unwrap_or(0);
        let key = ["game", "settings"].map(|name| tags.get(name).cloned());
        let configure = || self.registry.rules(&kind, &game.origin.settings);
        let rules = self.rules.entry(key).or_insert_with(configure);
        let rules = rules.as_deref();
        game.play =
            rules.and_then(|rules| stored_play(rules, transcript, opening_length)).unwrap_or_else(
                || Play::of(transcript.start.as_deref(), transcript.moves(), opening_length),
            );
        (game.round, game.seated_first) = (Some(Round::Pair(pair)), joust_core::Side::First);
        game.variant = Variant::new(Some(kind), &game.origin.settings);
        Ok(game)
    }
}

/// How well a reader does on some bytes. Legal moves count for more than results that it can read.
fn sense(rules: &dyn Rules, format: &str, bytes: &[u8]) -> usize {
    let mut sense = 0;
    for reading in [Reading::RESULTS, Reading::openings(8)] {
        // A file that it refuses whole makes no sense to it.
        let _ = rules.read_entries(format, bytes, reading, &mut |entry| {
            sense += entry.map_or(0, |entry| match reading == Reading::RESULTS {
                true => 1,
                false => 2 * usize::from(!entry.record.moves.is_empty()),
            });
            Ok(())
        });
    }
    sense
}

/// Another program's game can be a repeat only if it shows its opening and its moves.
fn foreign_play(transcript: &Transcript, game: &ImportedGame) -> Play {
    let play = Play::of(transcript.start.as_deref(), transcript.moves(), transcript.opening_length);
    let opening =
        play.opening.filter(|_| transcript.start.is_some() || transcript.opening_length > 0);
    let has_moves = transcript.moves().nth(transcript.opening_length).is_some();
    let whole = play
        .whole
        .filter(|_| opening.is_some() && (has_moves || game.termination != Termination::Normal));
    let result = [game.score, game.margin].map(|figure| figure.unwrap_or_default().to_bits());
    Play {
        opening,
        whole: whole.map(|whole| whole.numbered(result[0]).numbered(result[1])),
        ..play
    }
}

/// The play as a run stores it, so that a repeat is seen whatever format each game came in.
fn stored_play(rules: &dyn Rules, transcript: &Transcript, opening_length: usize) -> Option<Play> {
    let standard = rules.board(None).ok()?.position();
    let start = transcript.start.as_deref().filter(|&start| start != standard);
    let mut board = rules.board(start).ok()?;
    let moves: Vec<String> =
        transcript.moves().map(|mv| board.play(mv, Effort::Unknown).ok()).collect::<Option<_>>()?;
    Some(Play::of(start, moves.iter().map(String::as_str), opening_length))
}

fn json_line(line: &str) -> Result<ImportedGame, Invalid> {
    let game: ExportedGame = serde_json::from_str(line).map_err(|cause| {
        Invalid::new(format!("{} is not an exported game: {cause}", quoted(line)))
    })?;
    match game.score.filter(|score| ![0.0, 0.5, 1.0].contains(score)) {
        Some(score) => Err(Invalid::new(format!("`score` must be 0, 0.5 or 1, not {score}"))),
        None => ImportedGame::of_export(game),
    }
}
