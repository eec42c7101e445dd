//! Ending a game on what its players agree.

use crate::{Game, Outcome, Phase};

/// What the rules ask of every seat, off the clock. The answer is a list of moves, and the game
/// ends if all answers lead to the same [`Settlement`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// What is to be listed, such as `the dead stones`.
    pub subject: &'static str,
    /// What a list says of its items, such as `dead`.
    pub claim: &'static str,
    /// The GTP command that asks it.
    pub gtp_command: Option<&'static str>,
}

impl Question {
    /// The question of a game that is counted by [`Game::count`].
    pub const DEAD_STONES: Self =
        Self::new("the dead stones", "dead").over_gtp("final_status_list dead");

    /// A question that only built-in bots can be asked.
    pub const fn new(subject: &'static str, claim: &'static str) -> Self {
        Self { subject, claim, gtp_command: None }
    }

    /// The same question, which GTP engines are asked with this command.
    #[must_use]
    pub const fn over_gtp(self, command: &'static str) -> Self {
        Self { gtp_command: Some(command), ..self }
    }
}

/// How a game ends if an answer to its [`Question`] is agreed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settlement {
    /// The answer, in one form and order however it was given.
    pub answer: Vec<String>,
    /// The result.
    pub outcome: Outcome,
}

impl Settlement {
    /// A settlement with these fields.
    pub fn new(answer: Vec<String>, outcome: Outcome) -> Self {
        Self { answer, outcome }
    }
}

pub(crate) fn ask_for_dead_stones<G: Game>(game: &G, state: &G::State) -> Option<Question> {
    (game.phase(state) == Phase::Agreement).then_some(Question::DEAD_STONES)
}
