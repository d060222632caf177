//! `kedalio assignments add`: creates an assignment, and shows its next times and its webhook.

use anyhow::{Result, bail};
use chrono::Utc;
use kedalio_api::{AddedAssignment, NewAssignment, Project, Secret};
use kedalio_core::assignment::{AssignmentId, AssignmentView};

use super::options::{Filters, Settings, Trigger};
use super::warn_without_daemon;
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Format, Text, Tone};

const TIMES_SHOWN: usize = 3;

#[derive(Debug, clap::Args)]
#[command(mut_group("trigger", |group| group.required(true)))]
pub(crate) struct AddAssignmentArgs {
    /// What each team is to do: the goal, the context, and what "done" means
    brief: String,
    /// Where it works [default: the only project]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// What to call it, such as nightly-tests [default: a generated id]
    #[arg(long)]
    name: Option<AssignmentId>,
    #[command(flatten)]
    trigger: Trigger,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    settings: Settings,
}

pub(super) async fn add(
    session: &mut OwnerSession,
    args: AddAssignmentArgs,
    format: Format,
) -> Result<()> {
    let AddAssignmentArgs { brief, project, name, trigger, filters, settings } = args;
    let new = NewAssignment {
        brief,
        project: project_or_only(session, project).await?,
        when: trigger.when(filters, None)?.unwrap_or_default(),
        name,
        budget: Some(settings.budget()),
        produces: settings.produces,
        tell: settings.tell.map(|audiences| audiences.into_iter().collect()),
        account: settings.account,
        model: settings.model,
        host: settings.host,
        grace: settings.grace,
        daily_cap: settings.daily_cap,
        owner_answer_within: settings.owner_answer_within,
        check: settings.finishing.check,
        pull_request: settings.finishing.pull_request,
        ..NewAssignment::default()
    };
    let added = session.post("/assignments", &new).await?;
    read_back(session, "Added", added, format).await
}

/// Says what was saved, with its next times and any webhook.
pub(super) async fn read_back(
    session: &mut OwnerSession,
    verb: &str,
    saved: AddedAssignment,
    format: Format,
) -> Result<()> {
    let view: AssignmentView = session.get(&format!("/assignments/{}", saved.id)).await?;
    let (when, localizer, now) = (&view.plan.when, session.localizer().await?, Utc::now());
    // A date that has just passed has no next time to show, and only the server knows a calendar's.
    let later = when.next_times(view.next.unwrap_or(now), &localizer.zone, TIMES_SHOWN - 1);
    let next = Vec::from_iter(view.next.into_iter().chain(later.unwrap_or_default()));
    format.print(&saved, |text, saved @ AddedAssignment { id, .. }| {
        text.styled(Tone::Strong, format_args!("{verb} {id}: "));
        text.line(format_args!("{} ({})", localizer.when_of(&view), localizer.zone));
        render::assignment::times(text, &next, &localizer.when_notes(when, now), &localizer);
        describe_webhook(text, saved);
        warn_without_daemon(text, session);
    })
}

pub(crate) async fn project_or_only(
    session: &mut OwnerSession,
    named: Option<String>,
) -> Result<String> {
    if let Some(name) = named {
        return Ok(name);
    }
    let projects = session.list::<Project>("/projects").await?;
    match &projects.into_iter().map(|project| project.name).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => bail!("there is no project yet; `kedalio project add` makes one"),
        names => bail!("name the project with --project: {}", names.join(", ")),
    }
}

/// An address or a secret stands alone on its line, so that it is copied whole.
pub(super) fn describe_webhook(text: &mut Text, added: &AddedAssignment) {
    let AddedAssignment { webhook_url, webhook_secret, webhook_steps, warnings, .. } = added;
    match (webhook_url, webhook_secret.as_ref().map(Secret::expose).zip(webhook_steps.as_ref())) {
        (Some(url), Some((secret, steps))) => {
            text.line(format_args!("Add its webhook on the forge. {steps} The address:")).line(url);
            text.line("The secret, which is not shown again:").line(secret);
        }
        (Some(url), None) => {
            text.line("Keep the webhook's address, since it is not shown again:").line(url);
        }
        (None, _) => {}
    }
    text.list("warning", warnings);
}
