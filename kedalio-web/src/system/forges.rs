//! The list and form of forges, each saved with its access token.

use kedalio_api::{Forge, ForgeKind, NameOf, NewForge};
use kedalio_text::t;
use maud::{Markup, html};

use super::key_forms::{PATH, Replacing, form_screen, plain_name, replace_or_remove, secret};
use crate::ui::{self, Form, Page, PageResult, Path, Query};

const KINDS: [ForgeKind; 4] =
    [ForgeKind::Forgejo, ForgeKind::Gitea, ForgeKind::GitHub, ForgeKind::GitLab];

pub(super) fn list(page: &Page, forges: &[Forge]) -> Markup {
    let rows = forges.iter().map(|Forge { name, kind, url, .. }| {
        let actions =
            replace_or_remove(page, "forges", name, t!(page, "system-forge-remove-warning"));
        ui::list_row(ui::text(name), html! { (kind.to_string()) " · " (ui::text(url)) }, actions)
    });
    ui::list(None, rows, (t!(page, "system-no-forge"), t!(page, "system-no-forge-advice")))
}

pub(super) async fn new(page: Page, Query(Replacing { name }): Query<Replacing>) -> PageResult {
    let forges = page.service.forges().list(&page.caller).await?;
    let saved = forges.into_iter().find(|forge| Some(&forge.name) == name.as_ref());
    let form = saved.map(|Forge { name, kind, url, .. }| {
        let mut form = Form::with([("kind", kind.to_string().to_lowercase()), ("url", url)]);
        form.set_replacing(&name);
        form
    });
    forge_form(&page, &form.unwrap_or_default()).await
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    let name = plain_name(&page, &mut form, NameOf::Forge);
    let kind = form.choice(&page, "kind");
    // With a name and a kind that are known to be good, any error is the address's.
    let url = form.required(&page, "url").and_then(|url| {
        form.check(&page, "url", Forge::new("forge".into(), ForgeKind::Gitea, &url, None))
    });
    let token = secret(&page, &mut form, "token");
    form.check_replacing(&page, &replaceable(&page).await?);
    if let (Some(name), Some(kind), Some(Forge { url, .. }), Some(token)) = (name, kind, url, token)
    {
        let new = NewForge { name, kind, url, token, ca: form.optional("ca") };
        if form.submit(page.service.forges().save(&page.caller, new)).await.is_some() {
            return Ok(ui::redirect_saved(PATH));
        }
    }
    // An address that was refused may hold a password.
    if form.text("url").contains('@') {
        form.set("url", "");
    }
    forge_form(&page, &form).await
}

async fn replaceable(page: &Page) -> PageResult<Vec<(String, String)>> {
    let forges = page.service.forges().list(&page.caller).await?.into_iter();
    Ok(forges.map(|forge| (forge.name, t!(page, "replace-forge", url = forge.url))).collect())
}

async fn forge_form(page: &Page, form: &Form) -> PageResult {
    let saved = replaceable(page).await?;
    let kinds = KINDS.map(|kind| (kind.to_string().to_lowercase(), kind.to_string()));
    let permissions = [
        ("forgejo|gitea", t!(page, "system-forge-gitea-permissions")),
        ("github", t!(page, "system-forge-github-permissions")),
        ("gitlab", t!(page, "system-forge-gitlab-permissions")),
    ];
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-forge-name-hint"));
    let url = form.field("url", t!(page, "system-address")).placeholder("https://forge.example");
    let token = form.field("token", t!(page, "system-token")).hint(t!(page, "system-vault-hint"));
    let ca = form.field("ca", t!(page, "system-forge-ca")).hint(t!(page, "system-forge-ca-hint"));
    let fields = html! {
        (name.required().mono().input())
        (form.replacing(page, &saved))
        (form.field("kind", t!(page, "system-forge-kind")).select(kinds))
        (url.required().mono().input())
        (token.required().secret())
        @for (kinds, needed) in permissions {
            p.muted.small data-when={ "kind=" (kinds) } { (needed) }
        }
        details open[form.is_filled("ca")] {
            summary { (t!(page, "system-forge-private")) }
            (ca.mono().textarea(5))
        }
    };
    let body = form.card(page, "/system/forges/new", t!(page, "system-save"), fields);
    Ok(form_screen(page, t!(page, "system-new-forge")).form(form).render(body))
}

pub(super) async fn remove(page: Page, Path(name): Path<String>) -> PageResult {
    match page.service.forges().remove(&page.caller, &name).await {
        Ok(_) => Ok(ui::redirect(PATH)),
        Err(error) => super::keys_screen(&page, Some(error)).await,
    }
}
