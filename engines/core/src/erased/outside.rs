//! [`Rules`] for a game whose positions only an outside program knows.

use std::path::PathBuf;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::{AnyBot, Board, Briefed, GameInfo, Rules};
use crate::archive::{Annotations, Entry, EntrySink, Reading, Tags};
use crate::openings::OpeningGenerator;
use crate::text::{self, unknown};
use crate::{
    Briefing, Capabilities, Decision, Dialects, FormatInfo, GameRecord, Generator, Invalid, Limit,
    Opening, Options, Request, ScoreScale, Seed, Side, Tablebases, game, gtp, random,
};

/// A book has one start on each line.
const LINES: FormatInfo =
    FormatInfo { name: "lines", extensions: &[], writable: false, by_line: false };

type StartCheck = dyn Fn(&str) -> Result<(), Invalid> + Send + Sync;

/// What can be known of a game without its program: its names, its books and the `random` bot.
/// It has no [`Board`].
pub struct OutsideRules {
    info: GameInfo,
    check_start: Box<StartCheck>,
}

impl OutsideRules {
    /// A game with this name, these names for its sides, and this unit for its margins.
    pub fn new(
        name: &'static str,
        sides: [&'static str; 2],
        margin_unit: Option<&'static str>,
    ) -> Self {
        let info = GameInfo {
            name,
            about: "A game whose rules are an outside program",
            sides,
            seats: &Side::BOTH,
            margin_unit,
            duplicate_unit: None,
            settings: Vec::new(),
            conditions: &[],
            bots: vec![random::info()],
            formats: vec![LINES],
            tools: Vec::new(),
        };
        Self { info, check_start: Box::new(|_| Ok(())) }
    }

    /// Adds a check that refuses the lines of a book from which no game can be played.
    #[must_use]
    pub fn checking_starts(
        self,
        check: impl Fn(&str) -> Result<(), Invalid> + Send + Sync + 'static,
    ) -> Self {
        Self { check_start: Box::new(check), ..self }
    }

    fn no_positions(&self) -> Invalid {
        Invalid::new(format!("only the program of {} knows its positions", self.info.name))
    }
}

impl Rules for OutsideRules {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn board(&self, _: Option<&str>) -> Result<Box<dyn Board + '_>, Invalid> {
        Err(self.no_positions())
    }

    fn is_playable(&self, opening: &Opening) -> Result<bool, Invalid> {
        if let Some(start) = &opening.start {
            (self.check_start)(start)?;
        }
        Ok(true)
    }

    fn bot(&self, name: &str, options: &Options) -> Result<AnyBot, Invalid> {
        options.resolve(&self.info.bot(name)?.options)?;
        Ok(AnyBot(Box::new(RandomChoice(Seed::default().generator()))))
    }

    fn ask_view(
        &self,
        _: &mut AnyBot,
        _: serde_json::Value,
        _: &Request,
    ) -> Result<Decision<String>, Invalid> {
        Err(self.no_positions())
    }

    fn read_entries(
        &self,
        format: &str,
        bytes: &[u8],
        _: Reading,
        sink: &mut EntrySink,
    ) -> Result<(), Invalid> {
        if !format.eq_ignore_ascii_case(LINES.name) {
            return Err(unknown("format", format, [LINES.name]));
        }
        for (place, line) in text::lines(&text::decode(bytes)?) {
            let record = GameRecord { start: Some(line.to_owned()), ..GameRecord::default() };
            sink(Ok(Entry::new(place, record)))?;
        }
        Ok(())
    }

    fn write_annotated(
        &self,
        format: &str,
        _: &GameRecord,
        _: &Tags,
        _: &Annotations,
    ) -> Result<String, Invalid> {
        Err(unknown("format", format, []))
    }

    fn tablebases(&self, _: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid> {
        Err(Invalid::new(game::NO_TABLEBASES))
    }

    fn default_limit(&self) -> Limit {
        Limit::nodes(game::DEFAULT_NODES)
    }

    fn score_scale(&self) -> Option<ScoreScale> {
        None
    }

    fn book(&self) -> Vec<Opening> {
        vec![Opening::default()]
    }

    fn opening_generator(&self) -> Option<OpeningGenerator> {
        None
    }

    fn deal(&self, _: Seed) -> Option<Opening> {
        None
    }

    fn opening_from(&self, recorded: Opening) -> Result<Opening, Invalid> {
        Ok(recorded)
    }

    fn duplicate_margin(&self, _: [f64; 2]) -> Option<f64> {
        None
    }

    fn dialects(&self) -> Dialects {
        Dialects::default()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn gtp_extension(&self) -> &'static dyn gtp::Extension {
        &gtp::Stones
    }
}

/// The `random` bot, for a game whose moves are only text.
struct RandomChoice(Generator);

impl Briefed for RandomChoice {
    fn new_game(&mut self, briefing: &Briefing) {
        self.0 = briefing.seed.generator();
    }
}

impl AnyBot {
    /// Asks the bot for one of these moves. The bot must come from [`OutsideRules`].
    pub fn choose_among(&mut self, moves: &[String]) -> Decision<String> {
        let RandomChoice(generator) = self.downcast();
        moves.choose(generator).cloned().map_or_else(Decision::resign, Decision::play)
    }
}
