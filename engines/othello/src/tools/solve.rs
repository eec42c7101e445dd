//! `joust solve othello`: the values of positions.

use std::time::Instant;

use joust_core::archive::read_files;
use joust_core::{
    Findings, Invalid, Limit, Observer, OptionSpec, Request, Tool, ToolCall, ToolKind,
};
use joust_search::alphabeta::{Cuts, Finding, Goal, Search, Table};
use serde_json::{Value, json};

use crate::domain::{discs, with_domain};
use crate::eval::{DISC, Weights};
use crate::formats::{MAX_FILE_BYTES, obf};
use crate::{Move, Position, setup};

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: "othello",
        about: "Solves positions: the mover's final margin and a best move",
        inputs: Some("Files with a position on each line: a board and any moves"),
        product: None,
        options: vec![
            OptionSpec::flag("wld", false, "Find only whether the mover wins, draws or loses"),
            OptionSpec::real("confidence", 1.0, 0.5..=1.0, "Stop at this confidence; 1 is a proof"),
            setup::table_option(256),
            setup::weights_option(),
            setup::calibration_option(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let positions = read_positions(call)?;
    let evaluation = setup::weights(options)?;
    let calibration = setup::calibration(options, &evaluation)?;
    let solver = Solver {
        weights: &evaluation.weights,
        cuts: setup::tool_cuts(&calibration).with_endcut(&calibration, 0)?,
        goal: Goal { sign_only: options.flag("wld"), confidence: options.real("confidence") },
        threads: if call.threads_are_given && positions.len() == 1 { call.threads } else { 1 },
        observer,
    };
    let row = |table: &mut _, index, position: &_| solver.solve(index + 1, position, table);
    call.stream_rows("solving", &positions, observer, || setup::table(options), row)?;
    Ok(Findings::default())
}

fn read_positions(call: &ToolCall) -> Result<Vec<Position>, Invalid> {
    if call.inputs.is_empty() {
        return Err(Invalid::new("name a file of positions to solve"));
    }
    let mut positions = Vec::new();
    for file in &call.inputs {
        let mut found = Vec::new();
        read_files(file, &["obf", "txt"], MAX_FILE_BYTES, |_, bytes| {
            obf::positions(bytes).map(|positions| found.extend(positions))
        })?;
        if found.is_empty() {
            return Err(Invalid::new("the file has no positions").in_file(file));
        }
        positions.extend(found);
    }
    Ok(positions)
}

struct Solver<'a> {
    weights: &'a Weights,
    cuts: Cuts,
    goal: Goal,
    /// For each position.
    threads: usize,
    observer: &'a dyn Observer,
}

impl Solver<'_> {
    fn solve(&self, number: usize, position: &Position, table: &mut Table) -> Value {
        let (board, started) = (position.board, Instant::now());
        let request = Request::new(Limit::default());
        let mut pulse = |so_far: &Finding, nodes: u64| {
            let reach = so_far.confidence.map_or(format!("depth {}", so_far.depth), |confidence| {
                format!("{:.0}%", 100.0 * confidence)
            });
            let (best, value, millions) =
                (Move(so_far.best), discs(so_far.value), nodes / 1_000_000);
            self.observer.status(&format!(
                "position {number}: {best} {value:+.0} at {reach}, {millions} M nodes"
            ));
        };
        table.clear();
        let found = with_domain!(self.weights, domain => {
            let search = Search::new(domain, table, &self.cuts, &request).pulsing(&mut pulse);
            search.on_threads(self.threads, |search| search.solve(&board, self.goal))
        });
        json!({
            "position": number,
            "empties": board.empties(),
            "outcome": (["loss", "draw", "win"][(found.value.signum() + 1) as usize]),
            "score": (!self.goal.sign_only).then_some(found.value / DISC),
            "move": (!board.is_over()).then(|| Move(found.best).to_string()),
            "confidence": found.confidence,
            "nodes": found.nodes,
            "seconds": joust_core::Table::rounded(started.elapsed().as_secs_f64(), 4),
        })
    }
}
