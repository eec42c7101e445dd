//! Games and bots with their types erased, as the harness sees them. Moves are text here.
//!
//! A [`GameKind`] is a registered game, [`Rules`] are that game under some settings, and a
//! [`Board`] is one game in progress.

mod board;
mod outside;
mod rules;
mod simulation;

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use self::outside::OutsideRules;
use self::sealed::Sealed;
pub use self::simulation::{OutsideBot, RulesFailed, Simulated, Simulation};
use crate::archive::{Annotations, EntrySink, Reading, Tags};
use crate::openings::OpeningGenerator;
use crate::text::{quoted, unknown};
use crate::{
    BotInfo, Briefing, Capabilities, Counters, Decision, Detail, Dialects, Effort, Followed,
    FormatInfo, Game, GameRecord, Invalid, Limit, Measure, Memory, MoveError, Opening, OptionSpec,
    Options, Package, Phase, Picture, Question, Request, Seed, Settlement, Side, Sink, Tablebases,
    Tool, Turn, gtp,
};

/// What is known of a game before its settings are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GameInfo {
    /// [`Game::NAME`].
    pub name: &'static str,
    /// [`Game::ABOUT`].
    pub about: &'static str,
    /// [`Game::SIDES`].
    pub sides: [&'static str; 2],
    /// [`Game::SEATS`].
    pub seats: &'static [Side],
    /// [`Game::MARGIN_UNIT`].
    pub margin_unit: Option<&'static str>,
    /// [`Game::DUPLICATE_UNIT`].
    pub duplicate_unit: Option<&'static str>,
    /// [`Game::settings`].
    pub settings: Vec<OptionSpec>,
    /// [`Package::conditions`].
    pub conditions: &'static [&'static str],
    /// Its bots.
    pub bots: Vec<BotInfo>,
    /// Its file formats.
    pub formats: Vec<FormatInfo>,
    /// Its tools.
    pub tools: Vec<Tool>,
}

impl GameInfo {
    /// The bot with this name, or an error with the nearest one.
    pub fn bot(&self, name: &str) -> Result<&BotInfo, Invalid> {
        let found = self.bots.iter().find(|bot| bot.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            unknown(&format!("{} bot", self.name), name, self.bots.iter().map(|bot| bot.name))
        })
    }
}

type Configure = dyn Fn(&Options) -> Result<Arc<dyn Rules>, Invalid> + Send + Sync;

/// A registered game.
pub struct GameKind {
    info: Arc<GameInfo>,
    configure: Box<Configure>,
}

impl GameKind {
    /// What is known of it.
    pub fn info(&self) -> &GameInfo {
        &self.info
    }

    /// The rules under these settings.
    pub fn configure(&self, settings: &Options) -> Result<Arc<dyn Rules>, Invalid> {
        (self.configure)(&settings.resolve(&self.info.settings)?)
    }
}

impl GameInfo {
    fn of<G: Game>(package: &Package<G>) -> Self {
        Self {
            name: G::NAME,
            about: G::ABOUT,
            sides: G::SIDES,
            seats: G::SEATS,
            margin_unit: G::MARGIN_UNIT,
            duplicate_unit: G::DUPLICATE_UNIT,
            settings: G::settings(),
            conditions: package.conditions,
            bots: package.bots.iter().map(|bot| bot.info.clone()).collect(),
            formats: package.formats.iter().map(|format| format.info).collect(),
            tools: package.tools.clone(),
        }
    }
}

impl<G: Game> From<Package<G>> for GameKind {
    fn from(package: Package<G>) -> Self {
        let info = Arc::new(GameInfo::of(&package));
        let (package, shared) = (Arc::new(package), Arc::clone(&info));
        let configure = move |settings: &Options| -> Result<Arc<dyn Rules>, Invalid> {
            let (info, package) = (Arc::clone(&shared), Arc::clone(&package));
            Ok(Arc::new(rules::Typed { game: G::new(settings)?, info, package }))
        };
        Self { info, configure: Box::new(configure) }
    }
}

