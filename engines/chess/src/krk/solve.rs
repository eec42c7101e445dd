//! `joust solve krk`: probing the table.

use joust_core::archive::Reading;
use joust_core::{
    Findings, Game, Invalid, Observer, Options, Table, Tool, ToolCall, ToolKind, text,
};
use serde_json::json;

use super::Krk;
use super::bots::optimal_move;
use super::table::table;
use crate::{epd, replay};

const MAX_FILE_BYTES: u64 = 64 << 20;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: Krk::NAME,
        about: "Moves to mate, and a best move, for king and rook against king",
        inputs: Some("Files with a FEN or EPD position on each line"),
        product: None,
        options: Vec::new(),
        run,
    }
}

fn run(call: &ToolCall, _: &dyn Observer) -> Result<Findings, Invalid> {
    if call.inputs.is_empty() {
        return Err(Invalid::new("name a file with a position on each line"));
    }
    let game = Krk::new(&Options::default().resolve(&Krk::settings())?)?;
    let mut answers = Table::new("Moves to mate", &["fen", "moves_to_mate", "move"]);
    for path in &call.inputs {
        let (bytes, known) = (text::read_file(path, MAX_FILE_BYTES)?, answers.rows.len());
        let read = epd::read(&game, &bytes, Reading::GAMES, &mut |entry| {
            let record = entry?.record;
            let mut state = game.start(record.start.as_deref())?;
            for mv in &record.moves {
                replay::play(&game, &mut state, &mv.text)?;
            }
            let to_mate = table().moves_to_mate(&state.position.board);
            let best = optimal_move(&state.position).map(|mv| mv.to_string());
            answers.rows.push(vec![json!(game.position(&state)), json!(to_mate), json!(best)]);
            Ok(())
        });
        read.map_err(|error| error.in_file(path))?;
        if answers.rows.len() == known {
            return Err(Invalid::new("the file has no positions").in_file(path));
        }
    }
    Ok(Findings { tables: vec![answers], ..Findings::default() })
}
