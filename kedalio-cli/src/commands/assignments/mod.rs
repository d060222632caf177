//! `kedalio assignments`: lists, shows, edits, fires, pauses and ends assignments.

mod add;
mod edit;
mod options;

use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::{RunNow, WatchView};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Firing, FiringState};
use kedalio_core::{FollowUp, FollowUpId};
use serde::Serialize;
use serde_json::json;

pub(super) use self::add::project_or_only;
use crate::arguments::Subcommands;
use crate::render;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum AssignmentsCommand {
    /// Add an assignment: a brief, and when to start a team for it
    Add(Box<add::AddAssignmentArgs>),
    /// Change the settings that are given. Its history, followers and webhook's address stay
    Edit(Box<edit::EditAssignmentArgs>),
    /// List assignments in three groups: recurring, once, and on an event. This is the default
    List {
        /// Only those of this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
    },
    /// Show one, with its newest firings
    Show {
        id: AssignmentId,
        /// How many firings
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
    },
    /// Fire one now, even if it is paused or has a live team. Its daily cap still applies
    Run { id: AssignmentId },
    /// Give its webhook a new address, or its label's webhook a new secret
    NewHook { id: AssignmentId },
    /// Start nothing more until it is resumed
    Pause { id: AssignmentId },
    /// Fire again from now on, and skip the times that passed during the pause
    Resume { id: AssignmentId },
    /// End one permanently, and keep its history
    Close { id: AssignmentId },
    /// Remove one with its history. The teams that it started stay
    Delete { id: AssignmentId },
    /// Cancel a follow-up that an agent has scheduled
    Cancel { id: FollowUpId },
}

#[derive(Serialize)]
struct Listing {
    items: Vec<AssignmentView>,
    follow_ups: Vec<FollowUp>,
}

#[derive(Serialize)]
struct Details {
    #[serde(flatten)]
    assignment: AssignmentView,
    watch: Option<WatchView>,
    firings: Vec<Firing>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<AssignmentsCommand>,
    format: Format,
) -> Result<ExitCode> {
    match args.command.unwrap_or(AssignmentsCommand::List { project: None }) {
        AssignmentsCommand::Add(args) => add::add(session, *args, format).await?,
        AssignmentsCommand::Edit(args) => edit::edit(session, *args, format).await?,
        AssignmentsCommand::List { project } => list(session, project, format).await?,
        AssignmentsCommand::Show { id, limit } => show_one(session, &id, limit, format).await?,
        AssignmentsCommand::Run { id } => return run_now(session, &id, format).await,
        AssignmentsCommand::NewHook { id } => {
            let renewed = session.post(&format!("/assignments/{id}/hook"), &json!({})).await?;
            format.print(&renewed, |text, renewed| {
                add::describe_webhook(text.line(format_args!("{id} has a new webhook.")), renewed);
            })?;
        }
        AssignmentsCommand::Pause { id } => change_state(session, &id, "pause", format).await?,
        AssignmentsCommand::Resume { id } => change_state(session, &id, "resume", format).await?,
        AssignmentsCommand::Close { id } => change_state(session, &id, "close", format).await?,
        AssignmentsCommand::Cancel { id } => {
            let cancelled = session.client().await?.cancel_follow_up(&id).await?;
            format.print_line(&cancelled, format_args!("Cancelled {id}."))?;
        }
        AssignmentsCommand::Delete { id } => delete(session, &id, format).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Only a daemon fires assignments. The temporary server of `kedalio run` does not.
pub(super) fn warn_without_daemon(text: &mut Text, session: &OwnerSession) {
    if session.server().is_none_or(|server| server.is_temporary) {
        let warning = "No server is running, and nothing fires without one: kedalio serve";
        text.styled_line(Tone::Caution, warning);
    }
}

async fn list(session: &mut OwnerSession, project: Option<String>, format: Format) -> Result<()> {
    let filter = project.map(|name| format!("project={}", url_encode(&name))).unwrap_or_default();
    let items = session.list(&format!("/assignments?{filter}")).await?;
    let all = Listing { items, follow_ups: session.list(&format!("/follow-ups?{filter}")).await? };
    let localizer = session.localizer().await?;
    format.print(&all, |text, Listing { items, follow_ups }| {
        if items.is_empty() && follow_ups.is_empty() {
            text.line("There is no assignment yet. `kedalio assignments add` makes one.");
            return;
        }
        render::assignment::groups(text, items, follow_ups, &localizer);
        warn_without_daemon(text, session);
    })
}

async fn show_one(
    session: &mut OwnerSession,
    id: &AssignmentId,
    limit: u32,
    format: Format,
) -> Result<()> {
    let assignment = session.get(&format!("/assignments/{id}")).await?;
    let watch = session.get(&format!("/assignments/{id}/watch")).await?;
    let firings = session.list(&format!("/assignments/{id}/firings?limit={limit}")).await?;
    let localizer = session.localizer().await?;
    let details = Details { assignment, watch, firings };
    format.print(&details, |text, Details { assignment, watch, firings }| {
        render::assignment::details(text, assignment, &localizer);
        text.list("problem", watch.iter().flat_map(|watch| &watch.problem));
        text.list("ignored", watch.iter().flat_map(|watch| &watch.notices)).end_line();
        text.each(firings, "It has not fired yet.", |text, firing| {
            render::assignment::firing(text, firing, &localizer.zone);
        });
    })
}

async fn run_now(
    session: &mut OwnerSession,
    id: &AssignmentId,
    format: Format,
) -> Result<ExitCode> {
    let path = format!("/assignments/{id}/run");
    let firing: Firing = session.post(&path, &RunNow::default()).await?;
    let zone = session.localizer().await?.zone;
    format.print(&firing, |text, firing| {
        render::assignment::firing(text, firing, &zone);
        if let Some(team) = &firing.team {
            text.line(format_args!("To follow it: kedalio run --follow {team}"));
        } else if firing.state == FiringState::Waiting {
            warn_without_daemon(text, session);
        }
    })?;
    Ok(match firing.state {
        FiringState::Waiting | FiringState::Started => ExitCode::SUCCESS,
        FiringState::Missed | FiringState::Skipped => ExitCode::FAILURE,
    })
}

async fn change_state(
    session: &mut OwnerSession,
    id: &AssignmentId,
    call: &str,
    format: Format,
) -> Result<()> {
    let path = format!("/assignments/{id}/{call}");
    let view: AssignmentView = session.post(&path, &json!({})).await?;
    let zone = session.localizer().await?.zone;
    format.print(&view, |text, view| {
        text.line(format_args!("{id} is {}.", view.state));
        text.list("next", view.next.map(|next| render::local_time(next, &zone)));
        render::assignment::ended_with(text, view);
    })
}

async fn delete(session: &mut OwnerSession, id: &AssignmentId, format: Format) -> Result<()> {
    let view: AssignmentView = session.delete(&format!("/assignments/{id}")).await?;
    format.print(&view, |text, view| {
        text.line(format_args!("Deleted {id} and its history. The teams that it started stay."));
        render::assignment::ended_with(text, view);
    })
}
