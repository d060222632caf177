//! One team's screen.

use kedalio_core::{HostObstacle, TeamId};

use super::tree::Tree;
use super::{agent, budget, lead, orders, project_link, state_badge, title};
use crate::requests::{self, Origin};
use crate::ui::*;

/// How many of the team's other requests are listed. Each agent's screen has its own.
const REQUESTS_SHOWN: usize = 10;

pub(super) async fn show(page: Page, Id(id): Id<TeamId>) -> Shown {
    screen(&page, &id, None).await
}

/// `funding` is a form that was posted and refused.
pub(super) async fn screen(page: &Page, id: &TeamId, funding: Option<Form>) -> Shown {
    let team = page.service.team(&page.caller, id).await?;
    let history = page.service.spend_history(&page.caller, id).await?;
    let firing = page.service.firing_of_team(&page.caller, id).await?;
    let waiting = requests::for_owner(page, Some(id)).await?;
    let mut others = requests::of_team(page, id).await?;
    others.retain(|request| !requests::is_for_owner(request));

    let (lead, tree) = (lead(&team), Tree::new(page, &team, &waiting));
    let funding = funding.unwrap_or_else(|| orders::suggestion(lead));
    let (resume, fund) = orders::cards(page, lead, tree.can_stop(lead), &funding);
    let body = html! {
        (budget::card(page, &team, &history))
        @if let Some(obstacle) = &team.obstacle { (waits_for_host(page, obstacle)) }
        (resume)
        @if !waiting.is_empty() {
            section #waiting {
                h2 { (t!(page, "requests-waiting")) }
                @for request in &waiting {
                    (requests::card(page, request, &team, Origin::Team))
                }
            }
        }
        (agent::outcome(page, lead))
        section #agents {
            h2 { (t!(page, "teams-tree")) }
            .card { (tree.below(None)) }
        }
        @if !others.is_empty() {
            section #requests {
                h2 { (t!(page, "requests-title")) }
                (requests::rows(page, others.iter().take(REQUESTS_SHOWN)))
            }
        }
        .stack.tight #more {
            details.card #brief { summary { (t!(page, "teams-brief")) } (prose(&lead.brief)) }
            (fund)
        }
    };
    let screen = page.screen(Section::Today, title(lead)).back("/", t!(page, "nav-today"));
    let about = html! {
        .row {
            (state_badge(page, team.state))
            .dotted.small {
                @if team.project.is_some() { span { (project_link(&team)) } }
                @if let Some(firing) = firing {
                    span { a href={ "/assignments/" (firing.assignment) } { (t!(page, "teams-assignment")) } }
                }
                span { (t!(page, "teams-started", time = page.moment(lead.started_at))) }
                span { (code(id.as_str())) }
            }
        }
    };
    Ok(screen.lead(about).live_for(format!("/teams/{id}"), id).form(&funding).show(body))
}

fn waits_for_host(words: &Words, obstacle: &HostObstacle) -> Markup {
    let why = match obstacle {
        HostObstacle::NoHost => t!(words, "teams-no-host"),
        HostObstacle::Offline => t!(words, "teams-host-away"),
        HostObstacle::Full => t!(words, "teams-host-full"),
        HostObstacle::Unfit => t!(words, "teams-host-unfit"),
    };
    notice(
        Tone::Warn,
        html! {
            strong { (t!(words, "teams-waits-for-host")) } " "
            (why) " "
            a href="/system/hosts" { (t!(words, "teams-see-hosts")) }
        },
    )
}
