//! The options that bots and tools share: weights, calibration and table.

use std::sync::Arc;

use joust_core::{Invalid, OptionSpec, Options};
pub(crate) use joust_search::alphabeta::players::{
    calibration_option, count, count_option, table, table_option, weights_option,
};
use joust_search::alphabeta::{Calibration, Cuts, players};

use crate::bots::Players;
use crate::eval::Named;

/// The threshold of the searches that tools make for their own use.
const TOOL_T: f64 = 1.2;

pub(crate) fn weights(options: &Options) -> Result<Arc<Named>, Invalid> {
    players::weights::<Players>(options)
}

pub(crate) fn calibration(options: &Options, weights: &Named) -> Result<Arc<Calibration>, Invalid> {
    players::calibration::<Players>(options, weights)
}

/// The option `sigma`, of the bots that use its model and of the tool that fits it.
pub(crate) fn sigma_option() -> OptionSpec {
    let help = "What a cut's sigma depends on: the stage of the game, or also the position";
    OptionSpec::choice("sigma", "stage", &["stage", "position"], help)
}

pub(crate) fn is_sigma_by_position(options: &Options) -> bool {
    options.text("sigma") == "position"
}

/// Multi-ProbCut as tools use it.
pub(crate) fn tool_cuts(calibration: &Calibration) -> Cuts {
    Cuts::multi(calibration, |_| TOOL_T)
}