mod sealed {
    /// Only this crate implements the erased traits, so that they can gain methods.
    pub trait Sealed {}

    impl<G: crate::Game> Sealed for super::rules::Typed<G> {}
    impl<G: crate::Game> Sealed for super::board::Typed<'_, G> {}
    impl Sealed for super::OutsideRules {}
}

/// A game under its settings.
pub trait Rules: Sealed + Send + Sync {
    /// What is known of the game.
    fn info(&self) -> &GameInfo;
    /// A game at a position, or at the standard one.
    fn board(&self, start: Option<&str>) -> Result<Box<dyn Board + '_>, Invalid>;
    /// Builds a bot. Options that are not given take their defaults.
    fn bot(&self, name: &str, options: &Options) -> Result<AnyBot, Invalid>;
    /// Asks a bot for its move from a view in JSON.
    fn ask_view(
        &self,
        bot: &mut AnyBot,
        view: serde_json::Value,
        request: &Request,
    ) -> Result<Decision<String>, Invalid>;
    /// Reads the records of a file in the format named, the bad ones too.
    fn read_entries(
        &self,
        format: &str,
        bytes: &[u8],
        reading: Reading,
        sink: &mut EntrySink,
    ) -> Result<(), Invalid>;
    /// Writes a record in the format named, with as much of the rest as the format can hold.
    fn write_annotated(
        &self,
        format: &str,
        record: &GameRecord,
        tags: &Tags,
        annotations: &Annotations,
    ) -> Result<String, Invalid>;
    /// [`Game::tablebases`].
    fn tablebases(&self, folders: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid>;
    /// [`Game::default_limit`].
    fn default_limit(&self) -> Limit;
    /// [`Game::score_scale`].
    fn score_scale(&self) -> Option<crate::ScoreScale>;
    /// [`Game::book`].
    fn book(&self) -> Vec<Opening>;
    /// [`Game::opening_generator`].
    fn opening_generator(&self) -> Option<OpeningGenerator>;
    /// [`Game::deal`].
    fn deal(&self, seed: Seed) -> Option<Opening>;
    /// [`Game::opening_from`].
    fn opening_from(&self, recorded: Opening) -> Result<Opening, Invalid>;
    /// [`Game::duplicate_margin`].
    fn duplicate_margin(&self, margins: [f64; 2]) -> Option<f64>;
    /// [`Game::dialects`].
    fn dialects(&self) -> Dialects;
    /// [`Game::capabilities`].
    fn capabilities(&self) -> Capabilities;
    /// [`Game::gtp_extension`].
    fn gtp_extension(&self) -> &'static dyn gtp::Extension;

    /// Reads the records of a file in the format named, up to the first bad one.
    fn read(
        &self,
        format: &str,
        bytes: &[u8],
        detail: Detail,
        sink: &mut Sink,
    ) -> Result<(), Invalid> {
        self.read_entries(format, bytes, detail.into(), &mut |entry| {
            entry.and_then(|entry| sink(entry.place, entry.record))
        })
    }

    /// Writes a record in the format named, with no tags or annotations.
    fn write(&self, format: &str, record: &GameRecord) -> Result<String, Invalid> {
        self.write_annotated(format, record, &Tags::new(), &Annotations::default())
    }

    /// Whether a game is still in ordinary play after an opening.
    fn is_playable(&self, opening: &Opening) -> Result<bool, Invalid> {
        let board = self.open(opening)?;
        Ok(matches!(board.turn(), Turn::Seat(_)) && board.phase() == Phase::Play)
    }

    /// A game after an opening's moves.
    fn open(&self, opening: &Opening) -> Result<Box<dyn Board + '_>, Invalid> {
        let mut board = self.board(opening.start.as_deref())?;
        for (number, text) in (1..).zip(&opening.moves) {
            board.play(text, Effort::Unknown).map_err(|error| {
                Invalid::new(format!("move {number}, {}, is {error}", quoted(text)))
            })?;
        }
        Ok(board)
    }
}

