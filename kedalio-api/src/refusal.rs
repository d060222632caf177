//! Everything that the product's rules refuse, as typed messages with stable codes.

use kedalio_core::{
    BRANCH_PREFIX, CallError, DataClass, Engine, EngineRefusal, PolicyError, Refusal, RefusalKind,
    messages,
};
use serde::Serialize;

use crate::pending_state::PendingState;

/// What a name in [`check_plain_name`](crate::check_plain_name) is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the variants are the product's own terms")]
pub enum NameOf {
    Forge,
    Account,
    Host,
    Source,
}

messages! {
    /// Why the product refuses something. No message repeats an address or a secret that it
    /// refuses, since either may contain a password.
    pub enum ApiRefusal {
        // The core's refusals. It names no command of the program, so those remedies are here.
        Core { cause: Refusal } => "{cause}";
        PriceNotSaved { cause: Refusal } => "{cause}, or save its price with `kedalio price add`";
        CapInTheWay { cause: Refusal } => "{cause}; wait for room, or raise it with `kedalio caps`";
        NoClearedAccount { cause: Refusal, class: DataClass } =>
            "{cause}; save one with `kedalio account add --cleared {class}`";

        RepositoryNotAddress => "a project needs a repository: an absolute local path, or an \
            address that starts with https://";
        RepositoryNotNamed =>
            "the address names no repository; write it like https://forge.example/owner/name";
        ForgeNotAddress => "a forge has an address that starts with https://";
        ProviderNotAddress => "write the provider's address like https://gateway.example/v1, with no \
            password or query";
        KeylessNeedsAddress => "an account with no key needs its provider's address";
        SubscriptionIsBearer => "a subscription's token is always sent as a bearer token";
        AccountNeedsKey => "give the account's key, or say that its provider takes none";
        ServerNotAddress => "write the server's address like https://kedalio.example";
        PlainHttpAddress => "plain http would show the token to the network; use the https address";
        SshAddress => "ssh addresses are not supported, since pushes use a forge's token; use the \
            https address, such as https://forge.example/owner/name";
        LoginInAddress => "take the user and password out of the address, and save the token with \
            `kedalio forge add`";
        PublicUrlNotAddress =>
            "a public address starts with https:// or http://, as in https://kedalio.example";
        PublicUrlNotRoot { origin: String } => "a public address has no user, path or query, since \
            Kedalio is served at the root of a host; write {origin}";
        WebPushNotPublic => "this browser's push service is not at a public https address; use \
            another browser, or ntfy";
        NtfyNotAddress => "an ntfy address starts with https://, as in https://ntfy.sh/TOPIC";
        NtfyLoginInAddress =>
            "take the user, password and query out of the address, and give an access token";
        NtfyTopicInvalid =>
            "name a topic of up to 64 letters, digits, - and _, as in https://ntfy.sh/TOPIC";

        NameNotPlain { of: NameOf } => "write the {}'s name in letters, digits, '.', '_' and '-'",
            format!("{of:?}").to_lowercase();
        ProjectNameInvalid { name: String } => "{name} is no name for a project; write it like a \
            folder, such as personal/site, in letters, digits, '.', '_' and '-'";
        HostNameReserved { name: String } => "{name} is the host inside the server; choose another \
            name, or start the server with --no-host to do without it";
        HostNameOfCluster { name: String }
            => "{name} is the host as which a cluster's jobs work; choose another name";
        ClusterNameTaken => "a machine has joined as the host cluster; remove it with `kedalio \
            hosts remove cluster`, and add it under another name";
        ClusterInvalid { cause: String } => "these are not a cluster's settings: {cause}";
        ClusterNeedsVaultAccount { engine: Engine } => "a cluster's jobs take their keys from the \
            vault; save an account for {engine} with `kedalio account add`";
        TranscriptPartInvalid { kib: usize } => "a part of a transcript has at most {kib} KiB, \
            and its file is a relative path that ends in .jsonl";
        SetupCommandInvalid { kib: usize } =>
            "a set-up command is text of at most {kib} KiB; put a longer one in a script";
        RulesOfAnotherList { line: usize } => "line {line} starts another part of a settings file; \
            give each list only its own rules";
        VariableNameInvalid =>
            "write a variable's name in letters, digits and '_', with no digit first";
        McpServerNameInvalid => "name an MCP server with up to 64 letters, digits, hyphens and \
            single underscores, and not kedalio";
        McpServerInvalid { name: String } => "the MCP server {name} needs either a command or an \
            http or sse address, in at most 16 KiB";
        McpServerHasSecret { name: String } => "the definition of the MCP server {name} seems to \
            hold a secret; save that with `kedalio project secret set NAME`, and write ${{NAME}} \
            in its place";
        VariableReserved { name: String } => "{name} belongs to Kedalio, an engine or the shell, \
            so a project cannot set it; choose another name";
        VariableValueInvalid { name: String, kib: usize } =>
            "the value of {name} must be text of at most {kib} KiB, with no NUL";
        SecretTooShort { name: String, min: usize } => "the value of {name} is shorter than {min} \
            bytes, so it would be blanked in ordinary text; make it longer, or set it as a plain \
            variable with `kedalio project set --env`";
        TooManySandboxEntries { max: usize } => "a project has at most {max} variables, and as \
            many secrets, registries and local services";
        LocalServiceInvalid => "write a local service as a name or an IPv4 address with its port, \
            such as localhost:5432";
        SizeInvalid => "write a size with its unit, such as 8G, 1.5G or 512M";
        ProcessCountInvalid => "write the number of processes in digits, such as 2000";
        RegistryNotAddress => "write a registry's address like https://packages.example/npm/, \
            with no user or password in it";
        RegistryUserInvalid => "a registry's user is one line with no colon; give the token apart";
        ExternalEngineMixed { engines: Vec<Engine> } =>
            "an external run shares no tree with another engine; mix {}", join(engines, " and ");
        ExternalAccount => "an external run pays for its own model, with no account";
        SubscriptionUnsupported { engine: &'static str } =>
            "{engine} runs on an API key, not on a subscription";
        SecretMalformed =>
            "a token or key is one word of plain characters, up to 8 KiB; paste it alone";
        SigningSecretMalformed =>
            "a webhook's secret is blank or past 8 KiB; give another, or leave it out";
        OutcomesWithoutAfter => "`outcomes` are those of another assignment; name it in `after`";
        WhenNotExactlyOne =>
            "`when` takes exactly one of `cron`, `at`, `label`, `webhook`, `after`, `mail`, `calendar` \
            and `backlog`";
        PasswordMalformed => "a password or a private address cannot be blank, or longer than 8 KiB";
        SourceNotExactlyOne => "a source takes exactly one of `mailbox` and `calendar`";
        BacklogHasNoDailyCap => "a backlog has no daily cap of its own; cap its project instead";
        NoBriefs => "there is no brief to queue; write each on a line of its own";
        DeliveryNotJson { cause: String } => "the delivery is not JSON: {cause}";

        ChatMayOnlyPropose =>
            "this connection can only read and propose; propose the work, and the owner decides";
        ChatLocalRepository => "a chat names a repository by its https address, such as \
            https://forge.example/owner/name; only the owner can add a local path, in the app";
        ChatExternalEngine { engines: Vec<Engine> } =>
            "a chat's project runs on {}", join(engines, " or ");
        ChatPublicData => "a new project's data is internal or confidential; add it so, and lower \
            that afterwards, which the owner confirms";
        ChatProtectedBranches => "a new project protects its base and default branches; add it \
            without `protected`, and change that afterwards";
        ChatTeamWithoutProject => "a chat starts a team in a project, on that project's hosts";
        ChatWebhook => "a webhook's address is a secret, so only the owner can add one, in the app";
        ChatSource => "only the owner can let mail or a calendar start teams, in the app";
        ChatEdit => "only the owner can edit an assignment that mail, a calendar or a webhook starts, \
            in the app";
        ChatSecret => "something in this call looks like a token or a key, so nothing was stored. \
            Leave it out: the owner saves it in the vault, in the app under System, Keys and \
            tokens. One that was pasted into a chat should be replaced";

        UnknownHost { name: String } => "there is no host {name:?}; `kedalio hosts` lists them";
        ServerHasNoHost => "the server has no host to run agents; start it again without \
            --no-host, or add one with `kedalio hosts add NAME`";
        /// The host that a team needs is not there.
        RequiredHostMissing { cause: Box<Self> } => "{cause}";
        OnJoinedHost { host: String, cause: Box<Self> } => "on the host {host}: {cause}";
        HostReportsProblem { problem: String } => "{problem}";
        HostLacksEngine { engine: Engine } => "there is no {engine}; name another engine";
        HostLacksAccount { account: Option<String>, engine: Engine, variables: Vec<&'static str> }
            => "there is no account{} for {engine}; save one with `kedalio account add --engine \
             {engine}`, or start the host with {} set",
            account.as_ref().map(|name| format!(" named {name}")).unwrap_or_default(),
            variables.join(" or ");

        RunBranchesBlocked { repository: String } => "{repository} has a branch named {0}, which \
            blocks the runs' {0}/… branches; rename it", BRANCH_PREFIX;
        RepositoryEmpty { repository: String, base: String } =>
            "{repository} is empty; give it a first commit on its base branch {base}";
        BaseBranchMissing { repository: String, base: String, project: String, others: String } =>
            "{repository} has no base branch {base}; create it, or set the base branch of \
             {project} to one of: {others}";

        NamedForgeMissing { forge: String } =>
            "there is no forge {forge:?}; `kedalio forge add` saves one";
        RepositoryNotOnForge { repository: String, url: String, forge: String, project: String } =>
            "{repository} is not under {url}, so the token of the forge {forge} does not go there; \
             give {project} the forge that has its repository";
        RepositoryOnNoForge { repository: String } =>
            "no forge is saved for {repository}; `kedalio forge add` saves one";
        RepositoryOnSeveralForges { repository: String, project: String } =>
            "several forges have {repository}; set the forge of {project} to one";
        ForgeDown { forge: String, url: String, cause: String } =>
            "the forge {forge} is not answering at {url} ({cause}); try again when it is up";
        ForgeUntrusted { forge: String } => "the certificate of the forge {forge} is not trusted; \
            for a private certificate authority, {} and its certificate in --ca-file",
            resave(forge);
        ForgeRejectsToken { forge: String } => "the forge {forge} does not accept its token; make \
            a new one there, and {}", resave(forge);
        ForgeTokenLacks { forge: String, permission: String } => "the token of the forge {forge} \
            lacks the permission {permission}; add it on the forge, and {}", resave(forge);
        ForgeRejectsPush { forge: String, permission: &'static str } => "the token of the forge \
            {forge} may not push: it needs the permission {permission}, and its user needs write \
            access; add them on the forge, and {}", resave(forge);
        ForgeLacksRepository { forge: String, repository: String } => "the forge {forge} has no \
            repository {repository}, or hides it from its token; `kedalio forge repos {forge}` \
            lists those that it shows";
        ForgeRedirects { forge: String, url: String } => "the forge {forge} redirects away from \
            {url}, where its token does not follow; save the forge and the project's repository \
            with their present addresses";
        ForgeRateLimited { forge: String, seconds: u64 } =>
            "the forge {forge} limits its requests; try again in {seconds} seconds";

        ChangeClosed { id: String, state: PendingState } => "the change {id} {}", match state {
            PendingState::Pending => "waits for the owner",
            PendingState::Confirmed => "is already made",
            PendingState::Declined => "was declined",
            PendingState::Lapsed => "has lapsed; ask for it again",
            PendingState::Outdated => "would no longer do what was shown; ask for it again",
            PendingState::Failed => "was confirmed, and failed; ask for it again",
        };
    }
}

impl ApiRefusal {
    /// A stable name for programs to match on.
    pub fn code(&self) -> &'static str {
        self.classify().0
    }

    /// The broad kind, which front ends map to their own statuses.
    pub fn kind(&self) -> RefusalKind {
        self.classify().1
    }

    /// The core's refusal, if this is one.
    pub fn core(&self) -> Option<&Refusal> {
        match self {
            Self::Core { cause }
            | Self::PriceNotSaved { cause }
            | Self::CapInTheWay { cause }
            | Self::NoClearedAccount { cause, .. } => Some(cause),
            _ => None,
        }
    }

    fn classify(&self) -> (&'static str, RefusalKind) {
        use RefusalKind::{Conflict, Forbidden, Invalid, Unknown};
        match self {
            _ if let Some(cause) = self.core() => (cause.code(), cause.kind()),
            Self::ChatMayOnlyPropose => ("forbidden", Forbidden),
            Self::UnknownHost { .. } => ("not_found", Unknown),
            Self::ServerHasNoHost
            | Self::RequiredHostMissing { .. }
            | Self::OnJoinedHost { .. }
            | Self::HostReportsProblem { .. }
            | Self::HostLacksEngine { .. }
            | Self::ClusterNeedsVaultAccount { .. }
            | Self::HostLacksAccount { .. } => ("seat", Conflict),
            Self::RunBranchesBlocked { .. }
            | Self::RepositoryEmpty { .. }
            | Self::BaseBranchMissing { .. } => ("repository", Conflict),
            Self::NamedForgeMissing { .. }
            | Self::RepositoryNotOnForge { .. }
            | Self::RepositoryOnNoForge { .. }
            | Self::RepositoryOnSeveralForges { .. }
            | Self::ForgeUntrusted { .. }
            | Self::ForgeRejectsToken { .. }
            | Self::ForgeTokenLacks { .. }
            | Self::ForgeRejectsPush { .. }
            | Self::ForgeLacksRepository { .. }
            | Self::ForgeRedirects { .. } => ("forge", Conflict),
            Self::ForgeDown { .. } => ("forge_down", Conflict),
            Self::ForgeRateLimited { .. } => ("forge_rate", Conflict),
            Self::ChangeClosed { .. } => ("closed", Conflict),
            _ => ("invalid", Invalid),
        }
    }
}

impl From<Refusal> for ApiRefusal {
    fn from(cause: Refusal) -> Self {
        match cause {
            Refusal::UnknownPrice { .. } => Self::PriceNotSaved { cause },
            Refusal::CapReached { .. } | Refusal::CapLeavesTooLittle { .. } => {
                Self::CapInTheWay { cause }
            }
            Refusal::Engine(
                EngineRefusal::AccountNotCleared { class, .. }
                | EngineRefusal::HostAccountNotCleared { class, .. },
            ) => Self::NoClearedAccount { cause, class },
            cause => Self::Core { cause },
        }
    }
}

impl From<PolicyError> for ApiRefusal {
    fn from(error: PolicyError) -> Self {
        Refusal::from(error).into()
    }
}

impl From<CallError> for ApiRefusal {
    fn from(error: CallError) -> Self {
        Refusal::from(error).into()
    }
}

fn join(engines: &[Engine], conjunction: &str) -> String {
    Vec::from_iter(engines.iter().map(Engine::to_string)).join(conjunction)
}

fn resave(forge: &str) -> String {
    format!("save the token again with `kedalio forge add {forge}`")
}
