//! `joust worker`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::error::{Error, Result};
use crate::executor::cluster::{self, Access};
use crate::plan::Plan;
use crate::system::signals::Signals;
use crate::{Registry, executor};

/// Play jobs for `joust run FILE --cluster URL`, until that run ends
#[derive(Args)]
#[command(mut_arg("cluster", |it| it.required(true)), after_help = "Example:\n  joust worker sprt.toml --cluster nats://HOST:4222")]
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
    /// Give up after this long without a coordinator
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = super::bots::duration)]
    wait: std::time::Duration,
    #[command(flatten)]
    access: Access,
}

impl Worker {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let mut plan = Plan::load(registry, &self.file, &self.settings)?;
        plan.conduct.concurrency = self.concurrency.map_or(plan.conduct.concurrency, usize::from);
        let host = nix::unistd::gethostname().unwrap_or_default();
        let name =
            self.name.unwrap_or_else(|| format!("{}-{}", host.display(), std::process::id()));
        executor::runtime()?.block_on(async {
            let client = self
                .access
                .connect()
                .await?
                .ok_or_else(|| Error::Input("a worker needs --cluster".to_owned()))?;
            cluster::Worker { name, plan: Arc::new(plan), client, patience: self.wait }
                .run(&mut Signals::listen()?)
                .await
        })
    }
}
