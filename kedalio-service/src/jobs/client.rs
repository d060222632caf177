//! Sends calls to a cluster's API.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kedalio_api::cluster::{Cluster, ClusterApi, ClusterCall};
use kedalio_api::{Secret, http, parse_web_url};
use kedalio_core::truncate;
use reqwest::{Certificate, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::error::file_error;
use crate::{Error, FileError, InvalidInput, Result};

/// Two calls create a job, and both must end before other servers take it for one that has failed.
const TIMEOUT: Duration = Duration::from_secs(10);
const QUOTED_CHARS_MAX: usize = 500;

/// A cluster that a server starts jobs on.
pub struct ClusterClient {
    api: Box<dyn ClusterApi>,
    http: reqwest::Client,
    url: String,
    token_file: Option<PathBuf>,
    pub(super) jobs_max: u32,
}

impl ClusterClient {
    /// Reads a cluster's settings. The files that they name are found from their own folder.
    pub fn open(file: &Path) -> Result<Self> {
        let cluster = Cluster::parse(&read(file)?).map_err(|error| invalid(file, error.into()))?;
        let beside = |other: &PathBuf| file.with_file_name("").join(other);
        let url = parse_web_url(&cluster.url).ok_or_else(|| failed("it has no address"))?;
        let mut builder = http::client_builder(http::is_this_machine(&url)).timeout(TIMEOUT);
        if let Some(file) = cluster.ca_file.as_ref().map(beside) {
            let found = Certificate::from_pem_bundle(read(&file)?.as_bytes()).ok();
            let found = found.filter(|certificates| !certificates.is_empty());
            let damaged = || invalid(&file, InvalidInput::BadCertificates.into());
            builder = builder.tls_certs_only(found.ok_or_else(damaged)?);
        }
        let client = Self {
            api: cluster.api(),
            http: builder.build().map_err(|error| failed(http::root_cause(&error)))?,
            token_file: cluster.token_file.as_ref().map(beside),
            jobs_max: cluster.jobs_max.get(),
            url: cluster.url,
        };
        client.token().map(|_| client)
    }

    /// The names of the jobs that run, or wait to run.
    pub(super) async fn active_jobs(&self) -> Result<BTreeSet<String>> {
        let list = self.send(self.api.list(), true).await?;
        self.api.active_jobs(&list).ok_or_else(|| failed("its answer is no list of jobs"))
    }

    pub(super) async fn start(&self, name: &str, token: &SecretString) -> Result<()> {
        let created = self.send(self.api.create(name), true).await?;
        // A refusal of this call could quote the token.
        let given = self.send(self.api.give_token(name, &created, token.expose_secret()), false);
        let given = given.await.map(drop);
        if given.is_err() {
            // It can never join. If this fails too, it is stopped later for its silence.
            let _ = self.stop(name).await;
        }
        given
    }

    pub(super) async fn stop(&self, name: &str) -> Result<()> {
        self.send(self.api.stop(name), true).await.map(drop)
    }

    pub(super) async fn delete_token(&self, name: &str) -> Result<()> {
        let Some(call) = self.api.delete_token(name) else { return Ok(()) };
        self.send(call, true).await.map(drop)
    }

    /// Read for each call, since Kubernetes replaces it every hour.
    fn token(&self) -> Result<Option<Secret>> {
        let of = |file| Secret::try_from(read(file)?).map_err(|error| invalid(file, error.into()));
        self.token_file.as_deref().map(of).transpose()
    }

    async fn send(&self, call: ClusterCall, may_quote: bool) -> Result<Value> {
        let url = |path: &str| format!("{}{path}", self.url);
        let (mut request, path) = match &call {
            ClusterCall::Get(path) => (self.http.get(url(path)), path),
            ClusterCall::Post(path, body) => (self.http.post(url(path)).json(body), path),
            ClusterCall::Delete(path) => (self.http.delete(url(path)), path),
        };
        if let Some(token) = self.token()? {
            request = request.bearer_auth(token.expose());
        }
        let unreached = |error| failed(format!("{}: {}", self.url, http::root_cause(&error)));
        let response = request.send().await.map_err(unreached)?;
        let (status, text) = (response.status(), response.text().await.map_err(unreached)?);
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        let is_gone = status == StatusCode::NOT_FOUND && matches!(call, ClusterCall::Delete(_));
        if status.is_success() || is_gone {
            return Ok(answer);
        }
        let said = if may_quote { answer["message"].as_str().unwrap_or(&text) } else { "" };
        let said = truncate(said, QUOTED_CHARS_MAX);
        Err(failed(format!("{} answered {status}. {said}", url(path)).trim_end()))
    }
}

impl fmt::Debug for ClusterClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ClusterClient").field(&self.url).finish()
    }
}

fn read(file: &Path) -> Result<String> {
    std::fs::read_to_string(file).map_err(file_error(file))
}

fn invalid(file: &Path, error: Error) -> Error {
    FileError::FileInvalid { file: file.display().to_string(), error: error.into() }.into()
}

fn failed(cause: impl ToString) -> Error {
    Error::ClusterFailed { cause: cause.to_string() }
}
