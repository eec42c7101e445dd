//! What a format's own readers expect beside the moves.

/// Additions to a record as it is written. A format leaves out those that it has no place for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annotations {
    /// Tags under their PGN names. Each takes the place of any that the writer has by that name.
    pub headers: Vec<(String, String)>,
    /// For each move, more text for its comment.
    pub remarks: Vec<String>,
    /// How moves are written.
    pub notation: Notation,
    /// Whether to leave out all comments, and the tags that a reader can do without.
    pub minimal: bool,
}

/// A way to write moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// The format's own, as in `Nf3`.
    #[default]
    Short,
    /// With the square that the piece leaves, as in `Ng1f3`.
    Long,
    /// As [`Game::format_move`](crate::Game::format_move) writes them, as in `g1f3`.
    Engine,
}
