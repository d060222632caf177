//! The authenticated caller of an operation, and the checks of its authority.

use hmac::{Hmac, KeyInit, Mac};
use kedalio_api::cluster::CLUSTER_HOST;
use kedalio_api::pending_changes::ChangeSource;
use kedalio_core::{Actor, RunId, TeamId};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;

use crate::random::{hash, random_secret};
use crate::store::Role;
use crate::{Forbidden, Result};

/// Someone whose token or session has been checked.
#[derive(Clone, Debug)]
pub struct Caller {
    role: Role,
    token: SecretString,
    /// Whether `token` is a browser's session.
    is_signed_in: bool,
    confirmation: Option<Confirmation>,
    source: ChangeSource,
}

impl Caller {
    pub(crate) fn signed_in(session: SecretString) -> Self {
        Self { is_signed_in: true, ..Self::new(Role::Owner, session) }
    }

    /// The owner, as a chat speaks for them.
    pub(crate) fn in_chat() -> Self {
        Self { source: ChangeSource::Connector, ..Self::new(Role::Owner, random_secret()) }
    }

    pub(crate) fn new(role: Role, token: SecretString) -> Self {
        Self { role, token, is_signed_in: false, confirmation: None, source: ChangeSource::Owner }
    }

    /// The token, or the secret of the session.
    pub(crate) fn credential(&self) -> SecretString {
        self.token.clone()
    }

    /// The hash of the caller's session, for what only the owner in person may do.
    pub(crate) fn session(&self) -> Result<String> {
        if self.is_signed_in { Ok(hash(&self.token)) } else { Err(Forbidden::SessionOnly.into()) }
    }

    /// The same caller, about to make a pending change that the owner has confirmed.
    pub(crate) fn confirming(&self, confirmation: Confirmation) -> Self {
        Self { confirmation: Some(confirmation), ..self.clone() }
    }

    pub(crate) fn confirmation(&self) -> Option<&Confirmation> {
        self.confirmation.as_ref()
    }

    /// Where the caller's changes count as coming from.
    pub(crate) fn source(&self) -> ChangeSource {
        self.source
    }

    pub(crate) fn owner(&self) -> Result<()> {
        match self.role {
            Role::Owner => Ok(()),
            _ => Err(Forbidden::OwnerTokenOnly.into()),
        }
    }

    /// Bytes that only the holder of the caller's token can make again.
    pub(crate) fn derive(&self, purpose: &str) -> Vec<u8> {
        let key = self.token.expose_secret().as_bytes();
        let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        mac.chain_update(purpose).finalize().into_bytes().to_vec()
    }

    /// The calling host's name, for a call about no run. Any other takes [`Self::host_for`].
    pub(crate) fn host(&self) -> Result<&str> {
        match &self.role {
            Role::Host(name) => Ok(name),
            Role::Job { .. } => Ok(CLUSTER_HOST),
            _ => Err(Forbidden::HostTokenOnly.into()),
        }
    }

    /// The calling host's name, unless it is the job of another team than this run's.
    pub(crate) fn host_for(&self, run: &RunId) -> Result<&str> {
        match self.job() {
            Some((_, team)) if team != run.team() => Err(Forbidden::JobHasOneTeam.into()),
            _ => self.host(),
        }
    }

    /// The calling job's name and team.
    pub(crate) fn job(&self) -> Option<(&str, &TeamId)> {
        if let Role::Job { name, team } = &self.role { Some((name, team)) } else { None }
    }

    pub(crate) fn actor(&self) -> Result<Actor> {
        match &self.role {
            Role::Owner => Ok(Actor::Owner),
            Role::Run(run) => Ok(Actor::Run(run.clone())),
            Role::Host(_) | Role::Job { .. } => Err(Forbidden::HostNeedsRunToken.into()),
        }
    }
}

/// The owner's confirmation of one pending change, which a caller carries through its operation.
#[derive(Clone, Debug)]
pub(crate) struct Confirmation {
    pub(crate) id: String,
    /// The name of the passkey that signed, unless there was none to sign with.
    pub(crate) passkey: Option<String>,
}
