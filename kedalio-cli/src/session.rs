//! The owner's API session that commands use: with a remote server, or on a data folder with or
//! without a running one.

use std::fmt::Display;
use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};
use kedalio_api::{
    Client, ClientError, Fleet, HostReport, HostView, Items, OWN_HOST, Preferences, Problem,
    Project, PublicUrl, ServerView,
};
use kedalio_core::{DurationSpec, RunView, TeamId};
use kedalio_host::{Host, HostError};
use kedalio_service::Service;
use kedalio_text::Localizer;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::SecretString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use crate::checkout::Checkout;
use crate::data_folder::{DataFolder, ServerAddress};
use crate::installation::{Installation, RemoteServer};
use crate::server::{connect_own_host, serve_on_loopback};

/// The token of a command that was killed expires after this.
const TOKEN_LIFETIME: &str = "1h";
const TOKEN_RENEWAL: Duration = Duration::from_secs(20 * 60);

/// A connection to a server. On a folder with none running, this process serves the API itself.
#[derive(Debug)]
pub(crate) struct OwnerSession {
    /// None with a remote server.
    local: Option<FolderAccess>,
    server: Option<ServerAddress>,
    client: Client,
    /// The name of the host inside the server.
    pub(crate) own_host: String,
}

/// What a session has only where the data folder is.
#[derive(Debug)]
struct FolderAccess {
    folder: DataFolder,
    service: Service,
    token: SecretString,
    token_made: SystemTime,
    /// The address of this process's own API, once it was needed.
    own_api: OnceCell<String>,
    _user: File,
}

impl OwnerSession {
    /// Runs `work` as the installation's owner.
    pub(crate) async fn with<T>(
        installation: &Installation,
        work: impl AsyncFnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut session = match installation {
            Installation::Folder(folder) => Self::on_folder(folder).await?,
            Installation::Remote(server) => Self::on_remote(server),
        };
        let outcome = work(&mut session).await.map_err(|error| {
            let Some(ClientError::Refused(problem)) = error.downcast_ref() else { return error };
            match (problem, installation) {
                (Problem { status: 401, .. }, Installation::Remote(server)) => {
                    anyhow!(server.token_refusal())
                }
                (Problem { link: Some(_), .. }, _) if session.server.is_none() => {
                    anyhow!("{error}\nThat page opens once `kedalio serve` runs.")
                }
                _ => error,
            }
        });
        let Some(FolderAccess { service, token, .. }) = &session.local else { return outcome };
        let revoked = service.auth().revoke_token(token).await;
        outcome.and_then(|value| Ok(revoked.map(|()| value)?))
    }

    /// Its token is never on disk, and is revoked when the session ends.
    async fn on_folder(folder: &DataFolder) -> Result<Self> {
        let _user = folder.join_users()?;
        let (service, server) = (folder.service().await?, folder.server().await?);
        let own_host = service.hosts().own_host_name().await?;
        let (token, token_made) = (new_token(&service).await?, SystemTime::now());
        let (folder, own_api) = (folder.clone(), OnceCell::new());
        let local = FolderAccess { folder, service, token, token_made, own_api, _user };
        let client = local.client(server.as_ref()).await?;
        Ok(Self { local: Some(local), server, client, own_host })
    }

    fn on_remote(RemoteServer { url, client }: &RemoteServer) -> Self {
        let server = Some(ServerAddress { url: url.clone(), is_temporary: false });
        Self { local: None, server, client: client.clone(), own_host: OWN_HOST.to_owned() }
    }

    /// The data folder. None with a remote server.
    pub(crate) fn folder(&self) -> Option<&DataFolder> {
        self.local.as_ref().map(|local| &local.folder)
    }

    /// Whether the server may be on another machine, so that its paths mean nothing here.
    pub(crate) fn is_remote(&self) -> bool {
        self.local.is_none()
    }

    /// The server that was running at the last check. A remote one is taken to be running.
    pub(crate) fn server(&self) -> Option<&ServerAddress> {
        self.server.as_ref()
    }

    /// Where the owner opens the app.
    pub(crate) async fn public_url(&self) -> Result<PublicUrl> {
        match (self.server().and_then(ServerAddress::temporary_url), &self.local) {
            (Some(url), _) => Ok(url),
            (None, Some(local)) => Ok(local.service.settings().public_url().await?),
            (None, None) => Ok(self.client.get::<ServerView>("/server").await?.public_url),
        }
    }

