//! The "Keys and tokens" page, which lists forges, accounts and API tokens.

use kedalio_text::t;
use maud::html;

use super::{accounts, forges, tokens};
use crate::ui::{self, Icon, Page, PageResult, Section};

pub(super) async fn show(page: Page) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let forges = forges::list(&page, &service.forges().list(caller).await?);
    let in_vault = service.settings().vault_accounts().await?;
    let accounts = accounts::list(&page, &service.accounts().list(caller).await?, &in_vault);
    let tokens = tokens::list(&page, &service.auth().api_tokens(caller).await?);
    let sections = [
        (t!(page, "system-forges"), "forges", t!(page, "system-new-forge"), forges),
        (t!(page, "system-accounts"), "accounts", t!(page, "system-new-account"), accounts),
        (t!(page, "system-tokens"), "tokens", t!(page, "system-new-token"), tokens),
    ];
    Ok(page.subscreen(Section::System, t!(page, "system-keys")).render(html! {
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
