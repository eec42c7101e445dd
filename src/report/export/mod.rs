//! Stored games and tables in formats for other programs.

pub(crate) mod annotations;
pub(crate) mod positions;

use std::ops::Range;

use joust_core::archive::Tags;
use joust_core::erased::Rules;
use joust_core::text::{printable, quoted};
use joust_core::{FormatInfo, GameRecord, RecordedMove, Seed, Table, Termination};
use serde_json::{Value, json};

use self::positions::{POSITIONS, with_positions};
use crate::error::{Error, Result};
use crate::job::exported::{Origin, tag_text};
use crate::job::{ExportedGame, MoveInfo, PlayedSeat};
use crate::plan::Players;
use crate::store::{Store, StoredGame};

/// The columns of the CSV head to head, before [`Origin::TAGS`]. New ones go at the end.
const COLUMNS: &str = "pair game first second score margin termination reason start opening moves \
    first_options second_options first_seconds second_seconds first_nodes second_nodes kind";
/// The columns of the CSV of any other game. Each that ends in `#` is there for every seat, from 0.
const SEAT_COLUMNS: &str = "pair game player# points# score# forfeited# termination reason start \
    opening moves options# seconds# nodes# kind";

/// Whether an export has what differs from one playing of a game to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Moves,
    MovesAndFigures,
}

fn figures(RecordedMove { time, thought, .. }: &RecordedMove, info: Option<&MoveInfo>) -> Value {
    let (score, mate) = thought.score_or_mate();
    let mut figures = json!({
        "seconds": time.map(|time| time.as_secs_f64()), "nodes": thought.nodes, "depth": thought.depth,
        "score": score, "mate": mate, "confidence": thought.confidence,
    });
    if let Some(rate) = info.and_then(|info| info.winrate) {
        figures["winrate"] = json!(rate);
    }
    if let Some(moves) = info.and_then(|info| info.pv.as_ref()) {
        figures["pv"] = json!(moves);
    }
    figures
}

impl ExportedGame {
    fn of(store: &Store, stored: StoredGame, origin: Origin, contents: Contents) -> Self {
        let with_figures = contents == Contents::MovesAndFigures;
        let is_tuned = stored.entrants.iter().any(|entrant| !entrant.options.is_empty());
        let options =
            is_tuned.then(|| (0..stored.seats.len()).map(|it| stored.options(it)).collect());
        let StoredGame {
            pair, game, seed, worker, scale, versions, seats, record, details, ..
        } = stored;
        let GameRecord { start, score, margin, termination, reason, .. } = record;
        let definition = &store.definition;
        let by_seat = !definition.players.is_head_to_head();
        let has_points = by_seat || seats.iter().any(|seat| seat.points.is_some());
        let infos = details.map(|details| details.moves).unwrap_or_default();
        let figures = with_figures.then(|| {
            let played = record.moves.iter().enumerate().skip(record.opening_length);
            played.map(|(ply, mv)| figures(mv, infos.get(ply))).collect()
        });
        let mut texts = record.moves.into_iter().map(|mv| mv.text);
        Self {
            pair: Some(pair),
            game,
            players: seats.iter().map(|seat| seat.name.clone()).collect(),
            start,
            opening: texts.by_ref().take(record.opening_length).collect(),
            moves: texts.collect(),
            score,
            margin,
            points: has_points.then(|| seats.iter().map(|seat| seat.points).collect()),
            scores: by_seat.then(|| seats.iter().map(|seat| seat.score).collect()),
            forfeited: by_seat.then(|| seats.iter().map(PlayedSeat::forfeit).collect()),
            termination,
            reason,
            kind: Some(definition.game.clone()),
            seed: definition.exported_seed(Seed(seed)).0,
            origin: if with_figures {
                origin
            } else {
                Origin { builds: None, conditions: None, ..origin }
            },
            oracles: Some(Vec::from_iter(
                versions.iter().map(|version| version.engine.is_oracle()),
            ))
            .filter(|oracles| oracles.contains(&true)),
            options,
            figures,
            worker: worker.filter(|_| with_figures),
            scale: scale.filter(|_| with_figures),
        }
    }
}

pub(crate) fn writable_formats(rules: &dyn Rules) -> impl Iterator<Item = &FormatInfo> {
    rules.info().formats.iter().filter(|format| format.writable)
}

/// The format of the files that a referee wrote.
const REPLAY: &str = "replay";

