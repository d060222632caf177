//! Answering a request, and making a rule of an answer that keeps coming.

use axum::http::StatusCode;
use kedalio_api::{Offer, RequestAnswer};
use kedalio_core::{Answer, Refusal, Request, RequestId, RequestState};
use kedalio_service::Error;

use super::screen;
use crate::passkeys;
use crate::ui::*;

/// The screen where an answer is given, and to which the owner goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Today,
    Team,
    Request,
}

/// The note and the answers. The note is a text area, so that Enter in it allows nothing.
pub(super) fn buttons(page: &Page, request: &Request, origin: Origin, form: &Form) -> Markup {
    let id = format!("answer-{}", request.id);
    let note = form.field("note", t!(page, "requests-note")).id(format!("{id}-note")).textarea(2);
    let back = match origin {
        Origin::Today => "today",
        Origin::Team => "team",
        Origin::Request => "",
    };
    html! {
        form.stack id=(id) method="post" action={ "/requests/" (request.id) } {
            (form.problem())
            input type="hidden" name="back" value=(back);
            details.folded open[form.is_on("note")] {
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
                (passkeys::allow_button(page, request))
            } @else {
                button.primary form=(id) name="answer" value="allow" { (t!(page, "requests-allow")) }
                button form=(id) name="answer" value="session" { (t!(page, "requests-session")) }
            }
            button.danger form=(id) name="answer" value="deny" { (t!(page, "requests-deny")) }
        }
    }
}

pub(super) async fn give(page: Page, Id(id): Id<RequestId>, mut form: Form) -> Shown {
    let answer = chosen(form.text("answer")).map_err(|_| t!(page, "requests-choose"))?;
    let body = RequestAnswer { answer, note: form.optional("note") };
    let request = match page.service.answer(&page.caller, &id, body).await {
        Ok(request) => request,
        Err(Error::Refused(Refusal::Closed { .. })) => {
            form.refuse(t!(page, "requests-meanwhile"));
            return screen::with(&page, &id, &form, StatusCode::CONFLICT).await;
        }
        Err(error) => {
            form.refuse(error);
            return screen::with(&page, &id, &form, StatusCode::UNPROCESSABLE_ENTITY).await;
        }
    };
    let is_overruled = answer != Answer::Deny && request.state != RequestState::Allowed;
    let has_news = is_overruled || !page.service.offers_after(&page.caller, &id).await?.is_empty();
    Ok(match form.text("back") {
        "today" if !has_news => go_saved("/"),
        "team" if !has_news => go_saved(format!("/teams/{}", id.team())),
        _ => go(format!("/requests/{id}")),
    })
}

pub(super) fn offer(words: &Words, request: &RequestId, offer: &Offer) -> Markup {
    html! {
        form.card.calling.busy.stack.tight method="post" action={ "/requests/" (request) "/rule" } {
            h2 { (t!(words, "requests-offer")) }
            p.muted { (t!(words, "requests-offer-advice", project = &offer.project)) }
            (code_block(&offer.rule))
            input type="hidden" name="project" value=(offer.project);
            input type="hidden" name="rule" value=(offer.rule);
            .actions { button.primary { (t!(words, "requests-make-rule")) } }
        }
    }
}

pub(super) async fn make_rule(page: Page, Id(id): Id<RequestId>, form: Form) -> Shown {
    let offer = Offer { project: form.text("project").into(), rule: form.text("rule").into() };
    page.service.accept_offer(&page.caller, offer).await?;
    Ok(go_saved(format!("/requests/{id}")))
}
