//! `joust solve krk`: probing the table.

use joust_core::{Findings, Game, Invalid, Observer, Tool, ToolCall, ToolKind};
use serde_json::json;

use super::bots::optimal_move;
use super::table::table;
use super::{Ending, Krk};
use crate::endgame::probe::{INPUTS, answer_each};

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: Krk::NAME,
        about: "Moves to mate, and a best move, for king and rook against king",
        inputs: Some(INPUTS),
        product: None,
        options: Vec::new(),
        run,
    }
}

fn run(call: &ToolCall, _: &dyn Observer) -> Result<Findings, Invalid> {
    answer_each::<Krk>(call, &["moves_to_mate", "move"], |Ending { position, .. }| {
        let best = optimal_move(position).map(|mv| mv.to_string());
        Ok(vec![json!(table().moves_to_mate(&position.board)), json!(best)])
    })
}
