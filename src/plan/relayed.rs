//! A rules program's game as a [`Game`], so that the referee and the bots treat it as any other.
//!
//! Only the program knows what a move leads to. So each value is one moment of a game, and whoever
//! plays a move on its board then puts the next moment's board in its place.

use std::sync::Arc;

use joust_core::erased::{Board, board_of};
use joust_core::{
    Detail, Format, Game, GameRecord, Invalid, MoveError, Options, Outcome, Package, Sink, Turn,
    text,
};
use serde_json::value::RawValue;

/// Refuses a line of a book that no game can be played from.
pub(crate) type StartCheck = dyn Fn(&str) -> Result<(), Invalid> + Send + Sync;

/// All that a seat may know when it is asked for a move.
#[derive(Debug)]
pub(crate) struct Prompt {
    pub(crate) seat: usize,
    /// As the program wrote it, since parsing would round its large numbers.
    pub(crate) view: Box<RawValue>,
    pub(crate) legal_moves: Vec<String>,
    /// How many of the game's moves it may be told, or `None` in a hidden game.
    pub(crate) history: Option<usize>,
}

#[derive(Clone)]
pub(crate) enum Relayed {
    Unbegun(Option<Arc<StartCheck>>),
    Asking(Arc<Prompt>),
    Over(Outcome),
}

impl Relayed {
    pub(super) fn package() -> Package<Self> {
        let lines = Format { name: "lines", extensions: &[], read: read_lines, write: None };
        Package::new().format(lines)
    }

    pub(crate) fn board(self) -> Box<dyn Board> {
        board_of(self, ())
    }

    fn offered(&self) -> &[String] {
        match self {
            Self::Asking(prompt) => &prompt.legal_moves,
            Self::Unbegun(_) | Self::Over(_) => &[],
        }
    }
}

fn read_lines(_: &Relayed, bytes: &[u8], _: Detail, sink: &mut Sink) -> Result<(), Invalid> {
    text::lines(&text::decode(bytes)?).try_for_each(|(place, line)| {
        sink(place, GameRecord { start: Some(line.to_owned()), ..GameRecord::default() })
    })
}

impl Game for Relayed {
    type State = ();
    /// The number of legal moves, which is all that a built-in bot can use.
    type View = usize;
    /// An index into the legal moves.
    type Move = usize;

    const NAME: &'static str = "program";
    const ABOUT: &'static str = "A game whose rules are an outside program";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self::Unbegun(None))
    }

    fn start(&self, position: Option<&str>) -> Result<(), Invalid> {
        match (self, position) {
            (Self::Unbegun(Some(check)), Some(line)) => check(line),
            _ => Ok(()),
        }
    }

    fn position(&self, (): &()) -> String {
        match self {
            Self::Asking(prompt) => prompt.view.to_string(),
            Self::Unbegun(_) | Self::Over(_) => String::new(),
        }
    }

    fn turn(&self, (): &()) -> Turn {
        match self {
            Self::Unbegun(_) => Turn::Seat(0),
            Self::Asking(prompt) => Turn::Seat(prompt.seat),
            Self::Over(outcome) => Turn::Over(outcome.clone()),
        }
    }

    fn view(&self, (): &(), _: usize) -> usize {
        self.offered().len()
    }

    fn legal_moves(&self, &count: &usize) -> Vec<usize> {
        (0..count).collect()
    }

    fn play(&self, (): &mut (), _: usize) -> Result<(), MoveError> {
        Ok(())
    }

    fn parse_move(&self, _: &usize, text: &str) -> Result<usize, MoveError> {
        let index = self.offered().iter().position(|legal| legal == text);
        index.ok_or_else(|| MoveError::Illegal("it is not among the legal moves".to_owned()))
    }

    fn format_move(&self, index: usize) -> String {
        self.offered()[index].clone()
    }
}
