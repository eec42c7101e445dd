//! `joust match`: a tournament put together from flags.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::bots::LimitFlags;
use super::named_engine;
use super::run::RunFlags;
use crate::Registry;
use crate::config::{Node, Spec};
use crate::error::{Error, Result};
use crate::plan::defaults;
use crate::stats::Criterion;

/// Play a match without a file
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust match othello probcut full-width --until-clear --nodes 5000
  joust match othello probcut:t=1.2 full-width --pairs 100 --nodes 20000
  joust match chess ./dev ./base:Hash=16 --clock 10+0.1 --sprt 0,5
  joust match chess engine.toml@my-branch engine.toml@main --sprt 0,5
  joust match go:size=9 'gnugo --mode gtp' mine.toml
  joust match ./nim.py ./mine.py random")]
pub(super) struct Match {
    /// A game, a rules program or a referee, with any settings, as in go:size=9, ./nim.py:heap=7 or './referee {players}:players=4'
    game: String,
    /// Two or more bots, programs or engine files, each with any options, as in probcut:t=1.2
    #[arg(required = true, num_args = 2.., value_name = "ENGINE")]
    engines: Vec<String>,
    #[arg(long, value_name = "N", help = format!("Openings per pairing, each played from both sides [default: {}]", defaults::PAIRS))]
    pairs: Option<u32>,
    #[command(flatten)]
    limit: LimitFlags,
    /// A game clock in seconds: 10+0.1 has an increment, and 40/60 is 40 moves in 60 seconds.
    /// Commas separate periods, as in 40/7200,3600+30
    #[arg(long, value_delimiter = ',')]
    clock: Vec<String>,
    /// The opening book, a folder of records, or `none` for the standard start [default: the game's own]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Play this many plies at random after each opening
    #[arg(long, value_name = "N")]
    random_moves: Option<u32>,
    #[arg(long, value_name = "N", help = format!("The source of all randomness [default: {}]", defaults::SEED), value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Stop as soon as an SPRT between these normalized Elo bounds has a verdict
    #[arg(long, value_name = "ELO0,ELO1", value_delimiter = ',', allow_hyphen_values = true)]
    sprt: Vec<f64>,
    #[arg(long, value_name = "ELO", conflicts_with = "sprt", help = format!("Play until one engine is shown to be stronger, or both to be within ELO of each other [default: {}]", defaults::PRECISION))]
    until_clear: Option<Option<f64>>,
    /// What the engines are compared by [default: the game's choice, or else the score]
    #[arg(long, ignore_case = true)]
    measure: Option<Criterion>,
    #[command(flatten)]
    flags: RunFlags,
}

impl Match {
    /// The keys of the tournament file that the flags stand for.
    fn keys(&self, registry: &Registry) -> Result<Node> {
        let mut keys = Node::default();
        keys.set_optional("seed", self.seed);
        keys.set("game", named_engine::game_table(registry, &self.game)?);
        keys.set_optional("schedule.pairs", self.pairs);
        keys.set_optional("schedule.until_clear", self.until_clear.map(|_| true));
        keys.set_optional("schedule.precision", self.until_clear.flatten());
        keys.set_optional("measure", self.measure.map(Criterion::name));
        let book = self.openings.as_ref().map(|path| path.to_string_lossy().into_owned());
        keys.set_optional("openings.file", book);
        keys.set_optional("openings.random_moves", self.random_moves);
        self.limit.set_keys(&mut keys);
        match &self.clock[..] {
            [] => {}
            [only] => keys.set("limit.clock", only.as_str()),
            periods => keys.set("limit.clock", periods.to_vec()),
        }
        match self.sprt[..] {
            [] => {}
            [elo0, elo1] if elo0.is_finite() && elo1.is_finite() => {
                keys.set("sprt.elo0", elo0);
                keys.set("sprt.elo1", elo1);
            }
            _ => return Err(Error::input("--sprt takes two numbers, as in 0,5")),
        }
        let engines = self.engines.iter().map(|text| named_engine::table(registry, text));
        let mut engines = engines.collect::<Result<Vec<_>>>()?;
        named_engine::number_namesakes(&mut engines, '-');
        keys.set("engine", engines);
        Ok(keys)
    }

    pub(super) fn execute(self, registry: &Registry) -> Result<(), Failure> {
        let spec = Spec::read(registry, self.keys(registry)?, None, &self.flags.settings())?;
        self.flags.play(self.flags.prepare(spec, registry)?)
    }
}
