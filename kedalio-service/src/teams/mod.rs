//! Starting a team, and showing one.

mod events;
mod listings;
mod retention;

use std::sync::Arc;

use kedalio_api::{NewTeam, StartedTeam};
use kedalio_core::validate::{Field, check_name};
use kedalio_core::{
    Check, Digest, EngineConfig, EngineSelector, Event, Refusal, RunId, RunState, RunView, Team,
    TeamId, TeamSpec, TeamView,
};

pub use self::retention::Retention;
use crate::cache::{ChangeFeed, TeamCache};
use crate::clock::now;
use crate::random::random_team_id;
use crate::store::Store;
use crate::{Accounts, Auth, Caller, Error, Forges, InvalidInput, Result, Settings};

part! {
    /// Starting, listing and following teams.
    pub struct Teams {
        store: Arc<Store>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        auth: Arc<Auth>,
        accounts: Arc<Accounts>,
        forges: Arc<Forges>,
        }
}

impl Teams {
    /// Starts a team, or finds the one that the same key started.
    pub async fn start(&self, caller: &Caller, new: NewTeam) -> Result<StartedTeam> {
        caller.owner()?;
        new.key.iter().try_for_each(|key| check_name(Field::Key, key))?;
        let delegation = new.delegation.clone();
        let key = new.key.clone().map(|key| (key, Digest::of(&new)));
        let key = key.as_ref().map(|(key, digest)| (key.as_str(), digest));
        let id = match self.team_started_by(key).await? {
            Some(id) => id,
            None => self.create(new, key).await?,
        };
        let lead = self.lead(caller, &id).await?;
        Ok(StartedTeam { id, lead: self.auth.started_run(caller, lead, delegation).await? })
    }

    /// One team.
    pub async fn get(&self, caller: &Caller, id: &TeamId) -> Result<TeamView> {
        let actor = caller.actor()?;
        let view = self.cache.read_team(id, |team| {
            team.may_see(&actor, &team.lead())?;
            Ok(team.view())
        });
        let mut view = view.await?;
        for run in view.runs.iter_mut().filter(|run| run.is_active() && run.engine.is_hosted()) {
            run.step = self.store.last_headline(&run.id).await?;
        }
        let queued = view.runs.iter().find(|run| run.state == RunState::Queued);
        if let Some(run) = queued.filter(|_| view.state == RunState::Queued) {
            view.obstacle =
                self.settings.fleet().await?.obstacle(&run.engine_config(), run.host.as_deref());
        }
        Ok(view)
    }

    async fn lead(&self, caller: &Caller, team: &TeamId) -> Result<RunView> {
        let lead = RunId::lead_of(team);
        self.cache.read_as(caller, &lead, |team, _| Ok(team.run(&lead)?)).await
    }

    async fn create(&self, new: NewTeam, key: Option<(&str, &Digest)>) -> Result<TeamId> {
        let (team, events) = self.prepare_team(new).await?;
        let mut transaction = self.store.begin().await?;
        transaction.spending().await?.check_start(&team)?;
        if !transaction.insert_team(&team, &events, key).await? {
            drop(transaction);
            return self.team_started_by(key).await?.ok_or(Error::TeamIdTaken);
        }
        transaction.commit().await?;
        self.feed.wake_subscribers();
        Ok(team.id().clone())
    }

    /// A team that is ready to be stored, with its first events. It keeps the rules that the
    /// settings files have now, so no later edit of those lifts one.
    pub(crate) async fn prepare_team(&self, mut new: NewTeam) -> Result<(Team, Vec<Event>)> {
        let draft = self.draft_team(new.clone()).await?;
        self.check_startable(&draft.0).await?;
        let Some(name) = &new.project else { return Ok(draft) };
        let project = self.settings.project(name).await?;
        let engine = draft.0.run(&draft.0.lead())?.engine;
        let found = self.forges.settings_rules(&project, engine, new.start.as_deref()).await?;
        if found.is_empty() {
            return Ok(draft);
        }
        for rules in found {
            if !new.settings_rules.contains(&rules) {
                new.settings_rules.push(rules);
            }
        }
        self.draft_team(new).await
    }

