//! A standing worker: it builds and plays every test that it hears of, several at once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::oneshot;

use super::orders::OrderWorker;
use super::streams::Server;
use super::topology::{NOTICES, Topology};
use super::wire::{self, Greeting, Notice, State};
use super::worker::{adopted, other_version, scaled};
use super::{HEARTBEAT, LEASE};
use crate::Registry;
use crate::config::Spec;
use crate::error::{Error, Result};
use crate::executor::{Cores, Event, Note, Observer, Warning};
use crate::plan::identity::{Scope, differences, identity, without_goal_or_build};
use crate::plan::{Plan, PortableTest};
use crate::system::cancel::Canceller;
use crate::system::git::without_logins;
use crate::system::log;

/// A refused test is tried again after this long, as a fetch may have failed only for a moment.
const TIME_TO_RETRY: Duration = Duration::from_secs(300);
/// A coordinator that is silent for this long was killed.
const TIME_TO_FORGET: Duration = LEASE.saturating_mul(2);

pub(crate) struct StandingWorker<'a> {
    pub(crate) name: String,
    pub(crate) registry: &'a Arc<Registry>,
    /// This machine's own file, and the changes to it.
    pub(crate) file: PathBuf,
    pub(crate) settings: Vec<String>,
    pub(crate) server: Server,
    /// How long to do without a test before giving up.
    pub(crate) max_wait: Duration,
    pub(crate) tell: fn(Event),
}

/// A launch of a test that this worker has heard of.
struct Heard {
    launch: u64,
    last: Instant,
    ended: Canceller,
}

impl Drop for Heard {
    fn drop(&mut self) {
        self.ended.cancel();
    }
}

/// Does work that blocks. Unlike a task of the runtime, it does not keep the worker from exiting.
async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    let started = std::thread::Builder::new().spawn(log::inherit(|| drop(sender.send(work()))));
    started.map_err(|source| Error::System { action: "start a thread", source })?;
    outcome.await.map_err(|cause| Error::cluster("build a test", cause))?
}

