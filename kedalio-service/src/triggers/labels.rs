//! An assignment's watch for a label: its webhook's address and secret, and what arrives there.

use kedalio_api::{AddedAssignment, ForgeKind, Labelled, Project, Receipt, Secret, WatchView};
use kedalio_core::Timestamp;
use kedalio_core::assignment::{AssignmentId, When};

use super::delivery::fingerprint;
use super::looks::{Floor, Progress};
use super::{Delivery, no_hook, random_secret};
use crate::forges::Remote;
use crate::store::Desk;
use crate::tokens::random_bytes;
use crate::vault::Sealed;
use crate::{Caller, Error, Result, Service, now};

pub(crate) struct Watch {
    /// The last segment of its webhook's address. It is no secret, since every delivery is signed.
    pub(crate) name: String,
    pub(crate) assignment: AssignmentId,
    pub(crate) is_open: bool,
    pub(crate) secret: Sealed,
    pub(crate) heard_at: Option<Timestamp>,
    pub(crate) progress: Progress,
}

/// What a watch is for.
pub(super) struct Target {
    pub(super) label: String,
    pub(super) project: Project,
}

// Stored secrets are sealed with this text, so its words must never change.
fn secret_purpose(id: &AssignmentId) -> String {
    format!("the secret of the label's webhook of {id}")
}

impl Service {
    /// Takes a forge's delivery to `/hooks/issues/{name}`.
    pub async fn deliver_issue(&self, name: &str, delivery: Delivery<'_>) -> Result<Receipt> {
        let watch = self.store().watch(name).await?.filter(|it| it.is_open).ok_or_else(no_hook)?;
        let (secret, target) = (self.secret_of(&watch)?, self.target_of(&watch).await?);
        // The saved forge says whose format to expect. Headers cannot: Gitea sends GitHub's too.
        let forges = self.all_forges().await?;
        let forge = target.project.forge_among(&forges).ok().flatten();
        let kind = forge.map(|it| it.kind);
        match kind {
            Some(ForgeKind::GitLab) => delivery.check_gitlab_token(&secret)?,
            _ => delivery.check_signature(secret.expose())?,
        }
        self.0.floodgate.admit(name, now())?;
        self.store().heard_at_watch(name).await?;

        let id = &watch.assignment;
        let labelled = match kind {
            Some(ForgeKind::GitHub) => {
                Labelled::from_github(delivery.header("x-github-event"), delivery.body)?
            }
            Some(ForgeKind::GitLab) => {
                Labelled::from_gitlab(delivery.header("x-gitlab-event"), delivery.body)?
            }
            _ => {
                tracing::info!("a delivery for {id} has the forge's timelines read");
                return Ok(Receipt { firing: None });
            }
        };
        let path = forge.and_then(|it| it.path_of(&target.project.repository)).unwrap_or_default();
        let Some(Labelled { issue, .. }) = labelled.filter(|it| it.adds(&path, &target.label))
        else {
            tracing::info!("a delivery for {id} does not add its label, and fires nothing");
            return Ok(Receipt { firing: None });
        };
        // Nothing signs a delivery's id, so its body is what tells it from others.
        let occurrence = issue.occurrence(&target.label, &fingerprint(delivery.body));
        let firing = self.fire(id, occurrence).await?.number;
        tracing::info!("a delivery for {id} is, or repeats, its firing {firing}");
        Ok(Receipt { firing: Some(firing) })
    }

    /// How an assignment's watch is doing, if it is open and on a label.
    pub async fn watch(&self, caller: &Caller, id: &AssignmentId) -> Result<Option<WatchView>> {
        self.assignment(caller, id).await?;
        let Some(watch) = self.open_watch(id).await? else { return Ok(None) };
        let is_silent = watch.heard_at.is_none() && self.steps_for(&watch).await?.is_some();
        let silence = is_silent.then(|| {
            format!(
                "its webhook is added by hand, and nothing has come from it; `kedalio assignments \
                 new-hook {id}` shows what to add"
            )
        });
        Ok(Some(WatchView {
            heard_at: watch.heard_at,
            problem: watch.progress.problem.or(silence),
        }))
    }

