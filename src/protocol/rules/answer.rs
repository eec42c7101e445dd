//! What a rules program answers, and whether that makes sense.

use std::collections::HashSet;

use joust_core::Side;
use joust_core::text::quoted;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::plan::{Description, largest_margin};
use crate::player::{Ending, Prompt};
use crate::stats::Criterion;

const LONGEST_NAME: usize = 200;
const LONGEST_REASON: usize = 500;

/// Any answer. Keys that are not known are ignored.
#[derive(Deserialize)]
pub(super) struct Answer {
    pub(super) error: Option<String>,
    name: Option<String>,
    hidden: Option<bool>,
    sides: Option<[String; 2]>,
    margin_unit: Option<String>,
    measure: Option<Criterion>,
    points_range: Option<[f64; 2]>,
    turn: Option<Vec<Mover>>,
    over: Option<Over>,
    picture: Option<String>,
}

#[derive(Deserialize)]
struct Mover {
    seat: usize,
    view: Option<Box<RawValue>>,
    legal_moves: Vec<String>,
}

#[derive(Deserialize)]
struct Over {
    score: f64,
    margin: Option<f64>,
    reason: Option<String>,
}

pub(super) enum State {
    /// A prompt for each seat that moves. Several move at once.
    Turn(Vec<Prompt>),
    Over(Ending),
}

impl Answer {
    pub(super) fn description(self) -> Result<Description, String> {
        let Self { name, hidden, sides, margin_unit, measure, points_range, .. } = self;
        let name = name.ok_or("the answer to `hello` needs the game's `name`")?;
        let sides = sides.unwrap_or_else(|| ["First", "Second"].map(str::to_owned));
        let is_name = |text: &String| {
            !text.trim().is_empty()
                && text.chars().count() <= LONGEST_NAME
                && !text.contains(char::is_control)
        };
        if !sides.iter().chain([&name]).chain(&margin_unit).all(is_name) {
            return Err(format!(
                "`name`, `sides` and `margin_unit` take 1 to {LONGEST_NAME} characters on one line"
            ));
        }
        let largest_margin = points_range.map(largest_margin).transpose();
        let largest_margin = largest_margin.map_err(|reason| format!("`points_range` {reason}"))?;
        let hidden = hidden.unwrap_or(false);
        Ok(Description { name, hidden, sides, margin_unit, measure, largest_margin })
    }

    /// The state and its picture. `history` is for [`Prompt::history`].
    pub(super) fn state(self, history: Option<usize>) -> Result<(State, Option<String>), String> {
        let state = match (self.turn, self.over) {
            (Some(movers), None) => match &movers[..] {
                [] => return Err("`turn` is empty".to_owned()),
                [one, other] if one.seat == other.seat => {
                    return Err(format!("`turn` lists seat {} twice", one.seat));
                }
                [_, _, _, ..] => return Err("`turn` has more than two entries".to_owned()),
                _ => {
                    let prompts = movers.into_iter().map(|mover| mover.prompt(history));
                    State::Turn(prompts.collect::<Result<_, _>>()?)
                }
            },
            (None, Some(ending)) => ending.state()?,
            (Some(_), Some(_)) => return Err("a state has `turn` or `over`, not both".to_owned()),
            (None, None) => return Err("a state needs `turn` or `over`".to_owned()),
        };
        Ok((state, self.picture))
    }
}

impl Mover {
    fn prompt(self, history: Option<usize>) -> Result<Prompt, String> {
        let Self { seat, view, legal_moves } = self;
        if seat > 1 {
            return Err(format!("there is no seat {seat}; the seats are 0 and 1"));
        }
        if legal_moves.is_empty() {
            return Err(format!("seat {seat} is to move, and has no legal move"));
        }
        let mut seen = HashSet::with_capacity(legal_moves.len());
        for text in &legal_moves {
            if text.is_empty() || text.contains(|c: char| c.is_whitespace() || c.is_control()) {
                return Err(format!("the move {} is empty or has white space", quoted(text)));
            }
            if !seen.insert(text) {
                return Err(format!("the move {} is listed twice", quoted(text)));
            }
        }
        let view = view.unwrap_or_else(|| RawValue::NULL.to_owned());
        Ok(Prompt { seat, view, legal_moves, history })
    }
}

impl Over {
    fn state(self) -> Result<State, String> {
        let Self { score, margin, reason } = self;
        let mut winners = [Some(Side::First), None, Some(Side::Second)].into_iter();
        let winner = winners.find(|&winner| Side::score_of(winner) == score).ok_or_else(|| {
            format!("`score` is {score}, and must be 0, 0.5 or 1; a finer result goes in `margin`")
        })?;
        if let Some(margin) = margin.filter(|margin| margin * (score - 0.5) < 0.0) {
            return Err(format!(
                "a `score` of {score} contradicts a `margin` of {margin}; both are seat 0's"
            ));
        }
        let reason = reason.unwrap_or_else(|| "by the rules".to_owned());
        let reason = reason.chars().take(LONGEST_REASON);
        let rule = reason.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Ok(State::Over(Ending { winner, margin, rule }))
    }
}
