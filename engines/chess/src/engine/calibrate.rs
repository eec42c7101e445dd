//! `joust calibrate chess`: the fits behind `probcut` and `mpc`.

use cozy_chess::Board;
use joust_core::{Findings, Invalid, Observer, OptionSpec, Tool, ToolCall, ToolKind};
use joust_search::alphabeta::players::{self, count, count_option};
use joust_search::alphabeta::{Units, calibrate_open};
use rand::seq::SliceRandom;

use super::Players;
use super::domain::{Evaluator, PAWN};
use super::train::games::SelfPlay;

const UNITS: Units = Units::new("pieces", "pawns", 1.0);

/// The pairs of depths in the summary.
const SHOWN: [(u32, Option<u32>); 3] = [(0, Some(1)), (1, Some(3)), (2, Some(6))];

/// The nodes for each move of the games that supply the positions.
const NODES: u64 = 1000;

/// A cut matters only while the game is open, so positions with a larger lead are left out.
const LARGEST_LEAD: i32 = 4 * PAWN;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Calibrate,
        name: "chess",
        about: "Fits how well shallow searches predict deep ones",
        inputs: None,
        product: Some("chess-calibration.txt"),
        options: vec![
            count_option(
                "positions",
                400,
                20..=100_000,
                "Positions per stage; dear searches get fewer",
            ),
            count_option("depth", 7, 2..=24, "The deepest search to measure"),
            players::weights_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let (options, seed) = (&call.options, call.seed().labelled("calibration"));
    let (weights, positions) = (players::weights::<Players>(options)?, count(options, "positions"));
    let player = SelfPlay { weights: &weights, nodes: NODES, threads: call.threads };
    let examples = player.games("self-play", positions, seed, observer)?.into_iter().flatten();
    let mut boards: Vec<Board> =
        examples.filter(|it| it.value.abs() <= LARGEST_LEAD).map(|it| it.board).collect();
    boards.shuffle(&mut seed.generator());
    let (evaluator, depth) = (Evaluator(&weights), count(options, "depth"));
    let (calibration, scatters) = call.on_threads(|| {
        calibrate_open(evaluator, &weights.name, &boards, positions as usize, depth, observer)
    })?;
    Ok(UNITS.findings(&calibration, &scatters, &SHOWN))
}
