//! The list and form of the owner's API tokens.

use kedalio_api::TokenView;
use kedalio_text::t;
use maud::{Markup, html};
use secrecy::ExposeSecret;

use super::key_forms::{PATH, form_screen};
use crate::ui::{self, Form, Page, PageResult, Path};

pub(super) fn list(page: &Page, tokens: &[TokenView]) -> Markup {
    let (revoke, warning) = (t!(page, "system-revoke"), t!(page, "system-token-revoke-warning"));
    let rows = tokens.iter().map(|TokenView { id, name, created_at }| {
        let name = name.clone().unwrap_or_else(|| t!(page, "system-token-unnamed"));
        let about =
            html! { (ui::code(id)) " · " (t!(page, "system-made")) " " (page.time(*created_at)) };
        let action = format!("/system/tokens/{id}/revoke");
        let button = ui::confirm_button(page, &revoke, &warning, action, &revoke);
        ui::list_row(ui::text(&name), about, button)
    });
    ui::list(None, rows, (t!(page, "system-no-token"), t!(page, "system-no-token-advice")))
}

pub(super) async fn new(page: Page) -> PageResult {
    token_form(&page, &Form::default())
}

pub(super) async fn add(page: Page, mut form: Form) -> PageResult {
    let name = form.required(&page, "name").unwrap_or_default();
    let adding = page.service.auth().add_api_token(&page.caller, &name);
    if let Some(token) = form.submit_once(&page, adding).await {
        let body = ui::token_shown_once(&page, token.expose_secret(), PATH);
        return Ok(form_screen(&page, name).render(body));
    }
    token_form(&page, &form)
}

fn token_form(page: &Page, form: &Form) -> PageResult {
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-token-name-hint"));
    let fields = html! {
        p { (t!(page, "system-token-powers")) }
        (ui::idempotency_key())
        (name.required().input())
    };
    let body = form.card(page, "/system/tokens/new", t!(page, "system-token-make"), fields);
    Ok(form_screen(page, t!(page, "system-new-token")).form(form).render(body))
}

pub(super) async fn revoke(page: Page, Path(id): Path<String>) -> PageResult {
    page.service.auth().revoke_api_token(&page.caller, &id).await?;
    Ok(ui::redirect(PATH))
}
