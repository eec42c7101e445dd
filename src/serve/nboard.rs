//! The engine's side of NBoard.

use std::time::Instant;

use joust_core::text::printable;
use joust_core::{Detail, Invalid, Limit, Opening, Score, Value};

use super::{Served, Server};
use crate::protocol::nboard::{parse_move, written};

#[derive(Default)]
pub(super) struct Nboard {
    depth: Option<u32>,
}

impl Server for Nboard {
    fn answer(&mut self, served: &mut Served, line: &str) -> Option<String> {
        let complaint = |error: Invalid| format!("status {}\n", printable(&error.to_string()));
        (line != "quit").then(|| self.handle(served, line).unwrap_or_else(complaint))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Nboard {
    fn handle(&mut self, served: &mut Served, line: &str) -> Result<String, Invalid> {
        let (command, rest) = first_word(line);
        match (command, first_word(rest)) {
            ("nboard", _) => {
                return Ok(format!("set myname {}\n", served.name().replace(' ', "-")));
            }
            ("ping", _) => return Ok(format!("pong {rest}\n")),
            ("learn", _) => return Ok("learned\n".to_owned()),
            ("go" | "hint", _) => return self.search(served, command),
            ("move", _) => {
                let (mv, forced) = (parse_move(rest).0, served.board()?.forced_move());
                forced
                    .filter(|forced| *forced != mv)
                    .map_or(Ok(()), |forced| served.play(&forced))?;
                served.play(&mv)?;
            }
            ("set", ("depth", depth)) => {
                let depth = depth.parse().ok().filter(|depth| (1..=1000).contains(depth));
                self.depth =
                    Some(depth.ok_or_else(|| Invalid::new("the depth must be from 1 to 1000"))?);
            }
            ("set", ("game", record)) => {
                let mut game = None;
                served.rules.read("ggf", record.as_bytes(), Detail::Moves, &mut |_, record| {
                    let moves = record.moves.into_iter().map(|mv| mv.text).collect();
                    game = Some(Opening { start: record.start, moves });
                    Ok(())
                })?;
                let game = game.ok_or_else(|| Invalid::new("`set game` needs a game in GGF"))?;
                served.new_game();
                served.go_to(game)?;
            }
            ("set", ("contempt", _)) => {}
            ("set", (name, value)) => {
                served.set_options([(name, Value::Text(value.to_owned()))])?
            }
            _ => {}
        }
        Ok(String::new())
    }

    fn search(&self, served: &mut Served, command: &str) -> Result<String, Invalid> {
        let started = Instant::now();
        let decision = served.think(Limit { depth: self.depth, ..Limit::default() })?;
        // NBoard cannot resign.
        let mv = decision.choice.or(served.board()?.legal_moves().into_iter().next());
        let (mv, thought, seconds) =
            (written(&mv.unwrap_or_default()), decision.thought, started.elapsed().as_secs_f64());
        let score = match thought.score {
            Some(Score::Value(discs)) => format!("{discs:.2}"),
            _ => String::new(),
        };
        let nodes = thought
            .nodes
            .map(|nodes| format!("nodestats {nodes} {seconds:.3}\n"))
            .unwrap_or_default();
        Ok(if command == "hint" {
            let score = if score.is_empty() { "0" } else { &score };
            format!("search {mv} {score} 0 {}\n{nodes}status\n", thought.depth.unwrap_or(0))
        } else {
            format!("{nodes}=== {mv}/{score}/{seconds:.3}\n")
        })
    }
}
