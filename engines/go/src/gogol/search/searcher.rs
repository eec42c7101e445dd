//! One search: visits to the tree until a limit, and the move that they favour.

use joust_core::Generator;

use super::Settings;
use super::ending::{Closing, Ends, Holdings, cost_of_closing};
use super::judge::{Judge, Knowledge};
use super::limits::Limits;
use super::tree::{Edge, Node};
use crate::bits::{Bits, Cells, Point};
use crate::gogol::seen_by;
use crate::rollout::FastBoard;
use crate::scoring::Scoring;
use crate::state::State;
use crate::tactics::Reader;
use crate::vertex::Move;

/// The search takes stock after every so many playouts.
const BATCH: u64 = 32;
/// Fewer playouts are no ground to resign or to stop early.
const CONVINCING: u64 = 128;
/// Ripeness doubles with every so many nodes, of about 3 kB each, which bounds a long search's memory.
const NODES_PER_DOUBLING: f64 = 16384.0;
/// Only a cycle of kos makes a longer line.
const LONGEST_LINE: usize = 150;
/// A move that closes the game is played if it is within this of the best move's value.
const CLOSING_SLACK: f64 = 0.03;
/// How much less the last move of a playout says about its point than the first.
const FADING: f32 = 0.8;

/// A move as the search saw it.
#[derive(Clone, Copy, Debug)]
pub(in crate::gogol) struct Step {
    pub(in crate::gogol) mv: Move,
    pub(in crate::gogol) surprise: f32,
    pub(in crate::gogol) visits: u64,
    /// The mean values of the playouts and of the evaluations below it, from 0 to 1 for its player.
    pub(in crate::gogol) by_playouts: f64,
    pub(in crate::gogol) by_lives: Option<f64>,
}

impl Step {
    fn of<const W: usize>(edge: &Edge) -> Self {
        Self {
            mv: edge.point.map_or(Move::Pass, |point| Move::Stone(Bits::<W>::vertex(point))),
            surprise: edge.surprise,
            visits: edge.played.weight as u64,
            by_playouts: 0.5 + 0.5 * edge.played.mean(),
            by_lives: edge.child.as_ref().map(|child| 0.5 - 0.5 * child.judged.mean()),
        }
    }
}

pub(in crate::gogol) struct Verdict {
    pub(in crate::gogol) chosen: Move,
    pub(in crate::gogol) resigns: bool,
    pub(in crate::gogol) playouts: u64,
    /// The mover's mean margin in the playouts, if there were any.
    pub(in crate::gogol) margin: Option<f64>,
    /// The chosen move and the most visited replies.
    pub(in crate::gogol) line: Vec<Step>,
    /// Every first move that was visited.
    pub(in crate::gogol) moves: Vec<Step>,
    pub(in crate::gogol) holdings: Holdings,
}

/// What lasts from one move of a game to the next.
pub(super) struct Searcher<const W: usize> {
    reader: Reader<W>,
    last: Option<(State, Node)>,
}

impl<const W: usize> Searcher<W> {
    pub(super) fn new(knowledge: &Knowledge) -> Self {
        Self { reader: knowledge.reader(), last: None }
    }

    /// The last search's node for a position that has followed from its root.
    fn inherited(&mut self, state: &State) -> Option<Node> {
        let (earlier, mut node) = self.last.take()?;
        let is_same_game = earlier.rules == state.rules && earlier.start == state.start;
        for mv in state.moves.strip_prefix(&earlier.moves[..]).filter(|_| is_same_game)? {
            let point = mv.vertex().map(Bits::<W>::point);
            node = *node.edges.into_iter().find(|edge| edge.point == point)?.child?;
        }
        Some(node)
    }

