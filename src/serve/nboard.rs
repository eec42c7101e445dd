//! The engine's side of NBoard.

use std::time::Instant;

use joust_core::text::printable;
use joust_core::{Detail, Invalid, Limit, Opening, Score, Thought, Value};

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

fn play(served: &mut Served, mv: &str) -> Result<(), Invalid> {
    let forced = served.board()?.forced_move();
    forced.filter(|forced| forced != mv).map_or(Ok(()), |forced| served.play(&forced))?;
    served.play(mv)
}

fn set_game(served: &mut Served, record: &str) -> Result<(), Invalid> {
    let mut game = None;
    served.rules.read("ggf", record.as_bytes(), Detail::Moves, &mut |_, record| {
        let moves = record.moves.into_iter().map(|mv| mv.text).collect();
        game = Some(Opening { start: record.start, moves });
        Ok(())
    })?;
    let game = game.ok_or_else(|| Invalid::new("`set game` needs a game in GGF"))?;
    served.new_game();
    served.go_to(game)
}

fn discs(thought: &Thought) -> Option<String> {
    match thought.score {
        Some(Score::Value(discs)) => Some(format!("{discs:.2}")),
        _ => None,
    }
}

fn node_stats(moves: &[(String, Thought)], seconds: f64) -> String {
    let nodes = moves.iter().filter_map(|(_, thought)| thought.nodes).reduce(u64::saturating_add);
    nodes.map(|nodes| format!("nodestats {nodes} {seconds:.3}\n")).unwrap_or_default()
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
            ("go", _) => return self.go(served),
            ("hint", (count, _)) => return self.hint(served, count.parse().unwrap_or(1)),
            ("move", _) => {
                let outcome = play(served, &parse_move(rest).0);
                served.follow(outcome)?;
            }
            ("set", ("depth", depth)) => {
                let depth = depth.parse().ok().filter(|depth| (1..=1000).contains(depth));
                self.depth =
                    Some(depth.ok_or_else(|| Invalid::new("the depth must be from 1 to 1000"))?);
            }
            ("set", ("game", record)) => {
                let outcome = set_game(served, record);
                served.follow(outcome)?;
            }
            ("set", ("contempt", _)) => {}
            ("set", (name, value)) => {
                served.set_options([(name, Value::Text(value.to_owned()))])?
            }
            _ => {}
        }
        Ok(String::new())
    }

    fn limit(&self) -> Limit {
        Limit { depth: self.depth, ..Limit::default() }
    }

    fn best(&self, served: &mut Served) -> Result<(String, Thought), Invalid> {
        let decision = served.think(self.limit())?;
        // NBoard cannot resign.
        let mv = decision.choice.or(served.board()?.legal_moves().into_iter().next());
        Ok((mv.unwrap_or_default(), decision.thought))
    }

    fn go(&self, served: &mut Served) -> Result<String, Invalid> {
        let (started, best) = (Instant::now(), self.best(served)?);
        let (mv, score) = (written(&best.0), discs(&best.1).unwrap_or_default());
        let seconds = started.elapsed().as_secs_f64();
        Ok(format!("{}=== {mv}/{score}/{seconds:.3}\n", node_stats(&[best], seconds)))
    }

    fn hint(&self, served: &mut Served, count: usize) -> Result<String, Invalid> {
        let (started, legal) = (Instant::now(), served.board()?.legal_moves());
        let ranked = match count.min(legal.len()) {
            0 | 1 => vec![self.best(served)?],
            _ => served.rank(legal, self.limit())?,
        };
        let line = |(mv, thought): &(String, Thought)| {
            let score = discs(thought).unwrap_or_else(|| "0".to_owned());
            format!("search {} {score} 0 {}\n", written(mv), thought.depth.unwrap_or(0))
        };
        let lines: String = ranked.iter().take(count.max(1)).map(line).collect();
        Ok(format!("{lines}{}status\n", node_stats(&ranked, started.elapsed().as_secs_f64())))
    }
}
