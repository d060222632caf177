//! The operations that a chat, which is a model connected over MCP, may call for the owner.

use std::sync::Arc;

use crate::AssignmentSetup;
use chrono::NaiveDate;
use kedalio_api::AssignmentChange;
use kedalio_api::backlog::NewBriefs;
use kedalio_api::connector::{
    Proposal, ProposedWork, REPEAT_WINDOW, Scope, check_assignment, check_assignment_change,
    check_no_secret, check_project, check_team, similar_names,
};
use kedalio_api::notifications::Report;
use kedalio_api::pending_changes::PendingChange;
use kedalio_api::{
    Continuation, Ending, NewAssignment, NewMessage, NewTeam, NewWhen, Preferences, Project,
    ProjectChange, PublicUrl, ReadBack,
};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Firing};
use kedalio_core::validate::{Field, check_name};
use kedalio_core::{Digest, Refusal, Request, RunId, TeamId, TeamView, truncate};
use serde::Serialize;

use super::{Connector, random_id};
use crate::clock::now;
use crate::{Caller, Error, InUse, NamedThing, NotFound, QueuePage, Result};

/// How many teams that have ended a listing has.
const ENDED_SHOWN: u32 = 5;
const PROPOSAL_ID_LENGTH: usize = 16;

/// A model that speaks for the owner.
#[derive(Clone, Debug)]
pub struct Chat {
    connector: Arc<Connector>,
    name: String,
    scope: Scope,
    /// Private, so that a chat can do only what this file offers.
    caller: Caller,
}

/// What only the owner can answer.
#[derive(Debug)]
pub struct AwaitingOwner {
    /// Agents' calls, the serious ones first.
    pub requests: Vec<Request>,
    /// How many more there are.
    pub more_requests: usize,
    /// Changes that give up a safeguard.
    pub changes: Vec<PendingChange>,
    /// Proposed work.
    pub proposals: Vec<Proposal>,
}

/// The operations of every scope.
impl Chat {
    pub(super) fn new(connector: &Arc<Connector>, name: String, scope: Scope) -> Self {
        Self { connector: connector.clone(), name, scope, caller: Caller::in_chat() }
    }

    /// What it may do.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// The address that links start with, and the owner's clock and language.
    pub async fn url_and_preferences(&self) -> Result<(PublicUrl, Preferences)> {
        let settings = &self.connector.settings;
        Ok((settings.public_url().await?, settings.owner_preferences().await?))
    }

