//! Which stored engine an engine of the file is, though its bot may have changed since.

use std::collections::HashSet;

use joust_core::erased::GameInfo;
use joust_core::{OptionSpec, Options, Seed, Value};
use serde::{Deserialize, Serialize};

use super::roster::Roster;
use crate::plan::identity::{Scope, engine_identity};
use crate::plan::{Definition, Engine, EngineKind, Files, Goal, LeftOut, is_new_in_format_3};

/// What a file takes over from a stored run. A worker has no store, and is sent this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Adoption {
    /// Each engine that is a later version, by its name in the file and its name in the run.
    pub(super) versions: Vec<[String; 2]>,
    pub(crate) kept_options: Vec<KeptOption>,
    /// The run's seed, where the file leaves it to be drawn.
    pub(super) seed: Option<Seed>,
    /// Whether the built-in book starts again after its lines, as it did when the run began.
    pub(super) repeats_book: bool,
    pub(crate) roster: Roster,
    /// The options that SPSA is to leave alone from now on, with the values that it had led them to.
    pub(super) frozen: Vec<(String, f64)>,
}

/// An option that the file leaves unset, with a stored value that is not its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeptOption {
    pub(crate) engine: String,
    pub(crate) option: String,
    pub(crate) value: Value,
}

/// A bot whose revision changed between two launches of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RevisionChange {
    pub(crate) engine: String,
    pub(crate) bot: String,
    pub(crate) from: u32,
    pub(crate) to: u32,
    /// The first pair that was not stored yet.
    pub(crate) pair: u64,
    /// The pairs after it that had finished early.
    pub(crate) stored_later: u64,
}

impl Adoption {
    /// The definition with its engines named as the run names them, and with the kept options.
    pub(crate) fn applied_to(&self, definition: &Definition, game: &GameInfo) -> Definition {
        let mut adopted = definition.clone();
        adopted.seed = definition.drawn_seed().and(self.seed).unwrap_or(definition.seed);
        if self.repeats_book {
            adopted.openings.generator = None;
        }
        self.roster.apply_to(&mut adopted);
        if let Goal::Schedule(format) = &mut adopted.goal {
            for opponent in &mut format.against {
                if let Some([_, name]) = self.versions.iter().find(|[name, _]| name == opponent) {
                    opponent.clone_from(name);
                }
            }
        }
        if let Goal::Tuning(tune) = &mut adopted.goal {
            for option in &mut tune.options {
                if let Some(&(_, value)) = self.frozen.iter().find(|it| it.0 == option.name) {
                    option.from = value;
                    option.to = value;
                }
            }
        }
        for engine in &mut adopted.engines {
            if let Some([_, name]) = self.versions.iter().find(|[name, _]| *name == engine.name) {
                engine.version_of = Some(std::mem::replace(&mut engine.name, name.clone()));
            }
            for kept in &self.kept_options {
                if kept.engine != engine.name {
                    continue;
                }
                keep_option(engine, kept, game);
                adopted.goal.start_from(engine, &kept.option);
            }
        }
        adopted
    }
}

/// Names each engine of a league or a contest as the stored version that it is, or else as a new version.
pub(super) fn assign_versions(
    engines: &[Engine],
    stored: &[&Engine],
    game: &GameInfo,
) -> Vec<[String; 2]> {
    let mut taken: HashSet<String> =
        stored.iter().copied().chain(engines).map(|engine| engine.name.clone()).collect();
    let mut versions = Vec::new();
    for engine in engines {
        if stored.iter().all(|old| old.name_in_file() != engine.name && old.name != engine.name) {
            continue;
        }
        let known = stored
            .iter()
            .find(|old| old.name_in_file() == engine.name && is_version(engine, old, game));
        let name = known.map(|old| old.name.clone()).or_else(|| {
            let mut later = (2..).map(|number| format!("{}#{number}", engine.name));
            later.find(|name| taken.insert(name.clone()))
        });
        if let Some(name) = name.filter(|name| *name != engine.name) {
            versions.push([engine.name.clone(), name]);
        }
    }
    versions
}

/// Whether an engine has a stored engine's program, files and options.
pub(super) fn is_version(engine: &Engine, stored: &Engine, game: &GameInfo) -> bool {
    let mut own = engine.with_limit_of(stored);
    for kept in options_to_keep(engine, stored) {
        // A value that the file gave then, and does not give now, makes it another version.
        if stored.unset_options().contains(&kept.option) {
            keep_option(&mut own, &kept, game);
        }
    }
    let stored = up_to_date(stored, Some(engine), game);
    engine_identity(&own, Scope::OneMachine) == engine_identity(&stored, Scope::OneMachine)
}

/// The options that an engine leaves unset, and that had another value in a stored run.
pub(super) fn options_to_keep(engine: &Engine, stored: &Engine) -> Vec<KeptOption> {
    let changed = |option: &String| {
        let value = stored.options.get(option)?;
        // They are compared as text, since JSON holds an infinite number as text.
        (value.to_string() != engine.options.get(option)?.to_string()).then(|| KeptOption {
            engine: engine.name.clone(),
            option: option.clone(),
            value: value.clone(),
        })
    };
    engine.unset_options().iter().filter_map(changed).collect()
}

/// Gives an unset option its stored value. A value that the bot no longer takes is left out, and
/// then shows as a difference.
fn keep_option(engine: &mut Engine, kept: &KeptOption, game: &GameInfo) {
    if let EngineKind::Builtin { bot, learns, unset, .. } = &mut engine.kind
        && unset.contains(&kept.option)
        && let Ok(bot) = game.bot(bot)
        && let Ok(spec) = OptionSpec::find(&bot.options, &kept.option)
        && let Ok(value) = spec.check(&kept.value)
    {
        engine.options.set(&kept.option, value);
        *learns = bot.learns(&engine.options);
    }
}

/// Makes stored files comparable with the present ones. Neither an output nor a file of which no
/// hash was stored is a difference.
pub(super) fn align_files(stored: (&mut Files, &LeftOut), present: (&Files, &LeftOut)) {
    let (files, left_out) = stored;
    files.retain(|role, file| present.0.contains_key(role) || !present.1.is_output(&file.path));
    for (role, file) in present.0 {
        if left_out.is_before_format_3 && is_new_in_format_3(role, file) {
            files.entry(role.clone()).or_insert_with(|| file.clone());
        }
    }
}

/// A stored engine with whatever its bot has gained since, to be compared with the `present` one.
pub(super) fn up_to_date(stored: &Engine, present: Option<&Engine>, game: &GameInfo) -> Engine {
    let mut engine = stored.clone();
    if let Some(present) = present {
        align_files((&mut engine.files, &stored.left_out), (&present.files, &present.left_out));
    }
    if let EngineKind::Builtin { bot, randomised, .. } = &mut engine.kind
        && let Ok(bot) = game.bot(bot)
    {
        add_defaults(&mut engine.options, &bot.options);
        *randomised = bot.randomised;
    }
    engine
}

/// An option that is newer than a run counts as having been at its default.
pub(super) fn add_defaults(options: &mut Options, specs: &[OptionSpec]) {
    // Options that no longer fit stay as they are, and show as a difference.
    if let Ok(resolved) = options.resolve(specs) {
        *options = resolved;
    }
}
