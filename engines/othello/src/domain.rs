//! Othello as the game-independent search sees it.

use joust_search::alphabeta::{Domain, Scratch};

use crate::board::Board;
use crate::eval::patterns::Indices;
use crate::eval::{DISC, Weights};
use crate::finish::{Finisher, ceiling, potential_mobility, weighted_mobility};
use crate::kernel::Kernel;

/// Final margins are even, so a step of the search's result is two discs.
pub(crate) const DISCS_PER_STEP: i32 = 2;

/// The rules and the evaluation, on one kernel.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a, K> {
    pub(crate) kernel: K,
    pub(crate) weights: &'a Weights,
}

/// Evaluates an expression with `$domain` bound to an [`Evaluator`] on the kernel in use.
macro_rules! with_domain {
    ($weights:expr, $domain:ident => $body:expr) => {
        $crate::kernel::with_kernel!(kernel => {
            let $domain = $crate::domain::Evaluator { kernel, weights: $weights };
            $body
        })
    };
}
pub(crate) use with_domain;

/// A value of the search in discs.
pub(crate) fn discs(value: i32) -> f64 {
    f64::from(value) / f64::from(DISC)
}

impl<K: Kernel> Domain for Evaluator<'_, K> {
    type Position = Board;
    type Features = Indices;

    const STEP: i32 = DISCS_PER_STEP * DISC;
    const MAX_RESULT: i32 = 64 / DISCS_PER_STEP;
    const FINISH: u32 = 9;
    const FINISH_IF_CLEAR: u32 = 14;

    #[inline(always)]
    fn moves(self, board: &Board) -> u64 {
        self.kernel.moves(*board)
    }

    #[inline(always)]
    fn play(self, board: &Board, square: u8) -> Board {
        board.with(square, self.kernel.flips(*board, square))
    }

    #[inline(always)]
    fn pass(self, board: &Board) -> Option<Board> {
        (self.kernel.moves(board.passed()) != 0).then_some(board.passed())
    }

    #[inline(always)]
    fn result(self, board: &Board) -> i32 {
        board.final_margin() / DISCS_PER_STEP
    }

    #[inline(always)]
    fn remaining(self, board: &Board) -> u32 {
        board.empties()
    }

    #[inline(always)]
    fn key(self, board: &Board) -> u64 {
        board.key()
    }

    #[inline(always)]
    fn features(self, board: &Board) -> Indices {
        Indices::of(*board)
    }

    #[inline(always)]
    fn advance(self, indices: &Indices, before: &Board, after: &Board) -> Indices {
        indices.advance(*before, *after)
    }

    #[inline(always)]
    fn evaluate(self, board: &Board, indices: &Indices) -> i32 {
        let (moves, replies) = (self.kernel.moves(*board), self.kernel.moves(board.passed()));
        if moves == 0 {
            return self.evaluate_blocked(*board, replies);
        }
        self.weights.value(*board, indices, moves, replies)
    }

    #[inline(always)]
    fn finish(self, board: &Board, beta: i32, nodes: &mut u64) -> i32 {
        self.finish_with(board, beta, nodes, &mut [0; _])
    }

    #[inline(always)]
    fn finish_with(self, board: &Board, beta: i32, nodes: &mut u64, recent: &mut Scratch) -> i32 {
        let mut finisher = Finisher { kernel: self.kernel, nodes: 0, recent };
        let margin = finisher.solve(*board, DISCS_PER_STEP * beta);
        *nodes += finisher.nodes;
        margin / DISCS_PER_STEP
    }

    fn solve_cost(self, empties: u32) -> u64 {
        (0..empties).fold(1.0, |cost, _| cost * 2.1) as u64
    }

    #[inline(always)]
    fn ceiling(self, board: &Board, beta: i32) -> i32 {
        ceiling(*board, DISCS_PER_STEP * beta) / DISCS_PER_STEP
    }

    #[inline(always)]
    fn freedom(self, board: &Board) -> i32 {
        (8 * weighted_mobility(self.kernel.moves(*board)) + potential_mobility(*board)) as i32
            * DISC
            / 4
    }

    /// The discs on the edges, and those diagonally next to an empty corner.
    #[inline(always)]
    fn risks(self, board: &Board) -> [f32; 2] {
        const EDGES: u64 = 0xff81_8181_8181_81ff;
        let empty = board.empty();
        let exposed = (empty & 1) << 9
            | (empty & 1 << 7) << 7
            | (empty & 1 << 56) >> 7
            | (empty & 1 << 63) >> 9;
        [EDGES, exposed].map(|squares| (squares & !empty).count_ones() as f32)
    }

    #[inline(always)]
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R {
        self.kernel.accelerated(work)
    }

    #[inline(always)]
    fn prefetch<T>(self, data: &T) {
        self.kernel.prefetch(data);
    }
}

