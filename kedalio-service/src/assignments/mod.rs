//! Adding, listing, pausing and closing assignments.

mod firings;
mod preferences;
#[cfg(test)]
mod tests;

use std::sync::Arc;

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
use crate::{AssignmentSetup, Caller, InUse, Result, Settings, SetupNotice, Teams, Triggers};

/// How many of its next times a "when" is read back with.
const TIMES_READ_BACK: usize = 5;

part! {
    /// Assignments and their firings.
    pub struct Assignments {
        store: Arc<Store>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        teams: Arc<Teams>,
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
        let trigger = self.triggers.prepare_trigger(&new).await?;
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
        self.teams.lead_engine(&NewTeam::from_plan(assignment.plan(), String::new())).await?;
        self.settings.project(&assignment.plan().project).await?;
        check_against_others(&mut transaction, &id, assignment.plan()).await?;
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
        Ok(ReadBack::new(&when, now, &localizer.zone, TIMES_READ_BACK, words, notes)?)
    }

    /// All assignments, or one project's, the oldest first.
    pub async fn list(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<AssignmentView>> {
        caller.owner()?;
        let (assignments, now) = (self.store.assignments(project).await?, now());
        Ok(assignments.iter().map(|assignment| assignment.view(now)).collect())
    }

    /// One assignment.
    pub async fn get(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        caller.owner()?;
        Ok(self.store.load_assignment(id).await?.view(now()))
    }

    /// Pauses an assignment, so that it starts nothing until it is resumed.
    pub async fn pause(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        self.change_state(caller, id, Assignment::pause).await
    }

    /// Resumes an assignment from now, with no catch-up.
    pub async fn resume(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        caller.owner()?;
        // A label that was added during the pause must be seen during it.
        self.triggers.poll_now(id).await?;
        self.change_state(caller, id, Assignment::resume).await
    }

    /// Closes an assignment for good. Its history stays, and its live teams go on.
    pub async fn close(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        let closed =
            self.change_state(caller, id, |assignment, now| Ok(assignment.close(now))).await?;
        self.triggers.poll_now(id).await?;
        Ok(closed)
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
        command: fn(&mut Assignment, Timestamp) -> Result<Vec<AssignmentEvent>, Refusal>,
    ) -> Result<AssignmentView> {
        caller.owner()?;
        self.catch_up(id).await?;
        let mut transaction = self.store.begin().await?;
        let mut assignment = transaction.load_assignment(id).await?;
        let events = command(&mut assignment, transaction.now)?;
        save_assignment(&mut transaction, &assignment, &events, Attempt::Now).await?;
        transaction.commit().await?;
        Ok(assignment.view(now()))
    }
}

/// Leaves out a webhook's secret, since a stored hash of it would let anyone test guesses.
fn digest_of(new: &NewAssignment) -> Digest {
    let mut new = new.clone();
    new.when.webhook = new.when.webhook.map(|_| NewWebhook::default());
    Digest::of(&new)
}

/// Checks a new assignment against the others: its name, and the one that it comes after.
async fn check_against_others(
    transaction: &mut Transaction,
    id: &AssignmentId,
    plan: &Plan,
) -> Result<()> {
    if transaction.assignment(id).await?.is_some() {
        return Err(InUse::AssignmentExists { id: id.clone() }.into());
    }
    let When::After { after, .. } = &plan.when else { return Ok(()) };
    check_chain(id, after, &transaction.links().await?)?;
    if transaction.load_assignment(after).await?.state() == AssignmentState::Closed {
        return Err(Refusal::AssignmentClosed { assignment: after.clone() }.into());
    }
    Ok(())
}