    /// Looks for the folder's server again, which may have ended or moved.
    pub(crate) async fn reconnect(&mut self) -> Result<()> {
        if let Some(local) = &self.local {
            self.server = local.folder.server().await?;
            self.client = local.client(self.server.as_ref()).await?;
        }
        Ok(())
    }

    /// A client whose token is valid for the next few calls.
    pub(crate) async fn client(&mut self) -> Result<&Client> {
        if let Some(FolderAccess { service, token, token_made, .. }) = &mut self.local
            && !token_made.elapsed().is_ok_and(|age| age < TOKEN_RENEWAL)
        {
            let old = std::mem::replace(token, new_token(service).await?);
            *token_made = SystemTime::now();
            self.client = self.client.with_token(token.clone());
            service.auth().revoke_token(&old).await?;
        }
        Ok(&self.client)
    }

    /// A checkout's project. A remote server knows the checkout only by its `origin`.
    pub(crate) fn project_of<'a>(
        &self,
        checkout: &Checkout,
        projects: &'a [Project],
    ) -> Option<&'a Project> {
        let Some(server) = self.server().filter(|_| self.is_remote()) else {
            return checkout.project_among(projects);
        };
        let origin = checkout.origin();
        projects.iter().find(|project| origin.iter().any(|it| project.is_at(it, &server.url)))
    }

    /// The project in which a team starts from a checkout's HEAD, or None if one is to be added.
    /// It fails if a remote server cannot get that commit.
    pub(crate) fn project_to_start_in<'a>(
        &self,
        checkout: &Checkout,
        projects: &'a [Project],
    ) -> Result<Option<&'a Project>> {
        let project = self.project_of(checkout, projects);
        if self.is_remote() {
            let root = checkout.root.display();
            let Project { name, .. } = project.with_context(|| {
                format!(
                    "the server cannot read {root}, and has no project on its `origin`; add one \
                     with `kedalio project add NAME ADDRESS`, or name one with --project"
                )
            })?;
            ensure!(
                checkout.is_head_on_origin()?,
                "the server cannot get the HEAD of {root}, which is on no branch of `origin`; \
                 push it, or start from the base branch with --project {}",
                shlex::try_quote(name).unwrap_or_default()
            );
        }
        Ok(project)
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
        let Some(local) = &self.local else { return Ok(self.client.get("/fleet").await?) };
        let fleet = local.service.settings().fleet().await?;
        if self.server.is_some() {
            return Ok(fleet);
        }
        Ok(self.with_own_host_alone(fleet, Some(kedalio_host::probe().await)))
    }

    /// The folder's own host alone, as it last described itself. It starts no program.
    pub(crate) async fn last_own_fleet(&self) -> Result<Fleet> {
        let local = self.local.as_ref().context("a remote server has no host here")?;
        Ok(self.with_own_host_alone(local.service.settings().fleet().await?, None))
    }

    fn with_own_host_alone(&self, mut fleet: Fleet, report: Option<HostReport>) -> Fleet {
        let known = fleet.hosts.drain(..).find(|host| host.name == self.own_host);
        let (last, settings) = known.map(|host| (host.report, host.settings)).unwrap_or_default();
        let own = HostView::from_report(report.unwrap_or(last), settings);
        fleet.hosts.push(HostView { name: self.own_host.clone(), ..own });
        fleet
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
        if let Some(local) = &self.local
            && let Some(_lock) = local.folder.try_lock()?
            && let Some(_host_lock) = local.folder.try_host_lock()?
        {
            let url = local.api_url(None).await?;
            work(connect_own_host(&local.service, &local.folder, &url).await?).await?;
        }
        Ok(())
    }
}

impl FolderAccess {
    async fn client(&self, server: Option<&ServerAddress>) -> Result<Client> {
        Ok(Client::new(&self.api_url(server).await?, self.token.clone())?)
    }

    /// The API's address: the running server's, or else that of one started in this process.
    async fn api_url(&self, server: Option<&ServerAddress>) -> Result<String> {
        match server {
            Some(server) => Ok(server.url.clone()),
            None => {
                self.own_api.get_or_try_init(|| serve_on_loopback(&self.service)).await.cloned()
            }
        }
    }
}

/// A name, percent-encoded for a URL's path or query.
pub(crate) fn url_encode(name: &str) -> impl Display {
    utf8_percent_encode(name, NON_ALPHANUMERIC)
}

async fn new_token(service: &Service) -> Result<SecretString> {
    Ok(service.auth().create_owner_token(Some(TOKEN_LIFETIME.parse::<DurationSpec>()?)).await?)
}
