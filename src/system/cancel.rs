//! Stopping work from another thread.

use tokio::sync::watch;

use crate::error::{Error, Result};

/// Stops a [`Run`](crate::Run) from any thread. Its clones stop the same run.
#[derive(Clone, Debug, Default)]
pub struct Canceller(watch::Sender<bool>);

impl Canceller {
    /// Asks the run to stop. Finished games are kept, and those in play are played on resuming.
    pub fn cancel(&self) {
        self.0.send_replace(true);
    }

    /// Whether the run has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        *self.0.borrow()
    }

    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.cancelled() => Err(Error::Interrupted),
        }
    }

    pub(crate) async fn cancelled(&self) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.0.subscribe().wait_for(|&cancelled| cancelled).await;
    }
}
