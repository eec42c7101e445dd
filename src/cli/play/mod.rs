//! `joust play`.

mod console;
mod drawing;
mod memory;
mod series;
mod tally;
mod venue;

use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;
use joust_core::{Limit, Options, Seed};

use super::bots::{self, LimitFlags};
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::defaults;
use crate::player::build_bot;
use memory::PlayerMemory;
use series::Series;
use venue::Venue;

/// Play a game against a bot, in the terminal
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust play tictactoe --name Ada
  joust play othello --bot mpc --side white --depth 4
  joust play ./nim.py:heap=10")]
pub(super) struct Play {
    /// A game or a rules program, with any settings, as in go:size=9 or ./nim.py:heap=7
    game: String,
    /// The bot, with any options, as in probcut:t=1.2 [default: one that learns, or the game's own]
    #[arg(long)]
    bot: Option<String>,
    /// Your side: first, second, or its name in the game, such as white [default: first]
    #[arg(long)]
    side: Option<String>,
    /// Your name, under which a bot that learns remembers you between runs
    #[arg(long, visible_alias = "player")]
    name: Option<String>,
    /// The folder of those memories
    #[arg(long, value_name = "FOLDER", default_value = format!("{}/players", defaults::RUNS_FOLDER))]
    memories: PathBuf,
    /// Start from this position [default: the standard one]
    #[arg(long, allow_hyphen_values = true)]
    position: Option<String>,
    #[command(flatten)]
    limit: LimitFlags,
    /// The source of the bot's randomness [default: another each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Play {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let venue = Venue::open(registry, &self.game, self.position)?;
        let (rules, game) = (&*venue.rules, venue.rules.info());
        let seat = self.side.as_deref().map_or(Ok(0), |text| venue.seat(text))?;
        let limit = Some(self.limit.limit()).filter(|&limit| limit != Limit::default());

        let (info, options) = match &self.bot {
            Some(text) => {
                let (name, options) = bots::name_and_options(text)?;
                (game.bot(name)?, options)
            }
            None if venue.is_hidden() => (game.bot("random")?, Options::default()),
            None => (bots::usual(game), Options::default()),
        };
        let options = options.resolve(&info.options)?;
        let bots = (1..venue.players.count).map(|_| build_bot(rules, info.name, &options));
        let bots = bots.collect::<Result<_, _>>().map_err(|error| match self.bot {
            Some(_) => error.into(),
            None => Error::input(format!("`{}`: {error}; choose another --bot", info.name)),
        })?;
        let player_memory = match (info.beliefs.filter(|_| info.learns(&options)), &self.name) {
            (Some(beliefs), Some(name)) => {
                let folder = self.memories.join(game.name).join(info.name);
                Some(PlayerMemory::of_player(beliefs, &folder, name)?)
            }
            (Some(beliefs), None) => Some(PlayerMemory::of_stranger(beliefs)),
            (None, _) => None,
        };
        let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        Series {
            venue: &venue,
            seat,
            info,
            bots,
            limit: limit.unwrap_or_else(|| rules.default_limit()),
            seed: Seed(self.seed.unwrap_or_else(now)),
            player_memory,
        }
        .play()
    }
}
