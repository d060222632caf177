//! `kedalio assignments add`: creates an assignment, and shows its next times and its webhook.

use anyhow::{Result, bail};
use chrono::Utc;
use kedalio_api::{AddedAssignment, NewAssignment, NewWebhook, NewWhen, Project, Secret};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Audience};
use kedalio_core::{BudgetSpec, DurationSpec, Outcome, Usd};

use super::warn_without_daemon;
use crate::arguments::{Finishing, one_of};
use crate::session::OwnerSession;
use crate::terminal::{Format, Text, Tone};
use crate::{render, secret};

const TIMES_SHOWN: usize = 3;
const OUTCOMES: [&str; 6] = ["done", "failed", "stopped", "out_of_budget", "expired", "lost"];

#[derive(Debug, clap::Args)]
pub(crate) struct AddAssignmentArgs {
    /// What each team is to do: the goal, the context, and what "done" means
    brief: String,
    /// Where it works [default: the only project]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    #[command(flatten)]
    trigger: Trigger,
    /// With --webhook: ask for a secret, which must sign each delivery
    #[arg(long, requires = "webhook", conflicts_with_all = ["cron", "at", "label", "after"])]
    signed: bool,
    /// With --after: only when that team ends in one of these ways [default: any]
    #[arg(long, value_name = "END,…", value_delimiter = ',', value_parser = one_of::<Outcome>(&OUTCOMES))]
    outcomes: Option<Vec<Outcome>>,
    /// What to call it, such as nightly-tests [default: a generated id]
    #[arg(long)]
    name: Option<AssignmentId>,
    /// What each team is to produce, in words
    #[arg(long, value_name = "TEXT")]
    produces: Option<String>,
    #[command(flatten)]
    finishing: Finishing,
    /// Where its firings are reported [default: journal,report]
    #[arg(long, value_name = "WHOM,…", value_delimiter = ',', value_parser = one_of::<Audience>(&["notification", "journal", "report"]))]
    tell: Option<Vec<Audience>>,
    /// The most that one team may spend, in dollars [default: 10]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    budget: Option<Usd>,
    /// The most that one day's teams may spend [default: five times the budget]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    daily_cap: Option<Usd>,
    /// How long one team may work [default: 24h]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    deadline: Option<DurationSpec>,
    /// How long a firing waits for a host, before it counts as missed [default: 60m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    grace: Option<DurationSpec>,
    /// How long a request waits for you, before the agent goes on without an answer [default: 60m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    owner_answer_within: Option<DurationSpec>,
    /// An account on the project's list [default: its first]
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// The lead's model [default: the project's first]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The host that runs its teams [default: any that is online]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct Trigger {
    /// On a schedule in your time zone, such as '0 8 * * 1-5'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    cron: Option<String>,
    /// Once: 2026-11-03T09:00, 09:00 for the next one, or +2h
    #[arg(long, value_name = "DATE", allow_hyphen_values = true)]
    at: Option<String>,
    /// When an issue of the project's repository gets this label
    #[arg(long)]
    label: Option<String>,
    /// When its own webhook is called. The address is shown once
    #[arg(long)]
    webhook: bool,
    /// When a team of this other assignment ends
    #[arg(long, value_name = "ID")]
    after: Option<String>,
}

pub(super) async fn add(
    session: &mut OwnerSession,
    args: AddAssignmentArgs,
    format: Format,
) -> Result<()> {
    let project = match &args.project {
        Some(name) => name.clone(),
        None => only_project(session).await?,
    };
    let new = args.assignment(project)?;
    let added: AddedAssignment = session.post("/assignments", &new).await?;
    let view: AssignmentView = session.get(&format!("/assignments/{}", added.id)).await?;
    let (when, localizer, now) = (&view.plan.when, session.localizer().await?, Utc::now());
    // A date that has just passed has no next time to show.
    let next = when.next_times(now, &localizer.zone, TIMES_SHOWN).unwrap_or_default();
    format.print(&added, |text, added @ AddedAssignment { id, .. }| {
        text.styled(Tone::Strong, format_args!("Added {id}: "));
        text.line(format_args!("{} ({})", localizer.when(when), localizer.zone));
        render::assignment::times(text, &next, &localizer.when_notes(when, now), &localizer);
        describe_webhook(text, added);
        warn_without_daemon(text, session);
    })
}

async fn only_project(session: &mut OwnerSession) -> Result<String> {
    let projects = session.list::<Project>("/projects").await?;
    match &projects.into_iter().map(|project| project.name).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => bail!("there is no project yet; `kedalio project add` makes one"),
        names => bail!("name the project with --project: {}", names.join(", ")),
    }
}

impl AddAssignmentArgs {
    fn assignment(self, project: String) -> Result<NewAssignment> {
        let Trigger { cron, at, label, webhook, after } = self.trigger;
        let secret = self.signed.then(|| secret::read_signing("webhook's secret")).transpose()?;
        let webhook = webhook.then_some(NewWebhook { secret });
        let budget =
            BudgetSpec { cost: self.budget, deadline: self.deadline, ..BudgetSpec::default() };
        Ok(NewAssignment {
            brief: self.brief,
            project,
            when: NewWhen { cron, at, label, webhook, after, outcomes: self.outcomes },
            name: self.name,
            produces: self.produces,
            tell: self.tell.map(|audiences| audiences.into_iter().collect()),
            account: self.account,
            model: self.model,
            host: self.host,
            budget: Some(budget),
            grace: self.grace,
            daily_cap: self.daily_cap,
            owner_answer_within: self.owner_answer_within,
            check: self.finishing.check,
            pull_request: self.finishing.pull_request,
            ..NewAssignment::default()
        })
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
