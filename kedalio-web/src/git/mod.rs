//! A project's Git tab: its pull requests and its branches.

mod branch;
mod patches;
mod pull;

use std::collections::HashMap;

use kedalio_api::{Branch, Commit, Page as Listing, Project, Pull};
use kedalio_core::{RunView, Timestamp};
use kedalio_service::Error;
use serde::Deserialize;

use super::projects::Tab;
use super::teams;
use super::ui::*;

/// A longer list is narrowed by searching.
const BRANCHES_SHOWN: usize = 30;
/// How many of the newest teams have their branches described and listed first.
const TEAMS_DESCRIBED: u32 = 20;
const TITLE_LENGTH: usize = 90;

#[derive(Default, Deserialize)]
#[serde(default)]
struct View {
    /// Also the pull requests that are merged or closed.
    all: bool,
    page: Option<u32>,
    /// A part of a branch's name.
    search: String,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/projects/{name}/git", get(tab))
        .route("/projects/{name}/git/branch", get(branch::show).post(branch::open_pull))
        .route("/projects/{name}/git/commits/{commit}", get(branch::commit))
        .route("/projects/{name}/git/pulls/{number}", get(pull::show).post(pull::remark))
        .route("/projects/{name}/git/pulls/{number}/merge", post(pull::merge))
}

/// The name is in the query, since a browser would mend a path with dots in it.
fn branch_address(project: &str, branch: &str) -> String {
    format!("{}/branch?name={}", Tab::Git.address(project), segment(branch))
}

fn pull_address(project: &str, number: u64) -> String {
    format!("{}/pulls/{number}", Tab::Git.address(project))
}

/// A screen below the tab.
fn screen<'a>(page: &'a Page, project: &str, title: impl Into<String>) -> Screen<'a> {
    page.screen(Section::Projects, title).back(Tab::Git.address(project), project)
}

async fn tab(page: Page, Id(name): Id<String>, Query(view): Query<View>) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let project = service.project(caller, &name).await?;
    let screen = Tab::Git.screen(&page, &project);
    let (branches, pulls) = tokio::join!(
        service.branches(caller, &name),
        service.pulls(caller, &name, view.all, view.page.unwrap_or(1).max(1)),
    );
    let branches = match branches {
        Ok(branches) => branches,
        Err(error) => return Ok(screen.show(trouble(&page, &project, &error))),
    };
    let teams = service.teams(caller, Some(&name), None, TEAMS_DESCRIBED).await?;
    let runs: Vec<_> = teams.iter().flat_map(|team| &team.runs).collect();
    Ok(screen.show(html! {
        @if project.local_path().is_none() {
            section {
                h2 { (t!(page, "git-pulls")) }
                @match &pulls {
                    Ok(pulls) => (pull_list(&page, &name, pulls, view.all)),
                    Err(error) => (trouble(&page, &project, error)),
                }
            }
        }
        section {
            h2 { (t!(page, "git-branches")) }
            (branch_list(&page, &project, branches, &runs, view.search.trim()))
        }
        @if project.local_path().is_some() { p.muted { (t!(page, "git-local")) } }
    }))
}

fn trouble(page: &Page, project: &Project, error: &Error) -> Markup {
    html! {
        .empty {
            p { strong { (t!(page, "git-unreadable")) } }
            (prose(&error.to_string()))
            .actions {
                a.button href="/system/keys" { (t!(page, "projects-keys")) }
                a.button href=(Tab::Settings.address(&project.name)) {
                    (t!(page, "projects-tab-settings"))
                }
            }
        }
    }
}

fn pull_list(page: &Page, project: &str, pulls: &Listing<Pull>, all: bool) -> Markup {
    html! {
        @if pulls.items.is_empty() {
            (empty(t!(page, "git-no-pulls"), t!(page, "git-no-pulls-advice"), None))
        } @else {
            ul.list { @for it in &pulls.items {
                li { a.item href=(pull_address(project, it.number)) {
                    .item-main {
                        .item-title { (text(&it.title)) }
                        .item-meta.dotted { (pull::outline(it)) }
                    }
                    (pull::state_badge(page, it.state))
                } }
            } }
        }
        .actions {
            @if let Some(next) = pulls.next {
                a.button.small href={ "?all=" (all) "&page=" (next) } { (t!(page, "projects-older")) }
            }
            a.button.small.quiet href={ "?all=" (!all) } {
                @if all { (t!(page, "git-only-open")) } @else { (t!(page, "git-also-closed")) }
            }
        }
    }
}

/// The base branch, then those of `runs` in their order, then the rest by name.
fn branch_list(
    page: &Page,
    project: &Project,
    mut branches: Vec<Branch>,
    runs: &[&RunView],
    search: &str,
) -> Markup {
    let is_long = branches.len() > BRANCHES_SHOWN;
    let ranked = runs.iter().enumerate().map(|(rank, run)| (run.id.branch(), (rank, *run)));
    let runs: HashMap<_, _> = ranked.collect();
    let (wanted, protected) = (search.to_lowercase(), project.protected_branches());
    branches.retain(|it| it.name.to_lowercase().contains(&wanted));
    branches.sort_by_cached_key(|Branch { name, .. }| {
        let rank = runs.get(name).map_or(usize::MAX, |(rank, _)| *rank);
        (*name != project.base_branch, !protected.contains(name), rank, name.clone())
    });
    html! {
        @if is_long { (search_form(page, t!(page, "git-search"), search, html! {})) }
        @if branches.is_empty() {
            (empty(t!(page, "git-no-branches"), t!(page, "git-no-branches-advice"), None))
        } @else {
            ul.list { @for Branch { name, commit } in branches.iter().take(BRANCHES_SHOWN) {
                @let run = runs.get(name).map(|(_, run)| run);
                li { a.item href=(branch_address(&project.name, name)) {
                    .item-main {
                        @if let Some(run) = run {
                            .item-title { (text(&excerpt(&run.brief, TITLE_LENGTH))) }
                            .item-meta { (code(name)) }
                        } @else {
                            .item-title { (code(name)) }
                            .item-meta { span.mono { (short(commit)) } }
                        }
                    }
                    @if let Some(run) = run {
                        (teams::state_badge(page, run.state))
                    } @else if *name == project.base_branch {
                        (badge(Tone::Neutral, t!(page, "git-base")))
                    } @else if protected.contains(name) {
                        (badge(Tone::Neutral, t!(page, "git-protected")))
                    }
                } }
            } }
        }
        @if branches.len() > BRANCHES_SHOWN {
            p.muted { (t!(page, "projects-more", count = branches.len() - BRANCHES_SHOWN)) }
        }
    }
}

fn commit_list(page: &Page, project: &str, commits: &[Commit]) -> Markup {
    html! {
        ul.list { @for Commit { id, author, date, message } in commits {
            li { a.item href={ (Tab::Git.address(project)) "/commits/" (segment(id)) } {
                .item-main {
                    .item-title { (text(&excerpt(message, TITLE_LENGTH))) }
                    .item-meta.dotted { span.mono { (short(id)) } span { (text(author)) } (when(page, date)) }
                }
            } }
        } }
    }
}

fn short(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

/// A date as a forge gives it.
fn when(page: &Page, date: &str) -> Markup {
    html! { @if let Ok(at) = date.parse::<Timestamp>() { (page.time(at)) } }
}
