//! A tournament harness for game engines.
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
mod job;
mod plan;
mod player;
mod protocol;
mod referee;
mod registry;
mod report;
mod serve;
mod stats;
mod store;
mod system;

pub use joust_core;

pub use cli::main;
pub use registry::Registry;

const VERSION: &str = env!("CARGO_PKG_VERSION");
