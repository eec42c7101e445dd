//! Portable Game Notation.

mod lexer;
mod read;
mod write;

use joust_core::{Format, Termination};

use crate::replay::OnChessboard;

pub(crate) fn format<G: OnChessboard>() -> Format<G> {
    Format { name: "pgn", extensions: &["pgn"], read: read::read, write: Some(write::write) }
}

/// The standard's word for the `Termination` tag.
fn termination_tag(termination: Termination) -> &'static str {
    match termination {
        Termination::Normal | Termination::Resign => "normal",
        Termination::Adjudicated | Termination::MoveLimit => "adjudication",
        Termination::Time => "time forfeit",
        Termination::Illegal | Termination::Protocol => "rules infraction",
        Termination::Crash => "abandoned",
    }
}
