//! Games, bots and limits as they are written on the command line.

use std::time::Duration;

use clap::Args;
use joust_core::erased::{GameInfo, GameKind};
use joust_core::text::quoted;
use joust_core::{BotInfo, Limit, Options, Value};

use crate::Registry;
use crate::config::Node;
use crate::error::{Error, Result};
use crate::system::time::{format_duration, parse_duration};

/// Splits `probcut:t=1.2,s=3` into a name and its values.
pub(super) fn name_and_options(text: &str) -> Result<(&str, Options)> {
    let (name, rest) = text.split_once(':').unwrap_or((text, ""));
    let option = |item: &str| match item.split_once('=') {
        Some((key, value)) => Ok((key.trim().to_owned(), Value::Text(value.trim().to_owned()))),
        None => {
            Err(Error::input(format!("in {}, {} must be NAME=VALUE", quoted(text), quoted(item))))
        }
    };
    Ok((name, rest.split(',').filter(|item| !item.is_empty()).map(option).collect::<Result<_>>()?))
}

/// A game such as `go:size=9`, with all of its settings.
pub(super) fn game<'a>(registry: &'a Registry, text: &str) -> Result<(&'a GameKind, Options)> {
    let (name, settings) = name_and_options(text)?;
    let kind = registry.game(name)?;
    Ok((kind, settings.resolve(&kind.info().settings)?))
}

#[derive(Args)]
pub(super) struct LimitFlags {
    /// Nodes per move
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000_000_000))]
    pub(super) nodes: Option<u64>,
    /// Plies per move
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub(super) depth: Option<u32>,
    /// Time per move, such as 100ms
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(super) move_time: Option<Duration>,
}

impl LimitFlags {
    pub(super) fn limit(&self) -> Limit {
        Limit { nodes: self.nodes, depth: self.depth, move_time: self.move_time, clock: None }
    }

    /// Sets the keys of a tournament that these flags stand for.
    pub(super) fn set_keys(&self, keys: &mut Node) {
        keys.set_optional("limit.nodes", self.nodes.map(u64::cast_signed));
        keys.set_optional("limit.depth", self.depth);
        keys.set_optional("limit.move_time", self.move_time.map(format_duration));
    }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text)
        .filter(|time| time.as_millis() > 0)
        .ok_or("a time is a number with its unit, such as 100ms or 2s")
}

/// A bot that learns, or else the game's first bot of its own, or else the better baseline.
pub(super) fn usual(game: &GameInfo) -> &BotInfo {
    let learns = |bot: &BotInfo| {
        Options::default().resolve(&bot.options).is_ok_and(|options| bot.learns(&options))
    };
    let rank = |bot: &&BotInfo| (bot.oracle, bot.name == "random", bot.name == "uct", !learns(bot));
    game.bots.iter().min_by_key(rank).expect("every game has `random`")
}
