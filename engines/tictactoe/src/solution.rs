//! The whole game as a graph, with the exact value of every position.

use std::cmp::Ordering;

use joust_core::Score;
use rustc_hash::FxHashMap;

use crate::board::{Cell, Cells, Position, Shape};
use crate::features::{Choices, KINDS, Situation};
use crate::symmetry::Symmetries;

/// The result of perfect play for the mover. Faster wins and slower losses are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value(i8);

impl Value {
    const LOST: Self = Self(-i8::MAX);
    const DRAWN: Self = Self(0);

    /// The value for the player who moved here.
    fn one_ply_earlier(self) -> Self {
        Self(-self.0 + self.0.signum())
    }

    /// `Greater` for a win, `Equal` for a draw and `Less` for a loss.
    pub(crate) fn outcome(self) -> Ordering {
        self.0.cmp(&0)
    }

    /// The plies until a line is complete.
    pub(crate) fn plies(self) -> Option<i32> {
        (self != Self::DRAWN).then(|| i32::from(i8::MAX - self.0.abs()))
    }

    pub(crate) fn score(self) -> Score {
        let mate = |plies: i32| Score::Mate(i32::from(self.0.signum()) * ((plies + 1) / 2));
        self.plies().map_or(Score::Value(0.0), mate)
    }
}

/// The number of a position in a [`Solution`].
pub(crate) type NodeId = usize;

/// Every game that is over is one of these two nodes.
pub(crate) const LOST: NodeId = 0;
pub(crate) const DRAWN: NodeId = 1;

/// A position, up to symmetry.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) situation: Situation,
    edge_count: u8,
    first_edge: u32,
}

/// A move: where it leads, and its [`Choices::kind`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge(u32);

impl Edge {
    pub(crate) fn new(target: usize, kind: usize) -> Self {
        Self((target * KINDS + kind) as u32)
    }

    pub(crate) fn target(self) -> usize {
        self.0 as usize / KINDS
    }

    pub(crate) fn kind(self) -> usize {
        self.0 as usize % KINDS
    }
}

pub(crate) struct Solution {
    symmetries: Symmetries,
    ids: FxHashMap<u32, u32>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Solution {
    pub(crate) fn new(shape: Shape, symmetries: Symmetries) -> Self {
        let end = |value| Node { value, situation: Situation::Dense, edge_count: 0, first_edge: 0 };
        let nodes = vec![end(Value::LOST), end(Value::DRAWN)];
        let mut solution = Self { symmetries, ids: FxHashMap::default(), nodes, edges: Vec::new() };
        solution.add(&Position::empty(shape));
        solution
    }

    fn add(&mut self, position: &Position) -> NodeId {
        if let Some(id) = self.find(position) {
            return id;
        }
        let choices = Choices::at(position);
        let (first_edge, edge_count) = (self.edges.len(), position.free().size() as usize);
        self.edges.resize(first_edge + edge_count, Edge::default());
        let mut value = Value::LOST;
        for (slot, cell) in (first_edge..).zip(position.free()) {
            let target = self.add(&position.after(cell));
            self.edges[slot] = Edge::new(target, choices.kind(cell));
            value = value.max(self.value_of_move_to(target));
        }
        let id = self.nodes.len();
        let (first_edge, edge_count) = (first_edge as u32, edge_count as u8);
        self.nodes.push(Node { value, situation: choices.situation, edge_count, first_edge });
        self.ids.insert(self.symmetries.key(position), id as u32);
        id
    }

    fn find(&self, position: &Position) -> Option<NodeId> {
        if position.is_lost() {
            Some(LOST)
        } else if position.free().is_empty() {
            Some(DRAWN)
        } else {
            self.ids.get(&self.symmetries.key(position)).map(|&id| id as usize)
        }
    }

    pub(crate) fn id(&self, position: &Position) -> NodeId {
        self.find(position).expect("every valid position can be reached from the empty board")
    }

    /// The nodes by number. Each comes after all that its moves lead to.
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// One edge for each free cell, or none if the game is over.
    pub(crate) fn edges(&self, node: Node) -> &[Edge] {
        &self.edges[node.first_edge as usize..][..node.edge_count.into()]
    }

    pub(crate) fn value(&self, position: &Position) -> Value {
        self.nodes[self.id(position)].value
    }

    pub(crate) fn value_of_move_to(&self, target: NodeId) -> Value {
        self.nodes[target].value.one_ply_earlier()
    }

    /// Those of `moves` that win fastest, or else draw, or else lose most slowly.
    pub(crate) fn best_of(&self, position: &Position, moves: Cells) -> Cells {
        let value = |cell: Cell| self.value_of_move_to(self.id(&position.after(cell)));
        let best = moves.map(value).max();
        moves.filter(|&cell| Some(value(cell)) == best).collect()
    }
}
