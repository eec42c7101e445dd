//! The built-in players. They are Othello's search, and differ only in its cuts.

mod calibrate;
mod domain;
mod exchange;
mod openings;
mod terms;
#[cfg(test)]
mod tests;
mod train;
mod weights;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use joust_core::{Decision, Invalid, Package, Request, Score, Thought};
use joust_search::alphabeta::players::{self, Engine, Searcher, Thresholds, count, count_option};
use joust_search::alphabeta::{Calibration, Cuts, Open};

use self::domain::{Evaluator, PAWN};
use self::weights::Weights;
use crate::replay::OnChessboard;
use crate::variant::Variant;
use crate::{Chess, Move, Position};

const THRESHOLDS: Thresholds = Thresholds::new([1.1, 1.3], 24, "pieces");

/// The plies by which a null move's search is at least shallower than a move's.
const REDUCTION: u32 = 2;

/// Adds the bots, and the tools that make their files.
pub(crate) fn equip(package: Package<Chess>) -> Package<Chess> {
    let full_width = players::searching::<Players>(
        "full-width",
        "Alpha-beta without cuts, and a quiescence search",
        |_, _| Ok(Cuts::none()),
    );
    let null_move = players::searching::<Players>(
        "null-move",
        "Null-move pruning: a position that is good even after a pass is cut",
        |_, options| Ok(Cuts::none().with_null_move(count(options, "r"))),
    );
    let reduction =
        count_option("r", REDUCTION, 0..=8, "The search after a pass is so many plies shallower");
    package
        .bot(full_width)
        .bot(players::probcut::<Players>(1.5, 1, 4))
        .bot(THRESHOLDS.bot::<Players>())
        .bot(null_move.options([reduction]))
        .tool(train::tool())
        .tool(calibrate::tool())
        .tool(openings::tool())
}

struct Players;

impl Engine for Players {
    type Game = Chess;
    type Weights = Weights;

    fn weights(file: Option<&Path>) -> Result<Arc<Weights>, Invalid> {
        weights::load(file)
    }

    fn name(weights: &Weights) -> &str {
        &weights.name
    }

    fn calibration() -> Result<Arc<Calibration>, Invalid> {
        static BUILT_IN: LazyLock<Result<Arc<Calibration>, Invalid>> =
            LazyLock::new(|| include_str!("../../data/calibration.txt").parse().map(Arc::new));
        BUILT_IN.clone()
    }

    fn decide(
        chess: &Chess,
        weights: &Weights,
        seen: &Position,
        searcher: &mut Searcher,
        request: &Request,
    ) -> Decision<Move> {
        let evaluator = Evaluator(weights);
        let (best, found) = evaluator.think(searcher.search(Open::new(evaluator), request), seen);
        searcher.count_cuts(&found);
        let value = Score::Value(f64::from(found.value) / f64::from(PAWN));
        let thought = Thought {
            nodes: Some(found.nodes),
            depth: Some(found.depth),
            score: (found.depth > 0).then_some(found.mate.map_or(value, Score::Mate)),
            confidence: None,
        };
        let in_notation = |mv: Move| match chess.variant() {
            Variant::Standard => mv,
            Variant::Chess960 => mv.onto_rook(&seen.board),
        };
        Decision { choice: best.map(in_notation), thought }
    }
}
