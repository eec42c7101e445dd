//! A worker: it finds its run among the notices, checks that it has the same file, and plays.

use std::sync::Arc;
use std::time::{Duration, Instant};

use joust_core::text::quoted;

use super::orders::OrderWorker;
use super::streams::Server;
use super::topology::Topology;
use super::wire::{Notice, State};
use super::{HEARTBEAT, speed, stream_error};
use crate::error::{Error, Result};
use crate::executor::{Note, Observer};
use crate::plan::Plan;
use crate::plan::identity::{Scope, differences, identity};
use crate::system::cancel::Canceller;

/// How long a worker that finds its run complete waits, in case that is about to be extended.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(250);

pub(crate) struct Worker {
    pub(crate) name: String,
    pub(crate) plan: Plan,
    pub(crate) server: Server,
    /// How long to do without a coordinator before giving up.
    pub(crate) max_wait: Duration,
}

/// A plan with what the coordinator's run keeps from its earlier launches.
pub(super) fn adopted(plan: Plan, notice: &Notice) -> Plan {
    let definition = notice.adoption.applied_to(&plan.definition, plan.rules.info());
    plan.adopting(definition)
}

/// The plan to play, and the factor by which its times are scaled to this machine.
pub(super) async fn scaled(
    mut plan: Plan,
    notice: &Notice,
    observer: &mut Observer<'_>,
) -> Result<(Arc<Plan>, Option<f64>)> {
    let Some(reference) = &notice.speed else { return Ok((plan.into(), None)) };
    let factor = speed::factor(reference, &plan).await?;
    observer.note(Note::TimesScaled { factor });
    speed::scale_times(&mut plan.definition, factor);
    Ok((plan.into(), Some(factor)))
}

/// The difference, if the coordinator has another version of joust.
pub(super) fn other_version(notice: &Notice) -> Option<String> {
    let (theirs, own) = (quoted(&notice.version), crate::VERSION);
    (notice.version != own)
        .then(|| format!("the coordinator has joust {theirs}, and this worker has {own}"))
}

impl Worker {
    pub(crate) async fn run(
        &self,
        canceller: &Canceller,
        observer: &mut Observer<'_>,
    ) -> Result<()> {
        let mut played = 0;
        loop {
            let found = tokio::select! {
                () = canceller.cancelled() => return Err(Error::Interrupted),
                found = self.find_run(observer) => found?,
            };
            let (notice, topology) = (&found, Topology::new(&self.server, &found.name));
            let mut state = Ok(notice.state);
            if notice.state == State::Open {
                let (plan, scale) = scaled(self.plan_for(notice), notice, observer).await?;
                let mut worker =
                    OrderWorker::start(&self.name, &plan, &topology, notice, scale, None)?;
                state = tokio::select! {
                    () = canceller.cancelled() => Err(Error::Interrupted),
                    error = worker.work(observer) => Err(error),
                    state = self.watch(&topology, notice) => state,
                };
                played += worker.played;
                worker.leave().await;
            }
            let is_complete = match state? {
                State::Open => continue,
                State::Complete => true,
                State::Stopped => false,
            };
            observer.note(Note::WorkerLeaves { is_complete, pairs: played });
            return Ok(());
        }
    }

    fn plan_for(&self, notice: &Notice) -> Plan {
        adopted(self.plan.clone(), notice)
    }

    fn differences(&self, notice: &Notice) -> Vec<String> {
        if let Some(difference) = other_version(notice) {
            return vec![difference];
        }
        let own = self.plan_for(notice).definition;
        let own_identity = identity(&own, Scope::Cluster);
        let mut found = differences(&notice.identity, &own_identity, ["is there", "and here"]);
        found.extend(notice.builds.differences(&own));
        found
    }

    fn gave_up(&self) -> Error {
        Error::NoCoordinator { run: quoted(&self.plan.definition.name), waited: self.max_wait }
    }

    /// Waits for this file's run to be open, or to stay complete.
    async fn find_run(&self, observer: &mut Observer<'_>) -> Result<Notice> {
        let own = &self.plan.definition;
        let own_identity = identity(own, Scope::Cluster);
        let topology = Topology::new(&self.server, &own.name);
        let started = Instant::now();
        let mut has_said = false;
        let mut suspect = None::<Notice>;
        let notices =
            self.server.insist(self.max_wait, async || topology.notice_stream().await).await;
        notices.map_err(|source| stream_error("read the list of runs", &self.server, source))?;
        while started.elapsed() < self.max_wait {
            let notices = topology.all_notices().await.unwrap_or_default();
            // A copy of the file may have another name, and so is also known by its engines.
            let related = notices.into_iter().filter(|notice| {
                notice.name == own.name || notice.identity["engines"] == own_identity["engines"]
            });
            let best = related.max_by_key(|notice| {
                let fits = self.differences(notice).is_empty();
                (notice.state == State::Open, notice.name == own.name, fits)
            });
            if let Some(notice) = best {
                let differences = self.differences(&notice);
                // A notice that does not change was left by a coordinator that was killed.
                let is_alive = suspect.as_ref().is_some_and(|earlier| {
                    earlier.launch == notice.launch && earlier.beat != notice.beat
                });
                match (notice.state, differences.is_empty()) {
                    (State::Open, true) => return Ok(notice),
                    (State::Complete, true) if started.elapsed() > GRACE => return Ok(notice),
                    (State::Open, false) if is_alive => {
                        return Err(Error::input(format!(
                            "this worker differs from the run {}:\n  {}",
                            quoted(&notice.name),
                            differences.join("\n  ")
                        )));
                    }
                    (State::Open, false) => suspect = Some(notice),
                    _ => {}
                }
            }
            if !std::mem::replace(&mut has_said, true) {
                observer.note(Note::WaitingForRun { run: own.name.clone() });
            }
            tokio::time::sleep(if started.elapsed() < GRACE { POLL } else { HEARTBEAT }).await;
        }
        Err(self.gave_up())
    }

    /// Returns when this launch is over, with the state of the run.
    async fn watch(&self, topology: &Topology, joined: &Notice) -> Result<State> {
        let (mut beat, mut heard) = (joined.beat, Instant::now());
        while heard.elapsed() < self.max_wait {
            tokio::time::sleep(HEARTBEAT).await;
            let Ok(Some(notice)) = topology.notice().await else { continue };
            if notice.state != State::Open || notice.launch != joined.launch {
                return Ok(notice.state);
            }
            if notice.beat != beat {
                beat = notice.beat;
                heard = Instant::now();
            }
        }
        Err(self.gave_up())
    }
}
