//! A server's hosts: which one takes which team, and when one counts as offline or lost.

use std::time::Duration;

use kedalio_core::{
    Digest, EngineConfig, EngineSelector, Governance, HostObstacle, HostRun, Isolation,
    Restrictions, RunState, Timestamp,
};
use serde::{Deserialize, Serialize};

use crate::cluster::CLUSTER_HOST;
use crate::{
    Account, ApiRefusal, EnvAccount, HostReport, HostSettings, HostView, NameOf, Project, Result,
    check_plain_name,
};

/// The name of the host inside a server.
pub const OWN_HOST: &str = "local";

/// A host that asks for work at least this often is online.
const ONLINE_WITHIN: Duration = Duration::from_secs(90);

/// The hosts of one server, and the accounts that they can all use.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Fleet {
    /// The hosts, online or not.
    pub hosts: Vec<HostView>,
    /// The accounts in the vault.
    pub vault: Vec<Account>,
}

/// What a server has heard from a host.
#[derive(Clone, Copy, Debug, Default)]
pub struct Presence {
    /// When it last asked for work.
    pub heard_at: Option<Timestamp>,
    /// Whether it has shut down since.
    pub has_left: bool,
}

/// The name of a server's own host when another data folder on its database has taken [`OWN_HOST`].
pub fn extra_own_host_name(folder: &Digest) -> String {
    format!("{OWN_HOST}-{}", &folder.as_str()[..6])
}

/// Refuses a name that a host which joins cannot have.
pub fn check_host_name(name: &str) -> Result<()> {
    if name == OWN_HOST {
        return Err(ApiRefusal::HostNameReserved { name: name.to_owned() });
    }
    if name == CLUSTER_HOST {
        return Err(ApiRefusal::HostNameOfCluster { name: name.to_owned() });
    }
    check_plain_name(NameOf::Host, name)
}

impl HostSettings {
    /// The longest that a host's poll for work may wait, so that one missed poll does no harm.
    pub fn longest_wait(&self) -> Duration {
        self.online_within() / 3
    }

    fn online_within(&self) -> Duration {
        ONLINE_WITHIN.min(self.lost_after.into())
    }
}

impl Presence {
    /// Whether it can be expected to take a team now.
    pub fn is_online(self, settings: &HostSettings, now: Timestamp) -> bool {
        !self.has_left && self.heard_at.is_some_and(|at| now < at + settings.online_within())
    }

    /// Whether its runs are lost. Only the time since `listening` counts, since a host cannot
    /// reach a server that is down or asleep.
    pub fn is_lost(self, settings: &HostSettings, listening: Timestamp, now: Timestamp) -> bool {
        self.heard_at.map_or(listening, |at| at.max(listening)) + settings.lost_after <= now
    }
}

impl Fleet {
    /// The vault's accounts, and then those in hosts' own environments.
    pub fn accounts(&self) -> Vec<Account> {
        self.accounts_on(None)
    }

    /// The engine config of a new team's lead, on the host that is `named` or that the project
    /// needs.
    pub fn lead_engine_config(
        &self,
        project: &Project,
        choice: EngineSelector<'_>,
        named: Option<&str>,
    ) -> Result<EngineConfig> {
        let host = self.required_host(project, named);
        project.lead_engine_config(choice, &self.accounts_for(project, host.as_deref()))
    }

    /// The governance of a team of `project` on `host`, or of one that any host may still take.
    pub fn governance(
        &self,
        project: &Project,
        everywhere: Restrictions,
        host: Option<&str>,
    ) -> Governance {
        let governance = project.governance(everywhere, &self.accounts_for(project, host));
        let unavailable = |config: &EngineConfig| {
            let refusal = self.support(config, host)?.err()?;
            Some((config.clone(), refusal.to_string()))
        };
        let hosted = governance.engine_configs.iter().filter(|config| config.engine.is_hosted());
        let unavailable = hosted.filter_map(unavailable).collect();
        let is_usable =
            |config: &EngineConfig| self.support(config, host).is_some_and(|it| it.is_ok());
        let fallback = governance.fallback.clone().filter(is_usable);
        Governance { unavailable, fallback, ..governance }
    }

    /// The weakest sandbox that a new team's lead could get.
    pub fn isolation(&self, project: &Project) -> Isolation {
        let host = self.required_host(project, None);
        let is_sandboxed = self.candidates(host.as_deref()).all(|host| host.settings.is_sandboxed);
        if is_sandboxed && project.engine.is_hosted() {
            project.sandbox.isolation()
        } else {
            Isolation::None
        }
    }

    /// The host that a new team must have. A repository's local path is one on the server's own
    /// machine, unless another host is named or the server has none.
    pub fn required_host(&self, project: &Project, named: Option<&str>) -> Option<String> {
        let has_own = self.hosts.iter().any(|host| host.name == OWN_HOST && host.has_reported());
        let own = (has_own && project.local_path().is_some()).then_some(OWN_HOST);
        named.or(own).map(str::to_owned)
    }

