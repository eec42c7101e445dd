//! The built-in players.

use joust_core::{Bot, BotSpec, Decision, Request, Thought};

use crate::board::{Board, squares};
use crate::{Move, Othello, Position};

pub(crate) fn full_width() -> BotSpec<Othello> {
    BotSpec::new("full-width", "Alpha-beta on mobility and corners", |_, _| Ok(FullWidth))
}

struct FullWidth;

fn value(board: Board, depth: u32, mut alpha: i32, beta: i32, nodes: &mut u64) -> i32 {
    *nodes += 1;
    if board.is_over() {
        return 100 * board.final_margin();
    }
    if board.moves() == 0 {
        return -value(board.passed(), depth, -beta, -alpha, nodes);
    }
    if depth == 0 || board.empties() == 0 {
        let worth = |it: Board| {
            it.moves().count_ones() + 8 * (it.mover & 0x8100_0000_0000_0081).count_ones()
        };
        return worth(board) as i32 - worth(board.passed()) as i32;
    }
    for square in squares(board.moves()) {
        alpha = alpha.max(-value(board.play(square), depth - 1, -beta, -alpha, nodes));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

impl Bot<Othello> for FullWidth {
    fn choose(&mut self, seen: &Position, request: &Request) -> Decision<Move> {
        let (mut nodes, mut best, mut reached) = (0, None, 0);
        while reached < request.limit.depth.unwrap_or(5)
            && 4 * nodes <= request.limit.nodes.unwrap_or(100_000)
        {
            best = squares(seen.board.moves())
                .min_by_key(|&it| value(seen.board.play(it), reached, -9999, 9999, &mut nodes));
            reached += 1;
        }
        let thought = Thought { nodes: Some(nodes), depth: Some(reached), ..Thought::default() };
        Decision { choice: Some(Move(best)), thought }
    }
}
