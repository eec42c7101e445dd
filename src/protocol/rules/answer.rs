//! What a rules program answers, and whether that makes sense.

use std::collections::{BTreeMap, HashSet};

use joust_core::text::quoted;
use joust_core::{Seed, Side};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::notations::{self, Starts};
use crate::job::{Payout, share_beaten};
use crate::plan::{Description, Notation, Payoffs, Players, Protocol, largest_margin};
use crate::player::{Ending, Prompt};
use crate::stats::Criterion;
use crate::system::words::counted;

const LONGEST_NAME: usize = 200;
const LONGEST_REASON: usize = 500;

/// Any answer. Keys that are not known are ignored.
#[derive(Deserialize)]
pub(super) struct Answer {
    pub(super) error: Option<String>,
    name: Option<String>,
    hidden: Option<bool>,
    players: Option<usize>,
    payoffs: Option<Payoffs>,
    sides: Option<Vec<String>>,
    margin_unit: Option<String>,
    measure: Option<Criterion>,
    points_range: Option<[f64; 2]>,
    protocols: Option<Vec<Notation>>,
    pub(super) can_save: Option<bool>,
    pub(super) saved: Option<bool>,
    turn: Option<Vec<Mover>>,
    over: Option<Over>,
    picture: Option<String>,
    position: Option<String>,
    positions: Option<BTreeMap<Protocol, String>>,
}

#[derive(Deserialize)]
struct Mover {
    seat: usize,
    view: Option<Box<RawValue>>,
    legal_moves: Vec<String>,
    spellings: Option<BTreeMap<Protocol, Vec<String>>>,
}

#[derive(Deserialize)]
struct Over {
    points: Option<Vec<f64>>,
    score: Option<f64>,
    margin: Option<f64>,
    reason: Option<String>,
}

pub(super) enum State {
    /// A prompt for each seat that moves. Several move at once.
    Turn(Vec<Prompt>),
    Over(Ending),
}

impl State {
    /// A game's digest after this state, given that before it.
    pub(super) fn digest_after(&self, digest: Seed) -> Seed {
        match self {
            Self::Turn(prompts) => prompts.iter().fold(digest, |digest, prompt| {
                let digest = digest.numbered(prompt.seat as u64).labelled(prompt.view.get());
                prompt.legal_moves.iter().fold(digest, |digest, text| digest.labelled(text))
            }),
            Self::Over(ending) => match &ending.payout {
                &Payout::Winner { winner, margin } => digest
                    .numbered(Side::score_of(winner).to_bits())
                    .numbered(margin.map_or(u64::MAX, f64::to_bits)),
                Payout::Points(points) => {
                    points.iter().fold(digest, |digest, own| digest.numbered(own.to_bits()))
                }
            },
        }
    }
}

impl Answer {
    pub(super) fn description(self) -> Result<Description, String> {
        let players = self.players()?;
        let Self { name, hidden, sides, margin_unit, measure, protocols, .. } = self;
        let protocols = protocols.unwrap_or_default();
        notations::check_declared(&protocols)?;
        let name = name.ok_or("the answer to `hello` needs the game's `name`")?;
        let sides = sides.unwrap_or_else(|| players.usual_names());
        if sides.len() != players.count {
            let (names, seats) = (counted(sides.len() as u64, "name"), players.count);
            return Err(format!("`sides` has {names}, but `players` is {seats}"));
        }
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
        let hidden = hidden.unwrap_or(false);
        Ok(Description { name, hidden, sides, margin_unit, measure, players, protocols })
    }

    /// Takes the start of a game from its first state.
    pub(super) fn take_starts(&mut self) -> Result<Starts, String> {
        Starts::new(self.position.take(), self.positions.take().unwrap_or_default())
    }

    fn players(&self) -> Result<Players, String> {
        let count = self.players.unwrap_or(Players::default().count);
        if !(1..=Players::MOST).contains(&count) {
            return Err(format!("`players` is {count}, and must be from 1 to {}", Players::MOST));
        }
        if let Some(range) = self.points_range {
            largest_margin(range).map_err(|reason| format!("`points_range` {reason}"))?;
        }
        Ok(Players {
            count,
            payoffs: self.payoffs.unwrap_or_default(),
            points_range: self.points_range,
        })
    }

