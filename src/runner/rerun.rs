//! Playing a stored pair again from the store alone, and storing nothing.

use std::path::Path;
use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::{printable, quoted};
use joust_core::{Opening, Tablebases};

use super::check::play_alone;
use crate::Registry;
use crate::error::{Error, Result};
use crate::job::{GameResult, Job, Matchup, PairResult, PlayedPair};
use crate::plan::{
    Book, Definition, Engine, EngineKind, Execution, Files, Plan, Program, Recording,
};
use crate::referee::Referee;
use crate::store::{Store, StoredGame};
use crate::system::cache;
use crate::system::git::Repository;
use crate::system::hash::hashed;
use crate::system::sandbox::{Confinement, View, check_guards};

/// A stored pair that is ready to be played again.
pub(crate) struct Rerun {
    plan: Plan,
    job: Job,
    pub(crate) stored: Vec<StoredGame>,
}

impl Rerun {
    pub(crate) fn prepare(registry: &Registry, folder: &Path, number: u64) -> Result<Self> {
        let store = Store::open(folder)?;
        let (pair, games) = store.whole_pair(number)?;
        if store.definition.caller_game.is_some() {
            let seed = store.definition.exported_seed(pair.seed).0;
            let reason = "only the function that played this run can play it again";
            return Err(Error::input(format!("{reason}; the pair had the seed {seed}")));
        }
        let Some(rules) = store.definition.rules(registry) else {
            let game = quoted(&store.definition.game);
            return Err(Error::input(format!("this program does not have the run's game, {game}")));
        };
        let mut warnings = Vec::new();
        let mut definition = as_played(&store.definition, &games);
        definition.engines.iter_mut().try_for_each(build_if_missing)?;
        for engine in &definition.engines {
            warnings.extend(cached_submission(engine)?);
        }
        confine(&mut definition)?;
        for engine in &mut definition.engines {
            warnings.extend(other_revision(engine, &*rules));
            warnings.extend(take_files_as_they_are(&engine.name, &mut engine.files));
        }
        if let Some(program) = &mut definition.rules_program {
            warnings.extend(take_files_as_they_are("the rules", &mut program.files));
        }
        let record = &games[0].record;
        let moves = record.moves[..record.opening_length].iter().map(|mv| mv.text.clone());
        let opening = Opening { start: record.start.clone(), moves: moves.collect() };
        let mut job = job_of(pair, &definition);
        // Head to head the entrant that gave a walkover plays after all, as that is how a fix is tried.
        if !definition.players.is_head_to_head() {
            job.absent = store.history.absent_from(number, &job.matchup.entrants);
        }
        let plan = Plan {
            tablebases: tablebases(&definition, &*rules, &mut warnings),
            late_reply_forfeits: definition.contest.is_some(),
            definition,
            rules,
            book: Book::Listed([opening].into()),
            execution: Execution::default(),
            recording: Recording::default(),
            former_name: None,
            pins: Default::default(),
            portable: None,
            text: String::new(),
            notes: Vec::new(),
            warnings,
        };
        recall_memories(&mut job, &plan, &store)?;
        Ok(Self { plan, job, stored: games })
    }

    /// The known reasons why the games may not be the stored ones.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.plan.warnings
    }

    pub(crate) fn play(&self) -> Result<PlayedPair> {
        play_alone(self.plan.clone(), self.job.clone())
    }
}

/// The run's definition with only the engines of these games, as they were when they played.
fn as_played(run: &Definition, games: &[StoredGame]) -> Definition {
    let mut definition = run.clone();
    definition.engines.clear();
    for version in games.iter().flat_map(|game| &game.versions) {
        if definition.find_engine(&version.engine.name).is_none() {
            definition.engines.push(version.engine.clone());
        }
    }
    // A stored opening has its random moves already.
    definition.openings.random_moves = 0;
    definition
}

fn job_of(pair: PairResult, definition: &Definition) -> Job {
    let PairResult { number, entrants, stage, round, seed, games, .. } = pair;
    let memories = entrants.iter().zip(entrants.iter().rev());
    let memories = memories
        .map(|(own, other)| definition.engine(&own.engine).memories.get(&other.engine).cloned())
        .collect();
    let lineups = games.iter().map(GameResult::lineup).collect();
    Job {
        number,
        matchup: Matchup { entrants, lineups, stage, round },
        opening: 0,
        seed,
        memories,
        absent: Vec::new(),
    }
}

