//! `kedalio host`.

use std::io::{ErrorKind, Write};
use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use kedalio_api::{Secret, server_address};
use kedalio_host::{Host, HostConfig, HostError};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::secret;
use crate::daemon;
use crate::data::{DataFolder, DataOption};
use crate::log::LogOptions;
use crate::terminal::Text;

const MEMBERSHIP_FILE: &str = "host.json";
const TRY_AGAIN: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The server to join. Its token is asked for, or read from standard input, and both are kept
    /// for the next time
    #[arg(long, value_name = "URL", value_parser = server_address)]
    server: Option<String>,
    /// The most teams to work on at once. Their children never wait
    #[arg(long, value_name = "N", default_value = "4")]
    capacity: NonZeroU32,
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
    pub(super) fn of(folder: &DataFolder) -> anyhow::Result<Option<Self>> {
        let file = folder.path().join(MEMBERSHIP_FILE);
        let json = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            json => json.with_context(|| format!("{} cannot be read", file.display()))?,
        };
        // The parser's own words could quote the token.
        let membership = serde_json::from_slice::<Self>(&json).ok().with_context(|| {
            format!("{} is damaged; join again with `kedalio host --server URL`", file.display())
        })?;
        Ok(Some(Self { server: server_address(&membership.server)?, ..membership }))
    }

    /// A temporary file is its user's alone, and so is what it becomes.
    fn save(&self, folder: &Path) -> anyhow::Result<()> {
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        draft.as_file().sync_all()?;
        draft.persist(folder.join(MEMBERSHIP_FILE))?;
        Ok(())
    }
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { server, capacity, data, log } = arguments;
    let (folder, is_new) = (data.folder()?, server.is_some());
    let membership = match server {
        Some(server) => Membership { server, token: secret::read("host's token")? },
        None => Membership::of(&folder)?.context(
            "this machine has joined no server; get a token there with `kedalio hosts add NAME`, \
             and name the server here with --server",
        )?,
    };
    let Membership { server, token } = &membership;
    let connect = || {
        let config = HostConfig::from_env(server, token.expose().into(), folder.guest_folder());
        let config = config.hiding(folder.path()).guarding(&folder.path().join(MEMBERSHIP_FILE));
        Host::connect(config.with_capacity(Some(capacity.get())))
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
                if shutdown.run_until_cancelled(tokio::time::sleep(TRY_AGAIN)).await.is_none() {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            host => break host.map_err(explained)?,
        }
    };
    if is_new {
        membership.save(folder.path())?;
    }
    // It works whether or not anybody reads this.
    let _ = Text::new().line(format_args!("This host has joined {server}")).print();
    host.run(shutdown).await.map_err(explained)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn explained(error: HostError) -> anyhow::Error {
    match error {
        HostError::Server(error) if matches!(error.status(), Some(401 | 403)) => anyhow::anyhow!(
            "the server does not take this as a host's token, or has revoked it; get one there \
             with `kedalio hosts add NAME`, and join with `kedalio host --server URL`"
        ),
        error => error.into(),
    }
}
