//! The lists and forms of mailboxes and calendars.

use kedalio_api::{NameOf, NewCalendar, NewMailbox, NewSource, Password, Source, SourceKind};
use kedalio_text::t;
use maud::{Markup, html};

use super::key_forms::{PATH, Replacing, form_screen, plain_name, replace_or_remove};
use crate::ui::{self, Form, Page, PageResult, Path, Query};

pub(super) fn list(page: &Page, sources: &[Source], kind: SourceKind) -> Markup {
    let (folder, none) = match kind {
        SourceKind::Mailbox => {
            ("mailboxes", (t!(page, "sources-no-mailbox"), t!(page, "sources-no-mailbox-advice")))
        }
        SourceKind::Calendar => {
            ("calendars", (t!(page, "sources-no-calendar"), t!(page, "sources-no-calendar-advice")))
        }
    };
    let rows = sources.iter().filter(|source| source.kind == kind).map(
        |Source { name, server, user, .. }| {
            let about =
                html! { (ui::text(server)) @if let Some(user) = user { " · " (ui::text(user)) } };
            ui::list_row(
                ui::text(name),
                about,
                replace_or_remove(page, folder, name, t!(page, "sources-remove-warning")),
            )
        },
    );
    ui::list(None, rows, none)
}

pub(super) async fn new<const IS_MAILBOX: bool>(
    page: Page,
    Query(Replacing { name }): Query<Replacing>,
) -> PageResult {
    let sources = page.service.sources().list(&page.caller).await?;
    let saved = sources.into_iter().find(|source| Some(&source.name) == name.as_ref());
    let form = saved.map(|Source { name, server, user, .. }| {
        let mut form = Form::with([("server", server), ("user", user.unwrap_or_default())]);
        form.set_replacing(&name);
        form
    });
    source_form(&page, &form.unwrap_or_default(), IS_MAILBOX).await
}

pub(super) async fn save<const IS_MAILBOX: bool>(page: Page, mut form: Form) -> PageResult {
    let name = plain_name(&page, &mut form, NameOf::Source).unwrap_or_default();
    let (mailbox, calendar) = match IS_MAILBOX {
        true => (mailbox(&page, &mut form), None),
        false => (None, calendar(&page, &mut form)),
    };
    form.check_replacing(&page, &replaceable(&page).await?);
    let new = NewSource { name, mailbox, calendar };
    if form.submit(page.service.sources().save(&page.caller, new)).await.is_some() {
        return Ok(ui::redirect_saved(PATH));
    }
    source_form(&page, &form, IS_MAILBOX).await
}

fn mailbox(page: &Page, form: &mut Form) -> Option<NewMailbox> {
    let (server, user) = (form.required(page, "server"), form.required(page, "user"));
    let dns = form.parse("dns", t!(page, "sources-dns-hint"), |typed| typed.parse().ok());
    let secret = form.required(page, "password").and(password(page, form, "password"));
    Some(NewMailbox {
        server: server?,
        user: user?,
        secret: secret?,
        oauth: form.is_filled("oauth"),
        dns,
    })
}

fn calendar(page: &Page, form: &mut Form) -> Option<NewCalendar> {
    let url = form.required(page, "url").and(password(page, form, "url"));
    let password = password(page, form, "password");
    Some(NewCalendar {
        url: url?,
        user: form.optional("user"),
        password,
        email: form.optional("email"),
    })
}

/// Not trimmed, as other fields are.
fn password(page: &Page, form: &mut Form, field: &str) -> Option<Password> {
    let typed = form.all(field).into_iter().find(|text| !text.is_empty())?.to_owned();
    form.check(page, field, Password::try_from(typed))
}

async fn replaceable(page: &Page) -> PageResult<Vec<(String, String)>> {
    let sources = page.service.sources().list(&page.caller).await?.into_iter();
    Ok(sources.map(|it| (it.name, t!(page, "sources-replace", server = it.server))).collect())
}

async fn source_form(page: &Page, form: &Form, is_mailbox: bool) -> PageResult {
    let saved = replaceable(page).await?;
    let vault_hint = t!(page, "system-vault-hint");
    let fields = html! {
        (form.field("name", t!(page, "system-name")).hint(t!(page, "sources-name-hint")).required().mono().input())
        (form.replacing(page, &saved))
        @if is_mailbox {
            (form.field("server", t!(page, "sources-server")).placeholder("imap.example.com").required().mono().input())
            (form.field("user", t!(page, "sources-user")).required().mono().input())
            (form.field("password", t!(page, "sources-password")).hint(vault_hint).required().secret())
            details.folded open[form.uses_any(&["oauth", "dns"])] {
                summary { (t!(page, "sources-more")) }
                .stack {
                    (form.field("oauth", t!(page, "sources-oauth")).checkbox())
                    (form.field("dns", t!(page, "sources-dns")).hint(t!(page, "sources-dns-hint")).mono().input())
                }
            }
        } @else {
            (form.field("url", t!(page, "sources-url")).hint(vault_hint).required().secret())
            (form.field("email", t!(page, "sources-email")).hint(t!(page, "sources-email-hint")).mono().input())
            details.folded open[form.uses_any(&["user"])] {
                summary { (t!(page, "sources-login")) }
                .stack {
                    (form.field("user", t!(page, "sources-user")).mono().input())
                    (form.field("password", t!(page, "sources-password")).secret())
                }
            }
        }
    };
    let (action, title) = match is_mailbox {
        true => ("/system/mailboxes/new", t!(page, "sources-new-mailbox")),
        false => ("/system/calendars/new", t!(page, "sources-new-calendar")),
    };
    Ok(form_screen(page, title).form(form).render(form.card(
        page,
        action,
        t!(page, "sources-save"),
        fields,
    )))
}

pub(super) async fn remove(page: Page, Path(name): Path<String>) -> PageResult {
    match page.service.sources().remove(&page.caller, &name).await {
        Ok(_) => Ok(ui::redirect(PATH)),
        Err(error) => super::keys_screen(&page, Some(error)).await,
    }
}
