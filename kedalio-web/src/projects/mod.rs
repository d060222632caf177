//! The list of projects, and the tabs that a project's pages share.

mod new;
pub(crate) mod owner_rules;
mod rules;
mod sandbox;
mod settings;

use axum::routing::{get, post};
use kedalio_api::Project;
use kedalio_core::{Digest, TeamId};
use kedalio_text::t;
use maud::{Markup, html};
use serde::Serialize;

use crate::ui::{
    self, Form, Page, PageError, PageResult, Paging, Path, Query, Routes, Screen, Section, Tone,
};
use crate::{labels, teams};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Teams,
    Assignments,
    Git,
    Rules,
    Sandbox,
    Settings,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/projects", get(list))
        .route("/projects/new", get(new::show).post(new::add))
        .route("/projects/{name}", get(teams_tab))
        .route("/projects/{name}/teams", get(teams_tab))
        .route("/projects/{name}/rules", get(rules::show).post(rules::save))
        .route("/projects/{name}/rules/defaults", post(rules::add_defaults))
        .route("/projects/{name}/rules/review", post(rules::review))
        .route("/projects/{name}/settings", get(settings::show).post(settings::save))
        .route("/projects/{name}/remove", post(settings::remove))
        .route(owner_rules::PATH, get(owner_rules::show).post(owner_rules::save))
        .merge(sandbox::routes())
}

impl Tab {
    /// A project's address always names a tab, since a project can be called `new`.
    pub(super) fn address(self, project: &str) -> String {
        let tab = match self {
            Self::Teams => "teams",
            Self::Assignments => "assignments",
            Self::Git => "git",
            Self::Rules => "rules",
            Self::Sandbox => "sandbox",
            Self::Settings => "settings",
        };
        format!("/projects/{}/{tab}", ui::url_encode(project))
    }

    /// The project's screen, open at this tab.
    pub(super) fn screen<'a>(self, page: &'a Page, project: &Project) -> Screen<'a> {
        let tabs = [
            (Self::Teams, t!(page, "projects-tab-teams")),
            (Self::Assignments, t!(page, "nav-assignments")),
            (Self::Git, t!(page, "projects-tab-git")),
            (Self::Rules, t!(page, "projects-tab-rules")),
            (Self::Sandbox, t!(page, "sandbox-tab")),
            (Self::Settings, t!(page, "projects-tab-settings")),
        ];
        page.subscreen(Section::Projects, &project.name)
            .subtitle(html! { .dotted { (repository_and_branch(project)) } })
            .actions(teams::new_button(page, Some(&project.name)))
            .tabs(tabs.map(|(tab, label)| (tab.address(&project.name), label, tab == self)))
    }
}

fn repository_and_branch(project: &Project) -> Markup {
    let repository = project.repository.trim_start_matches("https://");
    html! { span { (ui::text(repository)) } span { (ui::code(&project.base_branch)) } }
}

async fn list(page: Page) -> PageResult {
    let projects = page.service.projects().list(&page.caller).await?;
    let screen = page.screen(Section::Projects, t!(page, "nav-projects"));
    if projects.is_empty() {
        let action = Some(("/projects/new", t!(page, "projects-new")));
        let advice = t!(page, "projects-what");
        return Ok(screen.render(ui::empty_state(t!(page, "projects-none"), advice, action)));
    }
    let new = ui::new_button("/projects/new", t!(page, "projects-new"));
    Ok(screen.actions(new).render(html! {
        ul.list {
            @for project in &projects {
                @let details = html! { .item-meta.dotted { (repository_and_branch(project)) } };
                @let engine = ui::badge(Tone::Neutral, labels::engine_name(&page, project.engine));
                @let address = Tab::Teams.address(&project.name);
                li { (ui::link_row(address, ui::text(&project.name), details, engine)) }
            }
        }
    }))
}

async fn teams_tab(
    page: Page,
    Path(name): Path<String>,
    Query(Paging { before }): Query<Paging<TeamId>>,
) -> PageResult {
    let address = Tab::Teams.address(&name);
    let teams = teams::list(&page, Some(&name), before.as_ref(), &address).await?;
    // Its past teams stay, and their pages link here.
    if page.service.projects().is_removed(&page.caller, &name).await? {
        let notice = ui::notice(Tone::Neutral, t!(page, "gone-project"));
        return Ok(page.subscreen(Section::Projects, &name).render(html! { (notice) (teams) }));
    }
    let project = page.service.projects().get(&page.caller, &name).await?;
    let query = before.map(|team| format!("?before={team}")).unwrap_or_default();
    Ok(Tab::Teams.screen(&page, &project).live(address + &query).render(teams))
}

/// The form field that remembers what was saved when the form was opened.
const SEEN: &str = "seen";

fn fingerprint(saved: &impl Serialize) -> String {
    Digest::of(saved).as_str().to_owned()
}

fn seen_field(form: &Form) -> Markup {
    html! { input type="hidden" name=(SEEN) value=(form.text(SEEN)); }
}

/// Stops, once, a form that would undo what was saved elsewhere while it was open.
fn check_unchanged(form: &mut Form, saved: &impl Serialize) {
    let now = fingerprint(saved);
    if form.text(SEEN) != now {
        form.refuse(PageError::ChangedMeanwhile);
        form.set(SEEN, now);
    }
}
