//! The best response to a forecast of the opponent: exact expectimax over the solved game.
//!
//! The forecast changes after every game, so the game is compiled once into a short program that
//! computes every expected score in one pass. Positions with a forced win drop out of it, and
//! positions that no forecast could tell apart share one step.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::board::{Cells, Position};
use crate::features::{KINDS, Situation};
use crate::model::Forecast;
use crate::solution::{self, Edge, Node, Solution, Value};

/// Expected scores that are closer than this differ only by rounding.
const TIE: f32 = 1e-6;
/// The first three scores of every plan, whose indices count half points.
const SETTLED: [f32; 3] = [0.0, 0.5, 1.0];
const LOSS: u32 = 0;
const DRAW: u32 = 1;
const WIN: u32 = 2;

/// The moves among which the forecast may decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freedom {
    /// Any that keep a forced win or draw.
    SameOutcome,
    /// Only the fastest wins or the slowest losses.
    SameEndDepth,
}

impl Freedom {
    fn allows(self, best: Value, value: Value) -> bool {
        match self {
            Self::SameOutcome => value.outcome() == best.outcome(),
            Self::SameEndDepth => value == best,
        }
    }
}

/// The opponent's choice at a position, apart from the moves that leave the result open.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pattern {
    situation: Situation,
    moves: [u8; KINDS],
    /// Our half points from the moves that settle the result.
    settled: [u8; KINDS],
}

/// One score, computed from earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    /// The opponent's pattern, for a mean; `None` for our choice of the highest.
    pattern: Option<u16>,
    inputs: u8,
}

/// The program for one side of the game.
#[derive(Default)]
struct Planner {
    patterns: Vec<Pattern>,
    steps: Vec<Step>,
    /// The inputs of all steps in order. Their targets are indices of scores.
    inputs: Vec<Edge>,
    /// The index of the score of each node of the solution.
    scores: Vec<u32>,
}

#[derive(Default)]
struct Compiler {
    planner: Planner,
    patterns: FxHashMap<Pattern, u16>,
    steps: FxHashMap<(Option<u16>, Vec<Edge>), u32>,
}

impl Compiler {
    fn our_turn(&mut self, solution: &Solution, node: Node, freedom: Freedom) -> u32 {
        if node.value.outcome().is_gt() {
            return WIN;
        }
        let targets = solution.edges(node).iter().map(|edge| edge.target());
        let mut inputs: Vec<Edge> = targets
            .filter(|&target| freedom.allows(node.value, solution.value_of_move_to(target)))
            .map(|target| Edge::new(self.planner.scores[target] as usize, 0))
            .collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [only] => only.target() as u32,
            _ => self.step(None, inputs),
        }
    }

    fn their_turn(&mut self, solution: &Solution, node: Node) -> u32 {
        if node.value.outcome().is_lt() {
            return WIN;
        }
        let (mut moves, mut settled, mut inputs) = ([0; KINDS], [0; KINDS], Vec::new());
        for edge in solution.edges(node) {
            moves[edge.kind()] += 1;
            match self.planner.scores[edge.target()] {
                half_points @ LOSS..=WIN => settled[edge.kind()] += half_points as u8,
                score => inputs.push(Edge::new(score as usize, edge.kind())),
            }
        }
        inputs.sort_unstable();
        let pattern = Pattern { situation: node.situation, moves, settled };
        let patterns = &mut self.planner.patterns;
        let index = *self.patterns.entry(pattern).or_insert_with(|| {
            patterns.push(pattern);
            u16::try_from(patterns.len() - 1).expect("a board that is solved has few patterns")
        });
        self.step(Some(index), inputs)
    }

    fn step(&mut self, pattern: Option<u16>, inputs: Vec<Edge>) -> u32 {
        let planner = &mut self.planner;
        *self.steps.entry((pattern, inputs)).or_insert_with_key(|(_, inputs)| {
            planner.inputs.extend(inputs);
            planner.steps.push(Step { pattern, inputs: inputs.len() as u8 });
            (SETTLED.len() + planner.steps.len() - 1) as u32
        })
    }
}

impl Planner {
    /// For the side that moves when the number of free cells has this parity.
    fn new(solution: &Solution, parity: usize, freedom: Freedom) -> Self {
        let mut compiler = Compiler::default();
        for (id, &node) in solution.nodes().iter().enumerate() {
            let score = match id {
                // We reach it only by their move, since our wins are settled a move earlier.
                solution::LOST => LOSS,
                solution::DRAWN => DRAW,
                _ if solution.edges(node).len() % 2 == parity => {
                    compiler.our_turn(solution, node, freedom)
                }
                _ => compiler.their_turn(solution, node),
            };
            compiler.planner.scores.push(score);
        }
        compiler.planner
    }

