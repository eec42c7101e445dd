//! The game and its bots, as the harness sees them.

mod bots;
mod learning;
mod rules;
mod series;
