//! Training the evaluation: games give labelled positions, and a fit turns them into weights.

pub(crate) mod file;
pub(crate) mod fit;
pub(crate) mod games;
pub(crate) mod rounds;
