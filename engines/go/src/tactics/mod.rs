//! Tactical games, each decided by proof-number search with either player first.
//!
//! A goal is always its owner's: to save a string, connect two, make an eye, or live. The
//! opponent's capture, cut or kill is the disproof of the same goal.

mod capture;
mod connection;
mod eyes;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use joust_core::Side;
use joust_search::proof::{Assessment, Problem, Prover};

use crate::bits::{Bits, Point};
use crate::board::Board;

pub(crate) use capture::MOST_LIBERTIES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal<const W: usize> {
    /// The string is not captured.
    Save(Bits<W>),
    /// The two strings become one.
    Connect(Bits<W>, Bits<W>),
    /// The string gets so many eyes within a space. Two are a life base.
    Eyes { string: Bits<W>, space: Bits<W>, wanted: usize },
}

/// How a goal stands for its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// Reached even if the opponent moves first.
    Won,
    /// Whoever moves first decides.
    Unsettled,
    /// Out of reach even if the owner moves first.
    Lost,
    /// The budget ran out.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reading<const W: usize> {
    pub(crate) status: Status,
    /// The owner's moves that reach an unsettled goal.
    pub(crate) achieving: Bits<W>,
    /// The opponent's moves that prevent it.
    pub(crate) preventing: Bits<W>,
}

impl<const W: usize> Reading<W> {
    pub(crate) fn settled(status: Status) -> Self {
        Self { status, achieving: Bits::EMPTY, preventing: Bits::EMPTY }
    }
}

/// A string as it stands on the board that is being read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chain<const W: usize> {
    pub(crate) side: Side,
    pub(crate) stones: Bits<W>,
    pub(crate) liberties: Bits<W>,
}

/// A board with its strings found once, for all the goals on it.
pub(crate) struct Survey<const W: usize> {
    /// The board without its ko, since a goal is read with either player first.
    pub(crate) board: Board<W>,
    pub(crate) strings: Vec<Chain<W>>,
    /// The stones whose strings have one, two and three liberties.
    pub(crate) short: [Bits<W>; 3],
}

impl<const W: usize> Survey<W> {
    pub(crate) fn new(board: &Board<W>) -> Self {
        let (mut strings, mut short) = (Vec::with_capacity(16 * W), [Bits::EMPTY; 3]);
        for side in Side::BOTH {
            for stones in board.stones(side).parts() {
                let liberties = board.liberties(stones);
                if let Some(class) = short.get_mut(liberties.len().saturating_sub(1)) {
                    *class |= stones;
                }
                strings.push(Chain { side, stones, liberties });
            }
        }
        Self { board: board.after_pass(), strings, short }
    }

    /// What a search within a zone can notice: its stones, and which are short of liberties.
    fn signature(&self, zone: Bits<W>) -> u64 {
        let colours = Side::BOTH.map(|side| self.board.stones(side));
        colours.iter().chain(&self.short).fold(0, |hash, &set| (set & zone).hashed(hash))
    }
}

/// A position within a tactical search.
#[derive(Clone, Copy, Debug)]
struct Line<const W: usize> {
    board: Board<W>,
    mover: Side,
    plies: usize,
}

/// The moves of a position in order, each once. `None` is a pass.
struct MoveList<'a, const W: usize> {
    moves: &'a mut Vec<Option<Point>>,
    listed: Bits<W>,
}

impl<const W: usize> MoveList<'_, W> {
    fn add(&mut self, points: Bits<W>) {
        self.moves.extend((points - self.listed).points().map(Some));
        self.listed |= points;
    }

    fn add_pass(&mut self) {
        self.moves.push(None);
    }
}

impl<const W: usize> Board<W> {
    /// The liberties of a side's strings that touch some points and have at most so many.
    pub(crate) fn last_liberties(&self, side: Side, beside: Bits<W>, most: usize) -> Bits<W> {
        let empty = self.empty();
        let is_free = |piece: Bits<W>| (piece & empty).exceeds(most);
        self.stones(side).parts_unless(beside.beside(), is_free).beside() & empty
    }

    /// The moves that could get a side's strings that touch some points out of atari.
    fn rescues(&self, side: Side, beside: Bits<W>) -> Bits<W> {
        let strings = self.strings_beside(side, beside).map(|it| (it, self.liberties(it)));
        let in_atari = strings.filter(|(_, liberties)| liberties.len() == 1);
        in_atari.map(|(it, last)| last | self.last_liberties(side.opponent(), it, 1)).collect()
    }
}

struct Fight<const W: usize> {
    goal: Goal<W>,
    owner: Side,
    /// Every point on which a move was considered.
    trace: Bits<W>,
}

impl<const W: usize> Problem for Fight<W> {
    type State = Line<W>;
    type Move = Option<Point>;

