//! System: what belongs to the whole installation, and to no one project.

mod accounts;
mod forges;
mod hosts;
mod keys;
mod notifications;
mod passkeys;
mod preferences;
mod prices;
mod tokens;

use kedalio_core::DataClass;

pub(super) use self::hosts::host_token;
use super::connector;
use super::ui::*;

pub(super) fn routes() -> Routes {
    let parts = [
        keys::routes(),
        forges::routes(),
        accounts::routes(),
        tokens::routes(),
        hosts::routes(),
        passkeys::routes(),
        notifications::routes(),
        prices::routes(),
        preferences::routes(),
    ];
    parts.into_iter().fold(Routes::new().route("/system", get(index)), Routes::merge)
}

async fn index(page: Page) -> Shown {
    let parts = [
        (keys::PATH, t!(page, "system-keys"), t!(page, "system-keys-about")),
        (hosts::PATH, t!(page, "system-hosts"), t!(page, "system-hosts-about")),
        (connector::PATH, t!(page, "connector-title"), t!(page, "connector-about")),
        (passkeys::PATH, t!(page, "system-passkeys"), t!(page, "system-passkeys-about")),
        (notifications::PATH, t!(page, "system-notify"), t!(page, "system-notify-about")),
        (prices::PATH, t!(page, "system-prices"), t!(page, "system-prices-about")),
        (preferences::PATH, t!(page, "system-preferences"), t!(page, "system-preferences-about")),
    ];
    let lacks_passkey = !page.service.has_passkey().await?;
    let screen = page.screen(Section::System, t!(page, "nav-system"));
    Ok(screen.actions(post_button("/logout", t!(page, "system-sign-out"))).show(html! {
        ul.list {
            @for (path, title, about) in parts {
                li {
                    a.item href=(path) {
                        .item-main { span.item-title { (title) } span.item-meta { (about) } }
                        @if lacks_passkey && path == passkeys::PATH {
                            (badge(Tone::Warn, t!(page, "system-none-yet")))
                        }
                    }
                }
            }
        }
        p.muted.small { "Kedalio " (env!("CARGO_PKG_VERSION")) }
    }))
}

/// The screen of one part of System.
fn part(page: &Page, title: String) -> Screen<'_> {
    page.screen(Section::System, title).back("/system", t!(page, "nav-system"))
}

pub(super) fn data_class(words: &Words, class: DataClass) -> String {
    match class {
        DataClass::Public => t!(words, "system-class-public"),
        DataClass::Internal => t!(words, "system-class-internal"),
        DataClass::Confidential => t!(words, "system-class-confidential"),
    }
}
