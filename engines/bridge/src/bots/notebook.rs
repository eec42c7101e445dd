//! What `modelling` remembers of an opponent: counts and weights alone, so that no card of a board
//! can reach the second table.

use std::collections::VecDeque;

use joust_core::{Invalid, Memory, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::belief::{Belief, DEPENDABLE_LAPSE, MODELS};
use super::competent::{Choice, Habits};
use super::{Steps, Style};

/// Format 1 had neither habits nor evidence.
const FORMAT: u64 = 2;
/// The boards remembered. The opponent declares each once, and defends it once.
const BOARDS: usize = 100;
/// What is left of the habits' support and of the evidence after each game. They last as long.
const FADING: f64 = 1.0 - 0.5 / BOARDS as f64;
/// The evidence for a style that a memory of format 1 bears out.
const INHERITED_LEAD: f64 = 10.0;

/// The opponent's play in one game or more.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    #[serde(flatten)]
    steps: Steps,
    /// The turns at which it had more than one legal card.
    choices: u16,
    /// How many of those cards each style would not have played.
    surprises: [u16; 2],
}

impl Tally {
    fn note(&mut self, choice: &Choice) {
        self.steps += choice.steps;
        self.choices += 1;
        for (surprises, style) in self.surprises.iter_mut().zip(Style::BOTH) {
            *surprises += u16::from(!choice.follows(style));
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Notebook {
    format: u64,
    /// The opponent's latest games as declarer, the oldest first.
    declaring: VecDeque<Tally>,
    defending: VecDeque<Tally>,
    #[serde(default)]
    habits: Habits,
    /// For each model, the logarithm of the chance that it gave the opponent's cards beforehand.
    #[serde(default)]
    evidence: [f64; MODELS.len()],
}

impl Notebook {
    pub(crate) fn new() -> Self {
        let (declaring, defending) = Default::default();
        Self { format: FORMAT, declaring, defending, habits: Habits::default(), evidence: [0.0; 3] }
    }

    pub(super) fn read(memory: &Memory) -> Result<Self, Invalid> {
        if let Some(format) = memory["format"].as_u64().filter(|&format| format > FORMAT) {
            let reason =
                format!("this memory has format {format}, and only {FORMAT} is known here");
            return Err(Invalid::new(reason));
        }
        let mut notebook = Self::deserialize(memory)
            .map_err(|error| Invalid::new(format!("this is no memory of `modelling`: {error}")))?;
        if std::mem::replace(&mut notebook.format, FORMAT) < FORMAT {
            // A style that foresaw nearly every card keeps its lead.
            for style in Style::BOTH {
                let is_dependable = notebook.lapse(style) <= DEPENDABLE_LAPSE;
                notebook.evidence[style as usize] =
                    if is_dependable { INHERITED_LEAD } else { 0.0 };
            }
        }
        Ok(notebook)
    }

    /// Learns from the opponent's choices in one game.
    pub(crate) fn learn(&mut self, choices: &[Choice], declared: bool) {
        let (belief, mut tally) = (self.belief(), Tally::default());
        self.evidence = self.evidence.map(|evidence| FADING * evidence);
        self.habits.fade(FADING);
        for choice in choices {
            for (evidence, chance) in self.evidence.iter_mut().zip(belief.chances(choice)) {
                *evidence += chance.ln();
            }
            self.habits.learn(choice);
            tally.note(choice);
        }
        self.add(tally, declared);
    }

    fn add(&mut self, tally: Tally, declared: bool) {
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

    /// A card taken at random is the rules' own about one time in three.
    fn lapse(&self, style: Style) -> f64 {
        (1.5 * self.surprise(style)).clamp(0.01, 1.0)
    }

    pub(crate) fn class(&self) -> Option<Style> {
        self.steps().class()
    }

    /// Every model, weighed by the evidence.
    pub(crate) fn belief(&self) -> Belief {
        let most = self.evidence.into_iter().fold(f64::MIN, f64::max);
        let lapses = Style::BOTH.map(|style| self.lapse(style));
        Belief::new(self.evidence.map(|it| (it - most).exp()), lapses, self.habits.clone())
    }

    pub(super) fn beliefs(memory: &Memory) -> Result<Table, Invalid> {
        let notebook = Self::read(memory)?;
        let mut columns =
            vec!["class", "boards", "risky steps", "cautious steps", "cards foreseen"];
        let (steps, boards) =
            (notebook.steps(), notebook.declaring.len().max(notebook.defending.len()));
        let foreseen =
            steps.class().map(|it| format!("{:.0}%", 100.0 * (1.0 - notebook.surprise(it))));
        let mut row = vec![
            json!(steps.class_name()),
            json!(boards),
            json!(steps.risky),
            json!(steps.cautious),
            json!(foreseen),
        ];
        // An older memory has weighed no models.
        if memory["format"] == FORMAT {
            let (model, weight) = notebook.belief().likeliest();
            columns.extend(["model", "weight"]);
            row.extend([json!(model), json!(format!("{:.0}%", 100.0 * weight))]);
        }
        let mut table = Table::new("Style", &columns);
        table.rows.push(row);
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
    fn a_memory_of_format_1_keeps_its_style() {
        let games = vec![json!({"risky": 2, "cautious": 0, "choices": 9, "surprises": [4, 0]}); 9];
        let memory = json!({"format": 1, "declaring": games, "defending": games});
        let (style, chance) = Notebook::read(&memory).unwrap().belief().expectation().unwrap();
        assert!(style == Style::Risky && chance > 0.95);
        let shown = Notebook::beliefs(&memory).unwrap().rows;
        assert_eq!(json!(shown), json!([["risky", 9, 36, 0, "99%"]]));
    }

    #[test]
    fn a_newer_or_foreign_memory_is_refused() {
        let refusal = |memory| Notebook::beliefs(&memory).unwrap_err().reason;
        assert!(refusal(json!({"format": 3})).contains("format 3"));
        assert!(refusal(json!([1, 2])).contains("no memory of `modelling`"));
    }
}
