//! `joust worker`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::progress::{RunDisplay, say};
use crate::config::Spec;
use crate::error::{Error, Result};
use crate::executor::cluster::{self, Access, StandingWorker};
use crate::executor::{Event, Observer};
use crate::plan::Plan;
use crate::system::cancel::Canceller;
use crate::system::signals::cancel_on_signal;
use crate::{Registry, executor};

const USUAL_WAIT: Duration = Duration::from_secs(3600);

/// Play games for `joust run FILE --cluster URL` until that run ends, or for a queue
#[derive(Args)]
#[command(mut_arg("cluster", |flag| flag.required(true)), after_help = "Examples:\n  joust worker sprt.toml --cluster nats://HOST:4222\n  joust worker tests.toml --cluster nats://HOST:4222 --stay")]
pub(super) struct Worker {
    /// This machine's copy of the tournament file, or the name of a bundled tournament
    file: PathBuf,
    /// Serve test after test, building any commit of the file's repository. Whoever can push there can run code here
    #[arg(long)]
    stay: bool,
    /// Games at once [default: the file's, or the cores available]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// Change a key of the file, as the coordinator did
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Its name in the report [default: the host's, with the process id]
    #[arg(long)]
    name: Option<String>,
    /// Give up after this long without a server or a coordinator [default: 1h, or with --stay never]
    #[arg(long, value_name = "TIME", value_parser = super::bots::duration)]
    wait: Option<Duration>,
    #[command(flatten)]
    access: Access,
}

fn show(event: Event) {
    match event {
        Event::Note(note) => say(note),
        event => RunDisplay::default().show(event),
    }
}

impl Worker {
    pub(super) fn execute(self, registry: &Arc<Registry>) -> Result<()> {
        let Self { file, mut settings, stay, .. } = self;
        settings.extend(self.concurrency.map(|games| format!("schedule.concurrency={games}")));
        // A standing worker has a plan only for each test.
        let plan = if stay {
            Spec::check_standing(&file, &settings).map(|()| None)?
        } else {
            Some(Plan::from_file(registry, &file, &settings)?)
        };
        let max_wait = self.wait.unwrap_or(if stay { Duration::MAX } else { USUAL_WAIT });
        let host = nix::unistd::gethostname().unwrap_or_default();
        let name =
            self.name.unwrap_or_else(|| format!("{}-{}", host.display(), std::process::id()));
        let canceller = Canceller::default();
        cancel_on_signal(canceller.clone())?;
        executor::runtime()?.block_on(async {
            let mut observer = Observer::new(show);
            let connected = self.access.connect(max_wait, &mut observer);
            let server = canceller
                .unless_cancelled(connected)
                .await?
                .ok_or_else(|| Error::input("a worker needs --cluster"))?;
            if let Some(plan) = plan {
                let worker = cluster::Worker { name, plan, server, max_wait };
                return worker.run(&canceller, &mut observer).await;
            }
            let worker =
                StandingWorker { name, registry, file, settings, server, max_wait, tell: show };
            worker.run(&canceller).await
        })
    }
}
