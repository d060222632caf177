//! Adding, listing, pausing and closing assignments.

mod backlog;
mod edit;
mod firings;
mod preferences;
mod relations;
mod rewind;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use chrono::TimeDelta;
use kedalio_api::{NewAssignment, NewTeam, NewWebhook, NewWhen, PreferencesChange, ReadBack};
use kedalio_core::assignment::{
    Assignment, AssignmentEvent, AssignmentId, AssignmentState, AssignmentView, Plan, When,
    check_chain,
};
use kedalio_core::time::Language;
use kedalio_core::validate::{Field, check_name};
use kedalio_core::{Delegation, Digest, Refusal, Timestamp};

use crate::cache::{ChangeFeed, TeamCache};
use crate::clock::now;
use crate::random::random_team_id;
use crate::steps::{Attempt, save_assignment};
use crate::store::{Store, Transaction};
use crate::{
    AssignmentSetup, Caller, InUse, Result, Settings, SetupNotice, Sources, Teams, Triggers,
};

/// How many of its next times a "when" is read back with.
const TIMES_READ_BACK: usize = 5;

/// How far ahead a calendar is read for those.
const READ_AHEAD: TimeDelta = TimeDelta::days(366);

part! {
    /// Assignments and their firings.
    pub struct Assignments {
        store: Arc<Store>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        teams: Arc<Teams>,
        sources: Arc<Sources>,
        triggers: Arc<Triggers>,
    }
}

impl Assignments {
    /// Adds an assignment, or finds the one that the same key added.
    pub async fn add(&self, caller: &Caller, new: NewAssignment) -> Result<AssignmentSetup> {
        caller.owner()?;
        new.key.iter().try_for_each(|key| check_name(Field::Key, key))?;
        let key = new.key.clone().map(|key| (key, digest_of(&new)));
        let warnings = new.delegation.iter().flat_map(Delegation::warnings);
        let warnings = warnings.cloned().map(SetupNotice::from).collect();
        let trigger = self.triggers.prepare_trigger(&new.when, &new.project).await?;
        self.teams.check_finishing(&new.project, new.check.as_deref(), new.pull_request).await?;
        self.catch_up_before(&PreferencesChange::default()).await?;

        let mut transaction = self.store.begin().await?;
        if let Some((key, digest)) = &key
            && let Some((id, used)) = transaction.assignment_by_key(key).await?
        {
            drop(transaction);
            return if used == digest.as_str() {
                self.triggers.repeat_trigger(caller, id, key, trigger, warnings).await
            } else {
                Err(Refusal::KeyReused { key: key.clone() }.into())
            };
        }
        let zone = preferences::apply(&mut transaction, PreferencesChange::default()).await?.zone;
        let id = new.name.clone().map_or_else(|| random_team_id().as_str().parse(), Ok)?;
        let plan = new.plan(transaction.now, &zone)?;
        let (assignment, events) = Assignment::create(transaction.now, id.clone(), plan, zone)?;
        if transaction.assignment(&id).await?.is_some() {
            return Err(InUse::AssignmentExists { id }.into());
        }
        self.check_plan(&mut transaction, &id, assignment.plan(), None).await?;
        transaction.add_assignment(&assignment, key.as_ref()).await?;
        save_assignment(&mut transaction, &assignment, &events, Attempt::Now).await?;
        let key = key.as_ref().map(|(key, _)| key.as_str());
        let saved =
            self.triggers.save_trigger(&mut transaction, caller, &assignment, key, trigger).await?;
        transaction.commit().await?;
        self.triggers.finish_setup(id, saved, warnings).await
    }

    /// A "when" in words, with its next times. Nothing is saved.
    pub async fn read_back(
        &self,
        caller: &Caller,
        when: &NewWhen,
        language: Option<Language>,
    ) -> Result<ReadBack> {
        caller.owner()?;
        let (localizer, now) = (self.settings.localizer(language).await?, now());
        let when = when.read(now, &localizer.zone)?;
        let (mut words, notes) = (localizer.when(&when), localizer.when_notes(&when, now));
        if let When::After { after, outcomes } = &when
            && let Some(title) = self.store.assignment_title(after).await?
        {
            words = localizer.when_after(&localizer.quoted(&title), outcomes);
        }
        let mut read = ReadBack::new(&when, now, &localizer.zone, TIMES_READ_BACK, words, notes)?;
        match &when {
            When::Mail { mail } => kedalio_mail::check_filter(mail)?,
            When::Calendar { calendar } => {
                let reading = self.sources.read_calendar(calendar, now, now + READ_AHEAD).await?;
                read.next = reading.due.iter().take(TIMES_READ_BACK).map(|due| due.at).collect();
                let notices = reading.notices.iter().take(TIMES_READ_BACK);
                read.notes.extend(notices.map(|notice| localizer.message(notice)));
            }
            _ => {}
        }
        Ok(read)
    }

