//! The options that bots and tools share: weights, calibration and table.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use joust_core::{Invalid, OptionSpec, Options, text};
use joust_search::alphabeta::{Calibration, Cuts, Table};

use crate::eval::{self, Named};

const MAX_CALIBRATION_BYTES: u64 = 1 << 20;

/// The threshold of the searches that tools make for their own use.
const TOOL_T: f64 = 1.2;

pub(crate) fn weights_option() -> OptionSpec {
    OptionSpec::file("weights", "Weights from `joust train`, in place of the built-in ones")
}

pub(crate) fn calibration_option() -> OptionSpec {
    OptionSpec::file("calibration", "Fits from `joust calibrate` for those weights")
}

pub(crate) fn table_option(default: i64) -> OptionSpec {
    OptionSpec::integer("table_mb", default, 1..=65_536, "The transposition table's size in MiB")
}

pub(crate) fn weights(options: &Options) -> Result<Arc<Named>, Invalid> {
    eval::load(options.file("weights"))
}

pub(crate) fn table(options: &Options) -> Result<Table, Invalid> {
    Table::new(usize::try_from(options.integer("table_mb") << 20).unwrap_or(usize::MAX))
}

/// The calibration that the options name, which must have been made for these weights.
pub(crate) fn calibration(options: &Options, weights: &Named) -> Result<Arc<Calibration>, Invalid> {
    static BUILT_IN: LazyLock<Result<Arc<Calibration>, Invalid>> =
        LazyLock::new(|| include_str!("../data/calibration.txt").parse().map(Arc::new));
    let fitting = |calibration: Arc<Calibration>, subject: &str| {
        if calibration.evaluation() == weights.name {
            return Ok(calibration);
        }
        Err(Invalid::new(format!(
            "{subject} was made for the weights {}, not for `{}`; \
             run `joust calibrate othello` on these weights and pass its file as `calibration`",
            text::quoted(calibration.evaluation()),
            weights.name
        )))
    };
    let Some(file) = options.file("calibration") else {
        return fitting(BUILT_IN.clone()?, "the built-in calibration");
    };
    let bytes = text::read_file(file, MAX_CALIBRATION_BYTES)?;
    let read = || fitting(Arc::new(text::decode(&bytes)?.parse()?), "the calibration");
    read().map_err(|error| error.in_file(file))
}

/// Multi-ProbCut as tools use it.
pub(crate) fn tool_cuts(calibration: &Calibration) -> Cuts {
    Cuts::multi(calibration, |_| TOOL_T)
}

/// An option that counts something.
pub(crate) fn count_option(
    name: &str,
    default: u32,
    range: RangeInclusive<u32>,
    help: &str,
) -> OptionSpec {
    OptionSpec::integer(name, default.into(), (*range.start()).into()..=(*range.end()).into(), help)
}

/// The value of a [`count_option`].
pub(crate) fn count(options: &Options, name: &str) -> u32 {
    options.integer(name) as u32
}