/// Gives the bots that learn the memories that they had before a job.
fn recall_memories(job: &mut Job, plan: &Plan, store: &Store) -> Result<()> {
    if !plan.definition.engines.iter().any(Engine::learns) {
        return Ok(());
    }
    let mut referee = Referee::new(plan, Arc::default());
    let entrants = job.matchup.entrants.clone();
    let end = job.number.min(store.counted);
    let teach = |pair: PairResult| {
        if entrants.iter().all(|entrant| pair.names().contains(&entrant.name.as_str())) {
            for game in store.whole_pair(pair.number)?.1 {
                referee.teach(job, &game.record, pair.seed.numbered(game.game))?;
            }
        }
        Ok(())
    };
    store.each_result(0..end, teach)
}

/// Builds an engine's commit again if its checkout has gone from the cache.
fn build_if_missing(engine: &mut Engine) -> Result<()> {
    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(()) };
    let Some(build) = program.git.as_mut().filter(|it| !it.checkout.exists()) else {
        return Ok(());
    };
    let name = quoted(&engine.name);
    // Formats 1 and 2 do not store the repository.
    let repository = Repository::open(build.repo.as_deref().unwrap_or("."), Path::new(""));
    let built = repository.and_then(|it| it.build(&build.commit, &build.command, &name));
    let (checkout, lease) = built.map_err(|cause| {
        Error::input(format!("{name} is no longer in the cache, and cannot be built: {cause}"))
    })?;
    let files = engine.files.values_mut().map(|file| &mut file.path);
    let shown = &mut program.sandbox_paths.shown;
    for path in files.chain([&mut program.path, &mut program.dir]).chain(shown) {
        if let Ok(inner) = path.strip_prefix(&build.checkout) {
            *path = checkout.join(inner);
        }
    }
    (build.checkout, build._lease) = (checkout, Some(lease));
    Ok(())
}

/// A warning if an entrant played from a copy of its files, which no later fix has reached.
fn cached_submission(engine: &Engine) -> Result<Option<String>> {
    let is_copy = |it: &&Program| it.git.is_none() && it.dir.starts_with(cache::folder());
    let Some(program) = engine.program().filter(is_copy) else { return Ok(None) };
    let name = quoted(&engine.name);
    if !program.dir.exists() {
        return Err(Error::input(format!(
            "the copy of {name} that played is no longer in the cache; `joust check` on the \
             contest's file makes it again, if the entrant's files are as they were"
        )));
    }
    Ok(Some(format!(
        "{name} plays from the copy of its files that played the pair; to try a fix, run the contest again"
    )))
}

/// A warning if a built-in bot has been revised since it played.
fn other_revision(engine: &Engine, rules: &dyn Rules) -> Option<String> {
    let (bot, then) = engine.bot_revision()?;
    let now = rules.info().bot(bot).ok()?.revision;
    let name = &engine.name;
    (now != then)
        .then(|| format!("{name} played as revision {then} of its bot, which is now {now}"))
}

/// Names the files that have changed. They are played all the same, as that is how a fix is tried.
fn take_files_as_they_are(owner: &str, files: &mut Files) -> Vec<String> {
    let mut warnings = Vec::new();
    files.retain(|_, file| {
        let is_same = hashed(&file.path).is_ok_and(|now| now.sha256 == file.sha256);
        if !is_same {
            let path = printable(&file.path.to_string_lossy());
            warnings
                .push(format!("{path}, a file of {owner}, has changed since the pair was played"));
        }
        is_same
    });
    warnings
}

/// Puts a contest's entrants into the sandbox that they had.
fn confine(definition: &mut Definition) -> Result<()> {
    let Some(contest) = definition.contest.as_ref().filter(|contest| contest.sandbox) else {
        return Ok(());
    };
    check_guards().map_err(|guard| {
        Error::input(format!(
            "the contest's sandbox needs {guard}, which this machine does not give"
        ))
    })?;
    let (memory_bytes, processes) = (contest.memory_bytes, contest.processes);
    let shared = Confinement { memory_bytes, processes, view: View::of_system() };
    for engine in &mut definition.engines {
        // Formats 1 and 2 do not store what an entrant may read.
        if let EngineKind::Outside(program) = &mut engine.kind
            && program.sandbox_paths.shown.is_empty()
        {
            program.sandbox_paths.shown.extend(engine.files.values().map(|file| file.path.clone()));
        }
        engine.confine(&shared);
    }
    Ok(())
}

fn tablebases(
    definition: &Definition,
    rules: &dyn Rules,
    warnings: &mut Vec<String>,
) -> Option<Arc<dyn Tablebases>> {
    definition.referee.tablebases.as_ref()?;
    let opened = rules.tablebases(&definition.tablebase_folders);
    opened.map_err(|cause| warnings.push(format!("no game is ended by tablebases: {cause}"))).ok()
}
