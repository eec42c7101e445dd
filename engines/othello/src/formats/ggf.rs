//! The Generic Game Format: `(;GM[Othello]...B[f5]W[d6];)`.

use joust_core::archive::{Entry, EntrySink, Reading, Tags};
use joust_core::text::{self, quoted, quoted_line};
use joust_core::{
    Detail, Game, GameRecord, Invalid, Place, RecordedMove, Score, Side, Termination,
};

use super::{Replay, score_of};
use crate::{Move, Othello, Position};

/// A tag's line, name and value.
type Tag<'a> = (Place, &'a str, &'a str);

/// The private tag that holds each of an export's, as in `JO[pair=3]`.
const EXPORT_TAG: &str = "JO";

pub(super) fn read(
    _: &Othello,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let text = text::decode(bytes)?;
    let mut scanner = Scanner { rest: &text, line: 1 };
    loop {
        // Servers put a count of games before the first on a line.
        scanner.take_while(|c| c.is_whitespace() || c.is_ascii_digit());
        if scanner.rest.is_empty() {
            return Ok(());
        }
        let (place, tags) = (scanner.place(), scanner.tags());
        if tags.is_err() {
            scanner.take(scanner.rest.find("(;").unwrap_or(scanner.rest.len()));
        }
        sink(tags.and_then(|tags| game(place, &tags, reading)))?;
    }
}

struct Scanner<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Scanner<'a> {
    fn place(&self) -> Place {
        Place::Line(self.line)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn expect(&mut self, mark: &str) -> Result<(), Invalid> {
        self.rest = self.rest.strip_prefix(mark).ok_or_else(|| {
            let found = match self.rest {
                "" => "the end of the file".to_owned(),
                rest => quoted_line(rest),
            };
            Invalid::new(format!("expected `{mark}` in a GGF game, but found {found}"))
                .at(self.place())
        })?;
        Ok(())
    }

    /// A tag's value. One that was cut off ends where the next game begins.
    fn value(&mut self) -> &'a str {
        let mut ends = self.rest.match_indices([']', '(']);
        let end = ends.find(|&(at, mark)| mark == "]" || self.rest[at..].starts_with("(;GM["));
        self.take(end.map_or(self.rest.len(), |(at, _)| at)).trim()
    }

    /// The tags of the next game.
    fn tags(&mut self) -> Result<Vec<Tag<'a>>, Invalid> {
        self.expect("(;")?;
        let mut tags = Vec::new();
        loop {
            self.take_while(char::is_whitespace);
            let (place, name) = (self.place(), self.take_while(|c| c.is_ascii_alphanumeric()));
            if name.is_empty() {
                return self.expect(";)").map(|()| tags);
            }
            self.expect("[")?;
            tags.push((place, name, self.value()));
            self.expect("]")?;
        }
    }
}

fn game(place: Place, tags: &[Tag], reading: Reading) -> Result<Entry, Invalid> {
    let mut replay = Replay::new(Position::START, reading.plies);
    let mut entry = Entry::new(place, GameRecord::default());
    for &(place, name, value) in tags {
        read_tag(&name.to_ascii_uppercase(), value, reading.detail, &mut replay, &mut entry)
            .map_err(|error| error.at(place))?;
    }
    let (played, header) = (replay.record(), &mut entry.record);
    if header.score.is_none() {
        (header.score, header.margin) = (played.score, played.margin);
    }
    entry.transcript.start.clone_from(&played.start);
    (header.start, header.moves) = (played.start, played.moves);
    if reading.detail == Detail::Results {
        // Moves from a book have no figures, which shows the opening if the later ones have some.
        let mut moves = tags.iter().filter(|(_, name, _)| matches!(*name, "B" | "W" | "b" | "w"));
        entry.transcript.opening_length =
            moves.position(|(_, _, value)| value.contains('/')).unwrap_or(0);
    }
    Ok(entry)
}

