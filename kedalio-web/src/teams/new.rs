//! The form that starts a team.

use kedalio_api::NewTeam;
use kedalio_core::{Effort, Restrictions};
use kedalio_text::t;
use maud::{Markup, html};

use crate::projects::owner_rules;
use crate::team_settings;
use crate::ui::{self, Form, Locale, Page, PageResult, ProjectQuery, Query, Section};

pub(crate) fn button(locale: &Locale, project: Option<&str>) -> Markup {
    ui::new_button(&ui::with_project("/teams/new", project), t!(locale, "teams-new"))
}

/// The query cannot fill in the brief, since anybody can write a link and hide words in it.
pub(super) async fn show(page: Page, Query(query): Query<ProjectQuery>) -> PageResult {
    screen(&page, &Form::with([("project", query.project.as_str()), ("budget", "10")])).await
}

pub(super) async fn start(page: Page, mut form: Form) -> PageResult {
    let settings = team_settings::read(&page, &mut form);
    let rules = owner_rules::read(&page, &mut form).apply_to_rules(&Restrictions::default());
    let new = NewTeam {
        brief: form.required(&page, "brief").unwrap_or_default(),
        project: form.required(&page, "project"),
        key: form.optional("key"),
        host: form.optional("host"),
        engine: settings.engine,
        account: settings.account,
        model: settings.model,
        budget: settings.budget,
        answer_within: form.duration(&page, "answer_within"),
        owner_answer_within: settings.owner_answer_within,
        rules: rules.map_err(|error| form.refuse(error)).ok(),
        effort: form.choices("effort").pop(),
        check: settings.check,
        pull_request: form.is_filled("pull_request"),
        ..NewTeam::default()
    };
    if let Some(team) = form.submit(page.service.teams().start(&page.caller, new)).await {
        return Ok(ui::redirect(format!("/teams/{}", team.id)));
    }
    screen(&page, &form).await
}

async fn screen(page: &Page, form: &Form) -> PageResult {
    let projects = page.service.projects().list(&page.caller).await?;
    let screen = page.subscreen(Section::Today, t!(page, "teams-new")).form(form);
    if projects.is_empty() {
        return Ok(screen.render(ui::needs_a_project(page, t!(page, "teams-no-project-advice"))));
    }
    let projects = projects.iter().map(|project| (&project.name, &project.name));
    let hosts = page.service.hosts().list(&page.caller).await?.into_iter().map(|host| {
        let label = if host.is_online {
            host.name.clone()
        } else {
            t!(page, "teams-host-offline", name = &host.name)
        };
        (host.name, label)
    });
    let settings = team_settings::fields(page, form, t!(page, "team-to-deadline")).await?;
    let fields = html! {
        (ui::idempotency_key())
        (form.field("brief", t!(page, "teams-brief-label"))
            .hint(t!(page, "teams-brief-hint")).required().textarea(8))
        .columns {
            (form.field("project", t!(page, "teams-project")).select(projects))
            (form.field("host", t!(page, "teams-host")).placeholder(t!(page, "teams-any-host")).select(hosts))
            (form.field("budget", t!(page, "teams-budget"))
                .hint(t!(page, "teams-budget-hint")).amount())
        }
        (super::check::fields(page, form))
        details.folded open[form.uses_any(&team_settings::FIELDS) || form.uses_any(&["answer_within", "effort"])] {
            summary { (t!(page, "team-settings")) }
            .columns {
                (settings)
                (form.field("effort", t!(page, "team-effort")).placeholder(t!(page, "team-effort-default"))
                    .select(Effort::NAMES.map(|level| (level, t!(page, "team-effort-level", level = level)))))
                (form.field("answer_within", t!(page, "team-agent-wait")).placeholder("5m").mono().input())
            }
        }
        details.folded open[form.uses_any(&owner_rules::FIELDS)] {
            summary { (t!(page, "team-rules")) }
            (owner_rules::fields(page, form))
        }
    };
    Ok(screen.render(form.card(page, "/teams/new", t!(page, "teams-start"), fields)))
}
