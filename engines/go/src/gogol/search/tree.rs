//! The tree's statistics, and the choice of the move to visit next.

use super::Settings;
use crate::bits::{Cells, Point};

/// The visits for which a move is first taken to be as good as its position.
const PRIOR_VISITS: f64 = 4.0;
/// The evaluations below a move for which it is first taken to be as good as its position.
const PRIOR_EVALUATIONS: f64 = 0.7;
/// How much worse than its position a move is first taken to be.
const PESSIMISM: f64 = 0.1;
/// A position starts with so many moves to choose from, and gains one for every two visits.
const FIRST_MOVES: usize = 8;

/// A weighted mean of values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) weight: f64,
    pub(super) sum: f64,
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        self.sum += value * weight;
    }

    /// Zero while it is empty.
    #[inline]
    pub(super) fn mean(self) -> f64 {
        self.sum / self.weight.max(f64::MIN_POSITIVE)
    }

    /// These values as the other side sees them.
    pub(super) fn negated(self) -> Self {
        Self { sum: -self.sum, ..self }
    }
}

/// A move. Its values are for the side that makes it.
pub(super) struct Edge {
    /// `None` is a pass.
    pub(super) point: Option<Point>,
    pub(super) surprise: f32,
    pub(super) prior: f32,
    /// The playouts through it.
    pub(super) played: Tally,
    /// The playouts from its position in which the mover took its point at any time (RAVE).
    pub(super) later: Tally,
    pub(super) child: Option<Box<Node>>,
}

impl Edge {
    pub(super) fn new(point: Option<Point>, surprise: f32, prior: f32) -> Self {
        let (played, later) = Default::default();
        Self { point, surprise, prior, played, later, child: None }
    }
}

/// An analysed position. Its values are for its mover.
pub(super) struct Node {
    /// From the least surprising up. There is always one.
    pub(super) edges: Vec<Edge>,
    /// The playouts through it.
    pub(super) played: Tally,
    /// Gogol's evaluations of it and of every node below, so the weight is their number.
    pub(super) judged: Tally,
}

impl Node {
    pub(super) fn new(edges: Vec<Edge>, value: f64) -> Self {
        Self { edges, played: Tally::default(), judged: Tally { weight: 1.0, sum: value } }
    }

    /// The index of the move to visit. `favour` is what is added to a move's urgency.
    #[inline]
    pub(super) fn select(
        &self,
        settings: &Settings,
        is_root: bool,
        favour: impl Fn(&Edge) -> f64,
    ) -> usize {
        let visits = self.played.weight;
        let width = if is_root { usize::MAX } else { FIRST_MOVES + visits as usize / 2 };
        let (played, judged) = (self.played.mean() - PESSIMISM, self.judged.mean() - PESSIMISM);
        let curiosity = settings.exploration * (visits + 1.0).sqrt();
        let mut best = (0, f64::NEG_INFINITY);
        for (at, edge) in self.edges.iter().enumerate().take(width) {
            // Later uses count in full while they are few, and for `rave` visits at most.
            let trust = settings.rave / (settings.rave + edge.later.weight + f64::MIN_POSITIVE);
            let by_playouts = (edge.played.sum + trust * edge.later.sum + PRIOR_VISITS * played)
                / (edge.played.weight + trust * edge.later.weight + PRIOR_VISITS);
            let by_lives = edge.child.as_ref().map_or(judged, |child| {
                (PRIOR_EVALUATIONS * judged - child.judged.sum)
                    / (PRIOR_EVALUATIONS + child.judged.weight)
            });
            let mut prior = curiosity * f64::from(edge.prior);
            let mut cost = settings.caution * f64::from(edge.surprise);
            if edge.played.weight > 0.0 {
                prior /= 1.0 + edge.played.weight;
                cost /= (1.0 + edge.played.weight / PRIOR_VISITS).sqrt();
            }
            let value = by_playouts + settings.lives * (by_lives - by_playouts);
            let urgency = value + prior - cost + favour(edge);
            if urgency > best.1 {
                best = (at, urgency);
            }
        }
        best.0
    }

    /// Counts a playout through a move. `uses` is positive on the points that the mover took first,
    /// once it is multiplied by `sign`.
    #[inline]
    pub(super) fn credit(&mut self, at: usize, value: f64, uses: &Cells<f32>, sign: f32) {
        self.played.add(value, 1.0);
        self.edges[at].played.add(value, 1.0);
        for edge in &mut self.edges {
            if let Some(point) = edge.point {
                edge.later.add(value, f64::from((sign * uses[point]).max(0.0)));
            }
        }
    }

    /// The most visited of some moves, and the least surprising among equals.
    pub(super) fn most_visited(&self, among: impl Fn(&Edge) -> bool) -> Option<&Edge> {
        let edges = self.edges.iter().filter(|edge| among(edge));
        edges.min_by(|a, b| b.played.weight.total_cmp(&a.played.weight))
    }
}
