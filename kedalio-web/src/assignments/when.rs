//! The "when" of the assignment form: its five kinds, and reading it back as one types.

use kedalio_api::{NewHook, NewWhen, SigningSecret};
use kedalio_core::Outcome;
use kedalio_core::assignment::{AssignmentState, AssignmentView, ReadBack, When};
use kedalio_core::time::Zone;

use super::title;
use crate::ui::*;

pub(super) fn in_words(words: &Words, when: &When) -> String {
    match when {
        When::At { at } => words.date_time(*at),
        // No other kind names an instant.
        _ => when.describe(words.language(), &Zone::utc()),
    }
}

pub(super) async fn preview(page: Page, form: Form) -> Markup {
    read_back(&page, &form).await
}

/// The field that holds what the chosen kind needs.
fn field_of(form: &Form) -> &'static str {
    match form.text("kind") {
        "at" => "at",
        "label" => "label",
        "webhook" => "secret",
        "after" => "after",
        _ => "cron",
    }
}

/// What was typed, unless the field is empty or marked.
fn typed(page: &Page, form: &mut Form) -> Option<NewWhen> {
    let (field, none) = (field_of(form), NewWhen::default());
    if field == "secret" {
        // Not trimmed, as other fields are.
        let secret = form.all(field).into_iter().find(|it| !it.is_empty()).map(str::to_owned);
        let secret = secret.map(SigningSecret::try_from).transpose();
        let secret = secret.map_err(|_| form.fault(field, t!(page, "assignments-bad-secret")));
        return Some(NewWhen { webhook: Some(NewHook { secret: secret.ok()? }), ..none });
    }
    let value = Some(form.required(page, field)?);
    Some(match field {
        "at" => NewWhen { at: value, ..none },
        "label" => NewWhen { label: value, ..none },
        "after" => NewWhen { after: value, outcomes: Some(form.all_chosen("outcomes")), ..none },
        _ => NewWhen { cron: value, ..none },
    })
}

/// Reads the "when", or marks its field with what is wrong.
pub(super) async fn read(page: &Page, form: &mut Form) -> Option<NewWhen> {
    let when = typed(page, form)?;
    let read = page.service.read_back(&page.caller, &when, Some(page.language())).await;
    read.map_err(|error| form.fault(field_of(form), error)).ok().map(|_| when)
}

async fn read_back(page: &Page, form: &Form) -> Markup {
    let Some(when) = typed(page, &mut form.clone()) else {
        return html! { p.muted { (t!(page, "assignments-read-back-hint")) } };
    };
    match page.service.read_back(&page.caller, &when, Some(page.language())).await {
        Ok(ReadBack { words, zone, next, notes }) => html! {
            p { strong { (text(&words)) } }
            @if !next.is_empty() {
                p.muted.small { (t!(page, "assignments-next-times", zone = zone.to_string())) }
                ol.times { @for at in next { li { (page.date_time(at)) } } }
            }
            @for note in notes { p.small { (note) } }
        },
        Err(error) => html! {
            p { strong { (t!(page, "assignments-not-understood")) } }
            p.small lang="en" { (text(&error.to_string())) }
        },
    }
}

pub(super) async fn fields(page: &Page, form: &Form, others: &[AssignmentView]) -> Markup {
    let kinds = [
        ("cron", t!(page, "assignments-kind-cron")),
        ("at", t!(page, "assignments-kind-at")),
        ("label", t!(page, "assignments-kind-label")),
        ("webhook", t!(page, "assignments-kind-webhook")),
        ("after", t!(page, "assignments-kind-after")),
    ];
    let open = others.iter().filter(|it| it.state != AssignmentState::Closed);
    let open = open.map(|it| (it.id.to_string(), format!("{} ({})", title(it), it.plan.project)));
    let others = [(String::new(), t!(page, "assignments-choose"))].into_iter().chain(open);
    let outcomes = [
        (Outcome::Done, t!(page, "assignments-ends-done")),
        (Outcome::Failed, t!(page, "assignments-ends-failed")),
        (Outcome::Stopped, t!(page, "assignments-ends-stopped")),
        (Outcome::OutOfBudget, t!(page, "assignments-ends-out-of-budget")),
        (Outcome::Expired, t!(page, "assignments-ends-expired")),
        (Outcome::Lost, t!(page, "assignments-ends-lost")),
    ];
    let read_back = read_back(page, form).await;
    html! {
        (form.field("kind", t!(page, "assignments-kind")).radios(kinds))
        (form.field("cron", t!(page, "assignments-cron")).hint(t!(page, "assignments-cron-hint"))
            .when("kind=cron").mono().input())
        (form.field("at", t!(page, "assignments-at")).hint(t!(page, "assignments-at-hint"))
            .when("kind=at").mono().input())
        (form.field("label", t!(page, "assignments-label")).hint(t!(page, "assignments-label-hint"))
            .when("kind=label").mono().input())
        (form.field("secret", t!(page, "assignments-secret"))
            .hint(t!(page, "assignments-secret-hint")).when("kind=webhook").secret())
        (form.field("after", t!(page, "assignments-after")).when("kind=after").select(others))
        (form.field("outcomes", t!(page, "assignments-outcomes"))
            .hint(t!(page, "assignments-outcomes-hint")).when("kind=after")
            .checkboxes(outcomes.map(|(outcome, label)| (outcome.to_string(), label))))
        .notice.neutral.stack.tight #read-back role="status" { (read_back) }
    }
}
