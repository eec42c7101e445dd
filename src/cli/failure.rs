//! Why a command failed, and what its user can do about it.

use std::io;

use joust_core::Invalid;

use super::progress::say;
use crate::error::{Error, Source, WRITE_OUTPUT};
use crate::store::Damage;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("{}", with_advice(.0))]
    Library(#[from] Error),
    /// A run is stopped, and another command than the one that began it resumes it.
    #[error("{reason}\nThe run is stopped; to resume, run: {command}")]
    Stopped { reason: String, command: String },
    #[error("interrupted; to resume, run: {command}")]
    Interrupted { command: String },
    #[error("{required} was required. {verdict}")]
    VerdictNotReached { required: String, verdict: String },
    #[error("{tool} {source}")]
    ToolPanicked { tool: &'static str, source: Source },
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self::Library(invalid.into())
    }
}

impl Failure {
    /// Prints the failure, and gives the command's exit status.
    pub(super) fn report(&self) -> u8 {
        let status = match self {
            // Whoever read the output has seen enough, as `head` does.
            Self::Library(Error::System { action: WRITE_OUTPUT, source })
                if source.kind() == io::ErrorKind::BrokenPipe =>
            {
                return 0;
            }
            Self::Library(error) => error.status(),
            Self::Stopped { .. } | Self::ToolPanicked { .. } => 1,
            Self::VerdictNotReached { .. } => 3,
            Self::Interrupted { .. } => Error::Interrupted.status(),
        };
        match status {
            1 | 2 => say(format_args!("error: {self}")),
            _ => say(self),
        }
        status
    }
}

/// The message of an error, followed by the flag or command that helps.
pub(super) fn with_advice(error: &Error) -> String {
    let advice = match error {
        Error::Read { source, .. } | Error::Write { source, .. } if source.is::<Damage>() => {
            "\nTo replay the damaged pairs, give the run's command again with --repair."
        }
        Error::RunDiffers { .. } => {
            "\nUndo the change to resume it, or start another with --out. If a bundled tournament \
             has changed with a new release, use --out; `joust report` still shows the stored run."
        }
        Error::NotOurs { .. } => "; move it away, or name another place with --out",
        Error::FolderExposed { .. } => "; name another folder with --out",
        Error::TooFewFiles { most_games: most @ 1.., .. } => {
            &format!(", or give --concurrency {most}")
        }
        Error::Stopped { .. } => "\nThe run is stopped; the same command resumes it.",
        Error::FileChanged { .. } => {
            "\nThe run is stopped, and no game of the new file is stored. Put the old file back \
             and give the same command to resume, or start another run with --out. To rebuild an engine during a run, give the run a copy of it. \
             If the engine itself writes this file, list it under `writes`."
        }
        Error::TooFewServers { .. } => "; are there as many servers as --replicas?",
        Error::NoCoordinator { .. } => " (--wait)",
        Error::Interrupted => "; run the same command again to resume",
        _ => "",
    };
    format!("{error}{advice}")
}
