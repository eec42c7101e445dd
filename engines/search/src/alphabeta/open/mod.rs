//! Games like chess: no bound on their length, repetitions, forcing moves, and mate.

mod node;
mod ordering;
mod root;

/// The value of a win on the board. One in `n` plies is worth `n` less.
const MATE: i32 = 30_000;

/// The longest line that is searched, extensions and quiescence included.
const MOST_PLIES: usize = 128;

/// A game of perfect information that ends in a win, a loss or a draw, perhaps never, with an
/// evaluation that holds only in quiet positions. Wrap it in [`Open`] to search it.
///
/// The search adds quiescence, an extension for each check, draws by repetition and mate scores.
/// Values are the mover's.
pub trait OpenEnded: Copy {
    /// A position.
    type Position: Clone;
    /// A move.
    type Move: Copy + Eq;

    /// The value of the game's own unit, such as a pawn.
    const STEP: i32;
    /// The value at which a game is as good as won. A calibration counts larger ones as this.
    const DECISIVE: i32;
    /// How many results [`OpenEnded::slot`] has.
    const SLOTS: usize;

    /// Adds the legal moves, in a fixed order. Only the first 255 are searched.
    fn moves(self, position: &Self::Position, moves: &mut Vec<Self::Move>);

    /// Adds the legal moves that may change the evaluation at a stroke, such as captures.
    /// Quiescence search follows those whose [urgency](OpenEnded::urgency) is positive.
    fn forcing_moves(self, position: &Self::Position, moves: &mut Vec<Self::Move>);

    /// Positive for a promising forcing move, the best highest; negative for one that loses
    /// material; and 0 for a quiet move, which is ordered by its success elsewhere in the tree.
    fn urgency(self, position: &Self::Position, mv: Self::Move) -> i16;

    /// A number that a move shares with like moves in other positions.
    fn slot(self, position: &Self::Position, mv: Self::Move) -> usize;

    /// The position after a legal move.
    fn play(self, position: &Self::Position, mv: Self::Move) -> Self::Position;

    /// The position with the other side to move, for null-move pruning. `None` where having to
    /// move may do harm.
    fn null_move(self, _position: &Self::Position) -> Option<Self::Position> {
        None
    }

    /// Whether the mover must parry a threat, so that the evaluation says nothing.
    fn in_check(self, position: &Self::Position) -> bool;

    /// For a position without moves: whether the mover has lost. Otherwise it is a draw.
    fn is_lost(self, position: &Self::Position) -> bool {
        self.in_check(position)
    }

    /// Whether a rule other than repetition, or having no move, draws the game here.
    fn is_drawn(self, position: &Self::Position) -> bool;

    /// The plies since the last move that cannot be undone. A position's third occurrence draws.
    fn reversible_plies(self, position: &Self::Position) -> usize;

    /// A hash of the position in which all 64 bits are well mixed.
    fn key(self, position: &Self::Position) -> u64;

    /// A number from 1 to 64 that falls as the game goes on. Cuts are fitted for each eight.
    fn stage(self, position: &Self::Position) -> u32;

    /// The value without search. It counts as at most 20,000 either way.
    fn evaluate(self, position: &Self::Position) -> i32;
}

/// An [`OpenEnded`] game as the domain of a [`Search`](super::Search).
#[derive(Clone, Copy, Debug)]
pub struct Open<G>(G);

impl<G: OpenEnded> Open<G> {
    /// Wraps a game.
    pub fn new(game: G) -> Self {
        Self(game)
    }
}
