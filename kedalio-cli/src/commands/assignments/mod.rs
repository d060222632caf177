//! `kedalio assignments`.

mod add;
mod hook;

use std::process::ExitCode;

use kedalio_api::{Preferences, RunNow, WatchView};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Firing, FiringState, When};
use kedalio_core::{FollowUp, FollowUpId};
use serde::Serialize;

use super::in_path;
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Tone};

const NO_SERVER: &str = "No server is running, and nothing fires without one: kedalio serve";

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add work with a "when"
    Add(Box<add::Arguments>),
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
    /// Fire one now, even if it is paused or at work. Its daily cap holds
    Run { id: AssignmentId },
    /// Give its webhook a new address, or its label's webhook a new secret
    NewHook { id: AssignmentId },
    /// Start nothing more until it is resumed
    Pause { id: AssignmentId },
    /// Go on from now, without making up for the pause
    Resume { id: AssignmentId },
    /// End one for good, and keep its history
    Close { id: AssignmentId },
    /// Remove one with its history. The teams that it started stay
    Delete { id: AssignmentId },
    /// Cancel a follow-up that an agent has scheduled
    Cancel { id: FollowUpId },
}

#[derive(Serialize)]
struct Listed {
    items: Vec<AssignmentView>,
    follow_ups: Vec<FollowUp>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    assignment: AssignmentView,
    watch: Option<WatchView>,
    firings: Vec<Firing>,
}

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    Link::with(&data.folder()?, async |link| {
        match command.unwrap_or(Command::List { project: None }) {
            Command::Add(arguments) => add::add(link, *arguments, format).await?,
            Command::List { project } => list(link, project, format).await?,
            Command::Show { id, limit } => show_one(link, &id, limit, format).await?,
            Command::Run { id } => return run_now(link, &id, format).await,
            Command::NewHook { id } => hook::renew(link, &id, format).await?,
            Command::Pause { id } => switch(link, &id, "pause", format).await?,
            Command::Resume { id } => switch(link, &id, "resume", format).await?,
            Command::Close { id } => switch(link, &id, "close", format).await?,
            Command::Cancel { id } => {
                let cancelled = link.client().await?.cancel_follow_up(&id).await?;
                format.print(&cancelled, |text, _| {
                    text.line(format_args!("Cancelled {id}."));
                })?;
            }
            Command::Delete { id } => delete(link, &id, format).await?,
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// The server that `kedalio run` starts for itself will not be there at night.
fn has_server(link: &Link) -> bool {
    link.server().is_some_and(|server| !server.is_temporary)
}

async fn list(link: &mut Link, project: Option<String>, format: Format) -> anyhow::Result<()> {
    let filter = project.map(|name| format!("project={}", in_path(&name))).unwrap_or_default();
    let items = link.list(&format!("/assignments?{filter}")).await?;
    let all = Listed { items, follow_ups: link.list(&format!("/follow-ups?{filter}")).await? };
    let preferences: Preferences = link.get("/preferences").await?;
    Ok(format.print(&all, |text, Listed { items, follow_ups }| {
        if items.is_empty() && follow_ups.is_empty() {
            text.line("There is no assignment yet. `kedalio assignments add` makes one.");
            return;
        }
        show::assignment::groups(text, items, follow_ups, &preferences);
        if !has_server(link) {
            text.toned(Tone::Caution, NO_SERVER).end_line();
        }
    })?)
}

async fn show_one(
    link: &mut Link,
    id: &AssignmentId,
    limit: u32,
    format: Format,
) -> anyhow::Result<()> {
    let assignment = link.get(&format!("/assignments/{id}")).await?;
    let watch = link.get(&format!("/assignments/{id}/watch")).await?;
    let firings = link.list(&format!("/assignments/{id}/firings?limit={limit}")).await?;
    let preferences: Preferences = link.get("/preferences").await?;
    Ok(format.print(
        &Shown { assignment, watch, firings },
        |text, Shown { assignment, watch, firings }| {
            show::assignment::details(text, assignment, &preferences);
            text.list("problem", watch.iter().flat_map(|it| &it.problem));
            text.end_line();
            if firings.is_empty() {
                text.line("It has not fired yet.");
            }
            firings.iter().for_each(|it| show::assignment::firing(text, it, &preferences.zone));
        },
    )?)
}

async fn run_now(link: &mut Link, id: &AssignmentId, format: Format) -> anyhow::Result<ExitCode> {
    let path = format!("/assignments/{id}/run");
    let firing: Firing = link.client().await?.post(&path, &RunNow::default()).await?;
    let Preferences { zone, .. } = link.get("/preferences").await?;
    format.print(&firing, |text, firing| {
        show::assignment::firing(text, firing, &zone);
        if let Some(team) = &firing.team {
            text.line(format_args!("To follow it: kedalio run --follow {team}"));
        } else if firing.state == FiringState::Waiting && !has_server(link) {
            text.toned(Tone::Caution, NO_SERVER).end_line();
        }
    })?;
    Ok(match firing.state {
        FiringState::Waiting | FiringState::Started => ExitCode::SUCCESS,
        FiringState::Missed | FiringState::Skipped => ExitCode::FAILURE,
    })
}

async fn switch(
    link: &mut Link,
    id: &AssignmentId,
    call: &str,
    format: Format,
) -> anyhow::Result<()> {
    let path = format!("/assignments/{id}/{call}");
    let view: AssignmentView = link.client().await?.post(&path, &serde_json::json!({})).await?;
    let Preferences { zone, .. } = link.get("/preferences").await?;
    Ok(format.print(&view, |text, view| {
        text.line(format_args!("{id} is {}.", view.state));
        text.list("next", view.next.map(|next| show::wall(next, &zone)));
    })?)
}

async fn delete(link: &mut Link, id: &AssignmentId, format: Format) -> anyhow::Result<()> {
    let view: AssignmentView = link.client().await?.delete(&format!("/assignments/{id}")).await?;
    let mut others = link.list::<AssignmentView>("/assignments").await?;
    others.retain(|other| matches!(&other.plan.when, When::After { after, .. } if after == id));
    Ok(format.print(&view, |text, _| {
        text.line(format_args!("Deleted {id} and its history. The teams that it started stay."));
        for AssignmentView { id: follower, .. } in others {
            text.line(format_args!("{follower} came after it, and waits for another named {id}."));
        }
    })?)
}
