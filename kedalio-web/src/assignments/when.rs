//! The fields that say when an assignment fires, and their live preview in words.

use kedalio_api::{NewWebhook, NewWhen, ReadBack, SigningSecret, SourceKind};
use kedalio_core::DurationSpec;
use kedalio_core::Outcome::{self, Done, Expired, Failed, Lost, OutOfBudget, Stopped};
use kedalio_core::assignment::{
    AssignmentState, AssignmentView, Backlog, CalendarFilter, MailFilter, When,
};
use kedalio_text::t;
use maud::{Markup, html};

use super::{schedule, title};
use crate::ui::{self, Form, Locale, Page, PageResult};

const OUTCOMES: [Outcome; 6] = [Done, Failed, Stopped, OutOfBudget, Expired, Lost];

pub(super) async fn preview(page: Page, form: Form) -> Markup {
    read_back(&page, &form).await
}

/// The fields that the chosen kind reads.
pub(super) fn fields_of(form: &Form) -> &'static [&'static str] {
    match form.text("kind") {
        "at" => &["at"],
        "label" => &["label"],
        "webhook" => &["secret"],
        "after" => &["after", "outcomes"],
        "mail" => &["from", "mailbox", "folder", "subject"],
        "calendar" => &["calendar", "title", "before", "after_start"],
        "backlog" => &["at_once"],
        _ => &schedule::FIELDS,
    }
}

/// The one of those under which a refusal shows.
fn field_of(form: &Form) -> &'static str {
    Some(fields_of(form)[0]).filter(|first| *first != "cron").unwrap_or(schedule::field_of(form))
}

/// The values with which the fields show `when`.
pub(super) fn values(locale: &Locale, when: &When) -> Vec<(&'static str, String)> {
    let span = |span: Option<DurationSpec>| span.map(|it| it.to_string()).unwrap_or_default();
    let mut values = match when.clone() {
        When::Cron { cron } => {
            vec![("cron", cron.describe(locale.language)), ("repeat", "typed".into())]
        }
        When::At { at } => vec![("at", locale.local(at).format("%Y-%m-%d %H:%M").to_string())],
        When::Label { label } => vec![("label", label)],
        When::Webhook { .. } => Vec::new(),
        When::After { after, outcomes } => {
            let chosen = OUTCOMES.iter().filter(|outcome| outcomes.contains(outcome));
            chosen
                .map(|it| ("outcomes", it.to_string()))
                .chain([("after", after.to_string())])
                .collect()
        }
        When::Mail { mail } => vec![
            ("mailbox", mail.mailbox),
            ("from", mail.from.join(", ")),
            ("folder", mail.folder.unwrap_or_default()),
            ("subject", mail.subject.unwrap_or_default()),
        ],
        When::Calendar { calendar } => vec![
            ("calendar", calendar.name),
            ("title", calendar.title.unwrap_or_default()),
            ("before", span(calendar.before)),
            ("after_start", span(calendar.after)),
        ],
        When::Backlog { backlog } => vec![("at_once", backlog.at_once.to_string())],
    };
    values.extend([("kind", when.kind().into()), ("time", "08:00".into()), ("day", "1".into())]);
    values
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
    Some(match field {
        "at" => NewWhen { at: Some(form.required(page, field)?), ..none },
        "label" => NewWhen { label: Some(form.required(page, field)?), ..none },
        "after" => NewWhen {
            after: Some(form.required(page, field)?),
            outcomes: Some(form.choices("outcomes")),
            ..none
        },
        "from" => {
            let (mailbox, from) = (form.required(page, "mailbox"), form.required(page, field)?);
            let from = from
                .split([',', ';', '\n'])
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect();
            let (folder, subject) = (form.optional("folder"), form.optional("subject"));
            NewWhen { mail: Some(MailFilter { mailbox: mailbox?, folder, from, subject }), ..none }
        }
        "calendar" => {
            let (before, after) =
                (form.duration(page, "before"), form.duration(page, "after_start"));
            let filter = CalendarFilter {
                name: form.required(page, field)?,
                title: form.optional("title"),
                before,
                after,
            };
            NewWhen { calendar: Some(filter), ..none }
        }
        "at_once" => {
            form.required(page, field)?;
            NewWhen { backlog: Some(Backlog { at_once: form.count(page, field)? }), ..none }
        }
        _ => NewWhen { cron: Some(schedule::read(page, form)?), ..none },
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

pub(super) async fn fields(
    page: &Page,
    form: &Form,
    others: &[AssignmentView],
) -> PageResult<Markup> {
    if form.text("kind") == "backlog" {
        return Ok(html! {
            input type="hidden" name="kind" value="backlog";
            (form.field("at_once", t!(page, "backlog-at-once")).count())
            #read-back hidden {}
        });
    }
    let sources = page.service.sources().list(&page.caller).await?;
    let source = |field: &'static str, label: String, kind, (address, adding): (&str, String)| {
        let names =
            sources.iter().filter(|source| source.kind == kind).map(|it| (&it.name, &it.name));
        html! {
            (form.field(field, label).placeholder(t!(page, "assignments-choose")).select(names))
            p.small { a href=(address) { (adding) } }
        }
    };
    let kinds = [
        ("cron", t!(page, "assignments-kind-cron")),
        ("at", t!(page, "assignments-kind-at")),
        ("label", t!(page, "assignments-kind-label")),
        ("webhook", t!(page, "assignments-kind-webhook")),
        ("after", t!(page, "assignments-kind-after")),
        ("mail", t!(page, "assignments-kind-mail")),
        ("calendar", t!(page, "assignments-kind-calendar")),
    ];
    let open = others.iter().filter(|other| other.state != AssignmentState::Closed);
    let others = open.map(|other| {
        (other.id.as_str(), format!("{} ({})", title(page, other), other.plan.project))
    });
    let outcomes = OUTCOMES.map(|outcome| {
        let label = ui::capitalize(&t!(page, "when-outcome", outcome = outcome.to_string()));
        (outcome.to_string(), label)
    });
    let read_back = read_back(page, form).await;
    Ok(html! {
        (form.field("kind", t!(page, "assignments-kind")).radios(kinds))
        (schedule::fields(page, form))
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
        .stack data-when="kind=mail" {
            (source("mailbox", t!(page, "assignments-mailbox"), SourceKind::Mailbox, ("/system/mailboxes/new", t!(page, "sources-new-mailbox"))))
            (form.field("from", t!(page, "assignments-from")).hint(t!(page, "assignments-from-hint"))
                .placeholder("alerts@example.com, @example.org").mono().input())
            (form.field("subject", t!(page, "assignments-subject")).input())
            (form.field("folder", t!(page, "assignments-folder")).placeholder("INBOX").mono().input())
        }
        .stack data-when="kind=calendar" {
            (source("calendar", t!(page, "assignments-calendar"), SourceKind::Calendar, ("/system/calendars/new", t!(page, "sources-new-calendar"))))
            (form.field("title", t!(page, "assignments-event-title")).input())
            (form.field("before", t!(page, "assignments-before")).placeholder("15m").mono().input())
            (form.field("after_start", t!(page, "assignments-after-start")).placeholder("1h").mono().input())
        }
        .notice.neutral.stack.tight #read-back role="status" { (read_back) }
    })
}
