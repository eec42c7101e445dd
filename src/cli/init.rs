//! `joust init`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::progress::say;
use crate::config::bundle;
use crate::error::Result;

/// Write editable copies of the bundled files, overwriting nothing
#[derive(Args)]
#[command(
    after_help = "Example:\n  joust init my-matches && joust run my-matches/tournaments/probcut.toml"
)]
pub(super) struct Init {
    /// Where to put them
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub(super) fn execute(self) -> Result<()> {
        let [written, kept] = bundle::unpack(&self.folder)?;
        kept.iter().for_each(|path| {
            say(format_args!("kept {}, which differs from the bundled file", path.display()))
        });
        written.iter().try_for_each(|path| super::print(format_args!("{}\n", path.display())))
    }
}
