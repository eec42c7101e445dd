//! The parts of a schedule that are only for games of two seats against each other.

use crate::competition::formats;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Goal, Payoffs, Players, Seating};
use crate::system::words::counted;

pub(super) fn check(root: &Node, goal: &Goal, players: Players) -> Result<()> {
    if players.is_head_to_head() {
        return Ok(());
    }
    let game = match players.payoffs {
        _ if players.count != 2 => format!("this game has {}", counted(players.count, "seat")),
        Payoffs::Shared => "the seats of this game share their points".to_owned(),
        _ => "each seat of this game goes by its own points".to_owned(),
    };
    let format = goal.format().and_then(|format| formats::named(&format.name));
    if let Some(format) = format.filter(|format| format.is_head_to_head) {
        let reason = format!(
            "the format `{}` is for two seats against each other, but {game}; use a round-robin, \
             a gauntlet or a league",
            format.name
        );
        return Err(root.refuse_at("schedule.format", reason));
    }
    if root.word("schedule.seats").is_some_and(|seats: Seating| seats != Seating::Swap) {
        let reason = format!(
            "`seats` chooses between two sides against each other, but {game}; remove it, and every \
             engine has every seat equally often"
        );
        return Err(root.refuse_at("schedule.seats", reason));
    }
    Ok(())
}
