//! Keys and tokens: forges and accounts. A secret goes into the vault, and never comes back.

use kedalio_core::api::{NewAccount, NewForge, Secret};
use kedalio_core::hosting::{Account, Forge, ForgeKind, check_plain_name};
use kedalio_core::{DataClass, Engine};
use serde::Deserialize;

use super::{data_class, part, tokens};
use crate::app::shell::*;
use crate::app::teams::engine_name;

pub(super) const PATH: &str = "/system/keys";

const FORGE_KINDS: [(&str, ForgeKind); 4] = [
    ("forgejo", ForgeKind::Forgejo),
    ("gitea", ForgeKind::Gitea),
    ("github", ForgeKind::GitHub),
    ("gitlab", ForgeKind::GitLab),
];

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show))
        .route("/system/forges/new", get(new_forge).post(save_forge))
        .route("/system/forges/{name}/remove", post(remove_forge))
        .route("/system/accounts/new", get(new_account).post(save_account))
        .route("/system/accounts/{name}/remove", post(remove_account))
}

/// The forge or account whose secret is being replaced.
#[derive(Deserialize)]
struct Replacing {
    name: Option<String>,
}

async fn show(page: Page) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let (forges, accounts) = (service.forges(caller).await?, service.accounts(caller).await?);
    let in_vault = service.vault_accounts().await?;
    let tokens = tokens::list(&page, &service.api_tokens(caller).await?);
    let forges = html! {
        @if forges.is_empty() {
            (empty(t!(page, "system-no-forge"), t!(page, "system-no-forge-advice"), None))
        } @else {
            ul.list { @for forge in &forges { (forge_row(&page, forge)) } }
        }
    };
    let accounts = html! {
        @if accounts.is_empty() {
            (empty(t!(page, "system-no-account"), t!(page, "system-no-account-advice"), None))
        } @else {
            ul.list { @for it in &accounts { (account_row(&page, it, in_vault.contains(it))) } }
        }
    };
    let sections = [
        (t!(page, "system-forges"), "forges", t!(page, "system-new-forge"), forges),
        (t!(page, "system-accounts"), "accounts", t!(page, "system-new-account"), accounts),
        (t!(page, "system-tokens"), "tokens", t!(page, "system-new-token"), tokens),
    ];
    Ok(part(&page, t!(page, "system-keys")).show(html! {
        @for (title, kind, label, list) in sections {
            section.stack id=(kind) {
                .spread {
                    h2 { (title) }
                    a.button.small href={ "/system/" (kind) "/new" } { (icon(Icon::Plus)) (label) }
                }
                (list)
            }
        }
    }))
}

fn forge_row(page: &Page, Forge { name, kind, url, .. }: &Forge) -> Markup {
    let warning = t!(page, "system-forge-remove-warning");
    let actions = replace_or_remove(page, "forges", name, warning);
    row(text(name), html! { (kind.to_string()) " · " (text(url)) }, actions)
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

fn replace_or_remove(page: &Page, kind: &str, name: &str, warning: String) -> Markup {
    let (name, remove) = (segment(name), t!(page, "system-remove"));
    html! {
        a.button href={ "/system/" (kind) "/new?name=" (name) } { (t!(page, "system-replace")) }
        (confirm(page, &remove, warning, format!("/system/{kind}/{name}/remove"), &remove))
    }
}

async fn new_forge(page: Page, Query(Replacing { name }): Query<Replacing>) -> Shown {
    let forges = page.service.forges(&page.caller).await?;
    let saved = forges.into_iter().find(|forge| Some(&forge.name) == name.as_ref());
    let form = saved.map(|Forge { name, kind, url, .. }| {
        Form::with([("name", name), ("kind", kind.to_string().to_lowercase()), ("url", url)])
    });
    forge_form(&page, &form.unwrap_or_default())
}

async fn save_forge(page: Page, mut form: Form) -> Shown {
    let name = plain_name(&page, &mut form, "forge");
    let kind = form.parse("kind", chosen);
    // With a name and a kind that are known to be good, any fault is the address's.
    let url = form.required(&page, "url").and_then(|_| {
        form.parse("url", |url| Forge::new("forge".into(), ForgeKind::Gitea, url, None))
    });
    let token = secret(&page, &mut form, "token");
    if let (Some(name), Some(kind), Some(Forge { url, .. }), Some(token)) = (name, kind, url, token)
    {
        let new = NewForge { name, kind, url, token, ca: form.optional("ca") };
        match page.service.save_forge(&page.caller, new).await {
            Ok(_) => return Ok(go_saved(PATH)),
            Err(error) => form.refuse(error),
        }
    }
    // An address that was refused may hold a password.
    if form.text("url").contains('@') {
        form.set("url", "");
    }
    forge_form(&page, &form)
}

fn forge_form(page: &Page, form: &Form) -> Shown {
    let kinds = FORGE_KINDS.map(|(value, kind)| (value, kind.to_string()));
    let permissions = [
        ("forgejo|gitea", t!(page, "system-forge-gitea-permissions")),
        ("github", t!(page, "system-forge-github-permissions")),
        ("gitlab", t!(page, "system-forge-gitlab-permissions")),
    ];
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-forge-name-hint"));
    let url = form.field("url", t!(page, "system-address")).placeholder("https://forge.example");
    let token = form.field("token", t!(page, "system-token")).hint(t!(page, "system-vault-hint"));
    let ca = form.field("ca", t!(page, "system-forge-ca")).hint(t!(page, "system-forge-ca-hint"));
    Ok(form_screen(page, t!(page, "system-new-forge")).form(form).show(html! {
        form.card.stack method="post" action="/system/forges/new" {
            (form.problem())
            (name.required().mono().input())
            (form.field("kind", t!(page, "system-forge-kind")).select(kinds))
            (url.required().mono().input())
            (token.required().secret())
            @for (kinds, needed) in permissions {
                p.muted.small data-when={ "kind=" (kinds) } { (needed) }
            }
            details open[form.is_on("ca")] {
                summary { (t!(page, "system-forge-private")) }
                (ca.mono().textarea(5))
            }
            .actions { button.primary { (t!(page, "system-save")) } }
        }
    }))
}

async fn remove_forge(page: Page, Id(name): Id<String>) -> Shown {
    page.service.remove_forge(&page.caller, &name).await?;
    Ok(go(PATH))
}

async fn new_account(page: Page, Query(Replacing { name }): Query<Replacing>) -> Shown {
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

async fn save_account(page: Page, mut form: Form) -> Shown {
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

async fn remove_account(page: Page, Id(name): Id<String>) -> Shown {
    page.service.remove_account(&page.caller, &name).await?;
    Ok(go(PATH))
}

pub(super) fn form_screen(page: &Page, title: String) -> Screen<'_> {
    page.screen(Section::System, title).back(PATH, t!(page, "system-keys"))
}

pub(super) fn plain_name(words: &Words, form: &mut Form, what: &str) -> Option<String> {
    let name = form.required(words, "name")?;
    let checked = check_plain_name(what, &name).map(|()| name);
    checked.map_err(|_| form.fault("name", t!(words, "system-bad-name"))).ok()
}

pub(super) fn secret(words: &Words, form: &mut Form, field: &str) -> Option<Secret> {
    let pasted = Secret::try_from(form.required(words, field)?);
    pasted.map_err(|_| form.fault(field, t!(words, "system-bad-secret"))).ok()
}
