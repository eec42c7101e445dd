//! Reading PGN: books, and the games of other programs.

use std::time::Duration;

use joust_core::archive::pgn::{self, GameText, Item};
use joust_core::archive::{Entry, EntrySink, Reading, Transcript, short_tag_name};
use joust_core::text::{self, quoted};
use joust_core::{Detail, Game, GameRecord, Invalid, RecordedMove, Score, Termination, Turn};

use super::termination_tag;
use crate::replay::{self, OnChessboard};
use crate::variant::Variant;
use crate::{Chess, epd};

pub(super) fn read<G: OnChessboard>(
    game: &G,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    pgn::games(&text::decode(bytes)?, |word| replay::result(word).is_some()).try_for_each(|text| {
        sink(
            text.and_then(|text| entry(game, &text, reading).map_err(|error| error.at(text.place))),
        )
    })
}

fn entry<G: OnChessboard>(game: &G, text: &GameText, reading: Reading) -> Result<Entry, Invalid> {
    let mut entry = Entry::new(text.place, GameRecord::default());
    if G::NAME == Chess::NAME {
        Variant::Standard.state_in(&mut entry.settings);
    }
    for (place, name, value) in &text.tags {
        read_tag(game, name, value, reading.detail, &mut entry)
            .map_err(|error| error.at(*place))?;
    }
    match reading.detail {
        Detail::Results => transcribe(text, &mut entry.transcript),
        Detail::Moves => play(game, text, reading.plies, &mut entry.record)?,
    }
    let record = &mut entry.record;
    if record.moves.len() == reading.plies {
        return Ok(entry);
    }
    text.fault.clone().map_or(Ok(()), Err)?;
    if let Some(&(place, Item::Result(word))) = text.items.last() {
        let score = replay::result(word).flatten();
        if record.score.zip(score).is_some_and(|(tagged, score)| tagged != score) {
            let reason = "the result after the moves contradicts the Result tag";
            return Err(Invalid::new(reason).at(place));
        }
        record.score = record.score.or(score);
    }
    if reading.detail == Detail::Results && text.tags.is_empty() && record.score.is_none() {
        // Nothing was checked, so this could be any text at all.
        return Err(Invalid::new("expected a game's tags, such as [White \"name\"]"));
    }
    Ok(entry)
}

fn read_tag<G: OnChessboard>(
    game: &G,
    name: &str,
    value: &str,
    detail: Detail,
    entry: &mut Entry,
) -> Result<(), Invalid> {
    let (record, known) = (&mut entry.record, || if value == "?" { "" } else { value }.to_owned());
    match (name.to_ascii_lowercase().as_str(), detail) {
        ("event", _) => record.event = known(),
        ("round", _) => record.round = known(),
        ("white", _) => record.players[0] = known(),
        ("black", _) => record.players[1] = known(),
        ("result", _) => record.score = result_tag(value.trim())?,
        ("termination", _) => record.termination = termination(value),
        ("fen", Detail::Moves) => drop(replay::start(game, &fen_tag(value), entry)?),
        ("fen", Detail::Results) => entry.transcript.start = Some(fen_tag(value)),
        ("variant", Detail::Results) => match Variant::named(value) {
            Some(variant) => variant.state_in(&mut entry.settings),
            None => entry.variant = Some(value.trim().to_lowercase()),
        },
        // A game of standard chess is also one of Chess960.
        ("variant", Detail::Moves) => match Variant::named(value) {
            Some(variant) if variant == Variant::Standard || variant == game.variant() => {}
            known => {
                let advice = known.map_or("", |_| "; set `variant = \"chess960\"` to play it");
                return Err(Invalid::new(format!(
                    "{} is not standard chess{advice}",
                    quoted(value)
                )));
            }
        },
        _ => entry.tags.extend(short_tag_name(name).map(|name| (name, value.to_owned()))),
    }
    Ok(())
}

