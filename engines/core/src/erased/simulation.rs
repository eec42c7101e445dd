//! How a built-in bot sees a game whose rules are an outside program.

use crate::{Decision, Generator, Request, Seed};

/// The rules could not do what was asked. Whoever made the [`Simulation`] knows why.
#[derive(Debug)]
pub struct RulesFailed;

/// A state that a [`Simulation`] has reached.
pub enum Simulated {
    /// The game goes on.
    Turn {
        /// The same for two states if the moves and the chance that led to them were the same.
        key: Seed,
        /// Each seat that moves now, with the number of its legal moves.
        movers: Vec<(usize, usize)>,
    },
    /// The game is over, with what each seat plays for. More is better.
    Over(Vec<f64>),
}

/// A game in which a move is due, with an imagined copy of it to try moves on.
pub trait Simulation {
    /// The seat that is asked.
    fn seat(&self) -> usize;
    /// Its moves in the real game.
    fn legal_moves(&self) -> &[String];
    /// Takes the copy to the real game's turn. Its chance follows from this seed from there on.
    fn restart(&mut self, seed: Seed) -> Result<Simulated, RulesFailed>;
    /// Plays a turn on the copy. Each mover's move is given by its index among the legal ones.
    fn play(&mut self, moves: &[usize]) -> Result<Simulated, RulesFailed>;
    /// Plays random moves on the copy, to the end of the game unless that is very far off.
    fn play_out(&mut self, generator: &mut Generator) -> Result<Simulated, RulesFailed>;
}

/// A bot for any game whose rules are an outside program.
pub trait OutsideBot: Send {
    /// Chooses a move. The generator is seeded for each game.
    fn choose(
        &mut self,
        game: &mut dyn Simulation,
        request: &Request,
        generator: &mut Generator,
    ) -> Result<Decision<String>, RulesFailed>;
}