    fn run(&self, forecast: &Forecast) -> Vec<f32> {
        let weigh = |pattern: &Pattern| {
            let habit = forecast[pattern.situation as usize];
            let weights = habit.probabilities(pattern.moves.map(f64::from)).map(|it| it as f32);
            let settled = weights.iter().zip(pattern.settled).map(|(it, n)| it * f32::from(n));
            (settled.sum::<f32>() / 2.0, weights)
        };
        let patterns: Vec<(f32, [f32; KINDS])> = self.patterns.iter().map(weigh).collect();
        let mut scores = Vec::with_capacity(SETTLED.len() + self.steps.len());
        scores.extend(SETTLED);
        let mut rest = &self.inputs[..];
        for step in &self.steps {
            let inputs;
            (inputs, rest) = rest.split_at(step.inputs.into());
            scores.push(match step.pattern {
                None => inputs.iter().map(|input| scores[input.target()]).fold(0.0, f32::max),
                Some(pattern) => {
                    let (settled, weights) = &patterns[usize::from(pattern)];
                    let share = |input: &Edge| weights[input.kind()] * scores[input.target()];
                    settled + inputs.iter().map(share).sum::<f32>()
                }
            });
        }
        scores
    }
}

/// Finds best responses for either side.
pub(crate) struct Responder {
    pub(crate) solution: Arc<Solution>,
    freedom: Freedom,
    /// By the parity of the free cells on our turn.
    planners: [Planner; 2],
}

/// The expected scores under one forecast, with 1 for a win and a half for a draw.
pub(crate) struct Plan {
    parity: usize,
    scores: Vec<f32>,
}

impl Plan {
    pub(crate) fn size(&self) -> usize {
        self.scores.len()
    }

    pub(crate) fn covers(&self, position: &Position) -> bool {
        self.parity == parity(position)
    }
}

fn parity(position: &Position) -> usize {
    position.free().size() as usize % 2
}

impl Responder {
    pub(crate) fn new(solution: Arc<Solution>, freedom: Freedom) -> Self {
        let planners = [0, 1].map(|parity| Planner::new(&solution, parity, freedom));
        Self { solution, freedom, planners }
    }

    /// A plan for every position of the side that is to move in this one.
    pub(crate) fn plan(&self, position: &Position, forecast: &Forecast) -> Plan {
        let parity = parity(position);
        Plan { parity, scores: self.planners[parity].run(forecast) }
    }

    /// The highest expected score, and the moves that reach it with the best end depth.
    /// The mover has no forced win.
    pub(crate) fn respond(&self, plan: &Plan, position: &Position) -> (f32, Cells) {
        let (solution, best) = (&self.solution, self.solution.value(position));
        let score = |cell| {
            let id = solution.id(&position.after(cell));
            let score = plan.scores[self.planners[plan.parity].scores[id] as usize];
            self.freedom.allows(best, solution.value_of_move_to(id)).then_some(score)
        };
        let expected = position.moves().filter_map(score).fold(0.0, f32::max);
        let tied = position.moves().filter(|&cell| score(cell) >= Some(expected - TIE));
        (expected, solution.best_of(position, tied.collect()))
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Game, Options};

    use super::*;
    use crate::TicTacToe;
    use crate::model::Habit;

    /// The player who wins or else blocks with this probability, and otherwise moves at random.
    /// A block that also threatens is as likely as one that does not.
    fn inattentive(attention: f64) -> Forecast {
        let (even, lapse) = ([0.25; KINDS], 0.25 * (1.0 - attention));
        let rest = 0.5 - lapse;
        Situation::ALL.map(|situation| match situation {
            Situation::BeforeWin | Situation::AttackedBeforeWin => {
                Habit::against_chance([lapse, rest, lapse, rest], even)
            }
            Situation::UnderAttack | Situation::Trap => {
                Habit::against_chance([lapse, lapse, rest, rest], even)
            }
            _ => Habit::against_chance(even, even),
        })
    }

    #[test]
    fn the_best_response_to_a_known_opponent_has_the_reference_value() {
        let game = TicTacToe::new(&Options::default().resolve(&TicTacToe::settings()).unwrap());
        let game = game.unwrap();
        let responder = game.responder(Freedom::SameOutcome).unwrap();
        let empty = Position::empty(game.shape);
        let openings: Vec<Position> = empty.moves().map(|cell| empty.after(cell)).collect();
        for (attention, win_rate) in [(0.6, 0.9427), (0.8, 0.9219), (0.95, 0.9043)] {
            let plan = responder.plan(&openings[0], &inattentive(attention));
            let total: f32 = openings.iter().map(|it| responder.respond(&plan, it).0).sum();
            assert!((total / 16.0 - win_rate).abs() < 1e-4, "{total} at attention {attention}");
        }
    }
}
