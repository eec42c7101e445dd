//! The file of a queued test, as it was when the test was added, and the tournament of each stage.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use joust_core::Seed;
use joust_core::text::{quoted, unknown};
use serde::{Deserialize, Serialize};

use super::Spec;
use super::prepare::book;
use super::spec::inherit::inherit;
use super::spec::teammate::{self, Expectation};
use super::tree::{Item, Node, Source, Texts, keys, overrides};
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::{Engine, defaults};
use crate::system::git::{Repository, without_logins};

const DEFAULT_BASE: &str = "main";
/// What `--set` calls the two sides of a test.
const SIDES: [&str; 2] = ["dev", "base"];
/// The tables of a stage that add to those of the file.
const MERGED: [&str; 4] = ["sprt", "schedule", "openings", "referee"];

/// A revision, with the commit that it meant when its test was added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Revision {
    pub(crate) name: String,
    pub(crate) commit: String,
    /// The repository's whole path, or its address.
    pub(crate) repo: String,
}

/// All that a test's stages are made of. Neither an edit nor a moved branch changes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TestFile {
    path: PathBuf,
    /// The file itself, and the engine files and lists of options that it names.
    texts: Texts,
    /// As for `--set`.
    settings: Vec<String>,
    /// Where the paths of the settings start.
    working_folder: PathBuf,
    /// For each engine, the revision that it plays, if it has one.
    revisions: Vec<Option<Revision>>,
    /// Set if the revisions were named on another machine.
    #[serde(skip)]
    teammate: Option<Expectation>,
}

/// The keys of a stage, with those of the engine files filled in.
struct Tree {
    root: Node,
    /// In a test these are the two sides, and in a tuning the file's engines.
    engines: Vec<Node>,
}

impl TestFile {
    pub(crate) fn read(path: &Path, settings: &[String]) -> Result<Self> {
        let text = Source::read(path)?.text;
        let working_folder = std::env::current_dir()
            .map_err(|source| Error::System { action: "find the working folder", source })?;
        let path = working_folder.join(path);
        let texts = Texts::from([(path.clone(), text)]);
        Ok(Self {
            path,
            texts,
            settings: settings.to_vec(),
            working_folder,
            revisions: Vec::new(),
            teammate: None,
        })
    }

    /// One of this machine's files, with settings that came over the network.
    pub(crate) fn for_teammate(
        path: &Path,
        settings: &[String],
        expected: Expectation,
    ) -> Result<Self> {
        teammate::check_settings(path, settings)?;
        expected.check_file(path)?;
        Ok(Self { teammate: Some(expected), ..Self::read(path, settings)? })
    }

    pub(crate) fn has_stages(&self) -> bool {
        self.root(&self.origin()).is_ok_and(|root| root.get("stage").is_some())
    }

    pub(crate) fn into_path(self) -> PathBuf {
        self.path
    }

    /// The stages of a test, in order: the one that is `chosen`, or all but those played alone. A
    /// file with no `[[stage]]` has a single one.
    pub(crate) fn stages(&self, chosen: Option<&str>) -> Result<Vec<String>> {
        let root = self.root(&self.origin())?;
        let mut names = Vec::from_iter(root.each("stage").iter().map(Node::engine_name));
        if names.is_empty() {
            names.push(if root.get("tune").is_some() { "tune" } else { "test" }.to_owned());
        }
        if let Some(chosen) = chosen {
            if !names.iter().any(|name| name == chosen) {
                return Err(unknown("stage", chosen, names.iter().map(String::as_str)).into());
            }
            return Ok(vec![chosen.to_owned()]);
        }
        names.retain(|name| stage_named(&root, name).is_none_or(|(_, it)| !it.is_true("alone")));
        if names.is_empty() {
            return Err(root.refuse_at("stage", "every stage is `alone`; name one with --stage"));
        }
        Ok(names)
    }

