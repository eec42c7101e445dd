//! What `joust train`, `calibrate`, `openings` and `solve` do for Othello.

mod calibrate;
mod openings;
mod solve;
mod train;

use joust_core::Tool;

pub(crate) fn all() -> [Tool; 4] {
    [train::tool(), calibrate::tool(), openings::tool(), solve::tool()]
}

/// A figure for a table, to so many decimals.
fn rounded(figure: impl Into<f64>, decimals: i32) -> serde_json::Value {
    let scale = 10_f64.powi(decimals);
    ((figure.into() * scale).round() / scale).into()
}