    /// All projects, by name.
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.connector.projects.list(&self.caller).await
    }

    /// One project. The refusal of an unknown one lists the near names.
    pub async fn project(&self, name: &str) -> Result<Project> {
        match self.connector.projects.get(&self.caller, name).await {
            Err(Error::NotFound(_)) => {
                let names = self.projects().await?.into_iter().map(|project| project.name);
                Err(unknown(NamedThing::NamedProject, name, names.collect()))
            }
            found => found,
        }
    }

    /// One team.
    pub async fn team(&self, id: &TeamId) -> Result<TeamView> {
        self.connector.teams.get(&self.caller, id).await
    }

    /// The live teams, and then the last few that ended.
    pub async fn teams(&self, project: Option<&str>) -> Result<Vec<TeamView>> {
        self.check_named(project).await?;
        let mut teams = self.connector.teams.live(&self.caller, project).await?;
        teams.extend(self.connector.teams.ended(&self.caller, project, None, ENDED_SHOWN).await?);
        Ok(teams)
    }

    /// What waits for the owner.
    pub async fn awaiting_owner(&self) -> Result<AwaitingOwner> {
        let queue = self.connector.requests.for_owner(&self.caller, QueuePage::default()).await?;
        Ok(AwaitingOwner {
            more_requests: queue.total.saturating_sub(queue.requests.len()),
            requests: queue.requests,
            changes: self.connector.pending_changes.list(&self.caller).await?,
            proposals: self.connector.pending_proposals(&self.caller).await?,
        })
    }

    /// The morning report of a day, or the latest.
    pub async fn report(&self, day: Option<NaiveDate>) -> Result<Option<Report>> {
        self.connector.notifications.report(&self.caller, day).await
    }

    /// What has happened since the latest one.
    pub async fn report_so_far(&self) -> Result<Report> {
        self.connector.notifications.report_so_far(&self.caller).await
    }

    /// A "when" in words, with its next times.
    pub async fn read_back(&self, when: &NewWhen) -> Result<ReadBack> {
        self.connector.assignments.read_back(&self.caller, when, None).await
    }

    /// All assignments, or one project's.
    pub async fn assignments(&self, project: Option<&str>) -> Result<Vec<AssignmentView>> {
        self.check_named(project).await?;
        self.connector.assignments.list(&self.caller, project).await
    }

    /// The proposals that wait, and the latest that were answered.
    pub async fn proposals(&self) -> Result<Vec<Proposal>> {
        self.connector.proposals(&self.caller).await
    }

    /// Puts work before the owner. Nothing starts.
    pub async fn propose(&self, work: ProposedWork, key: Option<String>) -> Result<Proposal> {
        check_no_secret(&work)?;
        self.project(&work.project).await?;
        let key = self.key(key, &("propose", &work)).await?;
        let id = Digest::of(&(&self.name, &key)).as_str()[..PROPOSAL_ID_LENGTH].to_owned();
        let new = Proposal::new(now(), id, self.name.clone(), work)?;
        let mut transaction = self.connector.store.begin_pruned().await?;
        if transaction.add_proposal(&new).await? {
            transaction.notify([new.notification()]).await?;
        }
        transaction.commit().await?;
        match self.connector.store.proposal(&new.id).await? {
            Some(stored) if *stored.as_proposed() == new.work => Ok(stored),
            Some(_) => Err(Refusal::KeyReused { key }.into()),
            None => Err(InUse::TooManyProposals { max: Proposal::PENDING_MAX }.into()),
        }
    }

    async fn check_named(&self, project: Option<&str>) -> Result<()> {
        match project {
            Some(name) => self.project(name).await.map(drop),
            None => Ok(()),
        }
    }

    /// The idempotency key of a call. A client may resend a slow call and knows nothing of keys, so
    /// a call without one gets the key of an identical recent call.
    async fn key(&self, given: Option<String>, call: &(impl Serialize + Sync)) -> Result<String> {
        if let Some(key) = given {
            check_name(Field::Key, &key)?;
            return Ok(key);
        }
        let (digest, until) = (Digest::of(call), now() + REPEAT_WINDOW);
        self.connector.store.key_of_call(digest.as_str(), &random_id(), until).await
    }
}

/// The operations that need [`Scope::Work`].
impl Chat {
    /// Adds or changes a project. Giving up a safeguard fails with [`Error::ChangePending`].
    pub async fn set_project(&self, change: ProjectChange) -> Result<Project> {
        let caller = self.working()?;
        let is_new = match self.project(&change.name).await {
            Err(Error::NotFound(_)) if change.repository.is_some() => true,
            found => found.map(|_| false)?,
        };
        check_project(&change, is_new)?;
        if is_new {
            self.connector.projects.add(caller, change).await
        } else {
            self.connector.projects.change(caller, change).await
        }
    }

    /// Starts a team, or finds the one that the same call started.
    pub async fn start_team(&self, mut new: NewTeam) -> Result<TeamView> {
        let caller = self.working()?;
        check_team(&new)?;
        self.check_named(new.project.as_deref()).await?;
        new.key = Some(self.key(new.key.take(), &("team", &new)).await?);
        let started = self.connector.teams.start(caller, new).await?;
        self.team(&started.id).await
    }

    /// Writes to a live agent, once for the same call.
    pub async fn message(&self, run: &RunId, mut new: NewMessage) -> Result<TeamView> {
        let caller = self.working()?;
        check_no_secret(&new)?;
        new.key = Some(self.key(new.key.take(), &("message", run, &new)).await?);
        self.connector.runs.send(caller, run, new).await?;
        self.team(run.team()).await
    }

    /// Sets an agent that has ended to work on a new brief, once for the same call.
    pub async fn continue_run(&self, run: &RunId, mut new: Continuation) -> Result<TeamView> {
        let caller = self.working()?;
        check_no_secret(&new)?;
        new.key = Some(self.key(new.key.take(), &("continue", run, &new)).await?);
        self.connector.runs.continue_run(caller, run, new).await?;
        self.team(run.team()).await
    }

