//! TOML in, a checked [`Plan`] out.

mod book;
pub(crate) mod bundle;
mod engine;
mod keys;
mod node;
mod overrides;
mod program;
mod schedule;
mod shape;
mod source;
mod time;
mod tune;

use std::path::{Path, PathBuf};

use joust_core::Seed;
use joust_core::text::unknown;
use tempfile::TempDir;

pub(crate) use self::book::format_of;
use self::node::Node;
use self::source::Source;
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Conduct, Definition, Plan};
use crate::system::cores;

impl Plan {
    /// Reads a file, or the bundled tournament of that name, with `--set` settings applied.
    pub(crate) fn load(registry: &Registry, file: &Path, settings: &[String]) -> Result<Self> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        if file.is_file() || file.components().count() != 1 || (file.exists() && !file.is_dir()) {
            let source = Source::read(file, file.display().to_string())?;
            return Self::build(registry, source, &stem, settings);
        }
        let names: Vec<&str> = bundle::tournaments().into_iter().map(|(name, _)| name).collect();
        if !names.contains(&&*file.to_string_lossy()) {
            let advice = unknown("bundled tournament", &file.to_string_lossy(), names);
            return Err(Error::Input(format!(
                "there is no file {}, and it is an {advice}",
                file.display()
            )));
        }
        let folder =
            TempDir::new().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
        bundle::unpack(folder.path())?;
        let inside = format!("tournaments/{stem}.toml");
        let source = Source::read(&folder.path().join(&inside), inside)?;
        Ok(Self { _unpacked: Some(folder), ..Self::build(registry, source, &stem, settings)? })
    }

    /// Reads a tournament that was put together from flags.
    pub(crate) fn from_text(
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

        let game = root.require("game")?;
        let kind = game.require("kind")?;
        let kind = registry.game(&kind.string()).map_err(|error| kind.refuse(error))?;
        let given = game.children().iter().filter(|entry| entry.key != "kind");
        let settings = engine::checked_options(given, &kind.info().settings)?
            .resolve(&kind.info().settings)?;
        let rules = kind.configure(&settings).map_err(|error| game.refuse(error))?;

        let mut entries = engine::read_all(&root, &*rules)?;
        let needed = if root.get("tune").is_some() { 1 } else { 2 };
        if entries.len() < needed {
            let reason =
                format!("this file needs at least {needed} [[engine]], and has {}", entries.len());
            return Err(root.refuse_at("engine", reason));
        }
        let schedule = schedule::schedule(&root, &entries)?;
        let sprt = schedule::sprt(&root, &entries, &schedule)?;
        let referee = schedule::refereeing(&root)?;
        let anchor =
            root.get("rating.anchor").map(|name| engine::named(&entries, name)).transpose()?;
        let anchor = anchor.map(|entry| entry.engine.name.clone());
        let seed = Seed(root.count("seed").unwrap_or(1));
        let mut notes = Vec::new();
        let (book, openings) = book::read(&root, &*rules, seed, &mut notes)?;

        // Programs are started last, so that a slip in the file is reported at once.
        entries
            .iter_mut()
            .try_for_each(|entry| program::shake_hands(entry, &rules, &settings, &book))?;
        let tune = tune::read(&root, &mut entries, &schedule, &*rules)?;

        let definition = Definition {
            name: root.text("name").unwrap_or_else(|| stem.to_owned()),
            seed,
            game: kind.info().name.to_owned(),
            settings,
            schedule,
            openings,
            referee,
            engines: entries.into_iter().map(|entry| entry.engine).collect(),
            sprt,
            tune,
            anchor,
        };
        Ok(Self {
            definition,
            rules,
            book,
            conduct: Conduct::read(&root),
            text,
            notes,
            _unpacked: None,
        })
    }
}

impl Conduct {
    fn read(root: &Node) -> Self {
        let flag = |key| root.flag(key).unwrap_or(false);
        Self {
            concurrency: root
                .count("schedule.concurrency")
                .map_or_else(cores, |count| count as usize),
            max_failures: root.count("referee.max_failures").unwrap_or(10),
            strict: flag("referee.strict"),
            transcript: flag("referee.transcript"),
            pin: flag("referee.pin"),
        }
    }
}

/// The JSON schema of a tournament file, or of an engine file.
pub(crate) fn schema(engine_file: bool) -> serde_json::Value {
    let (shape, title) = if engine_file {
        (keys::ENGINE, "joust engine")
    } else {
        (keys::TOURNAMENT, "joust tournament")
    };
    let mut schema = shape.schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema
}