    /// Refuses a team that no host could ever take. With no host added yet, a team may wait for
    /// one.
    pub fn check_supports(&self, config: &EngineConfig, named: Option<&str>) -> Result<()> {
        match (self.support(config, named), named) {
            (Some(checked), _) => checked,
            (None, Some(name)) => {
                let cause = ApiRefusal::UnknownHost { name: name.to_owned() }.into();
                Err(ApiRefusal::RequiredHostMissing { cause })
            }
            (None, None) => Ok(()),
        }
    }

    /// Why no host would take a new team on `config` now, if none would.
    pub fn obstacle(&self, config: &EngineConfig, named: Option<&str>) -> Option<HostObstacle> {
        let obstacle = |host: &HostView| match host {
            _ if host.check_supports(config, &self.vault).is_err() => Some(HostObstacle::Unfit),
            _ if !host.is_online => Some(HostObstacle::Offline),
            _ => (!host.has_room_beside(host.teams as usize)).then_some(HostObstacle::Full),
        };
        self.candidates(named).map(obstacle).min().unwrap_or(Some(HostObstacle::NoHost))
    }

    /// Whether some candidate host supports `config`, or `None` if there is no candidate.
    fn support(&self, config: &EngineConfig, named: Option<&str>) -> Option<Result<()>> {
        let checks = self.candidates(named).map(|host| host.check_supports(config, &self.vault));
        checks.reduce(|earlier, later| later.or(earlier))
    }

    /// A default account is one that the team's host has. A listed one keeps its engine and its
    /// place, whichever host has it.
    fn accounts_for(&self, project: &Project, host: Option<&str>) -> Vec<Account> {
        self.accounts_on(host.filter(|_| project.accounts.is_empty()))
    }

    fn accounts_on(&self, host: Option<&str>) -> Vec<Account> {
        let of_hosts = self.candidates(host).flat_map(|host| host.report.accounts.clone());
        Account::merged(self.vault.clone(), of_hosts)
    }

    fn candidates(&self, named: Option<&str>) -> impl Iterator<Item = &HostView> {
        self.hosts.iter().filter(move |host| named.is_none_or(|name| name == host.name))
    }
}

impl HostView {
    /// The host that a machine would be, if it were started now.
    pub fn from_report(report: HostReport, settings: HostSettings) -> Self {
        Self { name: OWN_HOST.into(), report, settings, is_online: false, heard_at: None, teams: 0 }
    }

    /// Of the runs that are this host's or nobody's, oldest first, those that it is given: all of
    /// the teams that it works on, and the new teams that it can run and has room for.
    pub fn assignable_runs(&self, mut runs: Vec<HostRun>, vault: &[Account]) -> Vec<HostRun> {
        let mut teams = HostRun::active_teams(&runs);
        runs.retain(|run| {
            if run.state != RunState::Queued || teams.contains(run.id.team()) {
                return true;
            }
            run.engine_config
                .as_ref()
                .is_none_or(|config| self.check_supports(config, vault).is_ok())
                && (run.is_new_child() || self.has_room_beside(teams.len()))
                && teams.insert(run.id.team().clone())
        });
        runs
    }

    /// Refuses an engine config that this host has said it cannot run, even on the vault's
    /// accounts.
    pub fn check_supports(&self, config: &EngineConfig, vault: &[Account]) -> Result<()> {
        // No job's report is kept, so the cluster has no account of its own.
        if self.name == CLUSTER_HOST && !self.has_reported() {
            let has_key = vault.iter().any(|account| serves(account, config));
            let engine = config.engine;
            return has_key.then_some(()).ok_or(ApiRefusal::ClusterNeedsVaultAccount { engine });
        }
        match self.lack(config, vault).filter(|_| self.has_reported()) {
            None => Ok(()),
            Some(cause) if self.name == OWN_HOST => Err(cause),
            Some(cause) => {
                Err(ApiRefusal::OnJoinedHost { host: self.name.clone(), cause: cause.into() })
            }
        }
    }

    fn lack(&self, config: &EngineConfig, vault: &[Account]) -> Option<ApiRefusal> {
        let (Self { report, settings, .. }, engine) = (self, config.engine);
        let reported = |problem| ApiRefusal::HostReportsProblem { problem };
        let Some(found) = report.engines.iter().find(|found| found.engine == engine) else {
            return Some(ApiRefusal::HostLacksEngine { engine });
        };
        if let Some(problem) = found.problem.as_ref().or(report.git_problem.as_ref()) {
            return Some(reported(problem.clone()));
        }
        if !report.accounts.iter().chain(vault).any(|account| serves(account, config)) {
            let variables = EnvAccount::variables(engine);
            let account = config.account.clone();
            return Some(ApiRefusal::HostLacksAccount { account, engine, variables });
        }
        report.sandbox_problem.clone().filter(|_| settings.is_sandboxed).map(reported)
    }

    /// Whether it has ever said what it can run.
    pub(crate) fn has_reported(&self) -> bool {
        !self.report.engines.is_empty()
    }

    fn has_room_beside(&self, teams: usize) -> bool {
        self.report.capacity.is_none_or(|capacity| teams < capacity as usize)
    }
}

fn serves(account: &Account, config: &EngineConfig) -> bool {
    account.engine == config.engine
        && config.account.as_ref().is_none_or(|name| *name == account.name)
}
