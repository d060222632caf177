//! The connector's screens: its address and who is connected, consent, and proposals.

mod consent;
pub(super) mod proposals;

use kedalio_api::connector::oauth::RESOURCE_PATH;
use kedalio_api::connector::{Connection, Scope};
use secrecy::ExposeSecret;

use super::ui::*;

pub(super) const PATH: &str = "/system/connector";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show).post(add_agent))
        .route("/system/connector/{id}/revoke", post(revoke))
        .merge(consent::routes())
        .merge(proposals::routes())
}

async fn show(page: Page) -> Shown {
    screen(&page, &Form::default()).await
}

async fn add_agent(page: Page, mut form: Form) -> Shown {
    if let Some(name) = form.required(&page, "name") {
        match page.service.add_agent_token(&page.caller, &name).await {
            Ok(token) => {
                let shown = token_shown_once(&page, token.expose_secret(), PATH);
                return Ok(page.screen(Section::System, name).show(shown));
            }
            Err(error) => form.refuse(error),
        }
    }
    screen(&page, &form).await
}

async fn revoke(page: Page, Id(id): Id<String>) -> Shown {
    page.service.revoke_connection(&page.caller, &id).await?;
    Ok(go(PATH))
}

async fn screen(page: &Page, form: &Form) -> Shown {
    let server = page.service.public_url().await?;
    let connections = page.service.connections(&page.caller).await?;
    let screen = page.screen(Section::System, t!(page, "connector-title")).form(form);
    Ok(screen.back("/system", t!(page, "nav-system")).show(html! {
        section.card.stack {
            p { (t!(page, "connector-address")) }
            (copyable(page, "address", &server.join(RESOURCE_PATH)))
            @if !server.is_https() { (notice(Tone::Warn, t!(page, "connector-not-public"))) }
        }
        section {
            h2 { (t!(page, "connector-connected")) }
            @if connections.is_empty() {
                (empty(t!(page, "connector-none"), t!(page, "connector-none-advice"), None))
            } @else {
                ul.list { @for it in &connections { (connection_row(page, it)) } }
            }
        }
        section {
            h2 { (t!(page, "connector-agent")) }
            form.card.stack method="post" action=(PATH) {
                (form.problem())
                p { (t!(page, "connector-agent-about")) }
                (form.field("name", t!(page, "system-name")).required().input())
                .actions { button.primary { (t!(page, "system-token-make")) } }
            }
        }
    }))
}

fn connection_row(page: &Page, connection: &Connection) -> Markup {
    let Connection { id, name, scope, site, created_at } = connection;
    let about = html! {
        (powers(page, *scope)) " · "
        @if let Some(site) = site { (code(site)) " · " }
        (page.time(*created_at))
    };
    let (revoke, warning) = (t!(page, "system-revoke"), t!(page, "connector-revoke-warning"));
    row(text(name), about, confirm(page, &revoke, warning, format!("{PATH}/{id}/revoke"), &revoke))
}

fn powers(words: &Words, scope: Scope) -> String {
    match scope {
        Scope::Work => t!(words, "connector-scope-work"),
        Scope::Propose => t!(words, "connector-scope-propose"),
    }
}
