//! Editing an assignment in place.

use kedalio_api::AssignmentChange;
use kedalio_core::Delegation;
use kedalio_core::assignment::{Assignment, AssignmentId};

use super::Assignments;
use crate::steps::{Attempt, save_assignment};
use crate::store::Transaction;
use crate::triggers::SavedTrigger;
use crate::{AssignmentSetup, Caller, Result, SetupNotice};

impl Assignments {
    /// Changes some of an assignment's settings. Its history, its followers and its webhook's address
    /// stay.
    pub async fn edit(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        change: AssignmentChange,
    ) -> Result<AssignmentSetup> {
        caller.owner()?;
        let warnings = change.delegation.iter().flatten().flat_map(Delegation::warnings);
        let warnings = warnings.cloned().map(SetupNotice::from).collect();
        let seen = self.store.load_assignment(id).await?.plan().clone();
        let project = change.project.as_ref().unwrap_or(&seen.project);
        let check = change.check.as_ref().and_then(Option::as_deref);
        let wants_pulls =
            change.pull_request.unwrap_or(seen.pull_request && *project != seen.project);
        self.teams.check_finishing(project, check, wants_pulls).await?;
        let mut trigger = None;
        if let Some(when) = &change.when {
            // What has happened so far fires under the old trigger.
            self.triggers.poll_now(id).await?;
            trigger = Some(self.triggers.prepare_trigger(when, project).await?);
        }
        self.catch_up(id).await?;

        let mut transaction = self.store.begin().await?;
        let mut assignment = transaction.load_assignment(id).await?;
        let old = assignment.plan().when.clone();
        self.apply_change(&mut transaction, &mut assignment, change).await?;
        let saved = match trigger {
            Some(new) => {
                self.triggers
                    .replace_trigger(&mut transaction, caller, &assignment, &old, new)
                    .await?
            }
            None => SavedTrigger::None,
        };
        transaction.commit().await?;
        self.triggers.finish_setup(id.clone(), saved, warnings).await
    }

    pub(super) async fn apply_change(
        &self,
        transaction: &mut Transaction,
        assignment: &mut Assignment,
        change: AssignmentChange,
    ) -> Result<()> {
        let old = assignment.plan().clone();
        let plan = change.applied_to(&old, transaction.now, assignment.zone())?;
        let events = assignment.edit(transaction.now, plan)?;
        self.check_plan(transaction, assignment.id(), assignment.plan(), Some(&old)).await?;
        transaction.relist_assignment(assignment).await?;
        save_assignment(transaction, assignment, &events, Attempt::Now).await
    }
}
