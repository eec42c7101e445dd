//! A request from another machine to test something with one of this machine's files.

use std::collections::BTreeMap;
use std::path::Path;

use joust_core::text::{printable, quoted};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::remote::{
    GAME_KEYS, VERDICT_KEYS, is_plain, is_vouched_for, own_engines, own_root, refuse_option,
    refuse_the_rest, transfer,
};
use crate::config::prepare::repository;
use crate::config::tree::{Node, Source, keys, overrides};
use crate::error::{Error, Result};
use crate::plan::identity::differences;

/// What a teammate's own copy of the file and of the repository say. Nothing is taken from it, but
/// a test that is not the one they had in mind is refused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    /// The keys that do not depend on the machine, if they have the file.
    keys: Option<serde_json::Value>,
    /// The commit of each revision that they have.
    commits: BTreeMap<String, String>,
}

impl Expectation {
    pub(crate) fn of<'a>(file: &Path, revisions: impl Iterator<Item = &'a String>) -> Result<Self> {
        if !file.exists() {
            return Ok(Self::default());
        }
        let root = read(file)?;
        let engines = own_engines(&root)?;
        let clone = engines.iter().find_map(|(_, engine)| repository(engine).ok());
        let commit = |name: &String| Some((name.clone(), clone.as_ref()?.commit(name).ok()?));
        let commits = revisions.filter_map(commit).collect();
        Ok(Self { keys: Some(shared_keys(&root)?), commits })
    }

    pub(crate) fn check_file(&self, file: &Path) -> Result<()> {
        let Some(expected) = &self.keys else { return Ok(()) };
        let found = differences(&shared_keys(&read(file)?)?, expected, ["is there", "and here"]);
        if found.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!(
            "the coordinator's file differs from yours; make them the same, and use --set for \
             one test:\n  {}",
            found.join("\n  ")
        )))
    }

    pub(crate) fn check_commit(&self, revision: &str, commit: &str) -> Result<()> {
        let Some(expected) = self.commits.get(revision).filter(|it| *it != commit) else {
            return Ok(());
        };
        Err(Error::input(format!(
            "{} is {} in your clone, but {commit} for the coordinator; push or pull it, or name \
             the commit",
            quoted(revision),
            printable(expected)
        )))
    }
}

fn read(file: &Path) -> Result<Node> {
    let mut root = Node::parse(Source::read(file)?)?;
    keys::TOURNAMENT.check(&mut root)?;
    Ok(root)
}

/// The keys of a file that a teammate may set, and the ranges that it tunes.
fn shared_keys(root: &Node) -> Result<serde_json::Value> {
    let of_table = |table: &Node| {
        let mut shared = Node::default();
        let paths = [GAME_KEYS, VERDICT_KEYS, &["alone", "tune.options"]].concat();
        transfer(&paths, &mut table.clone(), &mut shared);
        let mut keys = json!(shared.into_toml());
        for (name, value) in table.values("options").filter(|(_, value)| is_plain(value)) {
            keys[format!("options.{name}")] = json!(value);
        }
        keys
    };
    let mut keys = of_table(root);
    for stage in root.each("stage") {
        keys["stage"][stage.engine_name()] = of_table(stage);
    }
    for (name, engine) in own_engines(root)? {
        keys["engine"][name] = of_table(&engine);
    }
    Ok(keys)
}

/// Refuses a teammate's settings for one of this machine's files, unless they are safe.
pub(crate) fn check_settings(file: &Path, settings: &[String]) -> Result<()> {
    // The tables of `engines` say which options are numbers or flags.
    let check = |table: &Node, engines: &[(String, Node)]| {
        let mut rest = table.clone();
        for (name, value) in table.values("options") {
            // The two sides of a test are made of the file's only engine.
            let named = engines.iter().find(|(name, _)| *name == table.key).or(engines.first());
            if !named.is_some_and(|(_, own)| is_vouched_for(own, name, &value)) {
                return Err(refuse_option(name, &value));
            }
        }
        transfer(
            &[GAME_KEYS, VERDICT_KEYS, &["options"]].concat(),
            &mut rest,
            &mut Node::default(),
        );
        refuse_the_rest(&rest)
    };
    let engines_in = |stage: Option<&str>| own_engines(&own_root(file, &[], stage)?);
    for setting in settings {
        let mut asked = Node::default();
        overrides::apply(&mut asked, setting)?;
        let [engines, stages] =
            ["engine", "stage"].map(|key| asked.remove(key).unwrap_or_default());
        check(&asked, &[])?;
        for engine in engines.children() {
            check(engine, &engines_in(None)?)?;
        }
        for stage in stages.children() {
            check(stage, &engines_in(Some(&stage.key))?)?;
        }
    }
    Ok(())
}
