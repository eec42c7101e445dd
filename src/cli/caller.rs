//! `joust caller`: a run whose games the calling program plays. It serves the Python package, which
//! is installed with this very program, so it is hidden and its protocol may change.
//!
//! Each message is a line of JSON. The caller sends a [`Request`], then batches of answers, and an
//! empty line to stop early. It gets objects with one key each: `jobs`, `progress`, `say`, `over` once
//! no more games are wanted, and at last `report` or `failed`.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::run::has_passed;
use crate::Registry;
use crate::config::{CallerGame, Spec};
use crate::error::{Error, Result};
use crate::executor::{Event, Outbox};
use crate::plan::{EngineKind, Plan};
use crate::report::{Summary, for_notebook};
use crate::runner::{Report, Run};
use crate::store::Store;

#[derive(Deserialize)]
struct Request {
    /// Those of a tournament file, whose engines have only a name and options.
    keys: toml::Table,
    /// As for `--set`.
    settings: Vec<String>,
    caller: CallerGame,
    out: Option<PathBuf>,
}

pub(super) fn execute(registry: &Registry) -> Result<()> {
    let (outbox, writer) = Outbox::open(io::stdout())?;
    match play(registry, &outbox) {
        Ok(summary) => {
            let html = for_notebook(&summary);
            outbox.send("report", (&summary, has_passed(&summary), summary.to_string(), html));
        }
        Err(error) => outbox.send("failed", (with_advice(&error), error.status())),
    }
    drop(outbox);
    let _ = writer.join();
    Ok(())
}

fn play(registry: &Registry, outbox: &Outbox) -> Result<Summary> {
    let mut line = String::new();
    let read = io::stdin().read_line(&mut line);
    read.map_err(|source| Error::System { action: "read the request", source })?;
    let request: Request = serde_json::from_str(&line)
        .map_err(|cause| Error::input(format!("an argument cannot be read: {cause}")))?;
    let Request { keys, settings, caller, out } = request;
    let plan = Spec::of_caller(&caller, registry, keys.into(), &settings)?.prepare(registry)?;

    let scratch;
    let run = match &out {
        Some(folder) => {
            check_versions(&plan, folder)?;
            Run::new(plan).folder(folder)
        }
        None => {
            let made = tempfile::tempdir();
            scratch = made.map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
            Run::new(plan).folder(scratch.path()).temporary()
        }
    };
    let run = run.played_by_caller(outbox.clone()).on_event(teller(outbox));
    let Report { summary, written } = run.play_and_report()?;
    if let Err(error) = written {
        outbox.send("say", format!("warning: {error}"));
    }
    Ok(summary)
}

/// Nothing but its version shows that an object is still the one that played the stored games.
fn check_versions(plan: &Plan, folder: &Path) -> Result<()> {
    let engines = &plan.definition.engines;
    let is_unknown =
        engines.iter().any(|it| matches!(it.kind, EngineKind::Object { object: None, .. }));
    let stored = if is_unknown && folder.is_dir() { Store::find(folder)? } else { None };
    if stored.is_some_and(|store| !store.stored_run().is_empty()) {
        return Err(Error::input(format!(
            "{} holds games already, and joust cannot tell whether these players are the ones \
             that played them. Give another folder as `out`. A run can go on only if it is given \
             `versions` from its start",
            folder.display()
        )));
    }
    Ok(())
}

/// Passes a run's events on. Progress is told only when it changes, as a game may take hours.
fn teller(outbox: &Outbox) -> impl FnMut(Event) {
    let mut told = None;
    move |event| match event {
        Event::Progress(now) => {
            let progress = Some((now.games, now.expected_games, now.status.to_string()));
            if progress != told {
                outbox.send("progress", &progress);
                told = progress;
            }
        }
        Event::Note(note) => outbox.send("say", format!("note: {note}")),
        Event::Warning(warning) => outbox.send("say", format!("warning: {warning}")),
        Event::NothingToPlay(folder) => {
            outbox
                .send("say", format!("{} is complete; nothing is left to play", folder.display()));
        }
        Event::Counted(_) | Event::CountedEarlier(_) => {}
    }
}

fn with_advice(error: &Error) -> String {
    let advice = match error {
        Error::RunDiffers { .. } => "\nUndo the change to go on, or give another folder as `out`.",
        Error::NotOurs { .. } => "; move it away, or give another folder as `out`",
        _ => "",
    };
    format!("{error}{advice}")
}
