//! The host's error type.

use std::io;
use std::path::{Path, PathBuf};

use kedalio_api::ClientError;

pub(crate) type Result<T, E = HostError> = std::result::Result<T, E>;

/// Why a host cannot start, or cannot go on with a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The server refused a call, or could not be reached.
    #[error(transparent)]
    Server(#[from] ClientError),
    /// A file or folder could not be used.
    #[error("cannot use {}: {error}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// Two hosts in one folder would run every agent twice.
    #[error("another host is working in {}. Stop it, or use another folder", path.display())]
    FolderInUse {
        /// The host's folder.
        path: PathBuf,
    },
    /// Git failed.
    #[error("git {command} failed: {message}")]
    Git {
        /// Git's subcommand.
        command: String,
        /// What git said.
        message: String,
    },
    /// The project's repository answered, and would not move a ref.
    #[error("the repository refused the push: {message}")]
    Rejected {
        /// What git said.
        message: String,
    },
    /// The engine's process has ended by itself, so its run may go on with a new one.
    #[error("{0}")]
    EngineExited(String),
    /// Any other reason why a run cannot go on, such as a missing engine or account.
    #[error("{0}")]
    Run(String),
}

/// Adds the path to an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| HostError::File { path: path.to_owned(), error })
    }
}