    /// A test of a revision against a base, or a tuning of that revision. It keeps every file that
    /// its stages name, and each of them is checked as far as it can be without a build.
    pub(crate) fn pinned(
        mut self,
        registry: &Registry,
        stages: &[String],
        revision: Option<&str>,
        base: Option<&str>,
    ) -> Result<Self> {
        let origin = self.origin();
        let Tree { root, engines } = self.tree(&origin, &stages[0])?;
        let own = |engine: &Node| engine.text("git.revision");
        let names = match (root.get("tune"), revision) {
            (Some(tune), _) if base.is_some() => {
                return Err(tune.refuse_key("a tuning has no base; leave out --base"));
            }
            (Some(tune), _) => {
                let tuned = tune.text("engine").or(engines.first().map(Node::engine_name));
                let name = |engine: &Node| match revision {
                    Some(name) if Some(engine.engine_name()) == tuned => Some(name.to_owned()),
                    _ => engine
                        .get("git")
                        .map(|_| own(engine).unwrap_or(defaults::GIT_REVISION.to_owned())),
                };
                engines.iter().map(name).collect()
            }
            (None, Some(revision)) => {
                let base = base.map(str::to_owned).or(own(&engines[1]));
                vec![Some(revision.to_owned()), Some(base.unwrap_or(DEFAULT_BASE.to_owned()))]
            }
            (None, None) => return Err(Error::input("name the branch, tag or commit to test")),
        };
        let pins = engines
            .iter()
            .zip(names)
            .map(|(engine, name)| pin(engine, name, self.teammate.as_ref()));
        self.revisions = pins.collect::<Result<_>>()?;
        for stage in stages {
            let spec = self.spec_from(&origin, registry, stage, 0)?;
            book::check_file(&spec.root, spec.game.rules.info())?;
            if self.revisions.iter().all(Option::is_none) {
                spec.prepare(registry)?;
            }
        }
        self.texts = origin.pinned.map(|texts| texts.take()).unwrap_or_default();
        if self.texts.values().chain(&self.settings).any(|text| *text != without_logins(text)) {
            return Err(Error::input(
                "the queue stores the file and the settings, so no address in them may hold a \
                 login; give the login to git instead, through a credential helper",
            ));
        }
        Ok(self)
    }

    /// The revision that is tested or tuned, and the base of a test.
    pub(crate) fn sides(&self) -> Result<[Option<Revision>; 2]> {
        let root = self.root(&self.origin())?;
        let revision = |index: usize| self.revisions.get(index).cloned().flatten();
        if root.get("tune").is_none() {
            return Ok([0, 1].map(revision));
        }
        let is_tuned = |engine: &Node| Some(engine.engine_name()) == root.text("tune.engine");
        Ok([revision(root.each("engine").iter().position(is_tuned).unwrap_or(0)), None])
    }

    /// The tournament of a stage, after the earlier ones have used so many openings.
    pub(crate) fn spec(&self, registry: &Registry, stage: &str, used: u64) -> Result<Spec> {
        self.spec_from(&self.origin(), registry, stage, used)
    }

    /// Where the paths of settings start, and what reads the files.
    fn origin(&self) -> Source {
        let pinned = Some(Rc::new(RefCell::new(self.texts.clone())));
        Source { folder: self.working_folder.clone(), pinned, ..Source::default() }
    }

    /// The file's keys, with the settings that change its stages.
    fn root(&self, origin: &Source) -> Result<Node> {
        let mut root = Node::parse(origin.read_named(&self.path)?)?;
        self.apply(origin, &mut root, |setting| matches!(scope(setting), Scope::Stages))?;
        check_stages(&root)?;
        Ok(root)
    }

    fn apply(&self, origin: &Source, root: &mut Node, is_due: impl Fn(&str) -> bool) -> Result<()> {
        for setting in self.settings.iter().filter(|setting| is_due(setting)) {
            overrides::apply_from(origin, root, setting)?;
        }
        keys::TOURNAMENT.check(root)
    }

