//! Which installation a command manages: a data folder, or a server that is reached over HTTP.

use std::env;

use anyhow::{Context, Result, bail};
use kedalio_api::{Client, Secret, server_address};

use crate::data_folder::{DataFolder, DataOption};

const SERVER: &str = "KEDALIO_SERVER";
const TOKEN: &str = "KEDALIO_TOKEN";

#[derive(Debug)]
pub(crate) enum Installation {
    Folder(DataFolder),
    Remote(RemoteServer),
}

/// The server that the environment names. Its data folder is out of reach.
#[derive(Debug)]
pub(crate) struct RemoteServer {
    pub(crate) url: String,
    pub(crate) client: Client,
}

impl DataOption {
    /// The server that the environment names, or else the data folder, which is created if missing.
    pub(crate) fn installation(&self) -> Result<Installation> {
        match self.remote_server()? {
            Some(server) => Ok(Installation::Remote(server)),
            None => self.folder().map(Installation::Folder),
        }
    }

    /// The server that the environment names, unless `--data` names a folder.
    pub(crate) fn remote_server(&self) -> Result<Option<RemoteServer>> {
        if self.is_given() {
            return Ok(None);
        }
        let (url, token) = match (variable(SERVER), variable(TOKEN)) {
            (None, None) => return Ok(None),
            (Some(url), Some(token)) => (url, token),
            (Some(_), None) => bail!(
                "{SERVER} is set, and {TOKEN} is not; get a token on the server with \
                 `kedalio token create`, or unset {SERVER} to use the data folder"
            ),
            (None, Some(_)) => bail!(
                "{TOKEN} is set, and {SERVER} is not; set that to the server's address, or unset \
                 {TOKEN} to use the data folder"
            ),
        };
        let url = server_address(&url).context(SERVER)?;
        let token = Secret::try_from(token).context(TOKEN)?;
        Ok(Some(RemoteServer { client: Client::new(&url, token.expose().into())?, url }))
    }

    /// Refuses a `command` that only a data folder can serve, when a server is what is meant.
    /// It would otherwise succeed, on an installation that the owner did not have in mind.
    pub(crate) fn refuse_remote(&self, command: &str) -> Result<()> {
        if !self.is_given() && variable(SERVER).is_some() {
            bail!(
                "`kedalio {command}` works only on a data folder, and {SERVER} is set; run it on \
                 the server's machine, with --data or without {SERVER}"
            );
        }
        Ok(())
    }
}

impl RemoteServer {
    /// What to say when the server knows no such token.
    pub(crate) fn token_refusal(&self) -> String {
        format!(
            "{} does not take {TOKEN} as an owner's token, or has revoked it; get one there with \
             `kedalio token create`",
            self.url
        )
    }
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}