    pub(super) fn search(
        &mut self,
        state: &State,
        limits: &Limits,
        settings: &Settings,
        knowledge: &Knowledge,
        generator: &mut Generator,
    ) -> Verdict {
        let (start, inherited) = (FastBoard::<W>::new(state), self.inherited(state));
        let mut judge = Judge::new(knowledge, &mut self.reader, state);
        let mut root = judge.expand(&start, Some(state.legal_points().resized()));
        if let Some(old) = inherited {
            adopt(&mut root, old);
        }
        let ends = Ends::new();
        let mut walk = Walk {
            closing: Closing::new(state, &start, &ends),
            board: start.clone(),
            cleanup: state.now.cleanup,
            stones_cost: state.rules.scoring == Scoring::Territory && !state.now.cleanup,
            ripeness: settings.ripeness,
            uses: Cells::new(0.0),
            moves: Vec::new(),
            judge,
            settings,
            generator,
            ends,
        };
        let mut playouts = 0;
        while let left @ 1.. = limits.left(playouts) {
            if playouts > 0 && playouts % BATCH == 0 {
                walk.closing = Closing::new(state, &start, &walk.ends);
                let doublings = (root.judged.weight / NODES_PER_DOUBLING).floor();
                walk.ripeness = (settings.ripeness + 1.0) * libm::exp2(doublings) - 1.0;
                let is_deep =
                    |depth| is_deep::<W>(best(&root, &walk.closing), depth, start.moves_left);
                if limits.depth.is_some_and(is_deep)
                    || (playouts >= CONVINCING && is_decided(&root, &walk.closing, left))
                {
                    break;
                }
            }
            walk.board.clone_from(&start);
            walk.judge.spent = 0.0;
            walk.descend(&mut root, 0);
            playouts += 1;
        }

        let (ends, mover) = (walk.ends, state.now.mover);
        let chosen = best(&root, &Closing::new(state, &start, &ends));
        // Early on, a handicap or a large komi says little about how the game will go.
        let is_late = 3 * start.plain.empty().len() < 2 * start.plain.area.len();
        let wins = 0.5 + 0.5 * seen_by(mover, ends.results.mean());
        let is_lost =
            wins < settings.resign && chosen.played.mean() < 0.0 && root.judged.mean() < 0.0;
        let visited = root.edges.iter().filter(|edge| edge.played.weight > 0.0);
        let verdict = Verdict {
            chosen: Step::of::<W>(chosen).mv,
            resigns: is_lost && is_late && playouts >= CONVINCING,
            playouts,
            margin: (playouts > 0).then(|| seen_by(mover, ends.margins.mean())),
            line: line(chosen).map(Step::of::<W>).collect(),
            moves: visited.map(Step::of::<W>).collect(),
            holdings: ends.holdings(start.plain.area),
        };
        self.last = Some((state.clone(), root));
        verdict
    }
}

/// Gives a new root what an earlier search learnt about its position.
fn adopt(root: &mut Node, old: Node) {
    (root.played, root.judged) = (old.played, old.judged);
    for known in old.edges {
        if let Some(edge) = root.edges.iter_mut().find(|edge| edge.point == known.point) {
            (edge.played, edge.later, edge.child) = (known.played, known.later, known.child);
        }
    }
}

/// The most visited move, or one that closes the game and is about as good.
fn best<'a, const W: usize>(root: &'a Node, closing: &Closing<W>) -> &'a Edge {
    let first = root.most_visited(|edge| closing.allows(edge)).unwrap_or(&root.edges[0]);
    let is_as_good = |edge: &Edge| {
        4.0 * edge.played.weight >= first.played.weight
            && edge.played.mean() >= first.played.mean() - CLOSING_SLACK
    };
    root.most_visited(|edge| closing.wants(edge) && is_as_good(edge)).unwrap_or(first)
}

fn line(first: &Edge) -> impl Iterator<Item = &Edge> {
    std::iter::successors(Some(first), |edge| {
        edge.child.as_ref()?.most_visited(|next| next.played.weight > 0.0)
    })
}

/// Whether the main line is so long, or can grow no longer.
fn is_deep<const W: usize>(first: &Edge, depth: usize, moves_left: usize) -> bool {
    let passes: Vec<bool> = line(first).map(|edge| edge.point.is_none()).collect();
    passes.len() >= depth.min(moves_left).min(LONGEST_LINE) || passes.ends_with(&[true])
}

