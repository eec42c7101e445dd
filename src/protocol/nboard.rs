//! The harness's side of NBoard.

use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::{Briefing, Decision, GameRecord, Limit, Options, RecordedMove, Score, Thought};

use super::link::Link;
use super::{Client, Greeting};
use crate::player::{Fault, MoveRequest, Player};

pub(super) struct Nboard {
    link: Link,
    rules: Arc<dyn Rules>,
    name: String,
    pings: u64,
    /// How many of the game's moves the engine has, or `None` before it has the game.
    told: Option<usize>,
}

/// A move as NBoard writes it.
pub(crate) fn written(mv: &str) -> String {
    if mv == "pass" { "PA".to_owned() } else { mv.to_ascii_uppercase() }
}

/// Reads `move/eval/time`, which Edax separates with spaces.
pub(crate) fn parse_move(text: &str) -> (String, Option<Score>) {
    let mut parts = text.trim().split(['/', ' ']);
    let mv = parts.next().unwrap_or_default();
    let mv = if mv.eq_ignore_ascii_case("pa") { "pass" } else { mv };
    (mv.to_owned(), parts.next().and_then(|word| word.parse().ok()).map(Score::Value))
}

impl Nboard {
    pub(super) fn new(link: Link, rules: Arc<dyn Rules>) -> Self {
        Self { link, rules, name: String::new(), pings: 0, told: None }
    }

    /// Sends commands, none of which is acknowledged, and waits until they have been read.
    fn synchronise(&mut self, commands: &str) -> Result<(), Fault> {
        self.pings += 1;
        self.link.send(&format!("{commands}ping {}\n", self.pings))?;
        loop {
            let line = self.link.line()?;
            if let Some(name) = line.strip_prefix("set myname") {
                self.name = name.trim().to_owned();
            } else if line
                .strip_prefix("pong")
                .is_some_and(|number| number.trim().parse() == Ok(self.pings))
            {
                return Ok(());
            }
        }
    }
}

impl Client for Nboard {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn greet(&mut self) -> Result<Greeting, Fault> {
        self.synchronise("nboard 2\n")?;
        Ok(Greeting { name: self.name.clone(), lacks_scores: true, ..Greeting::default() })
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        let commands: String =
            options.iter().map(|(name, value)| format!("set {name} {value}\n")).collect();
        self.synchronise(&commands)
    }

    fn send_limit(&mut self, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        let keys = [
            limit.nodes.map(|_| "nodes"),
            limit.move_time.map(|_| "move_time"),
            limit.clock.map(|_| "clock"),
        ];
        Ok(keys.into_iter().flatten().collect())
    }
}

impl Player for Nboard {
    fn new_game(&mut self, _: &Briefing, limit: &Limit) -> Result<(), Fault> {
        self.told = None;
        self.synchronise(
            &limit.depth.map(|depth| format!("set depth {depth}\n")).unwrap_or_default(),
        )
    }

    fn catch_up(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        let GameRecord { start, moves, .. } = request.situation.record;
        let commands = match self.told.replace(moves.len()) {
            // `go` does not play its move, so the engine's own come back to it too.
            Some(told) => {
                moves[told..].iter().map(|mv| format!("move {}\n", written(&mv.text))).collect()
            }
            None => {
                let moves = moves.iter().map(|mv| RecordedMove::bare(mv.text.clone())).collect();
                let bare = GameRecord { start: start.clone(), moves, ..GameRecord::default() };
                let game = self
                    .rules
                    .write("ggf", &bare)
                    .map_err(|error| Fault::Machine(error.to_string()))?;
                format!("set game {}\n", game.trim_end())
            }
        };
        self.synchronise(&commands)
    }

    fn choose(&mut self, _: &MoveRequest) -> Result<Decision<String>, Fault> {
        self.link.send("go\n")?;
        let mut thought = Thought::default();
        loop {
            let line = self.link.line()?;
            if let Some(answer) = line.strip_prefix("===") {
                let (mv, score) = parse_move(answer);
                return Ok(Decision { choice: Some(mv), thought: Thought { score, ..thought } });
            }
            if let Some(figures) = line.strip_prefix("nodestats") {
                let nodes =
                    figures.split_whitespace().next().and_then(|word| word.parse::<f64>().ok());
                thought.nodes = nodes.map(|nodes| nodes as u64);
            }
        }
    }
}
