//! JSON bodies of the calls between a server and its hosts.

use chrono::{DateTime, Utc};
use kedalio_core::{
    Check, Context, DurationSpec, Engine, HeldBack, HiddenPaths, HostRun, RefUpdate, RunView,
};

use super::bodies;
use crate::{Account, SandboxSettings, Secret, Setup, schema};

bodies! {
    /// What a host can run.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct HostReport {
        /// The engines that it looked for.
        pub engines: Vec<EngineReport>,
        /// The accounts that it has, the preferred one first.
        pub accounts: Vec<Account>,
        /// How many teams it works on at once. With none, there is no limit.
        pub capacity: Option<u32>,
        /// Why it cannot make a sandbox, and the remedy.
        pub sandbox_problem: Option<String>,
        /// Why it cannot use git, and the remedy.
        pub git_problem: Option<String>,
        /// Distinguishes this process from others with the same token. Only the latest gets runs.
        pub instance: Option<String>,
    }

    /// One engine on a host.
    #[serde(deny_unknown_fields)]
    pub struct EngineReport {
        /// The engine.
        pub engine: Engine,
        /// Its version, if it runs.
        pub version: Option<String>,
        /// Why it cannot run, and the remedy.
        pub problem: Option<String>,
    }

    /// A host to add.
    #[serde(deny_unknown_fields)]
    pub struct NewHost {
        /// What teams call it. A host of the same name loses its token, and keeps its teams.
        pub name: String as schema::PlainName,
    }

    /// A host that may join.
    pub struct AddedHost {
        /// Its name.
        pub name: String,
        /// The token that it joins with. This is the only time that it is shown.
        pub token: Secret,
    }

    /// What the owner has set for a host.
    pub struct HostSettings {
        /// Whether it starts runs only in a sandbox.
        pub is_sandboxed: bool,
        /// How long it may be silent before its runs are lost.
        pub lost_after: DurationSpec,
    }

    /// Settings of a host to change.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct HostChange {
        /// Without a sandbox, a program that the rules allow can do whatever the host's user can.
        pub is_sandboxed: Option<bool>,
        /// How long it may be silent before its runs are lost: ten minutes by default.
        pub lost_after: Option<DurationSpec>,
    }

    /// A host, as the owner sees it.
    pub struct HostView {
        /// Its name.
        pub name: String,
        /// Its latest report, which is empty until it has joined.
        pub report: HostReport,
        /// What the owner has set.
        pub settings: HostSettings,
        /// Whether it is asking for work.
        pub is_online: bool,
        /// When it last asked for work.
        pub heard_at: Option<DateTime<Utc>>,
        /// How many teams it works on.
        pub teams: u32,
    }

    /// The runs that need a host.
    pub struct HostRuns {
        /// Changes whenever the list does.
        pub tag: String,
        /// Queued runs that the host may claim, its own live ones, and those lost with it.
        pub items: Vec<HostRun>,
    }

    /// Some teams.
    #[serde(deny_unknown_fields)]
    pub struct TeamIds {
        /// Their ids.
        pub items: Vec<kedalio_core::TeamId>,
    }

    /// A host taking a run.
    #[serde(deny_unknown_fields)]
    pub struct Claim {
        /// Where the run works.
        pub context: Context,
    }

    /// What a host needs for a run that it has taken.
    pub struct ClaimedRun as Claimed {
        /// The run's token, which stays in the host.
        pub token: String,
        /// The run.
        pub run: RunView,
        /// The repository that its branch is pushed to.
        pub repository: String,
        /// What a lead starts from, unless it names a commit.
        pub base_branch: String,
        /// The folder of the repository in which its agent begins, unless that is the top.
        pub folder: Option<String>,
        /// False when the owner has turned the sandbox off for this host.
        pub is_sandboxed: bool,
        /// The rules whose `Read` denies the sandbox enforces.
        #[serde(rename = "concealment")]
        pub hidden_paths: HiddenPaths,
        /// What prepares its working tree.
        pub setup: Option<Setup>,
        /// What decides whether it is done, if it is a lead.
        pub check: Option<Check>,
        /// How long that may take.
        pub check_timeout: DurationSpec,
        /// Whether it is a lead whose work becomes a pull request once it is done.
        pub pull_request: bool,
        /// How hard its model thinks, unless its engine chooses.
        pub effort: Option<kedalio_core::Effort>,
        /// Its project's settings for the sandbox.
        #[serde(default)]
        pub sandbox: SandboxSettings,
    }

    /// A push from a working tree.
    #[serde(deny_unknown_fields)]
    pub struct Push {
        /// What it does to each ref.
        #[schema(max_items = 100)]
        pub updates: Vec<RefUpdate>,
    }

    /// What came of a host's attempt to push a run's work.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct PushReport as Published {
        /// The tip of its branch in the project's repository, if that has moved.
        pub commit: Option<String> as Option<schema::CommitHash>,
        /// Which work has failed to reach the repository, and why.
        pub problem: Option<String> as Option<schema::Text>,
        /// The work that may not be pushed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub held_back: Option<HeldBack>,
    }

    /// A host giving a run back, with its processes gone.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Release {
        /// The tip of its branch.
        pub commit: Option<String> as Option<schema::CommitHash>,
        /// What went wrong in saving its work.
        pub problem: Option<String> as Option<schema::Text>,
    }
}

impl Default for HostSettings {
    fn default() -> Self {
        Self { is_sandboxed: true, lost_after: DurationSpec::minutes(10) }
    }
}

impl HostSettings {
    /// These settings, with what `change` names replaced.
    pub fn changed(self, change: &HostChange) -> Self {
        Self {
            is_sandboxed: change.is_sandboxed.unwrap_or(self.is_sandboxed),
            lost_after: change.lost_after.unwrap_or(self.lost_after),
        }
    }
}
