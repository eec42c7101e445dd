//! How a game ended, in fastchess's words.

use joust_core::{GameRecord, Termination};

pub(super) fn result(record: &GameRecord) -> &'static str {
    match record.score {
        Some(1.0) => "1-0",
        Some(0.0) => "0-1",
        _ => "1/2-1/2",
    }
}

/// Whether an engine stopped answering off the clock.
fn is_stall(record: &GameRecord) -> bool {
    record.termination == Termination::Time
        && record.score != Some(0.5)
        && record.reason.contains("`startup_timeout`")
}

/// The move and the player that lost the game by it.
pub(super) fn illegal_move(record: &GameRecord) -> Option<(&str, &str)> {
    let loser = &record.players[usize::from(record.score == Some(1.0))];
    let played = record.reason.strip_prefix(loser)?.strip_prefix(" played `")?;
    record
        .termination
        .is_forfeit()
        .then(|| (played.split('`').next().unwrap_or_default(), &**loser))
}

/// Whether the run ends here without `-recover`.
pub(super) fn is_breakdown(record: &GameRecord) -> bool {
    let has_failed = matches!(record.termination, Termination::Crash | Termination::Protocol);
    is_stall(record) || (has_failed && illegal_move(record).is_none())
}

pub(super) fn termination_tag(record: &GameRecord) -> Option<&'static str> {
    match illegal_move(record) {
        Some(_) => Some("illegal move"),
        None => is_breakdown(record).then_some("abandoned"),
    }
}

pub(super) fn reason(record: &GameRecord) -> String {
    let is_drawn = record.score == Some(0.5);
    let [winner, loser] =
        if record.score == Some(1.0) { ["White", "Black"] } else { ["Black", "White"] };
    let by = |cause| {
        if is_drawn { format!("Draw by {cause}") } else { format!("{winner} wins by {cause}") }
    };
    match (record.termination, &*record.reason) {
        (Termination::Normal, "checkmate") => format!("{winner} mates"),
        (Termination::Normal, "insufficient material") => by("insufficient mating material"),
        (Termination::Normal, "threefold repetition") => by("3-fold repetition"),
        (Termination::Normal, "fifty-move rule") => by("fifty moves rule"),
        (Termination::Normal, rule) => by(rule),
        (Termination::Adjudicated, rule) if rule.starts_with("tablebases") => {
            by("adjudication: SyzygyTB")
        }
        (Termination::Adjudicated | Termination::MoveLimit, _) => by("adjudication"),
        (Termination::Resign, _) => format!("{loser} resigns"),
        _ if is_stall(record) => format!("{loser}'s connection stalls"),
        (Termination::Time, _) if is_drawn => {
            "Draw, as a loss on time needs mating material".to_owned()
        }
        (Termination::Time, _) => format!("{loser} loses on time"),
        _ if is_breakdown(record) => format!("{loser} disconnects"),
        _ => format!("{loser} makes an illegal move"),
    }
}
