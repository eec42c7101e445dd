//! `joust solve tictactoe`.

use std::cmp::Ordering;

use joust_core::archive::read_files;
use joust_core::{Findings, Invalid, Observer, Table, Tool, ToolCall, ToolKind, text};
use serde_json::json;

use crate::board::{Position, Shape};
use crate::game::line_option;
use crate::solution::Solution;
use crate::symmetry::Symmetries;

const LARGEST_FILE: u64 = 16 << 20;

pub(crate) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: "tictactoe",
        about: "Finds the result of perfect play for the mover, and the best moves",
        inputs: Some("Files with a position on each line, such as ..../.X../..../...."),
        product: None,
        options: vec![line_option()],
        run,
    }
}

fn run(call: &ToolCall, _: &dyn Observer) -> Result<Findings, Invalid> {
    let mut table = Table::new("Perfect play", &["position", "result", "plies", "moves"]);
    let mut solutions = Vec::new();
    for path in &call.inputs {
        let rows_before = table.rows.len();
        read_files(path, &["txt"], LARGEST_FILE, |_, bytes| {
            let text = text::decode(bytes)?;
            for (place, line) in text::lines(&text).filter(|(_, line)| !line.starts_with('#')) {
                let row = Position::parse(line, call.options.integer("line") as usize)
                    .and_then(|position| solve(&position, &mut solutions));
                table.rows.push(row.map_err(|error| error.at(place))?);
            }
            Ok(())
        })?;
        if table.rows.len() == rows_before {
            return Err(Invalid::new("the file has no positions").in_file(path));
        }
    }
    Ok(Findings { tables: vec![table], ..Findings::default() })
}

fn solve(
    position: &Position,
    solutions: &mut Vec<(Shape, Solution)>,
) -> Result<Vec<serde_json::Value>, Invalid> {
    let shape = position.shape;
    let index = solutions.iter().position(|(known, _)| *known == shape).unwrap_or(solutions.len());
    if index == solutions.len() {
        solutions.push((shape, Solution::new(shape, Symmetries::of(shape)?)));
    }
    let (_, solution) = &solutions[index];
    let value = solution.value(position);
    let result = match value.outcome() {
        Ordering::Greater => "win",
        Ordering::Equal => "draw",
        Ordering::Less => "loss",
    };
    let best = solution.best_of(position, position.moves());
    let moves: Vec<String> = best.map(|cell| cell.to_string()).collect();
    Ok(vec![
        json!(position.to_string()),
        json!(result),
        json!(value.plies()),
        json!(moves.join(" ")),
    ])
}
