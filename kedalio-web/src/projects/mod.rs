//! Projects: the list, and the frame that each project's tabs share.

mod new;
mod rules;
mod settings;

use kedalio_api::Project;
use kedalio_core::{Digest, TeamId};
use serde::{Deserialize, Serialize};

use super::teams;
use super::ui::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Teams,
    Assignments,
    Git,
    Rules,
    Settings,
}

/// The project that a link to a form has chosen.
#[derive(Deserialize)]
pub(super) struct Preset {
    #[serde(default)]
    pub(super) project: String,
}

#[derive(Deserialize)]
struct Older {
    before: Option<TeamId>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/projects", get(list))
        .route("/projects/new", get(new::show).post(new::add))
        .route("/projects/{name}", get(teams_tab))
        .route("/projects/{name}/teams", get(teams_tab))
        .route("/projects/{name}/rules", get(rules::show).post(rules::save))
        .route("/projects/{name}/rules/review", post(rules::review))
        .route("/projects/{name}/settings", get(settings::show).post(settings::save))
        .route("/projects/{name}/remove", post(settings::remove))
}

impl Tab {
    pub(super) fn address(self, project: &str) -> String {
        let tab = match self {
            Self::Teams => "teams",
            Self::Assignments => "assignments",
            Self::Git => "git",
            Self::Rules => "rules",
            Self::Settings => "settings",
        };
        format!("/projects/{}/{tab}", segment(project))
    }

    /// The project's screen, open at this tab.
    pub(super) fn screen<'a>(self, page: &'a Page, project: &Project) -> Screen<'a> {
        let tabs = [
            (Self::Teams, t!(page, "projects-tab-teams")),
            (Self::Assignments, t!(page, "nav-assignments")),
            (Self::Git, t!(page, "projects-tab-git")),
            (Self::Rules, t!(page, "projects-tab-rules")),
            (Self::Settings, t!(page, "projects-tab-settings")),
        ];
        page.screen(Section::Projects, &project.name)
            .back("/projects", t!(page, "nav-projects"))
            .lead(html! { .dotted { (whereabouts(project)) } })
            .actions(teams::new_button(page, Some(&project.name)))
            .tabs(tabs.map(|(tab, label)| (tab.address(&project.name), label, tab == self)))
    }
}

/// A project's page. It names a tab, since a project can be called `new`.
fn whereabouts(project: &Project) -> Markup {
    let repository = project.repository.trim_start_matches("https://");
    html! { span { (text(repository)) } span { (code(&project.base_branch)) } }
}

async fn list(page: Page) -> Shown {
    let projects = page.service.projects(&page.caller).await?;
    let screen = page.screen(Section::Projects, t!(page, "nav-projects"));
    if projects.is_empty() {
        let action = Some(("/projects/new", t!(page, "projects-new")));
        return Ok(screen.show(empty(
            t!(page, "projects-none"),
            t!(page, "projects-what"),
            action,
        )));
    }
    let new = html! {
        a.button.primary href="/projects/new" { (icon(Icon::Plus)) (t!(page, "projects-new")) }
    };
    Ok(screen.actions(new).show(html! {
        ul.list {
            @for project in &projects {
                li { a.item href=(Tab::Teams.address(&project.name)) {
                    .item-main {
                        .item-title { (text(&project.name)) }
                        .item-meta.dotted { (whereabouts(project)) }
                    }
                    (badge(Tone::Neutral, teams::engine_name(&page, project.engine)))
                } }
            }
        }
    }))
}

async fn teams_tab(
    page: Page,
    Id(name): Id<String>,
    Query(Older { before }): Query<Older>,
) -> Shown {
    let project = page.service.project(&page.caller, &name).await?;
    let address = Tab::Teams.address(&name);
    let teams = teams::list(&page, Some(&name), before.as_ref(), &address).await?;
    let query = before.map(|team| format!("?before={team}")).unwrap_or_default();
    Ok(Tab::Teams.screen(&page, &project).live(address + &query).show(teams))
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
fn check_unchanged(page: &Page, form: &mut Form, saved: &impl Serialize) {
    let now = fingerprint(saved);
    if form.text(SEEN) != now {
        form.refuse(t!(page, "projects-changed-meanwhile"));
        form.set(SEEN, now);
    }
}
