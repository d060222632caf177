//! Polling Forgejo and Gitea for added labels, and keeping Kedalio's webhook in place there.
//!
//! A delivery only brings the next poll forward. So a lost or repeated delivery changes when a
//! label fires, and never whether or how often.
//!
//! A full poll takes and releases a lease, which is two writes. Between polls, a read-only probe
//! checks for changes.

use std::sync::Arc;
use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};
use kedalio_api::Project;
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_core::Digest;
use kedalio_core::assignment::AssignmentId;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Triggers;
use super::labels::Target;
use crate::background::BackgroundJob;
use crate::clock::{TICK, now};
use crate::forges::RemoteRepository;
use crate::store::{Cursor, PlacedWebhook, Watch, WatchProgress};
use crate::{Error, InvalidInput, Result};

const PROBE_EVERY: Duration = Duration::from_secs(30);
/// A poll comes this often even with no change, to move the cursor and retry a refused webhook.
const POLL_EVERY: TimeDelta = TimeDelta::minutes(10);
/// How long a poll leases its watch. Only a crash or a very slow forge lets the lease expire.
const LEASE: TimeDelta = TimeDelta::minutes(5);
pub(super) const POLLS_AT_ONCE: usize = 16;
/// Each poll reads from this long before the last one began, for what the forge was still saving.
const OVERLAP: TimeDelta = TimeDelta::seconds(60);
/// A forge's clock has whole seconds, and its `Date` header can lag by another.
const CLOCK_GRAIN: TimeDelta = TimeDelta::seconds(2);
/// How long a call of the owner's waits for another server. What is left undone is done later.
pub(super) const OWNER_WAITS: Duration = Duration::from_secs(8);
/// The owner is notified of a server that is merely down after this long.
pub(super) const OUTAGE_NOTIFIED_AFTER: TimeDelta = TimeDelta::hours(1);

impl Triggers {
    pub(crate) async fn run_label_polling(self: &Arc<Self>) {
        if let Err(error) = self.store.make_watches_due().await {
            tracing::error!(%error, "labels that were added meanwhile are found late");
        }
        let (mut polls, mut job) =
            (JoinSet::new(), BackgroundJob::new(&self.store, "watched labels"));
        loop {
            let due = self.store.watches_due(POLLS_AT_ONCE - polls.len());
            for name in job.attempt(due).await.unwrap_or_default() {
                polls.spawn(self.clone().poll_and_log(name));
            }
            sleep(TICK).await;
            while polls.try_join_next().is_some() {}
        }
    }

    pub(crate) async fn run_label_probe(self: &Arc<Self>) {
        let (mut probes, mut job) =
            (JoinSet::new(), BackgroundJob::new(&self.store, "label probes"));
        loop {
            sleep(PROBE_EVERY).await;
            let names = self.store.watch_names();
            for name in job.attempt(names).await.unwrap_or_default() {
                if probes.len() == POLLS_AT_ONCE {
                    probes.join_next().await;
                }
                probes.spawn(self.clone().probe(name));
            }
        }
    }

    pub(super) async fn probe(self: Arc<Self>, name: String) {
        // A watch that cannot be read is reported by its next poll.
        let Ok(Some(watch)) = self.store.watch(&name).await else { return };
        let (is_failing, is_notified) =
            (watch.progress.failing_since.is_some(), watch.progress.is_notified);
        let needs_poll = !watch.is_open
            || match self.has_changes(&watch).await {
                Ok(has_changes) => has_changes || is_failing,
                Err(error) => !is_failing || !(is_notified || error.is_transient()),
            };
        if needs_poll {
            self.poll_and_log(name).await;
        }
    }

    /// Whether a label was added after the cursor, or the webhook has to move.
    async fn has_changes(&self, watch: &Watch) -> Result<bool> {
        let project = self.target_of(watch).await?.project;
        let Some(remote) = self.timelines_of(&project).await? else { return Ok(false) };
        let WatchProgress { cursor, webhook, problem, .. } = &watch.progress;
        let wanted = self.wanted_webhook(watch, &remote, &project).await.ok();
        if cursor.repository != project.repository || (problem.is_none() && wanted != *webhook) {
            return Ok(true);
        }
        let labellings = remote.labellings(cursor.since).await?;
        Ok(labellings.iter().any(|labelling| labelling.entry > cursor.entry))
    }

    /// Polls an assignment's source and watches while the owner waits, so that the forge is in step with the
    /// answer even when no server runs.
    pub(crate) async fn poll_now(self: &Arc<Self>, id: &AssignmentId) -> Result<()> {
        self.look_now(id).await;
        for Watch { name, .. } in self.store.watches_of(id).await? {
            let triggers = self.clone();
            // Its own task, so that a slow forge is left to finish.
            let poll = tokio::spawn(async move {
                while !triggers.clone().poll_and_log(name.clone()).await {
                    sleep(TICK).await;
                }
            });
            let _ = timeout(OWNER_WAITS, poll).await;
        }
        Ok(())
    }

    /// Where a new watch begins. If the forge cannot say, it is now by this machine's clock.
    pub(super) async fn first_cursor(&self, project: &str) -> Result<Cursor> {
        let (project, since) = (self.settings.project(project).await?, now().trunc_subsecs(0));
        let asked =
            async { cursor_at(&self.timelines_of(&project).await.ok()??, &project).await.ok() };
        let asked = timeout(OWNER_WAITS, asked).await.ok().flatten();
        Ok(asked.unwrap_or(Cursor { repository: project.repository, since, entry: 0 }))
    }

