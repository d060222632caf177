//! Errors from outside the service: repositories, forges, channels, the database and files.

use kedalio_api::{ApiRefusal, ForgeKind};
use kedalio_core::RunId;
use kedalio_core::{Hint, RulesProblem, messages};

use super::Error;
use crate::SecretPurpose;

messages! {
    /// A project's repository cannot be used.
    pub enum RepositoryError {
        NoStartCommit { path: String, commit: String }
            => "{path} has no commit {commit}; start from one that it has";
        ForgeMoved { forge: String } => "the forge {forge} has another address now";
        NotARepository { path: String, cause: GitFailure, project: String }
            => "{path} cannot be read as a git repository ({cause}); mend the repository of \
                {project}";
        RepositoryUnreadable { path: String, cause: GitFailure }
            => "git cannot read {path}: {cause}";
        NotARepositoryUrl { url: String, path: String, name: String }
            => "{url}/{path} is no repository's address; set that of {name} to {url}/OWNER/NAME";
    }

    /// A settings file of Claude Code cannot be used, so its rules are not known.
    pub enum SettingsError {
        SettingsUnreadable { file: String, cause: String } => "{file} cannot be read: {cause}";
        SettingsNotAFile { file: String } => "{file} is not a file; put a settings file there";
        SettingsTooLarge { file: String, mib: u64 } => "{file} is past {mib} MiB";
        SettingsNotUtf8 { file: String } => "{file} is not UTF-8; save it in that encoding";
        SettingsInvalid { file: String, problem: Box<RulesProblem>, hint: Hint }
            => "{file}: {problem}; {hint}";
    }

    /// Why a git command gave no output.
    pub enum GitFailure {
        GitNotRun { cause: String } => "git cannot be run: {cause}";
        GitOutputTooLarge { mib: u64 } => "its answer is past the limit of {mib} MiB";
        GitSaid { text: String } => "{text}";
    }

    /// A forge cannot do what was asked.
    pub enum ForgeError {
        ProjectOnNoForge { name: String } => "the repository of {name} is local, and its origin is \
            on no forge that is saved; `kedalio forge add` saves one";
        LimitedToPushes => "on GitLab, Kedalio only pushes; open merge requests on its own pages";
        NoOwnPull { run: RunId } => "no pull request is open from the branch of {run}";
        ForgeRefused { forge: String, why: ForgeObjection } => "the forge {forge} refused: {why}";
    }

    /// Why a forge refused one request.
    pub enum ForgeObjection {
        ForgeSaid { text: String } => "{text}";
        NotAnsweringAsGit => "that address does not answer as git does";
        ForgeAnswerTooLarge { mib: usize } => "its answer is past the limit of {mib} MiB";
        NotThatForgeKind { expected: ForgeKind }
            => "its answer is not that of {expected}; check its kind and address";
        ForgeListTooLong { max: u32 } => "its list is past the limit of {max} pages";
        PullHeadMoved { head: String, tip: String }
            => "{head} has moved to {tip}; review that, and merge again";
        PullIsDraft => "it is a draft; mark it as ready on the forge first";
        DiffTooLarge => "these differences are too large for it to give; read them with git";
        PullConflicts { head: String, base: String }
            => "{head} conflicts with {base}; merge that into it first";
    }

    /// Why a channel did not take a notification. None of these shows a secret.
    pub enum ChannelError {
        NtfyNotAnswering { url: String, cause: String }
            => "ntfy is not answering at {url} ({cause})";
        NtfyRejected { url: String, status: String }
            => "ntfy at {url} answered {status}; check that the topic's name is allowed";
        NtfyUnauthorized { url: String, status: String } => "ntfy at {url} answered {status}; save \
            a token that may write to the topic, with `kedalio notify ntfy ADDRESS --token`";
        NtfyBusy { url: String, status: String } => "ntfy at {url} answered {status}";
        NotNtfy { url: String, status: String }
            => "{url} answered {status}, and not as ntfy does; check the address";
        NotificationTooOld { days: i64 } => "it could not be sent for {days} days";
        WebPushNotAnswering { host: String, cause: String }
            => "the push service {host} is not answering ({cause})";
        DeviceUnsubscribed { device: String }
            => "{device} is no longer subscribed; turn notifications on there again";
        WebPushBusy { host: String, status: String }
            => "the push service {host} answered {status}";
        WebPushRejected { host: String, status: String }
            => "the push service {host} answered {status}; turn notifications on again";
        NoPublicAddress { name: String } => "no public address is found for {name}";
        HttpClientFailed { cause: String } => "{cause}";
    }

    /// A secret cannot be opened.
    pub enum VaultError {
        VaultKeyMissing { purpose: SecretPurpose, file: String } => "{purpose} cannot be opened, \
            since the vault's key {file} is missing or damaged; put that file back, copy it from \
            the server that has it, or save the secret again";
        SecretDamaged { purpose: SecretPurpose } => "{purpose} is damaged; save it again";
        SecretMissing { purpose: SecretPurpose } => "{purpose} is missing";
    }

    /// The database failed.
    pub enum DatabaseError {
        DatabaseFailed { cause: String } => "the database failed: {cause}";
        DatabaseTlsFailed { cause: String } => "the database failed: TLS with PostgreSQL failed: \
            {cause}; for a private certificate authority, add sslrootcert=FILE to the address";
        DatabaseUnreachable { cause: String } => "the database failed: PostgreSQL is not running \
            at that address, or cannot be reached: {cause}";
        DatabaseTimedOut { seconds: u64 }
            => "the database failed: it gave no answer in {seconds} seconds";
        DatabaseEncoding { encoding: String }
            => "the database failed: its encoding is {encoding}; create it as UTF8";
        MigrationFailed { cause: String }
            => "the database failed: its tables cannot be set up: {cause}";
        DatabaseConnectionLost => "the database failed: the connection to it was lost";
    }

    /// A file of the data folder, or a backup, cannot be read or written.
    pub enum FileError {
        BackupFileExists { file: String } => "{file} exists; name a new file";
        BackupIncomplete { file: String }
            => "{file} is not a whole file from `kedalio backup`, or has been changed";
        FileInvalid { file: String, error: Box<Error> } => "{file}: {error}";
        FileFailed { file: String, cause: String } => "{file}: {cause}";
        VaultKeyNotMade { folder: String, cause: String }
            => "a key cannot be made in {folder}: {cause}";
    }

    /// Something stored does not read back.
    pub enum DamagedData {
        DataUnreadable { cause: String } => "stored data is damaged: {cause}";
        ChangeWithoutOperation => "stored data is damaged: a pending change has no operation";
        HostedRunWithoutProject => "stored data is damaged: a hosted run has no project";
        StoredTimeOutOfRange => "stored data is damaged: a time is out of range";
        WatchWithoutLabel => "stored data is damaged: a watch's assignment waits for no label";
    }
}

impl Error {
    /// Whether a diff was refused only for its size, so that all else about it can be shown.
    pub fn is_diff_too_large(&self) -> bool {
        use ForgeObjection::{DiffTooLarge, ForgeAnswerTooLarge};
        matches!(
            self,
            Self::Forge(ForgeError::ForgeRefused {
                why: DiffTooLarge | ForgeAnswerTooLarge { .. },
                ..
            }) | Self::Repository(RepositoryError::RepositoryUnreadable {
                cause: GitFailure::GitOutputTooLarge { .. },
                ..
            })
        )
    }

    /// Whether a repository is known not to be there, and is not just out of reach.
    pub fn is_missing_repository(&self) -> bool {
        matches!(
            self,
            Self::Refused(ApiRefusal::ForgeLacksRepository { .. })
                | Self::Repository(
                    RepositoryError::NotARepository { .. }
                        | RepositoryError::NotARepositoryUrl { .. }
                )
        )
    }
}
