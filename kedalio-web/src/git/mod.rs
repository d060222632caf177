//! A project's Git tab: its pull requests and its branches.

mod branch;
mod diffs;
mod pull;

use std::collections::HashMap;

use axum::routing::{get, post};
use kedalio_api::{Branch, Commit, Page as Listing, Project, Pull};
use kedalio_core::{RunView, Timestamp};
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use crate::labels;
use crate::projects::Tab;
use crate::ui::{self, Page, PageResult, Path, Query, Routes, Screen, Section, Tone};

/// A longer list is narrowed by searching.
const BRANCHES_SHOWN: usize = 30;
/// How many of the newest teams have their branches described and listed first.
const TEAMS_DESCRIBED: u32 = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct GitQuery {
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
        .route("/projects/{name}/git/pulls/{number}", get(pull::show).post(pull::comment))
        .route("/projects/{name}/git/pulls/{number}/merge", post(pull::merge))
}

/// The name is in the query, since a browser would normalize a path with dots in it.
pub(crate) fn branch_address(project: &str, branch: &str) -> String {
    format!("{}/branch?name={}", Tab::Git.address(project), ui::url_encode(branch))
}

fn pull_address(project: &str, number: u64) -> String {
    format!("{}/pulls/{number}", Tab::Git.address(project))
}

/// A screen below the tab.
fn screen<'a>(page: &'a Page, project: &str, title: impl Into<String>) -> Screen<'a> {
    page.screen(Section::Projects, title).back(Tab::Git.address(project), project)
}

async fn tab(page: Page, Path(name): Path<String>, Query(query): Query<GitQuery>) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let project = service.projects().get(caller, &name).await?;
    let screen = Tab::Git.screen(&page, &project);
    let (branches, pulls) = tokio::join!(
        service.forges().branches(caller, &name),
        service.forges().pulls(caller, &name, query.all, query.page.unwrap_or(1).max(1)),
    );
    let branches = match branches {
        Ok(branches) => branches,
        Err(error) if error.kind().is_none() => return Err(error.into()),
        Err(error) => return Ok(screen.render(unreadable(&page, &project, &error))),
    };
    let teams = service.teams().list(caller, Some(&name), None, TEAMS_DESCRIBED).await?;
    let runs: Vec<_> = teams.iter().flat_map(|team| &team.runs).collect();
    let has_forge = service.forges().has_forge(&project).await;
    Ok(screen.render(html! {
        @if has_forge {
            section {
                h2 { (t!(page, "git-pulls")) }
                @match &pulls {
                    Ok(pulls) => (pull_list(&page, &name, pulls, query.all)),
                    Err(error) => (unreadable(&page, &project, error)),
                }
            }
        }
        section {
            h2 { (t!(page, "git-branches")) }
            (branch_list(&page, &project, branches, &runs, query.search.trim()))
        }
        @if !has_forge { p.muted { (t!(page, "git-local")) } }
    }))
}

fn unreadable(page: &Page, project: &Project, error: &Error) -> Markup {
    html! {
        .empty {
            p { strong { (t!(page, "git-unreadable")) } }
            (page.paragraph(error))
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
    let rows = pulls.items.iter().map(|pull| {
        let details = html! { .item-meta.dotted { (pull::outline(pull)) } };
        let (title, badge) = (ui::text(&pull.title), pull::state_badge(page, pull.state));
        html! { li { (ui::link_row(pull_address(project, pull.number), title, details, badge)) } }
    });
    html! {
        (ui::list(None, rows, (t!(page, "git-no-pulls"), t!(page, "git-no-pulls-advice"))))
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
    branches.retain(|branch| branch.name.to_lowercase().contains(&wanted));
    branches.sort_by_cached_key(|Branch { name, .. }| {
        let rank = runs.get(name).map_or(usize::MAX, |(rank, _)| *rank);
        (*name != project.base_branch, !protected.contains(name), rank, name.clone())
    });
    let rows = branches.iter().take(BRANCHES_SHOWN).map(|Branch { name, commit }| {
        let run = runs.get(name).map(|(_, run)| run);
        let (title, details) = match run {
            Some(run) => (ui::text(&labels::title(&run.brief)), ui::code(name)),
            None => (ui::code(name), html! { span.mono { (short_id(commit)) } }),
        };
        let badge = match run {
            Some(run) => labels::state_badge(page, run.state),
            None if *name == project.base_branch => ui::badge(Tone::Neutral, t!(page, "git-base")),
            None if protected.contains(name) => ui::badge(Tone::Neutral, t!(page, "git-protected")),
            None => html! {},
        };
        let address = branch_address(&project.name, name);
        html! { li { (ui::link_row(address, title, html! { .item-meta { (details) } }, badge)) } }
    });
    html! {
        @if is_long { (ui::search_form(page, t!(page, "git-search"), search, html! {})) }
        (ui::list(None, rows, (t!(page, "git-no-branches"), t!(page, "git-no-branches-advice"))))
        @if branches.len() > BRANCHES_SHOWN {
            p.muted { (t!(page, "projects-more", count = branches.len() - BRANCHES_SHOWN)) }
        }
    }
}

fn commit_list(page: &Page, project: &str, commits: &[Commit]) -> Markup {
    let rows = commits.iter().map(|Commit { id, author, date, message }| {
        let address = format!("{}/commits/{}", Tab::Git.address(project), ui::url_encode(id));
        let details = html! {
            .item-meta.dotted { span.mono { (short_id(id)) } span { (ui::text(author)) } (forge_date(page, date)) }
        };
        ui::link_row(address, ui::text(&labels::title(message)), details, html! {})
    });
    html! { ul.list { @for row in rows { li { (row) } } } }
}

fn short_id(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

/// A date as a forge gives it.
fn forge_date(page: &Page, date: &str) -> Markup {
    html! { @if let Ok(at) = date.parse::<Timestamp>() { (page.time(at)) } }
}
