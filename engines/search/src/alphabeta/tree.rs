//! Where the two kinds of game differ, for the one search that serves both.

use std::ops::ControlFlow;

use super::budget::Stopped;
use super::root::Search;

/// What bears on the choice of the next move to try at a node.
#[derive(Clone, Copy)]
pub(super) struct PickContext {
    /// The table's move.
    pub(super) first: u8,
    pub(super) depth: u32,
    /// The value that a move must beat.
    pub(super) floor: i32,
    /// How many checks for a cut this height has.
    pub(super) checks: usize,
}

/// A [`Domain`](super::Domain), or an [`Open`](super::Open) game.
pub(super) trait Tree: Copy {
    type Node;
    /// What a search learns about moves, outside the table.
    type History;
    /// The moves of one node that are still to be tried.
    type Picker;

    /// The value of one step, the unit of calibrations.
    const UNIT: i32;
    /// No cut is made on a value this large.
    const LARGEST: i32;
    /// How far a pass's first window reaches from the last value.
    const WINDOW: i32;

    fn history() -> Self::History;

    fn hash(self, node: &Self::Node) -> u64;

    /// Which of a calibration's fits apply.
    fn stage_of(self, node: &Self::Node) -> u32;

    /// The reciprocal of the mover's moves, and the game's own two features, for a cut's sigma.
    fn unsearched_features(self, _node: &Self::Node) -> [f32; 3] {
        [0.0; 3]
    }

    /// The value without search.
    fn evaluate(search: &mut Search<Self>, node: &Self::Node) -> i32;

    /// Deals with the horizon, and hands other nodes to [`Search::interior`].
    fn visit<const PV: bool>(
        search: &mut Search<Self>,
        node: &Self::Node,
        static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped>;

    /// The moves to try, or the value if there is plainly none.
    fn expand<const PV: bool>(
        search: &mut Search<Self>,
        node: &Self::Node,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<ControlFlow<i32, Self::Picker>, Stopped>;

    /// The next move, with the static value after it if that is known.
    fn pick(
        search: &mut Search<Self>,
        node: &Self::Node,
        picker: &mut Self::Picker,
        context: PickContext,
    ) -> Result<Option<(u8, i32)>, Stopped>;

    /// The node after a move from a node of this depth.
    fn child(search: &Search<Self>, node: &Self::Node, mv: u8, depth: u32) -> Self::Node;

    /// Records that the move last picked has cut off.
    fn reward(
        search: &mut Search<Self>,
        node: &Self::Node,
        picker: &Self::Picker,
        mv: u8,
        depth: u32,
    );

    /// The value of a node at which `pick` gave no move, where `expand` does not look ahead.
    #[inline(always)]
    fn if_blocked(self, _node: &Self::Node) -> Option<i32> {
        None
    }

    /// Whether an estimate may stand in for the search of this node against `beta`.
    #[inline(always)]
    fn may_cut(_node: &Self::Node, _beta: i32) -> bool {
        true
    }

    /// The node after a null move, if one is sound here.
    #[inline(always)]
    fn null_child(self, _node: &Self::Node) -> Option<Self::Node> {
        None
    }

    /// A value as the table keeps it. Their order does not change.
    #[inline(always)]
    fn to_table(_node: &Self::Node, value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn from_table(_node: &Self::Node, value: i32) -> i32 {
        value
    }
}