/// Whether no other move could be chosen after so many more playouts.
fn is_decided<const W: usize>(root: &Node, closing: &Closing<W>, left: u64) -> bool {
    let first = best(root, closing);
    let mut others = root.edges.iter().filter(|it| it.point != first.point && closing.allows(it));
    others.all(|other| {
        let is_preferred = closing.wants(other) && !closing.wants(first);
        !is_preferred && other.played.weight + (left as f64) < first.played.weight
    })
}

/// What a visit found, for Black.
#[derive(Clone, Copy)]
struct Finding {
    playout: f64,
    /// The evaluation of the node that it added.
    judged: Option<f64>,
}

/// The visits of one search.
struct Walk<'a, const W: usize> {
    judge: Judge<'a, W>,
    settings: &'a Settings,
    generator: &'a mut Generator,
    closing: Closing<W>,
    ends: Ends<W>,
    cleanup: bool,
    /// Whether a stone is a point less than area makes it.
    stones_cost: bool,
    ripeness: f64,
    board: FastBoard<W>,
    moves: Vec<Option<Point>>,
    /// How early each point was first played: positive by Black, and negative by White.
    uses: Cells<f32>,
}

impl<const W: usize> Walk<'_, W> {
    fn descend(&mut self, node: &mut Node, depth: usize) -> Finding {
        let mover = self.board.mover;
        let at = match depth {
            0 => node.select(self.settings, true, |edge| self.favour(edge, node.played.weight)),
            _ => node.select(self.settings, false, |_| 0.0),
        };
        let edge = &mut node.edges[at];
        self.board.play(edge.point);
        if self.stones_cost && edge.point.is_some() {
            self.judge.spent += seen_by(mover, 1.0);
        }
        let is_last = self.board.passes >= 2 || self.board.moves_left == 0 || depth >= LONGEST_LINE;
        let finding = match &mut edge.child {
            Some(child) => self.descend(child, depth + 1),
            None if is_last || edge.played.weight < self.ripeness => self.play_out(),
            None => {
                let mut child = self.judge.expand(&self.board, None);
                child.played = edge.played.negated();
                let judged = Some(seen_by(mover.opponent(), child.judged.sum));
                Finding { judged, ..self.descend(edge.child.insert(Box::new(child)), depth + 1) }
            }
        };
        let sign = seen_by(mover, 1.0);
        if let Some(point) = edge.point {
            self.uses[point] = sign as f32;
        }
        node.credit(at, sign * finding.playout, &self.uses, sign as f32);
        if let Some(judged) = finding.judged {
            node.judged.add(sign * judged, 1.0);
        }
        finding
    }

    /// Keeps a first move out, or sees that one which would close the game gets its visits.
    fn favour(&self, edge: &Edge, visits: f64) -> f64 {
        if !self.closing.allows(edge) {
            f64::NEG_INFINITY
        } else if self.closing.wants(edge) {
            CLOSING_SLACK + 0.25 * visits.sqrt() / (1.0 + edge.played.weight)
        } else {
            0.0
        }
    }

    fn play_out(&mut self) -> Finding {
        let (mover, empty) = (self.board.mover, self.board.plain.empty());
        let first = seen_by(mover, 1.0) as f32;
        self.moves.clear();
        if !(self.cleanup && self.board.passes >= 2) {
            self.board.play_out(self.generator, &mut self.moves);
        }
        self.uses = Cells::new(0.0);
        let step = FADING / self.moves.len().max(1) as f32;
        for (at, point) in self.moves.iter().enumerate().rev() {
            if let &Some(point) = point {
                self.uses[point] =
                    (1.0 - step * at as f32) * if at % 2 == 0 { first } else { -first };
            }
        }
        let areas = self.board.plain.areas();
        if self.stones_cost {
            self.judge.spent += cost_of_closing(mover, empty, areas);
        }
        let margin = self.judge.margin(areas);
        self.ends.add(areas, margin);
        Finding { playout: self.judge.value(margin), judged: None }
    }
}
