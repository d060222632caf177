//! Adding, showing, pausing and ending assignments.

mod firings;
#[cfg(test)]
mod tests;

use kedalio_api::{AddedAssignment, NewAssignment, NewHook, NewWhen, PreferencesChange};
use kedalio_core::assignment::{
    Assignment, AssignmentEvent, AssignmentId, AssignmentState, AssignmentView, Plan, ReadBack,
    When, check_chain,
};
use kedalio_core::time::Language;
use kedalio_core::validate::check_name;
use kedalio_core::{Digest, Refusal, Timestamp};

use crate::store::{Attempt, Desk};
use crate::teams::{random_team_id, warnings_of};
use crate::{Caller, Error, Result, Service, now, preferences};

/// How many of its next times a "when" is read back with.
const TIMES_READ_BACK: usize = 5;

impl Service {
    /// Adds an assignment, or finds the one that the same key added.
    pub async fn add_assignment(
        &self,
        caller: &Caller,
        new: NewAssignment,
    ) -> Result<AddedAssignment> {
        caller.owner()?;
        new.key.iter().try_for_each(|key| check_name("key", key))?;
        let key = new.key.clone().map(|key| (key, digest_of(&new)));
        let warnings = warnings_of(new.delegation.as_ref());
        let trigger = self.prepare_trigger(&new).await?;
        self.catch_up_before(&PreferencesChange::default()).await?;

        let mut desk = self.store().desk().await?;
        if let Some((key, digest)) = &key
            && let Some((id, used)) = desk.added_by(key).await?
        {
            drop(desk);
            return match used == digest.as_str() {
                true => self.repeat_trigger(caller, id, key, trigger, warnings).await,
                false => Err(Refusal::Conflict(key.clone()).into()),
            };
        }
        let zone = preferences::settle(&mut desk, PreferencesChange::default()).await?.zone;
        let id = new.name.clone().map_or_else(|| random_team_id().as_str().parse(), Ok)?;
        let plan = new.plan(desk.now, &zone)?;
        let (assignment, events) = Assignment::create(desk.now, id.clone(), plan, zone)?;
        self.lead_seat(&kedalio_api::NewTeam::from_plan(assignment.plan(), String::new())).await?;
        self.project_named(&assignment.plan().project).await?;
        check_place(&mut desk, &id, assignment.plan()).await?;
        desk.add(&assignment, &events, key.as_ref()).await?;
        let key = key.as_ref().map(|(key, _)| key.as_str());
        let armed = self.arm(&mut desk, caller, &assignment, key, trigger).await?;
        desk.commit().await?;
        self.show_trigger(id, armed, warnings).await
    }

    /// A "when" in words, with its next times. Nothing is saved.
    pub async fn read_back(
        &self,
        caller: &Caller,
        when: &NewWhen,
        language: Option<Language>,
    ) -> Result<ReadBack> {
        let (preferences, now) = (self.preferences(caller).await?, now());
        let (zone, language) = (preferences.zone, language.unwrap_or(preferences.language));
        Ok(when.read(now, &zone)?.read_back(now, &zone, language, TIMES_READ_BACK)?)
    }

    /// All assignments, or one project's, the oldest first.
    pub async fn assignments(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<AssignmentView>> {
        caller.owner()?;
        let (assignments, now) = (self.store().assignments(project).await?, now());
        Ok(assignments.iter().map(|it| it.view(now)).collect())
    }

    /// One assignment.
    pub async fn assignment(&self, caller: &Caller, id: &AssignmentId) -> Result<AssignmentView> {
        caller.owner()?;
        Ok(self.assignment_named(id).await?.view(now()))
    }

    /// Starts nothing more until it is resumed.
    pub async fn pause_assignment(
        &self,
        caller: &Caller,
        id: &AssignmentId,
    ) -> Result<AssignmentView> {
        self.switch(caller, id, Assignment::pause).await
    }

    /// Goes on from now, with no catch-up.
    pub async fn resume_assignment(
        &self,
        caller: &Caller,
        id: &AssignmentId,
    ) -> Result<AssignmentView> {
        caller.owner()?;
        // A label that was added during the pause must be seen during it.
        self.look_now(id).await?;
        self.switch(caller, id, Assignment::resume).await
    }

    /// Ends it for good. Its history stays, and its live teams go on.
    pub async fn close_assignment(
        &self,
        caller: &Caller,
        id: &AssignmentId,
    ) -> Result<AssignmentView> {
        let closed = self.switch(caller, id, |assignment, now| Ok(assignment.close(now))).await?;
        self.look_now(id).await?;
        Ok(closed)
    }

    /// Closes it, and removes it with its history. The teams that it started stay.
    pub async fn delete_assignment(
        &self,
        caller: &Caller,
        id: &AssignmentId,
    ) -> Result<AssignmentView> {
        let closed = self.close_assignment(caller, id).await?;
        let mut desk = self.store().desk().await?;
        desk.remove(id).await?;
        desk.commit().await?;
        Ok(closed)
    }

    pub(crate) async fn assignment_named(&self, id: &AssignmentId) -> Result<Assignment> {
        self.store().assignment(id).await?.ok_or_else(|| Error::no_assignment(id))
    }

    async fn switch(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        command: fn(
            &mut Assignment,
            Timestamp,
        ) -> std::result::Result<Vec<AssignmentEvent>, Refusal>,
    ) -> Result<AssignmentView> {
        caller.owner()?;
        self.catch_up(id).await?;
        let mut desk = self.store().desk().await?;
        let mut assignment = desk.load(id).await?;
        let events = command(&mut assignment, desk.now)?;
        desk.save(&assignment, &events, Attempt::Now).await?;
        desk.commit().await?;
        Ok(assignment.view(now()))
    }
}

/// It leaves out a webhook's secret, against which a stored hash would let anyone try guesses.
fn digest_of(new: &NewAssignment) -> Digest {
    let mut new = new.clone();
    new.when.webhook = new.when.webhook.map(|_| NewHook::default());
    Digest::of(&new)
}

/// Checks a new assignment against the others: its name, and the one that it comes after.
async fn check_place(desk: &mut Desk, id: &AssignmentId, plan: &Plan) -> Result<()> {
    if desk.find(id).await?.is_some() {
        return Err(Error::InUse(format!(
            "there is already an assignment {id}; delete it, or choose another name"
        )));
    }
    let When::After { after, .. } = &plan.when else { return Ok(()) };
    check_chain(id, after, &desk.links().await?)?;
    match desk.load(after).await?.state() {
        AssignmentState::Closed => Err(Refusal::AssignmentClosed(after.clone()).into()),
        _ => Ok(()),
    }
}

impl Error {
    pub(crate) fn no_assignment(id: &AssignmentId) -> Self {
        Self::NotFound(format!("there is no assignment {id}; `kedalio assignments` lists them"))
    }
}
