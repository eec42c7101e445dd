//! Choosing a move: the greatest gain among the interesting moves, checked against the replies.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use joust_core::Side;

use super::Style;
use super::analysis::Analysis;
use super::chores::{Chores, FEW_CONTESTED};
use super::interest::{Aims, Scene, by_urgency};
use super::network::Weights;
use crate::bits::Bits;
use crate::board::Board;
use crate::state::State;
use crate::tactics::Reader;
use crate::vertex::{Move, Vertex};

/// A move is interesting up to this surprise, or if it decides a fight.
const MOST_SURPRISE: f32 = 5.5;
/// Differences below this many points are noise.
const NOISE: f32 = 0.4;
/// Whatever really works inside the opponent's finished area gains at least so many points.
const LEAST_INVASION: f32 = 4.0;
/// Near the end, so many times as many first replies are tried, since those that exploit a
/// defect in a finished wall are seldom likely ones.
const CLOSING_BREADTH: usize = 3;
/// A lead of this share of the board needs no deep look.
const DECISIVE: f32 = 0.45;

/// When to stop looking at replies.
pub(super) struct Budget<'a> {
    pub(super) plies: usize,
    pub(super) positions: u64,
    pub(super) deadline: Option<Instant>,
    pub(super) stop: &'a AtomicBool,
}

/// An interesting move and what came of it, in points of area for the mover.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weighed {
    pub(super) vertex: Vertex,
    pub(super) surprise: f32,
    /// The change that the move itself makes.
    pub(super) change: f32,
    /// The change after the replies, unless it is known only to be too small.
    pub(super) gain: Option<f32>,
}

pub(super) struct Choice<const W: usize> {
    pub(super) chosen: Move,
    pub(super) analysis: Analysis<W>,
    /// The mover's expected lead in area after the chosen move.
    pub(super) lead: f32,
    pub(super) moves: Vec<Weighed>,
    /// The gain of a pass, where one was considered.
    pub(super) pass_gain: Option<f32>,
}

/// A position with the last two moves, which is all that interest depends on.
#[derive(Clone, Copy)]
pub(super) struct Node<const W: usize> {
    pub(super) board: Board<W>,
    pub(super) mover: Side,
    pub(super) recent: [Option<Vertex>; 2],
}

impl<const W: usize> Node<W> {
    pub(super) fn of(state: &State) -> Self {
        Self { board: state.now.board.resized(), mover: state.now.mover, recent: state.recent() }
    }

    pub(super) fn after(&self, vertex: Option<Vertex>) -> Self {
        let mut board = self.board.after_pass();
        if let Some(vertex) = vertex {
            board.place(self.mover, Bits::<W>::point(vertex));
        }
        Self { board, mover: self.mover.opponent(), recent: [vertex, self.recent[0]] }
    }
}

pub(super) struct Thinker<'a, const W: usize> {
    pub(super) reader: &'a mut Reader<W>,
    pub(super) style: &'a Style,
    pub(super) weights: &'a Weights,
    pub(super) budget: Budget<'a>,
    /// Whether to find the gain of every finalist, and not only which is best.
    pub(super) thorough: bool,
    /// The positions evaluated.
    pub(super) positions: u64,
}

