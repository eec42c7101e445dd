//! What `joust train`, `calibrate`, `openings` and `solve` do for Othello.

mod calibrate;
mod openings;
mod solve;
mod train;

use joust_core::Tool;

pub(crate) fn all() -> [Tool; 4] {
    [train::tool(), calibrate::tool(), openings::tool(), solve::tool()]
}
