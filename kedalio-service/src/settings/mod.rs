//! Reads of the saved settings that many parts need: projects, rules, hosts, accounts and prices.
//!
//! Changing a setting is the work of the part that owns it.

mod public_url;

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kedalio_api::{
    Account, ApiRefusal, Fleet, HostReport, HostSettings, HostView, Preferences, Presence, Project,
    PublicUrl,
};
use kedalio_core::metering::Price;
use kedalio_core::time::{Language, Zone};
use kedalio_core::{EngineConfig, Governance, HostRun, Refusal, Restrictions};
use kedalio_text::Localizer;
use parking_lot::Mutex;

pub use self::public_url::DEFAULT_PORT;
use crate::clock::now;
use crate::store::{RemovedProject, SavedAccount, Store};
use crate::{Caller, NotFound, Result};

/// The name of the setting that has the owner's rules, which apply to all teams.
pub(crate) const OWNER_RULES: &str = "owner";

/// Every model call needs its price. These hold for one revision of the settings and one minute.
type KnownPrices = ((i64, i64), HashMap<String, Price>);

part! {
    /// The saved settings, for reading, and the public address.
    pub struct Settings {
        store: Arc<Store>;
        temporary_url: OnceLock<PublicUrl>,
        user_folder: OnceLock<PathBuf>,
        prices: Mutex<KnownPrices>,
    }
}

impl Settings {
    /// Names the owner's folder of Claude Code, whose settings file then restricts new teams.
    pub fn set_user_folder(&self, folder: PathBuf) {
        self.user_folder.get_or_init(|| folder);
    }

    pub(crate) fn user_folder(&self) -> Option<&Path> {
        self.user_folder.get().map(PathBuf::as_path)
    }

    /// The owner's preferences.
    pub async fn preferences(&self, caller: &Caller) -> Result<Preferences> {
        caller.owner()?;
        self.owner_preferences().await
    }

    /// The owner's preferences with no caller, for wording and dating pages. They hold no secret.
    pub async fn owner_preferences(&self) -> Result<Preferences> {
        let stored = self.store.preferences().await?;
        Ok(stored.map_or_else(machine_preferences, |stored| stored.preferences))
    }

    pub(crate) async fn project(&self, name: &str) -> Result<Project> {
        self.store.setting(name).await?.ok_or_else(|| NotFound::project(name))
    }

    pub(crate) async fn rules(&self) -> Result<Restrictions> {
        Ok(self.store.setting(OWNER_RULES).await?.unwrap_or_default())
    }

    /// The rules and limits that govern a project's teams, or teams with no project.
    pub(crate) async fn governance(
        &self,
        project: Option<&str>,
        host: Option<&str>,
    ) -> Result<Governance> {
        let owner_rules = self.rules().await?;
        let Some(name) = project else {
            return Ok(Governance { restrictions: vec![owner_rules], ..Governance::default() });
        };
        let project = self.project_of_team(name).await?;
        Ok(self.fleet_for(&project, host).await?.governance(&project, owner_rules, host))
    }

    /// The project that a team names, or what it was when it was removed.
    pub(crate) async fn project_of_team(&self, name: &str) -> Result<Project> {
        if let Some(project) = self.store.setting(name).await? {
            return Ok(project);
        }
        let removed: Option<RemovedProject> = self.store.setting(name).await?;
        removed.map(|removed| removed.0).ok_or_else(|| NotFound::project(name))
    }

    /// All hosts, and the vault's accounts.
    pub async fn fleet(&self) -> Result<Fleet> {
        self.fleet_with(self.store.runs_by_host().await?).await
    }

    /// As much of the fleet as says what a project's team can run, on `host` or on any. It does not
    /// say which hosts have room.
    pub(crate) async fn fleet_for(&self, project: &Project, host: Option<&str>) -> Result<Fleet> {
        // Accounts that the project lists may be those of any host.
        let Some(host) = host.filter(|_| project.accounts.is_empty()) else {
            return self.fleet_with(Vec::new()).await;
        };
        let hosts = Vec::from_iter(self.find_host(host).await?);
        Ok(Fleet { hosts, vault: self.vault_accounts().await? })
    }

