//! `joust export`.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use joust_core::erased::Rules;

use super::say;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::export::positions::{POSITIONS, Positions, Skip};
use crate::report::export::{Contents, Exporter, own_formats};
use crate::store::Store;
use crate::system::files;
use crate::system::words::counted;

/// Print a run's games, in the order of their pairs
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust export logs/probcut --format ggf > games.ggf
  joust export logs/probcut --pair 7 --figures
  joust export logs/data --format positions --skip checks,captures > data.txt
  joust export logs/go --split games")]
pub(super) struct Export {
    /// The run's folder
    folder: PathBuf,
    /// jsonl, csv, positions, or the game's own: ggf, pgn, sgf, pbn or a referee's replay [default: jsonl; with --split, the game's own]
    #[arg(long)]
    format: Option<String>,
    /// Only this pair
    #[arg(long, value_name = "N")]
    pair: Option<u64>,
    /// In jsonl, add each move's time, nodes, depth and score, and the worker; in pgn, its nodes
    #[arg(long)]
    figures: bool,
    /// Write a file for each game into this folder, and print nothing
    #[arg(long, value_name = "FOLDER")]
    split: Option<PathBuf>,
    /// Leave these kinds of positions out of `--format positions`
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    skip: Vec<Skip>,
    /// Keep the positions that no engine scored, such as those of the opening, with - as their score
    #[arg(long)]
    unscored: bool,
}

impl Export {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let store = Store::open(&self.folder)?;
        let pairs = match self.pair {
            Some(pair) => store.require_pair(pair).map(|()| pair..pair + 1)?,
            None => 0..store.counted,
        };
        let rules = store.definition.rules(registry);
        if self.format.as_ref().is_some_and(|format| format.eq_ignore_ascii_case(POSITIONS)) {
            return self.positions(&store, rules.as_deref(), pairs);
        }
        if self.unscored || !self.skip.is_empty() {
            return Err(Error::input("--skip and --unscored apply only with --format positions"));
        }
        let own = own_formats(&store, rules.as_deref()).first().copied();
        let format = match (&self.format, own) {
            (Some(format), _) => format,
            (None, Some(own)) if self.split.is_some() && !self.figures => own,
            _ => "jsonl",
        };
        let contents = if self.figures { Contents::MovesAndFigures } else { Contents::Moves };
        let exporter = Exporter::new(&store, rules.as_deref(), format, contents)?;
        if let Some(folder) = &self.split {
            return split(&exporter, pairs, folder);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        out.write_all(&exporter.heading()).map_err(Error::output)?;
        exporter.each_game(pairs, |_, text| out.write_all(&text).map_err(Error::output))?;
        out.flush().map_err(Error::output)
    }

    fn positions(&self, store: &Store, rules: Option<&dyn Rules>, pairs: Range<u64>) -> Result<()> {
        if self.figures || self.split.is_some() {
            return Err(Error::input("--figures and --split do not apply to --format positions"));
        }
        let mut positions = Positions::new(store, rules, &self.skip, self.unscored)?;
        let mut out = BufWriter::new(io::stdout().lock());
        positions
            .each_game(pairs, |lines| out.write_all(lines.as_bytes()).map_err(Error::output))?;
        out.flush().map_err(Error::output)?;
        say(positions.tally());
        Ok(())
    }
}

/// The files are named by pair and game, so that the order of their names is that of play.
fn split(exporter: &Exporter, pairs: Range<u64>, folder: &Path) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        return Err(Error::input(format!("{} is a file; name a folder", folder.display())));
    }
    files::create_folder(folder)?;
    let (heading, mut written) = (exporter.heading(), 0);
    exporter.each_game(pairs, |[pair, game], text| {
        let path = folder.join(format!("{pair:06}-{game}.{}", exporter.extension()));
        let text = [&heading[..], &text].concat();
        // The same run may be exported again as it grows, but another must not replace its games.
        match std::fs::read(&path) {
            Ok(present) if present == text => return Ok(()),
            Ok(_) => {
                let reason = "holds another game; remove it, or name another folder";
                return Err(Error::input(format!("{} {reason}", path.display())));
            }
            Err(_) => written += 1,
        }
        files::replace(&path, text)
    })?;
    say(format_args!("wrote {} to {}", counted(written, "file"), folder.display()));
    Ok(())
}