impl<K: Kernel> Evaluator<'_, K> {
    /// The value for a mover who has no move. Training sees no such position.
    #[cold]
    fn evaluate_blocked(self, board: Board, replies: u64) -> i32 {
        if replies == 0 {
            return board.final_margin() * DISC;
        }
        -self.weights.value(board.passed(), &Indices::of(board.passed()), replies, 0)
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Limit, Options, Request, Seed};
    use joust_search::alphabeta::{Cuts, Finding, Goal, Search, Table};

    use super::*;
    use crate::board::{random_game, squares};
    use crate::kernel::Portable;
    use crate::{eval, setup};

    fn minimax(board: Board, depth: u32, weights: &Weights) -> i32 {
        let domain = Evaluator { kernel: Portable, weights };
        if board.is_over() {
            board.final_margin() * DISC
        } else if board.moves() == 0 {
            -minimax(board.passed(), depth, weights)
        } else if depth == 0 {
            domain.evaluate(&board, &domain.features(&board))
        } else {
            let values = squares(board.moves())
                .map(|square| -minimax(board.play(square), depth - 1, weights));
            values.max().unwrap()
        }
    }

    fn think(
        domain: impl Domain<Position = Board>,
        board: Board,
        cuts: &Cuts,
        limit: Limit,
    ) -> Finding {
        Search::new(domain, &mut Table::new(1 << 18).unwrap(), cuts, &Request::new(limit))
            .think(&board)
    }

    #[test]
    fn alpha_beta_equals_plain_minimax() {
        let weights = &eval::load(None).unwrap().weights;
        for (number, board) in (0..3).flat_map(|seed| random_game(Seed(seed))).enumerate() {
            let depth = 1 + number as u32 % 4;
            let found = with_domain!(weights, domain => think(domain, board, &Cuts::none(), Limit::depth(depth)));
            assert_eq!(found.value, minimax(board, depth, weights), "{board:?} at depth {depth}");
        }
    }

    #[test]
    fn the_solver_equals_plain_minimax() {
        let weights = &eval::load(None).unwrap().weights;
        let (cuts, request) = (Cuts::none(), Request::new(Limit::default()));
        let mut table = Table::new(1 << 16).unwrap();
        for board in
            (0..40).flat_map(|seed| random_game(Seed(seed))).filter(|it| it.empties() <= 10)
        {
            let exact = minimax(board, 60, weights);
            with_domain!(weights, domain => {
                let goal = Goal { sign_only: false, confidence: 1.0 };
                assert_eq!(Search::new(domain, &mut table, &cuts, &request).solve(&board, goal).value, exact);
                // On either side of the result, only the result itself is a true bound.
                let result = exact / (DISCS_PER_STEP * DISC);
                for beta in [result, result + 1] {
                    assert_eq!(domain.finish(&board, beta, &mut 0), result, "{board:?} against {beta}");
                }
            });
        }
    }

    #[test]
    fn the_finisher_agrees_with_the_solver_whatever_it_remembers() {
        let weights = &eval::load(None).unwrap().weights;
        let (cuts, mut recent) = (Cuts::none(), [0; _]);
        let games = (0..20).flat_map(|seed| random_game(Seed(seed)));
        for board in games.filter(|it| (11..=14).contains(&it.empties())) {
            with_domain!(weights, domain => {
                let result = think(domain, board, &cuts, Limit::depth(60)).value / (DISCS_PER_STEP * DISC);
                for beta in [result - 3, result + 1, result, result + 4, result + 1] {
                    let bound = domain.finish_with(&board, beta, &mut 0, &mut recent);
                    let allowed = if result >= beta { beta..=result } else { result..=beta - 1 };
                    assert!(allowed.contains(&bound), "{board:?} against {beta}: {bound}");
                }
            });
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn searches_the_portable_kernels_nodes(kernel: impl Kernel) {
        let evaluation = eval::load(None).unwrap();
        let options = Options::default().resolve(&[setup::calibration_option()]).unwrap();
        let calibration = setup::calibration(&options, &evaluation).unwrap();
        let cuts = setup::tool_cuts(&calibration).with_endcut(&calibration, 3).unwrap();
        let (weights, limit) = (&evaluation.weights, Limit::nodes(30_000));
        for board in random_game(Seed(1)) {
            let portable = think(Evaluator { kernel: Portable, weights }, board, &cuts, limit);
            assert_eq!(think(Evaluator { kernel, weights }, board, &cuts, limit), portable);
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[ignore = "needs a CPU with AVX2"]
    fn the_avx2_kernel_searches_the_same_nodes() {
        let kernel = crate::kernel::Avx2::detect().expect("this CPU has AVX2");
        searches_the_portable_kernels_nodes(kernel);
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[ignore = "needs a CPU with AVX-512"]
    fn the_avx512_kernel_searches_the_same_nodes() {
        let kernel = crate::kernel::Avx512::detect().expect("this CPU has AVX-512");
        searches_the_portable_kernels_nodes(kernel);
    }

    #[test]
    fn the_evaluation_is_incremental_and_symmetric() {
        let domain = Evaluator { kernel: Portable, weights: &eval::load(None).unwrap().weights };
        let value = |board: Board| domain.evaluate(&board, &domain.features(&board));
        for game in (0..20).map(|seed| random_game(Seed(seed))) {
            for [before, after] in game.array_windows() {
                assert_eq!(
                    domain.advance(&domain.features(before), before, after),
                    domain.features(after)
                );
                assert!(after.symmetries().all(|image| value(image) == value(*after)), "{after:?}");
            }
        }
    }
}
