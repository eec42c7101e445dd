//! `joust queue`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use joust_core::text::printable;

use super::OutputFlag;
use super::progress::{MOST_WARNINGS, say};
use crate::Registry;
use crate::error::{Error, Result};
use crate::executor::cluster::Access;
use crate::plan::defaults;
use crate::queue::{Command, News, Queue, Request, Test, Work};
use crate::system::cancel::Canceller;
use crate::system::signals::cancel_on_signal;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(30);

/// Test several branches of an engine against its base, stage after stage
#[derive(Args)]
#[command(
    disable_help_subcommand = true,
    mut_args = |flag| flag.global(true),
    after_help = "Examples:\n  joust queue add tests.toml lmr nmp\n  joust queue run\n  joust queue list"
)]
pub(super) struct QueueCommand {
    #[command(subcommand)]
    action: Action,
    /// The folder of the queue and its runs
    #[arg(long, value_name = "FOLDER", default_value = defaults::RUNS_FOLDER)]
    out: PathBuf,
    /// Print the tests as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

#[derive(Subcommand)]
enum Action {
    /// Add a test of each revision, pinned to the commits and the file as they are now
    Add(Add),
    /// Build and play the tests. The same command goes on after any interruption
    Run {
        /// With --cluster: further files of which other machines may add tests
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Wait for more tests once none is left
        #[arg(long)]
        watch: bool,
        /// Games at once, of all tests together [default: the file's, or the cores available]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
        concurrency: Option<u16>,
    },
    /// Show each test at its latest stage
    List,
    /// Stop a test, which keeps its games
    Stop {
        /// The test's number in the list
        id: u64,
    },
    /// Let a test go on that was stopped, or that ended with an error
    Resume {
        /// The test's number in the list
        id: u64,
    },
}

#[derive(Args)]
struct Add {
    /// A tournament file with one engine, or a tuning file
    file: PathBuf,
    /// The branches, tags or commits to test. A tuning may have none
    #[arg(value_name = "REVISION")]
    revisions: Vec<String>,
    /// The revision to test against [default: the engine's git.revision, or main]
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// Play only this stage
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// Tests of a higher priority get the cores first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    priority: i64,
    /// Change a key in every stage, as in sprt.elo1=3 or engine.dev.options.Hash=32
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

impl QueueCommand {
    pub(super) fn execute(self, registry: &Arc<Registry>) -> Result<()> {
        let queue = Queue::in_folder(&self.out);
        let ask = |command| queue.ask(registry, &self.access, command);
        let listing = match self.action {
            Action::Add(Add { file, revisions, base, stage, priority, settings }) => {
                let request = Request { revisions, base, stage, priority, settings };
                ask(Command::Add { file, request })?
            }
            Action::List => ask(Command::List {})?,
            Action::Stop { id } => ask(Command::Stop { id })?,
            Action::Resume { id } => ask(Command::Resume { id })?,
            Action::Run { files, .. } if !files.is_empty() && self.access.cluster.is_none() => {
                return Err(Error::input(
                    "files are offered only with --cluster; `joust queue add FILE REVISION` adds a test",
                ));
            }
            Action::Run { files, watch, concurrency } => {
                let work = Work {
                    registry: Arc::clone(registry),
                    watch,
                    concurrency: concurrency.map(usize::from),
                    cluster: self.access,
                    offered: files,
                    canceller: Canceller::default(),
                    command: super::command_line(),
                };
                cancel_on_signal(work.canceller.clone())?;
                let mut display = QueueDisplay::default();
                queue.run(work, &mut |test, news| display.show(test, news))?
            }
        };
        OutputFlag { json: self.json }.print_as(&listing, &listing)
    }
}

/// Tells what becomes of the tests, a line at a time.
#[derive(Default)]
struct QueueDisplay {
    /// For each test, when its progress was last told, and how many warnings it has had.
    told: HashMap<u64, (Instant, usize)>,
}

impl QueueDisplay {
    fn show(&mut self, test: &Test, news: News) {
        let (last_line, warnings) = self.told.entry(test.id).or_insert((Instant::now(), 0));
        let text = match news {
            News::Started => "started".to_owned(),
            News::Stopped => "stopped".to_owned(),
            News::Ended(state, cause) => {
                let lines = Vec::from_iter(cause.lines().map(printable));
                format!("{}: {}", state.name(), lines.join("\n"))
            }
            News::Note(note) => format!("note: {note}"),
            News::Warning(warning) if *warnings < MOST_WARNINGS => {
                *warnings += 1;
                let is_last = *warnings == MOST_WARNINGS;
                let rest = if is_last { "\nits further warnings go only to joust.log" } else { "" };
                format!("warning: {warning}{rest}")
            }
            News::Progress(now) if last_line.elapsed() >= PROGRESS_INTERVAL => {
                *last_line = Instant::now();
                format!("{} games, {}", now.games, now.status)
            }
            News::Warning(_) | News::Progress(_) => return,
        };
        say(format_args!("{}: {text}", test.label()));
    }
}
