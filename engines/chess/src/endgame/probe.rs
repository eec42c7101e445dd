//! `joust solve endgame`: probing the tables.

use std::collections::HashMap;

use cozy_chess::{Board, CastleRights, Color};
use joust_core::archive::{Reading, read_files};
use joust_core::{
    Findings, Game, Invalid, Observer, Options, Table, Tool, ToolCall, ToolKind, text,
};
use serde_json::{Value, json};

use super::placement::Placement;
use super::solver::{Tablebase, winner};
use crate::replay::{self, OnChessboard};
use crate::{Chess, epd, fen};

const MAX_FILE_BYTES: u64 = 64 << 20;

pub(crate) const INPUTS: &str = "Files with a FEN or EPD position on each line";

pub(crate) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: "endgame",
        about: "Moves to mate, and a best move, for up to four chess pieces without pawns",
        inputs: Some(INPUTS),
        product: None,
        options: Vec::new(),
        run,
    }
}

fn run(call: &ToolCall, _: &dyn Observer) -> Result<Findings, Invalid> {
    let mut tables = HashMap::new();
    answer_each::<Chess>(call, &["winner", "moves_to_mate", "move"], |position| {
        let (board, mover) = (&position.board, position.board.side_to_move());
        let placement = checked(board)?;
        let material = placement.material;
        let table = tables.entry(material).or_insert_with(|| Tablebase::solve(material));
        // The quickest win, else a draw, else the slowest loss.
        let cost = |next: Board| match table.plies(Placement::of(&next).ok()?, !mover) {
            Some(plies) if winner(!mover, plies) == mover => Some((0, plies)),
            None => Some((1, 0)),
            Some(plies) => Some((2, u8::MAX - plies)),
        };
        let best = position.moves().into_iter().min_by_key(|it| it.apply(board).ok().map(cost));
        let plies = table.plies(placement, mover);
        Ok(vec![
            json!(plies.map(|plies| fen::colour_name(winner(mover, plies)))),
            json!(plies.map(|plies| plies.div_ceil(2))),
            json!(best.map(|mv| mv.to_string())),
        ])
    })
}

fn checked(board: &Board) -> Result<Placement, Invalid> {
    let refuse = |cause: &str| {
        Invalid::new(format!("{} cannot be solved: {cause}", text::quoted(&fen::write(board))))
    };
    let placement = Placement::of(board).map_err(|cause| refuse(&cause))?;
    if Color::ALL.iter().any(|&colour| *board.castle_rights(colour) != CastleRights::EMPTY) {
        return Err(refuse("the solver knows no castling, so the rights must be `-`"));
    }
    Ok(placement)
}

/// A row for each position in the files: its FEN, and the answer's cells under these columns.
pub(crate) fn answer_each<G: OnChessboard>(
    call: &ToolCall,
    columns: &[&str],
    mut answer: impl FnMut(&G::State) -> Result<Vec<Value>, Invalid>,
) -> Result<Findings, Invalid> {
    if call.inputs.is_empty() {
        return Err(Invalid::new("name a file with a position on each line"));
    }
    let game = G::new(&Options::default().resolve(&<G as Game>::settings())?)?;
    let mut answers = Table::new("Moves to mate", &[&["fen"], columns].concat());
    for path in &call.inputs {
        let known = answers.rows.len();
        read_files(path, epd::EXTENSIONS, MAX_FILE_BYTES, |_, bytes| {
            epd::read(&game, bytes, Reading::GAMES, &mut |entry| {
                let entry = entry?;
                let mut state = game.start(entry.record.start.as_deref())?;
                for mv in &entry.record.moves {
                    replay::play(&game, &mut state, &mv.text)?;
                }
                let cells = answer(&state).map_err(|error| error.at(entry.place))?;
                let position = json!(game.position(&state));
                answers.rows.push([position].into_iter().chain(cells).collect());
                Ok(())
            })
        })?;
        if answers.rows.len() == known {
            return Err(Invalid::new("the file has no positions").in_file(path));
        }
    }
    Ok(Findings { tables: vec![answers], ..Findings::default() })
}
