//! The kinds of value in the `settings` table, with the stored name of each kind.

use std::collections::BTreeMap;

use kedalio_api::clock::ClockLog;
use kedalio_api::{
    Account, Forge, HostReport, HostSettings, PasskeyView, Preferences, Project, PublicUrl,
    Registry, Source,
};
use kedalio_core::metering::Price;
use kedalio_core::spending::SpendingCaps;
use kedalio_core::{Digest, Restrictions, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::vault::Sealed;

/// A kind of value that is kept by name.
pub(crate) trait Setting: Serialize + DeserializeOwned {
    const KIND: &str;
}

macro_rules! settings {
    ($($setting:ty => $kind:literal,)+) => {$(
        impl Setting for $setting {
            const KIND: &str = $kind;
        }
    )+};
}

settings! {
    ClockLog => "clock",
    FirstFolder => "own_host",
    FirstRun => "first_run",
    HostReport => "host",
    HostSettings => "host_settings",
    Price => "price",
    Project => "project",
    PublicUrl => "public_url",
    RemovedProject => "removed_project",
    Restrictions => "rules",
    SavedAccount => "account",
    SavedForge => "forge",
    SavedPasskey => "passkey",
    SavedSecrets => "project_secrets",
    SavedSource => "source",
    SealedKey => "push_key",
    SpendingCaps => "caps",
    StoredPreferences => "preferences",
}

/// Of the data folders that share a database, the one whose host is `local`.
#[derive(Serialize, Deserialize)]
pub(crate) struct FirstFolder(pub(crate) Digest);

/// Where the first report begins.
#[derive(Serialize, Deserialize)]
pub(crate) struct FirstRun(pub(crate) Timestamp);

#[derive(Serialize, Deserialize)]
pub(crate) struct RemovedProject(pub(crate) Project);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAccount {
    pub(crate) account: Account,
    pub(crate) key: Sealed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedForge {
    pub(crate) forge: Forge,
    pub(crate) token: Sealed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedPasskey {
    pub(crate) view: PasskeyView,
    pub(crate) credential: webauthn_rs::prelude::Passkey,
}

/// A project's secret variables and private registries, under the project's name.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedSecrets {
    pub(crate) variables: BTreeMap<String, Sealed>,
    pub(crate) registries: Vec<SavedRegistry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedRegistry {
    pub(crate) registry: Registry,
    pub(crate) token: Sealed,
}

/// A mailbox with its password or token, or a calendar with its address and password.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSource {
    pub(crate) view: Source,
    pub(crate) settings: SourceSettings,
    pub(crate) secret: Sealed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SourceSettings {
    Mailbox(kedalio_mail::Mailbox),
    Calendar(kedalio_calendar::Calendar),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SealedKey(pub(crate) Sealed);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredPreferences {
    #[serde(flatten)]
    pub(crate) preferences: Preferences,
    /// The release of the zone rules under which schedules were last planned.
    pub(crate) zone_rules: String,
}
