//! The paper's experiments in KRK.

mod clustering;
pub(super) mod error;
pub(super) mod play;

use joust_core::OptionSpec;

fn grid_options() -> Vec<OptionSpec> {
    let first_draw = "The first draw, as a bot's `noise_seed`";
    crate::endgame::grid::options("0.25..1:0.25,1.5..3:0.5,5,20", first_draw)
}
