//! The owner's API tokens.

use kedalio_api::TokenView;
use secrecy::ExposeSecret;

use super::keys::{PATH, form_screen};
use crate::ui::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/system/tokens/new", get(new).post(add))
        .route("/system/tokens/{id}/revoke", post(revoke))
}

pub(super) fn list(page: &Page, tokens: &[TokenView]) -> Markup {
    if tokens.is_empty() {
        return empty(t!(page, "system-no-token"), t!(page, "system-no-token-advice"), None);
    }
    let (revoke, warning) = (t!(page, "system-revoke"), t!(page, "system-token-revoke-warning"));
    html! {
        ul.list {
            @for TokenView { id, name, created_at } in tokens {
                (row(
                    text(&name.clone().unwrap_or_else(|| t!(page, "system-token-unnamed"))),
                    html! { (code(id)) " · " (t!(page, "system-made")) " " (page.time(*created_at)) },
                    confirm(page, &revoke, &warning, format!("/system/tokens/{id}/revoke"), &revoke),
                ))
            }
        }
    }
}

async fn new(page: Page) -> Shown {
    token_form(&page, &Form::default())
}

async fn add(page: Page, mut form: Form) -> Shown {
    let Some(name) = form.required(&page, "name") else { return token_form(&page, &form) };
    match page.service.add_api_token(&page.caller, &name).await {
        Ok(token) => {
            Ok(form_screen(&page, name).show(token_shown_once(&page, token.expose_secret(), PATH)))
        }
        Err(error) => {
            form.refuse(error);
            token_form(&page, &form)
        }
    }
}

fn token_form(page: &Page, form: &Form) -> Shown {
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-token-name-hint"));
    Ok(form_screen(page, t!(page, "system-new-token")).form(form).show(html! {
        form.card.stack method="post" action="/system/tokens/new" {
            (form.problem())
            p { (t!(page, "system-token-powers")) }
            (name.required().input())
            .actions { button.primary { (t!(page, "system-token-make")) } }
        }
    }))
}

async fn revoke(page: Page, Id(id): Id<String>) -> Shown {
    page.service.revoke_api_token(&page.caller, &id).await?;
    Ok(go(PATH))
}
