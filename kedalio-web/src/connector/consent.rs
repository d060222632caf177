//! The OAuth consent page, where the owner grants or refuses a client access.

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::IntoResponse;
use kedalio_api::connector::Scope;
use kedalio_api::connector::oauth::Authorization;
use kedalio_service::AuthorizationReview;
use kedalio_text::t;
use maud::html;
use secrecy::ExposeSecret;

use super::scope_name;
use crate::ui::{self, Form, Page, PageResult, Query, Section, Tone, security};

const SCOPES: [Scope; 2] = [Scope::Work, Scope::Propose];

pub(super) async fn show(page: Page, Query(request): Query<Authorization>) -> PageResult {
    screen(&page, &request, None).await
}

async fn screen(page: &Page, request: &Authorization, refused: Option<Form>) -> PageResult {
    let asking = page.service.connector().review_authorization(&page.caller, request).await?;
    let (name, callback, requested) = match asking {
        AuthorizationReview::Open { name, redirect, scope } => (name, redirect, scope),
        AuthorizationReview::Refused(address) => return Ok(ui::redirect(address)),
    };
    let form = refused.unwrap_or_else(|| Form::with([("scope", requested.name())]));
    let scopes = SCOPES.into_iter().filter(|scope| *scope <= requested);
    let scopes = scopes.map(|scope| (scope.name(), scope_name(page, scope)));
    let site = callback.host_str().unwrap_or_default();
    // With no action, the form posts to this same address, query and all.
    let response = page.screen(Section::System, t!(page, "connector-consent-title")).form(&form).render(html! {
        form.card.stack method="post" {
            p { (t!(page, "connector-consent-who", name = name.as_str())) }
            (ui::notice(Tone::Warn, match callback.scheme() {
                "https" => t!(page, "connector-consent-site", site = site),
                _ => t!(page, "connector-consent-local"),
            }))
            (form.field("scope", t!(page, "connector-consent-scope")).radios(scopes))
            (form.field("label", t!(page, "system-name")).placeholder(&name).hint(t!(page, "connector-consent-name-hint")).input())
            (form.error_notice(page))
            p.muted { (t!(page, "connector-consent-limits")) }
            // Enter in a field would press the first button, and so refuse.
            input type="submit" hidden disabled;
            .actions {
                button name="answer" value="deny" { (t!(page, "connector-consent-deny")) }
                button.primary name="answer" value="allow" { (t!(page, "connector-consent-allow")) }
            }
        }
    });
    let policy = security::csp_allowing_redirect(callback.scheme());
    Ok(([(CONTENT_SECURITY_POLICY, policy)], response).into_response())
}

pub(super) async fn answer(
    page: Page,
    Query(request): Query<Authorization>,
    mut form: Form,
) -> PageResult {
    let granted = form.choices("scope").pop().filter(|_| form.text("answer") == "allow");
    let (connector, label) = (page.service.connector(), form.optional("label"));
    match form.submit(connector.answer_authorization(&page.caller, &request, granted, label)).await
    {
        Some(address) => Ok(ui::redirect(address.expose_secret())),
        None => screen(&page, &request, Some(form)).await,
    }
}
