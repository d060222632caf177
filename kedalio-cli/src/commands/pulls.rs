//! `kedalio pulls`: lists, opens, reviews and merges a project's pull requests.

use anyhow::{Context, Result, bail, ensure};
use kedalio_api::{
    Diff, Merge, MergeMethod, NewComment, NewPull, NewReview, Page, Project, Pull, Remark,
    ReviewKind,
};
use serde::Serialize;

use crate::arguments::one_of;
use crate::render::pull;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Keyboard, Text, print_stderr};

const SHORTEST_COMMIT: usize = 7;

#[derive(Debug, clap::Args)]
pub(crate) struct PullsArgs {
    #[command(subcommand)]
    command: Option<PullsCommand>,
    /// [default: the one project that is on a forge]
    #[arg(long, value_name = "NAME", global = true)]
    project: Option<String>,
}

#[derive(Debug, clap::Subcommand)]
enum PullsCommand {
    /// List the open pull requests
    List {
        /// Closed and merged ones too
        #[arg(long)]
        all: bool,
        /// Which page of a long list
        #[arg(long, default_value_t = 1)]
        page: u32,
    },
    /// Show one, with its comments and its diff
    Show { number: u64 },
    /// Open one
    Open {
        /// The branch to be merged
        branch: String,
        /// Its title
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        /// Its description
        #[arg(long, default_value = "", allow_hyphen_values = true)]
        body: String,
        /// The branch that it goes into [default: the project's base branch]
        #[arg(long)]
        base: Option<String>,
    },
    /// Comment on one
    Comment { number: u64, text: String },
    /// Review one
    Review {
        number: u64,
        #[arg(value_parser = one_of::<ReviewKind>(&["approve", "request_changes", "comment"]))]
        review: ReviewKind,
        #[arg(default_value = "")]
        text: String,
    },
    /// Merge one, if its branch has not moved since you reviewed it
    Merge {
        number: u64,
        /// The tip that you reviewed. Without it, the present one is shown for you to confirm
        #[arg(long, value_name = "HASH")]
        commit: Option<String>,
        /// How to merge its commits
        #[arg(long, default_value = "merge")]
        #[arg(value_parser = one_of::<MergeMethod>(&["merge", "squash", "rebase"]))]
        method: MergeMethod,
    },
}

#[derive(Serialize)]
struct PullDetails {
    #[serde(flatten)]
    pull: Pull,
    comments: Vec<Remark>,
    diff: String,
}

pub(crate) async fn run(session: &mut OwnerSession, args: PullsArgs, format: Format) -> Result<()> {
    let project = match args.project {
        Some(name) => name,
        None => only_project(session).await?,
    };
    let pulls = format!("/projects/{}/pulls", url_encode(&project));
    let client = session.client().await?;
    match args.command.unwrap_or(PullsCommand::List { all: false, page: 1 }) {
        PullsCommand::List { all, page } => {
            let page: Page<Pull> = client.get(&format!("{pulls}?all={all}&page={page}")).await?;
            format.print(&page, pull::list)
        }
        PullsCommand::Show { number } => {
            let pull: Pull = session.get(&format!("{pulls}/{number}")).await?;
            let comments = session.list(&format!("{pulls}/{number}/comments")).await?;
            let diff = match session.client().await?.get(&format!("{pulls}/{number}/diff")).await {
                Ok(Diff { diff }) => diff,
                Err(error) if error.code() == Some("forge_refused") => {
                    print_stderr(format_args!("warning: its diff is left out, since {error}"));
                    String::new()
                }
                Err(error) => return Err(error.into()),
            };
            format.print(&PullDetails { pull, comments, diff }, describe)
        }
        PullsCommand::Open { branch: head, title, body, base } => {
            let new = NewPull { head, base, title, body };
            let pull: Pull = client.post(&pulls, &new).await?;
            let texts = |title: &str, body: &str| [title, body].map(|text| text.trim().to_owned());
            if texts(&pull.title, &pull.body) != texts(&new.title, &new.body) {
                print_stderr("warning: this one was open already, and keeps its title and text");
            }
            format.print(&pull, pull::describe)
        }
        PullsCommand::Comment { number, text: body } => {
            let path = format!("{pulls}/{number}/comments");
            format.print(&client.post(&path, &NewComment { body }).await?, pull::remark)
        }
        PullsCommand::Review { number, review, text: body } => {
            let path = format!("{pulls}/{number}/reviews");
            format.print(&client.post(&path, &NewReview { review, body }).await?, pull::remark)
        }
        PullsCommand::Merge { number, commit, method } => {
            let commit = reviewed(client.get(&format!("{pulls}/{number}")).await?, commit)?;
            let path = format!("{pulls}/{number}/merge");
            let merged = session.post(&path, &Merge { commit, method }).await?;
            format.print(&merged, pull::describe)
        }
    }
}

fn describe(text: &mut Text, PullDetails { pull, comments, diff }: &PullDetails) {
    pull::describe(text, pull);
    comments.iter().for_each(|remark| pull::remark(text.end_line(), remark));
    pull::diff(text.end_line(), diff);
}

/// The whole hash of the pull request's tip, if that is the one that the owner means.
fn reviewed(pull: Pull, named: Option<String>) -> Result<String> {
    let tip = &pull.commit;
    if let Some(named) = named {
        ensure!(
            named.len() >= SHORTEST_COMMIT && tip.starts_with(&named.to_lowercase()),
            "its tip is {tip}, and not {named}; review it with `kedalio pulls show {}`",
            pull.number
        );
        return Ok(pull.commit);
    }
    let (mut keyboard, mut text) = (Keyboard::open(), Text::new());
    ensure!(
        keyboard.is_terminal(),
        "name the tip that you reviewed with --commit; it is now {tip}"
    );
    pull::describe(&mut text, &pull);
    keyboard.show(&text);
    ensure!(keyboard.confirm("Merge it?"), "nothing was merged");
    Ok(pull.commit)
}

async fn only_project(session: &mut OwnerSession) -> Result<String> {
    let mut projects: Vec<Project> = session.list("/projects").await?;
    let here =
        super::project::find(session, &projects, None).ok().map(|project| project.name.clone());
    projects.retain(|project| project.local_path().is_none());
    // A checkout's project has the pull requests of its `origin`.
    if let Some(name) = here.filter(|_| projects.len() != 1) {
        return Ok(name);
    }
    let mut names: Vec<_> = projects.into_iter().map(|project| project.name).collect();
    if names.len() > 1 {
        bail!("name a project with --project: {}", names.join(", "));
    }
    names.pop().context("no project is on a forge; `kedalio project add NAME ADDRESS` adds one")
}