impl<const W: usize> Thinker<'_, W> {
    pub(super) fn choose(&mut self, state: &State) -> Choice<W> {
        let root = Node::of(state);
        let analysis = self.analyse(&root);
        let before = analysis.lead(self.style);
        let chores = Chores::new(state, analysis.dying());
        let mut moves = self.interesting(&root, &analysis, state.legal_points().resized(), &chores);
        for weighed in &mut moves {
            weighed.change =
                -self.analyse(&root.after(Some(weighed.vertex))).lead(self.style) - before;
        }
        let (habit, allowance) = (self.style.habit, self.style.allowance);
        let promise = |it: &Weighed| it.change - 2.0 * habit * it.surprise;
        moves.sort_by(|a, b| promise(b).total_cmp(&promise(a)));

        let decided = before.abs() > DECISIVE * root.board.area.len() as f32;
        let replies = self.budget.plies.min(if decided { 2 } else { usize::MAX }) - 1;
        let closing = chores.contested.len() <= FEW_CONTESTED;
        let breadth = if closing && !decided { CLOSING_BREADTH } else { 1 };
        let gain_of = |thinker: &mut Self, vertex, surprise: f32, least: f32| {
            let allowances = [allowance, allowance - surprise];
            let window = [f32::NEG_INFINITY, -(before + least)];
            Some(
                -thinker.search(&root.after(vertex), replies, breadth, allowances, window)?
                    - before,
            )
        };
        let pass_gain = (closing || moves.is_empty())
            .then(|| gain_of(self, None, 0.0, f32::NEG_INFINITY).unwrap_or(0.0));
        let mut best: Option<(Vertex, f32, f32)> = None;
        for (rank, weighed) in moves.iter_mut().enumerate() {
            if rank >= self.style.finalists && replies > 0 && best.is_some() {
                break;
            }
            let (vertex, cost) = (weighed.vertex, habit * weighed.surprise);
            let floor =
                pass_gain.map_or(f32::NEG_INFINITY, |it| it + chores.least_gain(vertex, cost));
            let needed = best.map_or(floor, |(_, _, merit)| floor.max(merit + cost));
            let least = if self.thorough { f32::NEG_INFINITY } else { needed };
            let gain = match replies {
                0 => weighed.change,
                _ => match gain_of(self, Some(vertex), weighed.surprise, least) {
                    Some(gain) => gain,
                    None if best.is_none() => weighed.change,
                    None => break,
                },
            };
            weighed.gain = (gain > least + f32::EPSILON.sqrt()).then_some(gain);
            if gain > needed + f32::EPSILON.sqrt() {
                best = Some((vertex, gain, gain - cost));
            }
        }
        let chosen = best.map_or(Move::Pass, |(vertex, ..)| Move::Stone(vertex));
        let lead = before + best.map(|(_, gain, _)| gain).or(pass_gain).unwrap_or(0.0);
        Choice { chosen, analysis, lead, moves, pass_gain }
    }

    fn interesting(
        &self,
        root: &Node<W>,
        analysis: &Analysis<W>,
        legal: Bits<W>,
        chores: &Chores<W>,
    ) -> Vec<Weighed> {
        let mut ranked = self.ranked(root, analysis);
        ranked.retain(|&(vertex, _)| legal.has(Bits::<W>::point(vertex)));
        let mut needed = Aims::new(analysis).urgent() | chores.captures;
        if chores.contested.len() <= FEW_CONTESTED {
            needed |= chores.contested;
        }
        let is_interesting = |&(rank, (vertex, surprise)): &(usize, (Vertex, f32))| {
            let usual = rank == 0 || (rank < self.style.moves && surprise <= MOST_SURPRISE);
            usual || needed.has(Bits::<W>::point(vertex))
        };
        (ranked.into_iter().enumerate().filter(is_interesting))
            .map(|(_, (vertex, surprise))| Weighed { vertex, surprise, change: 0.0, gain: None })
            .collect()
    }

    fn ranked(&self, node: &Node<W>, analysis: &Analysis<W>) -> Vec<(Vertex, f32)> {
        let ranked = Scene::new(analysis, &node.board, node.recent).ranked(&self.weights.interest);
        by_urgency(ranked, analysis, self.style.urgency)
    }

    pub(super) fn analyse(&mut self, node: &Node<W>) -> Analysis<W> {
        self.positions += 1;
        Analysis::new(&node.board, node.mover, self.reader, self.style, &self.weights.prospects)
    }

    /// The mover's lead after so many more plies of the likeliest moves, by alpha-beta, or `None`
    /// if the budget runs out. The allowances are the surprise that the mover and the opponent may
    /// still spend in this line. The breadth multiplies the moves tried in this position alone.
    fn search(
        &mut self,
        node: &Node<W>,
        plies: usize,
        breadth: usize,
        [own, other]: [f32; 2],
        window: [f32; 2],
    ) -> Option<f32> {
        let Budget { positions, deadline, stop, .. } = self.budget;
        let late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if self.positions >= positions || late || stop.load(Ordering::Relaxed) {
            return None;
        }
        let analysis = self.analyse(node);
        let now = analysis.lead(self.style);
        if plies == 0 {
            return Some(now);
        }
        let ranked = self.ranked(node, &analysis);
        let most_surprise = own.max(0.0) * breadth as f32;
        let likely =
            ranked.iter().take(self.style.replies * breadth).take_while(|it| it.1 <= most_surprise);
        // With so few moves left, all of them may do harm.
        let pass = (ranked.len() <= self.style.replies).then_some((None, 0.0));
        // Blending in each position of a line evens out the errors of the last.
        let (kept, carried) = (self.style.blend * now, 1.0 - self.style.blend);
        let [alpha, beta] = window.map(|bound| (bound - kept) / carried);
        let mut best = f32::NEG_INFINITY;
        for (vertex, surprise) in
            likely.map(|&(vertex, surprise)| (Some(vertex), surprise)).chain(pass)
        {
            let cost = self.style.habit * surprise;
            let window = [-(beta + cost), -(alpha.max(best) + cost)];
            let lead =
                -self.search(&node.after(vertex), plies - 1, 1, [other, own - surprise], window)?;
            best = best.max(lead - cost);
            if best >= beta {
                break;
            }
        }
        Some(kept + carried * best)
    }
}

impl<const W: usize> Chores<W> {
    /// How much more than a pass a move must gain to be played. Inside a settled area, an
    /// unusual move that seems to gain a little is an error of the evaluation, so it pays its cost.
    fn least_gain(&self, vertex: Vertex, cost: f32) -> f32 {
        let point = Bits::<W>::point(vertex);
        if self.captures.has(point) {
            -2.0 * (1 + self.prisoners) as f32
        } else if self.contested.has(point) {
            -NOISE
        } else if self.foreign.has(point) {
            LEAST_INVASION + cost
        } else {
            NOISE + cost
        }
    }
}
