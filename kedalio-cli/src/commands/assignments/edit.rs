//! `kedalio assignments edit`: changes some of an assignment's settings.

use anyhow::{Result, ensure};
use kedalio_api::{AssignmentChange, NewWhen};
use kedalio_core::BudgetSpec;
use kedalio_core::assignment::{AssignmentId, AssignmentView, Backlog};

use super::add::read_back;
use super::options::{Filters, Settings, Trigger};
use crate::session::OwnerSession;
use crate::terminal::Format;
use crate::typed_text;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "What is not given stays. An empty text or name, such as --host '', is removed."
)]
pub(crate) struct EditAssignmentArgs {
    id: AssignmentId,
    /// What each team is to do. With -, standard input
    #[arg(long, value_name = "TEXT")]
    brief: Option<String>,
    /// Where it works
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// For a backlog: how many teams work at once
    #[arg(long, value_name = "N", conflicts_with = "trigger", allow_negative_numbers = true)]
    at_once: Option<u32>,
    #[command(flatten)]
    trigger: Trigger,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    settings: Settings,
    /// Use the project's check again
    #[arg(long, conflicts_with = "check")]
    project_check: bool,
    /// Open no more pull requests
    #[arg(long, conflicts_with = "pull_request")]
    no_pull_request: bool,
}

pub(super) async fn edit(
    session: &mut OwnerSession,
    args: EditAssignmentArgs,
    format: Format,
) -> Result<()> {
    let (path, settings) = (format!("/assignments/{}", args.id), args.settings);
    let old: AssignmentView = session.get(&path).await?;
    ensure!(
        args.at_once.is_none() || old.plan.when.is_backlog(),
        "--at-once is only for a backlog"
    );
    let backlog = |at_once| NewWhen { backlog: Some(Backlog { at_once }), ..NewWhen::default() };
    let or_default = |text: Option<String>| text.map(|text| Some(text).filter(|it| !it.is_empty()));
    let change = AssignmentChange {
        brief: args.brief.map(typed_text::of_argument).transpose()?,
        project: args.project,
        when: args.trigger.when(args.filters, Some(&old.plan.when))?.or(args.at_once.map(backlog)),
        budget: Some(settings.budget()).filter(|budget| *budget != BudgetSpec::default()),
        tell: settings.tell.map(|audiences| audiences.into_iter().collect()),
        grace: settings.grace,
        daily_cap: settings.daily_cap,
        owner_answer_within: settings.owner_answer_within,
        pull_request: (settings.finishing.pull_request || args.no_pull_request)
            .then_some(!args.no_pull_request),
        produces: or_default(settings.produces),
        account: or_default(settings.account),
        model: or_default(settings.model),
        host: or_default(settings.host),
        check: settings.finishing.check.map(Some).or(args.project_check.then_some(None)),
        ..AssignmentChange::default()
    };
    ensure!(
        change != AssignmentChange::default(),
        "name a setting to change, such as --schedule 'every day at 9'"
    );
    let edited = session.client().await?.patch(&path, &change).await?;
    read_back(session, "Changed", edited, format).await
}
