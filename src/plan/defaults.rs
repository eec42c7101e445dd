//! What a tournament has where its file says nothing. The SPRT's are in `Sprt::DEFAULT`.

use std::time::Duration;

use super::{Method, Seating};

pub(crate) const SEED: u64 = 1;
pub(crate) const FORMAT: &str = "round-robin";
pub(crate) const PAIRS: u64 = 50;
pub(crate) const SPRT_PAIRS: u64 = 100_000;
pub(crate) const UNTIL_CLEAR_PAIRS: u64 = 1_000_000_000;
pub(crate) const SEATS: Seating = Seating::Swap;
pub(crate) const TIE_BREAK_PAIRS: u64 = 10;
pub(crate) const OPENING_ORDER: &str = "random";

pub(crate) const TIME_MARGIN: Duration = Duration::from_millis(200);
pub(crate) const MOVE_LIMIT: u64 = 10_000;
pub(crate) const MAX_FAILURES: u64 = 10;
pub(crate) const ADJUDICATION_MOVES: u64 = 3;
pub(crate) const ADJUDICATION_AFTER: u64 = 0;
pub(crate) const ADJUDICATION_TWO_SIDED: bool = true;

pub(crate) const TUNE_METHOD: Method = Method::Sweep;
pub(crate) const TUNE_RATE: f64 = 1.0;

pub(crate) const CONTEST_MEMORY: &str = "512MiB";
pub(crate) const CONTEST_SIZE: &str = "256MiB";
pub(crate) const CONTEST_PROCESSES: u64 = 32;

pub(crate) const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const RULES_TIMEOUT: Duration = Duration::from_secs(20);
/// For a referee, which plays a whole game in it.
pub(crate) const GAME_TIMEOUT: Duration = Duration::from_secs(600);
pub(crate) const RETRY_TIMEOUT: Duration = Duration::from_secs(3600);
pub(crate) const MOVE_TIMEOUT: Duration = Duration::from_secs(60);

/// Holds each run's folder.
pub(crate) const RUNS_FOLDER: &str = "logs";

/// In Elo either way.
pub(crate) const PRECISION: f64 = 25.0;
pub(crate) const LEAGUE_PAIRS: u64 = u64::MAX;
pub(crate) const GIT_REVISION: &str = "HEAD";
