//! A run from its plan to its summary.

pub(crate) mod bench;
mod check;
mod contest;
mod files;
mod refresh;
mod rerun;
mod resume;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::check::{try_engine, try_rules};
use self::refresh::Refresher;
pub(crate) use self::refresh::{Report, report};
pub(crate) use self::rerun::Rerun;
use self::resume::{OnDamage, Resumed};
use crate::Registry;
use crate::error::{Error, Result};
use crate::executor::cluster::{Access, Builds, Coordinator, TIME_TO_START};
use crate::executor::{
    self, Caller, Dispatcher, Event, Local, Note, Observer, Outbox, Share, Warning,
};
use crate::plan::{Plan, defaults};
use crate::report::Summary;
use crate::report::pace::Announcer;
use crate::standings::Figures;
use crate::store::{FolderLock, Recorder, Store};
use crate::system::cancel::Canceller;
use crate::system::files::safe_name;
use crate::system::log::Log;

/// Plays a [`Plan`] into a folder, or resumes the run there. It prints nothing, and leaves signals alone.
#[must_use]
pub struct Run<'a> {
    plan: Plan,
    folder: PathBuf,
    observer: Observer<'a>,
    canceller: Canceller,
    /// What the report shows as the way to reproduce the run.
    command: String,
    cluster: Access,
    on_damage: OnDamage,
    /// Its part of the cores, where other runs play on them too.
    share: Option<Share>,
    /// The way to the calling program, if that plays the games.
    caller: Option<Outbox>,
    is_kept: bool,
}

fn default_folder(name: &str) -> PathBuf {
    Path::new(defaults::RUNS_FOLDER).join(safe_name(name))
}

impl<'a> Run<'a> {
    /// A run in `logs/NAME`.
    pub fn new(mut plan: Plan) -> Self {
        if let Some(name) = plan.former_name.take()
            && !default_folder(plan.name()).exists()
            && files::is_run_of(&default_folder(&name), &plan)
        {
            plan.definition.name = name;
        }
        Self {
            folder: default_folder(plan.name()),
            plan,
            observer: Observer::new(|_| {}),
            canceller: Canceller::default(),
            command: "(played through the library)".to_owned(),
            cluster: Access::default(),
            on_damage: OnDamage::Refuse,
            share: None,
            caller: None,
            is_kept: true,
        }
    }