    fn assess(&self, line: &Line<W>) -> Assessment {
        match self.goal {
            Goal::Save(string) => capture::assess(line, self.owner, string),
            Goal::Connect(a, b) => connection::assess(line, self.owner, [a, b]),
            Goal::Eyes { string, space, wanted } => {
                eyes::assess(line, self.owner, string, space, wanted)
            }
        }
    }

    fn moves(&mut self, line: &Line<W>, moves: &mut Vec<Option<Point>>) {
        let mut list = MoveList { moves, listed: Bits::EMPTY };
        match self.goal {
            Goal::Save(string) => capture::moves(line, self.owner, string, &mut list),
            Goal::Connect(a, b) => connection::moves(line, self.owner, [a, b], &mut list),
            Goal::Eyes { space, .. } => eyes::moves(line, self.owner, space, &mut list),
        }
        self.trace |= list.listed;
    }

    fn play(&self, line: &Line<W>, mv: Option<Point>) -> Option<Line<W>> {
        let board = match mv {
            Some(point) => line.board.after(line.mover, point)?,
            None => line.board.after_pass(),
        };
        Some(Line { board, mover: line.mover.opponent(), plies: line.plies + 1 })
    }
}

/// A reading that holds for as long as its zone looks the same.
struct Theorem<const W: usize> {
    zone: Bits<W>,
    signature: u64,
    reading: Reading<W>,
}

const THEOREMS_PER_GOAL: usize = 16;
const MOST_GOALS: usize = 1 << 14;

/// Reads goals, and remembers each result with the part of the board that it rests on.
pub(crate) struct Reader<const W: usize> {
    prover: Prover<Line<W>, Option<Point>>,
    budget: usize,
    theorems: HashMap<u64, Vec<Theorem<W>>>,
    /// The nodes searched so far.
    pub(crate) nodes: usize,
}

impl<const W: usize> Reader<W> {
    /// A reader that gives each search so many nodes.
    pub(crate) fn new(budget: usize) -> Self {
        Self { prover: Prover::default(), budget, theorems: HashMap::new(), nodes: 0 }
    }

    pub(crate) fn read(&mut self, survey: &Survey<W>, owner: Side, goal: Goal<W>) -> Reading<W> {
        let (kind, first, second) = match goal {
            Goal::Save(string) => (0, string, Bits::EMPTY),
            Goal::Connect(a, b) => (1, a, b),
            Goal::Eyes { string, space, wanted } => (1 + wanted, string, space),
        };
        let key = second.hashed(first.hashed(((kind * 2 + owner.index()) as u64) << 59));
        if let Some(known) = self.theorems.get_mut(&key)
            && let Some(at) = known.iter().position(|it| survey.signature(it.zone) == it.signature)
        {
            known[..=at].rotate_right(1);
            return known[0].reading;
        }
        let mut fight = Fight { goal, owner, trace: first | second };
        let reading = self.search(&survey.board, &mut fight);
        let mut zone = fight.trace.grown();
        if matches!(goal, Goal::Eyes { .. }) {
            zone |= second.diagonal()[0];
        }
        if self.theorems.len() == MOST_GOALS {
            self.theorems.clear();
        }
        let known = self.theorems.entry(key).or_default();
        known.truncate(THEOREMS_PER_GOAL - 1);
        known.insert(0, Theorem { zone, signature: survey.signature(zone), reading });
        reading
    }

    fn search(&mut self, board: &Board<W>, fight: &mut Fight<W>) -> Reading<W> {
        let [own_turn, other_turn] = [fight.owner, fight.owner.opponent()].map(|mover| Line {
            board: *board,
            mover,
            plies: 0,
        });
        let holds = self.verdict(fight, other_turn);
        if holds == Some(true) {
            return Reading::settled(Status::Won);
        }
        match (holds, self.verdict(fight, own_turn)) {
            (_, Some(false)) if holds.is_some() => Reading::settled(Status::Lost),
            (Some(false), Some(true)) => Reading {
                status: Status::Unsettled,
                achieving: self.winning_points(fight, &own_turn),
                preventing: self.winning_points(fight, &other_turn),
            },
            _ => Reading::settled(Status::Unknown),
        }
    }

    fn verdict(&mut self, fight: &mut Fight<W>, root: Line<W>) -> Option<bool> {
        let proof = self.prover.prove(fight, root, self.budget);
        self.nodes += proof.nodes;
        proof.verdict
    }

    fn winning_points(&mut self, fight: &mut Fight<W>, root: &Line<W>) -> Bits<W> {
        let (moves, nodes) = self.prover.winning_moves(fight, root, self.budget / 2);
        self.nodes += nodes;
        moves.into_iter().flatten().collect()
    }
}
