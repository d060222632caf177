//! Accounts, each with the key that pays for an engine's model.

use kedalio_api::{Account, NewAccount};
use kedalio_core::{DataClass, Engine};

use super::data_class;
use super::keys::{PATH, Replacing, form_screen, plain_name, replace_or_remove, secret};
use crate::teams::engine_name;
use crate::ui::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/system/accounts/new", get(new).post(save))
        .route("/system/accounts/{name}/remove", post(remove))
}

pub(super) fn list(page: &Page, accounts: &[Account], in_vault: &[Account]) -> Markup {
    if accounts.is_empty() {
        return empty(t!(page, "system-no-account"), t!(page, "system-no-account-advice"), None);
    }
    html! { ul.list { @for it in accounts { (account_row(page, it, in_vault.contains(it))) } } }
}

fn account_row(page: &Page, account: &Account, is_in_vault: bool) -> Markup {
    let engine = engine_name(page, account.engine);
    let kind = match account.metered {
        true => t!(page, "system-account-metered"),
        false => t!(page, "system-account-subscription"),
    };
    let cleared = t!(page, "system-account-sees", class = data_class(page, account.cleared));
    let warning = t!(page, "system-account-remove-warning");
    let actions = match is_in_vault {
        true => replace_or_remove(page, "accounts", &account.name, warning),
        false => badge(Tone::Neutral, t!(page, "system-account-of-host")),
    };
    row(text(&account.name), html! { (engine) " · " (kind) " · " (cleared) }, actions)
}

async fn new(page: Page, Query(Replacing { name }): Query<Replacing>) -> Shown {
    let accounts = page.service.accounts(&page.caller).await?;
    let saved = accounts.into_iter().find(|account| Some(&account.name) == name.as_ref());
    let cleared = saved.as_ref().map(|it| it.cleared).unwrap_or_default();
    let mut form = Form::with([("cleared", cleared.to_string())]);
    if let Some(Account { name, engine, metered, .. }) = saved {
        form.set("name", name);
        form.set("engine", engine.to_string());
        form.set("subscription", if metered { "" } else { "on" });
    }
    account_form(&page, &form)
}

async fn save(page: Page, mut form: Form) -> Shown {
    let (name, key) = (plain_name(&page, &mut form, "account"), secret(&page, &mut form, "key"));
    let (engine, cleared) = (form.parse("engine", chosen), form.parse("cleared", chosen));
    if let (Some(name), Some(key), Some(engine), Some(_)) = (name, key, engine, cleared) {
        let subscription = form.is_on("subscription");
        let new = NewAccount { name, engine, key, subscription, cleared };
        match page.service.save_account(&page.caller, new).await {
            Ok(_) => return Ok(go_saved(PATH)),
            Err(error) => form.refuse(error),
        }
    }
    account_form(&page, &form)
}

fn account_form(page: &Page, form: &Form) -> Shown {
    let engines =
        [Engine::ClaudeCode, Engine::Codex].map(|it| (it.to_string(), engine_name(page, it)));
    let classes = [DataClass::Public, DataClass::Internal, DataClass::Confidential];
    let classes = classes.map(|class| (class.to_string(), data_class(page, class)));
    let name = form.field("name", t!(page, "system-name"));
    let key = form.field("key", t!(page, "system-account-key")).hint(t!(page, "system-vault-hint"));
    let subscription = form.field("subscription", t!(page, "system-account-is-subscription"));
    let cleared = form.field("cleared", t!(page, "system-account-cleared"));
    Ok(form_screen(page, t!(page, "system-new-account")).form(form).show(html! {
        form.card.stack method="post" action="/system/accounts/new" {
            (form.problem())
            (name.hint(t!(page, "system-account-name-hint")).required().mono().input())
            (form.field("engine", t!(page, "system-account-engine")).select(engines))
            (key.required().secret())
            (subscription.hint(t!(page, "system-account-subscription-hint")).checkbox())
            (cleared.hint(t!(page, "system-account-cleared-hint")).select(classes))
            .actions { button.primary { (t!(page, "system-save")) } }
        }
    }))
}

async fn remove(page: Page, Id(name): Id<String>) -> Shown {
    page.service.remove_account(&page.caller, &name).await?;
    Ok(go(PATH))
}
