//! The Smart Game Format, for books and exports. Only the main line of each game is read.

mod charset;
mod play;
mod result;
mod syntax;
mod write;

use joust_core::archive::{ArchiveFormat, Entry, EntrySink, Reading, Tags};
use joust_core::{Detail, GameRecord, Invalid, Place, RecordedMove, Side, Value};

use self::play::Play;
use self::syntax::{Games, Property};
pub(crate) use self::write::write;
use crate::rule_sets::RuleSet;
use crate::rules::{Go, MOST_MOVES};
use crate::state::State;

/// KataGo's `.sgfs` has a game on each line.
pub(crate) const EXTENSIONS: &[&str] = &["sgf", "sgfs"];

/// The private property that holds an export's tags, as in `JO[pair=3][opening=4]`.
const TAGS_PROPERTY: &str = "JO";

pub(crate) fn format() -> ArchiveFormat<Go> {
    ArchiveFormat::new("sgf", EXTENSIONS, read).annotating_writer(write)
}

fn read(rules: &Go, bytes: &[u8], reading: Reading, sink: &mut EntrySink) -> Result<(), Invalid> {
    each_game(bytes, |game| {
        sink(
            game.and_then(|game| game.entry(*rules, reading).map_err(|error| error.at(game.place))),
        )
    })
}

/// Calls `visit` with each game of a file, or with what is wrong with it.
pub(crate) fn each_game(
    bytes: &[u8],
    mut visit: impl FnMut(Result<SgfGame, Invalid>) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    let text = charset::text_of(bytes)?;
    let mut games = Games::new(&text).peekable();
    if games.peek().is_none() && !text.trim().is_empty() {
        return Err(Invalid::new("not SGF: no game begins with `(;`").at(Place::Line(1)));
    }
    games.try_for_each(|game| {
        visit(game.and_then(|(place, properties)| {
            let game = SgfGame { place, properties };
            match game.text("GM").as_str() {
                "" | "1" => Ok(game),
                _ => Err(Invalid::new("`GM` says that this is not Go").at(place)),
            }
        }))
    })
}

/// One game of a file, not yet checked against any rules.
pub(crate) struct SgfGame<'a> {
    pub(crate) place: Place,
    properties: Vec<Property<'a>>,
}

impl SgfGame<'_> {
    fn texts<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> {
        self.properties.iter().filter(move |property| property.name == name).map(Property::text)
    }

    fn text(&self, name: &str) -> String {
        self.texts(name).next().unwrap_or_default()
    }

    fn entry(&self, rules: Go, reading: Reading) -> Result<Entry, Invalid> {
        let mut entry = Entry::new(self.place, self.heading());
        entry.tags = self.tags();
        let size = self.size()?;
        entry.settings.set("size", Value::Integer(size as i64));
        if reading.detail == Detail::Moves {
            let state = self.replay(rules, reading.plies)?;
            let start = Some(state.start).filter(|&start| start != rules.standard_start().start);
            entry.record.start = start.map(|start| start.to_string());
            entry.record.moves =
                state.moves.iter().map(|mv| RecordedMove::bare(mv.to_string())).collect();
            return Ok(entry);
        }
        result::parse(&self.text("RE"))?;
        // A result stands even if the board is one that cannot be played here.
        if let Ok(play) = Play::read(self, size, usize::MAX) {
            play.transcribe(&mut entry.transcript);
        }
        Ok(entry)
    }

    fn tags(&self) -> Tags {
        let tag = |text: String| {
            text.split_once('=').map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned()))
        };
        self.texts(TAGS_PROPERTY).filter_map(tag).collect()
    }

    /// The players, and the result if it can be read.
    pub(crate) fn heading(&self) -> GameRecord {
        let verdict = result::parse(&self.text("RE")).ok().flatten();
        let margin = verdict.and_then(|verdict| {
            let points = verdict.points?;
            // Only a count in stones, which are two points each, ends in a quarter.
            let in_stones =
                points % 0.5 == 0.25 && self.komi().is_some_and(|komi| komi % 0.5 == 0.0);
            let sign = if verdict.winner == Some(Side::Second) { -1.0 } else { 1.0 };
            Some(sign * if in_stones { 2.0 * points } else { points })
        });
        GameRecord {
            event: self.text("EV"),
            round: self.text("RO"),
            players: [self.text("PB"), self.text("PW")],
            score: verdict.map(|verdict| Side::score_of(verdict.winner)),
            margin,
            termination: verdict.map(|verdict| verdict.termination).unwrap_or_default(),
            ..GameRecord::default()
        }
    }

    fn size(&self) -> Result<usize, Invalid> {
        let Some(text) = self.texts("SZ").next() else { return Ok(19) };
        let (width, height) = text.split_once(':').unwrap_or((&text, &text));
        let size = width.parse::<u8>().ok().filter(|_| width == height).map(usize::from);
        size.ok_or_else(|| Invalid::new("`SZ` must be the one side of a square board"))
    }

    /// The komi in points, or `None` if it is no number. Chinese records give it in stones, of two
    /// points each, and the Fox server in hundredths: `375` is 7.5, and so is `750`.
    fn komi(&self) -> Option<f64> {
        let text = self.text("KM").replace(',', ".");
        let written: f64 = if text.is_empty() { 0.0 } else { text.parse().ok()? };
        if self.texts(TAGS_PROPERTY).next().is_some() {
            return Some(written);
        }
        let from_fox = self.texts("AP").any(|program| program.to_lowercase().contains("fox"));
        let least = if from_fox { 25.0 } else { 275.0 };
        let in_hundredths = written.abs() >= least && written % 25.0 == 0.0;
        let value = if in_hundredths { written / 100.0 } else { written };
        let is_chinese = self.text("RU").to_lowercase().starts_with("chinese");
        let in_stones = match in_hundredths {
            true => value % 0.5 != 0.0 || is_chinese && value.abs() <= 4.0,
            false => [2.75, 3.25, 3.75].contains(&value),
        };
        Some(if in_stones { 2.0 * value } else { value })
    }

    /// The rules that the game names, with its size and komi.
    pub(crate) fn own_rules(&self) -> Result<Go, Invalid> {
        let mut settings = RuleSet::of_sgf(&self.text("RU")).settings();
        settings.set("size", Value::Integer(self.size()? as i64));
        settings.set("komi", self.komi().map_or_else(|| Value::Text(self.text("KM")), Value::Real));
        settings.set("max_moves", Value::Integer(MOST_MOVES));
        Go::with(&settings)
    }

    /// The game after so many moves, or after its last.
    pub(crate) fn replay(&self, rules: Go, plies: usize) -> Result<State, Invalid> {
        let size = self.size()?;
        if size != rules.size {
            let reason = format!("the board is {size}x{size}, but `size` is {}", rules.size);
            return Err(Invalid::new(reason));
        }
        Play::read(self, size, plies)?.replay(rules)
    }
}
