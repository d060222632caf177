//! The owner's preferences. They change at a desk, since the zone moves assignments.

use kedalio_api::Preferences;
use serde::{Deserialize, Serialize};

use super::settings::{read, write};
use super::{Desk, Setting, Store};
use crate::Result;

const NAME: &str = "owner";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredPreferences {
    #[serde(flatten)]
    pub(crate) preferences: Preferences,
    /// The release of the zone rules under which schedules were last planned.
    pub(crate) zone_rules: String,
}

impl Setting for StoredPreferences {
    const KIND: &str = "preferences";
}

impl Store {
    pub(crate) async fn preferences(&self) -> Result<Option<StoredPreferences>> {
        self.setting(NAME).await
    }
}

impl Desk {
    pub(crate) async fn preferences(&mut self) -> Result<Option<StoredPreferences>> {
        read(self.connection(), NAME).await
    }

    pub(crate) async fn save_preferences(&mut self, stored: &StoredPreferences) -> Result<()> {
        write(self.connection(), NAME, stored).await
    }
}
