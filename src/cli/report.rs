//! `joust report`.

use std::path::PathBuf;

use clap::Args;

use crate::error::Result;
use crate::{Registry, runner};

/// Show the standings of a finished or running tournament, and write report.html
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust report logs/probcut\n  joust report logs/probcut --pair 1234"
)]
pub(super) struct Report {
    /// The run's folder
    dir: PathBuf,
    #[command(flatten)]
    output: super::OutputFlag,
    /// Put this pair's games in the page, and open on them
    #[arg(long, value_name = "N")]
    pair: Vec<u64>,
}

impl Report {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let report = runner::report(registry, &self.dir, &self.pair)?;
        self.output.print(&report.summary)?;
        report.written?.iter().for_each(|path| super::say_written(path));
        Ok(())
    }
}
