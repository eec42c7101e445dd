//! Settings that came over the network. Only keys on the lists here are taken, and none of those
//! can name a command, a repository or a file.

use std::path::Path;

use joust_core::text::{printable, quoted};
use joust_core::{OptionKind, OptionSpec, Value};

use super::engine::Entry;
use super::inherit::inherit;
use super::{Spec, source_of};
use crate::Registry;
use crate::config::test_file::{stage_named, take_keys_of};
use crate::config::tree::{Item, Node, keys, overrides};
use crate::error::{Error, Result};
use crate::plan::{Definition, Engine, Goal, PortableTest, Tune};
use crate::system::git::is_full_hash;

/// The keys that decide how a game is played, and that a standing worker takes from a coordinator.
pub(super) const GAME_KEYS: &[&str] = &[
    "seed",
    "measure",
    "limit",
    "schedule.seats",
    "openings.order",
    "openings.seed",
    "openings.start",
    "openings.keep_repeats",
    "openings.index",
    "openings.plies",
    "openings.skip_invalid",
    "openings.random_moves",
    "referee.time_margin",
    "referee.move_limit",
    "referee.illegal_retries",
    "referee.resign",
    "referee.draw",
    "referee.check_variations",
    "referee.record",
    "referee.record_lines",
];
/// The keys that only a coordinator needs, and that a teammate may also set.
pub(super) const VERDICT_KEYS: &[&str] = &[
    "sprt",
    "schedule.pairs",
    "schedule.until_clear",
    "schedule.precision",
    "referee.max_failures",
    "referee.strict",
    "tune.method",
    "tune.rate",
    "tune.measure",
    "tune.confirmation_pairs",
];
/// A tuning may have one engine, but a file without `[tune]` needs a second while it is read.
const PADDING: &str = "(no opponent)";

/// What an engine has from the network, and must be checked once its program has been greeted.
#[derive(Default)]
pub(crate) struct Remote {
    /// The values of options for which this machine's own file does not vouch.
    options: Vec<(String, Value)>,
}

impl Remote {
    /// Refuses each value unless the program declares that option as a number, a flag or a choice.
    pub(crate) fn check_options(&self, declared: &[OptionSpec]) -> Result<()> {
        for (name, value) in &self.options {
            let is_safe = OptionSpec::find(declared, name).is_ok_and(|spec| match spec.kind {
                // UCI has no real numbers, so engines declare them as text.
                OptionKind::Text => is_plain(&spec.default) && is_plain(value),
                OptionKind::File => false,
                _ => spec.check(value).is_ok(),
            });
            if !is_safe {
                return Err(refuse_option(name, value));
            }
        }
        Ok(())
    }

    /// Takes note of a value, unless it can be told already that it is safe or that it is not.
    fn add(&mut self, own: &Node, name: &str, value: &Value) -> Result<()> {
        if is_vouched_for(own, name, value) {
            return Ok(());
        }
        // An argument reaches the program before that has declared anything.
        let is_argument = own.strings("command").concat().contains(&format!("{{{name}}}"));
        let is_word = value.to_string().chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
        if is_argument || !(is_plain(value) || is_word) {
            return Err(refuse_option(name, value));
        }
        self.options.push((name.to_owned(), value.clone()));
        Ok(())
    }
}

/// Whether a value is a number or a flag.
pub(super) fn is_plain(value: &Value) -> bool {
    let text = value.to_string();
    text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()
}

/// Whether an engine's own table gives the option this very value, or like it a number or a flag.
pub(super) fn is_vouched_for(own: &Node, name: &str, value: &Value) -> bool {
    // An argument's name is matched in its letter case, so this is too.
    own.values("options").any(|(own_name, own_value)| {
        let is_same = own_value.to_string() == value.to_string();
        own_name == name && (is_same || is_plain(&own_value) && is_plain(value))
    })
}

pub(super) fn refuse_option(name: &str, value: &Value) -> Error {
    Error::input(format!(
        "the option {} cannot be set to {} over the network, as it is not known to be a number, \
         a flag or a choice; give it a value in this machine's own file",
        quoted(name),
        quoted(&value.to_string())
    ))
}

