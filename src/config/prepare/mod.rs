//! The second phase: from a [`Spec`] to a [`Plan`].
//!
//! Whatever needs no program comes first, so that no mistake waits for a build or for an engine.

mod bench;
pub(super) mod book;
mod book_files;
mod build;
mod engine;
mod files;
mod handshake;
mod imports;
mod layout;
mod measure;
mod mentions;
mod notation;
mod outputs;
mod program;
mod rules_program;
mod sandbox;
mod seats;
mod submission;
mod tablebases;
mod tune;
mod warnings;

use std::sync::Arc;

use joust_core::erased::Rules;

pub(crate) use self::book_files::format_of;
pub(super) use self::build::repository;
use self::handshake::handshake;
pub(crate) use self::layout::{mark_filled_places, rearranged};
pub(crate) use self::measure::largest_margin;
pub(crate) use self::program::look_up;
pub(crate) use self::rules_program::rules_alone;
use self::sandbox::Sandbox;
use super::spec::engine::Entry;
use super::spec::{Spec, contest, remote, schedule};
use super::tree::Node;
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::identity::{Scope, identity};
use crate::plan::{
    Book, Definition, EngineKind, Execution, Goal, Plan, Players, Refereeing, Tune, defaults,
    is_new_in_format_3,
};
use crate::system::cores;
use crate::system::git::without_logins;
use crate::system::hash::short_hash;
use crate::system::time::parse_duration;

