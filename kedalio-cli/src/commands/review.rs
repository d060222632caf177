//! What a team has changed, `kedalio teams diff`, and `kedalio prune`.

use anyhow::{Context, Result, bail};
use kedalio_api::{Branch, BranchDiff, Diff, Items, Project, Prune, run_of_branch};
use kedalio_core::{RunId, TeamView};

use super::project;
use crate::render::pull;
use crate::render::team::{Changes, saved_branch};
use crate::session::{OwnerSession, url_encode};
use crate::terminal::Format;

#[derive(Debug, clap::Args)]
pub(crate) struct PruneArgs {
    /// [default: this repository's project]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Only name the branches
    #[arg(long)]
    dry_run: bool,
}

/// What the lead's branch has changed, if that is pushed and can be read.
pub(super) async fn changes(session: &mut OwnerSession, team: &TeamView) -> Option<Changes> {
    let (project, branch, path) = comparing(session, team, &team.runs[0].id, "").await.ok()?;
    let branches = format!("/projects/{}/branches", url_encode(&project.name));
    let client = session.client().await.ok()?;
    let (branches, comparison) =
        tokio::join!(client.get::<Items<Branch>>(&branches), client.get(&path));
    let branches = branches.map(|listed| listed.items).unwrap_or_default();
    let mut saved: Vec<_> = branches.into_iter().map(|branch| branch.name).collect();
    saved.retain(|name| {
        run_of_branch(name).is_some_and(|run| *run.team() == team.id && run.branch() != *name)
    });
    Some(Changes { comparison: comparison.ok()?, project, branch, saved })
}

pub(super) async fn diff(session: &mut OwnerSession, run: &RunId, format: Format) -> Result<()> {
    let team = session.client().await?.team(run.team()).await?;
    let (_, branch, path) = comparing(session, &team, run, "/diff").await?;
    let BranchDiff { patches, complete } = session.get(&path).await?;
    if !complete {
        bail!("the changes of {branch} are too large to show here; read them with git");
    }
    let diff = Diff { diff: patches.into_iter().map(|patch| patch.diff).collect() };
    format.print(&diff, |text, Diff { diff }| match diff.is_empty() {
        true => _ = text.line(format_args!("{branch} has no changes to show.")),
        false => pull::diff(text, diff),
    })
}

/// The project, the run's branch, and the path of the call that compares that with the team's start.
async fn comparing(
    session: &mut OwnerSession,
    team: &TeamView,
    id: &RunId,
    call: &str,
) -> Result<(Project, String, String)> {
    let run = team
        .runs
        .iter()
        .find(|run| run.id == *id)
        .with_context(|| format!("there is no run {id}"))?;
    let unpushed = || match &run.held_back {
        Some(held) => format!("the work of {id} is held back. To copy it: {}", held.fetch),
        None => format!("{id} has pushed nothing; `kedalio teams {}` shows how it stands", team.id),
    };
    let (name, branch) = team.project.as_ref().zip(saved_branch(run)).with_context(unpushed)?;
    let path = format!("/projects/{}", url_encode(name));
    let project: Project = session.get(&path).await?;
    let base = team.runs[0].start.as_ref().unwrap_or(&project.base_branch);
    // A branch that is merged may be gone, while the commit stays.
    let head = run.pushed.as_ref().unwrap_or(branch);
    let path = format!("{path}/compare{call}?base={}&head={}", url_encode(base), url_encode(head));
    Ok((project, branch.clone(), path))
}

pub(crate) async fn prune(
    session: &mut OwnerSession,
    args: PruneArgs,
    format: Format,
) -> Result<()> {
    let (projects, dry_run) = (session.list("/projects").await?, args.dry_run);
    let Project { name, base_branch, .. } = project::find(session, &projects, args.project)?;
    let path = format!("/projects/{}/prune", url_encode(name));
    let pruned: Items<Branch> = session.post(&path, &Prune { dry_run }).await?;
    format.print(&pruned, |text, Items { items }| {
        let done = if dry_run { "Would delete" } else { "Deleted" };
        for Branch { name, commit } in items {
            text.line(format_args!("{done} {name} (was {commit:.10})."));
        }
        if items.is_empty() {
            text.line(format_args!(
                "No ended team has a branch that is merged into {base_branch}."
            ));
        }
    })
}
