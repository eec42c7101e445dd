//! What the search needs of a game.

/// Memory for [`Domain::finish_with`], small enough to stay in the fastest caches. It is zero when
/// a search begins, and each thread has its own.
pub type Scratch = [u64; 1 << 12];

/// A game of perfect information whose length is bounded, with an evaluation.
///
/// Moves are numbered from 0 to 63, and a set of moves is a bit set. Passes are not moves and cost
/// no depth. A *result* is a final score in whole steps; a *value* is an estimate of it in finer
/// units. Both are the mover's.
///
/// Mark the methods `#[inline(always)]`, so that they become part of [`Domain::accelerated`].
pub trait Domain: Copy {
    /// A position.
    type Position: Copy + Default;
    /// What the evaluation keeps up to date from move to move.
    type Features: Copy;

    /// The value of one step of the result. Times [`Domain::MAX_RESULT`], it is at most 30,000.
    const STEP: i32;
    /// The best result. The worst is its negation.
    const MAX_RESULT: i32;
    /// With this many plies left or fewer, [`Domain::finish`] takes over from the solver.
    const FINISH: u32;
    /// It also takes over with up to this many, where the static value leaves little doubt of the
    /// answer: any order of moves will do there, so evaluating them does not pay.
    const FINISH_IF_CLEAR: u32 = Self::FINISH;

    /// The moves open to the mover.
    fn moves(self, position: &Self::Position) -> u64;

    /// The position after a legal move.
    fn play(self, position: &Self::Position, mv: u8) -> Self::Position;

    /// For a position without moves: the one after a pass, or `None` if the game is over.
    fn pass(self, position: &Self::Position) -> Option<Self::Position>;

    /// The result of a finished game.
    fn result(self, position: &Self::Position) -> i32;

    /// The most moves that can still be played: at most 64, and one less after each move.
    fn remaining(self, position: &Self::Position) -> u32;

    /// A hash of the position in which all 64 bits are well mixed.
    fn key(self, position: &Self::Position) -> u64;

    /// The features of a position, from nothing.
    fn features(self, position: &Self::Position) -> Self::Features;

    /// The features of `after`, which is one move or pass on from `before`.
    fn advance(
        self,
        features: &Self::Features,
        before: &Self::Position,
        after: &Self::Position,
    ) -> Self::Features;

    /// The value without search. For a finished game it is the result times [`Domain::STEP`].
    fn evaluate(self, position: &Self::Position, features: &Self::Features) -> i32;

    /// Solves a position near the end: a lower bound on the result that is at least `beta`, or an
    /// upper bound below it. Adds the positions visited to `nodes`.
    fn finish(self, position: &Self::Position, beta: i32, nodes: &mut u64) -> i32;

    /// As [`Domain::finish`], with memory that lasts for the whole search. The search calls this.
    #[inline(always)]
    fn finish_with(
        self,
        position: &Self::Position,
        beta: i32,
        nodes: &mut u64,
        _scratch: &mut Scratch,
    ) -> i32 {
        self.finish(position, beta, nodes)
    }

    /// About how many nodes an exact solve takes with so many plies left.
    fn solve_cost(self, remaining: u32) -> u64;

    /// An upper bound on the result. It need only be tight when that would put it below `beta`.
    fn ceiling(self, _position: &Self::Position, _beta: i32) -> i32 {
        Self::MAX_RESULT
    }

    /// How much freedom the mover has, as a value. Moves that leave less are tried first, since
    /// their trees are smaller.
    fn freedom(self, _position: &Self::Position) -> i32 {
        0
    }

    /// Two cheap numbers that may tell how far a deep search will change a shallow one's value.
    /// [`calibrate`](super::calibrate) finds their weights.
    fn risks(self, _position: &Self::Position) -> [f32; 2] {
        [0.0; 2]
    }

    /// Runs `work` compiled for the CPU features that this domain has detected.
    #[inline(always)]
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Asks the CPU to bring `data` into its cache.
    fn prefetch<T>(self, _data: &T) {}
}

/// A position with its features.
#[derive(Clone, Copy)]
pub(super) struct Node<D: Domain> {
    pub(super) position: D::Position,
    pub(super) features: D::Features,
}

impl<D: Domain> Node<D> {
    #[inline(always)]
    pub(super) fn new(domain: D, position: D::Position) -> Self {
        Self { position, features: domain.features(&position) }
    }

    #[inline(always)]
    pub(super) fn then(&self, domain: D, position: D::Position) -> Self {
        Self { position, features: domain.advance(&self.features, &self.position, &position) }
    }
}
