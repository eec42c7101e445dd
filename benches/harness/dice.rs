//! A game of known odds that costs no time, and a `joust` command that has it.

use std::process::Command;
use std::time::Duration;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Game, Invalid, MoveError, OptionSpec, Options, Outcome,
    Package, Request, Seed, Turn,
};
use rand::RngExt;

use crate::model::{self, SIX};
use crate::support::{Outcome as Finished, Sandbox};

/// With this variable set, the benchmark's own program is the `joust` command.
pub(crate) const AS_JOUST: &str = "JOUST_WITH_DICE";

pub(crate) fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_JOUST, "1").args(arguments.split_whitespace()).current_dir(sandbox.path(""));
    command
}

pub(crate) fn json(sandbox: &Sandbox, arguments: &str) -> serde_json::Value {
    serde_json::from_str(
        &Finished::of(command(sandbox, arguments).arg("--json")).expect(0, &[]).out,
    )
    .unwrap()
}

/// Each side names a number, and the higher wins.
#[derive(Clone)]
struct Dice;

impl Game for Dice {
    type State = Vec<i32>;
    type View = ();
    type Move = i32;

    const NAME: &'static str = "dice";
    const ABOUT: &'static str = "The higher throw wins";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self)
    }

    fn start(&self, _: Option<&str>) -> Result<Vec<i32>, Invalid> {
        Ok(Vec::new())
    }

    fn position(&self, throws: &Vec<i32>) -> String {
        format!("{throws:?}")
    }

    fn turn(&self, throws: &Vec<i32>) -> Turn {
        match throws[..] {
            [first, second] => Turn::Over(Outcome::by_margin(
                f64::from(first) - f64::from(second),
                "both have thrown",
            )),
            _ => Turn::Seat(throws.len()),
        }
    }

    fn view(&self, _: &Vec<i32>, _: usize) {}

    fn legal_moves(&self, (): &()) -> Vec<i32> {
        vec![0]
    }

    fn play(&self, throws: &mut Vec<i32>, throw: i32) -> Result<(), MoveError> {
        throws.push(throw);
        Ok(())
    }

    fn parse_move(&self, (): &(), text: &str) -> Result<i32, MoveError> {
        text.parse().map_err(|_| MoveError::Garbled)
    }

    fn format_move(&self, throw: i32) -> String {
        throw.to_string()
    }
}

/// The strength of `thrower`: a parabola in its option `t`.
pub(crate) fn elo(t: f64, peak: f64, steepness: f64) -> f64 {
    -steepness * (t - peak).powi(2)
}

struct Thrower {
    elo: f64,
    sleep: Duration,
    seed: Seed,
}

impl Bot<Dice> for Thrower {
    fn new_game(&mut self, briefing: &Briefing) {
        // Its own strength goes in, or candidates would share their luck, as real engines do not.
        self.seed = briefing.seed.numbered(self.elo.to_bits());
    }

    /// The difference of two Gumbel variables is logistic, which is Elo's model.
    fn choose(&mut self, (): &(), _: &Request) -> Decision<i32> {
        std::thread::sleep(self.sleep);
        let gumbel = -(-self.seed.generator().random::<f64>().ln()).ln();
        Decision::play((1000.0 * (self.elo + gumbel * 400.0 / std::f64::consts::LN_10)) as i32)
    }
}

pub(crate) fn registry() -> joust::Registry {
    let build = |_: &Dice, options: &Options| {
        let sleep = Duration::from_millis(options.integer("sleep_ms") as u64);
        let [t, peak, steepness] = ["t", "peak", "steepness"].map(|name| options.real(name));
        let elo = match options.text("shape") {
            "six" => {
                let optimum = model::optimum_of_six(peak as u64);
                model::elo_of_six(std::array::from_fn(|own| options.real(SIX[own]) - optimum[own]))
            }
            shape => model::elo(shape, t, peak, steepness),
        };
        Ok(Thrower { elo, sleep, seed: Seed(0) })
    };
    let real = |name| OptionSpec::real(name, 0.0, 0.0..=1000.0, "");
    let options = [
        real("t"),
        real("peak"),
        real("steepness"),
        OptionSpec::integer("sleep_ms", 0, 0..=1000, ""),
        OptionSpec::choice("shape", "parabola", &["parabola", "skewed", "cliff", "six"], ""),
    ]
    .into_iter()
    .chain(SIX.map(|name| OptionSpec::real(name, 0.5, 0.0..=1.0, "")));
    joust::Registry::builtin()
        .with(Package::new().bot(BotSpec::new("thrower", "", build).options(options).randomised()))
}
