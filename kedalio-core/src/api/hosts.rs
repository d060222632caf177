//! Bodies of the calls between a server and its hosts.

use super::bodies;
use crate::{
    Account, Context, Engine, Outcome, RefUpdate, Refusal, RunId, RunState, RunView, Seat,
};

bodies! {
    /// What a host can run.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct HostReport {
        /// The engines that it looked for.
        pub engines: Vec<EngineReport>,
        /// The accounts that it has, the preferred one first.
        pub accounts: Vec<Account>,
    }

    /// One engine on a host.
    #[serde(deny_unknown_fields)]
    pub struct EngineReport {
        /// Which.
        pub engine: Engine,
        /// Its version, if it runs.
        pub version: Option<String>,
        /// Why it cannot run, and the remedy.
        pub problem: Option<String>,
    }

    /// A host, as the owner sees it.
    pub struct HostView {
        /// Its name.
        pub name: String,
        /// Its latest report.
        pub report: HostReport,
    }

    /// The runs that need a host.
    pub struct HostRuns {
        /// Changes whenever the list does.
        pub tag: String,
        /// Queued runs that the host may claim, and its own live ones.
        pub items: Vec<HostRun>,
    }

    /// A run that needs a host.
    pub struct HostRun {
        /// Its name.
        pub id: RunId,
        /// `queued` until it is claimed, and then `working`.
        pub state: RunState,
        /// Set when the host must end its processes, save its work and release it.
        pub ending: Option<Outcome>,
    }

    /// A host taking a run.
    #[serde(deny_unknown_fields)]
    pub struct Claim {
        /// Where the run works.
        pub context: Context,
    }

    /// What a host needs for a run that it has taken.
    pub struct Claimed {
        /// The run's token, which stays in the host.
        pub token: String,
        /// The run.
        pub run: RunView,
        /// Where its branch goes.
        pub repository: String,
        /// What a lead starts from, unless it names a commit.
        pub base_branch: String,
    }

    /// A push from a working tree.
    #[serde(deny_unknown_fields)]
    pub struct Push {
        /// What it does to each ref.
        pub updates: Vec<RefUpdate>,
    }

    /// What came of a host's attempt to push a run's work.
    #[serde(deny_unknown_fields)]
    pub struct Published {
        /// The tip of its branch in the project's repository, if that has moved.
        pub commit: Option<String>,
        /// What is not there, and why.
        pub problem: Option<String>,
    }

    /// A host giving a run back, with its processes gone.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Release {
        /// The tip of its branch.
        pub commit: Option<String>,
        /// What went wrong in saving its work.
        pub problem: Option<String>,
    }
}

impl HostReport {
    /// Refuses a seat that this host cannot fill, also with the accounts in the `vault`.
    pub fn check_fills(&self, seat: &Seat, vault: &[Account]) -> Result<(), Refusal> {
        let engine = seat.engine;
        match self.engines.iter().find(|it| it.engine == engine).map(|it| it.problem.clone()) {
            None => {
                return Err(Refusal::Seat(format!("no host runs {engine}; name another engine")));
            }
            Some(Some(problem)) => return Err(Refusal::Seat(problem)),
            Some(None) => {}
        }
        let mut accounts = self.accounts.iter().chain(vault).filter(|it| it.engine == engine);
        if accounts.any(|it| seat.account.as_ref().is_none_or(|name| *name == it.name)) {
            return Ok(());
        }
        let named = seat.account.as_ref().map(|name| format!(" named {name}")).unwrap_or_default();
        Err(Refusal::Seat(format!(
            "there is no account{named} for {engine}; save one with `kedalio account add`, or \
             start the server with ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN set"
        )))
    }
}
