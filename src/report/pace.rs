//! How a running run is getting on, as it shows that to other processes.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::executor::{Progress, Status};
use crate::store::{FolderLock, Notice};

const INTERVAL: Duration = Duration::from_millis(500);
/// The rate is that of the latest games, which are at least so many and took at least so long.
const SPAN: (u64, Duration) = (50, Duration::from_secs(60));

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pace {
    pub(super) games: u64,
    pub(super) expected_games: u64,
    pub(super) games_per_second: Option<f64>,
    /// The score so far, in words.
    pub(super) standing: String,
    /// In words, if the run is played by a cluster.
    pub(super) workers: Option<String>,
}

impl Pace {
    /// The pace of the run in a folder, if that is running. It has no figures until the run has begun to play.
    pub(crate) fn in_folder(folder: &Path) -> Option<Self> {
        FolderLock::notice_in(folder).map(|text| serde_json::from_str(&text).unwrap_or_default())
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        let games = self.expected_games.saturating_sub(self.games);
        Duration::try_from_secs_f64(games as f64 / self.games_per_second?).ok()
    }
}

/// Shows a run's pace in the lock of its folder.
pub(crate) struct Announcer {
    notice: Notice,
    due: Instant,
    /// Two moments with the games that were stored by then. The rate is measured from the first.
    marks: Option<[(Instant, u64); 2]>,
}

impl Announcer {
    pub(crate) fn new(notice: Notice) -> Self {
        Self { notice, due: Instant::now(), marks: None }
    }

    pub(crate) fn see(&mut self, progress: &Progress) {
        let now = Instant::now();
        if now < self.due {
            return;
        }
        self.due = now + INTERVAL;
        let Progress { games, expected_games, status, .. } = progress;
        let pace = Pace {
            games: *games,
            expected_games: *expected_games.max(games),
            games_per_second: self.rate(now, *games),
            standing: Status { executor: None, ..status.clone() }.to_string(),
            workers: status.executor.clone(),
        };
        self.notice.set(serde_json::to_string(&pace).unwrap_or_default());
    }

    fn rate(&mut self, now: Instant, games: u64) -> Option<f64> {
        let [older, newer] = self.marks.get_or_insert([(now, games); 2]);
        if games >= newer.1 + SPAN.0 && now >= newer.0 + SPAN.1 {
            *older = std::mem::replace(newer, (now, games));
        }
        let (since, before) = *older;
        (games > before).then(|| (games - before) as f64 / (now - since).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_forgets_an_hour_without_workers() {
        let mut announcer = Announcer::new(Notice::default());
        let start = Instant::now();
        let mut rate = |second: u64| {
            announcer.rate(start + Duration::from_secs(second), 7 + 2 * second.saturating_sub(3600))
        };
        assert!((0..=3600).all(|second| rate(second).is_none()));
        assert_eq!((3601..3800).map(rate).last(), Some(Some(2.0)));
    }
}