    /// All assignments, or one project's, the oldest first.
    pub async fn list(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<AssignmentView>> {
        caller.owner()?;
        let (assignments, now) = (self.store.assignments(project).await?, now());
        let mut views = Vec::new();
        for assignment in assignments {
            views.push(self.for_listing(assignment.view(now)).await?);
        }
        Ok(views)
    }

    /// One assignment, with the followers and the follow-ups that depend on it.
    pub async fn get(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        caller.owner()?;
        self.with_relations(self.store.load_assignment(id).await?.view(now())).await
    }

    /// Pauses an assignment, so that it starts nothing until it is resumed.
    pub async fn pause(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        self.change_state(caller, id, Assignment::pause).await
    }

    /// Resumes an assignment from now, with no catch-up.
    pub async fn resume(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        caller.owner()?;
        // A label, a message or an event of the pause must be seen during it.
        self.triggers.poll_now(id).await?;
        self.change_state(caller, id, Assignment::resume).await
    }

    /// Closes an assignment for good. Its history stays, and its live teams go on. The answer names
    /// the followers and the follow-ups that this ends, and counts the firings that were waiting.
    pub async fn close(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        let AssignmentView { waiting, followers, follow_ups, .. } = self.get(caller, id).await?;
        let closed =
            self.change_state(caller, id, |assignment, now| Ok(assignment.close(now))).await?;
        self.triggers.poll_now(id).await?;
        Ok(AssignmentView { waiting, followers, follow_ups, ..closed })
    }

    /// Closes an assignment, and removes it with its history. The teams that it started stay.
    pub async fn delete(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        let closed = self.close(caller, id).await?;
        let mut transaction = self.store.begin().await?;
        transaction.remove_assignment(id).await?;
        transaction.commit().await?;
        Ok(closed)
    }

    async fn change_state(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        command: impl FnOnce(&mut Assignment, Timestamp) -> Result<Vec<AssignmentEvent>, Refusal>,
    ) -> Result<AssignmentView> {
        caller.owner()?;
        self.catch_up(id).await?;
        let mut transaction = self.store.begin().await?;
        let mut assignment = transaction.load_assignment(id).await?;
        let events = command(&mut assignment, transaction.now)?;
        save_assignment(&mut transaction, &assignment, &events, Attempt::Now).await?;
        transaction.commit().await?;
        self.for_listing(assignment.view(now())).await
    }

    /// Checks a plan against the projects and the other assignments. `old` is what it replaces.
    async fn check_plan(
        &self,
        transaction: &mut Transaction,
        id: &AssignmentId,
        plan: &Plan,
        old: Option<&Plan>,
    ) -> Result<()> {
        self.teams.lead_engine(&NewTeam::from_plan(plan, String::new())).await?;
        self.settings.project(&plan.project).await?;
        if plan.when.is_backlog()
            && let Some(other) = transaction.backlog_of(&plan.project).await?.filter(|it| it != id)
        {
            return Err(InUse::ProjectHasBacklog { id: other, name: plan.project.clone() }.into());
        }
        let is_new = |after: &_| old.and_then(|old| old.when.leader()) != Some(*after);
        let Some(after) = plan.when.leader().filter(is_new) else { return Ok(()) };
        check_chain(id, after, &transaction.links().await?)?;
        if transaction.load_assignment(after).await?.state() == AssignmentState::Closed {
            return Err(Refusal::AssignmentClosed { assignment: after.clone() }.into());
        }
        Ok(())
    }
}

/// Leaves out a webhook's secret, since a stored hash of it would let anyone test guesses.
fn digest_of(new: &NewAssignment) -> Digest {
    let mut new = new.clone();
    new.when.webhook = new.when.webhook.map(|_| NewWebhook::default());
    Digest::of(&new)
}
