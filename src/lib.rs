//! A tournament harness for game engines.
//!
//! A [`Plan`] is a checked tournament, a [`Run`] plays it, and a [`Summary`] says what came of it:
//!
//! ```
//! use joust::{Plan, Registry, Run};
//!
//! let text = r#"
//!     game.kind = "tictactoe"
//!     schedule.pairs = 20
//!     engine = [{ bot = "patient" }, { bot = "random" }]
//! "#;
//! let plan = Plan::from_text(&Registry::builtin(), text, &[])?;
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//! let summary = Run::new(plan).folder(folder).play()?;
//! assert_eq!(summary.figures.standings[0].engine, "patient");
//! # Ok::<(), joust::Error>(())
//! ```
//!
//! The `joust` command is [`main`] with [`Registry::builtin`]. A program with a game or a bot of
//! its own adds it to the registry, and has every command for it:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = joust::Registry::builtin().with(joust_othello::package());
//!     joust::main(registry)
//! }
//! ```
//!
//! Games and bots implement the traits of [`joust_core`].

mod cli;
mod competition;
mod config;
mod error;
mod executor;
mod history;
mod import;
mod job;
mod plan;
mod player;
mod protocol;
mod queue;
mod referee;
mod registry;
mod report;
mod runner;
mod serve;
mod site;
mod standings;
mod stats;
mod store;
mod system;

pub use joust_core;

pub use cli::main;
pub use competition::SprtState;
pub use error::Error;
pub use executor::{CountedPair, Disturbance, Event, Note, Progress, Status, Warning};
pub use history::{Bracket, Candidate, Decider, KnockoutMatch, LeagueState, SwissPlace};
#[doc(hidden)]
pub use import::check_table_reader;
pub use job::PlayedSeat;
pub use plan::Plan;
pub use registry::Registry;
pub use report::Summary;
pub use runner::Run;
pub use standings::{Clear, Figures, Pairing, RunKind, Standing, Tuning};
pub use stats::{Verdict, VerdictRule};
pub use system::cancel::Canceller;

const VERSION: &str = env!("CARGO_PKG_VERSION");
