//! Starting a team.

use kedalio_api::NewTeam;
use kedalio_core::BudgetSpec;

use crate::projects::Preset;
use crate::ui::*;

pub(super) fn address(project: Option<&str>) -> String {
    let query = project.map(|name| format!("?project={}", segment(name)));
    format!("/teams/new{}", query.unwrap_or_default())
}

pub(crate) fn button(words: &Words, project: Option<&str>) -> Markup {
    html! { a.button.primary href=(address(project)) { (icon(Icon::Plus)) (t!(words, "teams-new")) } }
}

/// Anybody can write a link, and hide words in it, so one fills in no brief.
pub(super) async fn ask(page: Page, Query(Preset { project }): Query<Preset>) -> Shown {
    screen(&page, &Form::with([("project", project.as_str()), ("budget", "10")])).await
}

pub(super) async fn start(page: Page, mut form: Form) -> Shown {
    let (brief, project) = (form.required(&page, "brief"), form.required(&page, "project"));
    let cost = form.amount(&page, "budget");
    if let Some(brief) = brief.filter(|_| form.is_good()) {
        let new = NewTeam {
            brief,
            project,
            key: form.optional("key"),
            host: form.optional("host"),
            budget: Some(BudgetSpec { cost, ..BudgetSpec::default() }),
            ..NewTeam::default()
        };
        match page.service.start_team(&page.caller, new).await {
            Ok(team) => return Ok(go(format!("/teams/{}", team.id))),
            Err(error) => form.refuse(error),
        }
    }
    screen(&page, &form).await
}

async fn screen(page: &Page, form: &Form) -> Shown {
    let projects = page.service.projects(&page.caller).await?;
    let screen = page.screen(Section::Today, t!(page, "teams-new")).form(form);
    let screen = screen.back("/", t!(page, "nav-today"));
    if projects.is_empty() {
        return Ok(screen.show(first_a_project(page)));
    }
    let projects = projects.iter().map(|project| (&project.name, &project.name));
    let hosts = page.service.hosts(&page.caller).await?.into_iter().map(|host| {
        let label = match host.is_online {
            true => host.name.clone(),
            false => t!(page, "teams-host-offline", name = &host.name),
        };
        (host.name, label)
    });
    let hosts = [(String::new(), t!(page, "teams-any-host"))].into_iter().chain(hosts);
    Ok(screen.show(html! {
        form.card.stack method="post" action="/teams/new" {
            (form.problem())
            (form.key())
            (form.field("brief", t!(page, "teams-brief-label"))
                .hint(t!(page, "teams-brief-hint")).required().textarea(8))
            .columns {
                (form.field("project", t!(page, "teams-project")).select(projects))
                (form.field("host", t!(page, "teams-host")).select(hosts))
                (form.field("budget", t!(page, "teams-budget"))
                    .hint(t!(page, "teams-budget-hint")).amount())
            }
            .actions { button.primary { (t!(page, "teams-start")) } }
        }
    }))
}

pub(crate) fn first_a_project(words: &Words) -> Markup {
    empty(
        t!(words, "teams-no-project"),
        t!(words, "teams-no-project-advice"),
        Some(("/projects/new", t!(words, "teams-new-project"))),
    )
}
