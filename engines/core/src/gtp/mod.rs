//! What a game adds to plain GTP, on the controller's side and on the engine's.

mod stones;

use std::sync::Arc;

pub(crate) use self::stones::Stones;
use crate::erased::{Board, Rules};
use crate::{Invalid, Opening, Options, Outcome, Question, Side};

/// How a controller brings a cleared board to a starting position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SetUp {
    /// One command that does it, for an engine that knows the command.
    pub command: Option<String>,
    /// The moves that do it for any other.
    pub moves: Vec<(Side, String)>,
}

impl SetUp {
    /// A set-up with these fields.
    pub fn new(command: Option<String>, moves: Vec<(Side, String)>) -> Self {
        Self { command, moves }
    }
}

/// A built-in bot that is served over GTP. The harness implements this, and it may gain methods.
pub trait Served {
    /// The rules under the present settings, with these changed.
    fn rules_with(&self, changes: &Options) -> Result<Arc<dyn Rules>, Invalid>;
    /// The rules under the present settings.
    fn rules(&self) -> Arc<dyn Rules>;
    /// Changes some settings from now on.
    fn change_settings(&mut self, changes: &Options) -> Result<(), Invalid>;
    /// The game so far.
    fn game(&self) -> &Opening;
    /// Puts another game in its place, unless the rules refuse that.
    fn set_game(&mut self, game: Opening) -> Result<(), Invalid>;
    /// The bot's answer to a question about the present position, if it has one.
    fn answer(&mut self, question: &Question) -> Result<Option<Vec<String>>, Invalid>;
}

/// A game's own GTP commands. The defaults add none.
pub trait Extension {
    /// Controller: how to reach a start, or `None` if GTP cannot.
    fn set_up(&self, rules: &dyn Rules, start: Option<&str>) -> Option<SetUp> {
        standard_set_up(rules, start)
    }

    /// Controller: a command to use here in place of `genmove`, with an engine that knows it.
    fn move_command(&self, _board: &dyn Board) -> Option<&'static str> {
        None
    }

    /// Engine: the commands to list beside the usual ones.
    fn commands(&self, _rules: &dyn Rules) -> &'static [&'static str] {
        &[]
    }

    /// Engine: carries out one of its commands, and gives the reply.
    fn execute(&self, _served: &mut dyn Served, _words: &[&str]) -> Result<String, Invalid> {
        Err(Invalid::new("syntax error"))
    }

    /// Engine: if the command is one of its own that asks for a move as `genmove` does, the
    /// moves that the bot is to be shown first.
    fn moves_before(&self, _command: &str, _board: &dyn Board) -> Option<Vec<String>> {
        None
    }

    /// Engine: called before the board is cleared.
    fn clear(&self, _served: &mut dyn Served) -> Result<(), Invalid> {
        Ok(())
    }

    /// Engine: takes back the end of a game in which a controller may play on.
    fn reopen(&self, _rules: &dyn Rules, _game: &mut Opening) {}

    /// Engine: the result of an unfinished game, for `final_score`.
    fn score(&self, _served: &mut dyn Served) -> Result<Option<Outcome>, Invalid> {
        Ok(None)
    }
}

/// Plain GTP reaches only the standard start.
fn standard_set_up(rules: &dyn Rules, start: Option<&str>) -> Option<SetUp> {
    let (board, standard) = (rules.board(start).ok()?, rules.board(None).ok()?);
    (board.position() == standard.position()).then(SetUp::default)
}
