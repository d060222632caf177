//! Errors that a caller causes: bad input, missing things, no authority, conflicts and rate limits.

use chrono::NaiveDate;
use kedalio_api::PublicUrl;
use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Engine, TeamId, messages};

use super::Error;

messages! {
    /// Something that the caller named does not exist.
    pub enum NotFound {
        NoToken => "there is no token with that id; `kedalio token list` shows them";
        NoData { folder: String }
            => "{folder} holds no Kedalio data; name the server's folder with --data";
        NoPendingChange { id: String } => "there is no pending change {id:?}";
        NoSavedPrice { model: String } => "no price was saved for the model {model:?}";
        NoProject { name: String }
            => "there is no project {name:?}; `kedalio project add` makes one";
        NoProjectSecret { project: String } => "the project {project} has no such secret or \
            registry; `kedalio project secret list` shows them";
        NoVaultAccount { name: String } => "the vault has no account {name:?}";
        NoSavedForge { name: String }
            => "there is no forge {name:?}; `kedalio forge add` saves one";
        NoAssignment { id: AssignmentId }
            => "there is no assignment {id}; `kedalio assignments` lists them";
        NoMailbox { name: String } => "there is no mailbox {name:?}; `kedalio mailbox add` saves one";
        NoCalendar { name: String }
            => "there is no calendar {name:?}; `kedalio calendar add` saves one";
        NoSource { name: String } => "there is no mailbox or calendar {name:?}";
        NoConnection => "there is no connection with that id";
        NoProposal { id: String } => "there is no proposal {id:?}";
        NoTeam { id: TeamId } => "there is no team {id}";
        NoPasskey { id: String } => "there is no passkey {id:?}";
        NoChannel { id: String } => "there is no channel {id:?}; `kedalio notify` lists them";
        NoWebhook => "there is no such webhook; its assignment may be closed, or have a new one";
        AssignmentHasNoWebhook { id: AssignmentId }
            => "{id} has no webhook: only an open assignment on a webhook or a label has one";
        NoMorningReport { day: NaiveDate } => "there is no morning report for {day}";
        NoMorningReportYet => "there is no morning report yet";
        NoReport { day: NaiveDate } => "there is no report for {day}";
        NoneNamedYet { what: NamedThing, name: String }
            => "there is no {what} {name:?}, nor any other yet";
        NoneNamed { what: NamedThing, name: String, near: String }
            => "there is no {what} {name:?}; the nearest names are: {near}";
    }

    /// What a chat named, in [`NotFound`].
    pub enum NamedThing {
        NamedProject => "project";
        NamedAssignment => "assignment";
    }

    /// A value that makes no sense in any state.
    pub enum InvalidInput {
        NulInName => "a name cannot hold the character NUL";
        NameTooLongToStore => "a name or an id is too long to be stored";
        EventIdOutOfRange { last: i64 } => "an event's id is from 0 to {last} on this server";
        OwnHostNotRemovable { name: String }
            => "{name} is the host inside this server; start that with --no-host to do without it";
        RetentionOutOfRange { least: i64, most: i64 }
            => "write a number of days, from {least}d to {most}d";
        BadSteps { max: u32 } => "send at most {max} steps at once, numbered from 1";
        TranscriptTooLong { max: u32 }
            => "the server keeps at most {max} parts of a run's transcripts";
        TooManyChecks { max: usize } => "send at most {max} calls at a time";
        OutcomeOfStop => "a stop's outcome is `stopped`; use a finish for another";
        TeamNeedsProject { engine: Engine }
            => "a {engine} team works in a repository; name its `project`";
        BadCertificates => "an authority is given as certificates in PEM, with no private key";
        PullNeedsTitle => "a pull request needs a title";
        BadDatabaseUrl => "a database's address is postgres://USER:PASSWORD@HOST:PORT/NAME, with \
            any /, ?, # or @ in the password percent-encoded";
        UnknownDatabaseParameter { known: String } => "a database's address takes only {known}";
        BadSubscriptionKeys => "the browser's subscription has no valid keys; try again";
        ForgeCannotReachServer { public: PublicUrl }
            => "the forge cannot reach {public}; start the server with --public-url";
    }

    /// The caller lacks the authority.
    pub enum Forbidden {
        TeamsAssignmentClosed => "the assignment that started this team is closed";
        SessionOnly => "no token can do this; sign in to the app";
        OwnerTokenOnly => "only the owner's token can do this";
        HostTokenOnly => "only a host's token can do this";
        JobHasOneTeam => "a job's token is good only for its own team";
        HostNeedsRunToken => "a host acts for a run with that run's token";
    }

    /// The present state does not allow the change.
    pub enum InUse {
        TooManyPendingChanges { max: usize }
            => "{max} changes already wait for the owner; confirm or decline some first";
        HostJoinedTwice { name: String } => "another process has joined as the host {name}; give \
            each machine a token of its own, from `kedalio hosts add`";
        DataIsElsewhere => "this folder has its data elsewhere, and that database is empty; move \
            the data with `kedalio backup` and `kedalio restore --database`, or name a new \
            folder";
        ProjectHasAssignment { id: AssignmentId, name: String }
            => "the assignment {id} works in {name}; close it first";
        ProjectHasTeams { name: String }
            => "{name} has live teams or follow-ups; stop them, or wait for their end";
        RepositoryInUse { name: String }
            => "teams are working on the repository of {name}; stop them, or wait for their end";
        ForgeInUse { project: String, name: String }
            => "the project {project} uses the forge {name}; give it another first";
        AccountInUse { project: String, name: String }
            => "the project {project} uses the account {name}; give it another first";
        ProjectHasBacklog { id: AssignmentId, name: String } => "{name} has a backlog already, {id}";
        SourceInUse { id: AssignmentId, name: String }
            => "the assignment {id} reads {name}; give it another trigger, or close it first";
        SourceOfOtherKind { name: String }
            => "a mailbox and a calendar cannot both be called {name}; choose another name";
        AssignmentExists { id: AssignmentId }
            => "there is already an assignment {id}; edit it, or choose another name";
        TooManyProposals { max: usize }
            => "{max} proposals already wait for the owner; propose this once some are answered";
        ProposalApproved { id: String, team: TeamId }
            => "the proposal {id} was approved; stop its team {team}";
        ProposalDeclined { id: String } => "the proposal {id} was declined";
        DatabaseHoldsData
            => "the database already holds data; restore into a new folder, or a new database";
    }

    /// Why a passkey could not be made or used.
    pub enum PasskeyError {
        PasskeyNeeded => "this takes a passkey";
        NoPasskeyYet => "there is no passkey yet; add one in the app, under System";
        PasskeyForOtherSite { site: String } => "no passkey was made for {site}; serve at the old \
            address, or run `kedalio passkeys reset`";
        PasskeyAddress { url: PublicUrl }
            => "passkeys do not work at {url}; set --public-url to an https name, or to localhost";
        PasskeyStale
            => "the passkey's answer is too old, already used, or for something else; try again";
        PasskeyRejected => "the passkey's answer was not accepted; try again";
        PasskeyTaken { name: String }
            => "there is already a passkey {name:?}; choose another name";
    }

    /// A webhook delivery lacks the right signature.
    pub enum SignatureError {
        WrongHubSignature => "X-Hub-Signature-256 is missing or wrong; it is sha256= and the \
            body's HMAC-SHA256 under the webhook's secret, in hexadecimal";
        WrongGitlabToken => "X-Gitlab-Token is missing or wrong; it is the webhook's secret";
    }

    /// Too many requests of one kind have come.
    pub enum RateLimit {
        TooManyClients
            => "too many clients have registered and not been let in; try again in an hour";
        TooManyDeliveries { max: u32 }
            => "a webhook takes {max} deliveries a minute; send this one again later";
    }
}

impl NotFound {
    pub(crate) fn project(name: &str) -> Error {
        Self::NoProject { name: name.into() }.into()
    }
}
