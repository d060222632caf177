//! The form that creates an assignment, whose fields also edit one.

use kedalio_api::NewAssignment;
use kedalio_core::assignment::AssignmentId;
use kedalio_text::t;
use maud::{Markup, html};

use super::{address, webhook, when};
use crate::team_settings;
use crate::ui::{self, Form, Page, PageResult, ProjectQuery, Query, Section};

/// Folded away until one of them is filled in.
const ADVANCED_FIELDS: [&str; 4] = ["name", "host", "daily_cap", "grace"];

pub(super) async fn show(page: Page, Query(query): Query<ProjectQuery>) -> PageResult {
    let start = [
        ("project", query.project.as_str()),
        ("kind", "cron"),
        ("repeat", "workday"),
        ("time", "08:00"),
        ("tell", "journal"),
        ("budget", "10"),
    ];
    form_screen(&page, &Form::with(start)).await
}

pub(super) async fn add(page: Page, mut form: Form) -> PageResult {
    let (brief, when) = (form.required(&page, "brief"), when::read(&page, &mut form).await);
    let (brief, when) = (brief.unwrap_or_default(), when.unwrap_or_default());
    let new = NewAssignment { brief, when, ..read(&page, &mut form) };
    if let Some(added) = form.submit(page.service.assignments().add(&page.caller, new)).await {
        return webhook::show_once(&page, t!(page, "assignments-added"), &added);
    }
    if form.text("kind") == "webhook" {
        form.ask_again(&page, "secret");
    }
    form_screen(&page, &form).await
}

/// All but the brief and the "when".
pub(super) fn read(page: &Page, form: &mut Form) -> NewAssignment {
    let settings = team_settings::read(page, form);
    NewAssignment {
        project: form.required(page, "project").unwrap_or_default(),
        key: form.optional("key"),
        name: form.parse("name", t!(page, "assignments-bad-name"), |typed| typed.parse().ok()),
        produces: form.optional("produces"),
        tell: Some(form.choices("tell").into_iter().collect()),
        engine: settings.engine,
        account: settings.account,
        model: settings.model,
        host: form.optional("host"),
        budget: settings.budget,
        owner_answer_within: settings.owner_answer_within,
        daily_cap: form.amount(page, "daily_cap"),
        grace: form.duration(page, "grace"),
        check: settings.check,
        pull_request: form.is_filled("pull_request"),
        ..NewAssignment::default()
    }
}

async fn form_screen(page: &Page, form: &Form) -> PageResult {
    let screen = page.subscreen(Section::Assignments, t!(page, "assignments-new"));
    if page.service.projects().list(&page.caller).await?.is_empty() {
        return Ok(
            screen.render(ui::needs_a_project(page, t!(page, "assignments-no-project-advice")))
        );
    }
    Ok(screen.form(form).render(fields(page, form, None, ui::idempotency_key()).await?))
}

/// The form for a new assignment, or for the one that is `edited`.
pub(super) async fn fields(
    page: &Page,
    form: &Form,
    edited: Option<&AssignmentId>,
    hidden: Markup,
) -> PageResult<Markup> {
    let mut projects = page.service.projects().list(&page.caller).await?;
    let is_backlog = form.text("kind") == "backlog";
    projects.retain(|project| !is_backlog || project.name == form.text("project"));
    let mut others = page.service.assignments().list(&page.caller, None).await?;
    others.retain(|other| Some(&other.id) != edited);
    let when = when::fields(page, form, &others).await?;
    let advanced = advanced_fields(page, form, edited.is_none(), is_backlog).await?;
    let (action, button) = match edited {
        Some(id) => (format!("{}/edit", address(id)), t!(page, "system-save")),
        None => ("/assignments/new".to_owned(), t!(page, "assignments-add")),
    };
    let brief = match is_backlog {
        true => form.field("brief", t!(page, "backlog-common")),
        false => form
            .field("brief", t!(page, "assignments-brief"))
            .hint(t!(page, "assignments-brief-hint"))
            .required(),
    };
    let audiences = [
        ("notification", t!(page, "assignments-tell-notification")),
        ("journal", t!(page, "assignments-tell-journal")),
    ];
    Ok(html! {
        form.stack method="post" action=(action) data-preview="/assignments/new/read-back"
            data-target="read-back" {
            (form.error_notice(page))
            (hidden)
            .columns {
                section.card.stack data-no-preview {
                    h2 { (t!(page, "assignments-what-heading")) }
                    (brief.textarea(5))
                    (form.field("project", t!(page, "assignments-project"))
                        .select(projects.iter().map(|project| (&project.name, &project.name))))
                    (form.field("produces", t!(page, "assignments-produces"))
                        .placeholder(t!(page, "assignments-produces-example")).input())
                    (form.field("budget", t!(page, "assignments-budget")).amount())
                    (crate::teams::check::fields(page, form))
                }
                section.card.stack {
                    h2 { (t!(page, "assignments-when")) }
                    (when)
                    (form.field("tell", t!(page, "assignments-tell"))
                        .hint(t!(page, "assignments-tell-hint")).checkboxes(audiences))
                }
            }
            details.card data-no-preview open[form.uses_any(&ADVANCED_FIELDS) || form.uses_any(&team_settings::FIELDS)] {
                summary { (t!(page, "assignments-advanced")) }
                .columns { (advanced) }
            }
            .actions { button.primary { (button) } }
        }
    })
}

async fn advanced_fields(
    page: &Page,
    form: &Form,
    is_new: bool,
    is_backlog: bool,
) -> PageResult<Markup> {
    let settings = team_settings::fields(page, form, "60m".to_owned()).await?;
    let hosts = page.service.hosts().list(&page.caller).await?;
    Ok(html! {
        (settings)
        (form.field("host", t!(page, "assignments-host")).placeholder(t!(page, "assignments-any-host"))
            .select(hosts.iter().map(|host| (&host.name, &host.name))))
        @if !is_backlog {
            (form.field("daily_cap", t!(page, "assignments-daily-cap"))
                .hint(t!(page, "assignments-daily-cap-hint")).amount())
            (form.field("grace", t!(page, "assignments-grace")).hint(t!(page, "assignments-grace-hint"))
                .placeholder("60m").mono().input())
        }
        @if is_new {
            (form.field("name", t!(page, "assignments-name")).hint(t!(page, "assignments-name-hint"))
                .placeholder("nightly-tests").mono().input())
        }
    })
}
