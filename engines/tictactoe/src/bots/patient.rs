//! Minimax with the end-depth rule, which leaves the opponent time to go wrong.

use std::sync::Arc;

use joust_core::{Bot, BotSpec, Briefing, Decision, Generator, Request, Seed, Thought};

use crate::solution::Solution;
use crate::{Cell, Position, TicTacToe};

pub(crate) fn spec() -> BotSpec<TicTacToe> {
    let about = "Plays for the fastest win or the slowest loss, and breaks ties at random";
    BotSpec::new("patient", about, |game: &TicTacToe, _| {
        Ok(Patient { solution: game.solution()?, generator: Seed::default().generator() })
    })
    .randomised()
}

struct Patient {
    solution: Arc<Solution>,
    generator: Generator,
}

impl Bot<TicTacToe> for Patient {
    fn new_game(&mut self, briefing: &Briefing) {
        self.generator = briefing.seed.generator();
    }

    fn choose(&mut self, position: &Position, _: &Request) -> Decision<Cell> {
        let moves = position.moves();
        let thought = Thought {
            nodes: Some(moves.size().into()),
            depth: Some(moves.size()),
            score: Some(self.solution.value(position).score()),
            confidence: Some(1.0),
        };
        Decision {
            choice: self.solution.best_of(position, moves).pick(&mut self.generator),
            thought,
        }
    }
}
