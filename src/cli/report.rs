//! `joust report`.

use std::path::PathBuf;

use clap::Args;

use crate::Registry;
use crate::error::Result;
use crate::system::progress::say;

/// Show the standings of a finished or running tournament, and write report.html
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust report logs/probcut\n  joust report logs/probcut --pair 1234"
)]
pub(super) struct Report {
    /// The run's folder
    dir: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Put this pair's games in the page, and open on them
    #[arg(long, value_name = "N")]
    pair: Vec<u64>,
}

impl Report {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (summary, written) = crate::report::refresh(registry, &self.dir, &self.pair)?;
        super::print_summary(&summary, self.json)?;
        written?.iter().for_each(|path| say(format_args!("wrote {}", path.display())));
        Ok(())
    }
}