    /// What a team would be, as far as that is known without its repository.
    pub(crate) async fn draft_team(&self, new: NewTeam) -> Result<(Team, Vec<Event>)> {
        if let Some(name) = &new.project {
            // One that was removed still governs its past teams, and takes no new one.
            self.settings.project(name).await?;
        }
        let engine_config = self.lead_engine(&new).await?;
        let hosted_in = new.project.as_deref().filter(|_| engine_config.engine.is_hosted());
        let project = match hosted_in {
            Some(name) => Some(self.settings.project(name).await?),
            None => None,
        };
        let check = new.final_check(project.as_ref());
        let host = match &project {
            Some(project) => {
                let named = new.host.as_deref();
                self.settings.fleet_for(project, named).await?.required_host(project, named)
            }
            None => new.host,
        };
        if let Some(project) = project.filter(|_| new.pull_request) {
            self.forges.check_has_pulls(&project).await?;
        }
        let governance = self.settings.governance(new.project.as_deref(), host.as_deref()).await?;
        let governance = self.settings.price_first_calls(governance, &engine_config).await?;
        let spec = TeamSpec {
            check,
            wants_review: new.pull_request,
            effort: new.effort,
            brief: new.brief,
            project: new.project.clone(),
            engine_config,
            delegation: new.delegation,
            rules: new.rules.unwrap_or_default(),
            settings_rules: new.settings_rules,
            budget: new.budget.unwrap_or_default(),
            answer_within: new.answer_within,
            owner_answer_within: new.owner_answer_within,
            defer_after: new.defer_after,
            context: new.context,
            start: new.start,
            folder: new.folder,
            host,
            follow_ups_a_day: new.follow_ups_a_day,
        };
        Ok(Team::start(now(), random_team_id(), spec, governance)?)
    }

    /// Refuses a check or a pull request that no team of the project could have.
    pub(crate) async fn check_finishing(
        &self,
        project: &str,
        check: Option<&str>,
        pull_request: bool,
    ) -> Result<()> {
        let new = NewTeam { check: check.map(str::to_owned), ..NewTeam::default() };
        new.final_check(None).iter().try_for_each(Check::validate)?;
        if pull_request {
            self.forges.check_has_pulls(&self.settings.project(project).await?).await?;
        }
        Ok(())
    }

    /// Refuses a hosted team that would lack its repository, its account, or any host to run it.
    async fn check_startable(&self, team: &Team) -> Result<()> {
        let lead = team.run(&team.lead())?;
        let Some(project) = team.project().filter(|_| lead.engine.is_hosted()) else {
            return Ok(());
        };
        self.forges.check_repository(project, lead.start.as_deref()).await?;
        if let Some(account) = &lead.account {
            self.accounts.open(account).await?;
        }
        let fleet =
            self.settings.fleet_for(&self.settings.project(project).await?, team.host()).await?;
        Ok(fleet.check_supports(&lead.engine_config(), team.host())?)
    }

    pub(crate) async fn lead_engine(&self, new: &NewTeam) -> Result<EngineConfig> {
        let (account, model) = (new.account.as_deref(), new.model.as_deref());
        let choice = EngineSelector { engine: new.engine, account, model };
        let external = [EngineConfig::default()];
        match (new.engine, &new.project) {
            (Some(engine), _) if !engine.is_hosted() => Ok(choice.select(&external)?),
            (None, None) => Ok(choice.select(&external)?),
            (_, Some(name)) => {
                let project = self.settings.project(name).await?;
                let fleet = self.settings.fleet_for(&project, new.host.as_deref()).await?;
                Ok(fleet.lead_engine_config(&project, choice, new.host.as_deref())?)
            }
            (Some(engine), None) => Err(InvalidInput::TeamNeedsProject { engine }.into()),
        }
    }

    async fn team_started_by(&self, key: Option<(&str, &Digest)>) -> Result<Option<TeamId>> {
        let Some((key, digest)) = key else { return Ok(None) };
        match self.store.team_by_key(key).await? {
            Some((_, used)) if used != digest.as_str() => {
                Err(Refusal::KeyReused { key: key.into() }.into())
            }
            found => Ok(found.map(|(id, _)| id)),
        }
    }
}
