//! `joust fastchess`: fastchess's command line and printed lines around an ordinary run.

mod appender;
mod endings;
mod engines;
mod files;
mod flag;
mod gist;
mod journal;
mod length;
mod outputs;
mod printer;
mod scores;
mod session;
mod tournament;

use std::time::Instant;

use clap::Args;

use self::appender::{Appender, Layout};
use self::files::Files;
use self::outputs::{Outputs, Style};
use self::printer::{Printer, print};
use self::session::Session;
use super::Failure;
use crate::Registry;
use crate::config::Spec;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::report::annotations::hours_minutes_seconds;
use crate::runner::{Report, Run};
use crate::standings::RunKind;
use crate::system::cancel::Canceller;
use crate::system::signals::cancel_on_signal;

const HELP: &str = "\
Takes the flags of fastchess, and refuses by name any that it cannot honour. It adds:
  --print-toml  Print the tournament file that they stand for, and play nothing
  --out FOLDER  The run's folder [default: a new one in logs]

Examples:
  joust fastchess -engine cmd=./dev -engine cmd=./base -each tc=10+0.1 -rounds 100 -concurrency 4
  joust fastchess -config file=config.json";

/// Run a command line that was written for fastchess or cutechess-cli
#[derive(Args)]
#[command(disable_help_flag = true, after_help = HELP)]
pub(super) struct Fastchess {
    /// fastchess's flags
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

impl Fastchess {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Failure> {
        let given = flag::flags(&self.arguments)?;
        let has = |names: &[&str]| given.iter().any(|flag| names.contains(&flag.name));
        if given.is_empty() || has(&["-help", "--help", "-h"]) {
            return Ok(super::print(format_args!("Usage: joust fastchess ARGS...\n\n{HELP}\n"))?);
        }
        if has(&["-version", "--version", "-v", "--v"]) {
            return Ok(print(&format!("joust {}", crate::VERSION))?);
        }
        let session = Session::new(&given)?;
        let (keys, outputs) = tournament::read(&flag::flags(&session.arguments)?)?;
        let mut inputs = session.configs().to_vec();
        inputs.extend(keys.text("openings.file").map(Into::into));
        let name = session.folder.file_name().unwrap_or_default().to_string_lossy();
        let spec = Spec::read(registry, keys, Some(&name), &[])?;
        if has(&["--print-toml"]) {
            outputs.remark.iter().for_each(|remark| super::say(format_args!("warning: {remark}")));
            return Ok(super::print(spec.text())?);
        }
        let mut plan = spec.prepare(registry)?;
        let files = plan.definition.all_files().flat_map(|(_, files, _)| files.values());
        inputs.extend(files.map(|file| file.path.clone()));
        outputs.check_apart_from(&inputs)?;
        plan.warnings.extend(outputs.remark.clone());
        plan.execution.reports_hangs = true;
        let name = format!("{}.log", plan.name());
        let open = |file| Appender::open(file, &name, Layout::Lines, session.resumes);
        let log = outputs.log.as_ref().map(open).transpose()?;
        let played = play(plan, &outputs, &session).map_err(|failure| match failure {
            Failure::Library(error @ (Error::Stopped { .. } | Error::Store { .. })) => {
                Failure::Stopped { reason: error.to_string(), command: session.resuming_command() }
            }
            failure => failure,
        });
        let copied = log.map(|mut log| log.copy_logs(&session.folder, outputs.levels_left_out));
        played?;
        copied.transpose()?;
        Ok(())
    }
}

fn play(plan: Plan, outputs: &Outputs, session: &Session) -> Result<(), Failure> {
    let (started, canceller) = (Instant::now(), Canceller::default());
    cancel_on_signal(canceller.clone())?;
    let (definition, rules) = (plan.definition.clone(), plan.rules.clone());
    if let Some(note) = plan.notes.first().filter(|_| plan.execution.strict) {
        return Err(Error::input(format!("in strict mode: {note}")).into());
    }
    let mut files = Files::open(&definition.name, &*rules, outputs, session)?;
    let mut printer = Printer::new(&definition, outputs)?;
    let mut filed = Ok(());
    let mut shown = Ok(());
    let run = Run::new(plan)
        .folder(&session.folder)
        .launched_by(super::command_line(), Default::default());
    let run = run.cancelled_by(&canceller).telling_pairs().on_event(|event| {
        if filed.is_ok() {
            filed = files.take(event);
        }
        if filed.is_ok() && shown.is_ok() {
            shown = printer.show(event, &files);
        }
        if filed.is_err() || shown.is_err() || printer.breakdown.is_some() {
            canceller.cancel();
        }
    });
    let report = run.play_and_report();
    let stopped = |error: Error| Error::Stopped { reason: error.to_string() };
    filed.map_err(stopped)?;
    // A reader that has left is no failure, unless the run was cut short by it.
    let is_complete = report.as_ref().is_ok_and(|report| report.summary.figures.complete);
    shown.map_err(|error| if is_complete { error } else { stopped(error) })?;
    let Report { summary, written } = report?;

    let sprt = if let RunKind::Sprt(sprt) = &summary.figures.kind {
        sprt.verdict.zip(definition.goal.sprt())
    } else {
        None
    };
    printer.finish(sprt.map(|(verdict, _)| verdict))?;
    if let Some((pair, game)) = printer.breakdown {
        let rerun = super::rerun::command(&session.folder, pair);
        let reason = format!(
            "{game}; to play on after such a game, add `-recover`\nTo see it again, run: {rerun}"
        );
        return Err(Error::Stopped { reason }.into());
    }
    if !summary.figures.complete {
        return Err(Failure::Interrupted { command: session.resuming_command() });
    }
    match (sprt, outputs.style) {
        (Some((verdict, test)), Style::Fastchess) => {
            print(&format!(
                "SPRT ([{:.2}, {:.2}]) completed - {verdict:?} was accepted",
                test.elo0, test.elo1
            ))?;
        }
        (Some(_), Style::Cutechess) => print("Tournament finished")?,
        (None, _) => {}
    }
    written?.iter().for_each(|path| super::say_written(path));
    print("Finished match")?;
    let total = hours_minutes_seconds(started.elapsed().as_secs());
    Ok(print(&format!("Total Time: {total} (hours:minutes:seconds)"))?)
}