/// One game in progress.
pub trait Board: Sealed {
    /// [`Game::turn`].
    fn turn(&self) -> Turn;
    /// The mover's legal moves; none when the game is over.
    fn legal_moves(&self) -> Vec<String>;
    /// [`Game::forced_move`].
    fn forced_move(&self) -> Option<String>;
    /// Plays a move, and gives it back in its standard form.
    fn play(&mut self, text: &str, effort: Effort) -> Result<String, MoveError>;
    /// Tries a line of moves, and leaves the game as it is.
    fn follow(&self, line: &mut dyn Iterator<Item = &str>) -> Followed;
    /// [`Game::describe_move`], unless the move is refused.
    fn describe_move(&self, text: &str) -> Option<String>;
    /// [`Game::can_win`].
    fn can_win(&self, side: Side) -> bool;
    /// [`Game::counters`].
    fn counters(&self) -> Option<Counters>;
    /// [`Game::phase`].
    fn phase(&self) -> Phase;
    /// [`Game::stones`].
    fn stones(&self) -> Option<Vec<(Side, String)>>;
    /// [`Game::tell_rules`].
    fn tell_rules(&self, engine: &mut dyn gtp::Remote);
    /// [`Game::question`].
    fn question(&self) -> Option<Question>;
    /// [`Game::settle`].
    fn settle(&self, answer: &[String]) -> Option<Settlement>;
    /// [`Game::position`].
    fn position(&self) -> String;
    /// [`Game::picture`].
    fn picture(&self) -> Option<Picture>;
    /// What a seat sees, in JSON.
    fn view(&self, seat: usize) -> serde_json::Value;
    /// Asks the bot of a seat for its move. The bot must come from the same [`Rules`].
    fn ask(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Decision<String>;
    /// [`crate::Bot::answer_question`], for the bot of a seat.
    fn ask_question(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        question: &Question,
    ) -> Option<Vec<String>>;
    /// Shows the finished game to a bot that learns, and gives its memory.
    fn teach(
        &self,
        bot: &mut AnyBot,
        opening_length: usize,
        winner: Option<Side>,
    ) -> Option<Memory>;
    /// [`Game::measures`], for the game after its opening.
    fn measures(&self, opening_length: usize) -> Vec<Measure>;
    /// The number of move sequences of exactly this length. Finished games are not carried on.
    fn perft(&self, depth: u32) -> u64;
}

/// A bot of any game.
pub struct AnyBot(Box<dyn Briefed>);

impl AnyBot {
    /// [`crate::Bot::new_game`].
    pub fn new_game(&mut self, briefing: &Briefing) {
        self.0.new_game(briefing);
    }

    /// [`crate::Bot::counts`].
    pub fn counts(&self) -> Vec<(&'static str, u64)> {
        self.0.counts()
    }

    fn typed<G: Game>(&mut self) -> &mut crate::bot::Instance<G> {
        self.downcast()
    }

    fn downcast<T: Briefed>(&mut self) -> &mut T {
        let any: &mut dyn Any = self.0.as_mut();
        any.downcast_mut().expect("a bot plays only the game that built it")
    }
}

trait Briefed: Any + Send {
    fn new_game(&mut self, briefing: &Briefing);

    fn counts(&self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }
}

impl<G: Game> Briefed for crate::bot::Instance<G> {
    fn new_game(&mut self, briefing: &Briefing) {
        match self {
            Self::Fair(bot) => bot.new_game(briefing),
            Self::Oracle(bot) => bot.new_game(briefing),
        }
    }

    fn counts(&self) -> Vec<(&'static str, u64)> {
        match self {
            Self::Fair(bot) => bot.counts(),
            Self::Oracle(bot) => bot.counts(),
        }
    }
}

fn written<G: Game>(game: &G, decision: Decision<G::Move>) -> Decision<String> {
    Decision { choice: decision.choice.map(|mv| game.format_move(mv)), thought: decision.thought }
}
