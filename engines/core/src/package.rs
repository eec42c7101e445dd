//! Everything that a game's crate offers, in one value.

use crate::archive::ArchiveFormat;
use crate::{BotSpec, Format, Game, Tool, random};

/// A game with its bots, file formats and tools, ready to be registered.
pub struct Package<G: Game> {
    pub(crate) bots: Vec<BotSpec<G>>,
    pub(crate) formats: Vec<ArchiveFormat<G>>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) conditions: &'static [&'static str],
}

impl<G: Game> Package<G> {
    /// The game with the `random` bot.
    pub fn new() -> Self {
        Self { bots: vec![random::spec()], formats: Vec::new(), tools: Vec::new(), conditions: &[] }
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
    pub fn format(self, format: Format<G>) -> Self {
        self.archive(format.into())
    }

    /// Adds a file format, as [`Package::format`] does, whose reader goes on after a bad record.
    #[must_use]
    pub fn archive(mut self, format: ArchiveFormat<G>) -> Self {
        self.formats.push(format);
        self
    }

    /// Names the settings that leave it the same game, as komi does in Go. Results that differ in
    /// any other setting do not belong on one rating list.
    #[must_use]
    pub fn conditions(mut self, settings: &'static [&'static str]) -> Self {
        self.conditions = settings;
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
