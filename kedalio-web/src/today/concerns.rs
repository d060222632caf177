//! The teams that need the owner, as rows on Today, and dismissing them.

use kedalio_api::notifications::Concern;
use kedalio_api::pull_watch::PullStall;
use kedalio_core::{RunId, RunState, TeamId, TeamView};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels::{self, agent_name};
use crate::teams;
use crate::ui::{self, Form, Locale, Page, PageError, PageResult};

/// How many of a team's concerns its row names.
const CONCERNS_SHOWN: usize = 3;
/// From this many teams, one button dismisses them all.
const MANY_TEAMS: usize = 4;

pub(super) fn list(locale: &Locale, teams: &[(TeamView, Vec<Concern>)]) -> Markup {
    html! {
        @if !teams.is_empty() {
            ul.list #concerns { @for (team, concerns) in teams { (row(locale, team, concerns)) } }
        }
        @if teams.len() >= MANY_TEAMS {
            @let label = t!(locale, "today-dismiss-all", count = teams.len());
            (dismiss_button(teams.iter().map(|(team, _)| &team.id), label))
        }
    }
}

pub(super) async fn dismiss(page: Page, form: Form) -> PageResult {
    for team in form.all("team") {
        let team = team.parse().map_err(|_| PageError::NotFound)?;
        page.service.notifications().dismiss_team(&page.caller, &team).await?;
    }
    Ok(ui::redirect("/"))
}

fn row(locale: &Locale, team: &TeamView, concerns: &[Concern]) -> Markup {
    let more = concerns.len().saturating_sub(CONCERNS_SHOWN);
    html! {
        li.item id={ "concern-" (team.id) } {
            .item-main {
                a.item-title href={ "/teams/" (team.id) } { (ui::text(&labels::team_title(team))) }
                @for concern in concerns.iter().take(CONCERNS_SHOWN) {
                    p.concern.warn { (describe(locale, team, concern)) }
                }
                @if more > 0 { p.item-meta { (t!(locale, "requests-more-reasons", count = more)) } }
                .item-meta.dotted {
                    @if let Some(project) = &team.project { span { (ui::text(project)) } }
                    span { (locale.money(team.spent)) }
                    @if let Some(end) = teams::ended_at(team) { span { (locale.ago(end)) } }
                }
            }
            (dismiss_button([&team.id], t!(locale, "today-dismiss")))
        }
    }
}

fn dismiss_button<'a>(teams: impl IntoIterator<Item = &'a TeamId>, label: String) -> Markup {
    html! {
        form method="post" action="/dismiss" {
            @for team in teams { input type="hidden" name="team" value=(team); }
            button.small { (label) }
        }
    }
}

fn describe(locale: &Locale, team: &TeamView, concern: &Concern) -> Markup {
    let of_run = |run: &RunId, text: String| {
        html! {
            @if run.number() > 1 { a href={ "/runs/" (run) } { (agent_name(locale, run)) } ": " }
            (text)
        }
    };
    match concern {
        Concern::Unfinished(id) => {
            let run = team.runs.iter().find(|run| run.id == *id);
            let (state, failure) =
                run.map_or((RunState::Failed, None), |run| (run.state, run.failure));
            of_run(id, labels::unfinished_name(locale, state, failure))
        }
        Concern::UnsavedWork(id) => of_run(id, t!(locale, "teams-unpushed")),
        Concern::PullStalled(PullStall::NotOpened) => {
            html! { (t!(locale, "today-pull-not-opened")) }
        }
        Concern::PullStalled(PullStall::Unreadable) => {
            html! { (t!(locale, "today-pull-unreadable")) }
        }
        Concern::PullStalled(PullStall::NoMoreWork) => {
            html! { (t!(locale, "today-pull-needs-work")) }
        }
    }
}
