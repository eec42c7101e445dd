//! Everything that a game's crate offers, in one value.

use crate::{BotSpec, Format, Game, Tool, random};

/// A game with its bots, file formats and tools, ready to be registered.
pub struct Package<G: Game> {
    pub(crate) bots: Vec<BotSpec<G>>,
    pub(crate) formats: Vec<Format<G>>,
    pub(crate) tools: Vec<Tool>,
}

impl<G: Game> Package<G> {
    /// The game with the `random` bot.
    pub fn new() -> Self {
        Self { bots: vec![random::spec()], formats: Vec::new(), tools: Vec::new() }
    }

    /// Adds a bot, in place of any with the same name.
    #[must_use]
    pub fn bot(mut self, bot: BotSpec<G>) -> Self {
        self.bots.retain(|other| other.info.name != bot.info.name);
        self.bots.push(bot);
        self
    }

    /// Adds a file format. The first is assumed for files with an unknown extension.
    #[must_use]
    pub fn format(mut self, format: Format<G>) -> Self {
        self.formats.push(format);
        self
    }

    /// Adds a tool.
    #[must_use]
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }
}

impl<G: Game> Default for Package<G> {
    fn default() -> Self {
        Self::new()
    }
}
