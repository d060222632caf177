//! The owner's time zone, language and hour of the morning report.

use std::env;

use kedalio_api::{Preferences, PreferencesChange};
use kedalio_core::time::Zone;

use crate::store::{Attempt, Desk, StoredPreferences};
use crate::{Caller, Result, Service, now};

impl Service {
    /// The owner's preferences.
    pub async fn preferences(&self, caller: &Caller) -> Result<Preferences> {
        caller.owner()?;
        self.owner_preferences().await
    }

    /// The same, for wording and dating what the server shows. They hold nothing secret.
    pub async fn owner_preferences(&self) -> Result<Preferences> {
        Ok(self.store().preferences().await?.map_or_else(machine_preferences, |it| it.preferences))
    }

    /// Changes them. A new zone moves every schedule in the same commit.
    pub async fn change_preferences(
        &self,
        caller: &Caller,
        change: PreferencesChange,
    ) -> Result<Preferences> {
        caller.owner()?;
        self.settle_preferences(change).await
    }

    pub(crate) async fn settle_preferences(
        &self,
        change: PreferencesChange,
    ) -> Result<Preferences> {
        self.catch_up_before(&change).await?;
        let mut desk = self.store().desk().await?;
        let preferences = settle(&mut desk, change).await?;
        desk.commit().await?;
        Ok(preferences)
    }

    /// Keeps a backlog out of the transaction in which [`settle`] plans schedules anew.
    pub(crate) async fn catch_up_before(&self, change: &PreferencesChange) -> Result<()> {
        let stored = self.store().preferences().await?;
        if change.zone.is_some() || stored.is_some_and(|it| it.zone_rules != Zone::rules_version())
        {
            for id in self.store().assignments_due(now()).await? {
                self.catch_up(&id).await?;
            }
        }
        Ok(())
    }
}

/// Stores the preferences, so that they no longer depend on a process's environment, and plans
/// schedules anew if their zone or its rules are other than they were.
pub(crate) async fn settle(desk: &mut Desk, change: PreferencesChange) -> Result<Preferences> {
    let old = desk.preferences().await?;
    let kept = old.as_ref().map_or_else(machine_preferences, |it| it.preferences.clone());
    let zone_rules = Zone::rules_version().to_owned();
    let new = StoredPreferences { preferences: kept.changed(change), zone_rules };
    desk.save_preferences(&new).await?;

    let zone = &new.preferences.zone;
    if old.is_some_and(|old| old.preferences.zone != *zone || old.zone_rules != new.zone_rules) {
        for id in desk.open_ids().await? {
            let mut assignment = desk.load(&id).await?;
            let events = assignment.rezone(desk.now, zone);
            desk.save(&assignment, &events, Attempt::Now).await?;
        }
    }
    Ok(new.preferences)
}

/// What the owner's preferences start as: the zone and the language of this machine.
pub fn machine_preferences() -> Preferences {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    // `TZ` can be a name, or the path of a zone's file, either one after a colon.
    let of_process = variable("TZ")
        .and_then(|value| value.trim_start_matches(':').rsplit("zoneinfo/").next()?.parse().ok());
    let zone = of_process.or_else(|| iana_time_zone::get_timezone().ok()?.parse().ok());
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable);
    let language = locale.and_then(|it| it.parse().ok());
    Preferences::new(zone.unwrap_or_else(Zone::utc), language.unwrap_or_default())
}
