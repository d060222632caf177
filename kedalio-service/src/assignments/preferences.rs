//! Changing the owner's preferences, and replanning schedules when the time zone changes.

use kedalio_api::{Preferences, PreferencesChange};
use kedalio_core::time::Zone;

use super::Assignments;
use crate::clock::now;
use crate::steps::{Attempt, save_assignment};
use crate::store::{StoredPreferences, Transaction};
use crate::{Caller, Result};

impl Assignments {
    /// Changes the owner's preferences. A new zone replans every schedule in the same commit.
    pub async fn change_preferences(
        &self,
        caller: &Caller,
        change: PreferencesChange,
    ) -> Result<Preferences> {
        caller.owner()?;
        self.save_preferences(change).await
    }

    pub(super) async fn save_preferences(&self, change: PreferencesChange) -> Result<Preferences> {
        self.catch_up_before(&change).await?;
        let mut transaction = self.store.begin().await?;
        let preferences = apply(&mut transaction, change).await?;
        transaction.commit().await?;
        Ok(preferences)
    }

    /// Records overdue firings in batches first, to keep them out of the transaction that replans.
    pub(super) async fn catch_up_before(&self, change: &PreferencesChange) -> Result<()> {
        let stored = self.store.preferences().await?;
        if change.zone.is_some()
            || stored.is_some_and(|stored| stored.zone_rules != Zone::rules_version())
        {
            for id in self.store.assignments_due(now()).await? {
                self.catch_up(&id).await?;
            }
        }
        Ok(())
    }
}

/// Stores the preferences, so that they no longer depend on a process's environment, and plans
/// schedules anew if their zone or its rules are other than they were.
pub(super) async fn apply(
    transaction: &mut Transaction,
    change: PreferencesChange,
) -> Result<Preferences> {
    let old = transaction.preferences().await?;
    let kept = old.as_ref().map_or_else(crate::machine_preferences, |old| old.preferences.clone());
    let zone_rules = Zone::rules_version().to_owned();
    let new = StoredPreferences { preferences: kept.changed(change), zone_rules };
    transaction.save_preferences(&new).await?;

    let zone = &new.preferences.zone;
    if old.is_some_and(|old| old.preferences.zone != *zone || old.zone_rules != new.zone_rules) {
        for id in transaction.open_assignment_ids().await? {
            let mut assignment = transaction.load_assignment(&id).await?;
            let events = assignment.set_zone(transaction.now, zone);
            save_assignment(transaction, &assignment, &events, Attempt::Now).await?;
        }
    }
    Ok(new.preferences)
}
