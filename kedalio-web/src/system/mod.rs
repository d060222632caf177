//! The System page, which links to the installation's settings, and its "Keys and tokens" page.

mod accounts;
mod forges;
mod hosts;
mod key_forms;
mod notifications;
mod passkeys;
mod preferences;
mod prices;
mod sources;
mod tokens;

use axum::routing::{get, post};
use kedalio_api::SourceKind;
use kedalio_service::{Error, InUse};
use kedalio_text::t;
use maud::{Markup, html};

use crate::connector;
use crate::projects::{Tab, owner_rules};
use crate::ui::{self, Icon, Page, PageResult, Routes, Section, Tone};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/system", get(index))
        .route(key_forms::PATH, get(keys))
        .route("/system/forges/new", get(forges::new).post(forges::save))
        .route("/system/forges/{name}/remove", post(forges::remove))
        .route("/system/accounts/new", get(accounts::new).post(accounts::save))
        .route("/system/accounts/{name}/remove", post(accounts::remove))
        .route("/system/mailboxes/new", get(sources::new::<true>).post(sources::save::<true>))
        .route("/system/mailboxes/{name}/remove", post(sources::remove))
        .route("/system/calendars/new", get(sources::new::<false>).post(sources::save::<false>))
        .route("/system/calendars/{name}/remove", post(sources::remove))
        .route("/system/tokens/new", get(tokens::new).post(tokens::add))
        .route("/system/tokens/{id}/revoke", post(tokens::revoke))
        .route(hosts::PATH, get(hosts::show))
        .route("/system/hosts/new", get(hosts::new).post(hosts::add))
        .route("/system/hosts/{name}/sandbox/on", post(hosts::set_sandbox::<true>))
        .route("/system/hosts/{name}/sandbox/off", post(hosts::set_sandbox::<false>))
        .route("/system/hosts/{name}/settings", post(hosts::change))
        .route("/system/hosts/{name}/remove", post(hosts::remove))
        .route(passkeys::PATH, get(passkeys::show).post(passkeys::add))
        .route("/system/passkeys/challenge", post(passkeys::challenge))
        .route("/system/passkeys/{id}/remove", post(passkeys::remove))
        .route(notifications::PATH, get(notifications::show))
        .route("/system/notifications/push", post(notifications::subscribe))
        .route("/system/notifications/ntfy", post(notifications::save_ntfy))
        .route("/system/notifications/channels/{id}/test", post(notifications::test))
        .route("/system/notifications/channels/{id}/remove", post(notifications::remove))
        .route(prices::PATH, get(prices::show).post(prices::save))
        .route("/system/prices/{model}/remove", post(prices::remove))
        .route(preferences::PATH, get(preferences::show).post(preferences::save))
}

async fn index(page: Page) -> PageResult {
    let links = [
        (key_forms::PATH, t!(page, "system-keys"), t!(page, "system-keys-about")),
        (hosts::PATH, t!(page, "system-hosts"), t!(page, "system-hosts-about")),
        (owner_rules::PATH, t!(page, "owner-rules"), t!(page, "owner-rules-about")),
        (connector::PATH, t!(page, "connector-title"), t!(page, "connector-about")),
        (passkeys::PATH, t!(page, "system-passkeys"), t!(page, "system-passkeys-about")),
        (notifications::PATH, t!(page, "system-notify"), t!(page, "system-notify-about")),
        (prices::PATH, t!(page, "system-prices"), t!(page, "system-prices-about")),
        (preferences::PATH, t!(page, "system-preferences"), t!(page, "system-preferences-about")),
    ];
    let lacks_passkey = !page.service.auth().has_passkey().await?;
    let screen = page.screen(Section::System, t!(page, "nav-system"));
    Ok(screen.actions(ui::post_button("/logout", t!(page, "system-sign-out"))).render(html! {
        ul.list {
            @for (path, title, about) in links {
                @let is_missing = lacks_passkey && path == passkeys::PATH;
                @let badge = html! { @if is_missing { (ui::badge(Tone::Warn, t!(page, "system-none-yet"))) } };
                li { (ui::link_row(path, title, html! { .item-meta { (about) } }, badge)) }
            }
        }
        p.muted.small { "Kedalio " (env!("CARGO_PKG_VERSION")) }
    }))
}

async fn keys(page: Page) -> PageResult {
    keys_screen(&page, None).await
}

/// `error` is why a forge, an account or a source was not removed.
async fn keys_screen(page: &Page, error: Option<Error>) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let forges = forges::list(page, &service.forges().list(caller).await?);
    let in_vault = service.settings().vault_accounts().await?;
    let accounts = accounts::list(page, &service.accounts().list(caller).await?, &in_vault);
    let tokens = tokens::list(page, &service.auth().api_tokens(caller).await?);
    let sources = service.sources().list(caller).await?;
    let [mailboxes, calendars] =
        [SourceKind::Mailbox, SourceKind::Calendar].map(|kind| sources::list(page, &sources, kind));
    let sections = [
        (t!(page, "system-forges"), "forges", t!(page, "system-new-forge"), forges),
        (t!(page, "system-accounts"), "accounts", t!(page, "system-new-account"), accounts),
        (t!(page, "sources-mailboxes"), "mailboxes", t!(page, "sources-new-mailbox"), mailboxes),
        (t!(page, "sources-calendars"), "calendars", t!(page, "sources-new-calendar"), calendars),
        (t!(page, "system-tokens"), "tokens", t!(page, "system-new-token"), tokens),
    ];
    Ok(page.subscreen(Section::System, t!(page, "system-keys")).error(error.clone()).render(html! {
        @if let Some(error) = &error { (not_removed(page, error)) }
        @for (title, kind, label, list) in sections {
            section.stack id=(kind) {
                .spread {
                    h2 { (title) }
                    a.button.small href={ "/system/" (kind) "/new" } { (ui::icon(Icon::Plus)) (label) }
                }
                (list)
            }
        }
    }))
}

fn not_removed(page: &Page, error: &Error) -> Markup {
    let why = html! {
        (page.paragraph(error))
        @if let Error::InUse(InUse::ForgeInUse { project, .. } | InUse::AccountInUse { project, .. }) = error {
            a href=(Tab::Settings.address(project)) { (t!(page, "settings-of", project = project)) }
        }
    };
    ui::notice(Tone::Bad, why)
}
