//! Handing a run's mail to its agent, once each.
//!
//! Mail is marked as read only when the engine next shows a sign of life. A host that dies in
//! between repeats a letter, which is better than losing one.

use kedalio_api::MarkRead;
use kedalio_core::{InboxEntry, MessageBody};

use super::Agent;
use crate::error::HostError;

/// How far into its inbox a run has got.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    handed_over: u64,
    confirmed: u64,
}

/// What came of waiting for mail.
pub(super) enum Heard {
    News(String),
    /// Nothing yet.
    Silence,
    /// Nobody is left who could write.
    Nobody,
}

impl Agent {
    /// The mail that the agent has not seen, as text for its next step. Letters after the first
    /// that would take it past `room` bytes stay for the step after.
    pub(crate) async fn news(&self, room: usize) -> Result<Option<String>, HostError> {
        self.confirm_mail().await?;
        let mut mail = self.client.inbox(&self.id).await?;
        let mut length = 0;
        let overflow = mail.iter().position(|mail| {
            length += line_of(&mail.letter).len();
            length > room
        });
        mail.truncate(overflow.map_or(mail.len(), |position| position.max(1)));
        self.hand_over(mail).await
    }

    /// Waits a while for mail that is worth a model request. A warning alone is not.
    pub(super) async fn listen(&self) -> Result<Heard, HostError> {
        self.confirm_mail().await?;
        let waited = self.client.wait(&self.id).await?;
        if !waited.items.iter().any(|mail| mail.letter.is_news()) {
            return Ok(if waited.waiting { Heard::Silence } else { Heard::Nobody });
        }
        Ok(self.hand_over(waited.items).await?.map_or(Heard::Silence, Heard::News))
    }

    pub(super) async fn confirm_mail(&self) -> Result<(), HostError> {
        let mut cursor = self.cursor.lock().await;
        if cursor.confirmed < cursor.handed_over {
            self.client.mark_read(&self.id, &MarkRead { through: cursor.handed_over }).await?;
            cursor.confirmed = cursor.handed_over;
        }
        Ok(())
    }

    async fn hand_over(&self, mut mail: Vec<InboxEntry>) -> Result<Option<String>, HostError> {
        let mut cursor = self.cursor.lock().await;
        mail.retain(|mail| mail.number > cursor.handed_over);
        let Some(last) = mail.last() else { return Ok(None) };
        let mut text = "From your Kedalio inbox:".to_owned();
        for InboxEntry { letter, .. } in &mail {
            text += &line_of(letter);
            if let MessageBody::Result { run, .. } = letter
                && let Err(error) = self.tree().receive(run).await
            {
                text += &format!(" However, that branch could not be made here: {error}.");
            }
        }
        cursor.handed_over = last.number;
        Ok(Some(text))
    }
}

fn line_of(letter: &MessageBody) -> String {
    format!("\n- {letter}")
}