    /// False if another poll has the lease.
    async fn poll_and_log(self: Arc<Self>, name: String) -> bool {
        self.store.abort_on_outage(self.poll(&name)).await.unwrap_or_else(|error| {
            tracing::error!(%error, "labels cannot be watched");
            true
        })
    }

    async fn poll(&self, name: &str) -> Result<bool> {
        let taken = self.store.lease_watch(name, now() + LEASE, now() + POLL_EVERY).await?;
        let Some(mut watch) = taken else { return Ok(self.store.watch(name).await?.is_none()) };
        if watch.is_open {
            self.poll_labels(&mut watch).await?;
        } else if self.remove_webhook(&mut watch).await.is_ok() {
            return self.store.remove_watch(name).await.map(|()| true);
        }
        self.store.release_watch(name, &watch.progress).await.map(|()| true)
    }

    async fn poll_labels(&self, watch: &mut Watch) -> Result<()> {
        let target = self.target_of(watch).await?;
        let read = async {
            let Some(remote) = self.timelines_of(&target.project).await? else { return Ok(None) };
            let synced = self.sync_webhook(watch, &remote, &target.project).await;
            self.read_timelines(watch, &remote, &target).await?;
            Ok(synced.err())
        };
        let read: Result<Option<Error>> = read.await;

        let progress = &mut watch.progress;
        match read {
            Ok(webhook_error) => {
                let seconds = PROBE_EVERY.as_secs();
                progress.problem = webhook_error.map(|error| {
                    format!("labels are found within {seconds} s, with no webhook: {error}")
                });
                (progress.failing_since, progress.is_notified) = (None, false);
            }
            Err(error) => {
                progress.problem = Some(format!("labels start nothing for now: {error}"));
                let lasted = now() - *progress.failing_since.get_or_insert(now());
                let needs_owner = !error.is_transient() || lasted >= OUTAGE_NOTIFIED_AFTER;
                if needs_owner && !progress.is_notified {
                    let (project, assignment) = (&target.project.name, watch.assignment.clone());
                    let kind = NotificationKind::IssuesUnread { assignment };
                    self.store.notify(Notification::alert(Some(project), kind)).await?;
                    progress.is_notified = true;
                }
            }
        }
        Ok(())
    }

    /// The cursor moves only when every label after it has fired, so a failure loses none.
    async fn read_timelines(
        &self,
        watch: &mut Watch,
        remote: &RemoteRepository,
        target: &Target,
    ) -> Result<()> {
        let cursor = &mut watch.progress.cursor;
        if cursor.repository != target.project.repository {
            *cursor = cursor_at(remote, &target.project).await?;
        }
        let began = remote.clock().await?;
        for labelling in remote.labellings(cursor.since).await? {
            if labelling.entry > cursor.entry && labelling.label.is(&target.label) {
                let unique = Digest::of(&(&cursor.repository, labelling.entry));
                let event = labelling.issue.trigger_event(&target.label, unique.as_str());
                self.fire(&watch.assignment, event).await?;
            }
        }
        cursor.since = cursor.since.max(began - OVERLAP);
        Ok(())
    }

    async fn wanted_webhook(
        &self,
        watch: &Watch,
        remote: &RemoteRepository,
        project: &Project,
    ) -> Result<PlacedWebhook> {
        let public = self.settings.daemon_url().await?;
        if public.is_loopback() && !remote.forge().is_loopback() {
            return Err(InvalidInput::ForgeCannotReachServer { public }.into());
        }
        Ok(PlacedWebhook {
            forge: remote.forge().name.clone(),
            repository: project.repository.clone(),
            url: public.join(&watch.path()),
            secret: Digest::of(&watch.secret),
        })
    }

    /// A forge keeps an edited webhook's old secret, and takes the same address twice. So each
    /// change removes ours and adds it anew.
    async fn sync_webhook(
        &self,
        watch: &mut Watch,
        remote: &RemoteRepository,
        project: &Project,
    ) -> Result<()> {
        let wanted = self.wanted_webhook(watch, remote, project).await?;
        match &watch.progress.webhook {
            Some(placed) if *placed == wanted => return Ok(()),
            Some(placed) if placed.repository != wanted.repository => {
                self.remove_webhook(watch).await?;
            }
            _ => {}
        }
        remote.remove_webhooks(&watch.path()).await?;
        watch.progress.webhook = None;
        remote.add_label_webhook(&wanted.url, &self.secret_of(watch)?).await?;
        watch.progress.webhook = Some(wanted);
        Ok(())
    }

    /// Fails only while another try could help.
    async fn remove_webhook(&self, watch: &mut Watch) -> Result<()> {
        let Some(PlacedWebhook { forge, repository, .. }) = &watch.progress.webhook else {
            return Ok(());
        };
        let removed = async {
            self.forges.remote_at(forge, repository).await?.remove_webhooks(&watch.path()).await
        };
        match removed.await {
            Err(error) if error.is_transient() => return Err(error),
            Err(error) => tracing::warn!(%repository, %error, "a webhook is left on a forge"),
            Ok(()) => {}
        }
        watch.progress.webhook = None;
        Ok(())
    }
}

async fn cursor_at(remote: &RemoteRepository, project: &Project) -> Result<Cursor> {
    let since = remote.clock().await? - CLOCK_GRAIN;
    let entry = remote.labellings(since).await?.last().map_or(0, |labelling| labelling.entry);
    Ok(Cursor { repository: project.repository.clone(), since, entry })
}
