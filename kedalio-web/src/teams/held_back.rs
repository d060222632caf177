//! Work that is held back from the repository: why, and how to get it.

use kedalio_core::{HeldBack, RunView};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels::agent_name;
use crate::ui::{self, Locale};

/// A notice for each of these runs whose work is held back.
pub(crate) fn of_runs<'a>(locale: &Locale, runs: impl IntoIterator<Item = &'a RunView>) -> Markup {
    html! {
        @for run in runs {
            @if let Some(held) = &run.held_back {
                .notice.warn.stack.tight id={ "held-back-" (run.id) } {
                    .dotted {
                        strong { (t!(locale, "teams-held-back")) }
                        span { (agent_name(locale, &run.id)) }
                        @if let Some(host) = &run.host { span { (ui::text(host)) } }
                    }
                    (details(locale, held))
                }
            }
        }
    }
}

/// For a place that does not know its run.
pub(crate) fn notice(locale: &Locale, held: &HeldBack) -> Markup {
    html! {
        .notice.warn.stack.tight { strong { (t!(locale, "teams-held-back")) } (details(locale, held)) }
    }
}

pub(super) fn obstacles(locale: &Locale, held: &HeldBack) -> Markup {
    html! {
        @for obstacle in &held.obstacles {
            p {
                (ui::text(&ui::capitalize(&locale.message(obstacle)))) "."
                @if let Some(request) = obstacle.request() {
                    " " a href={ "/requests/" (request) } { (t!(locale, "teams-see-request")) }
                }
            }
        }
    }
}

fn details(locale: &Locale, held: &HeldBack) -> Markup {
    html! {
        (obstacles(locale, held))
        p.small { (t!(locale, "teams-held-back-fetch")) }
        (ui::code_block(&held.fetch))
        p.small { (t!(locale, "teams-held-back-tree")) " " (ui::code(&held.tree)) }
    }
}