    pub(super) async fn add_watch(
        &self,
        desk: &mut Desk,
        id: &AssignmentId,
        floor: Floor,
    ) -> Result<Watch> {
        let watch = Watch {
            name: hex::encode(random_bytes::<16>()),
            assignment: id.clone(),
            is_open: true,
            secret: self.0.vault.seal(&secret_purpose(id), &random_secret())?,
            heard_at: None,
            progress: Progress::new(floor),
        };
        desk.add_watch(&watch).await?;
        Ok(watch)
    }

    pub(super) async fn rekey(&self, watch: Watch) -> Result<Watch> {
        let secret = self.0.vault.seal(&secret_purpose(&watch.assignment), &random_secret())?;
        self.store().rekey_watch(&watch.name, &secret).await?;
        Ok(Watch { secret, ..watch })
    }

    /// Adds the webhook on the forge, or says what the owner must add there.
    pub(super) async fn show_watch(
        &self,
        watch: Watch,
        mut added: AddedAssignment,
    ) -> Result<AddedAssignment> {
        let Some(steps) = self.steps_for(&watch).await? else {
            self.look_now(&watch.assignment).await?;
            let looked = self.store().watch(&watch.name).await?;
            added.warnings.extend(looked.and_then(|it| it.progress.problem));
            return Ok(added);
        };
        let public = self.lasting_url().await?;
        if public.is_loopback() {
            added.warnings.push(format!(
                "only this machine reaches {public}; for a forge elsewhere, start the server with \
                 --public-url"
            ));
        }
        Ok(AddedAssignment {
            hook_url: Some(public.join(&watch.path())),
            hook_secret: Some(self.secret_of(&watch)?),
            hook_steps: Some(steps),
            ..added
        })
    }

    pub(super) async fn open_watch(&self, id: &AssignmentId) -> Result<Option<Watch>> {
        Ok(self.store().watches_of(id).await?.into_iter().find(|it| it.is_open))
    }

    pub(super) fn secret_of(&self, watch: &Watch) -> Result<Secret> {
        self.0.vault.open(&secret_purpose(&watch.assignment), &watch.secret)
    }

    pub(super) async fn target_of(&self, watch: &Watch) -> Result<Target> {
        let assignment = self.assignment_named(&watch.assignment).await?;
        let When::Label { label } = &assignment.plan().when else {
            return Err(Error::damaged("a watch's assignment waits for no label"));
        };
        let project = self.project_named(&assignment.plan().project).await?;
        Ok(Target { label: label.clone(), project })
    }

    /// What to add by hand, on a forge where Kedalio adds no webhook itself.
    async fn steps_for(&self, watch: &Watch) -> Result<Option<String>> {
        let project = self.target_of(watch).await?.project;
        let (forges, repository) = (self.all_forges().await?, &project.repository);
        Ok(match project.forge_among(&forges).ok().flatten().map(|forge| forge.kind) {
            Some(ForgeKind::GitHub) => Some(format!(
                "At {repository}/settings/hooks/new, give the address as Payload URL and the \
                 secret as Secret, and select the individual event Issues."
            )),
            Some(ForgeKind::GitLab) => Some(format!(
                "At {repository}/-/hooks, add a webhook with the address as URL and the secret as \
                 Secret token, and tick the trigger for issue events."
            )),
            _ => None,
        })
    }

    /// The project's repository, if its forge is one whose timelines Kedalio reads.
    pub(super) async fn timelines_of(&self, project: &Project) -> Result<Option<Remote>> {
        let remote = self.remote(project).await?;
        Ok(matches!(remote.forge().kind, ForgeKind::Forgejo | ForgeKind::Gitea).then_some(remote))
    }
}

impl Watch {
    /// Its webhook's address, below the public one.
    pub(super) fn path(&self) -> String {
        format!("/hooks/issues/{}", self.name)
    }
}