    fn tree(&self, origin: &Source, stage: &str) -> Result<Tree> {
        let mut root = self.root(origin)?;
        let stage = stage_named(&root, stage).map(|(_, stage)| stage.clone());
        if let Some(stage) = &stage {
            take_keys_of(stage, &mut root);
        }
        self.apply(origin, &mut root, |setting| matches!(scope(setting), Scope::File))?;
        if let Some(stray) = root.first_of(&["contest", "engines"]) {
            return Err(stray.refuse_key(format!("a queued test cannot have [{}]", stray.key)));
        }
        if root.get("tune").is_none() {
            let [engine] = root.each("engine") else {
                let reason = "a test needs exactly one [[engine]], of which two revisions play";
                return Err(root.refuse_at("engine", reason));
            };
            let sides = SIDES.map(|side| {
                let mut engine = engine.clone();
                engine.set("name", side);
                engine
            });
            put_engines(&mut root, sides.into());
        }
        self.apply(origin, &mut root, |setting| matches!(scope(setting), Scope::OneSide))?;
        let mut names = root.each("engine").iter().zip(SIDES).filter_map(|(engine, side)| {
            engine.get("name").filter(|name| root.get("tune").is_none() && name.string() != side)
        });
        if let Some(name) = names.next() {
            return Err(name.refuse_key("the engines of a test are named after their revisions"));
        }
        let whole = |listed: &Node| {
            let mut engine = inherit(listed.clone(), None)?;
            engine.set("name", engine.text("name").unwrap_or_else(|| listed.engine_name()));
            match engine.get("limit") {
                Some(own) if stage.as_ref().is_some_and(|stage| stage.get("limit").is_some()) => {
                    let reason = "the engine's own `limit` would take the place of the stage's";
                    if is_set(own) { Ok(engine) } else { Err(own.refuse_key(reason)) }
                }
                _ => Ok(engine),
            }
        };
        let engines = root.each("engine").iter().map(whole).collect::<Result<_>>()?;
        Ok(Tree { root, engines })
    }

    fn spec_from(
        &self,
        origin: &Source,
        registry: &Registry,
        stage: &str,
        used_openings: u64,
    ) -> Result<Spec> {
        let Tree { mut root, mut engines } = self.tree(origin, stage)?;
        let is_tuning = root.get("tune").is_some();
        let mut names: Vec<String> = Vec::new();
        for (engine, revision) in engines.iter_mut().zip(&self.revisions) {
            let Some(Revision { name, commit, repo }) = revision else { continue };
            let given = engine.get("git.revision").filter(|_| !is_tuning);
            if let Some(set) = given.filter(|it| is_set(it)) {
                return Err(set.refuse_key("name the revisions as arguments, and with --base"));
            }
            engine.set("git.repo", repo.as_str());
            engine.set("git.revision", commit.as_str());
            if !is_tuning {
                let name = name.chars().take(MOST_OF_A_NAME).collect::<String>();
                let name = if names.contains(&name) { name + "-base" } else { name };
                engine.set("name", name.as_str());
                names.push(name);
            }
        }
        put_engines(&mut root, engines);
        // A later stage must not share the luck that carried a test through an earlier one.
        let seed = root.count("seed").unwrap_or(defaults::SEED);
        if stage_named(&root, stage).is_some_and(|(index, _)| index > 0) {
            root.set("seed", (Seed(seed).labelled(stage).0 >> 1) as i64);
        }
        root.remove("stage");
        let name = names.first().map_or(stage.to_owned(), |tested| format!("{tested}-{stage}"));
        let mut spec = Spec::read(registry, root, Some(&name), &[])?;
        // Nor may it play the same openings, so it goes on in the book where that one ended.
        let root = &mut spec.root;
        let has_book =
            root.get("openings.file").is_some() || spec.game.rules.deal(spec.seed).is_none();
        if used_openings > 0 && has_book {
            let start = root.count("openings.start").unwrap_or(1).saturating_add(used_openings);
            root.set("openings.seed", root.count("openings.seed").unwrap_or(seed) as i64);
            root.set("openings.start", i64::try_from(start).unwrap_or(i64::MAX));
        }
        spec.stage = Some(stage.to_owned());
        spec.text = spec.root.clone().into_toml().to_string();
        Ok(spec)
    }
}

/// The characters of a revision that go into its engine's name.
const MOST_OF_A_NAME: usize = 90;

impl Spec {
    /// The engines, as far as they are known before they are built.
    pub(crate) fn engines(&self) -> impl Iterator<Item = &Engine> {
        self.entries.iter().map(|entry| &entry.engine)
    }
}