impl Spec {
    /// Reads the book, and builds, finds, hashes and greets the programs.
    pub(crate) fn prepare(mut self, registry: &Registry) -> Result<Plan> {
        let mut rules = self.game.rules.clone();
        let settings = self.game.settings.clone();
        let sandbox = Sandbox::of(&self)?;
        let (tablebase_rule, tablebases) = tablebases::open(&self.root, &*rules)?.unzip();
        book::check_file(&self.root, rules.info())?;
        let is_confined = sandbox.is_some();
        let mut builds = Vec::new();
        let is_entrant = |entry: &Entry| entry.is_entrant;
        let needs_build = |entry: &Entry| {
            entry.node.first_of(&["git", "build"]).is_some() || entry.upload.is_some()
        };
        self.for_each_engine(is_entrant, |entry| {
            if needs_build(entry) {
                Ok(())
            } else {
                engine::assemble(entry, &*rules, is_confined, &mut builds)
            }
        })?;
        if let Some(tune) = &self.tune {
            tune::try_with_bot(tune, &self.entries, &*rules)?;
        }

        // A rules program is the first to start, as the book cannot be read without it.
        let mut book_rules = rules.clone();
        let mut rules_program = None;
        if let Some(command) = self.game.program.take() {
            let greeted = rules_program::greet(&self.root, command, &settings)?;
            book_rules = greeted.book_rules;
            rules = Arc::new(greeted.program.game.rules());
            let game = &greeted.program.game;
            self.for_each_engine(|_| true, |entry| notation::choose(entry, game))?;
            rules_program = Some(greeted.program);
            self.for_each_engine(|_| true, |entry| rules_program::check_bot(entry, &*rules))?;
        }
        let opened = book::read(&self.root, &*book_rules, self.seed)?;
        let caller_game = self.game.of_caller.take();
        let description = rules_program.as_ref().map(|it| &it.game).or(caller_game.as_ref());
        let players = description.map_or_else(Players::default, |game| game.players);
        seats::check(&self.root, &self.goal, players)?;
        let measuring =
            measure::read(&self.root, &*rules, description, players, self.schedule.seats)?;
        self.for_each_engine(|_| true, |entry| book::check_set_up(&opened.book, entry, &*rules))?;

        // Only now are engines built and started. No command of a contest's entrant runs unconfined.
        let is_trusted = |entry: &&mut Entry| !entry.is_entrant || self.contest.is_none();
        build::working_trees(self.entries.iter_mut().filter(is_trusted))?;
        self.for_each_engine(is_entrant, |entry| {
            submission::unpack(entry, sandbox.as_ref().map(|sandbox| &sandbox.shared))?;
            if needs_build(entry) {
                engine::assemble(entry, &*rules, is_confined, &mut builds)
                    .map_err(|error| entry.failed_build.take().unwrap_or(error))
            } else {
                Ok(())
            }
        })?;
        let is_hidden = rules_program.as_ref().map(|program| program.game.hidden);
        self.restart_if_hidden(is_hidden, &*rules, &opened.book);
        if let Some(sandbox) = sandbox {
            sandbox.confine(&mut self.entries);
        }
        let mut notes = [std::mem::take(&mut self.notes), opened.notes].concat();
        self.for_each_engine(is_entrant, |entry| bench::check(entry, &mut notes))?;
        let mut shortcomings = Vec::new();
        let greet = |entry: &mut Entry| {
            entry.failed_build.take().map_or(Ok(()), Err)?;
            let (lacking, remarks) = engine::watching_files(entry, |entry| {
                let mut remarks = Vec::new();
                Ok((handshake(entry, &rules, &settings, &mut remarks)?, remarks))
            })?;
            shortcomings.extend(lacking);
            notes.extend(remarks);
            Ok(())
        };
        if let Some(contest) = &mut self.contest {
            contest.tried = self.entries.iter().map(|entry| entry.engine.clone()).collect();
        }
        self.for_each_engine(|_| true, greet)?;
        notes.extend(self.entries.iter().flat_map(build::other_engine_files));
        let pins = build::pins(&self.root, &self.entries);
        let goal = match self.tune {
            Some(tune) => {
                let measure = self.root.word("tune.measure").or(measuring.measure);
                let tune = tune::finish(tune, &mut self.entries)?;
                Goal::Tuning(Tune { measure: measure.unwrap_or_default(), ..tune })
            }
            // A contest's schedule is of those that have started.
            None if self.contest.is_some() => {
                schedule::goal(&self.root, &self.entries, self.contest.as_ref())?
            }
            None => self.goal,
        };

        let mut game = rules.info().name.to_owned();
        // A rules program's records must never be taken for those of a built-in game.
        if description.is_some() && registry.game(&game).is_ok() {
            game += " (program)";
        }
        let mut definition = Definition {
            name: String::new(),
            seed: self.seed,
            game,
            settings,
            rules_program,
            caller_game,
            schedule: self.schedule,
            openings: opened.openings,
            referee: Refereeing { tablebases: tablebase_rule, ..self.referee },
            tablebase_folders: tablebases::folders(&self.root),
            scale: self.scale,
            engines: self.entries.into_iter().map(|entry| entry.engine).collect(),
            contest: self.contest,
            goal,
            players,
            measuring,
            anchor: self.rating.anchor,
            anchors: self.rating.anchors,
        };
        let former_name = if self.name.is_none() { former_name(&definition) } else { None };
        definition.name = self.name.unwrap_or_else(|| name_by_contents(&definition));
        let execution = execution(&self.root, &definition, &mut notes);
        let plan = Plan {
            warnings: [
                self.warnings,
                warnings::of(&definition, &execution, &shortcomings, &*rules),
            ]
            .concat(),
            portable: remote::portable_test(&self.root, self.stage, &definition),
            late_reply_forfeits: definition.contest.is_some(),
            definition,
            rules,
            book: opened.book,
            tablebases,
            recording: self.recording,
            execution,
            former_name,
            pins,
            text: without_logins(&self.text),
            notes,
        };
        book::check_random_moves(&self.root, &plan)?;
        Ok(plan)
    }

    /// Takes a step with each engine. A failure ends the preparing, unless this is a contest and
    /// the engine `may_be_withdrawn`. A disk that cannot be written to is no engine's fault.
    fn for_each_engine(
        &mut self,
        may_be_withdrawn: impl Fn(&Entry) -> bool,
        mut step: impl FnMut(&mut Entry) -> Result<()>,
    ) -> Result<()> {
        let Some(contest) = &mut self.contest else {
            return self.entries.iter_mut().try_for_each(step);
        };
        for mut entry in std::mem::take(&mut self.entries) {
            match step(&mut entry) {
                Ok(()) => self.entries.push(entry),
                Err(error) if may_be_withdrawn(&entry) && !matches!(error, Error::Write { .. }) => {
                    contest::withdraw(contest, entry.engine.name, &error);
                }
                Err(error) => return Err(error),
            }
        }
        contest::check_remaining(contest, &self.entries)
    }

