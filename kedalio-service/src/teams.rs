//! Starting and listing teams.

use kedalio_api::{NewTeam, StartedRun, StartedTeam};
use kedalio_core::validate::check_name;
use kedalio_core::{
    Delegation, Digest, Engine, EngineConfig, EngineSelector, Event, Refusal, RunId, RunState,
    RunView, Team, TeamId, TeamSpec, TeamView,
};

use crate::tokens::random_bytes;
use crate::{Caller, Error, Result, Service, now};

/// The most teams that one listing gives.
const PAGE_MAX: u32 = 200;

/// Leaves out the letters that are easily misread.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

impl Service {
    /// Starts a team, or finds the one that the same key started.
    pub async fn start_team(&self, caller: &Caller, new: NewTeam) -> Result<StartedTeam> {
        caller.owner()?;
        new.key.iter().try_for_each(|key| check_name("key", key))?;
        let warnings = warnings_of(new.delegation.as_ref());
        let key = new.key.clone().map(|key| (key, Digest::of(&new)));
        let key = key.as_ref().map(|(key, digest)| (key.as_str(), digest));
        let id = match self.team_started_by(key).await? {
            Some(id) => id,
            None => self.found(new, key).await?,
        };
        let lead = self.run_view(caller, &RunId::lead_of(&id)).await?;
        Ok(StartedTeam { id, lead: self.started(caller, lead, warnings).await? })
    }

    /// One team.
    pub async fn team(&self, caller: &Caller, id: &TeamId) -> Result<TeamView> {
        let actor = caller.actor()?;
        let view = self.read_team(id, |team| {
            team.may_see(&actor, &team.lead())?;
            Ok(team.view())
        });
        let mut view = view.await?;
        let queued = view.runs.iter().find(|run| run.state == RunState::Queued);
        if let Some(run) = queued.filter(|_| view.state == RunState::Queued) {
            view.obstacle = self.host_obstacle(&run.seat(), run.host.as_deref()).await?;
        }
        Ok(view)
    }

    /// The newest teams, or those older than `before`.
    pub async fn teams(
        &self,
        caller: &Caller,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamView>> {
        caller.owner()?;
        let mut teams = Vec::new();
        for id in self.store().team_ids(project, before, limit.min(PAGE_MAX)).await? {
            teams.push(self.team(caller, &id).await?);
        }
        Ok(teams)
    }

    /// A hosted run's token goes to its host alone.
    pub(crate) async fn started(
        &self,
        caller: &Caller,
        run: RunView,
        warnings: Vec<String>,
    ) -> Result<StartedRun> {
        let token = match run.engine.is_hosted() {
            true => None,
            false => Some(self.issue_run_token(caller, &run.id).await?),
        };
        Ok(StartedRun { id: run.id, token, budget: run.budget, warnings })
    }

    async fn found(&self, new: NewTeam, key: Option<(&str, &Digest)>) -> Result<TeamId> {
        let (team, events) = self.draft_team(new).await?;
        self.check_startable(&team).await?;
        if !self.store().add_team(&team, &events, key).await? {
            return self.team_started_by(key).await?.ok_or(Error::Raced);
        }
        self.announce();
        Ok(team.id().clone())
    }

    /// A team that is not yet stored, with its first events.
    pub(crate) async fn draft_team(&self, new: NewTeam) -> Result<(Team, Vec<Event>)> {
        if let Some(name) = &new.project {
            // One that was removed still governs its past teams, and takes no new one.
            self.project_named(name).await?;
        }
        let seat = self.lead_seat(&new).await?;
        let hosted_in = new.project.as_deref().filter(|_| seat.engine.is_hosted());
        let host = match hosted_in {
            Some(name) => self
                .fleet()
                .await?
                .required_host(&self.project_named(name).await?, new.host.as_deref()),
            None => new.host,
        };
        let governance = self.governance(new.project.as_deref(), host.as_deref()).await?;
        let governance = self.price_first_calls(governance, &seat).await?;
        let spec = TeamSpec {
            brief: new.brief,
            project: new.project.clone(),
            seat,
            delegation: new.delegation,
            rules: new.rules.unwrap_or_default(),
            budget: new.budget.unwrap_or_default(),
            answer_within: new.answer_within,
            owner_answer_within: new.owner_answer_within,
            context: new.context,
            start: new.start,
            host,
            follow_ups_a_day: new.follow_ups_a_day,
        };
        Ok(Team::start(now(), random_team_id(), spec, governance)?)
    }

    /// Refuses a hosted team that would lack its repository, its account, or any host to run it.
    pub(crate) async fn check_startable(&self, team: &Team) -> Result<()> {
        let lead = team.run(&team.lead())?;
        let Some(project) = team.project().filter(|_| lead.engine.is_hosted()) else {
            return Ok(());
        };
        self.check_repository(project, lead.start.as_deref()).await?;
        if let Some(account) = &lead.account {
            self.open_account(account).await?;
        }
        Ok(self.fleet().await?.check_fills(&lead.seat(), team.host())?)
    }

    pub(crate) async fn lead_seat(&self, new: &NewTeam) -> Result<EngineConfig> {
        let (account, model) = (new.account.as_deref(), new.model.as_deref());
        let choice = EngineSelector { engine: new.engine, account, model };
        match (new.engine, &new.project) {
            (Some(Engine::External), _) | (None, None) => {
                Ok(choice.among([&EngineConfig::default()])?)
            }
            (_, Some(name)) => {
                let project = self.project_named(name).await?;
                Ok(self.fleet().await?.lead_seat(&project, choice, new.host.as_deref())?)
            }
            (Some(engine), None) => Err(Error::invalid(format!(
                "a {engine} team works in a repository; name its `project`"
            ))),
        }
    }

    async fn team_started_by(&self, key: Option<(&str, &Digest)>) -> Result<Option<TeamId>> {
        let Some((key, digest)) = key else { return Ok(None) };
        match self.store().team_by_key(key).await? {
            Some((_, used)) if used != digest.as_str() => Err(Refusal::Conflict(key.into()).into()),
            found => Ok(found.map(|(id, _)| id)),
        }
    }
}

pub(crate) fn warnings_of(delegation: Option<&Delegation>) -> Vec<String> {
    delegation.into_iter().flat_map(Delegation::warnings).map(ToString::to_string).collect()
}

pub(crate) fn random_team_id() -> TeamId {
    let letters = random_bytes::<10>().map(|byte| char::from(ID_ALPHABET[usize::from(byte % 32)]));
    String::from_iter(letters).parse().expect("the alphabet is lower-case letters and digits")
}
