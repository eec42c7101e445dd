//! The tags and remarks that chess programs expect in an exported game.

use joust_core::Limit;
use joust_core::archive::Annotations;

use crate::job::GameDetails;
use crate::store::{Store, StoredGame};
use crate::system::time::utc;

pub(crate) fn of(store: &Store, game: &StoredGame) -> Annotations {
    let mut annotations = Annotations::default();
    let mut add = |name: &str, value| annotations.headers.push((name.to_owned(), value));
    let limit = |side: usize| &store.definition.engine(&game.entrants[side].engine).limit;
    match [0, 1].map(|side| time_control(limit(side))) {
        [white, black] if white == black => add("TimeControl", white),
        [white, black] => {
            add("WhiteTimeControl", white);
            add("BlackTimeControl", black);
        }
    }
    if let Some(GameDetails { started, ended, remarks, .. }) = game.details.clone() {
        let [(date, start), (end_date, end)] = [started, ended].map(|time| utc(time.into()));
        add("Date", date.replace('-', "."));
        add("GameStartTime", format!("{date}T{start} +0000"));
        add("GameEndTime", format!("{end_date}T{end} +0000"));
        add("GameDuration", hours_minutes_seconds(ended.saturating_sub(started).into()));
        annotations.remarks = remarks;
    }
    annotations
}

/// Adds each move's nodes to its remark, unless they were recorded there.
pub(crate) fn add_nodes(annotations: &mut Annotations, game: &StoredGame) {
    annotations.remarks.resize(game.record.moves.len(), String::new());
    for (remark, mv) in annotations.remarks.iter_mut().zip(&game.record.moves) {
        let Some(nodes) = mv.thought.nodes.map(|nodes| format!("n={nodes}")) else { continue };
        if !remark.split(", ").any(|figure| figure == nodes) {
            *remark = if remark.is_empty() { nodes } else { format!("{nodes}, {remark}") };
        }
    }
}

/// As the PGN standard writes it, with cutechess's form for a time per move.
pub(crate) fn time_control(limit: &Limit) -> String {
    match (limit.clock, limit.move_time) {
        (Some(clock), _) => {
            let period = clock.moves_to_go.map_or(String::new(), |moves| format!("{moves}/"));
            let [base, increment] =
                [clock.remaining, clock.increment].map(|time| time.as_micros() as f64 / 1e6);
            if increment == 0.0 {
                format!("{period}{base}")
            } else {
                format!("{period}{base}+{increment}")
            }
        }
        (None, Some(time)) => format!("{}/move", time.as_micros() as f64 / 1e6),
        (None, None) => "-".to_owned(),
    }
}

pub(crate) fn hours_minutes_seconds(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