/// Moves the values under some dotted paths from one tree to another, which loses its own.
pub(super) fn transfer(paths: &[&str], from: &mut Node, to: &mut Node) {
    for path in paths {
        to.set_optional(path, from.get(path).cloned());
        from.set_optional(path, None::<Node>);
    }
}

/// Refuses a tree from which all that is allowed has been taken, unless nothing is left of it.
pub(super) fn refuse_the_rest(rest: &Node) -> Result<()> {
    if rest.children().is_empty() {
        return Ok(());
    }
    let keys = std::iter::successors(rest.children().first(), |node| match &node.item {
        Item::Table(entries) => entries.first(),
        _ => None,
    });
    let path = keys.map(|node| node.key.as_str()).collect::<Vec<_>>().join(".");
    Err(Error::input(format!("{} cannot be set over the network", quoted(&path))))
}

/// What a standing worker needs to know of a tournament, if that is queued or plays a commit.
pub(crate) fn portable_test(
    root: &Node,
    stage: Option<String>,
    definition: &Definition,
) -> Option<PortableTest> {
    let has_commit = definition.engines.iter().any(|engine| engine.build().is_some());
    if definition.contest.is_some() || !(has_commit || stage.is_some()) {
        return None;
    }
    let mut portable = Node::default();
    transfer(GAME_KEYS, &mut root.clone(), &mut portable);
    let mut keys = serde_json::json!(portable.into_toml());
    keys["engine"] = definition.engines.iter().map(portable_engine).collect();
    let benched =
        definition.engines.iter().filter(|it| it.has_bench()).map(|it| it.name.clone()).collect();
    Some(PortableTest { keys, stage, benched, tune: definition.goal.tune().cloned() })
}

fn portable_engine(engine: &Engine) -> serde_json::Value {
    let mut table = serde_json::json!({"name": engine.name});
    if let Some(limit) = &engine.own_limit {
        table["limit"] = limit.clone();
    }
    if let Some(build) = engine.build() {
        table["git"]["revision"] = build.commit.clone().into();
        let options = engine.options.iter().filter(|(name, _)| !engine.names_local_file(name));
        table["options"] = options.map(|(name, value)| (name, serde_json::json!(value))).collect();
    }
    table
}

/// This machine's own file, without what a test decides.
pub(super) fn own_root(file: &Path, settings: &[String], stage: Option<&str>) -> Result<Node> {
    let mut root = Node::parse(source_of(file)?)?;
    for setting in settings {
        overrides::apply(&mut root, setting)?;
    }
    keys::TOURNAMENT.check(&mut root)?;
    if let Some((_, stage)) = stage.and_then(|name| stage_named(&root, name)) {
        take_keys_of(&stage.clone(), &mut root);
    }
    for key in ["stage", "sprt", "tune", "rating"] {
        root.remove(key);
    }
    let concurrency = root.get("schedule.concurrency").cloned();
    root.remove("schedule");
    root.set_optional("schedule.concurrency", concurrency);
    Ok(root)
}

/// The file's engines by name, each with the keys of its engine files.
pub(super) fn own_engines(root: &Node) -> Result<Vec<(String, Node)>> {
    let read = |listed: &Node| {
        let node = inherit(listed.clone(), None)?;
        Ok((node.text("name").unwrap_or_else(|| listed.engine_name()), node))
    };
    root.each("engine").iter().map(read).collect()
}

/// One of this machine's own engines, at the commit and with the options that were asked for.
fn engine_for(own: &[(String, Node)], mut asked: Node) -> Result<(Node, Option<Remote>)> {
    let name = asked.text("name").unwrap_or_default();
    let named = own.iter().find(|(own_name, _)| *own_name == name);
    let commit = asked.text("git.revision");
    let any_program = own.iter().find(|(_, node)| node.get("command").is_some());
    let Some((_, own)) = named.or(commit.as_ref().and(any_program)) else {
        return Err(Error::input(format!("the worker's file has no engine {}", quoted(&name))));
    };
    let mut engine = own.clone();
    transfer(&["name", "limit"], &mut asked, &mut engine);
    let Some(commit) = commit else {
        return refuse_the_rest(&asked).map(|()| (engine, None));
    };
    if !is_full_hash(&commit) {
        return Err(Error::input(format!("{} is not the full hash of a commit", quoted(&commit))));
    }
    transfer(&["git.revision", "options"], &mut asked, &mut engine);
    refuse_the_rest(&asked)?;

    let mut remote = Remote::default();
    for (name, value) in engine.values("options") {
        remote.add(own, name, &value)?;
    }
    // Options with text, such as a file's name, stay as this machine has them.
    let mut options = engine.get("options").cloned().unwrap_or_default();
    options.key = "options".to_owned();
    for option in own.each("options").iter().filter(|it| !it.value().is_some_and(is_plain)) {
        if !options.children().iter().any(|sent| sent.key.eq_ignore_ascii_case(&option.key)) {
            options.put(option.clone());
        }
    }
    engine.put(options);
    Ok((engine, Some(remote)))
}

