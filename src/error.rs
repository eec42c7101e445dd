//! Why a command failed, which decides its exit status.

use std::io;
use std::path::Path;

use joust_core::Invalid;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// Something went wrong while running.
    #[error("error: {0}")]
    Failed(String),
    /// The store could not be written, so nothing more may be committed.
    #[error("error: {0}")]
    Store(String),
    /// The user's input was refused.
    #[error("error: {0}")]
    Input(String),
    /// The same, already laid out around the offending text.
    #[error("{0}")]
    Located(String),
    #[error("{0}")]
    VerdictNotReached(String),
    #[error("interrupted; run the same command again to resume")]
    Interrupted,
    /// Whoever read standard output has seen enough, as `head` does.
    #[error("")]
    OutputClosed,
}

impl Error {
    pub(crate) fn status(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Failed(_) | Self::Store(_) => 1,
            Self::Input(_) | Self::Located(_) => 2,
            Self::VerdictNotReached(_) => 3,
            Self::Interrupted => 130,
        }
    }

    /// The message without its `error:`, to go inside another.
    pub(crate) fn cause(&self) -> String {
        self.to_string().trim_start_matches("error: ").to_owned()
    }

    pub(crate) fn writing(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }

    pub(crate) fn output(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Failed(format!("cannot write to standard output: {cause}")),
        }
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Input(invalid.to_string())
    }
}
