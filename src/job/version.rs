//! An engine as it was when it played.

use joust_core::erased::GameInfo;
use joust_core::{OptionSpec, Options, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::exported::HASH_DIGITS;
use crate::plan::{Engine, EngineKind};
use crate::system::hash::short_hash;

/// All that describes an engine in the games of one launch, whatever becomes of it later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EngineVersion {
    pub(crate) engine: Engine,
    /// The defaults that its bot had, where they are known.
    defaults: Option<Options>,
}

impl EngineVersion {
    pub(crate) fn of(engine: &Engine) -> Self {
        Self { engine: engine.clone(), defaults: None }
    }

    /// The version with its bot's present defaults, unless its own are known.
    pub(crate) fn with_defaults_of(&self, game: Option<&GameInfo>) -> Self {
        Self { engine: self.engine.clone(), defaults: self.defaults(game) }
    }

    fn defaults(&self, game: Option<&GameInfo>) -> Option<Options> {
        let (bot, _) = self.engine.bot_revision()?;
        self.defaults.clone().or_else(|| {
            // JSON holds an infinite number as text, so a stored option never equals one.
            let is_finite =
                |spec: &&OptionSpec| spec.default.as_number().is_none_or(f64::is_finite);
            let specs = game?.bot(bot).ok()?.options.iter().filter(is_finite);
            Some(specs.map(|spec| (&spec.name, spec.default.clone())).collect())
        })
    }

    /// A hash of its bot or program, its files wherever they lie, and its options with some changed.
    pub(crate) fn build(&self, changes: &Options, game: Option<&GameInfo>) -> String {
        let engine = &self.engine;
        let kind = match &engine.kind {
            EngineKind::Builtin { bot, revision, .. } => json!([bot, revision]),
            EngineKind::Object { object, call } => json!([engine.name_in_file(), object, call]),
            EngineKind::Outside(program) => {
                let names_file = |argument: &&String| {
                    let name = std::path::Path::new(argument).file_name();
                    engine.files.values().any(|file| file.path.file_name() == name)
                };
                let arguments: Vec<_> =
                    program.arguments.iter().filter(|argument| !names_file(argument)).collect();
                json!([arguments, program.env])
            }
        };
        // An option that a later joust has added leaves a bot the same while it is at its default.
        let defaults = self.defaults(game).unwrap_or_default();
        let matters = |&(name, value): &(&str, &Value)| {
            defaults.get(name) != Some(value)
                && !engine.files.contains_key(&Engine::file_role(name))
        };
        let options = engine.options_with(changes);
        let options: Vec<_> = options.iter().filter(matters).collect();
        let mut files: Vec<_> = engine
            .files_apart_from_commit()
            .map(|(_, file)| &file.sha256)
            .chain(engine.build().map(|build| &build.commit))
            .collect();
        files.sort();
        short_hash(&json!([kind, options, files]).to_string(), HASH_DIGITS)
    }
}
