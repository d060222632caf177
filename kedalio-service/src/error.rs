//! Why an operation did not happen.

use kedalio_api::ForgeFault;
use kedalio_api::connector::oauth::OAuthError;
use kedalio_api::pending_changes::PendingState;
use kedalio_core::{Refusal, RefusalKind, RequestId};

use crate::PasskeyTrouble;

/// An operation that failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The core refused the command.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The token is not known.
    #[error("the token is missing or unknown; `kedalio token create` makes one")]
    Unauthenticated,
    /// Only a passkey can allow this request.
    #[error("{request} is serious, so only the owner's passkey can allow it, at {link}")]
    Serious {
        /// The request.
        request: RequestId,
        /// Its page in the app.
        link: String,
    },
    /// The change was not made, and waits for the owner.
    #[error(
        "nothing has changed yet: this {why}, so the owner must confirm it{} at {link}",
        if *has_passkey { " with a passkey" } else { "" }
    )]
    Held {
        /// The held change.
        id: String,
        /// Its page in the app.
        link: String,
        /// The safeguards that it gives up.
        why: String,
        /// Whether there is a passkey to confirm it with.
        has_passkey: bool,
    },
    /// A held change waits no longer.
    #[error("the change {id} {state}")]
    Settled {
        /// The held change.
        id: String,
        /// How it ended.
        state: PendingState,
    },
    /// A passkey could not be made or used.
    #[error(transparent)]
    Passkey(#[from] PasskeyTrouble),
    /// A client cannot register, ask for consent or get tokens in this way.
    #[error(transparent)]
    OAuth(#[from] OAuthError),
    /// Something that the caller named is not there.
    #[error("{0}")]
    NotFound(String),
    /// A project of that name has other settings.
    #[error("there is already a project {0}; change it, or choose another name")]
    ProjectExists(String),
    /// A team cannot start from the project's repository.
    #[error("{0}")]
    Repository(String),
    /// A forge said no, or gave no answer.
    #[error("{message}")]
    Forge {
        /// What went wrong, unless the forge just refused this one request.
        trouble: Option<ForgeFault>,
        /// The cause and the remedy.
        message: String,
    },
    /// A secret cannot be opened.
    #[error("{0}")]
    Vault(String),
    /// Something cannot be changed or removed while it is in use.
    #[error("{0}")]
    InUse(String),
    /// A delivery to a hook lacks the right signature.
    #[error("{0}")]
    Unsigned(&'static str),
    /// A hook has taken all the deliveries that it may for now.
    #[error("{0}")]
    Flooded(String),
    /// A channel did not take a notification.
    #[error("{0}")]
    Undelivered(String),
    /// A new team's random id was taken.
    #[error("another team took this one's id at the same time; try again")]
    Raced,
    /// The work was dropped, by a shutdown or a fault of the server's own.
    #[error("the server did not finish this; try again")]
    Interrupted,
    /// The database failed.
    #[error("the database failed: {0}")]
    Store(String),
    /// The data is in a later format than this version knows.
    #[error(
        "a newer version of Kedalio wrote this data, and it is left as it is; use that version"
    )]
    Newer,
    /// A file of the data folder, or a backup, cannot be read or written.
    #[error("{0}")]
    File(String),
    /// Something stored does not read back.
    #[error("stored data is damaged: {0}")]
    Damaged(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // SQLite takes what PostgreSQL refuses with these two codes.
        match error.as_database_error().and_then(|it| it.code()).as_deref() {
            Some("22021") => Self::invalid("a name cannot hold the character NUL"),
            Some("54000") => Self::invalid("a name or an id is too long to be stored"),
            // Its own form would add a line of PostgreSQL's source.
            Some(_) if let sqlx::Error::Database(said) = &error => {
                Self::Store(said.message().into())
            }
            _ => Self::Store(error.to_string()),
        }
    }
}

impl Error {
    /// A stable name for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Refused(refusal) => refusal.code(),
            Self::Unauthenticated => "unauthenticated",
            Self::Serious { .. } | Self::Passkey(_) => "passkey",
            Self::Held { .. } => "held",
            Self::Settled { .. } => "closed",
            Self::OAuth(refusal) => refusal.error,
            Self::NotFound(_) => "not_found",
            Self::ProjectExists(_) => "conflict",
            Self::Repository(_) => "repository",
            Self::Forge { trouble: Some(ForgeFault::Down(_)), .. } => "forge_down",
            Self::Forge { trouble: Some(ForgeFault::RateLimited(_)), .. } => "forge_rate",
            Self::Forge { trouble: Some(_), .. } => "forge",
            Self::Forge { trouble: None, .. } => "forge_refused",
            Self::Vault(_) => "vault",
            Self::InUse(_) => "in_use",
            Self::Unsigned(_) => "signature",
            Self::Flooded(_) => "flood",
            Self::Undelivered(_) => "undelivered",
            Self::Raced
            | Self::Interrupted
            | Self::Store(_)
            | Self::Newer
            | Self::File(_)
            | Self::Damaged(_) => "store",
        }
    }

    /// Its kind, if the fault is the caller's and not the store's.
    pub fn kind(&self) -> Option<RefusalKind> {
        match self {
            Self::Refused(refusal) => Some(refusal.kind()),
            Self::Unauthenticated => Some(RefusalKind::Forbidden),
            Self::Serious { .. } | Self::Held { .. } | Self::Passkey(_) => {
                Some(RefusalKind::Forbidden)
            }
            Self::Settled { .. } => Some(RefusalKind::Conflict),
            Self::Unsigned(_) => Some(RefusalKind::Forbidden),
            Self::OAuth(_) => Some(RefusalKind::Invalid),
            Self::NotFound(_) => Some(RefusalKind::Unknown),
            Self::ProjectExists(_)
            | Self::Repository(_)
            | Self::Forge { .. }
            | Self::Vault(_)
            | Self::Flooded(_)
            | Self::Undelivered(_)
            | Self::InUse(_) => Some(RefusalKind::Conflict),
            Self::Raced
            | Self::Interrupted
            | Self::Store(_)
            | Self::Newer
            | Self::File(_)
            | Self::Damaged(_) => None,
        }
    }

    /// The HTTP status that front ends answer it with.
    pub fn http_status(&self) -> u16 {
        match (self, self.kind()) {
            (Self::Unauthenticated | Self::Unsigned(_), _) => 401,
            (Self::Refused(Refusal::QueueFull(_)) | Self::Flooded(_), _) => 429,
            (_, Some(RefusalKind::Invalid)) => 422,
            (_, Some(RefusalKind::Unknown)) => 404,
            (_, Some(RefusalKind::Forbidden)) => 403,
            (_, Some(RefusalKind::Conflict)) => 409,
            (_, None) => 503,
        }
    }

    /// The page of the app where the owner can give what is lacking.
    pub fn link(&self) -> Option<&str> {
        match self {
            Self::Serious { link, .. } | Self::Held { link, .. } => Some(link),
            _ => None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Refusal::Invalid(message.into()).into()
    }

    pub(crate) fn forbidden(message: &'static str) -> Self {
        Refusal::Forbidden(message).into()
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
