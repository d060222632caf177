//! `kedalio backlog`: queues briefs for a project, and shows those that wait.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kedalio_api::backlog::{NewBriefs, read_briefs};
use kedalio_api::{CancelFiring, Items};
use kedalio_core::assignment::{AssignmentState, AssignmentView, Firing, FiringState};
use kedalio_core::{BudgetSpec, DurationSpec, Usd};
use kedalio_text::precise_money;

use super::assignments::{project_or_only, warn_without_daemon};
use crate::arguments::Finishing;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};
use crate::{render, typed_text};

const BRIEF_SHOWN: usize = 80;

#[derive(Debug, clap::Args)]
pub(crate) struct BacklogArgs {
    #[command(subcommand)]
    command: Option<BacklogCommand>,
    /// Whose backlog [default: the only project]
    #[arg(long, value_name = "NAME", global = true)]
    project: Option<String>,
}

#[derive(Debug, clap::Subcommand)]
enum BacklogCommand {
    /// Show the briefs that are at work, and those that wait. This is the default
    List,
    /// Queue briefs. The settings hold for the whole backlog, until they are given again
    Add(AddArgs),
    /// Take a brief that waits out of the queue
    Remove {
        /// Its number in the list
        number: u64,
    },
}

#[derive(Debug, clap::Args)]
struct AddArgs {
    /// What a team is to do; each brief gets its own
    #[arg(required_unless_present = "file")]
    briefs: Vec<String>,
    /// A list of briefs, one on each line or in each bullet. With -, standard input
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// How many teams work at once [default: at first 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    at_once: Option<u32>,
    /// The most that one team may spend, in dollars [default: at first 10]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    budget: Option<Usd>,
    /// How long one team may work [default: at first 24h]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    deadline: Option<DurationSpec>,
    #[command(flatten)]
    finishing: Finishing,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: BacklogArgs,
    format: Format,
) -> Result<()> {
    let project = project_or_only(session, args.project).await?;
    match args.command.unwrap_or(BacklogCommand::List) {
        BacklogCommand::Add(args) => add(session, project, args, format).await,
        BacklogCommand::List => list(session, &project, format).await,
        BacklogCommand::Remove { number } => {
            let backlog = find(session, &project).await?;
            let id = backlog.with_context(|| format!("{project} has no backlog"))?.id;
            let path = format!("/assignments/{id}/cancel");
            let view: AssignmentView =
                session.post(&path, &CancelFiring { firing: number }).await?;
            format.print_line(
                &view,
                format_args!("Removed brief {number}; {} left waiting.", view.waiting),
            )
        }
    }
}

async fn add(
    session: &mut OwnerSession,
    project: String,
    args: AddArgs,
    format: Format,
) -> Result<()> {
    let AddArgs { briefs, file, at_once, budget: cost, deadline, finishing } = args;
    let mut briefs: Vec<_> =
        briefs.into_iter().map(typed_text::of_argument).collect::<Result<_>>()?;
    briefs.extend(read_briefs(&file.as_deref().map_or(Ok(String::new()), typed_text::of_list)?));
    let new = NewBriefs {
        project,
        briefs,
        at_once,
        budget: Some(BudgetSpec { cost, deadline, ..BudgetSpec::default() }),
        check: finishing.check,
        pull_request: finishing.pull_request.then_some(true),
        key: None,
    };
    let view: AssignmentView = session.post("/backlog", &new).await?;
    let localizer = session.localizer().await?;
    format.print(&view, |text, view @ AssignmentView { id, plan, waiting, .. }| {
        let each = plan.team_cost();
        let all = precise_money(std::iter::repeat_n(each, *waiting).sum());
        text.styled(Tone::Strong, format_args!("Queued {} in {id}: ", new.briefs.len()));
        text.line(localizer.when(&plan.when));
        for brief in &new.briefs {
            text.add("  ").prose(render::first_line(brief, BRIEF_SHOWN)).end_line();
        }
        text.line(format_args!(
            "{waiting} waiting, at up to {} each and {all} in all.",
            precise_money(each)
        ));
        text.styled_line(Tone::Quiet, "To cap a day or a month: kedalio caps --daily AMOUNT");
        warn_if_paused(text, view);
        warn_without_daemon(text, session);
    })
}

async fn find(session: &mut OwnerSession, project: &str) -> Result<Option<AssignmentView>> {
    let all: Vec<AssignmentView> =
        session.list(&format!("/assignments?project={}", url_encode(project))).await?;
    let is_backlog =
        |it: &AssignmentView| it.plan.when.is_backlog() && it.state != AssignmentState::Closed;
    Ok(all.into_iter().find(is_backlog))
}

async fn list(session: &mut OwnerSession, project: &str, format: Format) -> Result<()> {
    let backlog = find(session, project).await?;
    let mut firings: Vec<Firing> = match &backlog {
        Some(view) => session.list(&format!("/assignments/{}/firings?limit=1000", view.id)).await?,
        None => Vec::new(),
    };
    firings.retain(|firing| firing.state == FiringState::Waiting || firing.live_team().is_some());
    firings.reverse();
    let zone = session.localizer().await?.zone;
    let none = "No brief waits. `kedalio backlog add` queues some.";
    format.print(&Items { items: firings }, |text, Items { items }| {
        text.each(items, none, |text, firing| render::assignment::firing(text, firing, &zone));
        backlog.iter().for_each(|view| warn_if_paused(text, view));
    })
}

fn warn_if_paused(text: &mut Text, AssignmentView { id, state, .. }: &AssignmentView) {
    if *state == AssignmentState::Paused {
        text.styled_line(
            Tone::Caution,
            format_args!("It is paused: kedalio assignments resume {id}"),
        );
    }
}
