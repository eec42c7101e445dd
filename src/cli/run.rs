//! `joust run` and `joust tune`.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::progress::RunDisplay;
use crate::Registry;
use crate::config::Spec;
use crate::error::{Error, Result};
use crate::executor::cluster::Access;
use crate::plan::Plan;
use crate::report::Summary;
use crate::runner::{self, Report};
use crate::standings::RunKind;
use crate::stats::Verdict;
use crate::system::cancel::Canceller;
use crate::system::signals::cancel_on_signal;

pub(super) const RUN_EXAMPLES: &str = "\
Examples:
  joust run probcut
  joust run my.toml --set schedule.pairs=500 --set engine.new.options.t=1.2
  joust run sprt.toml --require h1";
pub(super) const TUNE_EXAMPLES: &str = "\
Examples:
  joust tune tune-t
  joust tune tune-t --set tune.method=race --out logs/race";

#[derive(Args)]
pub(super) struct RunFile {
    /// A tournament file, the name of a bundled tournament, or `-` for JSON on standard input
    file: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Args)]
pub(super) struct RunFlags {
    /// The run's folder [default: logs/NAME]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Games at once [default: the file's, or the cores available]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// Change a key of the file, as in schedule.pairs=100
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    #[command(flatten)]
    output: super::OutputFlag,
    /// Exit with 3 unless the SPRT ends with this verdict. For h1, the first engine must also not
    /// have crashed, played an illegal move or broken its protocol
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    require: Option<Verdict>,
    /// Stop at the first forfeit or warning
    #[arg(long)]
    strict: bool,
    /// Check every stored pair, and play the damaged ones again
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    access: Access,
}

impl RunFile {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Failure> {
        let spec = Spec::from_file(registry, &self.file, &self.flags.settings())?;
        self.flags.play(self.flags.prepare(spec, registry)?)
    }

    pub(super) fn tune(self, registry: &Registry) -> Result<(), Failure> {
        let spec = Spec::from_file(registry, &self.file, &self.flags.settings())?;
        if !spec.has_table("tune") {
            let file = self.file.display();
            let reason = format!("{file} has no [tune] table; `joust run` plays it");
            return Err(Error::input(reason).into());
        }
        self.flags.play(self.flags.prepare(spec, registry)?)
    }
}

impl RunFlags {
    /// Each `--set`, and then the keys that `--concurrency` and `--strict` stand for.
    pub(super) fn settings(&self) -> Vec<String> {
        let mut settings = self.settings.clone();
        settings.extend(self.concurrency.map(|games| format!("schedule.concurrency={games}")));
        if self.strict {
            settings.push("referee.strict=true".to_owned());
        }
        settings
    }

    /// Prepares a spec, unless these flags do not go with it.
    pub(super) fn prepare(&self, spec: Spec, registry: &Registry) -> Result<Plan> {
        if self.require.is_some() && !spec.has_table("sprt") {
            return Err(Error::input("--require needs an [sprt] table, which gives the verdict"));
        }
        spec.prepare(registry)
    }

    pub(super) fn play(&self, plan: Plan) -> Result<(), Failure> {
        let canceller = Canceller::default();
        cancel_on_signal(canceller.clone())?;
        let command = resuming_command(&plan);
        let may_move_on = !plan.pins.is_empty();
        let mut run = runner::Run::new(plan)
            .launched_by(command.clone(), self.access.clone())
            .cancelled_by(&canceller);
        if let Some(folder) = &self.out {
            run = run.folder(folder);
        }
        if self.repair {
            run = run.repairing();
        }
        let mut display = RunDisplay::of(run.path());
        let run = run.on_event(move |event| display.show(event));
        let Report { summary, written } = match run.play_and_report() {
            // The same command would play other commits once a branch has moved.
            Err(Error::Interrupted) if may_move_on => return Err(Failure::Interrupted { command }),
            Err(error @ (Error::Stopped { .. } | Error::Store { .. })) if may_move_on => {
                return Err(Failure::Stopped { reason: error.to_string(), command });
            }
            played => played?,
        };
        let printed = self.output.print(&summary);
        if !summary.figures.complete {
            return Err(Failure::Interrupted { command });
        }
        written?.iter().for_each(|path| super::say_written(path));
        if let Some(required) = self.require {
            require(required, &summary)?;
        }
        Ok(printed?)
    }
}

/// This process's command line, with each engine held at the commit that it is played at.
fn resuming_command(plan: &Plan) -> String {
    let flag = |pin: &String| format!(" --set {}", shlex::try_quote(pin).unwrap_or_default());
    super::command_line() + &plan.pins.iter().map(flag).collect::<String>()
}

/// Whether a run's test has accepted H1 as `--require` wants it, or else its first engine has won.
pub(super) fn has_passed(summary: &Summary) -> bool {
    let figures = &summary.figures;
    match figures.kind {
        RunKind::Sprt(_) => require(Verdict::H1, summary).is_ok(),
        _ => figures.winner.is_some() && figures.winner.as_ref() == figures.names.first(),
    }
}

/// Fails unless the run's test ended as required.
fn require(required: Verdict, summary: &Summary) -> Result<(), Failure> {
    let verdict = if summary.accepted() != Some(required) {
        summary.verdict.clone()
    } else if required == Verdict::H1
        && let Some(objection) = summary.disqualification()
    {
        objection
    } else {
        return Ok(());
    };
    Err(Failure::VerdictNotReached { required: format!("{required:?}"), verdict })
}
