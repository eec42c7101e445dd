//! A folder of runs as one site, saved or served.
//!
//! - `catalogue` keeps what is known of the folder, and reads only what has changed.
//! - `saved` writes the site's pages into a folder.
//! - `routes` answers for each address of the site, and `watched` for those of one run.
//! - `server` speaks HTTP, and lets in only those who have the token.

mod briefs;
mod catalogue;
mod routes;
mod saved;
mod server;
mod watched;

pub(crate) use self::briefs::briefs;
pub(crate) use self::saved::save;
pub(crate) use self::server::Server;

use std::time::{Duration, Instant};

/// Keeps a task that is done again and again to a small share of one core.
struct Pacer {
    due: Instant,
}

impl Pacer {
    const LEAST_REST: Duration = Duration::from_millis(500);
    const REST_PER_WORK: u32 = 50;
    /// A first reading may take long, and says little about the next.
    const LONGEST_REST: Duration = Duration::from_secs(30);

    fn new() -> Self {
        Self { due: Instant::now() }
    }

    fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    fn rest_after(&mut self, work: Duration) {
        let rest = Self::REST_PER_WORK * work;
        self.due = Instant::now() + rest.clamp(Self::LEAST_REST, Self::LONGEST_REST);
    }
}
