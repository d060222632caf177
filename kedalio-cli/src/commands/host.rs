//! `kedalio host`: runs agents on this machine for a server on another.

use std::io::{ErrorKind, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use kedalio_api::{Secret, server_address};
use kedalio_host::{Host, HostConfig, HostError};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::data_folder::{DataFolder, DataOption};
use crate::log::LogOptions;
use crate::terminal::print_line;
use crate::{daemon, secret};

const MEMBERSHIP_FILE: &str = "host.json";
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub(crate) struct HostArgs {
    /// The server to join. Its token is asked for, or read from standard input, and both are kept
    /// for the next time
    #[arg(long, value_name = "URL", value_parser = server_address)]
    server: Option<String>,
    /// The most teams to work on at once. Their child runs do not count
    #[arg(long, value_name = "N", default_value = "4")]
    capacity: NonZeroU32,
    /// Work as a cluster's job: take the token in this file, run its one team, and exit
    #[arg(long, value_name = "FILE", requires = "server", conflicts_with = "capacity")]
    job: Option<PathBuf>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    log: LogOptions,
}

/// The server that this folder's host has joined.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Membership {
    pub(super) server: String,
    pub(super) token: Secret,
}

impl Membership {
    pub(super) fn of(folder: &DataFolder) -> Result<Option<Self>> {
        let file = folder.path().join(MEMBERSHIP_FILE);
        let json = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            json => json.with_context(|| format!("{} cannot be read", file.display()))?,
        };
        // The parser's error is dropped, since it could quote the token.
        let membership = serde_json::from_slice::<Self>(&json).ok().with_context(|| {
            format!("{} is damaged; join again with `kedalio host --server URL`", file.display())
        })?;
        Ok(Some(Self { server: server_address(&membership.server)?, ..membership }))
    }

    /// Saves through a temporary file, which only its user can read, also after the rename.
    fn save(&self, folder: &Path) -> Result<()> {
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        draft.as_file().sync_all()?;
        draft.persist(folder.join(MEMBERSHIP_FILE))?;
        Ok(())
    }
}

pub(crate) async fn run(HostArgs { server, capacity, job, data, log }: HostArgs) -> Result<()> {
    let (folder, is_new) = (data.folder()?, server.is_some() && job.is_none());
    let membership = match (server, &job) {
        (Some(server), Some(file)) => Membership { server, token: read_job_token(file)? },
        (Some(server), None) => Membership { server, token: secret::read("host's token")? },
        (None, _) => Membership::of(&folder)?.context(
            "this machine has joined no server; get a token there with `kedalio hosts add NAME`, \
             and name the server here with --server",
        )?,
    };
    let Membership { server, token } = &membership;
    let connect = || {
        let config = HostConfig::from_env(server, token.expose().into(), folder.joined_folder())
            .with_hidden_path(folder.path())
            .with_transcripts_on_server();
        Host::connect(match &job {
            Some(file) => {
                config.with_hidden_path(file).with_guarded_path(file).with_end_when_idle()
            }
            None => config
                .with_guarded_path(&folder.path().join(MEMBERSHIP_FILE))
                .with_capacity(Some(capacity.get())),
        })
    };

    let shutdown = daemon::begin(log)?;
    let mut has_waited = false;
    let host = loop {
        match connect().await {
            // Only an address that has worked before is worth waiting for.
            Err(HostError::Server(error)) if error.is_transient() && !is_new => {
                if !std::mem::replace(&mut has_waited, true) {
                    tracing::warn!(%error, "waiting for the server");
                }
                if shutdown.run_until_cancelled(tokio::time::sleep(RETRY_INTERVAL)).await.is_none()
                {
                    return Ok(());
                }
            }
            host => break host.map_err(explain_token_error)?,
        }
    };
    if is_new {
        membership.save(folder.path())?;
    }
    // A closed standard output must not stop the host.
    let _ = print_line(format_args!("This host has joined {server}"));
    host.run(shutdown).await.map_err(explain_token_error)
}

fn read_job_token(file: &Path) -> Result<Secret> {
    // The name is not shown, since it may be the token itself.
    let text = std::fs::read_to_string(file).context("the file after --job cannot be read")?;
    Ok(Secret::try_from(text)?)
}

pub(super) fn explain_token_error(error: HostError) -> anyhow::Error {
    match error {
        HostError::Server(error) if matches!(error.status(), Some(401 | 403)) => anyhow::anyhow!(
            "the server does not take this as a host's token, or has revoked it; get one there \
             with `kedalio hosts add NAME`, and join with `kedalio host --server URL`"
        ),
        error => error.into(),
    }
}
