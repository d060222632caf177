//! Which host takes which team, and when a host counts as gone.

use std::time::Duration;

use kedalio_core::{
    Digest, EngineConfig, EngineSelector, Governance, HostObstacle, HostRun, Refusal, Restrictions,
    RunState, Timestamp,
};
use serde::Serialize;

use crate::project::{Project, check_plain_name};
use crate::{Account, HostReport, HostSettings, HostView};

/// The name of the host inside a server.
pub const OWN_HOST: &str = "local";

/// A host that asks for work at least this often is online.
const ONLINE_WITHIN: Duration = Duration::from_secs(90);

/// The hosts of one server, and the accounts that they can all use.
#[derive(Clone, Debug, Serialize)]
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

/// The name of the host inside a server whose database has an [`OWN_HOST`] in another data folder.
pub fn name_of_further_own_host(folder: &Digest) -> String {
    format!("{OWN_HOST}-{}", &folder.as_str()[..6])
}

/// Refuses a name that a host which joins cannot have.
pub fn check_host_name(name: &str) -> Result<(), Refusal> {
    if name == OWN_HOST {
        return Err(Refusal::invalid(format!(
            "{OWN_HOST} is the host inside the server; choose another name, or start the server \
             with --no-host to do without it"
        )));
    }
    check_plain_name("host", name)
}

/// What the owner is told on naming a host that does not exist.
pub fn unknown_host(name: &str) -> String {
    format!("there is no host {name:?}; `kedalio hosts` lists them")
}

impl HostSettings {
    /// The longest that a host's call for work may be held, so that a missed one does no harm.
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

    /// The seat of a new team's lead, on the host that is `named` or that the project needs.
    pub fn lead_seat(
        &self,
        project: &Project,
        choice: EngineSelector<'_>,
        named: Option<&str>,
    ) -> Result<EngineConfig, Refusal> {
        let host = self.required_host(project, named);
        project.lead_seat(choice, &self.accounts_for(project, host.as_deref()))
    }

    /// What stands above a team of `project` on `host`, or one that any host may still take.
    pub fn governance(
        &self,
        project: &Project,
        everywhere: Restrictions,
        host: Option<&str>,
    ) -> Governance {
        let governance = project.governance(everywhere, &self.accounts_for(project, host));
        let unfilled = |seat: &EngineConfig| {
            let refusal = self.fills(seat, host)?.err()?;
            Some((seat.clone(), refusal.to_string()))
        };
        let hosted = governance.seats.iter().filter(|seat| seat.engine.is_hosted());
        let unfilled = hosted.filter_map(unfilled).collect();
        Governance { unfilled, ..governance }
    }

    /// The host that a new team must have. A repository's local path is one on the server's own
    /// machine, unless another host is named or the server has none.
    pub fn required_host(&self, project: &Project, named: Option<&str>) -> Option<String> {
        let has_own = self.hosts.iter().any(|host| host.name == OWN_HOST && host.has_reported());
        let own = (has_own && project.local_path().is_some()).then_some(OWN_HOST);
        named.or(own).map(str::to_owned)
    }

    /// Refuses a team that would wait in vain. One that a host may yet take can wait.
    pub fn check_fills(&self, seat: &EngineConfig, named: Option<&str>) -> Result<(), Refusal> {
        match (self.fills(seat, named), named) {
            (Some(fills), _) => fills,
            (None, Some(name)) => Err(Refusal::Seat(unknown_host(name))),
            (None, None) => Ok(()),
        }
    }

    /// Why no host would take a new team on `seat` now, if none would.
    pub fn obstacle(&self, seat: &EngineConfig, named: Option<&str>) -> Option<HostObstacle> {
        let obstacle = |host: &HostView| match host {
            _ if host.check_fills(seat, &self.vault).is_err() => Some(HostObstacle::Unfit),
            _ if !host.is_online => Some(HostObstacle::Offline),
            _ => (!host.has_room_beside(host.teams as usize)).then_some(HostObstacle::Full),
        };
        self.candidates(named).map(obstacle).min().unwrap_or(Some(HostObstacle::NoHost))
    }

    /// Whether any of the candidates can fill a seat, if there are any.
    fn fills(&self, seat: &EngineConfig, named: Option<&str>) -> Option<Result<(), Refusal>> {
        let fills = self.candidates(named).map(|host| host.check_fills(seat, &self.vault));
        fills.reduce(|earlier, later| later.or(earlier))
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
    pub fn surveyed(report: HostReport, settings: HostSettings) -> Self {
        Self { name: OWN_HOST.into(), report, settings, is_online: false, heard_at: None, teams: 0 }
    }

    /// Of the runs that are this host's or nobody's, oldest first, those that it is given: all of
    /// the teams that it works on, and the new teams that it can run and has room for.
    pub fn offered(&self, mut runs: Vec<HostRun>, vault: &[Account]) -> Vec<HostRun> {
        let mut teams = HostRun::teams_at_work(&runs);
        runs.retain(|run| {
            if run.state != RunState::Queued || teams.contains(run.id.team()) {
                return true;
            }
            run.seat.as_ref().is_none_or(|seat| self.check_fills(seat, vault).is_ok())
                && (run.is_new_child() || self.has_room_beside(teams.len()))
                && teams.insert(run.id.team().clone())
        });
        runs
    }

    /// Refuses a seat that this host has said it cannot fill, also with the `vault`'s accounts.
    pub fn check_fills(&self, seat: &EngineConfig, vault: &[Account]) -> Result<(), Refusal> {
        let (Self { name, report, settings, .. }, engine) = (self, seat.engine);
        let refuse = |problem: &str| match name == OWN_HOST {
            true => Err(Refusal::Seat(problem.to_owned())),
            false => Err(Refusal::Seat(format!("on the host {name}: {problem}"))),
        };
        if !self.has_reported() {
            return Ok(());
        }
        let Some(found) = report.engines.iter().find(|it| it.engine == engine) else {
            return refuse(&format!("there is no {engine}; name another engine"));
        };
        let sandbox_problem = report.sandbox_problem.as_ref().filter(|_| settings.is_sandboxed);
        if let Some(problem) = found.problem.as_ref().or(report.git_problem.as_ref()) {
            return refuse(problem);
        }
        let mut accounts = report.accounts.iter().chain(vault).filter(|it| it.engine == engine);
        if !accounts.any(|it| seat.account.as_ref().is_none_or(|name| *name == it.name)) {
            let named = seat.account.as_ref().map(|it| format!(" named {it}")).unwrap_or_default();
            return refuse(&format!(
                "there is no account{named} for {engine}; save one with `kedalio account add \
                 --engine {engine}`, or start the host with {} set",
                engine.account_variables()
            ));
        }
        sandbox_problem.map_or(Ok(()), |problem| refuse(problem))
    }

    /// Whether it has ever said what it can run.
    pub fn has_reported(&self) -> bool {
        !self.report.engines.is_empty()
    }

    fn has_room_beside(&self, teams: usize) -> bool {
        self.report.capacity.is_none_or(|capacity| teams < capacity as usize)
    }
}
