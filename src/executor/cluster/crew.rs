//! The workers that a coordinator hears from, and those among them that refuse its run.

use std::collections::BTreeMap;
use std::time::Instant;

use joust_core::text::printable;

use super::LEASE;
use super::wire::Greeting;
use crate::executor::Note;
use crate::system::words::counted;

#[derive(Default)]
pub(super) struct Crew {
    /// Each worker's last greeting, and when it came.
    workers: BTreeMap<String, (Greeting, Instant)>,
    /// Since when every worker has refused.
    refused_since: Option<Instant>,
}

/// A text of several lines from another machine, made safe to show.
pub(super) fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

impl Crew {
    /// Gives a note if the worker refuses, and has not said so before.
    pub(super) fn hear(&mut self, greeting: Greeting) -> Option<Note> {
        let worker = printable(&greeting.worker);
        let refusal = greeting.refusal.clone();
        let earlier = self.workers.insert(worker.clone(), (greeting, Instant::now()));
        if earlier.is_some_and(|(earlier, _)| earlier.refusal == refusal) {
            return None;
        }
        Some(Note::WorkerRefuses { worker, cause: printable_lines(&refusal?) })
    }

    pub(super) fn forget_the_silent(&mut self) {
        self.workers.retain(|_, (_, heard)| heard.elapsed() < LEASE);
        let all_refuse = !self.workers.is_empty() && self.willing() == 0;
        self.refused_since = all_refuse.then(|| self.refused_since.unwrap_or_else(Instant::now));
    }

    fn willing(&self) -> usize {
        self.workers.values().filter(|(greeting, _)| greeting.refusal.is_none()).count()
    }

    pub(super) fn slots(&self) -> usize {
        self.workers.values().map(|(greeting, _)| usize::from(greeting.slots)).sum()
    }

    /// A cause, once every worker has refused for so long that any other would have been heard.
    pub(super) fn refusal_of_all(&self) -> Option<String> {
        self.refused_since.filter(|since| since.elapsed() >= LEASE)?;
        let (worker, (greeting, _)) = self.workers.first_key_value()?;
        let cause = printable_lines(greeting.refusal.as_ref()?);
        Some(format!("no worker can play it; on {worker}: {cause}"))
    }

    pub(super) fn status(&self) -> String {
        let status = match self.willing() {
            0 => "waiting for a worker".to_owned(),
            willing => counted(willing, "worker"),
        };
        match self.workers.len() - self.willing() {
            0 => status,
            refusing => format!("{status}, refused by {refusing}"),
        }
    }
}
