//! The traits that games and bots implement to play in joust.
//!
//! A game implements [`Game`], a player implements [`Bot`], and a [`Package`] bundles a game
//! with its bots, record formats and tools. The harness sees them only through [`erased`].
//!
//! ```
//! use joust_core::{Bot, Decision, Game, Request};
//!
//! /// Plays the first legal move of any game.
//! struct Hasty<G>(G);
//!
//! impl<G: Game> Bot<G> for Hasty<G> {
//!     fn choose(&mut self, view: &G::View, _: &Request) -> Decision<G::Move> {
//!         match self.0.legal_moves(view).first() {
//!             Some(&first) => Decision::play(first),
//!             None => Decision::resign(),
//!         }
//!     }
//! }
//! ```

mod adjudication;
mod agreement;
pub mod archive;
mod bot;
mod call;
mod capabilities;
pub mod conformance;
pub mod erased;
mod error;
mod game;
pub mod gtp;
mod limit;
pub mod openings;
mod options;
mod package;
mod picture;
mod random;
mod record;
mod sample;
mod seed;
pub mod study;
pub mod text;
mod tool;

pub use adjudication::{Counters, Followed, Probe, Tablebases};
pub use agreement::{Question, Settlement};
pub use bot::{
    Bot, BotInfo, BotSpec, Briefing, Decision, Effort, Memory, Request, Review, Score, Thought,
};
pub use call::ToolCall;
pub use capabilities::{Capabilities, ClockTags};
pub use error::{Invalid, MoveError, Place};
pub use game::{
    Count, Dialects, Game, GtpDialect, Measure, Opening, Outcome, Phase, ScoreScale, Side, Turn,
};
pub use limit::{Clock, Limit};
pub use options::{OptionKind, OptionSpec, Options, Value};
pub use package::Package;
pub use picture::{CardTable, Grid, GridStyle, Picture, Piece};
pub use record::{Detail, Format, FormatInfo, GameRecord, RecordedMove, Sink, Termination};
pub use sample::Sample;
pub use seed::{Generator, Seed};
pub use tool::{Chart, Findings, Observer, Point, Series, Table, Tool, ToolKind};
