//! Delivers a run's messages to its agent, once each.
//!
//! A message is marked as read only when the engine next shows a sign of life. A host that dies in
//! between delivers it again, which is better than losing it.

use kedalio_api::conversation::StepContent;
use kedalio_api::{Client, MarkRead};
use kedalio_core::{InboxEntry, MessageBody};
use tokio::sync::Mutex;

use crate::error::Result;
use crate::git::WorkTree;
use crate::recorder::Recorder;

#[derive(Debug)]
pub(super) struct Inbox {
    client: Client,
    /// A child's result comes with its branch, which is created here.
    tree: WorkTree,
    recorder: Recorder,
    cursor: Mutex<Cursor>,
}

/// The numbers of the last message given to the agent, and of the last marked as read.
#[derive(Debug, Default)]
struct Cursor {
    delivered: u64,
    confirmed: u64,
}

/// The result of one long poll for messages.
pub(super) enum Polled {
    Messages(String),
    TimedOut,
    /// No run is left that could send one.
    NoSenders,
}

impl Inbox {
    pub(super) fn new(client: Client, tree: WorkTree, recorder: Recorder) -> Self {
        Self { client, tree, recorder, cursor: Mutex::default() }
    }

    /// See [`RunHandle::take_messages`](crate::driver::RunHandle::take_messages).
    pub(super) async fn take(&self, bytes_max: usize) -> Result<Option<String>> {
        self.confirm().await?;
        let mut entries = self.client.inbox(&self.tree.run).await?;
        let mut length = 0;
        let overflow = entries.iter().position(|entry| {
            length += line_of(&entry.body).len();
            length > bytes_max
        });
        entries.truncate(overflow.map_or(entries.len(), |position| position.max(1)));
        self.deliver(entries).await
    }

    /// The unread messages, if one of them is worth a model request.
    pub(super) async fn take_waking(&self) -> Result<Option<String>> {
        self.confirm().await?;
        let entries = self.client.inbox(&self.tree.run).await?;
        if entries.iter().any(|entry| entry.body.wakes_run()) {
            self.deliver(entries).await
        } else {
            Ok(None)
        }
    }

    /// Waits a while for a message that is worth a model request. A warning alone is not.
    pub(super) async fn poll(&self) -> Result<Polled> {
        self.confirm().await?;
        let waited = self.client.wait(&self.tree.run).await?;
        if !waited.items.iter().any(|entry| entry.body.wakes_run()) {
            return Ok(if waited.waiting { Polled::TimedOut } else { Polled::NoSenders });
        }
        Ok(self.deliver(waited.items).await?.map_or(Polled::TimedOut, Polled::Messages))
    }

    /// Marks the messages that were delivered as read.
    pub(super) async fn confirm(&self) -> Result<()> {
        let mut cursor = self.cursor.lock().await;
        if cursor.confirmed < cursor.delivered {
            self.client.mark_read(&self.tree.run, &MarkRead { through: cursor.delivered }).await?;
            cursor.confirmed = cursor.delivered;
        }
        Ok(())
    }

    async fn deliver(&self, mut entries: Vec<InboxEntry>) -> Result<Option<String>> {
        let mut cursor = self.cursor.lock().await;
        entries.retain(|entry| entry.number > cursor.delivered);
        let Some(last) = entries.last() else { return Ok(None) };
        let mut text = "From your Kedalio inbox:".to_owned();
        for entry in &entries {
            self.recorder.record(StepContent::of_message(&entry.body));
            text += &line_of(&entry.body);
            if let MessageBody::Result { run, .. } = &entry.body
                && let Err(error) = self.tree.receive(run).await
            {
                text += &format!(" However, that branch could not be made here: {error}.");
            }
        }
        cursor.delivered = last.number;
        Ok(Some(text))
    }
}

fn line_of(message: &MessageBody) -> String {
    format!("\n- {message}")
}
