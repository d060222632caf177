//! The Today page: what waits for the owner, live and ended teams, the report and the journal.

mod journal;
mod report;

use axum::routing::get;
use kedalio_core::{DurationSpec, RunState};
use kedalio_text::t;
use maud::html;

use crate::connector::proposals;
use crate::requests::{self, Origin};
use crate::ui::{self, Page, PageResult, Routes, Section};
use crate::{changes, teams};

/// How many requests get a card. The rest get a row each.
const CARDS_MAX: usize = 8;
const ENDED_SHOWN: u32 = 6;
/// A team that has failed is among what waits for this long.
const FAILED_SHOWN_FOR: DurationSpec = DurationSpec::days(1);

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", get(show))
        .route("/journal", get(journal::show))
        .route("/report", get(report::show))
        .route("/report/so-far", get(report::so_far))
}

async fn show(page: Page) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let pending = requests::for_owner(&page, None).await?;
    let unconfirmed = service.pending_changes().list(caller).await?;
    let proposed = service.connector().pending_proposals(caller).await?;
    let live = service.teams().live(caller, None).await?;
    let ended = service.teams().ended(caller, None, None, ENDED_SHOWN).await?;
    let is_new =
        live.is_empty() && ended.is_empty() && service.projects().list(caller).await?.is_empty();

    let (failed, ended): (Vec<_>, Vec<_>) = ended.into_iter().partition(|team| {
        let lead = crate::labels::lead(team);
        let is_recent = lead.ended_at.is_some_and(|end| page.now < end + FAILED_SHOWN_FOR);
        team.state == RunState::Failed && lead.engine.is_hosted() && is_recent
    });
    let waiting = pending.len() + unconfirmed.len() + proposed.len() + failed.len();
    let (on_cards, in_lines) = pending.split_at(pending.len().min(CARDS_MAX));
    let teams = html! {
        section #waiting {
            h2 {
                (t!(page, "requests-waiting"))
                @if waiting > 0 { " " span.count { (waiting) } }
            }
            @if waiting == 0 { p.calm { (t!(page, "today-nothing-waits")) } }
            @for request in on_cards {
                @if let Some(team) = live.iter().find(|team| team.id == *request.id.team()) {
                    (requests::card(&page, request, team, Origin::Today))
                }
            }
            @if !in_lines.is_empty() { (requests::rows(&page, in_lines)) }
            @if !failed.is_empty() { (teams::ended_rows(&page, &failed)) }
            (changes::list(&page, &unconfirmed))
            (proposals::list(&page, &proposed))
        }
        section #at-work {
            h2 { (t!(page, "teams-at-work")) }
            @if is_new {
                (ui::needs_a_project(&page, t!(page, "teams-no-project-advice")))
            } @else if live.is_empty() {
                (ui::empty_state(t!(page, "today-idle"), t!(page, "today-idle-advice"), None))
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
    let report = report::card(&page, service.notifications().report(caller, None).await?.as_ref());
    let journal = journal::latest(&page).await?;
    let body = html! { .columns.today { .stack { (teams) } .stack { (report) (journal) } } };
    let screen = page.screen(Section::Today, t!(page, "nav-today")).live("/");
    let screen = screen.subtitle(html! { (page.date(page.local(page.now).date(), page.now)) });
    Ok(screen.actions(teams::new_button(&page, None)).render(body))
}
