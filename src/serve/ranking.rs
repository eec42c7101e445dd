//! Several moves with their scores, from a bot that gives only one: it is asked for the reply to each.

use std::sync::Arc;

use joust_core::erased::Board;
use joust_core::{Clock, Effort, Invalid, Limit, Score, Thought, Turn};

use super::Served;

/// The limit for one of so many searches, each a ply further on.
fn share(limit: Limit, searches: u32) -> Limit {
    let part = |clock: Clock| Clock {
        remaining: clock.remaining / searches,
        increment: clock.increment / searches,
        ..clock
    };
    Limit {
        depth: limit.depth.map(|depth| depth.max(2) - 1),
        nodes: limit.nodes.map(|nodes| nodes.div_ceil(searches.into())),
        move_time: limit.move_time.map(|time| time / searches),
        clock: limit.clock.map(part),
    }
}

/// The opponent's score after a move, as the mover's before it.
fn reversed(score: Score) -> Score {
    match score {
        Score::Value(value) => Score::Value(0.0 - value),
        Score::Mate(moves @ 1..) => Score::Mate(-moves),
        Score::Mate(moves) => Score::Mate(1_i32.saturating_sub(moves)),
    }
}

/// Higher is better. A move without a score counts as level.
fn merit(thought: &Thought) -> (i8, f64) {
    match thought.score.unwrap_or(Score::Value(0.0)) {
        Score::Value(value) => (0, value),
        Score::Mate(moves) => (if moves > 0 { 1 } else { -1 }, -f64::from(moves)),
    }
}

impl Served<'_> {
    /// These legal moves, the best first. Together they take what one move may.
    pub(super) fn rank(
        &mut self,
        moves: Vec<String>,
        asked: Limit,
    ) -> Result<Vec<(String, Thought)>, Invalid> {
        let Turn::Seat(seat) = self.board()?.turn() else { return Ok(Vec::new()) };
        let (rules, limit) =
            (Arc::clone(&self.rules), share(self.limit_with(asked), moves.len().max(1) as u32));
        let mut ranked = Vec::new();
        for mv in moves {
            let (mut board, mut next) = (rules.open(&self.game)?, Some(mv.clone()));
            while let Some(text) = next {
                board
                    .play(&text, Effort::Unknown)
                    .map_err(|error| Invalid::new(error.to_string()))?;
                next = board.forced_move().filter(|_| matches!(board.turn(), Turn::Seat(_)));
            }
            ranked.push((mv, self.assess(&*board, seat, limit)?));
        }
        ranked.sort_by(|(_, one), (_, other)| {
            let (one, other) = (merit(one), merit(other));
            other.0.cmp(&one.0).then(other.1.total_cmp(&one.1))
        });
        Ok(ranked)
    }

    /// The position after a seat's move, from that seat's side.
    fn assess(&mut self, board: &dyn Board, seat: usize, limit: Limit) -> Result<Thought, Invalid> {
        let seats = self.rules.info().seats;
        let (thought, side) = match board.turn() {
            Turn::Seat(next) => (self.think_on(board, limit)?.thought, seats[next]),
            Turn::Over(outcome) => {
                // A margin in another unit is no score, so such a win counts as a mate.
                let score_unit = self.rules.score_scale().map(|scale| scale.unit);
                let is_score = score_unit.is_none() || score_unit == self.rules.info().margin_unit;
                let margin = if is_score { outcome.margin } else { None };
                let score = match (margin, outcome.winner) {
                    (Some(margin), _) => Score::Value(margin.abs()),
                    (None, Some(_)) => Score::Mate(1),
                    (None, None) => Score::Value(0.0),
                };
                (
                    Thought { score: Some(score), ..Thought::default() },
                    outcome.winner.unwrap_or(seats[seat]),
                )
            }
        };
        Ok(Thought {
            score: thought
                .score
                .map(|score| if side == seats[seat] { score } else { reversed(score) }),
            depth: Some(thought.depth.unwrap_or(0).saturating_add(1)),
            ..thought
        })
    }
}
