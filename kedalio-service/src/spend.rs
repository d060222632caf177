//! The caps that hold across teams, and reports of where the money went.

use std::sync::Arc;

use kedalio_api::PreferencesChange;
use kedalio_api::notifications::{DedupKey, Notification};
use kedalio_api::pending_changes::Preview;
use kedalio_api::spend::{CapsChange, CapsView, DAYS, SpendReport};
use kedalio_core::spending::SpendingCaps;

use crate::clock::now;
use crate::gate::ChangeGate;
use crate::store::{CAPS, Operation, Store};
use crate::{Assignments, Caller, Result, Settings};

part! {
    /// Daily and monthly caps, and what was spent.
    pub struct Spend {
        store: Arc<Store>,
        settings: Arc<Settings>,
        gate: Arc<ChangeGate>,
        assignments: Arc<Assignments>,
    }
}

impl Spend {
    /// The caps on all teams, and then those on each project.
    pub async fn caps(&self, caller: &Caller) -> Result<Vec<CapsView>> {
        let spending = self.store.spending(&self.settings.preferences(caller).await?.zone).await?;
        let projects = self.settings.projects().await?;
        let names = [None].into_iter().chain(projects.iter().map(|it| Some(it.name.as_str())));
        Ok(names.map(|name| CapsView::of(&spending, name)).collect())
    }

    /// Changes the caps on a project, or those on all teams. Raising one may need confirmation.
    pub async fn change_caps(&self, caller: &Caller, change: CapsChange) -> Result<CapsView> {
        // A cap's day must not depend on the environment of the server that counts it.
        let zone =
            self.assignments.change_preferences(caller, PreferencesChange::default()).await?.zone;
        let project = change.project.as_deref();
        if let Some(name) = project {
            self.settings.project(name).await?;
        }
        let mut settings = self.store.lock_settings().await?;
        let mut all: SpendingCaps = settings.get(CAPS).await?.unwrap_or_default();
        let (old, new) = (all.of(project), change.applied_to(all.of(project)));
        new.validate()?;
        let preview = Preview::of_caps(change.project.clone(), &old, &new);
        let operation = Operation::ChangeCaps(change.clone());
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        all.set(project, new);
        settings.put_caps(&all).await?;
        settings.notify(Notification::Resolved(DedupKey::caps())).await?;
        settings.commit().await?;
        self.store.retry_waiting_firings().await?;
        Ok(CapsView::of(&self.store.spending(&zone).await?, project))
    }

    /// What all teams, or those of one project, have spent in the last `days`.
    pub async fn report(
        &self,
        caller: &Caller,
        project: Option<&str>,
        days: Option<u32>,
    ) -> Result<SpendReport> {
        let (zone, now) = (self.settings.preferences(caller).await?.zone, now());
        if let Some(name) = project {
            self.settings.project_of_team(name).await?;
        }
        let span = (SpendReport::start(now, &zone, days.unwrap_or(DAYS)), now);
        let mut report = SpendReport::new(span, &zone, &self.store.bookings(span, project).await?);
        for share in &mut report.assignments {
            if let Some(id) = share.name.as_ref().and_then(|name| name.parse().ok()) {
                share.title = self.store.assignment_title(&id).await?;
            }
        }
        Ok(report)
    }
}
