//! The connector's page: its address, its connected clients, and tokens for the owner's agents.

mod consent;
pub(super) mod proposals;

use axum::routing::{get, post};
use kedalio_api::connector::oauth::{AUTHORIZE_PATH, RESOURCE_PATH};
use kedalio_api::connector::{Connection, Scope};
use kedalio_text::t;
use maud::{Markup, html};
use secrecy::ExposeSecret;

use crate::ui::{self, Form, Locale, Page, PageResult, Path, Routes, Section, Tone};

pub(super) const PATH: &str = "/system/connector";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show).post(add_agent))
        .route("/system/connector/{id}/revoke", post(revoke))
        .route(AUTHORIZE_PATH, get(consent::show).post(consent::answer))
        .route("/proposals/{id}", get(proposals::show).post(proposals::approve))
        .route("/proposals/{id}/decline", post(proposals::decline))
}

async fn show(page: Page) -> PageResult {
    screen(&page, &Form::default()).await
}

async fn add_agent(page: Page, mut form: Form) -> PageResult {
    let name = form.required(&page, "name").unwrap_or_default();
    if let Some(token) =
        form.submit_once(&page, page.service.connector().add_agent_token(&page.caller, &name)).await
    {
        let body = ui::token_shown_once(&page, token.expose_secret(), PATH);
        return Ok(page.screen(Section::System, name).render(body));
    }
    screen(&page, &form).await
}

async fn revoke(page: Page, Path(id): Path<String>) -> PageResult {
    page.service.connector().revoke_connection(&page.caller, &id).await?;
    Ok(ui::redirect(PATH))
}

async fn screen(page: &Page, form: &Form) -> PageResult {
    let server = page.service.settings().public_url().await?;
    let connections = page.service.connector().connections(&page.caller).await?;
    let rows = connections.iter().map(|connection| connection_row(page, connection));
    let none = (t!(page, "connector-none"), t!(page, "connector-none-advice"));
    let screen = page.subscreen(Section::System, t!(page, "connector-title")).form(form);
    Ok(screen.render(html! {
        section.card.stack {
            p { (t!(page, "connector-address")) }
            (ui::copyable(page, "address", &server.join(RESOURCE_PATH)))
            @if !server.is_https() { (ui::notice(Tone::Warn, t!(page, "connector-not-public"))) }
        }
        section { h2 { (t!(page, "connector-connected")) } (ui::list(None, rows, none)) }
        section {
            h2 { (t!(page, "connector-agent")) }
            (form.card(page, PATH, t!(page, "system-token-make"), html! {
                p { (t!(page, "connector-agent-about")) }
                (ui::idempotency_key())
                (form.field("name", t!(page, "system-name")).required().input())
            }))
        }
    }))
}

fn connection_row(page: &Page, connection: &Connection) -> Markup {
    let Connection { id, name, scope, site, created_at, used_at } = connection;
    let about = html! {
        (scope_name(page, *scope)) " · "
        @if let Some(site) = site { (ui::code(site)) " · " }
        (t!(page, "connector-since")) " " (page.time(*created_at)) " · "
        @match used_at {
            Some(at) => { (t!(page, "connector-last-used")) " " (page.ago(*at)) }
            None => { (t!(page, "connector-never-used")) }
        }
    };
    let (revoke, warning) = (t!(page, "system-revoke"), t!(page, "connector-revoke-warning"));
    let revoke = ui::confirm_button(page, &revoke, warning, format!("{PATH}/{id}/revoke"), &revoke);
    ui::list_row(ui::text(name), about, revoke)
}

fn scope_name(locale: &Locale, scope: Scope) -> String {
    match scope {
        Scope::Work => t!(locale, "connector-scope-work"),
        Scope::Propose => t!(locale, "connector-scope-propose"),
    }
}
