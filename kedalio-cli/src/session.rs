//! The owner's API session that commands use, with or without a running server.

use std::fmt::Display;
use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, bail};
use kedalio_api::{Client, ClientError, Fleet, HostView, Items, Preferences, Problem, PublicUrl};
use kedalio_core::{DurationSpec, RunView, TeamId};
use kedalio_host::{Host, HostError};
use kedalio_service::Service;
use kedalio_text::Localizer;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::SecretString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use crate::data_folder::{DataFolder, ServerAddress};
use crate::server::{connect_own_host, serve_on_loopback};

/// The token of a command that was killed expires after this.
const TOKEN_LIFETIME: &str = "1h";
const TOKEN_RENEWAL: Duration = Duration::from_secs(20 * 60);

/// A connection to the folder's server. With none running, this process serves the API itself.
#[derive(Debug)]
pub(crate) struct OwnerSession {
    pub(crate) folder: DataFolder,
    service: Service,
    token: SecretString,
    token_made: SystemTime,
    server: Option<ServerAddress>,
    /// The address of this process's own API, once it was needed.
    own_api: OnceCell<String>,
    client: Client,
    /// The name of the host inside a server on this folder.
    pub(crate) own_host: String,
    _user: File,
}

impl OwnerSession {
    /// Runs `work` with a token that is never on disk, and is revoked afterwards.
    pub(crate) async fn with<T>(
        folder: &DataFolder,
        work: impl AsyncFnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let _user = folder.join_users()?;
        let (service, server) = (folder.service().await?, folder.server().await?);
        let own_api = OnceCell::new();
        let url = api_url(server.as_ref(), &service, &own_api).await?;
        let (token, token_made) = (new_token(&service).await?, SystemTime::now());
        let (client, folder) = (Client::new(&url, token.clone())?, folder.clone());
        let own_host = service.hosts().own_host_name().await?;
        let mut session =
            Self { folder, service, token, token_made, server, own_api, client, own_host, _user };

        let outcome = work(&mut session).await.map_err(|error| {
            match (error.downcast_ref(), &session.server) {
                (Some(ClientError::Refused(Problem { link: Some(_), .. })), None) => {
                    anyhow!("{error}\nThat page opens once `kedalio serve` runs.")
                }
                _ => error,
            }
        });
        let revoked = session.service.auth().revoke_token(&session.token).await;
        outcome.and_then(|value| Ok(revoked.map(|()| value)?))
    }

    /// The server that was running at the last check.
    pub(crate) fn server(&self) -> Option<&ServerAddress> {
        self.server.as_ref()
    }

    /// Where the owner opens the app.
    pub(crate) async fn public_url(&self) -> Result<PublicUrl> {
        match self.server().and_then(ServerAddress::temporary_url) {
            Some(url) => Ok(url),
            None => Ok(self.service.settings().public_url().await?),
        }
    }

    /// Looks for the server again, which may have ended or moved.
    pub(crate) async fn reconnect(&mut self) -> Result<()> {
        self.server = self.folder.server().await?;
        let url = api_url(self.server.as_ref(), &self.service, &self.own_api).await?;
        self.client = Client::new(&url, self.token.clone())?;
        Ok(())
    }

    /// A client whose token is valid for the next few calls.
    pub(crate) async fn client(&mut self) -> Result<&Client> {
        if !self.token_made.elapsed().is_ok_and(|age| age < TOKEN_RENEWAL) {
            let old = std::mem::replace(&mut self.token, new_token(&self.service).await?);
            self.token_made = SystemTime::now();
            self.client = self.client.with_token(self.token.clone());
            self.service.auth().revoke_token(&old).await?;
        }
        Ok(&self.client)
    }

    pub(crate) async fn get<T: DeserializeOwned>(&mut self, path: &str) -> Result<T> {
        Ok(self.client().await?.get(path).await?)
    }

    pub(crate) async fn list<T: DeserializeOwned>(&mut self, path: &str) -> Result<Vec<T>> {
        Ok(self.get::<Items<T>>(path).await?.items)
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &mut self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        Ok(self.client().await?.post(path, body).await?)
    }

    pub(crate) async fn delete<T: DeserializeOwned>(&mut self, path: &str) -> Result<T> {
        Ok(self.client().await?.delete(path).await?)
    }

    /// The owner's language and time zone.
    pub(crate) async fn localizer(&mut self) -> Result<Localizer> {
        let Preferences { language, zone, .. } = self.get("/preferences").await?;
        Ok(Localizer { language, zone })
    }

    /// The hosts and accounts. With no server, the only host is the one that would start here.
    pub(crate) async fn fleet(&self) -> Result<Fleet> {
        let mut fleet = self.service.settings().fleet().await?;
        if self.server.is_none() {
            let known = fleet.hosts.iter().find(|host| host.name == self.own_host);
            let settings = known.map(|host| host.settings.clone()).unwrap_or_default();
            let own = HostView::from_report(kedalio_host::probe().await, settings);
            fleet.hosts = vec![HostView { name: self.own_host.clone(), ..own }];
        }
        Ok(fleet)
    }

    /// Fails if no available host could continue the run.
    pub(crate) async fn check_continues(&self, run: &RunView) -> Result<()> {
        let host = run.host.as_deref();
        if let Some(host) = host.filter(|host| *host != self.own_host && self.server.is_none()) {
            bail!("its host {host} reaches only a running server; start that with `kedalio serve`");
        }
        Ok(self.fleet().await?.check_can_start(&run.engine_config(), host)?)
    }

    /// With no server, saves the work of the runs that are ending. It starts no agent.
    pub(crate) async fn save_ending_runs(&mut self) -> Result<()> {
        self.as_own_host(Host::release_ending_runs).await
    }

    /// With no server, tries to push what a team's ended runs have left. It starts no agent.
    pub(crate) async fn push_saved_work(&mut self, team: &TeamId) -> Result<()> {
        self.as_own_host(async |host| host.push_saved_work(team).await).await
    }

    async fn as_own_host(
        &mut self,
        work: impl AsyncFnOnce(Host) -> Result<(), HostError>,
    ) -> Result<()> {
        if let Some(_lock) = self.folder.try_lock()?
            && let Some(_host_lock) = self.folder.try_host_lock()?
        {
            let url = api_url(None, &self.service, &self.own_api).await?;
            work(connect_own_host(&self.service, &self.folder, &url).await?).await?;
        }
        Ok(())
    }
}

/// A name, percent-encoded for a URL's path or query.
pub(crate) fn url_encode(name: &str) -> impl Display {
    utf8_percent_encode(name, NON_ALPHANUMERIC)
}

async fn new_token(service: &Service) -> Result<SecretString> {
    Ok(service.auth().create_owner_token(Some(TOKEN_LIFETIME.parse::<DurationSpec>()?)).await?)
}

/// The API's address: the running server's, or else that of one started in this process.
async fn api_url(
    server: Option<&ServerAddress>,
    service: &Service,
    own_api: &OnceCell<String>,
) -> Result<String> {
    match server {
        Some(server) => Ok(server.url.clone()),
        None => own_api.get_or_try_init(|| serve_on_loopback(service)).await.cloned(),
    }
}
