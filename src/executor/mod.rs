//! Where jobs are played, and the dispatcher that hands them out and stores what comes back.

mod caller;
pub(crate) mod cluster;
mod complaints;
mod dispatcher;
mod event;
mod local;
mod twins;
mod walkover;

pub(crate) use self::caller::{Caller, Outbox};
pub(crate) use self::dispatcher::Dispatcher;
pub(crate) use self::event::Observer;
pub use self::event::{CountedPair, Disturbance, Event, Note, Progress, Status, Warning};
pub(crate) use self::local::{Cores, Local, Share};
use crate::error::{Error, Result};
use crate::history::StandIn;
use crate::job::{Job, PlayedPair};

/// Why an executor is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Complete,
    Stopped,
}

/// A place to play. It may give a job's result more than once, and in any order.
pub(crate) trait Executor {
    /// How many jobs it wants to hold, those being played included.
    fn capacity(&self) -> usize;

    fn submit(&mut self, job: Job);

    /// Spares itself a job whose result is no longer wanted, if it can.
    fn cancel(&mut self, _number: u64) {}

    /// The next finished job. Dropping the future must lose nothing.
    async fn finished(&mut self) -> Result<PlayedPair>;

    /// Called often, and each time all that it has given is safely stored.
    async fn committed(&mut self) -> Result<()> {
        Ok(())
    }

    /// What it has to tell that is nobody's fault.
    fn take_notes(&mut self) -> Vec<Note> {
        Vec::new()
    }

    /// The binaries of other machines that have played since this was last called.
    fn take_stand_ins(&mut self) -> Vec<StandIn> {
        Vec::new()
    }

    /// A few words for the progress line.
    fn status(&self) -> Option<String> {
        None
    }

    /// Abandons whatever is still being played.
    async fn close(self, ending: Ending);
}

/// The scheduler needs one thread. Games are played on others.
pub(crate) fn runtime() -> Result<tokio::runtime::Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|source| Error::System { action: "start the scheduler", source })
}
