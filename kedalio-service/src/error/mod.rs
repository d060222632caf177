//! The service's error type, with the code and the HTTP status of each error.

mod caller;
mod outside;

use std::path::Path;
use std::{fmt, io};

use kedalio_api::ApiRefusal;
use kedalio_api::connector::oauth::OAuthError;
use kedalio_api::pending_changes::Relaxation;
use kedalio_calendar::CalendarError;
use kedalio_core::{Refusal, RefusalKind, RequestId, messages};
use kedalio_mail::MailError;
use serde::Serialize;

pub use self::caller::{
    Forbidden, InUse, InvalidInput, NamedThing, NotFound, PasskeyError, RateLimit, SignatureError,
};
pub use self::outside::{
    ChannelError, DamagedData, DatabaseError, FileError, ForgeError, ForgeObjection, GitFailure,
    RepositoryError, SettingsError, VaultError,
};

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

messages! {
    /// An operation that failed. Each wrapped group has one code.
    pub enum Error {
        Unauthenticated => "the token is missing or unknown; `kedalio token create` makes one";
        Serious { request: RequestId, link: String }
            => "{request} is serious, so only the owner's passkey can allow it, at {link}";
        ChangePending { id: String, link: String, why: Relaxations, has_passkey: bool }
            => "nothing has changed yet: this {why}, so the owner must confirm it{} at {link}",
            if *has_passkey { " with a passkey" } else { "" };
        ProjectExists { name: String }
            => "there is already a project {name}; change it, or choose another name";
        Undelivered { cause: Box<Error> } => "{cause}";
        ClusterFailed { cause: String } => "the cluster failed: {cause}";
        TeamIdTaken => "another team took this one's id at the same time; try again";
        Interrupted => "the server did not finish this; try again";
        NewerFormat => "a newer version of Kedalio wrote this data, and it is left as it is; use \
            that version";
        ..Refused(ApiRefusal);
        ..OAuth(OAuthError);
        ..Passkey(PasskeyError);
        ..NotFound(NotFound);
        ..Invalid(InvalidInput);
        ..Forbidden(Forbidden);
        ..InUse(InUse);
        ..Signature(SignatureError);
        ..RateLimited(RateLimit);
        ..Repository(RepositoryError);
        ..Settings(SettingsError);
        ..Forge(ForgeError);
        ..Mail(MailError);
        ..Calendar(CalendarError);
        ..Channel(ChannelError);
        ..Vault(VaultError);
        ..Database(DatabaseError);
        ..File(FileError);
        ..Damaged(DamagedData);
    }
}

/// How many of a pending change's relaxations its error names in English.
const RELAXATIONS_SHOWN: usize = 3;

/// The safeguards that a pending change gives up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Relaxations(pub Vec<Relaxation>);

impl fmt::Display for Relaxations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.iter().take(RELAXATIONS_SHOWN).map(ToString::to_string);
        let more = (self.0.len() > RELAXATIONS_SHOWN).then(|| "more".to_owned());
        formatter.write_str(&Vec::from_iter(shown.chain(more)).join(", and "))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let reported = error.as_database_error();
        let cause = match reported.and_then(|reported| Some((reported.code()?, reported.message())))
        {
            // SQLite accepts what PostgreSQL refuses with these two codes.
            Some((code, _)) if code == "22021" => return InvalidInput::NulInName.into(),
            Some((code, _)) if code == "54000" => return InvalidInput::NameTooLongToStore.into(),
            // The error's own text would add a line of PostgreSQL's source.
            Some((_, message)) => message.into(),
            None => error.to_string(),
        };
        DatabaseError::DatabaseFailed { cause }.into()
    }
}

