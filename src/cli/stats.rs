//! `joust stats`.

use clap::Args;
use serde_json::json;

use crate::error::{Error, Result};
use crate::report::{Columns, terminal};
use crate::stats::{Counts, Model, Samples, Sprt, elo_of};

/// Compute Elo and the SPRT from counts of pairs
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  joust stats --pentanomial 120,850,1900,930,140 --elo0 0 --elo1 5"
)]
pub(super) struct Stats {
    /// The pairs that scored 0, ½, 1, 1½ and 2
    #[arg(long, required = true, value_name = "A,B,C,D,E", value_delimiter = ',', allow_hyphen_values = true, value_parser = count)]
    pentanomial: Vec<u64>,
    /// The Elo difference under H0
    #[arg(long, default_value_t = Sprt::DEFAULT.elo0)]
    elo0: f64,
    /// The Elo difference under H1
    #[arg(long, default_value_t = Sprt::DEFAULT.elo1)]
    elo1: f64,
    /// The scale of --elo0 and --elo1
    #[arg(long, default_value = Sprt::DEFAULT.model.name(), ignore_case = true)]
    model: Model,
    /// The chance of accepting H1 when H0 holds
    #[arg(long, default_value_t = Sprt::DEFAULT.alpha)]
    alpha: f64,
    /// The chance of accepting H0 when H1 holds
    #[arg(long, default_value_t = Sprt::DEFAULT.beta)]
    beta: f64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn count(text: &str) -> Result<u64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|&count| count <= 1_000_000_000_000)
        .ok_or("a count is a whole number from 0 to 10^12")
}

impl Stats {
    pub(super) fn execute(self) -> Result<()> {
        let Self { pentanomial, elo0, elo1, model, alpha, beta, json } = self;
        let counts = pentanomial.try_into().map(Counts).map_err(|given: Vec<u64>| {
            Error::input(format!("--pentanomial takes five counts, not {}", given.len()))
        })?;
        if counts.total() == 0 {
            return Err(Error::input("--pentanomial counts no pairs"));
        }
        let test = Sprt { elo0, elo1, model, alpha, beta };
        test.check().map_err(|error| Error::input(error.to_string()))?;
        let samples = Samples::from(counts);
        let score = samples.estimate()?;
        let elo = score.map(elo_of);
        let nelo = samples.normalized(score, 2);
        let llr = test.llr(&samples, 2)?;
        let [lower, upper] = test.bounds();
        let figures = json!({
            "pairs": counts.total(), "score": score.value,
            "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high,
            "nelo": nelo.value, "nelo_low": nelo.low, "nelo_high": nelo.high,
            "los": samples.los()?, "llr": llr, "lower": lower, "upper": upper, "verdict": test.verdict(llr),
        });
        if json {
            return super::print_json(&figures);
        }
        let table = Columns::new("", figures.as_object().into_iter().flatten())
            .text("figure", |(name, _)| name)
            .value("value", |(_, value)| value.clone());
        super::print(terminal::table(&table.table()))
    }
}
