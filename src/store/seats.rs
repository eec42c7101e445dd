//! A seat of a game as the column `seats` has it.

use joust_core::Termination;
use serde::{Deserialize, Serialize};

use crate::job::{Seat, Usage};

/// `schema.sql` names the fields.
#[derive(Serialize, Deserialize)]
pub(super) struct SeatColumns(
    f64,
    u32,
    f64,
    Option<f64>,
    u32,
    Option<f64>,
    Option<Termination>,
    #[serde(default, skip_serializing_if = "are_none")] [u32; 2],
);

fn are_none(retries: &[u32; 2]) -> bool {
    *retries == [0; 2]
}

impl From<&Seat> for SeatColumns {
    fn from(seat: &Seat) -> Self {
        let Usage { moves, seconds, nodes, overruns, retries, illegal_retries } = seat.usage;
        let retries = [retries, illegal_retries];
        Self(seat.score, moves, seconds, nodes, overruns, seat.points, seat.forfeit, retries)
    }
}

impl SeatColumns {
    pub(super) fn of_entrant(self, entrant: usize) -> Seat {
        let Self(score, moves, seconds, nodes, overruns, points, forfeit, retries) = self;
        let [retries, illegal_retries] = retries;
        let usage = Usage { moves, seconds, nodes, overruns, retries, illegal_retries };
        Seat { entrant, score, points, has_forfeited: forfeit.is_some(), forfeit, usage }
    }
}
