//! A checked tournament, as plain data.

mod book;
mod contest;
pub(crate) mod defaults;
mod definition;
mod engine;
mod files;
mod goal;
pub(crate) mod identity;
mod indexed_book;
mod measuring;
mod notation;
mod overtime;
mod players;
mod portable;
mod recording;
mod referee;
mod rotation;
mod rules_program;
mod tune;

use std::sync::Arc;
use std::time::Duration;

use joust_core::erased::Rules;
use joust_core::{Invalid, Opening, Tablebases};

pub(crate) use self::book::{Book, checked_opening};
pub(crate) use self::contest::{Contest, NotStarted, SandboxPaths};
pub(crate) use self::definition::{
    Adjudication, Definition, Lineup, Openings, Refereeing, Schedule, Seating, TablebaseRule,
};
pub(crate) use self::engine::{Bench, Build, Engine, EngineKind, Program, Protocol, split_version};
pub(crate) use self::files::{Files, Layout, LeftOut, Role, is_new_in_format_3};
pub(crate) use self::goal::{Format, Goal, LEAGUE, Question};
pub(crate) use self::indexed_book::IndexedBook;
pub(crate) use self::measuring::{Measuring, largest_margin};
pub(crate) use self::notation::Notation;
pub(crate) use self::overtime::{Overtime, OvertimeKind};
pub(crate) use self::players::{Payoffs, Players};
pub(crate) use self::portable::PortableTest;
pub(crate) use self::recording::{Figure, Recording, VariationCheck};
pub(crate) use self::referee::{Placeholders, WholeGames};
pub(crate) use self::rotation::Rotation;
pub(crate) use self::rules_program::{Description, RulesProgram};
pub(crate) use self::tune::{Dimension, Method, Scale, Tune, assignments, grid};
use crate::error::{Error, Result};
use crate::system::cores;

/// A tournament that is checked and ready to be played by a [`Run`](crate::Run).
#[derive(Clone)]
pub struct Plan {
    pub(crate) definition: Definition,
    pub(crate) rules: Arc<dyn Rules>,
    pub(crate) book: Book,
    pub(crate) tablebases: Option<Arc<dyn Tablebases>>,
    pub(crate) execution: Execution,
    pub(crate) recording: Recording,
    /// Whether an engine that times out after a game, as when it is told the result, loses that
    /// game. Otherwise an engine that is not trusted could hold up every game at no cost.
    pub(crate) late_reply_forfeits: bool,
    /// The name that this match has if it is stored in format 1 or 2, where that is another.
    pub(crate) former_name: Option<String>,
    /// Settings, as for `--set`, that hold each engine at its commit when its branch moves on.
    pub(crate) pins: Vec<String>,
    /// What a standing worker is sent, if it could play this.
    pub(crate) portable: Option<PortableTest>,
    /// The tournament file's text, without the logins in its addresses.
    pub(crate) text: String,
    /// What the user should know, though it is no mistake.
    pub(crate) notes: Vec<String>,
    /// Settings that will not do what they seem to.
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    /// For each seat of the rules, its index in a lineup. They differ where partners share a side.
    pub(crate) fn sides_of_seats(&self) -> Vec<usize> {
        match self.definition.players.count {
            2 => self.rules.info().seats.iter().map(|side| side.index()).collect(),
            count => (0..count).collect(),
        }
    }

    /// The warnings, which in strict mode are an error.
    pub(crate) fn checked_warnings(&self) -> Result<&[String]> {
        match self.warnings.first().filter(|_| self.execution.strict) {
            Some(warning) => Err(Error::input(format!("in strict mode: {warning}"))),
            None => Ok(&self.warnings),
        }
    }

    /// The plan with its definition as a stored run has adopted it.
    pub(crate) fn adopting(mut self, definition: Definition) -> Self {
        if definition.seed != self.definition.seed {
            self.book =
                self.book.reseeded(&definition.openings, self.definition.seed, definition.seed);
        }
        Self { definition, ..self }
    }

    /// The book's opening at a position in the order of play, without any random moves.
    pub(crate) fn opening(&self, position: u64) -> Result<Opening, Invalid> {
        let Definition { openings, seed, .. } = &self.definition;
        if openings.first_generated().is_some_and(|first| position >= first)
            && let Some(generator) = self.rules.opening_generator()
        {
            let number = position.wrapping_add(openings.offset);
            return Ok((generator.generate)(seed.labelled("generated openings").numbered(number)));
        }
        self.book.opening(&*self.rules, position)
    }

    /// Whether the game has no hidden information.
    pub(crate) fn hides_nothing(&self) -> bool {
        match &self.definition.rules_program {
            Some(rules) => !rules.game.hidden,
            None => self.rules.capabilities().perfect_information,
        }
    }

    /// How long an engine may put off one move. In a contest it may not, or it could think meanwhile.
    pub(crate) fn retry_timeout(&self) -> Option<Duration> {
        let timeout = self.execution.retry_timeout.unwrap_or(defaults::RETRY_TIMEOUT);
        self.definition.contest.is_none().then_some(timeout)
    }

    /// How many cores each game is kept on, if it is. In a sandbox they are its own, so that no
    /// entrant can slow down a game that it has no part in.
    pub(crate) fn cores_of_a_game(&self) -> Option<usize> {
        if self.execution.pin {
            return Some(1);
        }
        self.definition.is_sandboxed().then(|| (cores() / self.execution.concurrency).max(1))
    }

    /// The run's name.
    pub fn name(&self) -> &str {
        &self.definition.name
    }
}

/// How a run is carried out. None of it changes a game, so it may change between launches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Execution {
    pub(crate) concurrency: usize,
    pub(crate) max_failures: u64,
    /// How long an engine may put off one move, where that is not the default.
    pub(crate) retry_timeout: Option<Duration>,
    pub(crate) strict: bool,
    /// Whether all that is said to and by engines is written down.
    pub(crate) transcript: bool,
    pub(crate) pin: bool,
    /// Whether an engine that hangs gets a warning of its own. Finding that out takes a moment.
    pub(crate) reports_hangs: bool,
}
