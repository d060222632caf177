//! The form that queues briefs in a project's backlog.

use kedalio_api::backlog::{NewBriefs, read_briefs};
use kedalio_core::BudgetSpec;
use kedalio_text::t;
use maud::html;

use super::address;
use crate::ui::{self, Form, Page, PageResult, ProjectQuery, Query, Section};

pub(super) async fn show(page: Page, Query(query): Query<ProjectQuery>) -> PageResult {
    screen(&page, &Form::with([("project", query.project)])).await
}

pub(super) async fn queue(page: Page, mut form: Form) -> PageResult {
    form.required(&page, "briefs");
    let new = NewBriefs {
        project: form.required(&page, "project").unwrap_or_default(),
        briefs: read_briefs(&form.all("briefs").concat()),
        at_once: form.count(&page, "at_once"),
        budget: Some(BudgetSpec { cost: form.amount(&page, "budget"), ..BudgetSpec::default() }),
        key: form.optional("key"),
        ..NewBriefs::default()
    };
    match form.submit(page.service.assignments().queue(&page.caller, new)).await {
        Some(backlog) => Ok(ui::redirect_saved(address(&backlog.id))),
        None => screen(&page, &form).await,
    }
}

async fn screen(page: &Page, form: &Form) -> PageResult {
    let screen = page.subscreen(Section::Assignments, t!(page, "backlog-queue"));
    let projects = page.service.projects().list(&page.caller).await?;
    if projects.is_empty() {
        return Ok(
            screen.render(ui::needs_a_project(page, t!(page, "assignments-no-project-advice")))
        );
    }
    let fields = html! {
        (ui::idempotency_key())
        (form.field("project", t!(page, "assignments-project"))
            .select(projects.iter().map(|project| (&project.name, &project.name))))
        (form.field("briefs", t!(page, "backlog-briefs")).hint(t!(page, "backlog-briefs-hint")).required().textarea(10))
        (form.field("at_once", t!(page, "backlog-at-once")).hint(t!(page, "backlog-at-once-hint")).count())
        (form.field("budget", t!(page, "assignments-budget")).hint(t!(page, "backlog-budget-hint")).amount())
        p.small { a href="/spend#caps" { (t!(page, "backlog-caps")) } }
    };
    Ok(screen.form(form).render(form.card(page, "/backlog", t!(page, "backlog-add"), fields)))
}