fn read_tag(
    name: &str,
    value: &str,
    detail: Detail,
    replay: &mut Replay,
    entry: &mut Entry,
) -> Result<(), Invalid> {
    let refuse =
        |reason: &str| Err(Invalid::new(format!("`{name}` is {}: {reason}", quoted(value))));
    let header = &mut entry.record;
    let square = || value.split_once('/').map_or(value, |(mv, _figures)| mv).trim();
    match name {
        "GM" if !["othello", "reversi"].contains(&value.to_lowercase().as_str()) => {
            return refuse("this is not Othello");
        }
        "TY" if value.contains(['a', 'k', 'A', 'K']) => {
            return refuse("anti and komi games are not read");
        }
        EXPORT_TAG => {
            let tag = value.split_once('=');
            entry
                .tags
                .extend(tag.map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned())));
        }
        "PC" => header.event = value.to_owned(),
        "PB" => header.players[0] = value.to_owned(),
        "PW" => header.players[1] = value.to_owned(),
        "RE" if !matches!(value, "?" | "") => {
            let (margin, ending) = value.split_once(':').unwrap_or((value, ""));
            let Some(margin) = margin.parse().ok().filter(|it: &f64| it.abs() <= 64.0) else {
                return refuse("expected Black's margin from -64 to 64, or `?`");
            };
            header.termination = match ending {
                "" => Termination::Normal,
                "r" | "R" => Termination::Resign,
                "t" | "T" => Termination::Time,
                _ => Termination::Adjudicated,
            };
            header.score = Some(score_of(margin));
            header.margin = ending.is_empty().then_some(margin);
        }
        "BO" if !replay.moves.is_empty() => return refuse("the board must come before the moves"),
        "BO" => match value.split_once(char::is_whitespace) {
            Some(("8", cells)) => *replay = Replay::new(cells.parse()?, replay.plies),
            _ => return refuse("expected the size 8, then 64 cells and the mover"),
        },
        "B" | "W" if detail == Detail::Results => entry.transcript.push(square()),
        "B" | "W" if !replay.is_cut() => {
            let text = square();
            // Some servers close a finished game with passes.
            if replay.position.board.is_over() && text.parse() == Ok(Move::PASS) {
                return Ok(());
            }
            // A pass that is left out may be the last move before the cut.
            let passes = replay.position.must_pass() && text.parse() != Ok(Move::PASS);
            let mover =
                if passes { replay.position.mover.opponent() } else { replay.position.mover };
            replay.play_text(text)?;
            if (name == "B") != (mover == Side::First) {
                return refuse("it is the other colour's turn");
            }
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn write(game: &Othello, record: &GameRecord, tags: &Tags) -> Result<String, Invalid> {
    let start = game.start(record.start.as_deref())?;
    let mut line = "(;GM[Othello]".to_owned();
    let [black, white] = &record.players;
    for (tag, value) in [("PC", &record.event), ("PB", black), ("PW", white)] {
        if !value.is_empty() {
            line += &format!("{tag}[{}]", inert(value));
        }
    }
    if let Some(score) = record.score {
        line += &format!("RE[{}]", result(score, record));
    }
    line.extend(tags.iter().map(|(name, value)| format!("{EXPORT_TAG}[{name}={value}]")));
    line += &format!("TY[8]BO[8 {}]", start.to_string().replace('X', "*"));
    for (mv, colour) in record.moves.iter().zip(["B", "W"].iter().cycle().skip(start.mover.index()))
    {
        line += &format!("{colour}[{}]", annotated(mv));
    }
    Ok(line + ";)\n")
}

/// GGF has no escapes, and some readers look for `;)` without regard to brackets.
fn inert(text: &str) -> String {
    let plain = |c: char| if c.is_control() || "[]\\;".contains(c) { '_' } else { c };
    text.chars().map(plain).take(60).collect()
}

fn result(score: f64, record: &GameRecord) -> String {
    let ending = match record.termination {
        Termination::Normal => "",
        Termination::Time => ":t",
        Termination::Adjudicated | Termination::MoveLimit => ":s",
        _ => ":r",
    };
    // The sign is all that names the winner, so a game lost while ahead counts as lost by 64.
    let margin = record.margin.filter(|&margin| score_of(margin) == score);
    format!("{:+.3}{ending}", margin.unwrap_or(128.0 * score - 64.0))
}

fn annotated(mv: &RecordedMove) -> String {
    let square = if mv.text == "pass" { "PA".to_owned() } else { mv.text.to_uppercase() };
    let value = match mv.thought.score {
        Some(Score::Value(value)) if value.is_finite() => format!("{value:.2}"),
        _ => String::new(),
    };
    let time = mv.time.map_or(String::new(), |time| format!("{:.3}", time.as_secs_f64()));
    format!("{square}/{value}/{time}").trim_end_matches('/').to_owned()
}
