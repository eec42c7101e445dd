//! A worker: it finds its run on the board, checks that it has the same file, and plays.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::Client;
use joust_core::text::{printable, quoted};

use super::HEARTBEAT;
use super::shift::Shift;
use super::topology::Topology;
use super::wire::{Notice, State};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::plan::identity::{differences, essence};
use crate::system::progress::say;
use crate::system::signals::Signals;

/// How long a worker that finds its run complete waits, in case that is about to be extended.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(250);

pub(crate) struct Worker {
    pub(crate) name: String,
    pub(crate) plan: Arc<Plan>,
    pub(crate) client: Client,
    /// How long to do without a coordinator before giving up.
    pub(crate) patience: Duration,
}

impl Worker {
    pub(crate) async fn run(&self, signals: &mut Signals) -> Result<()> {
        let mut played = 0;
        loop {
            let found = tokio::select! {
                () = signals.next() => return Err(Error::Interrupted),
                found = self.find_run() => found?,
            };
            let (notice, topology) = (&found, Topology::new(&self.client, &found.name));
            let mut state = Ok(notice.state);
            if notice.state == State::Open {
                say(format_args!(
                    "{} joins {} with concurrency {}",
                    printable(&self.name),
                    quoted(&notice.name),
                    self.plan.conduct.concurrency
                ));
                let mut shift = Shift::start(&self.name, &self.plan, &topology, notice)?;
                state = tokio::select! {
                    () = signals.next() => Err(Error::Interrupted),
                    error = shift.work() => Err(error),
                    state = self.watch(&topology, notice) => state,
                };
                played += shift.played;
                shift.leave().await;
            }
            let ending = match state? {
                State::Open => continue,
                State::Complete => "is complete",
                State::Stopped => "was stopped",
            };
            say(format_args!("the run {ending}; this worker played {played} pairs"));
            return Ok(());
        }
    }

    fn differences(&self, notice: &Notice) -> Vec<String> {
        if notice.version != crate::VERSION {
            return vec![format!(
                "joust is version {} there, and {} here",
                quoted(&notice.version),
                crate::VERSION
            )];
        }
        differences(
            &notice.essence,
            &essence(&self.plan.definition, false),
            ["is there", "and here"],
        )
    }

    fn gave_up(&self) -> Error {
        Error::Failed(format!(
            "no coordinator of {} was heard from for {:?} (--wait)",
            quoted(&self.plan.definition.name),
            self.patience
        ))
    }

    /// Waits for this file's run to be open, or to stay complete.
    async fn find_run(&self) -> Result<Notice> {
        let (own, started) = (&self.plan.definition, Instant::now());
        let (topology, own_essence) = (Topology::new(&self.client, &own.name), essence(own, false));
        let (mut said, mut suspect) = (false, None::<Notice>);
        let no_jetstream = |cause| {
            Error::Failed(format!(
                "cannot read the list of runs: {cause}; was the server started with JetStream (-js)?"
            ))
        };
        topology.board().await.map_err(no_jetstream)?;
        while started.elapsed() < self.patience {
            let notices = topology.all_notices().await.unwrap_or_default();
            // A copy of the file may have another name, and so is also known by its engines.
            let related = notices.into_iter().filter(|it| {
                it.name == own.name || it.essence["engines"] == own_essence["engines"]
            });
            let rank = |it: &Notice| {
                (it.state == State::Open, it.name == own.name, self.differences(it).is_empty())
            };
            match related
                .max_by_key(rank)
                .map(|notice| (notice.state, self.differences(&notice), notice))
            {
                Some((State::Open, found, notice)) if found.is_empty() => return Ok(notice),
                // A notice that does not change was left by a coordinator that was killed.
                Some((State::Open, found, notice))
                    if suspect
                        .as_ref()
                        .is_some_and(|it| it.launch == notice.launch && it.beat != notice.beat) =>
                {
                    return Err(Error::Input(format!(
                        "this worker differs from the run {}:\n  {}",
                        quoted(&notice.name),
                        found.join("\n  ")
                    )));
                }
                Some((State::Open, _, notice)) => suspect = Some(notice),
                Some((State::Complete, found, notice))
                    if found.is_empty() && started.elapsed() > GRACE =>
                {
                    return Ok(notice);
                }
                _ => {}
            }
            if !std::mem::replace(&mut said, true) {
                say(format_args!("waiting for the run {}", quoted(&own.name)));
            }
            tokio::time::sleep(if started.elapsed() < GRACE { POLL } else { HEARTBEAT }).await;
        }
        Err(self.gave_up())
    }

    /// Returns when this launch is over, with the state of the run.
    async fn watch(&self, topology: &Topology, joined: &Notice) -> Result<State> {
        let (mut beat, mut heard) = (joined.beat, Instant::now());
        while heard.elapsed() < self.patience {
            tokio::time::sleep(HEARTBEAT).await;
            match topology.notice().await {
                Ok(Some(notice))
                    if notice.state != State::Open || notice.launch != joined.launch =>
                {
                    return Ok(notice.state);
                }
                Ok(Some(notice)) if notice.beat != beat => {
                    (beat, heard) = (notice.beat, Instant::now())
                }
                _ => {}
            }
        }
        Err(self.gave_up())
    }
}
