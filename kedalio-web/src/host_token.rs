//! The page that shows a new host's token, once, with the command that joins the host.

use kedalio_api::AddedHost;
use kedalio_text::t;
use maud::html;

use crate::ui::{self, Page, PageResult, Section, Tone};

pub(crate) async fn show(page: &Page, AddedHost { name, token }: &AddedHost) -> PageResult {
    let command = format!("kedalio host --server {}", page.service.settings().public_url().await?);
    let screen = page.screen(Section::System, name).back("/system/hosts", t!(page, "system-hosts"));
    Ok(screen.render(html! {
        (ui::notice(Tone::Warn, t!(page, "system-shown-once")))
        .card.stack {
            p { (t!(page, "system-host-run")) }
            (ui::copyable(page, "command", &command))
            p { (t!(page, "system-host-paste")) }
            (ui::copyable(page, "token", token.expose()))
        }
        .actions { a.button.primary href="/system/hosts" { (t!(page, "system-done")) } }
    }))
}
