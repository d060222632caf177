//! What an assignment's machine does not know: its leader, followers, follow-ups and calendar.

use kedalio_api::notifications::assignment_title;
use kedalio_core::assignment::{AssignmentId, AssignmentState, AssignmentView, Related, When};

use super::Assignments;
use crate::Result;

impl Assignments {
    pub(super) async fn for_listing(&self, mut view: AssignmentView) -> Result<AssignmentView> {
        if let Some(id) = view.plan.when.leader() {
            view.leader = Some(self.related(id.clone()).await?);
        }
        if matches!(view.plan.when, When::Calendar { .. }) && view.state == AssignmentState::Active
        {
            view.next = self.triggers.next_in_calendar(&view.id).await?;
        }
        Ok(view)
    }

    pub(super) async fn with_relations(&self, mut view: AssignmentView) -> Result<AssignmentView> {
        for id in self.store.followers(&view.id).await? {
            view.followers.push(self.related(id).await?);
        }
        view.follow_ups = self.store.follow_ups_of(&view.id).await?;
        self.for_listing(view).await
    }

    async fn related(&self, id: AssignmentId) -> Result<Related> {
        let found = self.store.assignment(&id).await?;
        let title = found.as_ref().and_then(|found| assignment_title(&id, &found.plan().brief));
        let is_gone = found.is_none_or(|found| found.state() == AssignmentState::Closed);
        Ok(Related { id, title, is_gone })
    }
}
