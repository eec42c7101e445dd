//! Portable Game Notation.

mod read;
mod write;

use joust_core::Termination;
use joust_core::archive::ArchiveFormat;

use crate::replay::OnChessboard;

pub(crate) fn format<G: OnChessboard>() -> ArchiveFormat<G> {
    ArchiveFormat::new("pgn", &["pgn"], read::read).annotating_writer(write::write)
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
