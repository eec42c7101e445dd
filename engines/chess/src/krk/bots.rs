//! Players that read the table, with or without noise.

use cozy_chess::Color;
use joust_core::{
    Bot, BotSpec, Decision, Invalid, OptionSpec, Options, Request, Score, Seed, Thought,
};

use super::table::table;
use super::{Ending, Krk};
use crate::endgame::domain::Id;
use crate::endgame::grid::{MAX_PLIES, MAX_SIGMA, even_plies};
use crate::{Move, Position};

pub(super) fn optimal() -> BotSpec<Krk> {
    BotSpec::new("optimal", "Mates soonest, or holds out longest", |_, _| Ok(Optimal))
}

pub(super) fn corrupted() -> BotSpec<Krk> {
    let about = "Minimax on the distance to mate with Gaussian noise added";
    BotSpec::new("corrupted", about, |_, options| Corrupted::new(options)).options([
        OptionSpec::real("sigma", 1.0, 0.0..=MAX_SIGMA, "The noise's standard deviation, in moves"),
        OptionSpec::integer(
            "plies",
            0,
            0..=MAX_PLIES.into(),
            "The search after White's move; even",
        ),
        OptionSpec::integer("noise_seed", 1, 0..=u32::MAX.into(), "Which draw of the noise to use"),
        avoid_repetition_option(),
    ])
}

pub(super) fn avoid_repetition_option() -> OptionSpec {
    let help = "White passes over moves to positions already seen in the game";
    OptionSpec::flag("avoid_repetition", true, help)
}

/// The mover's best move, by the moves to mate that `value` expects from each class reached.
/// Both sides see a draw for certain. Ties go to the lowest class, so that mirrored positions are
/// played alike.
fn best_move(position: &Position, value: impl Fn(Id) -> f64, shunned: &[Id]) -> Option<Move> {
    let board = &position.board;
    let sign = if board.side_to_move() == Color::White { 1.0 } else { -1.0 };
    let rank = |mv: Move| match table().find(&mv.apply(board).ok()?) {
        Some(class) => Some(((i8::from(shunned.contains(&class)), sign * value(class), class), mv)),
        None => Some(((2 * sign as i8, 0.0, 0), mv)),
    };
    let ranked = position.moves().into_iter().filter_map(rank);
    ranked.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, mv)| mv)
}

pub(super) fn optimal_move(position: &Position) -> Option<Move> {
    let domain = &table().domain;
    let next = match position.board.side_to_move() {
        Color::White => &domain.black,
        Color::Black => &domain.white,
    };
    best_move(position, |class| next.distance(class).into(), &[])
}

struct Optimal;

impl Bot<Krk> for Optimal {
    fn choose(&mut self, Ending { position, .. }: &Ending, _: &Request) -> Decision<Move> {
        let sign = if position.board.side_to_move() == Color::White { 1 } else { -1 };
        let to_mate = table().moves_to_mate(&position.board);
        let score = to_mate.map_or(Score::Value(0.0), |moves| Score::Mate(sign * i32::from(moves)));
        let thought = Thought { score: Some(score), ..Thought::default() };
        Decision { choice: optimal_move(position), thought }
    }
}

struct Corrupted {
    /// The backed-up value of each class with Black to move.
    black_values: Vec<f64>,
    white_values: Vec<f64>,
    plies: u32,
    avoid_repetition: bool,
}

impl Corrupted {
    fn new(options: &Options) -> Result<Self, Invalid> {
        let plies = even_plies(options.integer("plies") as u32)?;
        let (domain, seed) = (&table().domain, Seed(options.integer("noise_seed") as u64));
        let mut black_values = domain.corrupted(options.real("sigma"), seed);
        domain.back_up(&mut black_values, plies);
        let white_values = domain.white_values(&black_values);
        Ok(Self {
            black_values,
            white_values,
            plies,
            avoid_repetition: options.flag("avoid_repetition"),
        })
    }
}

impl Bot<Krk> for Corrupted {
    fn choose(&mut self, Ending { position, .. }: &Ending, _: &Request) -> Decision<Move> {
        let is_white = position.board.side_to_move() == Color::White;
        let values = if is_white { &self.black_values } else { &self.white_values };
        // A repetition gains Black time, so only White avoids it.
        let mut seen = Vec::new();
        if is_white && self.avoid_repetition {
            let earlier = position.earlier.iter().filter(|it| it.side_to_move() == Color::Black);
            seen.extend(earlier.filter_map(|board| table().find(board)));
        }
        let choice = best_move(position, |class| values[class as usize], &seen);
        let depth = self.plies + if is_white { 1 } else { 2 };
        Decision { choice, thought: Thought { depth: Some(depth), ..Thought::default() } }
    }
}
