//! Writes a game as SGF, version 4.

use joust_core::archive::{Annotations, Tags};
use joust_core::text::quoted;
use joust_core::{Game, GameRecord, Invalid, Side, Termination, Thought};

use super::TAGS_PROPERTY;
use crate::rules::Go;
use crate::vertex::{Move, Vertex};

const LETTERS: [char; 2] = ['B', 'W'];
const MOVES_PER_LINE: usize = 12;

pub(crate) fn write(
    rules: &Go,
    record: &GameRecord,
    tags: &Tags,
    annotations: &Annotations,
) -> Result<String, Invalid> {
    let start = rules.start(record.start.as_deref())?.start;
    let point = |vertex: Vertex| -> String {
        let from_top = rules.size as u8 - 1 - vertex.row;
        [vertex.column, from_top].iter().map(|&it| char::from(b'a' + it)).collect()
    };
    let name = rules.rule_set().sgf_name(start.handicap());
    let mut sgf = format!("(;GM[1]FF[4]CA[UTF-8]RU[{name}]SZ[{}]KM[{}]\n", rules.size, rules.komi);
    let [black, white] = &record.players;
    let (event, round, reason) = (&record.event, &record.round, &record.reason);
    let result = result(record);
    let header = |wanted: &str| {
        let found = annotations.headers.iter().find(|(name, _)| name == wanted);
        found.map(|(_, text)| text.clone()).unwrap_or_default()
    };
    let (date, main_time, overtime) =
        (header("Date").replace('.', "-"), header("MainTime"), header("Overtime"));
    let texts = [
        ("DT", &date),
        ("TM", &main_time),
        ("OT", &overtime),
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
    if start.handicap() > 0 {
        sgf += &format!("HA[{}]", start.handicap());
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
        let comment = comment(&recorded.thought, annotations.remarks.get(index));
        if !comment.is_empty() && !annotations.minimal {
            sgf += &format!("C[{}]", escaped(&comment));
        }
    }
    Ok(sgf + ")\n")
}

fn comment(thought: &Thought, remark: Option<&String>) -> String {
    let score = thought.score_or_mate().0.map(|points| format!("score={points:+.1}"));
    let remark = remark.filter(|remark| !remark.is_empty()).cloned();
    Vec::from_iter(score.into_iter().chain(remark)).join(", ")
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
