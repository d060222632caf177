//! The fields that say when an assignment fires, and their live preview in words.

use kedalio_api::{NewWebhook, NewWhen, ReadBack, SigningSecret};
use kedalio_core::Outcome::{Done, Expired, Failed, Lost, OutOfBudget, Stopped};
use kedalio_core::assignment::{AssignmentState, AssignmentView, When};
use kedalio_text::t;
use maud::{Markup, html};

use super::title;
use crate::ui::{self, Form, Locale, Page};

pub(super) fn describe(locale: &Locale, when: &When) -> String {
    match when {
        When::At { at } => locale.date_time(*at, locale.now),
        _ => locale.when(when),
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

/// The "when" as typed, or `None` if its field is empty or invalid.
fn typed(page: &Page, form: &mut Form) -> Option<NewWhen> {
    let (field, none) = (field_of(form), NewWhen::default());
    if field == "secret" {
        // Not trimmed, as other fields are.
        let secret =
            form.all(field).into_iter().find(|secret| !secret.is_empty()).map(str::to_owned);
        let secret = secret.map(SigningSecret::try_from).transpose();
        let secret = secret.map_err(|_| form.set_error(field, t!(page, "assignments-bad-secret")));
        return Some(NewWhen { webhook: Some(NewWebhook { secret: secret.ok()? }), ..none });
    }
    let value = Some(form.required(page, field)?);
    Some(match field {
        "at" => NewWhen { at: value, ..none },
        "label" => NewWhen { label: value, ..none },
        "after" => NewWhen { after: value, outcomes: Some(form.choices("outcomes")), ..none },
        _ => NewWhen { cron: value, ..none },
    })
}

/// Reads the "when" and has the service validate it. Any error goes under its field.
pub(super) async fn read(page: &Page, form: &mut Form) -> Option<NewWhen> {
    let when = typed(page, form)?;
    let read = page.service.assignments().read_back(&page.caller, &when, Some(page.language)).await;
    form.check(page, field_of(form), read).map(|_| when)
}

async fn read_back(page: &Page, form: &Form) -> Markup {
    let Some(when) = typed(page, &mut form.clone()) else {
        return html! { p.muted { (t!(page, "assignments-read-back-hint")) } };
    };
    match page.service.assignments().read_back(&page.caller, &when, Some(page.language)).await {
        Ok(ReadBack { words, zone, next, notes }) => html! {
            p { strong { (ui::text(&words)) } }
            @if !next.is_empty() {
                p.muted.small { (t!(page, "assignments-next-times", zone = zone.to_string())) }
                ol.times { @for at in next { li { (page.date_time(at, page.now)) } } }
            }
            @for note in notes { p.small { (note) } }
        },
        Err(error) => html! {
            p { strong { (t!(page, "assignments-not-understood")) } }
            p.small { (ui::text(&page.message(&error))) }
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
    let open = others.iter().filter(|other| other.state != AssignmentState::Closed);
    let others =
        open.map(|other| (other.id.as_str(), format!("{} ({})", title(other), other.plan.project)));
    let outcomes = [Done, Failed, Stopped, OutOfBudget, Expired, Lost].map(|outcome| {
        let label = ui::capitalize(&t!(page, "when-outcome", outcome = outcome.to_string()));
        (outcome.to_string(), label)
    });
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
        (form.field("after", t!(page, "assignments-after")).when("kind=after")
            .placeholder(t!(page, "assignments-choose")).select(others))
        (form.field("outcomes", t!(page, "assignments-outcomes"))
            .hint(t!(page, "assignments-outcomes-hint")).when("kind=after").checkboxes(outcomes))
        .notice.neutral.stack.tight #read-back role="status" { (read_back) }
    }
}