    /// Plays into this folder.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.folder
    }

    /// Calls `observer` with the run's progress and warnings, on the thread that calls [`Run::play`].
    pub fn on_event(self, observer: impl FnMut(Event) + 'a) -> Self {
        Self { observer: Observer { watcher: Box::new(observer), ..self.observer }, ..self }
    }

    /// Has the run tell each pair with its games, as [`Event::Counted`].
    pub fn telling_pairs(self) -> Self {
        Self { observer: Observer { wants_pairs: true, ..self.observer }, ..self }
    }

    /// Lets `canceller` stop the run.
    pub fn cancelled_by(self, canceller: &Canceller) -> Self {
        Self { canceller: canceller.clone(), ..self }
    }

    /// Checks every stored pair first, and plays those that are damaged again.
    pub fn repairing(self) -> Self {
        Self { on_damage: OnDamage::Repair, ..self }
    }

    pub(crate) fn sharing_cores(self, share: Share) -> Self {
        Self { share: Some(share), ..self }
    }

    pub(crate) fn launched_by(self, command: String, cluster: Access) -> Self {
        Self { command, cluster, ..self }
    }

    pub(crate) fn played_by_caller(self, outbox: Outbox) -> Self {
        Self { caller: Some(outbox), command: "(played from Python)".to_owned(), ..self }
    }

    /// For a run whose folder is deleted afterwards. It stores only what its summary needs, and has no page.
    pub(crate) fn temporary(self) -> Self {
        Self { is_kept: false, ..self }
    }

    /// Plays until the run is complete or cancelled, and writes its page. The summary of a
    /// cancelled run is that of the games so far, and is not `complete`.
    ///
    /// It blocks, so asynchronous code must call it on a thread of its own.
    pub fn play(self) -> Result<Summary> {
        let Report { summary, written } = self.play_and_report()?;
        written.map(|_| summary)
    }

    pub(crate) fn play_and_report(self) -> Result<Report> {
        let Self {
            plan,
            folder,
            mut observer,
            canceller,
            command,
            cluster,
            on_damage,
            share,
            caller,
            is_kept,
        } = self;
        for remark in &plan.notes {
            observer.note(Note::Setting { remark: remark.clone() });
        }
        files::left_out(&plan.definition).into_iter().for_each(|note| observer.note(note));
        for remark in plan.checked_warnings()? {
            observer.warn(Warning::Setting { remark: remark.clone() });
        }
        let runtime = executor::runtime()?;
        // A queue has reached the server before, and must not fail test after test while that is away.
        let wait = if share.is_some() { Duration::MAX } else { TIME_TO_START };
        let connected = cluster.connect(wait, &mut observer);
        let server = runtime.block_on(canceller.unless_cancelled(connected))?;
        if plan.definition.scale && server.is_none() {
            observer.note(Note::NoWorkersToScale);
        }
        crate::report::files::check_page(&folder)?;
        let lock = FolderLock::acquire(&folder)?;
        let mut announcer = Announcer::new(lock.notice());
        let mut watcher = observer.watcher;
        observer.watcher = Box::new(move |event| {
            if let Event::Progress(progress) = event {
                announcer.see(progress);
            }
            watcher(event);
        });
        contest::check_folder(&plan, &folder)?;
        let Resumed { plan, adoption, mut scheduler } =
            resume::resume(plan, &lock, on_damage, &mut observer)?;
        contest::warn_of_failed_starts(&plan, &adoption, &mut observer);
        let plan = Arc::new(plan);
        let counted = scheduler.counted();
        let mut recorder = Recorder::open(lock, &plan, &command, counted, scheduler.sum_up()?)?;
        if !is_kept {
            recorder.keep_only_results()?;
        }
        let log = Log::open(&folder, plan.execution.transcript)?;
        let _logging = log.attach();
        tracing::info!("joust {}: {command}", crate::VERSION);

        plan.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

        let id = recorder.store.id;
        let is_over = scheduler.is_over();
        let [_, most_jobs, _] = scheduler.pairs();
        let builds = Builds::of(&plan.definition, scheduler.history());
        let dispatcher = Dispatcher::new(&plan, scheduler, &mut recorder, &mut observer)?;
        let refresher =
            is_kept.then(|| Refresher::start(Arc::clone(&plan.rules), folder.clone(), id));
        let ending = if is_over {
            drop(dispatcher);
            observer.tell(Event::NothingToPlay(&folder));
            files::unchanged(&plan.definition).into_iter().for_each(|note| observer.note(note));
            Ok(())
        } else if let Some(outbox) = caller {
            runtime.block_on(dispatcher.run(Caller::start(&plan, outbox)?, &canceller, &log))
        } else if let Some(server) = server {
            runtime.block_on(async {
                let started = canceller.unless_cancelled(Coordinator::start(
                    &server,
                    &plan,
                    adoption,
                    builds,
                    id,
                    share.as_ref(),
                ));
                dispatcher.run(started.await?, &canceller, &log).await
            })
        } else {
            let local = Local::sharing(&plan, most_jobs, share)?;
            runtime.block_on(dispatcher.run(local, &canceller, &log))
        };
        match &ending {
            Ok(()) => tracing::info!("the run is complete"),
            Err(error) => tracing::error!("{error}"),
        }
        log.flush();
        refresher.into_iter().for_each(Refresher::finish);
        let is_one_file = recorder.finish();
        recorder.check_folder()?;
        if !is_one_file {
            observer.warn(Warning::GamesInLog);
        }
        let report = || {
            Report::of(&recorder.store, Some(&*plan.rules), is_kept.then_some(&folder), &[], false)
        };
        match ending {
            Ok(()) | Err(Error::Interrupted) => report(),
            Err(error @ Error::Store { .. }) => Err(error),
            Err(error) => {
                // The page shows the forfeits that stopped the run. The first error is the one to tell.
                let _ = report();
                Err(error)
            }
        }
    }
}

impl Summary {
    /// The summary of the run in a folder, finished or not. It writes nothing.
    pub fn read(registry: &Registry, folder: impl AsRef<Path>) -> Result<Self> {
        let store = Store::open(folder.as_ref())?;
        let rules = store.definition.rules(registry);
        Figures::of_run(&store, rules.as_deref()).map(Self::of)
    }
}
