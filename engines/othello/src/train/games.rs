//! Positions labelled for training, from self-play and from records.

use std::sync::atomic::{AtomicU64, Ordering};

use joust_core::{Generator, Invalid, Limit, Observer, Request, Seed};
use joust_search::alphabeta::{
    Calibration, Cuts, Finding, Goal, Sampling, Scatter, Search, Table, calibrate,
};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::board::{Board, random_square};
use crate::domain::{discs, with_domain};
use crate::eval::{Named, Weights};

/// Small enough to stay in the cache.
const TABLE_BYTES: usize = 1 << 19;

/// How much of a label comes from later in the game, against the search of its own position.
const HINDSIGHT: f32 = 0.7;

/// A position in which the mover has a move, and its estimated final margin in discs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Example {
    pub(crate) board: Board,
    pub(crate) label: f32,
}

/// How games are played for training.
#[derive(Clone, Copy)]
pub(crate) struct Method<'a> {
    pub(crate) weights: &'a Weights,
    pub(crate) cuts: &'a Cuts,
    pub(crate) depth: u32,
    /// From this many empty squares on, positions are solved.
    pub(crate) exact: u32,
}

impl Method<'_> {
    /// Games of self-play. Random moves show the evaluation the bad lines that a search is full of.
    pub(crate) fn self_play(
        self,
        games: usize,
        seed: Seed,
        task: &str,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Example>>, Invalid> {
        self.each_game(games, task, observer, |player, number| {
            player.game(&[], &mut seed.numbered(number as u64).generator())
        })
    }

    /// Games that follow the records' boards until they can be solved.
    pub(crate) fn replay(
        self,
        records: &[Vec<Board>],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Example>>, Invalid> {
        self.each_game(records.len(), "records", observer, |player, number| {
            player.game(&records[number], &mut Seed(number as u64).generator())
        })
    }

    fn each_game(
        self,
        games: usize,
        task: &str,
        observer: &dyn Observer,
        play: impl Fn(&mut Player, usize) -> Vec<Example> + Sync,
    ) -> Result<Vec<Vec<Example>>, Invalid> {
        let done = AtomicU64::new(0);
        let player = || Ok(Player { method: self, table: Table::new(TABLE_BYTES)? });
        let game = |player: &mut Result<Player, Invalid>, number| {
            let examples = play(player.as_mut().map_err(|error| error.clone())?, number);
            observer.progress(task, done.fetch_add(1, Ordering::Relaxed) + 1, games as u64);
            Ok(examples)
        };
        (0..games).into_par_iter().map_init(player, game).collect()
    }
}

/// Calibrates an evaluation on positions from its own games.
pub(crate) fn calibrate_by_self_play(
    evaluation: &Named,
    sampling: Sampling,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<(Calibration, Vec<Scatter>), Invalid> {
    let (weights, seed) = (&evaluation.weights, seed.labelled("calibration"));
    let method = Method { weights, cuts: &Cuts::none(), depth: 4, exact: 8 };
    let games = method.self_play(2 * sampling.positions, seed, "self-play", observer)?;
    let mut boards: Vec<Board> = games.iter().flatten().map(|example| example.board).collect();
    // The first few positions recur in game after game, and would make the fits look too good.
    boards.sort_unstable();
    boards.dedup();
    boards.shuffle(&mut seed.generator());
    with_domain!(weights, domain => calibrate(domain, &evaluation.name, &boards, sampling, observer))
}

struct Player<'a> {
    method: Method<'a>,
    table: Table,
}

/// One move of a training game.
struct Ply {
    board: Board,
    /// Whether the first player of the game moved.
    first: bool,
    /// The value by search, or `None` for a move from a record.
    value: Option<f32>,
    /// Whether the rest of the game says nothing more: the value is exact, or the move was random.
    settled: bool,
}

impl Player<'_> {
    fn game(&mut self, record: &[Board], generator: &mut Generator) -> Vec<Example> {
        self.table.clear();
        let random_until = if record.is_empty() { generator.random_range(48..58) } else { 64 };
        let mut recorded = record.iter().copied();
        let (mut board, mut first) = (recorded.next().unwrap_or(Board::START), true);
        let mut plies = Vec::new();
        while !board.is_over() {
            let solved = board.empties() <= self.method.exact;
            board = match (recorded.next(), board.moves()) {
                (_, 0) => board.passed(),
                (Some(next), _) if !solved => {
                    plies.push(Ply { board, first, value: None, settled: false });
                    next
                }
                (_, moves) => {
                    recorded = [].iter().copied();
                    let found = self.search(board, solved);
                    let value = discs(found.value) as f32;
                    // The leader errs more often, which keeps games close.
                    let chance = if value > 6.0 {
                        0.25
                    } else if solved {
                        0.15
                    } else {
                        0.07
                    };
                    let stray = board.empties() > random_until || generator.random_bool(chance);
                    let square = found
                        .best
                        .filter(|_| !stray)
                        .unwrap_or_else(|| random_square(moves, generator));
                    plies.push(Ply {
                        board,
                        first,
                        value: Some(value),
                        settled: solved || Some(square) != found.best,
                    });
                    board.play(square)
                }
            };
            first = !first;
        }
        label(&plies, (if first { board } else { board.passed() }).final_margin() as f32)
    }

    fn search(&mut self, board: Board, solved: bool) -> Finding {
        let request =
            Request::new(if solved { Limit::default() } else { Limit::depth(self.method.depth) });
        with_domain!(self.method.weights, domain => {
            let search = Search::new(domain, &mut self.table, self.method.cuts, &request);
            if solved { search.solve(&board, Goal { sign_only: false, confidence: 1.0 }) } else { search.think(&board) }
        })
    }
}

/// Works back from the first player's final margin, as in TD(λ).
fn label(plies: &[Ply], mut later: f32) -> Vec<Example> {
    let example = |ply: &Ply| {
        let sign = if ply.first { 1.0 } else { -1.0 };
        let label = match ply.value {
            Some(value) if ply.settled => value,
            Some(value) => value + HINDSIGHT * (sign * later - value),
            None => sign * later,
        };
        later = sign * label;
        Example { board: ply.board, label }
    };
    plies.iter().rev().map(example).collect()
}
