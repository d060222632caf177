//! How a command reaches a data folder, as its owner.

use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::{anyhow, bail};
use kedalio_api::{Client, ClientError, Fleet, HostView, Items, PublicUrl};
use kedalio_core::{DurationSpec, RunView};
use kedalio_server::Readiness;
use kedalio_service::Service;
use secrecy::SecretString;
use serde::de::DeserializeOwned;

use crate::data::{Address, DataFolder};
use crate::server::{ANY_LOOPBACK_PORT, listen, own_host, serve_api};

/// The token of a command that was killed lapses after this.
const TOKEN_LIFETIME: &str = "1h";
const TOKEN_RENEWAL: Duration = Duration::from_secs(20 * 60);

/// The folder's running server, or with none the same API over the stored data, with no host.
#[derive(Debug)]
pub(crate) struct Link {
    folder: DataFolder,
    service: Service,
    token: SecretString,
    token_made: SystemTime,
    server: Option<Address>,
    /// The address of this process's own API, once it was needed.
    own_api: Option<String>,
    client: Client,
    own_host: String,
    _user: File,
}

impl Link {
    /// Runs `work` with a token that is never on disk, and is revoked afterwards.
    pub(crate) async fn with<T>(
        folder: &DataFolder,
        work: impl AsyncFnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let _user = folder.join_users()?;
        let (service, server, mut own_api) =
            (folder.service().await?, folder.server().await?, None);
        let url = api_of(server.as_ref(), &service, &mut own_api).await?;
        let (token, token_made) = (new_token(&service).await?, SystemTime::now());
        let (client, folder) = (Client::new(&url, token.clone())?, folder.clone());
        let own_host = service.own_host_name().await?;
        let mut link =
            Self { folder, service, token, token_made, server, own_api, client, own_host, _user };

        let outcome = work(&mut link).await.map_err(|error| match error.downcast_ref() {
            Some(ClientError::Refused(it)) if it.link.is_some() && link.server.is_none() => {
                anyhow!("{error}\nThat page opens once `kedalio serve` runs.")
            }
            _ => error,
        });
        let revoked = link.service.revoke_token(&link.token).await;
        outcome.and_then(|value| Ok(revoked.map(|()| value)?))
    }

    pub(crate) fn folder(&self) -> &DataFolder {
        &self.folder
    }

    /// The name of the host inside a server on this folder.
    pub(crate) fn own_host(&self) -> &str {
        &self.own_host
    }

    /// The server that was running at the last look.
    pub(crate) fn server(&self) -> Option<&Address> {
        self.server.as_ref()
    }

    /// Where the owner opens the app.
    pub(crate) async fn public_url(&self) -> anyhow::Result<PublicUrl> {
        match self.server().and_then(Address::temporary_url) {
            Some(url) => Ok(url),
            None => Ok(self.service.public_url().await?),
        }
    }

    /// Looks for the server again, which may have ended or moved.
    pub(crate) async fn reconnect(&mut self) -> anyhow::Result<()> {
        self.server = self.folder.server().await?;
        let url = api_of(self.server.as_ref(), &self.service, &mut self.own_api).await?;
        self.client = Client::new(&url, self.token.clone())?;
        Ok(())
    }

    /// A client that is good for the next few calls.
    pub(crate) async fn client(&mut self) -> anyhow::Result<&Client> {
        if !self.token_made.elapsed().is_ok_and(|age| age < TOKEN_RENEWAL) {
            let old = std::mem::replace(&mut self.token, new_token(&self.service).await?);
            self.token_made = SystemTime::now();
            self.client = self.client.with_token(self.token.clone());
            self.service.revoke_token(&old).await?;
        }
        Ok(&self.client)
    }

    pub(crate) async fn get<T: DeserializeOwned>(&mut self, path: &str) -> anyhow::Result<T> {
        Ok(self.client().await?.get(path).await?)
    }

    pub(crate) async fn list<T: DeserializeOwned>(&mut self, path: &str) -> anyhow::Result<Vec<T>> {
        Ok(self.get::<Items<T>>(path).await?.items)
    }

    /// With no server running, its own host is the one that this environment would make.
    pub(crate) async fn fleet(&self) -> anyhow::Result<Fleet> {
        let mut fleet = self.service.fleet().await?;
        if self.server.is_none() {
            let known = fleet.hosts.iter().find(|host| host.name == self.own_host);
            let settings = known.map(|host| host.settings.clone()).unwrap_or_default();
            let own = HostView::surveyed(kedalio_host::survey().await, settings);
            fleet.hosts = vec![HostView { name: self.own_host.clone(), ..own }];
        }
        Ok(fleet)
    }

    /// Refuses a run that could not go on with the hosts that there are.
    pub(crate) async fn check_continues(&self, run: &RunView) -> anyhow::Result<()> {
        let host = run.host.as_deref();
        if let Some(host) = host.filter(|host| *host != self.own_host && self.server.is_none()) {
            bail!("its host {host} reaches only a running server; start that with `kedalio serve`");
        }
        Ok(self.fleet().await?.check_starts(&run.seat(), host)?)
    }

    /// With no server, saves the work of the runs that are ending. It starts no agent.
    pub(crate) async fn wind_up_alone(&mut self) -> anyhow::Result<()> {
        if let Some(_lock) = self.folder.try_lock()?
            && let Some(_host_lock) = self.folder.try_host_lock()?
        {
            let url = api_of(None, &self.service, &mut self.own_api).await?;
            own_host(&self.service, &self.folder, &url).await?.wind_up().await?;
        }
        Ok(())
    }
}

async fn new_token(service: &Service) -> anyhow::Result<SecretString> {
    Ok(service.create_owner_token(Some(TOKEN_LIFETIME.parse::<DurationSpec>()?)).await?)
}

async fn api_of(
    server: Option<&Address>,
    service: &Service,
    own_api: &mut Option<String>,
) -> anyhow::Result<String> {
    if let Some(url) = server.map(|it| &it.url).or(own_api.as_ref()) {
        return Ok(url.clone());
    }
    let router =
        kedalio_server::router(service.clone(), Readiness::default(), kedalio_web::router(service));
    let url = serve_api(listen(ANY_LOOPBACK_PORT).await?, router)?;
    Ok(own_api.insert(url).clone())
}
