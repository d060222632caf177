//! A new project: picked from a forge's repositories, or typed.

use kedalio_api::{Forge, ForgeRepository, Project, ProjectChange, check_project_name};
use kedalio_service::Error;
use serde::Deserialize;

use super::{Tab, settings};
use crate::ui::*;

/// A longer list is narrowed by searching.
const REPOSITORIES_SHOWN: usize = 30;
const BRANCHES_NAMED: usize = 5;

#[derive(Deserialize)]
pub(super) struct Pick {
    forge: Option<String>,
    /// A part of a repository's name.
    #[serde(default)]
    search: String,
    /// Empty for one that will be typed.
    repository: Option<String>,
    #[serde(default)]
    name: String,
}

pub(super) async fn show(page: Page, Query(pick): Query<Pick>) -> Shown {
    let forges = page.service.forges(&page.caller).await?;
    let forge = forges.iter().find(|it| pick.forge.as_ref().is_none_or(|name| *name == it.name));
    if let Some(forge) = forge.filter(|_| pick.repository.is_none()) {
        return picker(&page, &forges, forge, pick.search.trim()).await;
    }
    let mut form = Form::with([
        ("name", pick.name),
        ("repository", pick.repository.unwrap_or_default()),
        ("forge", pick.forge.unwrap_or_default()),
    ]);
    let branches = branches(&page, &form).await;
    form.set("base_branch", blank()?.base_among(&branches));
    details(&page, &form, &branches).await
}

pub(super) async fn add(page: Page, mut form: Form) -> Shown {
    let name = form.required(&page, "name").unwrap_or_default();
    if !name.is_empty() && check_project_name(&name).is_err() {
        form.fault("name", t!(page, "projects-bad-name"));
    }
    let place = settings::read_place(&page, &mut form, &blank()?).await?;
    let branches = branches(&page, &form).await;
    if !branches.is_empty() && !branches.iter().any(|it| it == form.text("base_branch")) {
        let named = branches[..branches.len().min(BRANCHES_NAMED)].join(", ");
        form.fault("base_branch", t!(page, "projects-no-such-branch", branches = named));
    }
    if form.is_good() {
        match page.service.add_project(&page.caller, ProjectChange { name, ..place }).await {
            Ok(project) => return Ok(go_saved(Tab::Teams.address(&project.name))),
            Err(Error::ProjectExists(_)) => form.fault("name", t!(page, "projects-name-taken")),
            Err(error) => form.refuse(error),
        }
    }
    details(&page, &form, &branches).await
}

/// A project with every default, to try one field at a time on.
fn blank() -> Result<Project, Fault> {
    let (name, repository) = ("new".to_owned(), Some("/new".to_owned()));
    Ok(Project::new(ProjectChange { name, repository, ..ProjectChange::default() })?)
}

/// The repository's branches, its default one first. None if it does not answer, which does not
/// keep a project from being saved.
async fn branches(page: &Page, form: &Form) -> Vec<String> {
    let (repository, forge) = (form.text("repository"), form.optional("forge"));
    page.service.repository_branches(&page.caller, repository, forge).await.unwrap_or_default()
}

fn screen(page: &Page) -> Screen<'_> {
    page.screen(Section::Projects, t!(page, "projects-new"))
        .back("/projects", t!(page, "nav-projects"))
}

async fn picker(page: &Page, forges: &[Forge], forge: &Forge, search: &str) -> Shown {
    let address = |forge: &Forge| format!("/projects/new?forge={}", segment(&forge.name));
    let tabs = forges.iter().map(|it| (address(it), plain(&it.name), it == forge));
    let found = match page.service.repositories(&page.caller, &forge.name).await {
        Ok(all) => repositories(page, &address(forge), all, search),
        Err(error) => notice(
            Tone::Bad,
            html! {
                (prose(&error.to_string())) a href="/system/keys" { (t!(page, "projects-keys")) }
            },
        ),
    };
    let which_forge = html! { input type="hidden" name="forge" value=(forge.name); };
    let body = html! {
        (search_form(page, t!(page, "projects-search"), search, which_forge))
        (found)
    };
    Ok(screen(page)
        .lead(html! { (t!(page, "projects-pick", forge = forge.name.as_str())) })
        .actions(html! {
            a.button href="/projects/new?repository=" { (t!(page, "projects-type-address")) }
        })
        .tabs(tabs.filter(|_| forges.len() > 1))
        .show(body))
}

fn repositories(
    page: &Page,
    address: &str,
    mut found: Vec<ForgeRepository>,
    search: &str,
) -> Markup {
    let wanted = search.to_lowercase();
    found.retain(|it| it.name.to_lowercase().contains(&wanted));
    if found.is_empty() {
        return empty(
            t!(page, "projects-no-repository"),
            t!(page, "projects-no-repository-advice"),
            None,
        );
    }
    html! {
        ul.list {
            @for ForgeRepository { name, url, .. } in found.iter().take(REPOSITORIES_SHOWN) {
                li { a.item href={ (address) "&repository=" (segment(url)) "&name=" (segment(name)) } {
                    .item-main {
                        .item-title { (text(name)) }
                        .item-meta { (text(url)) }
                    }
                } }
            }
        }
        @if found.len() > REPOSITORIES_SHOWN {
            p.muted { (t!(page, "projects-more", count = found.len() - REPOSITORIES_SHOWN)) }
        }
    }
}

async fn details(page: &Page, form: &Form, branches: &[String]) -> Shown {
    let forges = page.service.forges(&page.caller).await?;
    Ok(screen(page).form(form).show(html! {
        @if forges.is_empty() {
            (notice(Tone::Neutral, html! { p {
                (t!(page, "projects-no-forge")) " "
                a href="/system/keys" { (t!(page, "projects-keys")) }
            } }))
        }
        form.card.stack method="post" action="/projects/new" {
            (form.problem())
            (form.field("name", t!(page, "projects-name")).hint(t!(page, "projects-name-hint"))
                .placeholder("personal/site").required().mono().input())
            (settings::place_fields(page, form, &forges, branches))
            .actions { button.primary { (t!(page, "projects-add")) } }
        }
    }))
}