/// Lets a tuner's jobs set options, as far as the coordinator could set them itself.
fn allow_tuning(tune: &Tune, own: &[(String, Node)], entries: &mut [Entry]) -> Result<Goal> {
    let tuned = entries.iter_mut().find(|entry| entry.engine.name == tune.engine);
    let Some(Entry { node, remote: Some(remote), .. }) = tuned else {
        return Err(Error::input("the engine to tune is not built from a commit"));
    };
    let command = node.strings("command");
    let own = own.iter().map(|(_, own)| own).find(|own| own.strings("command") == command);
    let own = own.cloned().unwrap_or_default();
    for option in &tune.options {
        let range = [Value::Real(option.from)];
        let values = if option.values.is_empty() { &range[..] } else { &option.values };
        values.iter().try_for_each(|value| remote.add(&own, &option.name, value))?;
    }
    Ok(Goal::Tuning(Tune { against: None, ..tune.clone() }))
}

impl Spec {
    /// Checks a standing worker's file as far as that can be done without a test.
    pub(crate) fn check_standing(file: &Path, settings: &[String]) -> Result<()> {
        let root = own_root(file, settings, None)?;
        for setting in settings {
            let mut changed = Node::default();
            overrides::apply(&mut changed, setting)?;
            if changed.first_of(&[GAME_KEYS, VERDICT_KEYS].concat()).is_some() {
                return Err(Error::input(format!(
                    "with --stay, {} is for the coordinator to set",
                    quoted(setting)
                )));
            }
        }
        if own_engines(&root)?.iter().all(|(_, node)| node.get("command").is_none()) {
            let reason =
                "a standing worker needs an [[engine]] with a `command`, to build commits of";
            return Err(root.refuse_at("engine", reason));
        }
        Ok(())
    }

    /// A coordinator's test, played with this machine's own engine, book and rules.
    pub(crate) fn of_remote_test(
        registry: &Registry,
        file: &Path,
        settings: &[String],
        test: &PortableTest,
    ) -> Result<Self> {
        let mut root = own_root(file, settings, test.stage.as_deref())?;
        let own = own_engines(&root)?;
        let asked = toml::Table::try_from(&test.keys)
            .map_err(|cause| Error::input(printable(&format!("the test is malformed: {cause}"))))?;
        let mut asked = Node::from(asked);
        let engines = asked.remove("engine").unwrap_or_default();
        transfer(GAME_KEYS, &mut asked, &mut root);
        refuse_the_rest(&asked)?;

        let engines = engines.children().iter().map(|asked| engine_for(&own, asked.clone()));
        let (mut engines, remotes): (Vec<_>, Vec<_>) = engines.collect::<Result<_>>()?;
        if let [only] = &engines[..] {
            let mut padding = only.clone();
            padding.set("name", PADDING);
            engines.push(padding);
        }
        let mut list = root.require("engine")?.clone();
        list.item = Item::List(engines);
        root.put(list);

        let mut spec = Self::read(registry, root, Some("test"), &[])?;
        spec.entries.truncate(remotes.len());
        for (entry, remote) in spec.entries.iter_mut().zip(remotes) {
            entry.remote = remote;
            if test.benched.contains(&entry.engine.name) && entry.node.get("bench").is_none() {
                let reason =
                    "the coordinator checks this engine's `bench`, so a worker needs one too";
                return Err(entry.node.refuse(reason));
            }
        }
        match &test.tune {
            Some(tune) => spec.goal = allow_tuning(tune, &own, &mut spec.entries)?,
            None if spec.entries.len() < 2 => return Err(Error::input("a test needs two engines")),
            None => {}
        }
        Ok(spec)
    }
}
