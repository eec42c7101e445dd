//! Players, and how they are declared.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Game, Invalid, Limit, OptionSpec, Options, Question, Seed, Side, Table};

/// What a bot has learnt about one opponent. The harness stores it and never looks inside.
pub type Memory = serde_json::Value;

/// A player of one seat. `Sees` is the seat's view, or the whole state for an oracle.
///
/// An instance plays many games. Its moves may depend only on the last [`Briefing`] and on what
/// it has been asked since, which is what makes runs reproducible.
pub trait Bot<G: Game, Sees = <G as Game>::View>: Send {
    /// Starts a game: forget everything from earlier ones.
    fn new_game(&mut self, _briefing: &Briefing) {}

    /// Chooses a move in an unfinished game.
    fn choose(&mut self, seen: &Sees, request: &Request) -> Decision<G::Move>;

    /// The stones that it holds to be dead, for [`Game::count`], if it can tell.
    fn dead_stones(&mut self, _seen: &Sees) -> Option<Vec<G::Move>> {
        None
    }

    /// Its answer to [`Game::question`], if it has one.
    fn answer_question(&mut self, seen: &Sees, question: &Question) -> Option<Vec<G::Move>> {
        if *question == Question::DEAD_STONES { self.dead_stones(seen) } else { None }
    }

    /// What it has counted during this game, by name. The standings show the mean of each per game.
    fn counts(&self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }

    /// The memory after a game. Asked of the first seat of a side, if the bot is declared to learn.
    fn learn(&mut self, _review: &Review<G>) -> Option<Memory> {
        None
    }
}

/// What a bot is told before a game.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Briefing<'a> {
    /// The source of all its randomness in this game.
    pub seed: Seed,
    /// Its index in [`Game::SEATS`].
    pub seat: usize,
    /// The number of seats in the game.
    pub players: usize,
    /// What it has learnt about this opponent.
    pub memory: Option<&'a Memory>,
    /// Where the game begins, if the game declares that it has perfect information.
    pub opening: Option<&'a crate::Opening>,
}

impl<'a> Briefing<'a> {
    /// A briefing with these fields, for two seats and with no opening.
    pub fn new(seed: Seed, seat: usize, memory: Option<&'a Memory>) -> Self {
        Self { seed, seat, players: 2, memory, opening: None }
    }
}

/// The terms of one move.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// How long to think. A bot that searches treats an empty limit as [`Game::default_limit`].
    pub limit: Limit,
    /// Set when the answer is needed at once. A search polls it every few milliseconds.
    pub stop: &'a AtomicBool,
    /// What each move so far cost its player, the opening's included.
    pub efforts: &'a [Effort],
}

impl Request<'static> {
    /// A request that is never stopped and knows no history.
    pub fn new(limit: Limit) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { limit, stop: &NEVER, efforts: &[] }
    }
}

impl Request<'_> {
    /// The same request, with this limit if it has none.
    #[must_use]
    pub fn or_limit(self, limit: Limit) -> Self {
        if self.limit == Limit::default() { Self { limit, ..self } } else { self }
    }
}

/// What a move cost its player. Bots are measured by what they report, so that runs reproduce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The move was from a book, forced, or came with no figures.
    Unknown,
    /// A bot reported these nodes.
    Nodes(u64),
    /// A person took this long.
    Time(Duration),
}

/// A finished game with nothing hidden any more, for a bot to learn from.
#[non_exhaustive]
pub struct Review<'a, G: Game> {
    /// The position before the first move.
    pub start: &'a G::State,
    /// Every move.
    pub moves: &'a [G::Move],
    /// How many of the moves were the opening's, which nobody chose.
    pub opening_length: usize,
    /// What each move cost its player.
    pub efforts: &'a [Effort],
    /// The winner, or `None` for a draw.
    pub winner: Option<Side>,
}

/// A player's opinion of the position, for the mover.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Score {
    /// In the game's own unit, such as discs or pawns.
    Value(f64),
    /// A forced win in so many moves, or a loss if not positive.
    Mate(i32),
}

/// What a player reports about its search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thought {
    /// The nodes visited.
    pub nodes: Option<u64>,
    /// The depth completed, in plies.
    pub depth: Option<u32>,
    /// The value found.
    pub score: Option<Score>,
    /// For a search to the end of the game: the confidence reached, where 1 is a proof.
    pub confidence: Option<f64>,
}

impl Thought {
    /// The score as formats with two fields hold it: a value, or moves to mate.
    pub fn score_or_mate(&self) -> (Option<f64>, Option<i32>) {
        match self.score {
            Some(Score::Value(value)) => (Some(value), None),
            Some(Score::Mate(moves)) => (None, Some(moves)),
            None => (None, None),
        }
    }
}

