//! An agent's question, with the buttons and the field that answer it.

use kedalio_core::{Question, Request, RequestState};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Locale};

/// `back` names the screen to return to. One tap sends a choice.
pub(super) fn answers(
    locale: &Locale,
    request: &Request,
    question: &Question,
    back: &str,
    form: &Form,
) -> Markup {
    let (id, action) = (format!("answer-{}", request.id), format!("/requests/{}", request.id));
    let is_alone = question.choices.is_empty();
    let typed = html! {
        form.stack.tight id=(id) method="post" action=(action) {
            (form.error_notice(locale))
            input type="hidden" name="back" value=(back);
            (form.field("note", t!(locale, "question-your-answer")).id(format!("{id}-note")).textarea(2))
            .actions {
                button.primary[is_alone] name="answer" value="allow" { (t!(locale, "question-answer")) }
                button name="answer" value="deny" { (t!(locale, "question-decline")) }
            }
        }
    };
    html! {
        @if is_alone {
            (typed)
        } @else {
            form.choice-list id={ (id) "-choices" } method="post" action=(action) {
                input type="hidden" name="back" value=(back);
                input type="hidden" name="answer" value="allow";
                @for choice in &question.choices { button name="note" value=(choice) { (ui::text(choice)) } }
            }
            details.folded open[!form.is_valid()] { summary { (t!(locale, "question-other")) } (typed) }
        }
    }
}

/// What "allowed" and "denied" are called for a question.
pub(super) fn ending(locale: &Locale, request: &Request) -> Option<String> {
    match (&request.question, request.state) {
        (Some(_), RequestState::Allowed) => Some(t!(locale, "question-answered")),
        (Some(_), RequestState::Denied) => Some(t!(locale, "question-declined")),
        _ => None,
    }
}
