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

/// An outside engine, as its controller reaches it. The harness implements this, and it may gain
/// methods.
pub trait Remote {
    /// Whether the engine lists the command.
    fn knows(&self, command: &str) -> bool;
    /// Whether the user sends it this command as an option.
    fn is_set_by_user(&self, command: &str) -> bool;
    /// Sends a command, and says whether the engine knew and obeyed it.
    fn send(&mut self, command: &str) -> bool;
    /// Gives it another komi for this game.
    fn set_komi(&mut self, komi: f64);
    /// The reply to the last of these commands, unless one is refused. They are sent only once in
    /// the engine's life, and its board is cleared afterwards.
    fn try_out(&mut self, commands: &[&str]) -> Option<String>;
}

/// The first side's margin in a reply to `final_score`, such as `W+3.5`.
pub fn parse_score(reply: &str) -> Option<f64> {
    let word = reply.split_whitespace().next()?;
    let margin = match word.split_once('+') {
        Some(("B" | "b", points)) => points.parse().ok()?,
        Some(("W" | "w", points)) => -points.parse::<f64>().ok()?,
        _ => word.parse().ok().filter(|&margin: &f64| margin == 0.0)?,
    };
    Some(margin).filter(|margin| margin.is_finite())
}

/// The first side's margin as `final_score` gives it.
pub fn format_score(margin: f64) -> String {
    match margin {
        0.0 => "0".to_owned(),
        _ => format!("{}+{}", if margin > 0.0 { 'B' } else { 'W' }, margin.abs()),
    }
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
