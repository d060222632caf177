//! Listing, testing and sending on notification channels. Each kind of channel has its own module.

use kedalio_api::notifications::NotificationRecord;
use kedalio_api::{ChannelKind, ChannelView};
use kedalio_text::t;

use super::Notifications;
use crate::store::{Channel, StoredChannel};
use crate::{Caller, ChannelError, Error, NotFound, Result};

/// The title of a notification that is about no one project.
const PRODUCT: &str = "Kedalio";

/// What a channel shows to the owner.
pub(super) struct OutgoingMessage {
    pub(super) title: String,
    pub(super) body: String,
    /// The page of the app that a tap opens, as a whole address.
    pub(super) link: String,
    /// Whether an agent is waiting for the owner.
    pub(super) is_urgent: bool,
}

impl Notifications {
    /// The channels that notifications go to.
    pub async fn channels(&self, caller: &Caller) -> Result<Vec<ChannelView>> {
        caller.owner()?;
        Ok(self.store.channels().await?.into_iter().map(view).collect())
    }

    /// Removes a channel, and the notifications that wait for it.
    pub async fn remove_channel(&self, caller: &Caller, id: &str) -> Result<ChannelView> {
        let removed = self.channel(caller, id).await?;
        self.store.remove_channel(id).await?;
        Ok(removed)
    }

    /// Sends a test notification at once, and fails with the cause if it is not taken.
    pub async fn test_channel(&self, caller: &Caller, id: &str) -> Result<ChannelView> {
        caller.owner()?;
        let (title, body) =
            (PRODUCT.to_owned(), t!(self.settings.localizer(None).await?, "notification-test"));
        let link = self.settings.public_url().await?.join("/");
        let test = OutgoingMessage { title, body, link, is_urgent: false };
        if let Err(cause) = self.send_on(&self.stored_channel(id).await?.channel, &test).await {
            if is_channel_gone(&cause) {
                self.store.remove_channel(id).await?;
            } else {
                self.store.set_channel_problem(id, &cause.to_string()).await?;
            }
            return Err(Error::Undelivered { cause: Box::new(cause) });
        }
        self.store.reset_backoff(id).await?;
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
    ) -> Result<()> {
        match channel {
            Channel::Ntfy(ntfy) => ntfy.send(&self.vault, notification).await,
            Channel::WebPush(push) => self.send_web_push(push, notification).await,
        }
    }

    /// Worded when it is sent, so that it has the owner's present language and address.
    pub(super) async fn outgoing_message(
        &self,
        entry: &NotificationRecord,
    ) -> Result<OutgoingMessage> {
        Ok(OutgoingMessage {
            title: entry.project.clone().unwrap_or_else(|| PRODUCT.to_owned()),
            body: self.worded(&self.settings.localizer(None).await?, &entry.kind).await?,
            link: self.settings.public_url().await?.join(&entry.kind.path()),
            is_urgent: entry.kind.is_urgent(),
        })
    }

    async fn stored_channel(&self, id: &str) -> Result<StoredChannel> {
        let found = self.store.channels().await?.into_iter().find(|stored| stored.id == id);
        Ok(found.ok_or_else(|| NotFound::NoChannel { id: id.into() })?)
    }
}

fn view(StoredChannel { id, channel, waiting, problem }: StoredChannel) -> ChannelView {
    let (kind, address) = match channel {
        Channel::Ntfy(ntfy) => (ChannelKind::Ntfy, ntfy.topic.to_string()),
        Channel::WebPush(push) => (ChannelKind::WebPush, push.device),
    };
    ChannelView { id, kind, address, waiting, problem }
}

/// Whether the channel will never take any notification again.
pub(super) fn is_channel_gone(error: &Error) -> bool {
    matches!(error, Error::Channel(ChannelError::DeviceUnsubscribed { .. }))
}
