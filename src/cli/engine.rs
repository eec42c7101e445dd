//! `joust engine`.

use clap::Args;
use joust_core::Seed;

use super::bots::{self, LimitFlags};
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Protocol, defaults};
use crate::serve::{Served, serve};

/// Serve a built-in bot on standard input and output, for a GUI or another runner
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust engine othello --bot endcut --protocol nboard\n  joust engine othello --bot probcut:t=1.2 --protocol gtp --depth 8"
)]
pub(super) struct Engine {
    /// The game, with any settings, as in go:size=9
    game: String,
    /// The bot, with any options, as in probcut:t=1.2 [default: the game's own]
    #[arg(long)]
    bot: Option<String>,
    /// What to speak [default: the game's most usual protocol]
    #[arg(long, ignore_case = true)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    limit: LimitFlags,
    /// The source of the bot's randomness
    #[arg(long, value_name = "N", default_value_t = defaults::SEED)]
    seed: u64,
}

impl Engine {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (kind, settings) = bots::game(registry, &self.game)?;
        let bot = self.bot.as_deref().unwrap_or(bots::usual(kind.info()).name);
        let (bot, options) = bots::name_and_options(bot)?;
        let served =
            Served::new(kind, settings, bot, &options, self.limit.limit(), Seed(self.seed))?;
        let offered = served.protocols();
        let protocol = self.protocol.unwrap_or(offered[0]);
        if !offered.contains(&protocol) {
            let names: Vec<&str> = offered.iter().map(|protocol| protocol.name()).collect();
            return Err(Error::input(format!(
                "{} can be served over {}, not {}",
                kind.info().name,
                names.join(", "),
                protocol.name()
            )));
        }
        serve(served, protocol)
    }
}
