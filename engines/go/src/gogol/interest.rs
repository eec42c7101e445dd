//! Which moves are interesting: a network ranks them by their tactical results and surroundings.

use super::analysis::Analysis;
use super::network::Network;
use super::outlook::{self, Outlook};
use crate::bits::Bits;
use crate::board::Board;
use crate::tactics::{Reading, Status};
use crate::vertex::Vertex;

pub(super) type Net = Network<64>;

/// The window around a move holds the points up to a long knight's move away.
const RADIUS: i32 = 3;
const SPAN: usize = 2 * RADIUS as usize + 1;
const WINDOW: [(i32, i32); 37] = {
    let (mut window, mut found, mut at) = ([(0, 0); 37], 0, 0);
    while at < SPAN * SPAN {
        let (x, y) = ((at % SPAN) as i32 - RADIUS, (at / SPAN) as i32 - RADIUS);
        if x * x + y * y <= 10 {
            window[found] = (x, y);
            found += 1;
        }
        at += 1;
    }
    window
};

const OFF_BOARD: u8 = 0;
/// Empty points are shared, the mover's or the opponent's.
const FIRST_EMPTY: u8 = 1;
const FIRST_STONE: u8 = 4;
/// Stones are dead, in atari, in danger, or have two, three or more liberties and a degree of life.
const STONE_KINDS: u8 = 12;
const CELL_KINDS: usize = (FIRST_STONE + 2 * STONE_KINDS) as usize;

const FACTS: usize = 5 + outlook::FACTS;
const FACT_LEVELS: usize = 36;
const RECENT_PLACES: usize = SPAN * SPAN + 1;
const ACTIVE: usize = WINDOW.len() + 2 + FACTS;
pub(super) const INPUTS: usize =
    WINDOW.len() * CELL_KINDS + 2 * RECENT_PLACES + FACTS * FACT_LEVELS;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) vertex: Vertex,
    facts: [u8; FACTS],
}

/// A position as the network sees it, from the mover's side.
pub(super) struct Scene {
    /// The length of a row of `cells`, which has a margin all round.
    width: usize,
    cells: Vec<u8>,
    recent: [Option<Vertex>; 2],
    /// The legal moves that fill no eye of the mover's.
    pub(super) candidates: Vec<Candidate>,
}

impl Scene {
    pub(super) fn new<const W: usize>(
        analysis: &Analysis<W>,
        board: &Board<W>,
        recent: [Option<Vertex>; 2],
    ) -> Self {
        let (size, mover) = (board.size(), analysis.mover);
        let width = size + SPAN - 1;
        let mut scene =
            Self { width, cells: vec![OFF_BOARD; width * width], recent, candidates: Vec::new() };
        scene.paint(analysis);
        let (aims, outlook) = (Aims::new(analysis), Outlook::new(analysis, recent));
        // A wall in atari may have to connect through what looks like its eye.
        let eyes = board.eyes(mover) - analysis.survey.short[0].beside();
        for point in (board.empty() - eyes).points() {
            let Some(after) = board.after(mover, point) else { continue };
            let (string, vertex) = (after.string(mover, point), Bits::<W>::vertex(point));
            let captured = (board.stones(mover.opponent()) - after.stones(mover.opponent())).len();
            let [across, along] = vertex.heights(size).map(|height| height.min(5));
            let rank =
                |sets: &[Bits<W>]| sets.iter().rposition(|it| it.has(point)).map_or(0, |it| it + 1);
            let local = [
                6 * across.min(along) + across.max(along),
                6 * (string.len() - 1).min(3) + (after.liberties(string).len() - 1).min(5),
                4 * rank(&aims.strings[0])
                    + rank(&aims.strings[1])
                    + 16 * usize::from(board.ko.is_some()),
                4 * (3 * rank(&aims.eyes[0]) + rank(&aims.eyes[1]))
                    + 2 * rank(&aims.links[..1])
                    + rank(&aims.links[1..]),
                if after.ko.is_some() { 4 } else { captured.min(3) },
            ];
            let mut facts = [0; FACTS];
            let levels = local.into_iter().chain(outlook.facts(point));
            facts.iter_mut().zip(levels).for_each(|(fact, level)| *fact = level as u8);
            scene.candidates.push(Candidate { vertex, facts });
        }
        scene
    }

    pub(super) fn size(&self) -> usize {
        self.width + 1 - SPAN
    }

    fn cell(&self, vertex: Vertex) -> usize {
        (usize::from(vertex.row) + SPAN / 2) * self.width + usize::from(vertex.column) + SPAN / 2
    }

    fn fill<const W: usize>(&mut self, points: Bits<W>, kind: u8) {
        for vertex in points.vertices() {
            let cell = self.cell(vertex);
            self.cells[cell] = kind;
        }
    }

    fn paint<const W: usize>(&mut self, analysis: &Analysis<W>) {
        let (empty, short) = (analysis.survey.board.empty(), analysis.survey.short);
        self.fill(empty, FIRST_EMPTY);
        for group in &analysis.groups {
            let theirs = u8::from(group.side != analysis.mover);
            let first = FIRST_STONE + theirs * STONE_KINDS;
            self.fill(group.zone.room & empty, FIRST_EMPTY + 1 + theirs);
            if group.dead {
                self.fill(group.stones, first);
            } else if group.in_danger {
                self.fill(group.stones, first + 1 + u8::from(!group.stones.meets(short[0])));
            } else {
                let weak = first + 3 + u8::from(group.degree > 0.55) + u8::from(group.degree > 0.9);
                self.fill(group.stones, weak + 6);
                self.fill(group.stones & short[2], weak + 3);
                self.fill(group.stones & (short[0] | short[1]), weak);
            }
        }
    }

