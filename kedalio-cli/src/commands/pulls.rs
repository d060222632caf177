//! `kedalio pulls`.

use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use kedalio_api::{
    Diff, Merge, MergeMethod, NewComment, NewPull, NewReview, Page, Project, Pull, Remark,
    ReviewKind,
};
use serde::Serialize;

use super::{in_path, one_of};
use crate::data::DataOption;
use crate::link::Link;
use crate::show::pull as show;
use crate::terminal::{Format, Keyboard, Text};

const SHORTEST_COMMIT: usize = 7;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// [default: the one project that is on a forge]
    #[arg(long, value_name = "NAME", global = true)]
    project: Option<String>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the open pull requests
    List {
        /// Closed and merged ones too
        #[arg(long)]
        all: bool,
        /// Which page of a long list
        #[arg(long, default_value_t = 1)]
        page: u32,
    },
    /// Show one, with its comments and differences
    Show { number: u64 },
    /// Open one
    Open {
        /// The branch that it brings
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
        /// How its commits reach the base
        #[arg(long, default_value = "merge")]
        #[arg(value_parser = one_of::<MergeMethod>(&["merge", "squash", "rebase"]))]
        method: MergeMethod,
    },
}

#[derive(Serialize)]
struct Whole {
    #[serde(flatten)]
    pull: Pull,
    comments: Vec<Remark>,
    diff: String,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { command, project, data, format } = arguments;
    Link::with(&data.folder()?, async |link| {
        let project = match project {
            Some(name) => name,
            None => only_project(link.list("/projects").await?)?,
        };
        let pulls = format!("/projects/{}/pulls", in_path(&project));
        carry_out(link, &pulls, command.unwrap_or(Command::List { all: false, page: 1 }), format)
            .await
    })
    .await?;
    Ok(ExitCode::SUCCESS)
}

async fn carry_out(
    link: &mut Link,
    pulls: &str,
    command: Command,
    format: Format,
) -> anyhow::Result<()> {
    let client = link.client().await?;
    Ok(match command {
        Command::List { all, page } => {
            let page: Page<Pull> = client.get(&format!("{pulls}?all={all}&page={page}")).await?;
            format.print(&page, show::list)
        }
        Command::Show { number } => {
            let pull: Pull = link.get(&format!("{pulls}/{number}")).await?;
            let comments = link.list(&format!("{pulls}/{number}/comments")).await?;
            let Diff { diff } = link.get(&format!("{pulls}/{number}/diff")).await?;
            format.print(&Whole { pull, comments, diff }, |text, Whole { pull, comments, diff }| {
                show::describe(text, pull);
                comments.iter().for_each(|remark| show::remark(text.end_line(), remark));
                show::diff(text.end_line(), diff);
            })
        }
        Command::Open { branch: head, title, body, base } => format.print(
            &client.post(pulls, &NewPull { head, base, title, body }).await?,
            show::describe,
        ),
        Command::Comment { number, text: body } => {
            let path = format!("{pulls}/{number}/comments");
            format.print(&client.post(&path, &NewComment { body }).await?, show::remark)
        }
        Command::Review { number, review, text: body } => {
            let path = format!("{pulls}/{number}/reviews");
            format.print(&client.post(&path, &NewReview { review, body }).await?, show::remark)
        }
        Command::Merge { number, commit, method } => {
            let commit = reviewed(client.get(&format!("{pulls}/{number}")).await?, commit)?;
            let path = format!("{pulls}/{number}/merge");
            let merged = link.client().await?.post(&path, &Merge { commit, method }).await?;
            format.print(&merged, show::describe)
        }
    }?)
}

/// The whole hash of the pull request's tip, if that is the one that the owner means.
fn reviewed(pull: Pull, named: Option<String>) -> anyhow::Result<String> {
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
    show::describe(&mut text, &pull);
    keyboard.show(&text);
    ensure!(keyboard.confirm("Merge it?"), "nothing was merged");
    Ok(pull.commit)
}

fn only_project(mut projects: Vec<Project>) -> anyhow::Result<String> {
    projects.retain(|project| project.local_path().is_none());
    let mut names: Vec<_> = projects.into_iter().map(|project| project.name).collect();
    if names.len() > 1 {
        bail!("name a project with --project: {}", names.join(", "));
    }
    names.pop().context("no project is on a forge; `kedalio project add NAME ADDRESS` adds one")
}
