//! A new assignment.

use kedalio_api::NewAssignment;
use kedalio_core::BudgetSpec;
use kedalio_core::assignment::AssignmentId;

use super::{hook, needs_a_project, when};
use crate::projects::Preset;
use crate::ui::*;

/// Folded away until one of them is filled in.
const FURTHER_FIELDS: [&str; 5] = ["name", "account", "host", "daily_cap", "grace"];

pub(super) async fn show(page: Page, Query(Preset { project }): Query<Preset>) -> Shown {
    let start = [
        ("project", project.as_str()),
        ("kind", "cron"),
        ("cron", "0 8 * * 1-5"),
        ("tell", "journal"),
        ("budget", "10"),
    ];
    form_screen(&page, &Form::with(start)).await
}

pub(super) async fn add(page: Page, mut form: Form) -> Shown {
    if let Some(new) = read(&page, &mut form).await {
        match page.service.add_assignment(&page.caller, new).await {
            Ok(added) => return hook::show_once(&page, t!(page, "assignments-added"), &added),
            Err(error) => form.refuse(error),
        }
    }
    if form.text("kind") == "webhook" {
        form.ask_again(&page, "secret");
    }
    form_screen(&page, &form).await
}

async fn read(page: &Page, form: &mut Form) -> Option<NewAssignment> {
    let new = NewAssignment {
        brief: form.required(page, "brief").unwrap_or_default(),
        project: form.required(page, "project").unwrap_or_default(),
        when: when::read(page, form).await.unwrap_or_default(),
        key: form.optional("key"),
        name: form.parse_optional("name", |typed| {
            typed.parse::<AssignmentId>().map_err(|_| t!(page, "assignments-bad-name"))
        }),
        produces: form.optional("produces"),
        tell: Some(form.all_chosen("tell").into_iter().collect()),
        account: form.optional("account"),
        host: form.optional("host"),
        budget: Some(BudgetSpec { cost: form.amount(page, "budget"), ..BudgetSpec::default() }),
        daily_cap: form.amount(page, "daily_cap"),
        grace: form.span(page, "grace"),
        ..NewAssignment::default()
    };
    form.is_good().then_some(new)
}

async fn form_screen(page: &Page, form: &Form) -> Shown {
    let screen = page
        .screen(Section::Assignments, t!(page, "assignments-new"))
        .back("/assignments", t!(page, "nav-assignments"));
    let projects = page.service.projects(&page.caller).await?;
    if projects.is_empty() {
        return Ok(screen.show(needs_a_project(page)));
    }
    let others = page.service.assignments(&page.caller, None).await?;
    let (when, further) = (when::fields(page, form, &others).await, further(page, form).await?);
    let audiences = [
        ("notification", t!(page, "assignments-tell-notification")),
        ("journal", t!(page, "assignments-tell-journal")),
    ];
    Ok(screen.form(form).show(html! {
        form.stack method="post" action="/assignments/new" data-preview="/assignments/new/read-back"
            data-target="read-back" {
            (form.problem())
            (form.key())
            .columns {
                section.card.stack {
                    h2 { (t!(page, "assignments-what-heading")) }
                    (form.field("brief", t!(page, "assignments-brief"))
                        .hint(t!(page, "assignments-brief-hint")).required().textarea(5))
                    (form.field("project", t!(page, "assignments-project"))
                        .select(projects.iter().map(|it| (&it.name, &it.name))))
                    (form.field("produces", t!(page, "assignments-produces"))
                        .placeholder(t!(page, "assignments-produces-example")).input())
                    (form.field("budget", t!(page, "assignments-budget")).amount())
                }
                section.card.stack {
                    h2 { (t!(page, "assignments-when")) }
                    (when)
                    (form.field("tell", t!(page, "assignments-tell"))
                        .hint(t!(page, "assignments-tell-hint")).checkboxes(audiences))
                }
            }
            details.card open[FURTHER_FIELDS.iter().any(|it| form.is_on(it))] {
                summary { (t!(page, "assignments-further")) }
                .columns { (further) }
            }
            .actions { button.primary { (t!(page, "assignments-add")) } }
        }
    }))
}

async fn further(page: &Page, form: &Form) -> Result<Markup, Fault> {
    let accounts = page.service.accounts(&page.caller).await?.into_iter().map(|it| it.name);
    let hosts = page.service.hosts(&page.caller).await?.into_iter().map(|it| it.name);
    Ok(html! {
        (form.field("account", t!(page, "assignments-account"))
            .select(choices(t!(page, "assignments-projects-account"), accounts)))
        (form.field("host", t!(page, "assignments-host"))
            .select(choices(t!(page, "assignments-any-host"), hosts)))
        (form.field("daily_cap", t!(page, "assignments-daily-cap"))
            .hint(t!(page, "assignments-daily-cap-hint")).amount())
        (form.field("grace", t!(page, "assignments-grace")).hint(t!(page, "assignments-grace-hint"))
            .placeholder("60m").mono().input())
        (form.field("name", t!(page, "assignments-name")).hint(t!(page, "assignments-name-hint"))
            .placeholder("nightly-tests").mono().input())
    })
}

fn choices(default: String, names: impl Iterator<Item = String>) -> Vec<(String, String)> {
    [(String::new(), default)].into_iter().chain(names.map(|name| (name.clone(), name))).collect()
}