    /// Has programs start anew for each game if the seats see different things, since a process
    /// that played both games of a pair would know the deal from the other seat. A rules program
    /// says whether its game `is_hidden`, and a process is then kept for deals that are new to it.
    /// Outside a contest, an engine's own `restart` decides.
    fn restart_if_hidden(&mut self, is_hidden: Option<bool>, rules: &dyn Rules, book: &Book) {
        let views_differ = || {
            let board = rules.open(&book.opening(rules, 0).ok()?).ok()?;
            Some(board.view(0) != board.view(1))
        };
        let is_forced = self.contest.is_some() && is_hidden.or_else(views_differ).unwrap_or(true);
        // Two lines of a book may hold one deal, and an entrant would make use of that.
        let are_deals_known = self.contest.is_none()
            || self.root.get("openings.file").is_none_or(book::means_no_book);
        for Entry { engine, node, .. } in &mut self.entries {
            if let EngineKind::Outside(program) = &mut engine.kind {
                program.restart = is_forced || node.flag("restart").or(is_hidden).unwrap_or(false);
                program.stays_for_new_deals = program.restart
                    && is_hidden.is_some()
                    && are_deals_known
                    && !node.is_true("restart");
            }
        }
    }
}

/// A name that gives the same match the same folder, so that it resumes or extends, while any other
/// match gets its own.
fn name_by_contents(definition: &Definition) -> String {
    // A match must find its folder again, whichever generator of openings it began with.
    let mut definition = definition.clone();
    definition.openings.generator = None;
    let mut identity = identity(&definition, Scope::OneMachine);
    identity["schedule"]["pairs"].take();
    let engines = definition.engine_names().take(2);
    let names: Vec<String> = engines.map(|name| name.chars().take(24).collect()).collect();
    format!("{}-{}", names.join("-vs-"), short_hash(&identity.to_string(), 6))
}

/// The name that a match has if it is stored in format 1 or 2, where that is another.
fn former_name(definition: &Definition) -> Option<String> {
    let mut former = definition.clone();
    let programs = former.engines.iter_mut().filter(|engine| engine.program().is_some());
    let rules = former.rules_program.iter_mut().map(|rules| &mut rules.files);
    for files in programs.map(|engine| &mut engine.files).chain(rules) {
        files.retain(|role, file| !is_new_in_format_3(role, file));
    }
    Some(name_by_contents(&former)).filter(|name| *name != name_by_contents(definition))
}

/// How the run is carried out. The usual concurrency depends on the options that engines took.
fn execution(root: &Node, definition: &Definition, notes: &mut Vec<String>) -> Execution {
    let pin = root.is_true("referee.pin");
    // One engine of a game thinks at a time.
    let cores_per_game = if pin { 1 } else { definition.most_threads() };
    let usual = (cores() / cores_per_game).max(1);
    let mut concurrency = root.count("schedule.concurrency").map_or(usual, |count| count as usize);
    if definition.is_sandboxed() && concurrency > cores() {
        notes.push(format!(
            "each game of a contest needs a core to itself, so the concurrency is {}, not {concurrency}",
            cores()
        ));
        concurrency = cores();
    }
    Execution {
        concurrency,
        max_failures: root.count("referee.max_failures").unwrap_or(defaults::MAX_FAILURES),
        retry_timeout: root.text("referee.retry_timeout").and_then(|text| parse_duration(&text)),
        strict: root.is_true("referee.strict"),
        transcript: root.is_true("referee.transcript"),
        pin,
        reports_hangs: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engines_threads_lower_the_default_concurrency() {
        let plan = |rest: &str| {
            let text = format!(
                "game.kind = 'othello'\n{rest}\n[[engine]]\nbot = 'mpc'\noptions.threads = 2\n\
                 [[engine]]\nbot = 'full-width'"
            );
            Plan::from_text(&Registry::builtin(), text, &[]).unwrap()
        };
        assert_eq!(plan("").execution.concurrency, (cores() / 2).max(1));
        assert_eq!(plan("schedule.concurrency = 7").execution.concurrency, 7);
        let tuned = "tune = { engine = 'mpc', method = 'sweep', against = 'full-width', \
                     options.threads.values = [1, 2, 64] }";
        assert_eq!(plan(tuned).definition.most_threads(), 64);
        let pinned = plan("referee.pin = true");
        assert_eq!(pinned.execution.concurrency, cores());
        assert!(pinned.warnings[0].contains("2 threads must share"), "{:?}", pinned.warnings);
    }
}
