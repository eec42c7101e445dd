//! Writing PGN, with each move's score, depth and time in the comment that viewers know.

use cozy_chess::{Board, Color};
use joust_core::archive::{Annotations, Tags, long_tag_name};
use joust_core::text::printable;
use joust_core::{GameRecord, Invalid, RecordedMove, Score};

use super::termination_tag;
use crate::replay::{self, OnChessboard};
use crate::san;
use crate::variant::Variant;

const LINE_WIDTH: usize = 79;

pub(super) fn write<G: OnChessboard>(
    game: &G,
    record: &GameRecord,
    extra: &Tags,
    annotations: &Annotations,
) -> Result<String, Invalid> {
    let result = match record.score {
        None => "*",
        Some(score) if score > 0.5 => "1-0",
        Some(score) if score < 0.5 => "0-1",
        Some(_) => "1/2-1/2",
    };
    let mut state = game.start(record.start.as_deref())?;
    let is_chess960 = game.variant() == Variant::Chess960;
    let mut set_up = Vec::from_iter(is_chess960.then(|| ("Variant", "Chess960".to_owned())));
    if is_chess960 || record.start.is_some() || *G::board(&state) != Board::startpos() {
        set_up.extend([("SetUp", "1".to_owned()), ("FEN", game.position(&state))]);
    }
    let mut text = tags(record, result, &set_up, extra, annotations);
    let mut words = Vec::new();
    let mut interrupted = true;
    for (index, recorded) in record.moves.iter().enumerate() {
        let before = G::board(&state).clone();
        let mv = replay::play(game, &mut state, &recorded.text)?;
        let number = before.fullmove_number();
        let san = san::write(&before, mv, G::board(&state), annotations.notation);
        words.push(match before.side_to_move() {
            Color::White => format!("{number}. {san}"),
            Color::Black if interrupted => format!("{number}... {san}"),
            Color::Black => san,
        });
        let known =
            if index < record.opening_length { "book".to_owned() } else { figures(recorded) };
        let remark =
            annotations.remarks.get(index).map_or(String::new(), |remark| unbraced(remark));
        let separator = if known.is_empty() || remark.is_empty() { "" } else { ", " };
        interrupted = !annotations.minimal && known.len() + remark.len() > 0;
        words.extend(interrupted.then(|| format!("{{{known}{separator}{remark}}}")));
    }
    if !record.reason.is_empty() && !annotations.minimal {
        let reason = unbraced(&record.reason);
        // A line that began with one of these would be taken for an escape or a tag.
        let reason = format!("{{{reason}}}").replace(" %", "\0%").replace(" [", "\0[");
        words.extend(reason.split_whitespace().map(|word| word.replace('\0', " ")));
    }
    words.push(result.to_owned());
    wrap(&words, &mut text);
    Ok(text)
}

fn unbraced(text: &str) -> String {
    printable(text).replace('{', "(").replace('}', ")")
}

fn tags(
    record: &GameRecord,
    result: &str,
    set_up: &[(&str, String)],
    extra: &Tags,
    annotations: &Annotations,
) -> String {
    let plies = record.moves.len().to_string();
    let mut tags = vec![
        ("Event", record.event.as_str()),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &record.round),
        ("White", &record.players[0]),
        ("Black", &record.players[1]),
        ("Result", result),
    ];
    tags.extend(set_up.iter().map(|(name, value)| (*name, value.as_str())));
    let needed = tags.len();
    tags.push(("PlyCount", &plies));
    tags.extend(record.score.map(|_| ("Termination", termination_tag(record.termination))));
    for (name, value) in &annotations.headers {
        match tags.iter_mut().find(|(known, _)| known == name) {
            Some((_, own)) => *own = value,
            None => tags.push((name, value)),
        }
    }
    if annotations.minimal {
        tags.truncate(needed);
    }
    let extra: Vec<_> = extra.iter().map(|(name, value)| (long_tag_name(name), value)).collect();
    tags.extend(extra.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let line = |(name, value): (&str, &str)| {
        let value = if value.is_empty() { "?" } else { value };
        format!("[{name} \"{}\"]\n", printable(value).replace('\\', "\\\\").replace('"', "\\\""))
    };
    tags.into_iter().map(line).collect()
}

/// `+0.31/12 0.250s`, less whatever is unknown. By custom a mate is counted in plies: `+M5`.
fn figures(mv: &RecordedMove) -> String {
    let mut text = match mv.thought.score {
        Some(Score::Value(pawns)) if pawns.is_finite() => format!("{pawns:+.2}"),
        Some(Score::Mate(moves @ 1..)) => format!("+M{}", 2 * i64::from(moves) - 1),
        Some(Score::Mate(moves)) => format!("-M{}", -2 * i64::from(moves)),
        Some(Score::Value(_)) | None => String::new(),
    };
    text.extend(mv.thought.depth.map(|depth| format!("/{depth}")));
    let milliseconds = mv.time.map(|time| (time.as_micros() + 500) / 1000);
    text.extend(milliseconds.map(|time| format!(" {}.{:03}s", time / 1000, time % 1000)));
    text.trim_start().to_owned()
}

/// Adds the words in lines, with a blank line on either side.
fn wrap(words: &[String], text: &mut String) {
    let mut width = LINE_WIDTH;
    for word in words {
        let fits = width + 1 + word.len() <= LINE_WIDTH;
        text.push(if fits { ' ' } else { '\n' });
        text.push_str(word);
        width = word.len() + if fits { width + 1 } else { 0 };
    }
    text.push_str("\n\n");
}
