//! The places that notifications go to. A kind of channel is one variant here, and one module.

use kedalio_api::notifications::Entry;
use kedalio_api::{ChannelKind, ChannelView};
use serde::{Deserialize, Serialize};

use super::ntfy::Ntfy;
use super::push::Push;
use crate::store::StoredChannel;
use crate::{Caller, Error, Result, Service};

/// The title of a notification that is about no one project.
const PRODUCT: &str = "Kedalio";

/// A channel as it is stored, with its secrets sealed.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Channel {
    Ntfy(Ntfy),
    Push(Push),
}

/// What a channel shows to the owner.
pub(super) struct OutgoingMessage {
    pub(super) title: String,
    pub(super) body: String,
    /// The page of the app that a tap opens, as a whole address.
    pub(super) link: String,
    /// Whether an agent is waiting for the owner.
    pub(super) is_urgent: bool,
}

/// Why a channel did not take a notification: the cause and the remedy, with no secret.
pub(super) enum Undelivered {
    /// It may take it later.
    Later(String),
    /// It will never take this one, though it may take others.
    Rejected(String),
    /// It will never take any again.
    Gone(String),
}

impl From<Error> for Undelivered {
    fn from(error: Error) -> Self {
        Self::Later(error.to_string())
    }
}

impl Service {
    /// The channels that notifications go to.
    pub async fn channels(&self, caller: &Caller) -> Result<Vec<ChannelView>> {
        caller.owner()?;
        Ok(self.store().channels().await?.into_iter().map(view).collect())
    }

    /// Removes a channel, and the notifications that wait for it.
    pub async fn remove_channel(&self, caller: &Caller, id: &str) -> Result<ChannelView> {
        let removed = self.channel(caller, id).await?;
        self.store().remove_channel(id).await?;
        Ok(removed)
    }

    /// Sends a test notification at once, and fails with the cause if it is not taken.
    pub async fn test_channel(&self, caller: &Caller, id: &str) -> Result<ChannelView> {
        caller.owner()?;
        let (title, body) = (PRODUCT.to_owned(), self.words(None).await?.test());
        let link = self.public_url().await?.join("/");
        let test = OutgoingMessage { title, body, link, is_urgent: false };
        match self.send_on(&self.stored_channel(id).await?.channel, &test).await {
            Ok(()) => self.store().revive_channel(id).await?,
            Err(Undelivered::Later(problem) | Undelivered::Rejected(problem)) => {
                return Err(Error::Undelivered(problem));
            }
            Err(Undelivered::Gone(problem)) => {
                self.store().remove_channel(id).await?;
                return Err(Error::Undelivered(problem));
            }
        }
        self.channel(caller, id).await
    }

    pub(super) async fn channel(&self, caller: &Caller, id: &str) -> Result<ChannelView> {
        caller.owner()?;
        self.stored_channel(id).await.map(view)
    }

    pub(super) async fn send_on(
        &self,
        channel: &Channel,
        notification: &OutgoingMessage,
    ) -> std::result::Result<(), Undelivered> {
        match channel {
            Channel::Ntfy(ntfy) => ntfy.send(&self.0.vault, notification).await,
            Channel::Push(push) => self.send_push(push, notification).await,
        }
    }

    /// Worded when it is sent, so that it has the owner's present language and address.
    pub(super) async fn notification_of(&self, entry: &Entry) -> Result<OutgoingMessage> {
        Ok(OutgoingMessage {
            title: entry.project.clone().unwrap_or_else(|| PRODUCT.to_owned()),
            body: self.words(None).await?.news(&entry.news),
            link: self.public_url().await?.join(&entry.news.path()),
            is_urgent: entry.news.is_urgent(),
        })
    }

    async fn stored_channel(&self, id: &str) -> Result<StoredChannel> {
        let found = self.store().channels().await?.into_iter().find(|it| it.id == id);
        found.ok_or_else(|| {
            Error::NotFound(format!("there is no channel {id:?}; `kedalio notify` lists them"))
        })
    }
}

fn view(StoredChannel { id, channel, waiting, problem }: StoredChannel) -> ChannelView {
    let (kind, address) = match channel {
        Channel::Ntfy(ntfy) => (ChannelKind::Ntfy, ntfy.address()),
        Channel::Push(push) => (ChannelKind::Push, push.device),
    };
    ChannelView { id, kind, address, waiting, problem }
}
