//! A game that the calling program plays itself, between objects of its own.

use std::collections::BTreeMap;

use joust_core::text::quoted;
use serde::Deserialize;

use super::game::Game;
use super::play;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Description, EngineKind};
use crate::stats::Criterion;

/// The keys that mean something although joust neither starts an engine nor sees a move.
const TOURNAMENT_KEYS: &[&str] =
    &["name", "seed", "measure", "game", "engine", "schedule", "sprt", "rating", "tune"];
const GAME_KEYS: &[&str] = &["players", "payoffs", "points_range"];
const ENGINE_KEYS: &[&str] = &["name", "options"];

/// What the caller says that no key of a tournament file can.
#[derive(Deserialize)]
pub(crate) struct CallerGame {
    pub(super) game: String,
    /// What engines are compared by, unless the user says.
    measure: Option<Criterion>,
    /// By the names of the engines.
    versions: BTreeMap<String, String>,
    /// A text that no other call has.
    call: String,
}

impl CallerGame {
    pub(super) fn read(&self, root: &Node) -> Result<Game> {
        let game = &play::checked(root)?;
        refuse_all_but(root, TOURNAMENT_KEYS)?;
        refuse_all_but(game, GAME_KEYS)?;
        let players = play::players(game)?;
        let description = Description {
            name: self.game.clone(),
            // joust sees nothing of it, and each seed may deal another start.
            hidden: true,
            sides: players.usual_names(),
            margin_unit: Some("points".to_owned()),
            measure: self.measure,
            players,
            protocols: Vec::new(),
        };
        Ok(Game::of_caller(description))
    }

    /// What the engine with this table is.
    pub(super) fn engine(&self, node: &Node, name: &str) -> Result<EngineKind> {
        refuse_all_but(node, ENGINE_KEYS)?;
        let object = self.versions.get(name).cloned();
        let call = object.is_none().then(|| self.call.clone());
        Ok(EngineKind::Object { object, call })
    }
}

fn refuse_all_but(table: &Node, keys: &[&str]) -> Result<()> {
    match table.children().iter().find(|entry| !keys.contains(&entry.key.as_str())) {
        Some(stray) => Err(stray.refuse_key(format!(
            "{} does not apply where `play` plays the games, as joust starts no engine and sees \
             no move",
            quoted(&stray.key)
        ))),
        None => Ok(()),
    }
}
