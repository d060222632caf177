//! Keys and tokens: the screen, and what its forms share. A secret goes into the vault, and never
//! comes back.

use kedalio_api::{Secret, check_plain_name};
use serde::Deserialize;

use super::{accounts, forges, part, tokens};
use crate::ui::*;

pub(super) const PATH: &str = "/system/keys";

pub(super) fn routes() -> Routes {
    Routes::new().route(PATH, get(show))
}

/// The forge or account whose secret is being replaced.
#[derive(Deserialize)]
pub(super) struct Replacing {
    pub(super) name: Option<String>,
}

async fn show(page: Page) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let forges = forges::list(&page, &service.forges(caller).await?);
    let in_vault = service.vault_accounts().await?;
    let accounts = accounts::list(&page, &service.accounts(caller).await?, &in_vault);
    let tokens = tokens::list(&page, &service.api_tokens(caller).await?);
    let sections = [
        (t!(page, "system-forges"), "forges", t!(page, "system-new-forge"), forges),
        (t!(page, "system-accounts"), "accounts", t!(page, "system-new-account"), accounts),
        (t!(page, "system-tokens"), "tokens", t!(page, "system-new-token"), tokens),
    ];
    Ok(part(&page, t!(page, "system-keys")).show(html! {
        @for (title, kind, label, list) in sections {
            section.stack id=(kind) {
                .spread {
                    h2 { (title) }
                    a.button.small href={ "/system/" (kind) "/new" } { (icon(Icon::Plus)) (label) }
                }
                (list)
            }
        }
    }))
}

pub(super) fn replace_or_remove(page: &Page, kind: &str, name: &str, warning: String) -> Markup {
    let (name, remove) = (segment(name), t!(page, "system-remove"));
    html! {
        a.button href={ "/system/" (kind) "/new?name=" (name) } { (t!(page, "system-replace")) }
        (confirm(page, &remove, warning, format!("/system/{kind}/{name}/remove"), &remove))
    }
}

pub(super) fn form_screen(page: &Page, title: String) -> Screen<'_> {
    page.screen(Section::System, title).back(PATH, t!(page, "system-keys"))
}

pub(super) fn plain_name(words: &Words, form: &mut Form, what: &str) -> Option<String> {
    let name = form.required(words, "name")?;
    let checked = check_plain_name(what, &name).map(|()| name);
    checked.map_err(|_| form.fault("name", t!(words, "system-bad-name"))).ok()
}

pub(super) fn secret(words: &Words, form: &mut Form, field: &str) -> Option<Secret> {
    let pasted = Secret::try_from(form.required(words, field)?);
    pasted.map_err(|_| form.fault(field, t!(words, "system-bad-secret"))).ok()
}