/// The names of the formats that are particular to a run's game.
pub(crate) fn own_formats<'a>(store: &Store, rules: Option<&'a dyn Rules>) -> Vec<&'a str> {
    let records = rules.into_iter().flat_map(writable_formats).map(|format| format.name);
    let referee = store.definition.rules_program.as_ref().filter(|it| it.writes_replays());
    records.chain(referee.map(|_| REPLAY)).collect()
}

enum Format<'a> {
    Lines(Contents),
    Csv,
    /// What a referee wrote, in files with this extension.
    Replay(&'a str),
    Records(&'a dyn Rules, FormatInfo, Contents),
}

/// Writes a run's games in one format.
pub(crate) struct Exporter<'a> {
    store: &'a Store,
    rules: Option<&'a dyn Rules>,
    format: Format<'a>,
}

impl<'a> Exporter<'a> {
    /// A game whose rules this program lacks still has JSON lines and CSV.
    pub(crate) fn new(
        store: &'a Store,
        rules: Option<&'a dyn Rules>,
        name: &str,
        contents: Contents,
    ) -> Result<Self> {
        let own = || rules.into_iter().flat_map(writable_formats);
        let name = name.to_ascii_lowercase();
        let referee = store.definition.rules_program.as_ref().filter(|it| it.writes_replays());
        let format = match (&*name, rules.zip(own().find(|format| format.name == name))) {
            (REPLAY, _) if let Some(referee) = referee => {
                Format::Replay(referee.replay_extension().unwrap_or(REPLAY))
            }
            ("jsonl", _) => Format::Lines(contents),
            ("csv", _) => Format::Csv,
            (_, Some((rules, &format))) => Format::Records(rules, format, contents),
            (_, None) => {
                let mut offered = [vec!["jsonl", "csv"], own_formats(store, rules)].concat();
                offered.extend(with_positions(store, rules).map(|_| POSITIONS));
                return Err(Error::input(format!(
                    "{} games cannot be exported as {}; use one of {}",
                    store.definition.game,
                    quoted(&name),
                    offered.join(", ")
                )));
            }
        };
        Ok(Self { store, rules, format })
    }

    pub(crate) fn extension(&self) -> &str {
        match &self.format {
            Format::Lines(_) => "jsonl",
            Format::Csv => "csv",
            Format::Replay(extension) => extension,
            Format::Records(_, format, _) => format.extensions.first().unwrap_or(&format.name),
        }
    }

    /// What a file has before its games.
    pub(crate) fn heading(&self) -> Vec<u8> {
        let headings = csv_headings(self.store.definition.players);
        if matches!(self.format, Format::Csv) { csv_line(&headings) } else { Vec::new() }
    }

