//! Endings of up to four pieces without pawns: their solver, and minimax on noisy copies of its
//! tables, after Sadikov, Bratko and Kononenko, "Bias and pathology in minimax search".

pub(crate) mod domain;
pub(crate) mod grid;
mod horizon;
pub(crate) mod material;
pub(crate) mod placement;
pub(crate) mod probe;
pub(crate) mod solver;
pub(crate) mod study;
#[cfg(test)]
mod tests;
pub(crate) mod wins;
