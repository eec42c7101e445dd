//! Why something failed.

use std::io;
use std::path::{Path, PathBuf};

use joust_core::Invalid;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An underlying error whose type is no part of this library's interface.
pub(crate) type Source = Box<dyn std::error::Error + Send + Sync>;

/// The action of an [`Error::System`] that comes from standard output.
pub(crate) const WRITE_OUTPUT: &str = "write to standard output";

/// Why something failed. The message is whole, and includes that of its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields are")]
pub enum Error {
    /// Input was refused.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// A value in a file was refused. The excerpt gives the reason, and points at the value.
    #[error("{excerpt}")]
    Located { excerpt: String, source: Source },
    /// A file is missing or damaged.
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: Source },
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: Source },
    /// A file is in the way that joust did not write, or that has been changed since.
    #[error("{} is left as it is, because joust did not write it or it has been changed since", path.display())]
    NotOurs { path: PathBuf },
    /// Games could not be stored.
    #[error("cannot write {}: {source}; is the disk full? What was stored is intact", path.display())]
    Store { path: PathBuf, source: Source },
    /// Another run is playing in the folder.
    #[error("another run is using {}", folder.display())]
    FolderInUse { folder: PathBuf },
    /// The folder's run cannot be resumed with this plan.
    #[error(
        "{} holds a run that differs from this one:\n  {}",
        folder.display(), changes.join("\n  ")
    )]
    RunDiffers { folder: PathBuf, changes: Vec<String> },
    /// A contest's entrant is allowed to read the run's folder.
    #[error("the entrant {engine} would be able to read the run's folder, {}", folder.display())]
    FolderExposed { engine: String, folder: PathBuf },
    /// The limit on open files allows only `most_games` games at once.
    #[error(
        "a concurrency of {games} needs up to {needed} open files, and the limit is {limit}; raise it (ulimit -Hn)"
    )]
    TooFewFiles { games: usize, needed: u64, limit: u64, most_games: u64 },
    /// The operating system refused.
    #[error("cannot {action}: {source}")]
    System { action: &'static str, source: io::Error },
    /// The NATS server failed or refused.
    #[error("cannot {action}: {source}{advice}")]
    Cluster { action: String, source: Source, advice: &'static str },
    /// The NATS cluster cannot keep as many replicas as were asked for.
    #[error("cannot {action}: {source}")]
    TooFewServers { action: String, source: Source },
    /// An engine failed in a way that is no forfeit.
    #[error("{engine} {source}")]
    Engine { engine: String, source: Source },
    /// A game's rules failed.
    #[error("the rules of {game} {source}")]
    Rules { game: String, source: Source },
    /// A statistic could not be computed to the accuracy that it must have.
    #[error("{source}")]
    Statistics { source: Source },
    /// Playing on would only give more failures. The run can be resumed.
    #[error("{reason}")]
    Stopped { reason: String },
    /// An engine's program, or a file that it names, changed during the run. No game of the new
    /// file is stored, so the run can be resumed with the old one.
    #[error("{change}")]
    FileChanged { change: String },
    /// A worker heard nothing of its run.
    #[error("no coordinator of {run} has answered for {waited:?}")]
    NoCoordinator { run: String, waited: std::time::Duration },
    /// The work was cancelled.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The exit status that the `joust` command gives for it.
    pub fn status(&self) -> u8 {
        match self {
            Self::Invalid(_)
            | Self::Located { .. }
            | Self::Read { .. }
            | Self::NotOurs { .. }
            | Self::FolderInUse { .. }
            | Self::FolderExposed { .. }
            | Self::TooFewFiles { .. }
            | Self::RunDiffers { .. } => 2,
            Self::Interrupted => 130,
            _ => 1,
        }
    }

    pub(crate) fn input(reason: impl Into<String>) -> Self {
        Invalid::new(reason).into()
    }

    pub(crate) fn reading(path: &Path, source: impl Into<Source>) -> Self {
        Self::Read { path: path.to_owned(), source: source.into() }
    }

    pub(crate) fn writing(path: &Path, source: impl Into<Source>) -> Self {
        Self::Write { path: path.to_owned(), source: source.into() }
    }

    pub(crate) fn output(source: io::Error) -> Self {
        Self::System { action: WRITE_OUTPUT, source }
    }

    pub(crate) fn cluster(action: impl Into<String>, source: impl Into<Source>) -> Self {
        Self::Cluster { action: action.into(), source: source.into(), advice: "" }
    }
}
