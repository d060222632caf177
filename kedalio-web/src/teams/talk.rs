//! The form that writes to a live agent, and that continues one which has ended.

use kedalio_api::{Continuation, NewMessage};
use kedalio_core::{Refusal, RunId, RunView};
use kedalio_text::t;
use maud::{Markup, html};

use super::agent::{self, Shown};
use crate::ui::{self, Form, Locale, Page, PageResult, Path, Tone};

/// Set on a form whose message came after its run's end.
const LATE: &str = "late";
const CONTINUE: &str = "continue";

/// One form for both, so that what is typed stays when the run ends meanwhile.
pub(super) fn form(locale: &Locale, run: &RunView, form: &Form) -> Markup {
    let has_ended = !run.is_active();
    let (label, button) = match has_ended {
        true => (t!(locale, "talk-continue"), t!(locale, "talk-continue-button")),
        false => (t!(locale, "talk-message"), t!(locale, "talk-send")),
    };
    let hint =
        if has_ended { t!(locale, "talk-continue-hint") } else { t!(locale, "talk-message-hint") };
    html! {
        form.card.stack #talk method="post" action={ "/runs/" (run.id) "/talk" } {
            @if form.is_filled(LATE) {
                .notice.(Tone::Warn.class()) role="alert" { (t!(locale, "talk-late")) }
            }
            (form.error_notice(locale))
            (ui::idempotency_key())
            (form.field("text", label).hint(hint).required().textarea(3))
            @if has_ended {
                input type="hidden" name=(CONTINUE) value="on";
                @let left = t!(locale, "talk-left", amount = locale.money(run.available));
                .pair { (form.field("more", t!(locale, "teams-more-money")).hint(left).amount()) }
            }
            .actions { button.primary { (button) } }
        }
    }
}

/// The way from a team's page to its lead's conversation, and to the form.
pub(super) fn links(locale: &Locale, lead: &RunView) -> Markup {
    let talk = if lead.is_active() {
        t!(locale, "talk-to-lead")
    } else {
        t!(locale, "talk-continue-link")
    };
    html! {
        .actions #talk-links {
            a.button href={ "/runs/" (lead.id) "#conversation" } { (t!(locale, "conversation-read")) }
            a.button href={ "/runs/" (lead.id) "#talk" } { (talk) }
        }
    }
}

pub(super) async fn send(page: Page, Path(run): Path<RunId>, mut form: Form) -> PageResult {
    let (runs, key) = (page.service.runs(), form.optional("key"));
    let text = form.required(&page, "text").unwrap_or_default();
    let cost = form.amount(&page, "more");
    if form.is_valid() {
        let sent = if form.is_filled(CONTINUE) {
            let more = Continuation { brief: text, cost, deadline: None, key };
            runs.continue_run(&page.caller, &run, more).await
        } else {
            runs.send(&page.caller, &run, NewMessage { text, key }).await
        };
        match sent {
            Ok(_) => return Ok(ui::redirect(format!("/runs/{run}#talk"))),
            Err(error) if matches!(error.refusal(), Some(Refusal::RunEnded { .. })) => {
                form.set(LATE, "on")
            }
            Err(error) => form.refuse(error),
        }
    }
    agent::screen(&page, &run, Shown { talk: Some(form), ..Shown::default() }).await
}
