//! The Today page: what waits for the owner, live and ended teams, the report and the journal.

mod concerns;
mod journal;
mod report;

use axum::routing::{get, post};
use kedalio_service::QueuePage;
use kedalio_text::t;
use maud::html;

use crate::connector::proposals;
use crate::requests::{self, Origin};
use crate::ui::{self, Page, PageResult, Routes, Section};
use crate::{changes, teams};

/// How many requests get a card. The rest get a row each.
const CARDS_MAX: usize = 8;
const ENDED_SHOWN: u32 = 6;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", get(show))
        .route("/dismiss", post(concerns::dismiss))
        .route("/journal", get(journal::show))
        .route("/report", get(report::show))
        .route("/report/so-far", get(report::so_far))
}

async fn show(page: Page) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let queue = requests::for_owner(&page, QueuePage::default()).await?;
    let pending = &queue.requests;
    let unconfirmed = service.pending_changes().list(caller).await?;
    let proposed = service.connector().pending_proposals(caller).await?;
    let live = service.teams().live(caller, None).await?;
    let troubled = service.notifications().waiting_teams(caller).await?;
    let mut ended = service.teams().ended(caller, None, None, ENDED_SHOWN).await?;
    let is_new =
        live.is_empty() && ended.is_empty() && service.projects().list(caller).await?.is_empty();

    ended.retain(|team| troubled.iter().all(|(listed, _)| listed.id != team.id));
    let waiting = queue.total + unconfirmed.len() + proposed.len() + troubled.len();
    let askers = requests::Teams::of(&page, pending).await?;
    let (on_cards, in_lines) = pending.split_at(pending.len().min(CARDS_MAX));
    let teams = html! {
        section #waiting {
            h2 {
                (t!(page, "requests-waiting"))
                @if waiting > 0 { " " span.count { (waiting) } }
            }
            @if waiting == 0 { p.calm { (t!(page, "today-nothing-waits")) } }
            @for request in on_cards {
                @if let Some(team) = askers.get(request) {
                    (requests::card(&page, request, team, Origin::Today))
                }
            }
            @if !in_lines.is_empty() { (askers.rows(&page, in_lines)) }
            (requests::more_link(&page, &queue, QueuePage::default()))
            (concerns::list(&page, &troubled))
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
                (teams::cards(&page, &live, &queue.askers))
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
    Ok(screen.actions(html! { a.button href="/spend" { (t!(page, "spend-title")) } (teams::new_button(&page, None)) }).render(body))
}
