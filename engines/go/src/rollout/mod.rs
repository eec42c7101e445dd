//! Fast playouts that know some tactics, for `gogol-search`.

mod board;
mod policy;
mod shapes;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use board::FastBoard;
