//! Going on with a stored run, in a version of joust whose bots may have changed.

use joust_core::erased::GameInfo;
use joust_core::{OptionSpec, Options, Value};
use serde::{Deserialize, Serialize};

use super::identity::{Scope, differences, engine_identity, identity};
use super::{Definition, Engine, EngineKind, Plan};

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

impl Definition {
    /// Each engine with its namesake in a stored run.
    fn engines_with_stored<'a>(
        &'a self,
        stored: &'a Self,
    ) -> impl Iterator<Item = (&'a Engine, &'a Engine)> {
        self.engines.iter().filter_map(|engine| {
            Some((engine, stored.all_engines().find(|old| old.name == engine.name)?))
        })
    }

    /// The options that are unset here, and had another value in a stored run.
    pub(crate) fn options_to_keep(&self, stored: &Self) -> Vec<KeptOption> {
        self.engines_with_stored(stored)
            .flat_map(|(engine, old)| engine.options_to_keep(old))
            .collect()
    }

    /// Sets unset options to their stored values. One that the bot no longer takes is left, and
    /// shows as a difference.
    pub(crate) fn keep_options(&mut self, kept: &[KeptOption], game: &GameInfo) {
        for engine in &mut self.engines {
            engine.keep_options(kept, game);
            let tuned = self.tune.iter_mut().filter(|tune| tune.engine == engine.name);
            for dimension in tuned.flat_map(|tune| &mut tune.options) {
                if kept
                    .iter()
                    .any(|kept| kept.engine == engine.name && kept.option == dimension.name)
                {
                    dimension.start = engine
                        .options
                        .get(&dimension.name)
                        .and_then(Value::as_number)
                        .filter(|start| start.is_finite());
                }
            }
        }
    }

    /// The bots whose revision is not the stored one. `pair` and `stored_later` are left at 0.
    pub(crate) fn revisions_since(&self, stored: &Self) -> Vec<RevisionChange> {
        let change = |(engine, old): (&Engine, &Engine)| {
            let ((bot, to), (_, from)) = (engine.bot_revision()?, old.bot_revision()?);
            let (engine, bot) = (engine.name.clone(), bot.to_owned());
            (from != to).then_some(RevisionChange {
                engine,
                bot,
                from,
                to,
                pair: 0,
                stored_later: 0,
            })
        };
        self.engines_with_stored(stored).filter_map(change).collect()
    }

    /// What stands in the way of going on with a stored run.
    pub(crate) fn changes_since(&self, stored: &Self, game: &GameInfo) -> Vec<String> {
        let mut stored = stored.clone();
        add_defaults(&mut stored.settings, &game.settings);
        stored.engines.iter_mut().for_each(|engine| engine.bring_up_to_date(game));
        if stored.is_extensible() {
            stored.schedule.pairs = stored.schedule.pairs.max(self.schedule.pairs);
        } else if stored.is_league() {
            stored.schedule.pairs = self.schedule.pairs;
        }
        let [stored, new] =
            [&stored, self].map(|definition| identity(definition, Scope::OneMachine));
        differences(&stored, &new, ["was", "is now"])
    }
}

impl Engine {
    fn options_to_keep<'a>(&'a self, stored: &'a Self) -> impl Iterator<Item = KeptOption> {
        self.unset_options().iter().filter_map(|option| {
            let value = stored.options.get(option)?;
            // As text, since JSON holds an infinite number as text.
            (value.to_string() != self.options.get(option)?.to_string()).then(|| KeptOption {
                engine: self.name.clone(),
                option: option.clone(),
                value: value.clone(),
            })
        })
    }

    fn keep_options(&mut self, kept: &[KeptOption], game: &GameInfo) {
        let EngineKind::Builtin { bot, learns, unset: Some(unset), .. } = &mut self.kind else {
            return;
        };
        let Ok(bot) = game.bot(bot) else { return };
        for kept in
            kept.iter().filter(|kept| kept.engine == self.name && unset.contains(&kept.option))
        {
            if let Ok(value) = OptionSpec::find(&bot.options, &kept.option)
                .and_then(|spec| spec.check(&kept.value))
            {
                self.options.set(&kept.option, value);
            }
        }
        *learns = bot.learns(&self.options);
    }

    /// Whether this stored engine's file left an option unset.
    fn had_default_for(&self, option: &String, now: &Self) -> bool {
        match &self.kind {
            EngineKind::Builtin { unset: Some(unset), .. } => unset.contains(option),
            // A default changes only with the revision.
            _ => self.bot_revision() != now.bot_revision(),
        }
    }

    /// Adds to a stored engine what its bot has gained since.
    fn bring_up_to_date(&mut self, game: &GameInfo) {
        if let EngineKind::Builtin { bot, randomised, .. } = &mut self.kind
            && let Ok(bot) = game.bot(bot)
        {
            add_defaults(&mut self.options, &bot.options);
            *randomised = bot.randomised;
        }
    }

    /// Whether it has a stored engine's program, files and options.
    pub(super) fn is_version(&self, stored: &Self, game: &GameInfo) -> bool {
        let (mut own, mut stored) = (self.with_limit_of(stored), stored.clone());
        let kept: Vec<KeptOption> = self
            .options_to_keep(&stored)
            .filter(|kept| stored.had_default_for(&kept.option, self))
            .collect();
        own.keep_options(&kept, game);
        stored.bring_up_to_date(game);
        engine_identity(&own, Scope::OneMachine) == engine_identity(&stored, Scope::OneMachine)
    }
}

impl Plan {
    /// Whether a stored run was described as this one is, apart from its length. Bots may have
    /// gained options, defaults and revisions since.
    pub(crate) fn is_described_like(&self, stored: &Definition) -> bool {
        let (mut own, game) = (self.definition.clone(), self.rules.info());
        let mut kept = own.options_to_keep(stored);
        kept.retain(|kept| {
            stored.engine(&kept.engine).had_default_for(&kept.option, own.engine(&kept.engine))
        });
        own.keep_options(&kept, game);
        own.schedule.pairs = stored.schedule.pairs;
        own.changes_since(stored, game).is_empty()
    }
}

/// An option that a run's version of joust did not have yet counts as being at its default.
fn add_defaults(options: &mut Options, specs: &[OptionSpec]) {
    // Options that no longer fit stay as they are, and show as a difference.
    if let Ok(resolved) = options.resolve(specs) {
        *options = resolved;
    }
}