    /// Stops a team, and cancels its follow-ups.
    pub async fn stop_team(&self, id: &TeamId) -> Result<TeamView> {
        self.connector.runs.stop(self.working()?, &RunId::lead_of(id), Ending::default()).await?;
        self.team(id).await
    }

    /// Adds an assignment, or finds the one that the same call added. It comes with what the owner
    /// should know, and without its webhook's secret.
    pub async fn add_assignment(
        &self,
        mut new: NewAssignment,
    ) -> Result<(AssignmentView, Vec<String>)> {
        let caller = self.working()?;
        check_assignment(&new)?;
        self.project(&new.project).await?;
        new.key = Some(self.key(new.key.take(), &("assignment", &new)).await?);
        self.outcome_of(self.connector.assignments.add(caller, new).await?).await
    }

    /// Changes some of an assignment's settings. Gives it, with what the owner should know.
    pub async fn edit_assignment(
        &self,
        name: &str,
        change: AssignmentChange,
    ) -> Result<(AssignmentView, Vec<String>)> {
        let (caller, id) = (self.working()?, self.assignment_id(name).await?);
        check_assignment_change(self.connector.store.load_assignment(&id).await?.plan(), &change)?;
        self.outcome_of(self.connector.assignments.edit(caller, &id, change).await?).await
    }

    /// Queues briefs in a project's backlog, unless the same call has.
    pub async fn queue(&self, mut new: NewBriefs) -> Result<AssignmentView> {
        let caller = self.working()?;
        check_no_secret(&new)?;
        self.project(&new.project).await?;
        new.key = Some(self.key(new.key.take(), &("briefs", &new)).await?);
        self.connector.assignments.queue(caller, new).await
    }

    async fn outcome_of(&self, added: AssignmentSetup) -> Result<(AssignmentView, Vec<String>)> {
        let by_hand = "the owner must add its webhook on the forge by hand, with a new secret from \
                       its page in the app";
        let mut warnings: Vec<_> = added.warnings.iter().map(ToString::to_string).collect();
        warnings.extend(added.webhook_steps.map(|_| by_hand.to_owned()));
        Ok((self.connector.assignments.get(&self.caller, &added.id).await?, warnings))
    }

    /// Fires an assignment at once, or finds the firing that the same call made.
    pub async fn run_assignment(&self, name: &str, key: Option<String>) -> Result<Firing> {
        let (caller, id) = (self.working()?, self.assignment_id(name).await?);
        let key = self.key(key, &("firing", &id)).await?;
        self.connector.assignments.run_now(caller, &id, Some(key)).await
    }

    /// Pauses an assignment.
    pub async fn pause_assignment(&self, name: &str) -> Result<AssignmentView> {
        self.connector.assignments.pause(self.working()?, &self.assignment_id(name).await?).await
    }

    /// Resumes an assignment.
    pub async fn resume_assignment(&self, name: &str) -> Result<AssignmentView> {
        self.connector.assignments.resume(self.working()?, &self.assignment_id(name).await?).await
    }

    /// Ends an assignment for good. Its history stays.
    pub async fn close_assignment(&self, name: &str) -> Result<AssignmentView> {
        self.connector.assignments.close(self.working()?, &self.assignment_id(name).await?).await
    }

    fn working(&self) -> Result<&Caller> {
        self.scope.check_may_work()?;
        Ok(&self.caller)
    }

    async fn assignment_id(&self, name: &str) -> Result<AssignmentId> {
        if let Ok(id) = name.parse::<AssignmentId>()
            && self.connector.store.assignment(&id).await?.is_some()
        {
            return Ok(id);
        }
        let names =
            self.assignments(None).await?.into_iter().map(|assignment| assignment.id.to_string());
        Err(unknown(NamedThing::NamedAssignment, name, names.collect()))
    }
}

fn unknown(what: NamedThing, name: &str, names: Vec<String>) -> Error {
    let name = truncate(name, 80).into_owned();
    Error::NotFound(match similar_names(&name, names).join(", ") {
        near if near.is_empty() => NotFound::NoneNamedYet { what, name },
        near => NotFound::NoneNamed { what, name, near },
    })
}