impl StandingWorker<'_> {
    pub(crate) async fn run(&self, canceller: &Canceller) -> Result<()> {
        // Every live coordinator posts its notice at each heartbeat, so no stored one need be read.
        let notices = self.server.client.subscribe(NOTICES).await;
        let mut notices = notices.map_err(|cause| Error::cluster("listen for tests", cause))?;
        self.observer().note(Note::WaitingForTests);
        let cores = Cores::default();
        let mut tests = HashMap::<String, Heard>::new();
        let mut served = FuturesUnordered::new();
        let mut last_busy = Instant::now();
        let mut beats = tokio::time::interval(HEARTBEAT);
        let error = loop {
            tokio::select! {
                biased;
                () = canceller.cancelled() => break Error::Interrupted,
                Some(message) = notices.next() => {
                    let heard = wire::decode(&message.payload).ok();
                    if let Some((notice, ended)) = heard.and_then(|it| hear(it, &mut tests)) {
                        served.push(self.serve(notice, ended, &cores));
                    }
                }
                Some(()) = served.next() => {}
                _ = beats.tick() => {
                    let is_connected = self.server.is_connected();
                    if !is_connected {
                        tests.values_mut().for_each(|test| test.last = Instant::now());
                    }
                    tests.retain(|_, test| test.last.elapsed() < TIME_TO_FORGET);
                    if is_connected && !tests.is_empty() {
                        last_busy = Instant::now();
                    } else if last_busy.elapsed() >= self.max_wait {
                        let run = "any test".to_owned();
                        break Error::NoCoordinator { run, waited: self.max_wait };
                    }
                }
            }
        };
        // Each test gives its jobs back.
        tests.clear();
        while served.next().await.is_some() {}
        Err(error)
    }

    fn observer(&self) -> Observer<'_> {
        Observer::new(self.tell)
    }

    /// Plays a launch of a test until it has `ended`, or keeps telling the coordinator why not.
    async fn serve(&self, notice: Notice, ended: Canceller, cores: &Cores) {
        let Some(test) = &notice.test else { return };
        let topology = Topology::new(&self.server, &notice.name);
        let mut pairs = 0;
        loop {
            let preparing = async {
                tokio::select! {
                    prepared = self.prepare(&notice, test, cores) => prepared,
                    never = self.keep_greeting(&topology, None) => never,
                }
            };
            let error = match ended.unless_cancelled(preparing).await {
                Ok((plan, scale)) => {
                    let share = Some(cores.share(notice.priority.unwrap_or_default()));
                    match OrderWorker::start(&self.name, &plan, &topology, &notice, scale, share) {
                        Ok(worker) => self.play(worker, &ended, &mut pairs).await,
                        Err(error) => error,
                    }
                }
                Err(error) => error,
            };
            if ended.is_cancelled() {
                break;
            }
            let cause = without_logins(&error.to_string());
            let run = notice.name.clone();
            self.observer().warn(Warning::TestRefused { run, cause: cause.clone() });
            let refusing = ended.unless_cancelled::<()>(self.keep_greeting(&topology, Some(cause)));
            if tokio::time::timeout(TIME_TO_RETRY, refusing).await.is_ok() {
                break;
            }
        }
        self.observer().note(Note::TestLeft { run: notice.name.clone(), pairs });
    }

    /// Tells the coordinator that this worker plays nothing yet, or why it will not.
    async fn keep_greeting<T>(&self, topology: &Topology, refusal: Option<String>) -> T {
        let greeting = Greeting { worker: self.name.clone(), slots: 0, refusal };
        loop {
            topology.greet(&greeting).await;
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// Builds a test, and checks that it gives the coordinator's games.
    async fn prepare(
        &self,
        notice: &Notice,
        test: &PortableTest,
        cores: &Cores,
    ) -> Result<(Arc<Plan>, Option<f64>)> {
        if let Some(difference) = other_version(notice) {
            return Err(Error::input(difference));
        }
        let (registry, test) = (Arc::clone(self.registry), test.clone());
        let (file, settings) = (self.file.clone(), self.settings.clone());
        let own_cores = cores.clone();
        let turn = on_thread(move || own_cores.reserve_core()).await?;
        let build = move || {
            let _turn = turn;
            Spec::of_remote_test(&registry, &file, &settings, &test)?.prepare(&registry)
        };
        let plan = adopted(on_thread(build).await?, notice);

        let own = without_goal_or_build(identity(&plan.definition, Scope::Cluster));
        let theirs = without_goal_or_build(notice.identity.clone());
        let mut found = differences(&theirs, &own, ["is there", "and here"]);
        found.extend(notice.builds.differences(&plan.definition));
        if !found.is_empty() {
            let found = found.join("\n  ");
            return Err(Error::input(format!("its file differs from the test:\n  {found}")));
        }
        let _turn = match notice.speed {
            Some(_) => {
                let cores = cores.clone();
                Some(on_thread(move || cores.reserve_all()).await?)
            }
            None => None,
        };
        scaled(plan, notice, &mut self.observer()).await
    }

    /// Gives the reason why it has stopped playing.
    async fn play(&self, mut worker: OrderWorker<'_>, ended: &Canceller, pairs: &mut u64) -> Error {
        let mut observer = self.observer();
        let error = tokio::select! {
            () = ended.cancelled() => Error::Interrupted,
            error = worker.work(&mut observer) => error,
        };
        *pairs += worker.played;
        worker.leave().await;
        error
    }
}

/// Takes note of a notice. If it is of a new launch, gives it back with what tells of its end.
fn hear(notice: Notice, tests: &mut HashMap<String, Heard>) -> Option<(Notice, Canceller)> {
    if notice.state != State::Open || notice.test.is_none() {
        tests.remove(&notice.name);
        return None;
    }
    if let Some(known) = tests.get_mut(&notice.name).filter(|it| it.launch == notice.launch) {
        known.last = Instant::now();
        return None;
    }
    let ended = Canceller::default();
    let heard = Heard { launch: notice.launch, last: Instant::now(), ended: ended.clone() };
    tests.insert(notice.name.clone(), heard);
    Some((notice, ended))
}
