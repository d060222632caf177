//! The form that adds a project, and the picker of a forge's repositories before it.

use kedalio_api::{Forge, ForgeRepository, Project, ProjectChange, check_project_name};
use kedalio_service::Error;
use kedalio_text::invisible::spell_out;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Tab, settings};
use crate::ui::{self, Form, Page, PageResult, Query, Screen, Section, Tone};

/// A longer list is narrowed by searching.
const REPOSITORIES_SHOWN: usize = 30;

#[derive(Deserialize)]
pub(super) struct NewProjectQuery {
    forge: Option<String>,
    /// A part of a repository's name.
    #[serde(default)]
    search: String,
    /// Empty for one that will be typed.
    repository: Option<String>,
    #[serde(default)]
    name: String,
}

pub(super) async fn show(page: Page, Query(query): Query<NewProjectQuery>) -> PageResult {
    let forges = page.service.forges().list(&page.caller).await?;
    let forge =
        forges.iter().find(|forge| query.forge.as_ref().is_none_or(|name| *name == forge.name));
    if let Some(forge) = forge.filter(|_| query.repository.is_none()) {
        return picker(&page, &forges, forge, query.search.trim()).await;
    }
    let mut form = Form::with([
        ("name", query.name),
        ("repository", query.repository.unwrap_or_default()),
        ("forge", query.forge.unwrap_or_default()),
    ]);
    let branches = branches(&page, &form).await;
    form.set("base_branch", default_project()?.base_among(&branches));
    form_screen(&page, &form, &branches).await
}

pub(super) async fn add(page: Page, mut form: Form) -> PageResult {
    let name = form.required(&page, "name").unwrap_or_default();
    if !name.is_empty() && check_project_name(&name).is_err() {
        form.set_error("name", t!(page, "projects-bad-name"));
    }
    let change = settings::read_repository(&page, &mut form, &default_project()?).await?;
    let branches = settings::check_exists(&page, &mut form).await;
    if form.is_valid() {
        match page.service.projects().add(&page.caller, ProjectChange { name, ..change }).await {
            Ok(project) => return Ok(ui::redirect_saved(Tab::Teams.address(&project.name))),
            Err(Error::ProjectExists { .. }) => {
                form.set_error("name", t!(page, "projects-name-taken"))
            }
            Err(error) => form.refuse(error),
        }
    }
    form_screen(&page, &form, &branches).await
}

/// A project with every default, against which each field is validated alone.
fn default_project() -> PageResult<Project> {
    let (name, repository) = ("new".to_owned(), Some("/new".to_owned()));
    Ok(Project::new(ProjectChange { name, repository, ..ProjectChange::default() })?)
}

/// The repository's branches, its default one first. Empty if it cannot be read, which does
/// not keep a project from being saved.
async fn branches(page: &Page, form: &Form) -> Vec<String> {
    let (repository, forge) = (form.text("repository"), form.optional("forge"));
    let branches = page.service.forges().repository_branches(&page.caller, repository, forge);
    branches.await.unwrap_or_default()
}

fn screen(page: &Page) -> Screen<'_> {
    page.subscreen(Section::Projects, t!(page, "projects-new"))
}

async fn picker(page: &Page, forges: &[Forge], forge: &Forge, search: &str) -> PageResult {
    let address = |forge: &Forge| format!("/projects/new?forge={}", ui::url_encode(&forge.name));
    let tabs = forges.iter().map(|tab| (address(tab), spell_out(&tab.name), tab == forge));
    let found = match page.service.forges().repositories(&page.caller, &forge.name).await {
        Ok(all) => repositories(page, &address(forge), all, search),
        Err(error) => {
            let keys = html! { a href="/system/keys" { (t!(page, "projects-keys")) } };
            ui::notice(Tone::Bad, html! { (page.paragraph(&error)) (keys) })
        }
    };
    let which_forge = html! { input type="hidden" name="forge" value=(forge.name); };
    let body = html! {
        (ui::search_form(page, t!(page, "projects-search"), search, which_forge))
        (found)
    };
    let subtitle = html! { (t!(page, "projects-pick", forge = forge.name.as_str())) };
    let manual =
        html! { a.button href="/projects/new?repository=" { (t!(page, "projects-type-address")) } };
    let tabs = tabs.filter(|_| forges.len() > 1);
    Ok(screen(page).subtitle(subtitle).actions(manual).tabs(tabs).render(body))
}

fn repositories(
    page: &Page,
    address: &str,
    mut found: Vec<ForgeRepository>,
    search: &str,
) -> Markup {
    let wanted = search.to_lowercase();
    found.retain(|repository| repository.name.to_lowercase().contains(&wanted));
    let rows = found.iter().take(REPOSITORIES_SHOWN).map(|ForgeRepository { name, url, .. }| {
        let query = format!("&repository={}&name={}", ui::url_encode(url), ui::url_encode(name));
        let details = html! { .item-meta { (ui::text(url)) } };
        html! { li { (ui::link_row(address.to_owned() + &query, ui::text(name), details, html! {})) } }
    });
    let none = (t!(page, "projects-no-repository"), t!(page, "projects-no-repository-advice"));
    html! {
        (ui::list(None, rows, none))
        @if found.len() > REPOSITORIES_SHOWN {
            p.muted { (t!(page, "projects-more", count = found.len() - REPOSITORIES_SHOWN)) }
        }
    }
}

async fn form_screen(page: &Page, form: &Form, branches: &[String]) -> PageResult {
    let forges = page.service.forges().list(&page.caller).await?;
    Ok(screen(page).form(form).render(html! {
        @if forges.is_empty() {
            (ui::notice(Tone::Neutral, html! { p {
                (t!(page, "projects-no-forge")) " "
                a href="/system/keys" { (t!(page, "projects-keys")) }
            } }))
        }
        (form.card(page, "/projects/new", t!(page, "projects-add"), html! {
            (form.field("name", t!(page, "projects-name")).hint(t!(page, "projects-name-hint"))
                .placeholder("personal/site").required().mono().input())
            (settings::repository_fields(page, form, &forges, branches))
        }))
    }))
}
