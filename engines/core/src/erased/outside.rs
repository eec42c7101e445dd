//! [`Rules`] for a game whose positions only an outside program knows.

use std::path::PathBuf;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::{AnyBot, Board, Briefed, GameInfo, OutsideBot, Rules, RulesFailed, Simulation};
use crate::archive::{Annotations, Entry, EntrySink, Reading, Tags};
use crate::openings::OpeningGenerator;
use crate::text::{self, unknown};
use crate::{
    BotInfo, Briefing, Capabilities, Decision, Dialects, FormatInfo, GameRecord, Generator,
    Invalid, Limit, Opening, OptionSpec, Options, Request, ScoreScale, Seed, Side, Tablebases,
    game, gtp, random,
};

/// A book has one start on each line.
const LINES: FormatInfo = FormatInfo {
    name: "lines",
    extensions: &[],
    writable: false,
    by_line: false,
    only_openings: false,
};

type StartCheck = dyn Fn(&str) -> Result<(), Invalid> + Send + Sync;
type Build = dyn Fn(&Options) -> Result<Box<dyn OutsideBot>, Invalid> + Send + Sync;

/// What can be known of a game without its program: its names, its books and its bots.
/// It has no [`Board`].
pub struct OutsideRules {
    info: GameInfo,
    /// One for each of `info.bots`.
    builds: Vec<Box<Build>>,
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
        let build_random = |_: &Options| Ok(Box::new(RandomChoice) as _);
        Self { info, builds: vec![Box::new(build_random)], check_start: Box::new(|_| Ok(())) }
    }

    /// Adds a bot whose moves depend on its seed.
    #[must_use]
    pub fn with_bot<B: OutsideBot + 'static>(
        mut self,
        name: &'static str,
        about: &'static str,
        options: Vec<OptionSpec>,
        build: impl Fn(&Options) -> Result<B, Invalid> + Send + Sync + 'static,
    ) -> Self {
        let mut info = BotInfo::new(name, about);
        info.options = options;
        info.randomised = true;
        self.info.bots.push(info);
        self.builds.push(Box::new(move |options| Ok(Box::new(build(options)?))));
        self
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
        let info = self.info.bot(name)?;
        let index = self.info.bots.iter().take_while(|other| other.name != info.name).count();
        let bot = self.builds[index](&options.resolve(&info.options)?)?;
        Ok(AnyBot(Box::new(Seeded { bot, generator: Seed::default().generator() })))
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
struct RandomChoice;

impl OutsideBot for RandomChoice {
    fn choose(
        &mut self,
        game: &mut dyn Simulation,
        _: &Request,
        generator: &mut Generator,
    ) -> Result<Decision<String>, RulesFailed> {
        let choice = game.legal_moves().choose(generator).cloned();
        Ok(choice.map_or_else(Decision::resign, Decision::play))
    }
}

struct Seeded {
    bot: Box<dyn OutsideBot>,
    generator: Generator,
}

impl Briefed for Seeded {
    fn new_game(&mut self, briefing: &Briefing) {
        self.generator = briefing.seed.generator();
    }
}

impl AnyBot {
    /// Asks the bot for its move in this game. The bot must come from [`OutsideRules`].
    pub fn choose_in(
        &mut self,
        game: &mut dyn Simulation,
        request: &Request,
    ) -> Result<Decision<String>, RulesFailed> {
        let Seeded { bot, generator } = self.downcast();
        bot.choose(game, request, generator)
    }
}