    /// Visits the text of each game of these pairs, with the numbers of its pair and itself.
    pub(crate) fn each_game(
        &self,
        pairs: Range<u64>,
        mut visit: impl FnMut([u64; 2], Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        self.store.each_whole_pair(pairs, self.rules.map(Rules::info), |_, games| {
            games.into_iter().try_for_each(|(game, origin)| {
                let numbers = [game.pair, game.game];
                let text = match &self.format {
                    Format::Lines(contents) => {
                        let game = ExportedGame::of(self.store, game, origin, *contents);
                        let line = serde_json::to_string(&game).expect("a game has a JSON form");
                        (line + "\n").into_bytes()
                    }
                    Format::Csv => csv_row(self.store, game, origin),
                    Format::Replay(_) => {
                        match self.store.trace(game.pair, game.game)?.and_then(|it| it.replay) {
                            Some(replay) => replay.into_bytes(),
                            None => return Ok(()),
                        }
                    }
                    Format::Records(rules, format, contents) => {
                        record(self.store, game, &origin, *rules, format.name, *contents)?
                    }
                };
                visit(numbers, text)
            })
        })
    }
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn csv_line<'a>(cells: impl IntoIterator<Item = &'a Value>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let texts = cells.into_iter().map(|cell| match cell {
        Value::Null => String::new(),
        Value::String(text) => inert(printable(text)),
        other => other.to_string(),
    });
    writer.write_record(texts).expect("memory takes every write");
    writer.into_inner().expect("memory takes every write")
}

pub(crate) fn table_csv(table: &Table) -> Vec<u8> {
    let headings: Vec<Value> = table.columns.iter().map(|heading| json!(heading)).collect();
    std::iter::once(&headings).chain(&table.rows).flat_map(csv_line).collect()
}

/// The name in each seat, with any oracle marked, for formats that have no other place for that.
pub(super) fn marked_players(game: &StoredGame) -> Vec<String> {
    let mut names = Vec::new();
    for (PlayedSeat { name, .. }, version) in game.seats.iter().zip(&game.versions) {
        let mark = if version.engine.is_oracle() { " (oracle)" } else { "" };
        names.push(format!("{name}{mark}"));
    }
    names
}

/// The game's record with [`marked_players`], if it has two.
pub(super) fn marked_record(game: &StoredGame) -> GameRecord {
    let players = marked_players(game).try_into().unwrap_or_default();
    GameRecord { players, ..game.record.clone() }
}

fn csv_headings(players: Players) -> Vec<Value> {
    let columns = if players.is_head_to_head() { COLUMNS } else { SEAT_COLUMNS };
    let mut headings = Vec::new();
    for column in columns.split(' ').chain(Origin::TAGS) {
        match column.strip_suffix('#') {
            Some(stem) => {
                headings.extend((0..players.count).map(|seat| json!(format!("{stem}{seat}"))))
            }
            None => headings.push(json!(column)),
        }
    }
    headings
}

fn csv_row(store: &Store, game: StoredGame, origin: Origin) -> Vec<u8> {
    let options = |seat: usize| {
        let options = game.options(seat);
        let items: Vec<String> =
            options.iter().map(|(name, value)| format!("{name}={value}")).collect();
        json!(items.join(","))
    };
    let StoredGame { record, seats, .. } = &game;
    let moves = Vec::from_iter(record.moves.iter().map(|mv| mv.text.as_str()));
    let (opening, moves) = moves.split_at(record.opening_length);
    let mut cells = vec![json!(game.pair), json!(game.game)];
    cells.extend(marked_players(&game).into_iter().map(Value::from));
    if store.definition.players.is_head_to_head() {
        cells.extend([json!(record.score), json!(record.margin)]);
    } else {
        cells.extend(seats.iter().map(|seat| json!(seat.points)));
        cells.extend(seats.iter().map(|seat| json!(seat.score)));
        cells.extend(seats.iter().map(|seat| json!(seat.forfeit())));
    }
    cells.extend([json!(record.termination), json!(record.reason), json!(record.start)]);
    cells.extend([json!(opening.join(" ")), json!(moves.join(" "))]);
    cells.extend((0..seats.len()).map(options));
    cells.extend(seats.iter().map(|seat| json!((seat.usage.seconds * 1e6).round() / 1e6)));
    cells.extend(seats.iter().map(|seat| json!(seat.usage.nodes.map(|nodes| nodes as u64))));
    cells.push(json!(store.definition.game));
    let mut tags = origin.tags();
    cells.extend(Origin::TAGS.map(|name| json!(tags.remove(name))));
    csv_line(&cells)
}

fn record(
    store: &Store,
    game: StoredGame,
    origin: &Origin,
    rules: &dyn Rules,
    format: &str,
    contents: Contents,
) -> Result<Vec<u8>> {
    let mut annotations = annotations::of(rules, &game);
    if contents == Contents::MovesAndFigures || rules.capabilities().nodes_in_records {
        annotations::add_nodes(&mut annotations, &game);
    }
    let record = marked_record(&game);
    let is_cut_short = record.termination != Termination::Normal;
    // No format can say each way of ending, and some must give a margin where there is none.
    let own = [
        ("game", Some(tag_text(&store.definition.game))),
        ("pair", Some(game.pair.to_string())),
        ("opening", Some(record.opening_length.to_string())),
        ("margin", record.margin.map(|margin| margin.to_string())),
        ("termination", is_cut_short.then(|| record.termination.name().to_owned())),
    ];
    let own = own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let tags: Tags = origin.tags().into_iter().chain(own).collect();
    let text = rules.write_annotated(format, &record, &tags, &annotations);
    text.map(String::into_bytes)
        .map_err(|error| store.damaged(format!("game {}: {error}", record.round)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_a_table_cannot_drive_a_terminal() {
        let table = Table { rows: vec![vec!["a\u{1b}[2Jb".into()]], ..Table::new("", &["\u{1b}"]) };
        assert_eq!(table_csv(&table), b"\\u{1b}\na\\u{1b}[2Jb\n");
    }
}
