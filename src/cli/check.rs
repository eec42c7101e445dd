//! `joust check`.

use std::path::PathBuf;

use clap::Args;
use joust_core::text::{printable, quoted};

use crate::error::{Error, Result};
use crate::plan::{Engine, EngineKind, Goal, NotStarted, Openings, Plan, Protocol, defaults};
use crate::runner::{try_engine, try_rules};
use crate::system::words::counted;
use crate::{Registry, competition};

/// Check a tournament file and its book, and have each engine make a move
#[derive(Args)]
#[command(after_help = "Example:\n  joust check my.toml")]
pub(super) struct Check {
    /// A tournament file, or the name of a bundled tournament
    file: PathBuf,
    /// Change a key of the file, as in schedule.pairs=100
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

impl Check {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let plan = Plan::from_file(registry, &self.file, &self.settings)?;
        for warning in plan.checked_warnings()? {
            super::say(format_args!("warning: {warning}"));
        }
        plan.book.check(&*plan.rules)?;
        let definition = &plan.definition;
        if let Some(found) = try_rules(&plan)? {
            let chance =
                if found.uses_chance { "they use chance" } else { "they seem not to use chance" };
            line(format!(
                "rules: {} random games were played twice, with the same result; {chance}",
                found.games
            ))?;
            if found.unfinished > 0 {
                line(format!("note: {} of them had not ended at `move_limit`", found.unfinished))?;
            }
        }
        let mut failed = Vec::new();
        for engine in &definition.engines {
            match try_engine(&plan, &engine.name) {
                Err(Error::Invalid(failure)) if definition.contest.is_some() => {
                    failed.push(&engine.name);
                    line(failure.reason)?
                }
                tried => line(trial(engine, tried?))?,
            }
        }
        let unstarted = definition.contest.as_ref().map_or(&[][..], |contest| &contest.unstarted);
        for NotStarted { name, reason, .. } in unstarted {
            failed.push(name);
            super::print(format_args!("{} {reason}\n", printable(name)))?;
        }
        plan.notes.iter().try_for_each(|note| super::print(format_args!("note: {note}\n")))?;
        let openings = described(&definition.openings);
        let games = competition::planned_games(definition)?;
        let games = match definition.goal {
            Goal::League { precision } if definition.schedule.pairs == defaults::LEAGUE_PAIRS => {
                format!("a league to ±{precision} Elo")
            }
            Goal::Test { .. } if definition.schedule.pairs == defaults::UNTIL_CLEAR_PAIRS => {
                "a match until the answer is clear".to_owned()
            }
            Goal::Test { .. } => {
                format!("at most {}, or until the test decides", counted(games, "game"))
            }
            _ => format!("{} planned", counted(games, "game")),
        };
        let planned = format!("{}, {openings}, {games}", definition.game);
        if failed.is_empty() {
            return line(format!("ok: {planned}"));
        }
        line(planned)?;
        let engines = definition.engines.len() + unstarted.len();
        let names = Vec::from_iter(failed.iter().map(|name| name.as_str())).join(", ");
        line(format!("{} of the {engines} engines cannot play: {names}", failed.len()))
    }
}

fn described(openings: &Openings) -> String {
    let book = match openings.count {
        Some(count) if openings.generator.is_some() => {
            format!("{} and then generated ones", counted(count, "opening"))
        }
        Some(count) => counted(count, "opening"),
        None => "dealt openings".to_owned(),
    };
    match openings.random_moves {
        0 => book,
        moves => format!("{book} with {}", counted(moves, "random move")),
    }
}

/// What an engine is, and what came of its trial move.
fn trial(engine: &Engine, mv: Option<String>) -> String {
    let kind = match &engine.kind {
        EngineKind::Builtin { bot, oracle: true, .. } => format!("the oracle {bot}"),
        EngineKind::Builtin { bot, .. } => format!("the bot {bot}"),
        EngineKind::Outside(program) if program.protocol == Protocol::Plain => {
            return format!(
                "{}: {}, played a game against itself",
                engine.name,
                program.path.display()
            );
        }
        EngineKind::Object { .. } => "an object".to_owned(),
        EngineKind::Outside(program) => {
            format!("{} at {}", quoted(&program.identity), program.path.display())
        }
    };
    let outcome = mv.map_or("made no move".to_owned(), |mv| format!("played the move {mv}"));
    format!("{}: {kind}, {outcome}", engine.name)
}

fn line(text: String) -> Result<()> {
    super::print(format_args!("{}\n", printable(&text)))
}
