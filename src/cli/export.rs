//! `joust export`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use joust_core::text::quoted;

use crate::Registry;
use crate::error::{Error, Result};
use crate::report::export::{self, Contents};
use crate::store::Store;

/// Print a run's games, in job order
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust export logs/probcut --format ggf > games.ggf\n  joust export logs/probcut --pair 7 --figures"
)]
pub(super) struct Export {
    /// The run's folder
    dir: PathBuf,
    /// jsonl, csv, or the game's own: ggf, pgn, sgf or pbn
    #[arg(long, default_value = "jsonl")]
    format: String,
    /// Only this pair
    #[arg(long, value_name = "N")]
    pair: Option<u64>,
    /// In jsonl, add each move's time, nodes, depth and score, and the worker
    #[arg(long)]
    figures: bool,
}

impl Export {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let store = Store::open(&self.dir)?;
        let pairs = match self.pair {
            Some(pair) => store.require_pair(pair).map(|()| pair..pair + 1)?,
            None => 0..store.counted,
        };
        let mut out = BufWriter::new(io::stdout().lock());
        match &*self.format.to_ascii_lowercase() {
            "jsonl" => export::jsonl(
                &store,
                pairs,
                if self.figures { Contents::MovesAndFigures } else { Contents::Moves },
                &mut out,
            )?,
            "csv" => export::csv(&store, pairs, &mut out)?,
            format => {
                let rules = match store.definition.rules(registry) {
                    Some(rules) => rules,
                    None => registry
                        .game(&store.definition.game)?
                        .configure(&store.definition.settings)?,
                };
                let own = rules
                    .info()
                    .formats
                    .iter()
                    .filter(|format| format.writable)
                    .map(|format| format.name);
                let offered: Vec<&str> = ["jsonl", "csv"].into_iter().chain(own).collect();
                if !offered.contains(&format) {
                    let (game, offered) = (rules.info().name, offered.join(", "));
                    return Err(Error::input(format!(
                        "{game} games cannot be exported as {}; use one of {offered}",
                        quoted(format)
                    )));
                }
                export::records(&store, pairs, &*rules, format, &mut out)?;
            }
        }
        out.flush().map_err(Error::Output)
    }
}
