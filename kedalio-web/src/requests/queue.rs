//! All the requests that wait for the owner, a page at a time.

use kedalio_core::TeamId;
use kedalio_service::{OwnerQueue, QueuePage};
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Teams, covered};
use crate::ui::{Locale, Page, PageResult, Query, Section};

#[derive(Deserialize)]
pub(super) struct Place {
    team: Option<TeamId>,
    #[serde(default)]
    from: usize,
}

/// A page of the queue, with the reasons that are still true.
pub(crate) async fn for_owner(page: &Page, part: QueuePage<'_>) -> PageResult<OwnerQueue> {
    let mut queue = page.service.requests().for_owner(&page.caller, part).await?;
    for request in &mut queue.requests {
        covered::update_reasons(page, request).await?;
    }
    Ok(queue)
}

/// The way to the requests after this page, if there are any.
pub(crate) fn more_link(locale: &Locale, queue: &OwnerQueue, part: QueuePage<'_>) -> Markup {
    let next = part.from.saturating_add(OwnerQueue::PAGE);
    html! {
        @if next < queue.total {
            a.button href={ "/requests?from=" (next) @if let Some(team) = part.team { "&team=" (team) } } {
                (t!(locale, "requests-more", count = queue.total - next))
            }
        }
    }
}

pub(super) async fn show(page: Page, Query(Place { team, from }): Query<Place>) -> PageResult {
    let part = QueuePage { team: team.as_ref(), run: None, from };
    let queue = for_owner(&page, part).await?;
    let teams = Teams::of(&page, &queue.requests).await?;
    let body = html! {
        section {
            @if queue.requests.is_empty() {
                p.calm { (t!(page, "requests-no-more")) }
            } @else {
                (teams.rows(&page, &queue.requests))
            }
            (more_link(&page, &queue, part))
        }
    };
    Ok(page.subscreen(Section::Today, t!(page, "requests-waiting")).render(body))
}
