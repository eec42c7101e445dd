//! From games to what the networks see.

use crate::bits::{Bits, NARROW, NARROW_SIZE, WIDE};
use crate::board::Board;
use crate::gogol::Style;
use crate::gogol::analysis::Analysis;
use crate::gogol::interest::Scene;
use crate::gogol::prospects::{self, Case};
use crate::gogol::search::Holdings;
use crate::state::State;
use crate::tactics::Reader;
use crate::vertex::{Move, Vertex};

/// What one game teaches.
pub(super) struct Lesson {
    pub(super) end: State,
    /// For each turn, the moves to learn with their weights, from the best down.
    pub(super) choices: Vec<Vec<(Vertex, f32)>>,
    /// For each turn, whose the points were going to be. The last holds for the turns after it.
    pub(super) holdings: Vec<Holdings>,
}

/// The groups of a position, each with the share of its stones that its side held in the end.
pub(super) type GroupSample = (Vec<Case>, Vec<f32>);

pub(super) struct MoveSample {
    pub(super) scene: Scene,
    /// Indices of the scene's candidates with their weights, from the best down. Never empty.
    pub(super) shares: Vec<(usize, f32)>,
}

/// Calls `visit` with each position of a game and the move played there.
pub(super) fn each_move(end: &State, mut visit: impl FnMut(&State, Move)) {
    let mut state = end.restarted();
    for &mv in &end.moves {
        visit(&state, mv);
        state.play(mv).expect("the game has been played before");
    }
}

impl Lesson {
    pub(super) fn groups(&self) -> Vec<GroupSample> {
        match self.end.rules.size {
            ..=NARROW_SIZE => self.groups_on::<NARROW>(),
            _ => self.groups_on::<WIDE>(),
        }
    }

    pub(super) fn moves(&self, network: &prospects::Net) -> Vec<MoveSample> {
        match self.end.rules.size {
            ..=NARROW_SIZE => self.moves_on::<NARROW>(network),
            _ => self.moves_on::<WIDE>(network),
        }
    }

    fn groups_on<const W: usize>(&self) -> Vec<GroupSample> {
        let style = Style::default();
        let (mut samples, mut reader) = (Vec::new(), Reader::<W>::new(style.proof_nodes));
        // Neighbouring positions say much the same. An odd stride sees both sides to move.
        let stride = (self.end.rules.size / 3) | 1;
        each_move(&self.end, |state, _| {
            let turn = state.moves.len();
            let holdings = self.holdings.get(turn).or(self.holdings.last());
            let Some(holdings) = holdings.filter(|_| turn % stride == 0) else { return };
            let board: Board<W> = state.now.board.resized();
            let analysis = Analysis::tactical(&board, state.now.mover, &mut reader, &style);
            let cases = analysis.cases();
            let kept = cases.iter().map(|case| &analysis.groups[case.group]).map(|group| {
                let own = holdings.iter().filter(|it| group.stones.has(Bits::<W>::point(it.0)));
                own.map(|it| it.1[group.side.index()]).sum::<f32>() / group.stones.len() as f32
            });
            let kept = kept.collect();
            samples.push((cases, kept));
        });
        samples
    }

    fn moves_on<const W: usize>(&self, network: &prospects::Net) -> Vec<MoveSample> {
        let style = Style::default();
        let (mut samples, mut reader) = (Vec::new(), Reader::<W>::new(style.proof_nodes));
        each_move(&self.end, |state, _| {
            let choices = &self.choices[state.moves.len()];
            if choices.is_empty() {
                return;
            }
            let board: Board<W> = state.now.board.resized();
            let analysis = Analysis::new(&board, state.now.mover, &mut reader, &style, network);
            let scene = Scene::new(&analysis, &board, state.recent());
            let index = |&(vertex, weight): &(Vertex, f32)| {
                Some((scene.candidates.iter().position(|it| it.vertex == vertex)?, weight))
            };
            let shares: Vec<_> = choices.iter().filter_map(index).collect();
            if !shares.is_empty() {
                samples.push(MoveSample { scene, shares });
            }
        });
        samples
    }
}