impl Error {
    /// Whether it can go away by itself.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self.code(), "forge_down" | "forge_rate" | "source_down" | "queue_full")
            || self.kind().is_none()
    }

    /// A stable name for programs to match on.
    pub fn code(&self) -> &'static str {
        self.classify().0
    }

    /// Its kind, if the fault is the caller's and not the server's.
    pub fn kind(&self) -> Option<RefusalKind> {
        self.classify().1
    }

    /// The HTTP status that front ends answer it with.
    pub fn http_status(&self) -> u16 {
        match (self, self.kind()) {
            (Self::Unauthenticated | Self::Signature(_), _) => 401,
            _ if matches!(self.code(), "queue_full" | "flood") => 429,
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
            Self::Serious { link, .. } | Self::ChangePending { link, .. } => Some(link),
            _ => None,
        }
    }

    /// The core's refusal, if this is one.
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self { refusal.core() } else { None }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        DamagedData::DataUnreadable { cause: cause.to_string() }.into()
    }

    fn classify(&self) -> (&'static str, Option<RefusalKind>) {
        let (code, kind) = match self {
            Self::Refused(refusal) => (refusal.code(), refusal.kind()),
            Self::OAuth(error) => (error.code(), RefusalKind::Invalid),
            Self::Invalid(_) => ("invalid", RefusalKind::Invalid),
            Self::NotFound(_) => ("not_found", RefusalKind::Unknown),
            Self::Unauthenticated => ("unauthenticated", RefusalKind::Forbidden),
            Self::Forbidden(_) => ("forbidden", RefusalKind::Forbidden),
            Self::Serious { .. } | Self::Passkey(_) => ("passkey", RefusalKind::Forbidden),
            Self::ChangePending { .. } => ("held", RefusalKind::Forbidden),
            Self::Signature(_) => ("signature", RefusalKind::Forbidden),
            Self::ProjectExists { .. } => ("conflict", RefusalKind::Conflict),
            Self::InUse(_) => ("in_use", RefusalKind::Conflict),
            Self::RateLimited(_) => ("flood", RefusalKind::Conflict),
            Self::Repository(_) => ("repository", RefusalKind::Conflict),
            Self::Settings(_) => ("settings", RefusalKind::Conflict),
            Self::Forge(ForgeError::ForgeRefused { .. }) => {
                ("forge_refused", RefusalKind::Conflict)
            }
            Self::Forge(_) => ("forge", RefusalKind::Conflict),
            Self::Undelivered { .. } | Self::Channel(_) => ("undelivered", RefusalKind::Conflict),
            Self::Mail(error) if error.is_transient() => ("source_down", RefusalKind::Conflict),
            Self::Calendar(error) if error.is_transient() => ("source_down", RefusalKind::Conflict),
            Self::Mail(_) | Self::Calendar(_) => ("source", RefusalKind::Invalid),
            Self::ClusterFailed { .. } => ("cluster", RefusalKind::Conflict),
            Self::Vault(_) => ("vault", RefusalKind::Conflict),
            Self::TeamIdTaken
            | Self::Interrupted
            | Self::NewerFormat
            | Self::Database(_)
            | Self::File(_)
            | Self::Damaged(_) => return ("store", None),
        };
        (code, Some(kind))
    }
}

pub(crate) fn file_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        FileError::FileFailed { file: path.display().to_string(), cause: error.to_string() }.into()
    }
}

#[cfg(test)]
mod tests {
    use kedalio_text::untranslated;

    use crate::{Error, ForgeObjection, GitFailure, NamedThing, SecretPurpose, SetupNotice};

    #[test]
    fn every_message_has_its_italian() {
        let nested = [
            untranslated::<NamedThing>(),
            untranslated::<GitFailure>(),
            untranslated::<ForgeObjection>(),
            untranslated::<SecretPurpose>(),
            untranslated::<SetupNotice>(),
            untranslated::<kedalio_calendar::CalendarNotice>(),
            untranslated::<kedalio_mail::MailNotice>(),
            untranslated::<kedalio_mail::ProofFault>(),
        ];
        assert_eq!([untranslated::<Error>(), nested.concat()].concat(), [""; 0]);
    }
}
