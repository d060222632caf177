//! Where a client sends the owner, to be let in.

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::IntoResponse;
use kedalio_api::connector::Scope;
use kedalio_api::connector::oauth::Authorization;
use kedalio_service::Asking;
use secrecy::ExposeSecret;

use super::powers;
use crate::ui::*;
use kedalio_api::connector::oauth::AUTHORIZE_PATH;

const SCOPES: [Scope; 2] = [Scope::Work, Scope::Propose];

pub(super) fn routes() -> Routes {
    Routes::new().route(AUTHORIZE_PATH, get(ask).post(answer))
}

async fn ask(page: Page, Query(asked): Query<Authorization>) -> Shown {
    let asking = page.service.review_authorization(&page.caller, &asked).await?;
    let (name, redirect, most) = match asking {
        Asking::Open { name, redirect, scope } => (name, redirect, scope),
        Asking::Refused(address) => return Ok(go(address)),
    };
    let form = Form::with([("scope", most.name())]);
    let scopes = SCOPES.into_iter().filter(|scope| *scope <= most);
    let scopes = scopes.map(|scope| (scope.name(), powers(&page, scope)));
    let site = redirect.host_str().unwrap_or_default();
    // With no action, the form posts to this same address, query and all.
    let shown = page.screen(Section::System, t!(page, "connector-consent-title")).show(html! {
        form.card.stack method="post" {
            p { (t!(page, "connector-consent-who", name = name.as_str())) }
            (notice(Tone::Warn, match redirect.scheme() {
                "https" => t!(page, "connector-consent-site", site = site),
                _ => t!(page, "connector-consent-local"),
            }))
            (form.field("scope", t!(page, "connector-consent-scope")).radios(scopes))
            p.muted { (t!(page, "connector-consent-limits")) }
            .actions {
                button name="answer" value="deny" { (t!(page, "connector-consent-deny")) }
                button.primary name="answer" value="allow" { (t!(page, "connector-consent-allow")) }
            }
        }
    });
    Ok(([(CONTENT_SECURITY_POLICY, policy_leading_to(redirect.scheme()))], shown).into_response())
}

async fn answer(page: Page, Query(asked): Query<Authorization>, form: Form) -> Shown {
    let granted = chosen(form.text("scope")).ok().filter(|_| form.text("answer") == "allow");
    let address = page.service.answer_authorization(&page.caller, &asked, granted).await?;
    Ok(go(address.expose_secret()))
}
