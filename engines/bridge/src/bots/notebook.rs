//! What `modelling` remembers of an opponent: counts alone, so that no card of a board can reach
//! the second table.

use std::collections::VecDeque;

use joust_core::{Invalid, Memory, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Sight, Steps, Style};
use crate::cards::Card;

const FORMAT: u64 = 1;
/// The boards remembered. The opponent declares each once, and defends it once.
const BOARDS: usize = 100;

/// The opponent's play in one game or more.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    #[serde(flatten)]
    pub(super) steps: Steps,
    /// The turns at which it had more than one legal card.
    choices: u16,
    /// How many of those cards each style would not have played.
    surprises: [u16; 2],
}

impl Tally {
    pub(super) fn note(&mut self, sight: &Sight, card: Card) {
        self.steps += Steps::of(sight, card);
        self.choices += u16::from(sight.legal().len() > 1);
        for (surprises, style) in self.surprises.iter_mut().zip(Style::BOTH) {
            *surprises += u16::from(style.card(sight) != card);
        }
    }
}

/// How an opponent is expected to play.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub(super) style: Style,
    /// The chance that it ignores the style's rules, and plays any legal card.
    pub(super) lapse: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notebook {
    format: u64,
    /// The opponent's latest games as declarer, the oldest first.
    declaring: VecDeque<Tally>,
    defending: VecDeque<Tally>,
}

impl Notebook {
    pub(super) fn new() -> Self {
        Self { format: FORMAT, declaring: VecDeque::new(), defending: VecDeque::new() }
    }

    pub(super) fn read(memory: &Memory) -> Result<Self, Invalid> {
        if let Some(format) = memory["format"].as_u64().filter(|&format| format > FORMAT) {
            let reason =
                format!("this memory has format {format}, and only {FORMAT} is known here");
            return Err(Invalid::new(reason));
        }
        Self::deserialize(memory)
            .map_err(|error| Invalid::new(format!("this is no memory of `modelling`: {error}")))
    }

    pub(super) fn add(&mut self, tally: Tally, declared: bool) {
        let games = if declared { &mut self.declaring } else { &mut self.defending };
        games.push_back(tally);
        games.drain(..games.len().saturating_sub(BOARDS));
    }

    fn games(&self) -> impl Iterator<Item = &Tally> {
        self.declaring.iter().chain(&self.defending)
    }

    fn steps(&self) -> Steps {
        let mut steps = Steps::default();
        self.games().for_each(|game| steps += game.steps);
        steps
    }

    /// The share of choices that a style did not foresee, with one of each kind added to start from.
    fn surprise(&self, style: Style) -> f64 {
        let choices: f64 = self.games().map(|game| f64::from(game.choices)).sum();
        let missed: f64 = self.games().map(|game| f64::from(game.surprises[style as usize])).sum();
        (missed + 1.0) / (choices + 2.0)
    }

    pub(super) fn model(&self) -> Option<Model> {
        let style = self.steps().class()?;
        // A card taken at random is the rules' own about one time in three.
        Some(Model { style, lapse: (1.5 * self.surprise(style)).clamp(0.01, 1.0) })
    }

    pub(super) fn beliefs(memory: &Memory) -> Result<Table, Invalid> {
        let notebook = Self::read(memory)?;
        let columns = ["class", "boards", "risky steps", "cautious steps", "cards foreseen"];
        let mut table = Table::new("Style", &columns);
        let (steps, boards) =
            (notebook.steps(), notebook.declaring.len().max(notebook.defending.len()));
        let foreseen =
            steps.class().map(|it| format!("{:.0}%", 100.0 * (1.0 - notebook.surprise(it))));
        let row = [
            json!(steps.class_name()),
            json!(boards),
            json!(steps.risky),
            json!(steps.cautious),
            json!(foreseen),
        ];
        table.rows.push(row.into());
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_hundred_boards_count() {
        let mut notebook = Notebook::new();
        let mut play = |boards: usize, risky, cautious| {
            let tally = Tally { steps: Steps { risky, cautious }, ..Tally::default() };
            (0..2 * boards).for_each(|game| notebook.add(tally, game % 2 == 0));
            notebook.steps()
        };
        assert_eq!(play(300, 5, 0), Steps { risky: 1000, cautious: 0 });
        assert_eq!(play(99, 0, 1), Steps { risky: 10, cautious: 198 });
    }

    #[test]
    fn a_newer_or_foreign_memory_is_refused() {
        let refusal = |memory| Notebook::beliefs(&memory).unwrap_err().reason;
        assert!(refusal(json!({"format": 2})).contains("format 2"));
        assert!(refusal(json!([1, 2])).contains("no memory of `modelling`"));
    }
}
