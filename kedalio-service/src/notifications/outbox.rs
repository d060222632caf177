//! Sending the outbox, with retries. Each channel has its own sender, so none delays another.

use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Notifications;
use super::channels::is_channel_gone;
use crate::background::BackgroundJob;
use crate::clock::now;
use crate::store::OutboxEntry;
use crate::{ChannelError, Error, Result};

const TICK: Duration = Duration::from_millis(250);
/// How long a sender leases its channel. This outlasts a try, so only a crash lets it expire.
const LEASE: TimeDelta = TimeDelta::seconds(30);
const BACKOFF_SECONDS_MAX: u32 = 300;
/// A notification this old is not sent any more.
const AGE_MAX: TimeDelta = TimeDelta::days(3);
/// How long a server that is shutting down goes on sending.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

impl Notifications {
    pub(crate) async fn run_outbox(self: &Arc<Self>, shutdown: &CancellationToken) {
        let (mut senders, mut job) = (JoinSet::new(), BackgroundJob::new(&self.store, "outbox"));
        while shutdown.run_until_cancelled(sleep(TICK)).await.is_some() {
            while senders.try_join_next().is_some() {}
            job.attempt(self.start_senders(&mut senders)).await;
        }
        job.attempt(self.start_senders(&mut senders)).await;
        // What is left stays in the outbox for the next server.
        let _ = timeout(SHUTDOWN_GRACE, senders.join_all()).await;
    }

    async fn start_senders(self: &Arc<Self>, senders: &mut JoinSet<()>) -> Result<()> {
        for id in self.store.channels_due().await? {
            let notifications = self.clone();
            senders.spawn(async move {
                if let Err(error) = notifications.drain_outbox(&id).await {
                    tracing::error!(channel = id, %error, "an outbox cannot be worked on");
                }
            });
        }
        Ok(())
    }

    /// Sends in order, until nothing is left or the channel must back off.
    async fn drain_outbox(&self, id: &str) -> Result<()> {
        while let Some(leased) = self.store.lease_outbox_entry(id, now() + LEASE).await? {
            let Err(error) = self.send_entry(&leased).await else {
                self.store.finish_outbox_entry(&leased, None).await?;
                continue;
            };
            let problem = error.to_string();
            if is_channel_gone(&error) {
                tracing::warn!(channel = id, problem, "a channel is dropped");
                self.store.remove_channel(id).await?;
            } else if is_rejection(&error) {
                tracing::warn!(channel = id, problem, "a notification is dropped");
                self.store.finish_outbox_entry(&leased, Some(&problem)).await?;
            } else {
                if leased.failures == 0 {
                    tracing::warn!(channel = id, problem, "notifications wait");
                }
                let failures = leased.failures.saturating_add(1);
                let due = now() + backoff_after(failures);
                self.store.release_channel(&leased, due, failures, Some(&problem)).await?;
            }
        }
        Ok(())
    }

    async fn send_entry(&self, leased: &OutboxEntry) -> Result<()> {
        if now() - leased.written_at > AGE_MAX {
            let days = AGE_MAX.num_days();
            return Err(ChannelError::NotificationTooOld { days }.into());
        }
        self.send_on(&leased.channel, &self.outgoing_message(&leased.entry).await?).await
    }
}

fn backoff_after(failures: u32) -> TimeDelta {
    TimeDelta::seconds(2_u32.saturating_pow(failures).min(BACKOFF_SECONDS_MAX).into())
}

/// Whether the channel will never take this notification, though it may take others.
fn is_rejection(error: &Error) -> bool {
    let Error::Channel(error) = error else { return false };
    matches!(
        error,
        ChannelError::NtfyRejected { .. }
            | ChannelError::WebPushRejected { .. }
            | ChannelError::NotificationTooOld { .. }
    )
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use axum::{Json, Router};
    use kedalio_api::NewNtfy;
    use kedalio_api::notifications::{Notification, NotificationKind};
    use serde_json::{Value, json};
    use tokio::net::TcpListener;
    use tokio::sync::mpsc;

    use super::*;
    use crate::testing::Installation;

    async fn serve(router: Router) -> NewNtfy {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/topic", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        NewNtfy { url, topic: None, token: None }
    }

    #[tokio::test]
    async fn two_servers_send_each_notification_once_and_in_order_past_a_channel_that_hangs() {
        let setup = Installation::new().await;
        let (other, owner) = (setup.another_server().await, setup.owner.clone());
        let (one, other) = (setup.service.notifications(), other.notifications());
        one.set_ntfy(&owner, serve(Router::new().fallback(pending::<()>)).await).await.unwrap();
        let hanging = one.store.channels().await.unwrap().remove(0).channel;
        one.store.save_channel("hanging", &hanging).await.unwrap();
        let (sender, mut links) = mpsc::unbounded_channel();
        let take = async move |Json(message): Json<Value>| {
            sender.send(message["click"].clone()).unwrap();
            Json(json!({"event": "message"}))
        };
        one.set_ntfy(&owner, serve(Router::new().fallback(take)).await).await.unwrap();
        for team in 1..=5 {
            let kind = NotificationKind::Expired { run: format!("t{team}-1").parse().unwrap() };
            one.store.notify(Notification::alert(None, kind)).await.unwrap();
        }

        let stop = CancellationToken::new();
        let receive = async {
            for team in 1..=5 {
                assert_eq!(
                    links.recv().await.unwrap(),
                    format!("http://localhost:7700/teams/t{team}")
                );
            }
            stop.cancel();
        };
        let all = async { tokio::join!(one.run_outbox(&stop), other.run_outbox(&stop), receive) };
        timeout(Duration::from_secs(120), all).await.unwrap();
        assert!(links.is_empty());
        assert_eq!(one.channel(&owner, "hanging").await.unwrap().waiting, 5);
    }

    #[test]
    fn the_backoff_doubles_up_to_five_minutes() {
        let pauses =
            [1, 2, 3, 8, 9, u32::MAX].map(|failures| backoff_after(failures).num_seconds());
        assert_eq!(pauses, [2, 4, 8, 256, 300, 300]);
    }
}
