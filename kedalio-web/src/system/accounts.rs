//! The list and form of accounts. An account is the key that pays for an engine's model.

use kedalio_api::{Account, KeyHeader, NameOf, NewAccount};
use kedalio_core::Engine;
use kedalio_text::t;
use maud::{Markup, html};

use super::key_forms::{PATH, Replacing, form_screen, plain_name, replace_or_remove, secret};
use crate::labels::{DATA_CLASSES, data_class_name, engine_name};
use crate::ui::{self, Form, Page, PageResult, Path, Query, Tone};

pub(super) fn list(page: &Page, accounts: &[Account], in_vault: &[Account]) -> Markup {
    let rows = accounts.iter().map(|account| row(page, account, in_vault.contains(account)));
    ui::list(None, rows, (t!(page, "system-no-account"), t!(page, "system-no-account-advice")))
}

fn row(page: &Page, account: &Account, is_in_vault: bool) -> Markup {
    let engine = engine_name(page, account.engine);
    let kind = if account.key_header == Some(KeyHeader::None) {
        t!(page, "system-account-key-none")
    } else if account.metered {
        t!(page, "system-account-metered")
    } else {
        t!(page, "system-account-subscription")
    };
    let cleared = t!(page, "system-account-sees", class = data_class_name(page, account.cleared));
    let warning = t!(page, "system-account-remove-warning");
    let actions = if is_in_vault {
        replace_or_remove(page, "accounts", &account.name, warning)
    } else {
        ui::badge(Tone::Neutral, t!(page, "system-account-of-host"))
    };
    let details = html! {
        (engine) " · " (kind) " · " (cleared)
        @if let Some(url) = &account.url { " · " (ui::text(url.as_str())) }
    };
    ui::list_row(ui::text(&account.name), details, actions)
}

pub(super) async fn new(page: Page, Query(Replacing { name }): Query<Replacing>) -> PageResult {
    let accounts = page.service.accounts().list(&page.caller).await?;
    let saved = accounts.into_iter().find(|account| Some(&account.name) == name.as_ref());
    let cleared = saved.as_ref().map(|account| account.cleared).unwrap_or_default();
    let mut form = Form::with([("cleared", cleared.to_string())]);
    if let Some(Account { name, engine, metered, url, key_header, .. }) = saved {
        form.set("url", url.map(String::from).unwrap_or_default());
        form.set("key_header", key_header.map(|it| it.to_string()).unwrap_or_default());
        form.set_replacing(&name);
        form.set("engine", engine.to_string());
        form.set("subscription", if metered { "" } else { "on" });
    }
    account_form(&page, &form).await
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    let name = plain_name(&page, &mut form, NameOf::Account);
    let key_header = form.optional("key_header").and_then(|_| form.choice(&page, "key_header"));
    let is_keyless = key_header == Some(KeyHeader::None);
    let key = if is_keyless { Some(None) } else { secret(&page, &mut form, "key").map(Some) };
    let (engine, cleared) = (form.choice(&page, "engine"), form.choice(&page, "cleared"));
    form.check_replacing(&page, &replaceable(&page).await?);
    if let (Some(name), Some(key), Some(engine), Some(_)) = (name, key, engine, cleared) {
        let (subscription, url) =
            (form.is_filled("subscription"), Some(form.text("url").to_owned()));
        let new = NewAccount { name, engine, key, subscription, cleared, url, key_header };
        if form.submit(page.service.accounts().save(&page.caller, new)).await.is_some() {
            return Ok(ui::redirect_saved(PATH));
        }
    }
    account_form(&page, &form).await
}

async fn replaceable(page: &Page) -> PageResult<Vec<(String, String)>> {
    let accounts = page.service.accounts().list(&page.caller).await?.into_iter();
    let loss = |engine| t!(page, "replace-account", engine = engine_name(page, engine));
    Ok(accounts.map(|account| (account.name, loss(account.engine))).collect())
}

async fn account_form(page: &Page, form: &Form) -> PageResult {
    let saved = replaceable(page).await?;
    let engines = Engine::hosted().map(|engine| (engine.to_string(), engine_name(page, engine)));
    let classes = DATA_CLASSES.map(|class| (class.to_string(), data_class_name(page, class)));
    let name = form.field("name", t!(page, "system-name"));
    let key = form.field("key", t!(page, "system-account-key")).hint(t!(page, "system-vault-hint"));
    let subscription = form.field("subscription", t!(page, "system-account-is-subscription"));
    let cleared = form.field("cleared", t!(page, "system-account-cleared"));
    let url = form.field("url", t!(page, "system-account-url"));
    let headers = [
        ("", t!(page, "system-account-key-usual")),
        ("bearer", "Authorization: Bearer".to_owned()),
        ("x-api-key", "x-api-key".to_owned()),
        ("api-key", "api-key".to_owned()),
        ("none", t!(page, "system-account-key-none")),
    ];
    let fields = html! {
        (name.hint(t!(page, "system-account-name-hint")).required().mono().input())
        (form.replacing(page, &saved))
        (form.field("engine", t!(page, "system-account-engine")).select(engines))
        (key.secret())
        (subscription.hint(t!(page, "system-account-subscription-hint")).checkbox())
        (cleared.hint(t!(page, "system-account-cleared-hint")).select(classes))
        (url.hint(t!(page, "system-account-url-hint")).mono().input())
        (form.field("key_header", t!(page, "system-account-key-header")).select(headers))
    };
    let body = form.card(page, "/system/accounts/new", t!(page, "system-save"), fields);
    Ok(form_screen(page, t!(page, "system-new-account")).form(form).render(body))
}

pub(super) async fn remove(page: Page, Path(name): Path<String>) -> PageResult {
    match page.service.accounts().remove(&page.caller, &name).await {
        Ok(_) => Ok(ui::redirect(PATH)),
        Err(error) => super::keys_screen(&page, Some(error)).await,
    }
}
