//! The first phase: what was asked for, checked as far as the text alone allows.
//!
//! Nothing here has a side effect. It reads the tournament file and the engine files and lists of
//! options that this names, but starts no program, hashes no file and opens no store.

mod caller;
pub(super) mod contest;
pub(super) mod engine;
pub(super) mod folder;
pub(super) mod game;
pub(super) mod inherit;
pub(super) mod play;
pub(super) mod program;
mod rating;
mod referee;
pub(super) mod remote;
pub(super) mod schedule;
mod submission;
pub(super) mod teammate;
#[cfg(test)]
mod tests;
pub(super) mod time;
pub(super) mod tune;
mod tune_list;
pub(super) mod tune_option;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use joust_core::Seed;

pub(crate) use self::caller::CallerGame;
use self::engine::Entry;
use self::game::Game;
pub(crate) use self::program::is_python;
use self::rating::Rating;
use self::submission::Terms;
use self::tune::TuneSpec;
use super::bundle;
use super::tree::{MAX_FILE_BYTES, Node, Source, keys, overrides};
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Contest, Goal, Recording, Refereeing, Schedule, defaults};

/// A tournament as it was asked for. [`Spec::prepare`] makes it ready to be played.
pub(crate) struct Spec {
    /// The keys as they were written, so that an error in preparing can point at its place.
    pub(super) root: Node,
    /// The text of the tournament file.
    pub(super) text: String,
    /// `None` for a run that is named by its contents.
    pub(super) name: Option<String>,
    /// The stage of a queued test that this is.
    pub(super) stage: Option<String>,
    pub(super) seed: Seed,
    pub(super) game: Game,
    pub(super) entries: Vec<Entry>,
    /// The file or folder of each entrant, even if the entrant is withdrawn.
    pub(super) entrants_paths: Vec<PathBuf>,
    pub(super) contest: Option<Contest>,
    pub(super) schedule: Schedule,
    /// Where there is a `tune`, that becomes the goal once its engine has declared its options.
    pub(super) goal: Goal,
    pub(super) tune: Option<TuneSpec>,
    /// It has no tablebases yet, as those must be opened.
    pub(super) referee: Refereeing,
    pub(super) recording: Recording,
    pub(super) rating: Rating,
    pub(super) scale: bool,
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// A tournament file, or the bundled tournament of that name.
fn source_of(file: &Path) -> Result<Source> {
    let is_one_word = file.components().count() == 1;
    if is_one_word && (file.is_dir() || !file.exists()) {
        bundle::tournament(&file.to_string_lossy())
    } else {
        Source::read(file)
    }
}

impl Spec {
    /// Reads a tournament file, or the bundled tournament of that name. Each of `settings` changes
    /// a key, as in `schedule.pairs=100`.
    pub(crate) fn from_file(registry: &Registry, file: &Path, settings: &[String]) -> Result<Self> {
        if file == Path::new("-") {
            return Self::from_input(registry, settings);
        }
        let source = source_of(file)?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Self::read(registry, Node::parse(source)?, Some(&stem), settings)
    }

    /// Reads a JSON object with a file's keys from standard input. Unless it has a `name`, the run
    /// is named by its contents.
    fn from_input(registry: &Registry, settings: &[String]) -> Result<Self> {
        let keys: toml::Table = serde_json::from_reader(io::stdin().lock().take(MAX_FILE_BYTES))
            .map_err(|cause| Error::input(format!("the keys cannot be read as JSON: {cause}")))?;
        let is_named =
            keys.contains_key("name") || settings.iter().any(|it| it.starts_with("name="));
        Self::read(registry, keys.into(), is_named.then_some(""), settings)
    }

    /// Reads the text of a tournament file, whose paths start at the working folder.
    pub(super) fn from_text(
        registry: &Registry,
        text: String,
        settings: &[String],
    ) -> Result<Self> {
        let root = Node::parse(Source::labelled("text", text))?;
        Self::read(registry, root, Some("match"), settings)
    }

    /// Reads a tree of keys, which was parsed from text or put together from flags. Without a
    /// `default_name`, the run is named by its contents.
    pub(crate) fn read(
        registry: &Registry,
        root: Node,
        default_name: Option<&str>,
        settings: &[String],
    ) -> Result<Self> {
        Self::read_for(None, registry, root, default_name, settings)
    }

    /// Reads the keys of a run whose games the calling program plays.
    pub(crate) fn of_caller(
        caller: &CallerGame,
        registry: &Registry,
        root: Node,
        settings: &[String],
    ) -> Result<Self> {
        Self::read_for(Some(caller), registry, root, Some(&caller.game), settings)
    }

    fn read_for(
        caller: Option<&CallerGame>,
        registry: &Registry,
        mut root: Node,
        default_name: Option<&str>,
        settings: &[String],
    ) -> Result<Self> {
        for setting in settings {
            overrides::apply(&mut root, setting)?;
        }
        keys::TOURNAMENT.check(&mut root)?;
        if let Some(stages) = root.get("stage") {
            let reason = "a file with [[stage]] is played by `joust queue add FILE REVISION`, and then `joust queue run`; a worker needs --stay";
            return Err(stages.refuse_key(reason));
        }

        let mut notes = Vec::new();
        if default_name.is_none() && root.get("name").is_some() {
            notes.push("`name` is not used, as a match is named after what it plays".to_owned());
        }
        let game = caller.map_or_else(|| Game::read(&root, registry), |it| it.read(&root))?;
        let rules = &*game.rules;
        let mut contest = contest::read(&root, &mut notes)?;
        let terms = Terms::read(&root)?;
        let mut warnings = Vec::new();
        // In a contest, what is passed over may be somebody's work.
        let passed_over = if contest.is_some() { &mut warnings } else { &mut notes };
        let entrants = folder::entrants(&root, terms.as_ref(), passed_over)?;
        let entries = engine::read_all(
            &root,
            &entrants,
            rules,
            caller,
            contest.as_mut().zip(terms.as_ref()),
        )?;
        let goal = schedule::goal(&root, &entries, contest.as_ref())?;
        let schedule = schedule::schedule(&root, &goal);
        let seed = match root.count("seed") {
            None if contest.is_some() => contest::draw_seed()?,
            given => given.unwrap_or(defaults::SEED),
        };
        let source = &root.location.source;
        let is_from_flags = source.label.is_none();
        let text =
            if is_from_flags { root.clone().into_toml().to_string() } else { source.text.clone() };
        Ok(Self {
            text,
            name: default_name.map(|default| root.text("name").unwrap_or(default.to_owned())),
            stage: None,
            seed: Seed(seed),
            referee: referee::read(&root, rules)?,
            recording: referee::recording(&root, rules)?,
            rating: rating::read(&root, &entries, &goal, contest.as_ref())?,
            tune: tune::read(&root, &entries, &schedule, &mut notes)?,
            scale: time::scale(&root, &entries)?,
            entrants_paths: entrants.into_iter().map(|entrant| entrant.path).collect(),
            root,
            game,
            entries,
            contest,
            schedule,
            goal,
            notes,
            warnings,
        })
    }

    /// The text of the tournament file, or of one that stands for the flags.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether the tournament has a table, such as `sprt`.
    pub(crate) fn has_table(&self, key: &str) -> bool {
        self.root.get(key).is_some()
    }
}
