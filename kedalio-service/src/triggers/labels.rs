//! Label watches: setting up an assignment's watch for a label, and taking the forge's deliveries.

use std::sync::Arc;

use kedalio_api::{ForgeKind, LabelEvent, Project, Receipt, Secret};
use kedalio_core::assignment::{AssignmentId, When};

use super::delivery::fingerprint;
use super::{AssignmentSetup, Delivery, SetupNotice, Triggers, WatchStatus, random_secret};
use crate::clock::now;
use crate::forges::RemoteRepository;
use crate::random::random_hex;
use crate::store::{Cursor, Watch, WatchProgress};
use crate::{Caller, DamagedData, NotFound, Result, SecretPurpose};

/// What a watch is for.
pub(super) struct Target {
    pub(super) label: String,
    pub(super) project: Project,
}

fn secret_purpose(id: &AssignmentId) -> SecretPurpose {
    SecretPurpose::LabelWebhookSecret { id: id.clone() }
}

impl Triggers {
    /// Takes a forge's delivery to `/hooks/issues/{name}`.
    pub async fn deliver_issue(&self, name: &str, delivery: Delivery<'_>) -> Result<Receipt> {
        let watch = self.store.watch(name).await?.filter(|watch| watch.is_open);
        let watch = watch.ok_or(NotFound::NoWebhook)?;
        let (secret, target) = (self.secret_of(&watch)?, self.target_of(&watch).await?);
        // The saved forge says whose format to expect. Headers cannot: Gitea sends GitHub's too.
        let forges = self.forges.all().await?;
        let forge = target.project.forge_among(&forges).ok().flatten();
        let kind = forge.map(|forge| forge.kind);
        match kind {
            Some(ForgeKind::GitLab) => delivery.check_gitlab_token(&secret)?,
            _ => delivery.check_signature(secret.expose())?,
        }
        self.rate_limiter.admit(name, now())?;
        self.store.note_delivery(name).await?;

        let id = &watch.assignment;
        let labelled = match kind {
            Some(ForgeKind::GitHub) => {
                LabelEvent::from_github(delivery.header("x-github-event"), delivery.body)?
            }
            Some(ForgeKind::GitLab) => {
                LabelEvent::from_gitlab(delivery.header("x-gitlab-event"), delivery.body)?
            }
            _ => {
                tracing::info!("a delivery for {id} has the forge's timelines read");
                return Ok(Receipt { firing: None });
            }
        };
        let path =
            forge.and_then(|forge| forge.path_of(&target.project.repository)).unwrap_or_default();
        let Some(LabelEvent { issue, .. }) =
            labelled.filter(|event| event.adds(&path, &target.label))
        else {
            tracing::info!("a delivery for {id} does not add its label, and fires nothing");
            return Ok(Receipt { firing: None });
        };
        // Nothing signs a delivery's id, so its body is what tells it from others.
        let trigger_event = issue.trigger_event(&target.label, &fingerprint(delivery.body));
        let firing = self.fire(id, trigger_event).await?.number;
        tracing::info!("a delivery for {id} is, or repeats, its firing {firing}");
        Ok(Receipt { firing: Some(firing) })
    }

    /// How an assignment's watch is doing, if it is open and on a label, a mailbox or a calendar.
    pub async fn watch(&self, caller: &Caller, id: &AssignmentId) -> Result<Option<WatchStatus>> {
        caller.owner()?;
        self.store.load_assignment(id).await?;
        let Some(watch) = self.open_watch(id).await? else { return self.reader_status(id).await };
        let is_silent = watch.heard_at.is_none() && self.steps_for(&watch).await?.is_some();
        let silence = is_silent.then(|| SetupNotice::WebhookSilent { id: id.clone() });
        let problem = stored_problem(watch.progress).or(silence);
        Ok(Some(WatchStatus { heard_at: watch.heard_at, problem, notices: Vec::new() }))
    }

    pub(super) fn new_watch(&self, id: &AssignmentId, cursor: Cursor) -> Result<Watch> {
        Ok(Watch {
            name: random_hex::<16>(),
            assignment: id.clone(),
            is_open: true,
            secret: self.vault.seal(&secret_purpose(id), random_secret().expose())?,
            heard_at: None,
            progress: WatchProgress::new(cursor),
        })
    }

    pub(super) async fn renew_secret(&self, watch: Watch) -> Result<Watch> {
        let secret =
            self.vault.seal(&secret_purpose(&watch.assignment), random_secret().expose())?;
        self.store.rekey_watch(&watch.name, &secret).await?;
        Ok(Watch { secret, ..watch })
    }

    /// Adds the webhook on the forge, or says what the owner must add there.
    pub(super) async fn finish_watch_setup(
        self: &Arc<Self>,
        watch: Watch,
        mut added: AssignmentSetup,
    ) -> Result<AssignmentSetup> {
        let Some(steps) = self.steps_for(&watch).await? else {
            self.poll_now(&watch.assignment).await?;
            let polled = self.store.watch(&watch.name).await?;
            added.warnings.extend(polled.and_then(|watch| stored_problem(watch.progress)));
            return Ok(added);
        };
        let public = self.settings.daemon_url().await?;
        if public.is_loopback() {
            added.warnings.push(SetupNotice::ServerOnLoopback { public: public.clone() });
        }
        Ok(AssignmentSetup {
            webhook_url: Some(public.join(&watch.path())),
            webhook_secret: Some(self.secret_of(&watch)?),
            webhook_steps: Some(steps),
            ..added
        })
    }

    pub(super) async fn open_watch(&self, id: &AssignmentId) -> Result<Option<Watch>> {
        Ok(self.store.watches_of(id).await?.into_iter().find(|watch| watch.is_open))
    }

    pub(super) fn secret_of(&self, watch: &Watch) -> Result<Secret> {
        self.vault.open(&secret_purpose(&watch.assignment), &watch.secret)
    }

    pub(super) async fn target_of(&self, watch: &Watch) -> Result<Target> {
        let assignment = self.store.load_assignment(&watch.assignment).await?;
        let When::Label { label } = &assignment.plan().when else {
            return Err(DamagedData::WatchWithoutLabel.into());
        };
        let project = self.settings.project(&assignment.plan().project).await?;
        Ok(Target { label: label.clone(), project })
    }

    /// What to add by hand, on a forge where Kedalio adds no webhook itself.
    async fn steps_for(&self, watch: &Watch) -> Result<Option<SetupNotice>> {
        let project = self.target_of(watch).await?.project;
        let (forges, repository) = (self.forges.all().await?, project.repository.clone());
        Ok(match project.forge_among(&forges).ok().flatten().map(|forge| forge.kind) {
            Some(ForgeKind::GitHub) => Some(SetupNotice::GithubWebhookSteps { repository }),
            Some(ForgeKind::GitLab) => Some(SetupNotice::GitlabWebhookSteps { repository }),
            _ => None,
        })
    }

    /// The project's repository, if its forge is one whose timelines Kedalio reads.
    pub(super) async fn timelines_of(&self, project: &Project) -> Result<Option<RemoteRepository>> {
        let remote = self.forges.remote(project).await?;
        Ok(matches!(remote.forge().kind, ForgeKind::Forgejo | ForgeKind::Gitea).then_some(remote))
    }
}

impl Watch {
    /// The path of its webhook, below the public address.
    pub(super) fn path(&self) -> String {
        format!("/hooks/issues/{}", self.name)
    }
}

fn stored_problem(progress: WatchProgress) -> Option<SetupNotice> {
    progress.problem.map(|text| SetupNotice::SetupText { text })
}
