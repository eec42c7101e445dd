//! Game-independent search for joust.

pub mod alphabeta;
pub mod proof;
pub mod uct;
