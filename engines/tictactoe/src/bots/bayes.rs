//! The player that learns its opponent.

use std::sync::Arc;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Effort, Generator, Memory, OptionSpec, Request, Review,
    Score, Seed, Thought,
};

use crate::board::Cells;
use crate::model::{Belief, Model, Observation, beliefs};
use crate::response::{Freedom, Plan, Responder};
use crate::{Cell, Position, TicTacToe};

/// A change in the probability of a tendency that calls for a new plan within a game.
const SURPRISE: f64 = 0.2;

pub(crate) fn spec() -> BotSpec<TicTacToe> {
    let about = "Learns each opponent in a Bayesian network, and plays on its weaknesses";
    BotSpec::new("bayes", about, |game: &TicTacToe, options| {
        let model = Model::new();
        Ok(Bayes {
            responder: game.responder(match options.text("mode") {
                "paper" => Freedom::SameEndDepth,
                _ => Freedom::SameOutcome,
            })?,
            fade: 1.0 - 1.0 / options.real("window"),
            generator: Seed::default().generator(),
            seat: 0,
            belief: model.belief(),
            model,
            left: None,
            plan: None,
        })
    })
    .options([
        OptionSpec::choice(
            "mode",
            "best-response",
            &["best-response", "paper"],
            "Choose among all moves that keep the result, or only among `patient`'s ties",
        ),
        OptionSpec::real(
            "window",
            200.0,
            1.0..=f64::INFINITY,
            "About how many recent games it remembers; inf for all",
        ),
    ])
    .randomised()
    .learns(beliefs)
}

struct Bayes {
    responder: Arc<Responder>,
    fade: f64,
    generator: Generator,
    seat: usize,
    model: Model,
    /// The opponent's tendency, given its moves in this game.
    belief: Belief,
    /// The position after our last move.
    left: Option<Position>,
    /// The plan for this game, and the belief that it rests on.
    plan: Option<(Plan, Belief)>,
}

impl Bayes {
    /// The opponent's move that led here, unless the game began further on.
    fn last_move(&self, position: &Position, effort: Effort) -> Option<Observation> {
        let before = self.left.unwrap_or(Position::empty(position.shape));
        let cell = before.moves().find(|&cell| before.after(cell) == *position)?;
        Some(Observation::new(&before, cell, effort))
    }

    /// The best moves, their score from -1 to 1, and the nodes that it took to find them.
    fn best_moves(&mut self, position: &Position) -> (Cells, Score, u64) {
        let (solution, mut nodes) = (&self.responder.solution, position.moves().size().into());
        let value = solution.value(position);
        if value.outcome().is_gt() {
            return (solution.best_of(position, position.moves()), value.score(), nodes);
        }
        self.plan.take_if(|(plan, belief)| {
            let is_surprised =
                belief.iter().zip(self.belief).any(|(a, b)| (a - b).abs() > SURPRISE);
            is_surprised || !plan.covers(position)
        });
        let (plan, _) = self.plan.get_or_insert_with(|| {
            let plan = self.responder.plan(position, &self.model.forecast(self.belief));
            nodes += plan.size() as u64;
            (plan, self.belief)
        });
        let (expected, moves) = self.responder.respond(plan, position);
        (moves, Score::Value(2.0 * f64::from(expected) - 1.0), nodes)
    }
}

impl Bot<TicTacToe> for Bayes {
    fn new_game(&mut self, briefing: &Briefing) {
        // Whoever stores a memory checks it with `beliefs`, which can report what is wrong.
        let remembered = briefing.memory.and_then(|memory| Model::from_memory(memory).ok());
        self.model = remembered.unwrap_or_else(Model::new);
        self.belief = self.model.belief();
        self.generator = briefing.seed.generator();
        self.seat = briefing.seat;
        (self.left, self.plan) = (None, None);
    }

    fn choose(&mut self, position: &Position, request: &Request) -> Decision<Cell> {
        let effort = request.efforts.last().copied().unwrap_or(Effort::Unknown);
        if let Some(seen) = self.last_move(position, effort) {
            self.belief = self.model.revised(self.belief, &seen);
        }
        let (moves, score, nodes) = self.best_moves(position);
        let choice = moves.pick(&mut self.generator);
        self.left = choice.map(|cell| position.after(cell));
        let depth = Some(position.free().size());
        let thought = Thought { nodes: Some(nodes), depth, score: Some(score), confidence: None };
        Decision { choice, thought }
    }

    fn learn(&mut self, review: &Review<TicTacToe>) -> Option<Memory> {
        let (mut position, mut seen) = (*review.start, Vec::new());
        for (ply, (&cell, &effort)) in review.moves.iter().zip(review.efforts).enumerate() {
            if ply >= review.opening_length && position.mover().index() != self.seat {
                seen.push(Observation::new(&position, cell, effort));
            }
            position = position.after(cell);
        }
        self.model.learn(&seen, self.fade);
        Some(self.model.to_memory())
    }
}
