//! `joust calibrate othello`: the fits behind the selective bots.

use joust_core::{Findings, Invalid, Observer, OptionSpec, Tool, ToolCall, ToolKind};
use joust_search::alphabeta::{Sampling, Units};

use crate::domain::DISCS_PER_STEP;
use crate::setup::{self, count, count_option};
use crate::train::games::calibrate_by_self_play;

const UNITS: Units = Units::new("empties", "discs", DISCS_PER_STEP as f32);

/// The paper's two pairs of depths, and the endgame.
const SHOWN: [(u32, Option<u32>); 3] = [(4, Some(8)), (5, Some(17)), (4, None)];

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Calibrate,
        name: "othello",
        about: "Fits how well shallow searches predict deep ones and the final result",
        inputs: None,
        product: Some("othello-calibration.txt"),
        options: vec![
            count_option(
                "positions",
                300,
                20..=100_000,
                "Positions per stage; dear searches get fewer",
            ),
            count_option("depth", 17, 2..=24, "The deepest search to measure"),
            count_option("empties", 22, 10..=34, "The most empty squares to solve from"),
            setup::sigma_option(),
            setup::weights_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let evaluation = setup::weights(options)?;
    let sampling = Sampling {
        positions: count(options, "positions") as usize,
        depth: count(options, "depth"),
        endgame: count(options, "empties"),
    };
    let (calibration, scatters) =
        call.on_threads(|| calibrate_by_self_play(&evaluation, sampling, call.seed(), observer))?;
    let calibration = if setup::is_sigma_by_position(options) {
        calibration
    } else {
        calibration.by_stage_alone()
    };
    Ok(UNITS.findings(&calibration, &scatters, &SHOWN))
}
