//! The form that creates an assignment.

use kedalio_api::NewAssignment;
use kedalio_text::t;
use maud::{Markup, html};

use super::{webhook, when};
use crate::team_settings;
use crate::ui::{self, Form, Page, PageResult, ProjectQuery, Query, Section};

/// Folded away until one of them is filled in.
const ADVANCED_FIELDS: [&str; 4] = ["name", "host", "daily_cap", "grace"];

pub(super) async fn show(page: Page, Query(query): Query<ProjectQuery>) -> PageResult {
    let start = [
        ("project", query.project.as_str()),
        ("kind", "cron"),
        ("cron", "0 8 * * 1-5"),
        ("tell", "journal"),
        ("budget", "10"),
    ];
    form_screen(&page, &Form::with(start)).await
}

pub(super) async fn add(page: Page, mut form: Form) -> PageResult {
    let new = read(&page, &mut form).await;
    if let Some(added) = form.submit(page.service.assignments().add(&page.caller, new)).await {
        return webhook::show_once(&page, t!(page, "assignments-added"), &added);
    }
    if form.text("kind") == "webhook" {
        form.ask_again(&page, "secret");
    }
    form_screen(&page, &form).await
}

async fn read(page: &Page, form: &mut Form) -> NewAssignment {
    let settings = team_settings::read(page, form);
    NewAssignment {
        brief: form.required(page, "brief").unwrap_or_default(),
        project: form.required(page, "project").unwrap_or_default(),
        when: when::read(page, form).await.unwrap_or_default(),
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
    let projects = page.service.projects().list(&page.caller).await?;
    if projects.is_empty() {
        return Ok(
            screen.render(ui::needs_a_project(page, t!(page, "assignments-no-project-advice")))
        );
    }
    let others = page.service.assignments().list(&page.caller, None).await?;
    let when = when::fields(page, form, &others).await;
    let advanced = advanced_fields(page, form).await?;
    let audiences = [
        ("notification", t!(page, "assignments-tell-notification")),
        ("journal", t!(page, "assignments-tell-journal")),
    ];
    Ok(screen.form(form).render(html! {
        form.stack method="post" action="/assignments/new" data-preview="/assignments/new/read-back"
            data-target="read-back" {
            (form.error_notice(page))
            (ui::idempotency_key())
            .columns {
                section.card.stack {
                    h2 { (t!(page, "assignments-what-heading")) }
                    (form.field("brief", t!(page, "assignments-brief"))
                        .hint(t!(page, "assignments-brief-hint")).required().textarea(5))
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
            details.card open[form.uses_any(&ADVANCED_FIELDS) || form.uses_any(&team_settings::FIELDS)] {
                summary { (t!(page, "assignments-advanced")) }
                .columns { (advanced) }
            }
            .actions { button.primary { (t!(page, "assignments-add")) } }
        }
    }))
}

async fn advanced_fields(page: &Page, form: &Form) -> PageResult<Markup> {
    let settings = team_settings::fields(page, form, "60m".to_owned()).await?;
    let hosts = page.service.hosts().list(&page.caller).await?;
    Ok(html! {
        (settings)
        (form.field("host", t!(page, "assignments-host")).placeholder(t!(page, "assignments-any-host"))
            .select(hosts.iter().map(|host| (&host.name, &host.name))))
        (form.field("daily_cap", t!(page, "assignments-daily-cap"))
            .hint(t!(page, "assignments-daily-cap-hint")).amount())
        (form.field("grace", t!(page, "assignments-grace")).hint(t!(page, "assignments-grace-hint"))
            .placeholder("60m").mono().input())
        (form.field("name", t!(page, "assignments-name")).hint(t!(page, "assignments-name-hint"))
            .placeholder("nightly-tests").mono().input())
    })
}
