//! TOML in, a checked [`Plan`] out.

mod book;
pub(crate) mod bundle;
mod contest;
mod engine;
mod folder;
mod game;
mod git;
mod keys;
mod node;
mod overrides;
mod program;
mod rating;
mod referee;
mod schedule;
mod shape;
mod source;
mod time;
mod tune;
mod tune_list;
mod tune_option;
mod warnings;

use std::path::{Path, PathBuf};

use joust_core::Seed;
use joust_core::text::unknown;
use tempfile::TempDir;

pub(crate) use self::book::format_of;
use self::contest::Admission;
use self::game::Game;
use self::node::Node;
pub(crate) use self::program::{is_python, look_up};
use self::rating::Rating;
use self::source::Source;
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Definition, Execution, Plan, RepeatRule, Withdrawn, defaults};
use crate::system::cores;
use crate::system::log::Transcript;

impl Plan {
    /// Reads a tournament file, or the bundled tournament of that name. Each of `settings` changes
    /// a key as `--set` does, as in `schedule.pairs=100`. Outside engines are started once, to check them.
    pub fn from_file(
        registry: &Registry,
        file: impl AsRef<Path>,
        settings: &[String],
    ) -> Result<Self> {
        let file = file.as_ref();
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        if file.is_file() || file.components().count() != 1 || (file.exists() && !file.is_dir()) {
            let source = Source::read(file, file.display().to_string())?;
            return Self::build(registry, source, &stem, settings);
        }
        let names: Vec<&str> = bundle::tournaments().into_iter().map(|(name, _)| name).collect();
        if !names.contains(&&*file.to_string_lossy()) {
            let advice = unknown("bundled tournament", &file.to_string_lossy(), names);
            return Err(Error::input(format!(
                "there is no file {}, and it is an {advice}",
                file.display()
            )));
        }
        let folder =
            TempDir::new().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
        bundle::unpack(folder.path())?;
        let inside = format!("tournaments/{stem}.toml");
        let source = Source::read(&folder.path().join(&inside), inside)?;
        Ok(Self {
            _unpacked: Some(folder.into()),
            ..Self::build(registry, source, &stem, settings)?
        })
    }

    /// The same for the text of such a file, whose paths start at the working folder. Unless it
    /// has a `name`, the run is named `match`.
    pub fn from_text(
        registry: &Registry,
        text: impl Into<String>,
        settings: &[String],
    ) -> Result<Self> {
        let source =
            Source { label: Some("text".to_owned()), text: text.into(), folder: PathBuf::new() };
        Self::build(registry, source, "match", settings)
    }

    /// The same for text that was put together from flags, which errors must not quote.
    pub(crate) fn from_flags(
        registry: &Registry,
        text: String,
        settings: &[String],
    ) -> Result<Self> {
        Self::build(
            registry,
            Source { label: None, text, folder: PathBuf::new() },
            "match",
            settings,
        )
    }

    fn build(
        registry: &Registry,
        source: Source,
        stem: &str,
        overrides: &[String],
    ) -> Result<Self> {
        let text = source.text.clone();
        let mut root = Node::parse(source)?;
        overrides.iter().try_for_each(|setting| overrides::apply(&mut root, setting))?;
        keys::TOURNAMENT.check(&mut root)?;

        let game = Game::read(&root, registry)?;
        let mut notes = Vec::new();
        let mut admission = Admission::read(&root, &mut notes)?;
        let mut entries = engine::read_all(&root, &*game.rules, admission.as_mut(), &mut notes)?;
        game.restart_if_hidden(&mut entries);
        let Game { name: game, settings, rules, book_rules, program: rules_program } = game;
        let seed = Seed(root.count("seed").unwrap_or(defaults::SEED));
        let (book, openings) = book::read(&root, &*book_rules, seed, &mut notes)?;
        let mut handshake =
            |entry: &mut _| program::handshake(entry, &rules, &settings, &book, &mut notes);
        // A contest's schedule is of those that start.
        if let Some(admission) = &mut admission {
            let hidden = rules_program.as_ref().map(|program| program.game.hidden);
            contest::restart_if_hidden(&mut entries, hidden, &*rules, &book);
            admission.admit(&root, &mut entries, &mut handshake)?;
        }
        let needed = if root.get("tune").is_some() { 1 } else { 2 };
        if entries.len() < needed {
            let reason =
                format!("this file needs at least {needed} [[engine]], and has {}", entries.len());
            return Err(root.refuse_at("engine", reason));
        }
        let schedule = schedule::schedule(&root, &entries)?;
        let sprt = schedule::sprt(&root, &entries, &schedule)?;
        let (referee, tablebases) = referee::read(&root, &*rules)?;
        let recording = referee::recording(&root, &*rules)?;
        let Rating { anchor, anchors } = rating::read(&root, &entries, &schedule)?;

        // Programs are started last, so that a slip in the file is reported at once.
        if admission.is_none() {
            entries.iter_mut().try_for_each(handshake)?;
        }
        let tune = tune::read(&root, &mut entries, &schedule, &*rules, &mut notes)?;

        let mut warnings = warnings::of(&referee, &entries, &*rules);

        let definition = Definition {
            name: root.text("name").unwrap_or_else(|| stem.to_owned()),
            seed,
            game,
            settings,
            rules_program,
            schedule,
            openings,
            referee,
            scale: time::scale(&root, &entries)?,
            engines: entries.into_iter().map(|entry| entry.engine).collect(),
            contest: admission.map(|admission| admission.contest),
            sprt,
            tune,
            anchor,
            anchors,
            league_anchor: None,
            retired: Vec::new(),
            inherited_pairs: 0,
            revision_changes: Vec::new(),
            repeat_rule: RepeatRule::default(),
        };
        let execution = Execution::read(&root, &definition);
        warnings.extend(warnings::pinned_threads(&execution, &definition));
        Ok(Self {
            definition,
            rules,
            book,
            tablebases,
            recording,
            execution,
            text,
            notes,
            warnings,
            kept_options: Vec::new(),
            withdrawn: Withdrawn::default(),
            _unpacked: None,
        })
    }
}

impl Execution {
    fn read(root: &Node, definition: &Definition) -> Self {
        let flag = |key| root.flag(key).unwrap_or(false);
        // One engine of a game thinks at a time.
        let per_game = if flag("referee.pin") { 1 } else { definition.most_threads() };
        Self {
            concurrency: root
                .count("schedule.concurrency")
                .map_or_else(|| (cores() / per_game).max(1), |count| count as usize),
            max_failures: root.count("referee.max_failures").unwrap_or(defaults::MAX_FAILURES),
            strict: flag("referee.strict"),
            transcript: if flag("referee.transcript") { Transcript::On } else { Transcript::Off },
            pin: flag("referee.pin"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Tournament,
    Engine,
}

/// The JSON schema of a kind of file.
pub(crate) fn schema(file: FileKind) -> serde_json::Value {
    let (shape, title) = match file {
        FileKind::Tournament => (keys::TOURNAMENT, "joust tournament"),
        FileKind::Engine => (keys::ENGINE, "joust engine"),
    };
    let mut schema = shape.schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema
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
