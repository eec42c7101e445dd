//! Positions from self-play, labelled for training.

use cozy_chess::Board;
use joust_core::{Generator, Invalid, Limit, Observer, Request, Seed, study};
use joust_search::alphabeta::{Cuts, Open, OpenEnded, Search, Table};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::fit::expectation;
use crate::engine::REDUCTION;
use crate::engine::domain::{Evaluator, PAWN};
use crate::engine::weights::Weights;
use crate::{Move, Position};

/// Small enough to stay in the cache.
const TABLE_BYTES: usize = 1 << 17;

/// How much of a label comes from later in the game, against the search of its own position.
const HINDSIGHT: f32 = 0.93;

/// A game ends when a search sees this lead, or after this many plies.
const HOPELESS: i32 = 9 * PAWN;
const LONGEST: usize = 240;

/// A position from a game.
pub(in crate::engine) struct Example {
    pub(in crate::engine) board: Board,
    /// The value by search.
    pub(in crate::engine) value: i32,
    /// The mover's expected score.
    pub(super) label: f32,
    /// Whether the search parried no check and took nothing, so that the evaluation should hold.
    pub(super) is_quiet: bool,
}

/// How games are played.
#[derive(Clone, Copy)]
pub(in crate::engine) struct SelfPlay<'a> {
    pub(in crate::engine) weights: &'a Weights,
    pub(in crate::engine) nodes: u64,
    pub(in crate::engine) threads: usize,
}

impl SelfPlay<'_> {
    pub(in crate::engine) fn games(
        self,
        task: &str,
        count: u32,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Example>>, Invalid> {
        let seeds: Vec<Seed> = (0..count.into()).map(|number| seed.numbered(number)).collect();
        let games = study::trials(task, &seeds, self.threads, observer, |&seed| self.game(seed));
        games.into_iter().collect()
    }

    fn game(self, seed: Seed) -> Result<Vec<Example>, Invalid> {
        let (mut table, cuts) = (Table::new(TABLE_BYTES)?, Cuts::none().with_null_move(REDUCTION));
        let (evaluator, request) =
            (Evaluator(self.weights), Request::new(Limit::nodes(self.nodes)));
        let (mut position, mut examples) = (opening(&mut seed.generator()), Vec::new());
        // The score of the side that would move next.
        let mut later = loop {
            if position.repetitions >= 2 || evaluator.is_drawn(&position.board) {
                break 0.5;
            }
            let search = Search::new(Open::new(evaluator), &mut table, &cuts, &request);
            let (best, found) = evaluator.think(search, &position);
            let goes_on = found.value.abs() < HOPELESS && examples.len() < LONGEST;
            let Some(best) = best.filter(|_| goes_on) else {
                break expectation(found.value as f32);
            };
            let board = position.board.clone();
            advance(&mut position, best);
            let is_quiet = board.checkers().is_empty()
                && best.promotion.is_none()
                && board.occupied().len() == position.board.occupied().len();
            examples.push(Example { board, value: found.value, label: 0.0, is_quiet });
        };
        // As in TD(λ).
        for example in examples.iter_mut().rev() {
            let own = expectation(example.value as f32);
            example.label = own + HINDSIGHT * (1.0 - later - own);
            later = example.label;
        }
        Ok(examples)
    }
}

/// A few random moves, in one game of four from a start of Chess960.
fn opening(generator: &mut Generator) -> Position {
    let mut position = Position::new(if generator.random_ratio(1, 4) {
        Board::chess960_startpos(generator.random_range(0..960))
    } else {
        Board::startpos()
    });
    for _ in 0..generator.random_range(4..10_u32) {
        if let Some(&mv) = position.moves().choose(generator) {
            advance(&mut position, mv);
        }
    }
    position
}

fn advance(position: &mut Position, mv: Move) {
    position.play(mv).expect("the move came from the list of legal ones");
}
