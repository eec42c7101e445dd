//! Why something failed.

use std::io;
use std::path::{Path, PathBuf};

use joust_core::Invalid;

use crate::stats::Unsolved;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An underlying error whose type is no part of this library's interface.
pub(crate) type Source = Box<dyn std::error::Error + Send + Sync>;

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
    /// Games could not be stored.
    #[error("cannot write {}: {source}; is the disk full? What was stored is intact", path.display())]
    Store { path: PathBuf, source: Source },
    /// Another run is playing in the folder.
    #[error("another run is using {}", folder.display())]
    FolderInUse { folder: PathBuf },
    /// The folder's run cannot be resumed with this plan.
    #[error(
        "{} holds a run that differs from this one:\n  {}\nUndo the change to resume it, or start another with --out.",
        folder.display(), changes.join("\n  ")
    )]
    RunDiffers { folder: PathBuf, changes: Vec<String> },
    /// The operating system refused.
    #[error("cannot {action}: {source}")]
    System { action: &'static str, source: io::Error },
    /// The NATS server failed or refused.
    #[error("cannot {action}: {source}{advice}")]
    Cluster { action: String, source: Source, advice: &'static str },
    /// An engine failed in a way that is no forfeit.
    #[error("{engine} {source}")]
    Engine { engine: String, source: Source },
    /// A game's rules failed.
    #[error("the rules of {game} {source}")]
    Rules { game: String, source: Source },
    /// A game's tool panicked.
    #[error("{tool} {source}")]
    Tool { tool: &'static str, source: Source },
    /// A statistic could not be computed to the accuracy that it must have.
    #[error("{source}")]
    Statistics { source: Source },
    /// Playing on would only give more failures.
    #[error("{reason}\nThe run is stopped; the same command resumes it.")]
    Stopped { reason: String },
    /// An engine's program, or a file that it names, changed during the run.
    #[error(
        "{change}\nThe run is stopped, and no game of the new file is stored. Put the old file back and \
         give the same command to resume, or start another run with --out. To rebuild during a run, play a copy."
    )]
    FileChanged { change: String },
    /// The same, of a run that another command resumes.
    #[error("{reason}\nThe run is stopped; to resume, run: {command}")]
    Halted { reason: String, command: String },
    /// A worker heard nothing of its run.
    #[error("no coordinator of {run} was heard from for {waited:?} (--wait)")]
    NoCoordinator { run: String, waited: std::time::Duration },
    /// Standard output could not be written.
    #[error("cannot write to standard output: {0}")]
    Output(#[source] io::Error),
    /// The SPRT did not end as `--require` asked.
    #[error("{required} was required. {verdict}")]
    VerdictNotReached { required: String, verdict: String },
    /// The `joust` command was interrupted, and its run is unfinished.
    #[error("interrupted; to resume, run: {command}")]
    Unfinished { command: String },
    /// The work was cancelled.
    #[error("interrupted; run the same command again to resume")]
    Interrupted,
}

impl From<Unsolved> for Error {
    fn from(source: Unsolved) -> Self {
        Self::Statistics { source: source.into() }
    }
}

impl Error {
    /// The exit status that the `joust` command gives for it.
    pub fn status(&self) -> u8 {
        match self {
            // Whoever read the output has seen enough, as `head` does.
            Self::Output(source) if source.kind() == io::ErrorKind::BrokenPipe => 0,
            Self::Invalid(_)
            | Self::Located { .. }
            | Self::Read { .. }
            | Self::FolderInUse { .. }
            | Self::RunDiffers { .. } => 2,
            Self::VerdictNotReached { .. } => 3,
            Self::Unfinished { .. } | Self::Interrupted => 130,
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

    pub(crate) fn cluster(action: impl Into<String>, source: impl Into<Source>) -> Self {
        Self::Cluster { action: action.into(), source: source.into(), advice: "" }
    }
}
