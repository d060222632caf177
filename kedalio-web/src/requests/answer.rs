//! The buttons that answer a request, and the card that offers a rule for a repeated answer.

use kedalio_api::{Offer, lacks_project_rule};
use kedalio_core::{Request, RequestId, TeamView};
use kedalio_text::t;
use maud::{Markup, html};

use crate::passkeys;
use crate::ui::{self, Form, Locale, Page};

/// The answer that also adds a rule to the project.
pub(super) const ALWAYS: &str = "always";

/// The screen where an answer is given, and to which the owner goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Today,
    Team,
    Request,
}

/// The note and the answers. The note is a text area, so that Enter in it allows nothing.
pub(super) fn buttons(
    page: &Page,
    request: &Request,
    team: &TeamView,
    origin: Origin,
    form: &Form,
) -> Markup {
    let id = format!("answer-{}", request.id);
    let note = form.field("note", t!(page, "requests-note")).id(format!("{id}-note")).textarea(2);
    let back = match origin {
        Origin::Today => "today",
        Origin::Team => "team",
        Origin::Request => "",
    };
    if let Some(question) = &request.question {
        return super::question::answers(page, request, question, back, form);
    }
    html! {
        @if !request.findings.is_empty() { p.small { (t!(page, "requests-passes")) } }
        @else if request.holds_back_work() { p.small { (t!(page, "requests-holds-back")) } }
        form.stack id=(id) method="post" action={ "/requests/" (request.id) } {
            (form.error_notice(page))
            input type="hidden" name="back" value=(back);
            details.folded open[form.is_filled("note")] {
                summary {
                    // A passkey signs a form of its own, which has no note.
                    @if request.serious { (t!(page, "requests-add-denial-note")) }
                    @else { (t!(page, "requests-add-note")) }
                }
                (note)
            }
        }
        .answers {
            @if request.serious {
                @let action = format!("/requests/{}/allow", request.id);
                (passkeys::form(page, &action, t!(page, "passkey-allow"), html! {}))
            } @else if request.host.is_some() {
                button.primary form=(id) name="answer" value="allow" { (t!(page, "connections-allow-run")) }
                @if team.project.is_some() && request.reasons.iter().any(lacks_project_rule) {
                    button form=(id) name="answer" value=(ALWAYS) { (t!(page, "connections-allow")) }
                }
            } @else {
                button.primary form=(id) name="answer" value="allow" { (t!(page, "requests-allow")) }
                @if !request.holds_back_work() {
                    button form=(id) name="answer" value="session" { (t!(page, "requests-session")) }
                }
            }
            button.danger form=(id) name="answer" value="deny" { (t!(page, "requests-deny")) }
        }
    }
}

pub(super) fn offer(locale: &Locale, request: &RequestId, offer: &Offer) -> Markup {
    html! {
        form.card.calling.busy.stack.tight method="post" action={ "/requests/" (request) "/rule" } {
            h2 { (t!(locale, "requests-offer")) }
            p.muted { (t!(locale, "requests-offer-advice", project = &offer.project)) }
            (ui::code_block(&offer.rule))
            input type="hidden" name="project" value=(offer.project);
            input type="hidden" name="rule" value=(offer.rule);
            .actions { button.primary { (t!(locale, "requests-make-rule")) } }
        }
    }
}
