//! Choosing what an engine speaks, once a rules program has said what its game is played in.

use joust_core::text::quoted;

use crate::config::spec::engine::Entry;
use crate::config::spec::program::{is_script, only_protocols};
use crate::error::Result;
use crate::plan::{Description, EngineKind, Notation, Protocol};

pub(super) fn choose(Entry { engine, node, .. }: &mut Entry, game: &Description) -> Result<()> {
    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(()) };
    let is_unnamed = node.get("protocol").is_none() && !is_script(node);
    if let Some(usual) = game.protocols.first().filter(|_| is_unnamed) {
        program.protocol = usual.name;
    }
    let other = node.word::<Protocol>("notation");
    if matches!(program.protocol, Protocol::Jsonl | Protocol::Plain) {
        return match other {
            Some(_) => {
                Err(node.refuse_at("notation", "JSON lines has only the rules' own notation"))
            }
            None => Ok(()),
        };
    }
    if game.hidden || !game.players.is_head_to_head() {
        let reason = format!(
            "{} is for two seats against each other with nothing hidden, so {}",
            quoted(program.protocol.name()),
            only_protocols([Protocol::Jsonl])
        );
        return Err(node.refuse_at("protocol", reason));
    }
    let name = other.unwrap_or(program.protocol);
    let declared = game.protocols.iter().find(|notation| notation.name == name);
    if declared.is_none() && !game.protocols.is_empty() {
        let offered = game.protocols.iter().map(|notation| notation.name);
        let offered = offered.filter(|&name| name != Protocol::Jsonl);
        return Err(match other {
            Some(_) => {
                let names: Vec<String> = offered.map(|name| quoted(name.name())).collect();
                let reason = format!("the rules' notations are: {}", names.join(", "));
                node.refuse_at("notation", reason)
            }
            None => node.refuse_at("protocol", only_protocols(offered.chain([Protocol::Jsonl]))),
        });
    }
    program.notation = Some(declared.cloned().unwrap_or(Notation::plain(name)));
    Ok(())
}
