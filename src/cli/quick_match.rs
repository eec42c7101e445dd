//! `joust match`: a tournament put together from flags.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::Failure;
use super::bots::LimitFlags;
use super::named_engine;
use super::run::RunFlags;
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Plan, defaults};
use crate::runner::name_by_contents;
use crate::system::time::format_duration;

/// Play a match without a file
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust match othello probcut:t=1.2 full-width --pairs 100 --nodes 20000
  joust match chess ./dev ./base:Hash=16 --clock 10+0.1 --sprt 0,5
  joust match chess engine.toml@my-branch engine.toml@main --sprt 0,5
  joust match go:size=9 'gnugo --mode gtp' mine.toml
  joust match ./nim.py ./mine.py random")]
pub(super) struct Match {
    /// A game or a rules program, with any settings, as in go:size=9 or ./nim.py:heap=7
    game: String,
    /// Two or more bots, programs or engine files, each with any options, as in probcut:t=1.2
    #[arg(required = true, num_args = 2.., value_name = "ENGINE")]
    engines: Vec<String>,
    #[arg(long, value_name = "N", help = format!("Openings per pairing, each played from both sides [default: {}]", defaults::PAIRS))]
    pairs: Option<u32>,
    #[command(flatten)]
    limit: LimitFlags,
    /// A game clock: seconds+increment, with moves/ in front for a period
    #[arg(long)]
    clock: Option<String>,
    /// The opening book, a folder of records, or `none` for the standard start [default: the game's own]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    #[arg(long, value_name = "N", help = format!("The source of all randomness [default: {}]", defaults::SEED), value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Stop as soon as an SPRT between these normalized Elo bounds has a verdict
    #[arg(long, value_name = "ELO0,ELO1", value_delimiter = ',', allow_hyphen_values = true)]
    sprt: Vec<f64>,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn without_nulls(value: &mut Value) {
    if let Value::Object(entries) = value {
        entries.values_mut().for_each(without_nulls);
        entries.retain(|_, entry| !entry.is_null() && *entry != json!({}));
    }
}

impl Match {
    fn file(&self, registry: &Registry) -> Result<Value> {
        let engines = self.engines.iter().map(|text| named_engine::table(registry, text));
        let mut engines = engines.collect::<Result<Vec<_>>>()?;
        let mut taken = Vec::new();
        for engine in &mut engines {
            let name = engine["name"].as_str().unwrap_or_default().to_owned();
            let earlier = taken.iter().filter(|&other| *other == name).count();
            engine["name"] =
                if earlier == 0 { json!(name) } else { json!(format!("{name}-{}", earlier + 1)) };
            without_nulls(engine);
            taken.push(name);
        }
        let game = named_engine::game_table(registry, &self.game)?;
        let sprt = match self.sprt[..] {
            [] => Value::Null,
            [elo0, elo1] if elo0.is_finite() && elo1.is_finite() => {
                json!({"elo0": elo0, "elo1": elo1})
            }
            _ => return Err(Error::input("--sprt takes two numbers, as in 0,5")),
        };
        let LimitFlags { nodes, depth, move_time } = self.limit;
        let move_time = move_time.map(format_duration);
        let mut file = json!({
            "seed": self.seed,
            "game": game,
            "schedule": {"pairs": self.pairs},
            "openings": {"file": self.openings.as_ref().map(|path| path.to_string_lossy())},
            "limit": {"nodes": nodes, "depth": depth, "move_time": move_time, "clock": self.clock},
            "sprt": sprt,
            "engine": engines,
        });
        without_nulls(&mut file);
        Ok(file)
    }

    pub(super) fn execute(self, registry: &Registry) -> Result<(), Failure> {
        let text = toml::to_string(&self.file(registry)?)
            .map_err(|cause| Error::input(cause.to_string()))?;
        let mut plan = Plan::from_flags(registry, text, &self.flags.settings)?;
        name_by_contents(&mut plan);
        self.flags.play(plan)
    }
}