    async fn fleet_with(&self, hosted: Vec<(String, HostRun)>) -> Result<Fleet> {
        let mut settings = HashMap::<_, HostSettings>::from_iter(self.store.settings().await?);
        let mut reports = HashMap::<_, HostReport>::from_iter(self.store.settings().await?);
        let mut runs = HashMap::<_, Vec<_>>::new();
        for (host, run) in hosted {
            runs.entry(host).or_default().push(run);
        }
        let view = |(name, presence): (String, _)| {
            let known = (settings.remove(&name), reports.remove(&name));
            let runs = runs.remove(&name).unwrap_or_default();
            host_view(name, presence, known, &runs)
        };
        let hosts = self.store.hosts().await?.into_iter().map(view).collect();
        Ok(Fleet { hosts, vault: self.vault_accounts().await? })
    }

    pub(crate) async fn host(&self, name: &str) -> Result<HostView> {
        let unknown = || ApiRefusal::UnknownHost { name: name.into() }.into();
        self.find_host(name).await?.ok_or_else(unknown)
    }

    async fn find_host(&self, name: &str) -> Result<Option<HostView>> {
        let Some(presence) = self.store.host(name).await? else { return Ok(None) };
        let known = (self.store.setting(name).await?, self.store.setting(name).await?);
        Ok(Some(host_view(name.to_owned(), presence, known, &self.store.runs_of_host(name).await?)))
    }

    pub(crate) async fn host_settings(&self, name: &str) -> Result<HostSettings> {
        Ok(self.store.setting(name).await?.unwrap_or_default())
    }

    /// The accounts in the vault, without their keys.
    pub async fn vault_accounts(&self) -> Result<Vec<Account>> {
        let saved = self.store.all_settings::<SavedAccount>().await?;
        Ok(saved.into_iter().map(|saved| saved.account).collect())
    }

    /// Adds to `governance` the cost of a first call on each of its engine configs, and on `lead`.
    pub(crate) async fn price_first_calls(
        &self,
        mut governance: Governance,
        lead: &EngineConfig,
    ) -> Result<Governance> {
        let configs = governance.engine_configs.clone();
        for config in configs.iter().chain([lead]).filter(|config| config.engine.is_hosted()) {
            if let Some(price) = self.find_price(config.priced_model()).await? {
                governance.price_first_call(config, &price);
            }
        }
        Ok(governance)
    }

    pub(crate) async fn price(&self, model: &str) -> Result<Price> {
        let unknown = || Refusal::UnknownPrice { model: Price::name_of(model).to_owned() }.into();
        self.find_price(model).await?.ok_or_else(unknown)
    }

    async fn find_price(&self, model: &str) -> Result<Option<Price>> {
        let model = Price::name_of(model);
        let now = now();
        let when = (self.store.revision(), now.timestamp() / 60);
        if let (known, prices) = &*self.prices.lock()
            && let Some(price) = prices.get(model).filter(|_| *known == when)
        {
            return Ok(Some(price.clone()));
        }
        let price =
            self.store.setting(model).await?.or_else(|| kedalio_meter::list_price(model, now));
        let (known, prices) = &mut *self.prices.lock();
        if std::mem::replace(known, when) != when {
            prices.clear();
        }
        prices.extend(price.clone().map(|price| (model.to_owned(), price)));
        Ok(price)
    }

    pub(crate) async fn projects(&self) -> Result<Vec<Project>> {
        self.store.all_settings().await
    }

    /// Writes for the owner, in `language` or else in their own.
    pub(crate) async fn localizer(&self, language: Option<Language>) -> Result<Localizer> {
        let preferences = self.owner_preferences().await?;
        Ok(Localizer { language: language.unwrap_or(preferences.language), zone: preferences.zone })
    }
}

/// What the owner's preferences start as: the zone and the language of this machine.
pub fn machine_preferences() -> Preferences {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    // `TZ` can be a name, or the path of a zone's file, either one after a colon.
    let of_process = variable("TZ")
        .and_then(|value| value.trim_start_matches(':').rsplit("zoneinfo/").next()?.parse().ok());
    let zone = of_process.or_else(|| iana_time_zone::get_timezone().ok()?.parse().ok());
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable);
    let language = locale.and_then(|locale| locale.parse().ok());
    Preferences::new(zone.unwrap_or_else(Zone::utc), language.unwrap_or_default())
}

fn host_view(
    name: String,
    presence: Presence,
    (settings, report): (Option<HostSettings>, Option<HostReport>),
    runs: &[HostRun],
) -> HostView {
    let settings = settings.unwrap_or_default();
    HostView {
        report: report.unwrap_or_default(),
        is_online: presence.is_online(&settings, now()),
        heard_at: presence.heard_at,
        teams: HostRun::active_teams(runs).len() as u32,
        settings,
        name,
    }
}
