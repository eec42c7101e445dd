//! `joust worker`.

use std::path::PathBuf;

use clap::Args;

use super::progress::{RunDisplay, say};
use crate::error::{Error, Result};
use crate::executor::cluster::{self, Access};
use crate::executor::{Event, Observer};
use crate::plan::Plan;
use crate::system::cancel::Canceller;
use crate::system::signals::cancel_on_signal;
use crate::{Registry, executor};

/// Play games for `joust run FILE --cluster URL`, until that run ends
#[derive(Args)]
#[command(mut_arg("cluster", |flag| flag.required(true)), after_help = "Example:\n  joust worker sprt.toml --cluster nats://HOST:4222")]
pub(super) struct Worker {
    /// This machine's copy of the tournament file, or the name of a bundled tournament
    file: PathBuf,
    /// Games at once [default: the file's, or the cores available]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// Change a key of the file, as the coordinator did
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Its name in the report [default: the host's, with the process id]
    #[arg(long)]
    name: Option<String>,
    /// Give up after this long without a server or a coordinator
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = super::bots::duration)]
    wait: std::time::Duration,
    #[command(flatten)]
    access: Access,
}

impl Worker {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let mut settings = self.settings;
        settings.extend(self.concurrency.map(|games| format!("schedule.concurrency={games}")));
        let plan = Plan::from_file(registry, &self.file, &settings)?;
        let host = nix::unistd::gethostname().unwrap_or_default();
        let name =
            self.name.unwrap_or_else(|| format!("{}-{}", host.display(), std::process::id()));
        let canceller = Canceller::default();
        cancel_on_signal(canceller.clone())?;
        executor::runtime()?.block_on(async {
            let mut observer = Observer::new(|event| match event {
                Event::Note(note) => say(note),
                event => RunDisplay::default().show(event),
            });
            let connected = self.access.connect(self.wait, &mut observer);
            let server = canceller
                .unless_cancelled(connected)
                .await?
                .ok_or_else(|| Error::input("a worker needs --cluster"))?;
            cluster::Worker { name, plan, server, max_wait: self.wait }
                .run(&canceller, &mut observer)
                .await
        })
    }
}
