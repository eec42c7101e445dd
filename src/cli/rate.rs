//! `joust rate`.

use std::path::PathBuf;

use clap::Args;
use joust_core::text::unknown;

use crate::Registry;
use crate::cli::progress::say;
use crate::error::{Error, Result};
use crate::report::Summary;
use crate::standings::{Figures, Import};

/// One rating list from run folders and game records
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust rate logs/monday logs/tuesday --anchor base\n  joust rate games.pgn"
)]
pub(super) struct Rate {
    /// Run folders, record files such as PGN, or exported JSON lines
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine rated 0 [default: the one with the most games]
    #[arg(long, value_name = "ENGINE")]
    anchor: Option<String>,
    /// The game of the record files [default: by their extension]
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    output: super::OutputFlag,
}

impl Rate {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let mut import = Import::new(registry, self.game.as_deref())?;
        self.paths.iter().try_for_each(|path| import.read(path))?;
        let Import { totals, game, skipped, .. } = import;
        if skipped > 0 {
            say(format_args!(
                "note: {skipped} records without a result or two different players are left out"
            ));
        }
        if totals.names().next().is_none() {
            return Err(Error::input(
                "there is no finished game between two named players to rate",
            ));
        }
        if let Some(anchor) =
            self.anchor.as_ref().filter(|&anchor| totals.names().all(|name| name != anchor))
        {
            return Err(unknown("engine", anchor, totals.names()).into());
        }
        let game = game.and_then(|name| registry.game(&name).ok()).map(|kind| kind.info());
        let figures = Figures::of_totals("ratings", &totals, self.anchor.as_deref(), game);
        self.output.print(&Summary::of(figures))
    }
}
