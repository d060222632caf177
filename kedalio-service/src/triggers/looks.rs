//! Looking at Forgejo or Gitea for a watch: keeping its webhook there, and reading the timelines.
//!
//! A delivery only brings the next look forward. So one that is lost or repeated changes when a
//! label fires, and never whether or how often.
//!
//! A look writes twice, to take its watch and to give it back. So between looks come glances,
//! which write nothing, and lead to a look only when that has something to do.

use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_api::{ForgeFault, Project};
use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Digest, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::labels::{Target, Watch};
use crate::forges::Remote;
use crate::timers::TICK;
use crate::{Error, Result, Service, now};

const GLANCE_EVERY: Duration = Duration::from_secs(30);
/// With nothing new too: it moves the floor, and tries a refused webhook again.
const LOOK_EVERY: TimeDelta = TimeDelta::minutes(10);
/// How long a look has its watch. Only a crash or a very slow forge lets it run out.
const LEASE: TimeDelta = TimeDelta::minutes(5);
const LOOKS_AT_ONCE: usize = 16;
/// Each look begins this long before the last one did, for what the forge was still saving then.
const OVERLAP: TimeDelta = TimeDelta::seconds(60);
/// A forge's clock has whole seconds, and its `Date` header can lag by another.
const CLOCK_GRAIN: TimeDelta = TimeDelta::seconds(2);
/// How long a call of the owner's waits for a forge. What is left undone is done later.
const PATIENCE: Duration = Duration::from_secs(8);
/// A forge that is only down is news after this long.
const OUTAGE_TOLD_AFTER: TimeDelta = TimeDelta::hours(1);

/// How far a watch has got.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    floor: Floor,
    hook: Option<PlacedHook>,
    failing_since: Option<Timestamp>,
    is_told: bool,
    pub(super) problem: Option<String>,
}

/// Labels that were added to a repository's issues below this fire nothing.
#[derive(Serialize, Deserialize)]
pub(crate) struct Floor {
    repository: String,
    /// On the forge's clock. It moves up with each look.
    since: Timestamp,
    /// The last timeline entry from before the watch began, which a whole second cannot tell.
    entry: u64,
}

/// The webhook that Kedalio has added.
#[derive(PartialEq, Serialize, Deserialize)]
struct PlacedHook {
    forge: String,
    repository: String,
    url: String,
    /// Of the sealed secret, so that a new one replaces the webhook.
    secret: Digest,
}

impl Progress {
    pub(super) fn new(floor: Floor) -> Self {
        Self { floor, hook: None, failing_since: None, is_told: false, problem: None }
    }
}

impl Service {
    pub(crate) async fn keep_watches(&self) {
        if let Err(error) = self.store().hasten_watches().await {
            tracing::error!(%error, "labels that were added meanwhile are found late");
        }
        let (mut looks, mut chore) = (JoinSet::new(), self.chore("watched labels"));
        loop {
            let due = self.store().watches_due(LOOKS_AT_ONCE - looks.len());
            for name in chore.attempt(due).await.unwrap_or_default() {
                looks.spawn(self.clone().look_and_log(name));
            }
            sleep(TICK).await;
            while looks.try_join_next().is_some() {}
        }
    }

    pub(crate) async fn keep_glancing(&self) {
        let (mut glances, mut chore) = (JoinSet::new(), self.chore("glances at labels"));
        loop {
            sleep(GLANCE_EVERY).await;
            let names = self.store().watch_names();
            for name in chore.attempt(names).await.unwrap_or_default() {
                if glances.len() == LOOKS_AT_ONCE {
                    glances.join_next().await;
                }
                glances.spawn(self.clone().glance(name));
            }
        }
    }