    /// The network's inputs for a move, under one of the board's eight symmetries.
    #[inline]
    pub(super) fn inputs(&self, candidate: &Candidate, symmetry: usize) -> [u16; ACTIVE] {
        let flips = [1, 2].map(|bit| if symmetry & bit == 0 { 1 } else { -1 });
        let transposed = symmetry & 4 != 0;
        let mut steps = [flips[0], flips[1] * self.width as i32];
        steps.rotate_left(usize::from(transposed));
        let (mut inputs, centre) = ([0; ACTIVE], self.cell(candidate.vertex) as i32);
        let (window, rest) = inputs.split_at_mut(WINDOW.len());
        for (at, (input, (x, y))) in window.iter_mut().zip(WINDOW).enumerate() {
            let kind = self.cells[(centre + x * steps[0] + y * steps[1]) as usize];
            *input = (at * CELL_KINDS) as u16 + u16::from(kind);
        }
        let (recent, facts) = rest.split_at_mut(2);
        let mut first = WINDOW.len() * CELL_KINDS;
        for (input, earlier) in recent.iter_mut().zip(self.recent) {
            let place = earlier.and_then(|earlier| {
                let mut offset = [
                    flips[0] * (i32::from(earlier.column) - i32::from(candidate.vertex.column)),
                    flips[1] * (i32::from(earlier.row) - i32::from(candidate.vertex.row)),
                ];
                offset.rotate_left(usize::from(transposed));
                let [x, y] =
                    offset.map(|it| usize::try_from(it + RADIUS).ok().filter(|&it| it < SPAN));
                Some(1 + y? * SPAN + x?)
            });
            *input = (first + place.unwrap_or(0)) as u16;
            first += RECENT_PLACES;
        }
        for (input, level) in facts.iter_mut().zip(candidate.facts) {
            *input = first as u16 + u16::from(level);
            first += FACT_LEVELS;
        }
        inputs
    }

    /// The moves from the most interesting down, each with its surprise: the logarithm of how
    /// many times less often than the first such a move is played.
    pub(super) fn ranked(&self, network: &Net) -> Vec<(Vertex, f32)> {
        let output = |it: &Candidate| network.output(&network.hidden(&self.inputs(it, 0)));
        self.ranked_by(output)
    }

    /// Gives the [ranked](Self::ranked) moves, with `output` in place of the network.
    #[inline]
    pub(super) fn ranked_by(&self, output: impl Fn(&Candidate) -> f32) -> Vec<(Vertex, f32)> {
        let mut ranked: Vec<(Vertex, f32)> =
            self.candidates.iter().map(|it| (it.vertex, output(it))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = ranked.first().map_or(0.0, |it| it.1);
        ranked.iter_mut().for_each(|it| it.1 = best - it.1);
        ranked
    }
}

/// Ranks the moves anew: the more is at stake in a fight, the less surprising is the likeliest
/// move that decides it.
pub(super) fn by_urgency<const W: usize>(
    mut ranked: Vec<(Vertex, f32)>,
    analysis: &Analysis<W>,
    urgency: f32,
) -> Vec<(Vertex, f32)> {
    for (deciding, stake) in analysis.stakes() {
        if let Some((_, surprise)) =
            ranked.iter_mut().find(|it| deciding.has(Bits::<W>::point(it.0)))
        {
            *surprise /= 1.0 + urgency * stake;
        }
    }
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

/// The mover's moves that decide an unsettled goal: first their own goals, then the opponent's.
pub(super) struct Aims<const W: usize> {
    /// Saving and capturing one stone, two or three, and more.
    pub(super) strings: [[Bits<W>; 3]; 2],
    /// Connecting and cutting.
    pub(super) links: [Bits<W>; 2],
    /// Making and killing an eye, and a life base.
    pub(super) eyes: [[Bits<W>; 2]; 2],
}

impl<const W: usize> Aims<W> {
    pub(super) fn new(analysis: &Analysis<W>) -> Self {
        let none = Bits::EMPTY;
        let mut aims = Self { strings: [[none; 3]; 2], links: [none; 2], eyes: [[none; 2]; 2] };
        let moves = |owner, reading: &Reading<W>| match owner == analysis.mover {
            true => (0, reading.achieving),
            false => (1, reading.preventing),
        };
        for (string, reading) in analysis.survey.strings.iter().zip(&analysis.safety) {
            if reading.status == Status::Unsettled {
                let (whose, points) = moves(string.side, reading);
                aims.strings[whose][(string.stones.len() / 2).min(2)] |= points;
            }
        }
        for link in &analysis.links {
            let (whose, points) = moves(analysis.groups[link.groups[0]].side, &link.reading);
            aims.links[whose] |= points;
        }
        for fight in &analysis.eye_fights {
            let (whose, points) = moves(analysis.groups[fight.group].side, &fight.reading);
            aims.eyes[whose][fight.wanted - 1] |= points;
        }
        aims
    }

    /// The moves that decide the fate of a string or of a life base.
    pub(super) fn urgent(&self) -> Bits<W> {
        self.strings.as_flattened().iter().copied().chain(self.eyes.map(|it| it[1])).collect()
    }
}