    /// The state and its picture. `history` is for [`Prompt::history`].
    pub(super) fn state(
        self,
        players: Players,
        history: Option<usize>,
    ) -> Result<(State, Option<String>), String> {
        let state = match (self.turn, self.over) {
            (Some(movers), None) => turn(movers, players, history)?,
            (None, Some(ending)) => ending.state(players)?,
            (Some(_), Some(_)) => return Err("a state has `turn` or `over`, not both".to_owned()),
            (None, None) => return Err("a state needs `turn` or `over`".to_owned()),
        };
        Ok((state, self.picture))
    }
}

fn turn(movers: Vec<Mover>, players: Players, history: Option<usize>) -> Result<State, String> {
    if movers.is_empty() {
        return Err("`turn` is empty".to_owned());
    }
    let mut prompts: Vec<Prompt> = Vec::with_capacity(movers.len());
    for mover in movers {
        if prompts.iter().any(|earlier| earlier.seat == mover.seat) {
            return Err(format!("`turn` lists seat {} twice", mover.seat));
        }
        prompts.push(mover.prompt(players, history)?);
    }
    Ok(State::Turn(prompts))
}

impl Mover {
    fn prompt(self, players: Players, history: Option<usize>) -> Result<Prompt, String> {
        let Self { seat, view, legal_moves, spellings } = self;
        if seat >= players.count {
            let seats = counted(players.count as u64, "seat");
            return Err(format!("there is no seat {seat}; the game has {seats}, numbered from 0"));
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
        let spellings = spellings.unwrap_or_default();
        notations::check_spellings(&spellings, legal_moves.len())?;
        Ok(Prompt { seat, view, legal_moves, spellings, history })
    }
}

impl Over {
    fn state(self, players: Players) -> Result<State, String> {
        let Self { points, score, margin, reason } = self;
        let payout = match (points, score) {
            (Some(points), _) => {
                check_points(&points, players)?;
                if players.is_head_to_head() {
                    check_agreement(&points, score, margin)?;
                }
                Payout::Points(points)
            }
            (None, Some(score)) if players.is_head_to_head() => winner(score, margin)?,
            _ if players.is_head_to_head() => return Err("`over` needs `points` or `score`".into()),
            _ => return Err("`over` needs `points`, with a number for each seat".to_owned()),
        };
        let reason = reason.unwrap_or_else(|| "by the rules".to_owned());
        let reason = reason.chars().take(LONGEST_REASON);
        let rule = reason.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Ok(State::Over(Ending { payout, rule }))
    }
}

fn winner(score: f64, margin: Option<f64>) -> Result<Payout, String> {
    let mut winners = [Some(Side::First), None, Some(Side::Second)].into_iter();
    let winner = winners.find(|&winner| Side::score_of(winner) == score).ok_or_else(|| {
        format!("`score` is {score}, and must be 0, 0.5 or 1; a finer result goes in `margin`")
    })?;
    if let Some(margin) = margin.filter(|margin| margin * (score - 0.5) < 0.0) {
        return Err(format!(
            "a `score` of {score} contradicts a `margin` of {margin}; both are seat 0's"
        ));
    }
    Ok(Payout::Winner { winner, margin })
}

/// JSON has no number that is not finite.
fn check_points(points: &[f64], players: Players) -> Result<(), String> {
    if points.len() != players.count {
        let (numbers, seats) = (counted(points.len() as u64, "number"), players.count);
        return Err(format!("`points` has {numbers}, but `players` is {seats}"));
    }
    players.check_points(points.iter().copied().enumerate())
}

/// A `score` or a `margin` beside the points of two seats must say the same as they do.
fn check_agreement(points: &[f64], score: Option<f64>, margin: Option<f64>) -> Result<(), String> {
    let lead = points[0] / 2.0 - points[1] / 2.0;
    if let Some(score) = score.filter(|&score| score != share_beaten(points, 0)) {
        return Err(format!("a `score` of {score} contradicts the `points`; it is seat 0's"));
    }
    match margin.filter(|margin| (margin - lead).abs() > 1e-9 * lead.abs()) {
        Some(margin) => Err(format!(
            "a `margin` of {margin} is not half the difference of the `points`; give only one of them"
        )),
        None => Ok(()),
    }
}