/// A player's answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision<M> {
    /// The move, or `None` to resign.
    pub choice: Option<M>,
    /// How it was found.
    pub thought: Thought,
}

impl<M> Decision<M> {
    /// Plays a move and reports nothing.
    pub fn play(mv: M) -> Self {
        Self { choice: Some(mv), thought: Thought::default() }
    }

    /// Gives up the game.
    pub fn resign() -> Self {
        Self { choice: None, thought: Thought::default() }
    }
}

type Beliefs = fn(&Memory) -> Result<Table, Invalid>;

/// What the harness knows of a bot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BotInfo {
    /// The `bot` in a tournament file.
    pub name: &'static str,
    /// One line for `joust list`.
    pub about: &'static str,
    /// Its options.
    pub options: Vec<OptionSpec>,
    /// See [`BotSpec::revision`].
    pub revision: u32,
    /// Whether it sees the whole state.
    pub oracle: bool,
    /// Whether its moves depend on its seed, so that a repeated game is still new evidence.
    pub randomised: bool,
    /// For a bot that learns: what a memory says, or why it cannot be read.
    pub beliefs: Option<Beliefs>,
    learning: fn(&Options) -> bool,
}

impl BotInfo {
    pub(crate) fn new(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            options: Vec::new(),
            revision: 1,
            oracle: false,
            randomised: false,
            beliefs: None,
            learning: |_| true,
        }
    }

    /// Whether it keeps a memory under these options, which are checked and have their defaults.
    pub fn learns(&self, options: &Options) -> bool {
        self.beliefs.is_some() && (self.learning)(options)
    }
}

pub(crate) enum Instance<G: Game> {
    Fair(Box<dyn Bot<G>>),
    Oracle(Box<dyn Bot<G, G::State>>),
}

type Build<G> = dyn Fn(&G, &Options) -> Result<Instance<G>, Invalid> + Send + Sync;

/// A bot's declaration: its name, its options and how to build it.
pub struct BotSpec<G: Game> {
    pub(crate) info: BotInfo,
    pub(crate) build: Box<Build<G>>,
}

impl<G: Game> BotSpec<G> {
    /// Declares a bot. `build` gets checked options with the defaults filled in, and refuses
    /// those that do not fit together.
    pub fn new<B: Bot<G> + 'static>(
        name: &'static str,
        about: &'static str,
        build: impl Fn(&G, &Options) -> Result<B, Invalid> + Send + Sync + 'static,
    ) -> Self {
        let build =
            move |game: &G, options: &Options| Ok(Instance::Fair(Box::new(build(game, options)?)));
        Self::declare(name, about, Box::new(build))
    }

    /// Declares a bot that sees the whole state. Every output marks it as an oracle.
    pub fn oracle<B: Bot<G, G::State> + 'static>(
        name: &'static str,
        about: &'static str,
        build: impl Fn(&G, &Options) -> Result<B, Invalid> + Send + Sync + 'static,
    ) -> Self {
        let build = move |game: &G, options: &Options| {
            Ok(Instance::Oracle(Box::new(build(game, options)?)))
        };
        let mut spec = Self::declare(name, about, Box::new(build));
        spec.info.oracle = true;
        spec
    }

    fn declare(name: &'static str, about: &'static str, build: Box<Build<G>>) -> Self {
        Self { info: BotInfo::new(name, about), build }
    }

    /// Adds options.
    #[must_use]
    pub fn options(mut self, options: impl IntoIterator<Item = OptionSpec>) -> Self {
        self.info.options.extend(options);
        self
    }

    /// Sets the revision, which starts at 1. Raise it whenever the bot would play other moves than
    /// before, as after a new default. A run that is resumed across revisions says so.
    #[must_use]
    pub fn revision(mut self, revision: u32) -> Self {
        self.info.revision = revision;
        self
    }

    /// Declares that the bot's moves depend on its seed.
    #[must_use]
    pub fn randomised(mut self) -> Self {
        self.info.randomised = true;
        self
    }

    /// Declares that the bot learns, and how to put its memory into words.
    #[must_use]
    pub fn learns(mut self, beliefs: fn(&Memory) -> Result<Table, Invalid>) -> Self {
        self.info.beliefs = Some(beliefs);
        self
    }

    /// Declares that a bot which [learns](Self::learns) does so only under some options.
    #[must_use]
    pub fn only_learns_if(mut self, condition: fn(&Options) -> bool) -> Self {
        self.info.learning = condition;
        self
    }
}
