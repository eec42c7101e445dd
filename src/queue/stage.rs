//! One stage of a test: building it, playing it as an ordinary run, and judging it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use joust_core::text::printable;

use super::test::Standing;
use super::{State, Test};
use crate::Registry;
use crate::config::TestFile;
use crate::error::{Error, Result};
use crate::executor::cluster::Access;
use crate::executor::{Event, Share};
use crate::plan::{Definition, Engine, Plan};
use crate::report::Summary;
use crate::runner::Run;
use crate::standings::{Clear, Pairing, RunKind};
use crate::stats::Verdict;
use crate::store::Store;
use crate::system::cancel::Canceller;
use crate::system::files::path_text;

/// All that a thread needs to play the latest stage of a test.
pub(super) struct Launch {
    pub(super) registry: Arc<Registry>,
    /// The queue's.
    pub(super) folder: PathBuf,
    pub(super) test: Test,
    pub(super) file: TestFile,
    pub(super) share: Share,
    /// In place of the file's.
    pub(super) concurrency: Option<usize>,
    pub(super) cluster: Access,
    pub(super) canceller: Canceller,
    pub(super) command: String,
}

/// How a stage has come out.
pub(super) struct Outcome {
    /// `Waiting` if it was cancelled before its end.
    pub(super) state: State,
    /// What has had a part in that, besides the play.
    pub(super) objection: Option<String>,
    pub(super) verdict: String,
    pub(super) standing: Standing,
    pub(super) pairs: u64,
}

impl Launch {
    /// Plays the stage, or goes on with it. If it is cancelled before it plays, the error is `Interrupted`.
    pub(super) fn play(self, observer: impl FnMut(Event)) -> Result<Outcome> {
        let test = &self.test;
        let spec = self.file.spec(&self.registry, &test.latest_stage().name, test.used_openings)?;
        // A coordinator's speed decides the workers' times, so no build may disturb its measuring.
        let reserve = |_| self.share.cores().reserve_core();
        let turn = self.cluster.cluster.as_ref().map(reserve).transpose()?;
        let mut plan = spec.prepare(&self.registry)?;
        drop(turn);
        plan.execution.concurrency = self.concurrency.unwrap_or(plan.execution.concurrency);
        let folder = |index| self.folder.join(test.folder_name(index));
        // A user may have deleted the games of a stage that is passed.
        let earlier = (0..test.stage).filter_map(|index| Store::find(&folder(index)).transpose());
        let earlier = earlier.collect::<Result<Vec<_>>>()?;
        earlier.iter().try_for_each(|store| check_same_files(&store.definition, &plan))?;
        if self.canceller.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let run = Run::new(plan).folder(folder(test.stage)).cancelled_by(&self.canceller);
        // This is the one place that decides where a stage is played.
        let run = run.launched_by(self.command, self.cluster).sharing_cores(self.share);
        // A page that cannot be written takes nothing from the verdict.
        let summary = run.on_event(observer).play_and_report()?.summary;
        judge(&summary, &Store::open(&folder(test.stage))?, &earlier)
    }
}

/// Refuses a stage whose engines have other files outside their commits than an earlier one had.
fn check_same_files(earlier: &Definition, plan: &Plan) -> Result<()> {
    let before = || earlier.engines.iter().flat_map(Engine::files_apart_from_commit);
    let mut now = plan.definition.engines.iter().flat_map(Engine::files_apart_from_commit);
    let changed = now.find(|(_, file)| {
        before().any(|(_, old)| old.path == file.path && old.sha256 != file.sha256)
    });
    let Some((_, file)) = changed else { return Ok(()) };
    Err(Error::input(printable(&format!(
        "{} has changed since an earlier stage; put it back and resume the test, or add a new one",
        path_text(&file.path)
    ))))
}

fn judge(summary: &Summary, store: &Store, earlier: &[Store]) -> Result<Outcome> {
    let figures = &summary.figures;
    let tested = &store.definition.engines[0].name;
    let mut pairing = figures.pairings.first();
    let mut llr = None;
    let has_passed = match &figures.kind {
        RunKind::Sprt(sprt) => {
            llr = Some(sprt.llr);
            summary.accepted().map(|verdict| verdict == Verdict::H1)
        }
        // Starting values that the search keeps are confirmed against another opponent.
        RunKind::Tuning(tuning) if tuning.best == tuning.start => {
            pairing = None;
            Some(false)
        }
        RunKind::Tuning(tuning) => {
            pairing = tuning.confirmation.as_ref();
            pairing.filter(|it| it.stronger.is_some()).map(Pairing::is_first_ahead)
        }
        RunKind::UntilClear { clear: Some(Clear::Equal), .. } => Some(false),
        _ => figures.winner.as_ref().map(|winner| winner == tested),
    };
    let is_tuning = matches!(figures.kind, RunKind::Tuning(_));
    let (state, objection) = match has_passed {
        _ if !figures.complete => (State::Waiting, None),
        None if is_tuning => (State::Undecided, None),
        Some(false) if pairing.is_none() => {
            (State::Failed, Some("the search found no better values".to_owned()))
        }
        None if summary.faults().is_some() => (State::Failed, summary.faults()),
        None => {
            let is_in_doubt = pairing.is_some_and(Pairing::needs_more_than_a_lead);
            (State::Undecided, is_in_doubt.then(|| summary.verdict.clone()))
        }
        Some(false) => (State::Failed, summary.faults()),
        Some(true) if is_tuning => (State::Passed, None),
        Some(true) => match (summary.disqualification(), repeats(store, earlier)?) {
            (Some(faults), _) => (State::Failed, Some(faults)),
            (None, Some(repeats)) => (State::Undecided, Some(repeats)),
            (None, None) => (State::Passed, summary.forfeits()),
        },
    };
    let [elo, elo_low, elo_high] = match pairing {
        Some(it) if is_tuning || it.engines[0] == *tested => [it.elo, it.elo_low, it.elo_high],
        Some(it) => [it.elo, it.elo_high, it.elo_low].map(|elo| elo.map(|elo| -elo)),
        None => [None; 3],
    };
    let games = figures.games;
    let standing = Standing { games, llr, elo, elo_low, elo_high, seconds_left: None };
    let verdict = summary.verdict.clone();
    Ok(Outcome { state, objection, verdict, standing, pairs: store.counted })
}

/// Why a stage confirms nothing, if its book has come round to the openings of an earlier stage and
/// the engines have only played those games again.
fn repeats(store: &Store, earlier: &[Store]) -> Result<Option<String>> {
    // For each opening, the hash of its moves, and whether an earlier stage played it.
    let mut plays = HashMap::new();
    let mut play_varies = false;
    let mut repeats = 0;
    for stage in earlier.iter().chain([store]) {
        let is_earlier = stage.id != store.id;
        stage.each_result(0..stage.counted, |pair| {
            let first = plays.entry(pair.opening_hash).or_insert((pair.play_hash, is_earlier));
            play_varies |= pair.play_hash.is_none() || pair.play_hash != first.0;
            repeats += u64::from(first.1 && !is_earlier);
            Ok(())
        })?;
    }
    // Where an opening can give other games, the same game again is as good as any.
    if repeats == 0 || play_varies {
        return Ok(None);
    }
    let pairs = store.counted;
    Ok(Some(format!(
        "{repeats} of its {pairs} pairs only repeat an earlier stage; it needs a larger book, or `random_moves`"
    )))
}