/// Programs that make PGN from EPD may leave its operations in the tag, each of which ends in `;`.
fn fen_tag(value: &str) -> String {
    let value = value.trim();
    match epd::split(value) {
        (Some(fen), "") if value.ends_with(';') => fen,
        _ => value.to_owned(),
    }
}

fn transcribe(text: &GameText, transcript: &mut Transcript) {
    for &(_, item) in &text.items {
        match item {
            Item::Word(word) if !is_annotation(word) => transcript.push(word),
            Item::Comment(comment) if marks_book_move(comment) => transcript.mark_book_move(),
            _ => {}
        }
    }
}

fn play<G: OnChessboard>(
    game: &G,
    text: &GameText,
    plies: usize,
    record: &mut GameRecord,
) -> Result<(), Invalid> {
    let mut state = game.start(record.start.as_deref())?;
    for &(place, item) in &text.items {
        let count = record.moves.len();
        match (item, record.moves.last_mut()) {
            (Item::Word(word), _) if is_annotation(word) => {}
            (Item::Word(_), _) if count == plies => break,
            (Item::Word(word), _) => {
                let mv = replay::play(game, &mut state, word).map_err(|error| error.at(place))?;
                record.moves.push(RecordedMove::bare(mv.to_string()));
            }
            (Item::Comment(comment), Some(mv)) => {
                if marks_book_move(comment) && record.opening_length + 1 == count {
                    record.opening_length = count;
                }
                read_figures(comment, mv);
            }
            _ => {}
        }
    }
    if let Turn::Over(outcome) = game.turn(&state) {
        record.margin = outcome.margin;
        record.reason = outcome.reason.to_owned();
    }
    Ok(())
}

fn marks_book_move(comment: &str) -> bool {
    comment.trim().eq_ignore_ascii_case("book")
}

fn result_tag(value: &str) -> Result<Option<f64>, Invalid> {
    // Databases mark a double forfeit as 0-0.
    let unknown = matches!(value, "" | "?" | "0-0").then_some(None);
    replay::result(value).or(unknown).ok_or_else(|| {
        Invalid::new(format!("a result is 1-0, 0-1, 1/2-1/2 or *, not {}", quoted(value)))
    })
}

fn termination(value: &str) -> Termination {
    match value.to_ascii_lowercase().as_str() {
        "illegal move" => Termination::Illegal,
        "stalled connection" => Termination::Crash,
        value => {
            let known = Termination::ALL.into_iter().find(|&it| termination_tag(it) == value);
            known.unwrap_or_default()
        }
    }
}

/// Whether a word only remarks on a move or a position, as `!?`, `+-` and `e.p.` do.
/// `--` is a null move, which is no part of a game.
fn is_annotation(word: &str) -> bool {
    word == "e.p." || (word != "--" && word.chars().all(|c| "!?+-=/#±∓⩲⩱∞".contains(c)))
}

/// Reads the figures that match runners put first in a comment: `+0.31/12 0.250s`.
fn read_figures(comment: &str, mv: &mut RecordedMove) {
    for word in comment.split([' ', ',', '\n']).filter(|word| !word.is_empty()).take(2) {
        if let Some(seconds) = word.strip_suffix('s').and_then(|it| it.parse().ok()) {
            mv.time = Duration::try_from_secs_f64(seconds).ok();
        } else if word.starts_with(['+', '-', '/']) || word.contains('.') {
            let (score, depth) = word.split_once('/').unwrap_or((word, ""));
            mv.thought.score = mv.thought.score.or(read_score(score));
            mv.thought.depth = mv.thought.depth.or(depth.parse().ok());
        }
    }
}

fn read_score(text: &str) -> Option<Score> {
    match text.split_once('M') {
        Some((sign, plies)) => {
            let moves = i32::from(plies.parse::<u16>().ok()?.div_ceil(2));
            Some(Score::Mate(if sign == "-" { -moves } else { moves }))
        }
        None => text.parse().ok().filter(|pawns: &f64| pawns.is_finite()).map(Score::Value),
    }
}
