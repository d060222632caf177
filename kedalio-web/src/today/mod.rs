//! Today: what waits for the owner, what is at work, and what ended; the report and the journal.

mod journal;
mod report;

use chrono::Utc;

use super::connector::proposals;
use super::requests::{self, Origin};
use super::ui::*;
use super::{changes, teams};

/// More than these are listed in a line each.
const CARDS_MAX: usize = 8;
const ENDED_SHOWN: u32 = 6;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", get(show))
        .route("/journal", get(journal::show))
        .route("/report", get(report::show))
        .route("/report/so-far", get(report::so_far))
}

async fn show(page: Page) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let pending = requests::for_owner(&page, None).await?;
    let held = service.held_changes(caller).await?;
    let proposed = service.pending_proposals(caller).await?;
    let waiting = pending.len() + held.len() + proposed.len();
    let live = service.live_teams(caller, None).await?;
    let ended = service.ended_teams(caller, None, None, ENDED_SHOWN).await?;
    let is_new = live.is_empty() && ended.is_empty() && service.projects(caller).await?.is_empty();

    let (on_cards, in_lines) = pending.split_at(pending.len().min(CARDS_MAX));
    let teams = html! {
        section #waiting {
            h2 {
                (t!(page, "requests-waiting"))
                @if waiting > 0 { " " span.count { (waiting) } }
            }
            @if waiting == 0 { p.calm { (t!(page, "today-calm")) } }
            @for request in on_cards {
                @if let Some(team) = live.iter().find(|team| team.id == *request.id.team()) {
                    (requests::card(&page, request, team, Origin::Today))
                }
            }
            @if !in_lines.is_empty() { (requests::rows(&page, in_lines)) }
            (changes::list(&page, &held))
            (proposals::list(&page, &proposed))
        }
        section #at-work {
            h2 { (t!(page, "teams-at-work")) }
            @if is_new {
                (teams::first_a_project(&page))
            } @else if live.is_empty() {
                (empty(t!(page, "today-idle"), t!(page, "today-idle-advice"), None))
            } @else {
                (teams::cards(&page, &live, &pending))
            }
        }
        @if !ended.is_empty() {
            section #ended {
                .spread { h2 { (t!(page, "teams-ended")) } a.small href="/teams" { (t!(page, "teams-all")) } }
                (teams::ended_rows(&page, &ended))
            }
        }
    };
    let report = report::card(&page, service.report(caller, None).await?.as_ref());
    let journal = journal::latest(&page).await?;
    let body = html! { .columns.today { .stack { (teams) } .stack { (report) (journal) } } };
    let screen = page.screen(Section::Today, t!(page, "nav-today")).live("/");
    let screen = screen.lead(html! { (page.date(page.local(Utc::now()).date())) });
    Ok(screen.actions(teams::new_button(&page, None)).show(body))
}
