//! The reasons for a verdict, in the reader's language.

use kedalio_core::{Reason, Request};
use kedalio_text::t;
use maud::{Markup, html};

use super::shortened;
use crate::ui::{self, Locale};

const PART_LENGTH: usize = 80;

/// The first `most` reasons. Each names its part, unless the call has just one and shows it.
pub(super) fn list(locale: &Locale, request: &Request, most: usize) -> Markup {
    let more = request.reasons.len().saturating_sub(most);
    let is_part_obvious = match (request.reasons.as_slice(), request.call.subject()) {
        _ if request.host.is_some() => true,
        ([only], Some(subject)) => subject.contains(&only.part),
        _ => false,
    };
    html! {
        ul.reasons {
            // An answer passes each of these, so none is left out.
            @for finding in &request.findings { li { span { (ui::text(&locale.message(finding))) } } }
            @if request.reasons.is_empty() && request.findings.is_empty() {
                li { span { (t!(locale, "requests-now-covered")) } }
            }
            @for each in request.reasons.iter().take(most) {
                li {
                    span { (reason(locale, each)) }
                    @if !is_part_obvious { " " (ui::code(&shortened(&each.part, PART_LENGTH))) }
                }
            }
            @if more > 0 { li { span { (t!(locale, "requests-more-reasons", count = more)) } } }
        }
    }
}

pub(crate) fn reason(locale: &Locale, reason: &Reason) -> Markup {
    html! {
        // A reason stored without its kind has only its English text.
        span lang=[reason.kind.is_none().then_some("en")] {
            (ui::text(&ui::capitalize(&locale.message(reason))))
        }
        @if let Some(rule) = &reason.rule { ": " (ui::code(rule)) }
    }
}