    pub(super) async fn glance(self, name: String) {
        // A watch that cannot be read is reported by its next look.
        let Ok(Some(watch)) = self.store().watch(&name).await else { return };
        let (is_failing, is_told) =
            (watch.progress.failing_since.is_some(), watch.progress.is_told);
        let needs_look = !watch.is_open
            || match self.has_news(&watch).await {
                Ok(has_news) => has_news || is_failing,
                Err(error) => !is_failing || !(is_told || is_passing(&error)),
            };
        if needs_look {
            self.look_and_log(name).await;
        }
    }

    /// Whether a label was added above the floor, or the webhook has to move.
    async fn has_news(&self, watch: &Watch) -> Result<bool> {
        let project = self.target_of(watch).await?.project;
        let Some(remote) = self.timelines_of(&project).await? else { return Ok(false) };
        let Progress { floor, hook, problem, .. } = &watch.progress;
        let wanted = self.wanted_hook(watch, &remote, &project).await.ok();
        if floor.repository != project.repository || (problem.is_none() && wanted != *hook) {
            return Ok(true);
        }
        Ok(remote.labellings(floor.since).await?.iter().any(|it| it.entry > floor.entry))
    }

    /// Looks for an assignment's watches while the owner waits, so that the forge is in step with
    /// the answer even when no server runs.
    pub(crate) async fn look_now(&self, id: &AssignmentId) -> Result<()> {
        for Watch { name, .. } in self.store().watches_of(id).await? {
            let service = self.clone();
            // Its own task, so that a slow forge is left to finish.
            let look = tokio::spawn(async move {
                while !service.clone().look_and_log(name.clone()).await {
                    sleep(TICK).await;
                }
            });
            let _ = timeout(PATIENCE, look).await;
        }
        Ok(())
    }

    /// Where a new watch begins. If the forge cannot say, it is now by this machine's clock.
    pub(super) async fn first_floor(&self, project: &str) -> Result<Floor> {
        let (project, since) = (self.project_named(project).await?, now().trunc_subsecs(0));
        let asked =
            async { floor_at(&self.timelines_of(&project).await.ok()??, &project).await.ok() };
        let asked = timeout(PATIENCE, asked).await.ok().flatten();
        Ok(asked.unwrap_or(Floor { repository: project.repository, since, entry: 0 }))
    }

    /// Says false if another look has the watch.
    async fn look_and_log(self, name: String) -> bool {
        let looked = self.store().unless_cut_off(self.look(&name)).await;
        looked
            .inspect_err(|error| tracing::error!(%error, "labels cannot be watched"))
            .unwrap_or(true)
    }

    async fn look(&self, name: &str) -> Result<bool> {
        let taken = self.store().take_watch(name, now() + LEASE, now() + LOOK_EVERY).await?;
        let Some(mut watch) = taken else { return Ok(self.store().watch(name).await?.is_none()) };
        if watch.is_open {
            self.look_for_labels(&mut watch).await?;
        } else if self.take_hook_away(&mut watch).await.is_ok() {
            return self.store().remove_watch(name).await.map(|()| true);
        }
        self.store().release_watch(name, &watch.progress).await.map(|()| true)
    }

    async fn look_for_labels(&self, watch: &mut Watch) -> Result<()> {
        let target = self.target_of(watch).await?;
        let read = async {
            let Some(remote) = self.timelines_of(&target.project).await? else { return Ok(None) };
            let hooked = self.keep_hook(watch, &remote, &target.project).await;
            self.read_timelines(watch, &remote, &target).await?;
            Ok(hooked.err())
        };
        let read: Result<Option<Error>> = read.await;

        let progress = &mut watch.progress;
        match read {
            Ok(unhooked) => {
                let seconds = GLANCE_EVERY.as_secs();
                progress.problem = unhooked.map(|error| {
                    format!("labels are found within {seconds} s, with no webhook: {error}")
                });
                (progress.failing_since, progress.is_told) = (None, false);
            }
            Err(error) => {
                progress.problem = Some(format!("labels start nothing for now: {error}"));
                let lasted = now() - *progress.failing_since.get_or_insert(now());
                if !progress.is_told && (!is_passing(&error) || lasted >= OUTAGE_TOLD_AFTER) {
                    let news =
                        NotificationKind::IssuesUnread { assignment: watch.assignment.clone() };
                    self.store()
                        .tell(Notification::alert(Some(&target.project.name), news))
                        .await?;
                    progress.is_told = true;
                }
            }
        }
        Ok(())
    }

