//! The games that a `joust` program knows. No other part of the harness names a game.

use std::sync::Arc;

use joust_core::erased::{GameKind, Rules};
use joust_core::text::unknown;
use joust_core::{Game, Invalid, Options, Package, Tool};

/// The games on offer, each with its bots, formats and tools.
pub struct Registry {
    games: Vec<GameKind>,
    tools: Vec<Tool>,
}

impl Registry {
    /// The games that come with joust.
    pub fn builtin() -> Self {
        let mut registry = Self { games: Vec::new(), tools: Vec::new() };
        registry = registry.with(joust_othello::package());
        registry = registry.with(joust_tictactoe::package());
        registry = registry.with(joust_chess::package());
        registry = registry.with(joust_chess::krk_package());
        registry = registry.with(joust_go::package());
        registry = registry.with(joust_bridge::package());
        registry = registry.with_tools(joust_trees::tools());
        registry
    }

    /// Adds a game, in place of any with the same name.
    #[must_use]
    pub fn with<G: Game>(mut self, package: Package<G>) -> Self {
        self.games.retain(|game| game.info().name != G::NAME);
        self.games.push(package.into());
        self
    }

    /// Adds tools that belong to no game.
    #[must_use]
    pub fn with_tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.tools.extend(tools);
        self
    }

    pub(crate) fn games(&self) -> &[GameKind] {
        &self.games
    }

    pub(crate) fn game(&self, name: &str) -> Result<&GameKind, Invalid> {
        let found = self.games.iter().find(|game| game.info().name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| unknown("game", name, self.games.iter().map(|game| game.info().name)))
    }

    /// The rules of a stored run, unless this program lacks its game.
    pub(crate) fn rules(&self, game: &str, settings: &Options) -> Option<Arc<dyn Rules>> {
        self.game(game).and_then(|kind| kind.configure(settings)).ok()
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.games.iter().flat_map(|game| &game.info().tools).chain(&self.tools)
    }
}
