//! Writing PGN, with each move's score, depth and time in the comment that viewers know.

use cozy_chess::{Board, Color};
use joust_core::archive::{Tags, long_tag_name};
use joust_core::text::printable;
use joust_core::{GameRecord, Invalid, RecordedMove, Score};

use super::termination_tag;
use crate::replay::{self, OnChessboard};
use crate::san;

const LINE_WIDTH: usize = 79;

pub(super) fn write<G: OnChessboard>(
    game: &G,
    record: &GameRecord,
    extra: &Tags,
) -> Result<String, Invalid> {
    let result = match record.score {
        None => "*",
        Some(score) if score > 0.5 => "1-0",
        Some(score) if score < 0.5 => "0-1",
        Some(_) => "1/2-1/2",
    };
    let mut state = game.start(record.start.as_deref())?;
    let set_up = record.start.is_some() || *G::board(&state) != Board::startpos();
    let mut text = tags(record, result, set_up.then(|| game.position(&state)), extra);
    let mut words = Vec::new();
    let mut interrupted = true;
    for (index, recorded) in record.moves.iter().enumerate() {
        let before = G::board(&state).clone();
        let mv = replay::play(game, &mut state, &recorded.text)?;
        let (number, san) = (before.fullmove_number(), san::write(&before, mv, G::board(&state)));
        words.push(match before.side_to_move() {
            Color::White => format!("{number}. {san}"),
            Color::Black if interrupted => format!("{number}... {san}"),
            Color::Black => san,
        });
        let comment =
            if index < record.opening_length { "book".to_owned() } else { figures(recorded) };
        interrupted = !comment.is_empty();
        words.extend(interrupted.then(|| format!("{{{comment}}}")));
    }
    if !record.reason.is_empty() {
        let reason = printable(&record.reason).replace('{', "(").replace('}', ")");
        // A line that began with one of these would be taken for an escape or a tag.
        let reason = format!("{{{reason}}}").replace(" %", "\0%").replace(" [", "\0[");
        words.extend(reason.split_whitespace().map(|word| word.replace('\0', " ")));
    }
    words.push(result.to_owned());
    wrap(&words, &mut text);
    Ok(text)
}

fn tags(record: &GameRecord, result: &str, fen: Option<String>, extra: &Tags) -> String {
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
    tags.extend(fen.iter().flat_map(|fen| [("SetUp", "1"), ("FEN", fen.as_str())]));
    tags.push(("PlyCount", &plies));
    tags.extend(record.score.map(|_| ("Termination", termination_tag(record.termination))));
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
    text.extend(mv.time.map(|time| format!(" {:.3}s", time.as_secs_f64())));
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