    /// The floor moves only when every label above it has fired, so a failure loses none.
    async fn read_timelines(
        &self,
        watch: &mut Watch,
        remote: &Remote,
        target: &Target,
    ) -> Result<()> {
        let floor = &mut watch.progress.floor;
        if floor.repository != target.project.repository {
            *floor = floor_at(remote, &target.project).await?;
        }
        let began = remote.clock().await?;
        for labelling in remote.labellings(floor.since).await? {
            if labelling.entry > floor.entry && labelling.label.is(&target.label) {
                let unique = Digest::of(&(&floor.repository, labelling.entry));
                self.fire(
                    &watch.assignment,
                    labelling.issue.occurrence(&target.label, unique.as_str()),
                )
                .await?;
            }
        }
        floor.since = floor.since.max(began - OVERLAP);
        Ok(())
    }

    async fn wanted_hook(
        &self,
        watch: &Watch,
        remote: &Remote,
        project: &Project,
    ) -> Result<PlacedHook> {
        let public = self.lasting_url().await?;
        if public.is_loopback() && !remote.forge().is_loopback() {
            return Err(Error::invalid(format!(
                "the forge cannot reach {public}; start the server with --public-url"
            )));
        }
        Ok(PlacedHook {
            forge: remote.forge().name.clone(),
            repository: project.repository.clone(),
            url: public.join(&watch.path()),
            secret: Digest::of(&watch.secret),
        })
    }

    /// A forge keeps an edited webhook's old secret, and takes the same address twice. So each
    /// change removes ours and adds it anew.
    async fn keep_hook(&self, watch: &mut Watch, remote: &Remote, project: &Project) -> Result<()> {
        let wanted = self.wanted_hook(watch, remote, project).await?;
        match &watch.progress.hook {
            Some(placed) if *placed == wanted => return Ok(()),
            Some(placed) if placed.repository != wanted.repository => {
                self.take_hook_away(watch).await?;
            }
            _ => {}
        }
        remote.remove_hooks(&watch.path()).await?;
        watch.progress.hook = None;
        remote.add_label_hook(&wanted.url, &self.secret_of(watch)?).await?;
        watch.progress.hook = Some(wanted);
        Ok(())
    }

    /// Fails only while another try could help.
    async fn take_hook_away(&self, watch: &mut Watch) -> Result<()> {
        let Some(PlacedHook { forge, repository, .. }) = &watch.progress.hook else {
            return Ok(());
        };
        let removed =
            async { self.remote_at(forge, repository).await?.remove_hooks(&watch.path()).await };
        match removed.await {
            Err(error) if is_passing(&error) => return Err(error),
            Err(error) => tracing::warn!(%repository, %error, "a webhook is left on a forge"),
            Ok(()) => {}
        }
        watch.progress.hook = None;
        Ok(())
    }
}

async fn floor_at(remote: &Remote, project: &Project) -> Result<Floor> {
    let since = remote.clock().await? - CLOCK_GRAIN;
    let entry = remote.labellings(since).await?.last().map_or(0, |it| it.entry);
    Ok(Floor { repository: project.repository.clone(), since, entry })
}

/// Whether it can end with nobody doing anything.
fn is_passing(error: &Error) -> bool {
    use ForgeFault::{Down, RateLimited};
    matches!(error, Error::Forge { trouble: Some(Down(_) | RateLimited(_)), .. })
        || matches!(error, Error::Refused(kedalio_core::Refusal::QueueFull(..)))
        || error.kind().is_none()
}
