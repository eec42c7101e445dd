//! `joust run` and `joust tune`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use crate::Registry;
use crate::error::{Error, Result};
use crate::executor::cluster::{Access, Coordinator};
use crate::executor::{self, Dispatcher, Local};
use crate::plan::Plan;
use crate::report::{self, Refresher};
use crate::stats::Verdict;
use crate::store::Recorder;
use crate::system::files::safe_name;
use crate::system::log::Log;
use crate::system::progress::say;
use crate::system::signals::Signals;

/// Play a tournament. Run again, it resumes; with more `pairs`, it extends
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust run probcut
  joust run my.toml --set schedule.pairs=500 --set engine.new.options.t=1.2
  joust run sprt.toml --require h1")]
pub(super) struct Run {
    /// A tournament file, or the name of a bundled tournament
    file: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

/// Find the best values of an engine's options, by a file with a `[tune]` table
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust tune tune-t\n  joust tune tune-t --set tune.method=race --out logs/race"
)]
pub(super) struct Tune {
    /// A tournament file, or the name of a bundled tournament
    file: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Args)]
pub(super) struct RunFlags {
    /// The run's folder [default: logs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Games at once [default: the file's, or the cores available]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// Change a key of the file, as in schedule.pairs=100
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub(super) settings: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 3 unless the SPRT ends with this verdict
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    require: Option<Verdict>,
    /// Stop at the first forfeit or warning
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    access: Access,
}

impl Run {
    pub(super) fn execute(self, registry: &'static Registry) -> Result<()> {
        self.flags.play(registry, Plan::load(registry, &self.file, &self.flags.settings)?)
    }
}

impl Tune {
    pub(super) fn execute(self, registry: &'static Registry) -> Result<()> {
        let plan = Plan::load(registry, &self.file, &self.flags.settings)?;
        if plan.definition.tune.is_none() {
            return Err(Error::Input(format!(
                "{} has no [tune] table; `joust run` plays it",
                self.file.display()
            )));
        }
        self.flags.play(registry, plan)
    }
}

impl RunFlags {
    pub(super) fn play(&self, registry: &'static Registry, mut plan: Plan) -> Result<()> {
        if self.require.is_some() && plan.definition.sprt.is_none() {
            return Err(Error::Input(
                "--require needs an [sprt] table, which gives the verdict".to_owned(),
            ));
        }
        plan.conduct.concurrency = self.concurrency.map_or(plan.conduct.concurrency, usize::from);
        plan.conduct.strict |= self.strict;
        plan.notes.iter().for_each(|note| say(format_args!("note: {note}")));
        let folder = self
            .out
            .clone()
            .unwrap_or_else(|| Path::new("logs").join(safe_name(&plan.definition.name)));
        let (plan, runtime) = (Arc::new(plan), executor::runtime()?);
        let client = runtime.block_on(self.access.connect())?;
        let mut signals = runtime.block_on(async { Signals::listen() })?;
        let mut recorder = Recorder::open(&folder, &plan, &super::command_line())?;
        let log = Log::start(&folder, plan.conduct.transcript)?;
        tracing::info!("joust {}: {}", crate::VERSION, super::command_line());

        let id = recorder.store.id;
        let dispatcher = Dispatcher::resume(&plan, &mut recorder)?;
        let refresher = Refresher::start(registry, folder.clone());
        let outcome = if dispatcher.is_over() {
            say(format_args!("{} is complete; nothing is left to play", folder.display()));
            drop(dispatcher);
            Ok(())
        } else if let Some(client) = client {
            runtime.block_on(async {
                dispatcher
                    .run(Coordinator::start(&client, &plan, id).await?, &mut signals, &log)
                    .await
            })
        } else {
            runtime.block_on(dispatcher.run(Local::start(&plan)?, &mut signals, &log))
        };
        match &outcome {
            Ok(()) => tracing::info!("the run is complete"),
            Err(error) => tracing::error!("{}", error.cause()),
        }
        log.flush();
        if matches!(outcome, Err(Error::Interrupted)) {
            return outcome;
        }
        refresher.finish();
        if let Err(Error::Failed(_)) = outcome {
            // The page shows the forfeits that stopped the run. The first error is the one to tell.
            let _ = report::refresh(registry, &folder, &[]);
        }
        outcome?;

        let (summary, written) = report::refresh(registry, &folder, &[])?;
        drop(recorder);
        let printed = super::print_summary(&summary, self.json);
        written?.iter().for_each(|path| say(format_args!("wrote {}", path.display())));
        match self.require {
            Some(wanted) if summary.sprt.and_then(|sprt| sprt.verdict) != Some(wanted) => Err(
                Error::VerdictNotReached(format!("{wanted:?} was required. {}", summary.verdict)),
            ),
            _ => printed,
        }
    }
}
