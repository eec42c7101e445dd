//! Writes a game as SGF, version 4.

use joust_core::archive::Tags;
use joust_core::text::quoted;
use joust_core::{Game, GameRecord, Invalid, Side, Termination};

use super::TAGS_PROPERTY;
use crate::rules::Go;
use crate::vertex::{Move, Vertex};

const LETTERS: [char; 2] = ['B', 'W'];
const MOVES_PER_LINE: usize = 12;

pub(super) fn write(rules: &Go, record: &GameRecord, tags: &Tags) -> Result<String, Invalid> {
    let start = rules.start(record.start.as_deref())?.start;
    let point = |vertex: Vertex| -> String {
        let from_top = rules.size as u8 - 1 - vertex.row;
        [vertex.column, from_top].iter().map(|&it| char::from(b'a' + it)).collect()
    };
    let name = if rules.suicide { "NZ" } else { "Chinese" };
    let mut sgf = format!("(;GM[1]FF[4]CA[UTF-8]RU[{name}]SZ[{}]KM[{}]\n", rules.size, rules.komi);
    let [black, white] = &record.players;
    let (event, round, reason) = (&record.event, &record.round, &record.reason);
    let result = result(record);
    let texts = [
        ("EV", event),
        ("RO", round),
        ("PB", black),
        ("PW", white),
        ("RE", &result),
        ("GC", reason),
    ];
    for (name, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        sgf += &format!("{name}[{}]", escaped(text));
    }
    if !tags.is_empty() {
        sgf += TAGS_PROPERTY;
        sgf.extend(tags.iter().map(|(name, value)| format!("[{name}={}]", escaped(value))));
    }
    if record.start.is_none() && rules.handicap > 0 {
        sgf += &format!("HA[{}]", rules.handicap);
    }
    for side in Side::BOTH.into_iter().filter(|&side| !start.board.stones(side).is_empty()) {
        let points: Vec<String> = start.board.stones(side).vertices().map(point).collect();
        sgf += &format!("A{}[{}]", LETTERS[side.index()], points.join("]["));
    }
    if record.start.is_some() {
        sgf += &format!("PL[{}]", LETTERS[start.mover.index()]);
    }
    for (index, recorded) in record.moves.iter().enumerate() {
        let mv = Move::parse(&recorded.text, rules.size).map_err(|error| {
            Invalid::new(format!("move {}, {}, is {error}", index + 1, quoted(&recorded.text)))
        })?;
        if index % MOVES_PER_LINE == 0 {
            sgf.push('\n');
        }
        let letter = LETTERS[(start.mover.index() + index) % 2];
        sgf += &format!(";{letter}[{}]", mv.vertex().map(point).unwrap_or_default());
    }
    Ok(sgf + ")\n")
}

fn result(record: &GameRecord) -> String {
    let winner = match record.score {
        None => return String::new(),
        Some(0.5) => return "0".to_owned(),
        Some(score) => LETTERS[usize::from(score < 0.5)],
    };
    match (record.termination, record.margin) {
        (Termination::Resign, _) => format!("{winner}+R"),
        (Termination::Time, _) => format!("{winner}+T"),
        (termination, _) if termination.is_forfeit() => format!("{winner}+F"),
        (_, Some(margin)) => format!("{winner}+{}", margin.abs()),
        (_, None) => format!("{winner}+"),
    }
}

fn escaped(text: &str) -> String {
    text.replace(char::is_control, " ").replace('\\', "\\\\").replace(']', "\\]")
}
