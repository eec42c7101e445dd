//! What Gogol tells the search about a position: its moves' priors, and its value.

use std::sync::Arc;

use joust_core::Side;

use super::tree::{Edge, Node};
use crate::bits::Bits;
use crate::gogol::analysis::Analysis;
use crate::gogol::integer::IntegerNet;
use crate::gogol::interest::{Candidate, Scene, by_urgency};
use crate::gogol::network::Weights;
use crate::gogol::{Style, bonus, seen_by};
use crate::rollout::FastBoard;
use crate::state::State;
use crate::tactics::Reader;

/// The moves kept below the root.
const MOST_EDGES: usize = 56;
/// Priors are flatter than interest by this power, since the search meets positions unlike any game's.
const FLATNESS: f32 = 0.75;
/// What a pass adds to its surprise for each factor of e in the number of other moves.
const PASS_SURPRISE: f32 = 1.5;
// The evaluation becomes a value by these, in points for each unit of the root of the empty points.
// The early parts fade as the board fills, since a few stones claim far more than they hold.
/// What having the move is worth.
const TEMPO: f64 = 0.4;
const EARLY_TEMPO: f64 = 2.0;
/// The margin at which the value is 0.7.
const DOUBT: f64 = 2.0;
const EARLY_DOUBT: f64 = 12.0;
/// The share of a playout's value that goes by its margin, so that a decided game is still played well.
const GREED: f64 = 0.15;

/// What every search of a bot shares.
pub(super) struct Knowledge {
    style: Style,
    weights: Arc<Weights>,
    interest: IntegerNet,
}

impl Knowledge {
    pub(super) fn new(style: Style, weights: Arc<Weights>) -> Self {
        Self { style, interest: IntegerNet::new(&weights.interest), weights }
    }

    pub(super) fn reader<const W: usize>(&self) -> Reader<W> {
        Reader::new(self.style.proof_nodes)
    }
}

/// Values run from -1 for a loss to 1 for a win.
pub(super) struct Judge<'a, const W: usize> {
    knowledge: &'a Knowledge,
    /// One reader serves the whole game, so a proof made in one branch holds in the others.
    reader: &'a mut Reader<W>,
    /// What is added to Black's lead in area.
    bonus: f64,
    /// What the stones since the root have cost Black more than White, under territory scoring.
    pub(super) spent: f64,
    size: f64,
}

/// An S-curve from -1 to 1, which is 0.7 at 1.
fn squashed(figure: f64) -> f64 {
    figure / (1.0 + figure * figure).sqrt()
}

impl<'a, const W: usize> Judge<'a, W> {
    pub(super) fn new(knowledge: &'a Knowledge, reader: &'a mut Reader<W>, state: &State) -> Self {
        let (bonus, size) = (bonus(state, Side::First), state.rules.size as f64);
        Self { knowledge, reader, bonus, spent: 0.0, size }
    }

    /// Black's margin when the sides end with these areas.
    pub(super) fn margin(&self, [black, white]: [Bits<W>; 2]) -> f64 {
        black.len() as f64 - white.len() as f64 + self.bonus - self.spent
    }

    /// The value of a finished game.
    pub(super) fn value(&self, margin: f64) -> f64 {
        let result = f64::from(i8::from(margin > 0.0) - i8::from(margin < 0.0));
        (1.0 - GREED) * result + GREED * squashed(4.0 * margin / (self.size * self.size))
    }

    /// A node for a position, with the likeliest moves. A root is given its legal points: it keeps
    /// them all, and has their interest averaged over the board's symmetries.
    pub(super) fn expand(&mut self, board: &FastBoard<W>, legal: Option<Bits<W>>) -> Node {
        let Knowledge { style, weights, interest } = self.knowledge;
        let (plain, mover) = (&board.plain, board.mover);
        let analysis = Analysis::new(plain, mover, self.reader, style, &weights.prospects);
        let scene = Scene::new(&analysis, plain, board.recent.map(|it| it.map(Bits::<W>::vertex)));
        let symmetries = if legal.is_some() { 8 } else { 1 };
        let output = |it: &Candidate| {
            let outputs = (0..symmetries).map(|turn| interest.output(&scene.inputs(it, turn)));
            outputs.sum::<f32>() / symmetries as f32
        };
        let ranked = by_urgency(scene.ranked_by(output), &analysis, style.urgency);
        let stones = ranked.into_iter().map(|(it, surprise)| (Bits::<W>::point(it), surprise));
        let mut moves: Vec<_> = (stones.filter(|it| legal.is_none_or(|legal| legal.has(it.0))))
            .map(|(point, surprise)| (Some(point), surprise))
            .collect();
        let pass = PASS_SURPRISE * libm::logf(moves.len().max(1) as f32);
        moves.insert(moves.partition_point(|it| it.1 <= pass), (None, pass));
        moves.truncate(if legal.is_some() { usize::MAX } else { MOST_EDGES });

        let edge = |(point, surprise): (_, f32)| {
            Edge::new(point, surprise, libm::expf(-FLATNESS * surprise))
        };
        let mut edges: Vec<Edge> = moves.into_iter().map(edge).collect();
        let total: f32 = edges.iter().map(|edge| edge.prior).sum();
        edges.iter_mut().for_each(|edge| edge.prior /= total);

        let margin = f64::from(analysis.lead(style)) + seen_by(mover, self.bonus - self.spent);
        Node::new(edges, self.outlook(margin, plain.empty().len() as f64))
    }

    /// The mover's value of the margin that the groups' lives promise.
    fn outlook(&self, margin: f64, empty: f64) -> f64 {
        let share = empty / (self.size * self.size);
        let early = (share * share) * (share * share);
        let lead = margin / empty.sqrt().max(1.0) + TEMPO + EARLY_TEMPO * early;
        squashed(lead / (DOUBT + EARLY_DOUBT * early))
    }
}
