//! `joust play`.

mod console;
mod drawing;
mod memory;
mod series;

use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;
use joust_core::erased::{Board, GameInfo};
use joust_core::text::{quoted, unknown};
use joust_core::{Limit, Options, Picture, Seed, Side, Turn};

use super::bots::{self, LimitFlags};
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::defaults;
use crate::player::build_bot;
use memory::PlayerMemory;
use series::Series;

/// Play a board game against a bot, in the terminal
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust play tictactoe --name Ada
  joust play othello --bot mpc --side white --depth 4")]
pub(super) struct Play {
    /// The game, with any settings, as in go:size=9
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
        let (kind, settings) = bots::game(registry, &self.game)?;
        let (rules, game) = (kind.configure(&settings)?, kind.info());
        check_playable(game, &*rules.board(self.position.as_deref())?)?;
        let side = self.side.as_deref().map_or(Ok(Side::First), |text| side(game, text))?;
        let limit = Some(self.limit.limit()).filter(|&limit| limit != Limit::default());

        let (info, options) = match &self.bot {
            Some(text) => {
                let (name, options) = bots::name_and_options(text)?;
                (game.bot(name)?, options)
            }
            None => (bots::usual(game), Options::default()),
        };
        let options = options.resolve(&info.options)?;
        let bot = build_bot(&*rules, info.name, &options).map_err(|error| match self.bot {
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
            rules: &*rules,
            start: self.position.as_deref(),
            side,
            info,
            bot,
            limit: limit.unwrap_or_else(|| rules.default_limit()),
            seed: Seed(self.seed.unwrap_or_else(now)),
            player_memory,
        }
        .play()
    }
}

fn check_playable(game: &GameInfo, board: &dyn Board) -> Result<()> {
    let has_board = matches!(board.picture(), Some(Picture::Grid(_)));
    if game.seats != Side::BOTH || (!has_board && board.view(0) != board.view(1)) {
        let name = game.name;
        return Err(Error::input(format!(
            "`play` is for games of two players with nothing hidden, which {name} is not"
        )));
    }
    match board.turn() {
        Turn::Seat(_) => Ok(()),
        Turn::Over(outcome) => Err(Error::input(format!(
            "the game is already over at {}: {}",
            quoted(&board.position()),
            outcome.reason
        ))),
    }
}

fn side(game: &GameInfo, text: &str) -> Result<Side> {
    let names = || game.sides.into_iter().chain(["first", "second"]);
    let index = names().position(|name| name.eq_ignore_ascii_case(text));
    Ok(Side::BOTH[index.ok_or_else(|| unknown("side", text, names()))? % 2])
}
