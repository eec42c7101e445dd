//! The engine's side of JSON lines.

use joust_core::{Decision, Invalid, Request};
use serde_json::{Value, json};

use super::{Served, Server};
use crate::protocol::jsonl::Message;
use crate::system::panic::catch_panic;

pub(super) struct Jsonl;

impl Server for Jsonl {
    fn answer(&mut self, served: &mut Served, line: &str) -> Option<String> {
        let reply = match serde_json::from_str(line) {
            _ if line.is_empty() => return Some(String::new()),
            Ok(Message::Quit) => return None,
            Ok(message) => handle(served, message),
            Err(error) => Err(Invalid::new(error.to_string())),
        };
        let mut reply = reply.unwrap_or_else(|error| json!({"error": error.to_string()}));
        reply.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(format!("{reply}\n"))
    }
}

fn handle(served: &mut Served, message: Message) -> Result<Value, Invalid> {
    match message {
        Message::Hello { game, settings, .. } => {
            let own = served.kind.info().name;
            if game != own {
                return Err(Invalid::new(format!("this engine plays {own}, not {game}")));
            }
            if served.info.oracle {
                return Err(Invalid::new("an oracle cannot play from a seat's view"));
            }
            served.set_settings(&settings)?;
            return Ok(json!({"name": served.name()}));
        }
        Message::Options { options } => {
            served.set_options(options.iter().map(|(name, value)| (name, value.clone())))?
        }
        Message::NewGame { seed, .. } => (served.seed, served.briefed) = (seed, None),
        Message::Move { seat, view, limit, .. } => {
            if seat >= served.kind.info().seats.len() {
                return Err(Invalid::new(format!("there is no seat {seat}")));
            }
            let request = Request::new(served.limit_with(limit.into()));
            let search = || {
                served.brief(seat);
                served.rules.ask_view(&mut served.bot, view, &request)
            };
            let Decision { choice, thought } = catch_panic(search)??;
            let (score, mate) = thought.score_or_mate();
            return Ok(json!({
                "move": choice,
                "resign": choice.is_none().then_some(true),
                "score": score,
                "mate": mate,
                "depth": thought.depth,
                "nodes": thought.nodes,
            }));
        }
        Message::GameOver { .. } | Message::Quit => {}
    }
    Ok(json!({}))
}
