//! A team's page: its budget, its requests and its tree of agents.

use kedalio_api::project_page;
use kedalio_core::{HostObstacle, RunView, TeamId};
use kedalio_service::QueuePage;
use kedalio_text::t;
use maud::{Markup, html};

use super::tree::Tree;
use super::{agent, budget, check, connections, controls, held_back};
use crate::labels::{self, lead};
use crate::requests::{self, Origin};
use crate::ui::{self, Form, Locale, Page, PageResult, Path, Section, Tone};

/// How many of the team's other requests are listed. Each agent's screen has its own.
const REQUESTS_SHOWN: usize = 10;

pub(super) async fn show(page: Page, Path(id): Path<TeamId>) -> PageResult {
    screen(&page, &id, None).await
}

/// `funding` is a form that was posted and refused.
pub(super) async fn screen(page: &Page, id: &TeamId, funding: Option<Form>) -> PageResult {
    let team = page.service.teams().get(&page.caller, id).await?;
    let history = page.service.teams().spend_history(&page.caller, id).await?;
    let firing = page.service.assignments().firing_of_team(&page.caller, id).await?;
    let part = QueuePage { team: Some(id), ..QueuePage::default() };
    let queue = requests::for_owner(page, part).await?;
    let mut others = requests::of_team(page, id).await?;
    others.retain(|request| !requests::is_for_owner(request));
    let refused = connections::section(page, &team).await?;

    let (lead, tree) = (lead(&team), Tree::new(page, &team, &queue.askers));
    let funding = funding.unwrap_or_else(|| controls::initial_form(lead));
    let (resume, fund) = controls::cards(page, lead, tree.can_stop(lead), &funding).await?;
    // While an agent below it works again, what the lead said at its end is not the team's last word.
    let current =
        RunView { summary: lead.summary.clone().filter(|_| !team.state.is_live()), ..lead.clone() };
    let body = html! {
        (budget::card(page, &team, &history))
        @if let Some(obstacle) = &team.obstacle { (waits_for_host(page, obstacle)) }
        (resume)
        @if queue.total > 0 {
            section #waiting {
                h2 { (t!(page, "requests-waiting")) }
                @for request in &queue.requests {
                    (requests::card(page, request, &team, Origin::Team))
                }
                (requests::more_link(page, &queue, part))
            }
        }
        (held_back::of_runs(page, &team.runs))
        (agent::outcome(page, &current))
        (check::section(page, &team))
        @if lead.engine.is_hosted() { (super::talk::links(page, lead)) }
        section #agents {
            h2 { (t!(page, "teams-tree")) }
            .card { (tree.below(None)) }
        }
        (refused)
        @if !others.is_empty() {
            section #requests {
                h2 { (t!(page, "requests-title")) }
                (requests::rows(page, others.iter().take(REQUESTS_SHOWN)))
            }
        }
        .stack.tight #more {
            details.card #brief { summary { (t!(page, "teams-brief")) } (ui::prose(&lead.brief)) }
            (fund)
        }
    };
    let screen = page.subscreen(Section::Today, labels::title(&lead.brief));
    let about = html! {
        .row {
            (check::team_badges(page, &team))
            .dotted.small {
                @if let Some(project) = &team.project {
                    span { a href=(project_page(project)) { (ui::text(project)) } }
                }
                @if let Some(firing) = firing {
                    span { a href={ "/assignments/" (firing.assignment) } { (t!(page, "teams-assignment")) } }
                }
                span { (t!(page, "teams-started", time = page.short_time(lead.started_at, page.now))) }
                span #branch { (super::branch(lead).unwrap_or_else(|| ui::code(id.as_str()))) }
            }
        }
    };
    Ok(screen.subtitle(about).live_for(format!("/teams/{id}"), id).form(&funding).render(body))
}

fn waits_for_host(locale: &Locale, obstacle: &HostObstacle) -> Markup {
    let why = match obstacle {
        HostObstacle::NoHost => t!(locale, "teams-no-host"),
        HostObstacle::Offline => t!(locale, "teams-hosts-offline"),
        HostObstacle::Full => t!(locale, "teams-host-full"),
        HostObstacle::Unfit => t!(locale, "teams-host-unfit"),
    };
    let body = html! {
        strong { (t!(locale, "teams-waits-for-host")) } " " (why) " "
        a href="/system/hosts" { (t!(locale, "teams-see-hosts")) }
    };
    ui::notice(Tone::Warn, body)
}