/// Whether a value comes from `--set`.
fn is_set(value: &Node) -> bool {
    value.location.source.label.as_deref() == Some("--set")
}

/// What a setting changes, which decides when it is applied.
enum Scope {
    Stages,
    File,
    OneSide,
}

fn scope(setting: &str) -> Scope {
    let mut keys = setting.split(['.', '=']).map(|key| key.trim().trim_matches(['"', '\'']));
    match (keys.next(), keys.next()) {
        (Some("stage"), _) => Scope::Stages,
        (Some("engine"), Some(name)) if SIDES.contains(&name) => Scope::OneSide,
        _ => Scope::File,
    }
}

pub(super) fn stage_named<'a>(root: &'a Node, name: &str) -> Option<(usize, &'a Node)> {
    root.each("stage").iter().enumerate().find(|(_, stage)| stage.engine_name() == name)
}

fn check_stages(root: &Node) -> Result<()> {
    for (index, stage) in root.each("stage").iter().enumerate() {
        if root.get("tune").is_some() {
            return Err(stage.refuse("a file has [[stage]] or [tune], not both"));
        }
        let name = stage.require("name")?;
        if name.string().trim().is_empty() {
            return Err(name.refuse("a stage's name cannot be empty"));
        }
        if stage_named(root, &name.string()).is_some_and(|(first, _)| first < index) {
            return Err(name.refuse(format!("two stages are named {}", quoted(&name.string()))));
        }
    }
    Ok(())
}

/// Changes the file's keys as a stage says.
pub(super) fn take_keys_of(stage: &Node, root: &mut Node) {
    let merge = |changes: &Node, parent: &mut Node| {
        let mut table = parent.get(&changes.key).unwrap_or(changes).clone();
        changes.children().iter().for_each(|change| table.put(change.clone()));
        parent.put(table);
    };
    for changes in MERGED.iter().filter_map(|key| stage.get(key)) {
        merge(changes, root);
    }
    // Limits do not add up, or a stage on a clock would keep the file's limit on nodes.
    if let Some(mut limit) = stage.get("limit").cloned() {
        let is_timed = limit.first_of(&["clock", "move_time", "overtime"]).is_some();
        if let (Some(scale), None, true) = (root.get("limit.scale"), limit.get("scale"), is_timed) {
            limit.put(scale.clone());
        }
        root.put(limit);
    }
    if let Some(options) = stage.get("options") {
        let mut engines = root.each("engine").to_vec();
        engines.iter_mut().for_each(|engine| merge(options, engine));
        put_engines(root, engines);
    }
}

fn put_engines(root: &mut Node, engines: Vec<Node>) {
    if let Some(list) = root.get("engine") {
        root.put(Node { item: Item::List(engines), ..list.clone() });
    }
}

/// Finds the commit of the revision with this name, in an engine's repository.
fn pin(
    engine: &Node,
    name: Option<String>,
    teammate: Option<&Expectation>,
) -> Result<Option<Revision>> {
    let Some(name) = name else {
        return match engine.get("build") {
            Some(build) => Err(build.refuse_key(
                "the working tree may change before a queued test is built; name a revision",
            )),
            None => Ok(None),
        };
    };
    if let Some(bot) = engine.get("bot") {
        return Err(bot.refuse_key("a built-in bot has no revisions; this engine needs `command`"));
    }
    let mut repository = super::prepare::repository(engine)?;
    // A teammate means the branch as it was pushed, of which this clone may have an older commit.
    if teammate.is_some() {
        repository = repository.origin()?.unwrap_or(repository);
    }
    let commit = repository.commit(&name)?;
    if let Some(expected) = teammate {
        expected.check_commit(&name, &commit)?;
        repository.check_pushed(&commit)?;
    }
    Ok(Some(Revision { name, commit, repo: repository.address }))
}

impl Revision {
    /// The commit that its name means now, without fetching.
    pub(crate) fn present_commit(&self) -> Option<String> {
        Repository::without_fetching(&self.repo).commit(&self.name).ok()
    }
}
