//! How a game ended, in fastchess's words.

use joust_core::GameRecord;

use crate::job::{Cause, ForfeitCause};

/// The draws that fastchess has other names for.
const DRAWS: [(&str, &str); 3] = [
    ("insufficient material", "insufficient mating material"),
    ("threefold repetition", "3-fold repetition"),
    ("fifty-move rule", "fifty moves rule"),
];

pub(super) fn result(record: &GameRecord) -> &'static str {
    match record.score {
        Some(1.0) => "1-0",
        Some(0.0) => "0-1",
        _ => "1/2-1/2",
    }
}

/// The move that lost the game, and the player that made it.
pub(super) fn illegal_move<'a>(
    record: &'a GameRecord,
    cause: &'a Cause,
) -> Option<(&'a str, &'a str)> {
    let loser = &record.players[usize::from(record.score == Some(1.0))];
    match cause.forfeit_cause()? {
        ForfeitCause::IllegalMove(text) | ForfeitCause::GarbledMove(text) => Some((text, loser)),
        _ => None,
    }
}

/// Whether the run ends here without `-recover`.
pub(super) fn is_breakdown(record: &GameRecord, cause: &Cause) -> bool {
    match cause.forfeit_cause() {
        Some(ForfeitCause::Crash | ForfeitCause::Protocol) => true,
        Some(ForfeitCause::Stall) => record.score != Some(0.5),
        _ => false,
    }
}

pub(super) fn termination_tag(record: &GameRecord, cause: &Cause) -> Option<&'static str> {
    match illegal_move(record, cause) {
        Some(_) => Some("illegal move"),
        None => is_breakdown(record, cause).then_some("abandoned"),
    }
}

pub(super) fn reason(record: &GameRecord, cause: &Cause) -> String {
    let is_drawn = record.score == Some(0.5);
    let [winner, loser] =
        if record.score == Some(1.0) { ["White", "Black"] } else { ["Black", "White"] };
    let by = |rule| {
        if is_drawn { format!("Draw by {rule}") } else { format!("{winner} wins by {rule}") }
    };
    match cause {
        Cause::Rule(_) if !is_drawn => format!("{winner} mates"),
        Cause::Rule(rule) => {
            let renamed = DRAWS.iter().find(|(own, _)| own == rule);
            by(renamed.map_or(rule.as_str(), |(_, name)| name))
        }
        Cause::Tablebases => by("adjudication: SyzygyTB"),
        Cause::Scores | Cause::MoveLimit | Cause::Agreement(_) => by("adjudication"),
        Cause::Resignation | Cause::Walkover => format!("{loser} resigns"),
        Cause::Forfeit(_) if is_drawn => "Draw, as a loss on time needs mating material".to_owned(),
        Cause::Forfeit(forfeit) => match forfeit.cause {
            ForfeitCause::Time => format!("{loser} loses on time"),
            ForfeitCause::Stall => format!("{loser}'s connection stalls"),
            ForfeitCause::Crash | ForfeitCause::Protocol => format!("{loser} disconnects"),
            ForfeitCause::IllegalMove(_) | ForfeitCause::GarbledMove(_) => {
                format!("{loser} makes an illegal move")
            }
        },
    }
}
