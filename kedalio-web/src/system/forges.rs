//! Saved forges, each with its token.

use kedalio_api::{Forge, ForgeKind, NewForge};

use super::keys::{PATH, Replacing, form_screen, plain_name, replace_or_remove, secret};
use crate::ui::*;

const KINDS: [(&str, ForgeKind); 4] = [
    ("forgejo", ForgeKind::Forgejo),
    ("gitea", ForgeKind::Gitea),
    ("github", ForgeKind::GitHub),
    ("gitlab", ForgeKind::GitLab),
];

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/system/forges/new", get(new).post(save))
        .route("/system/forges/{name}/remove", post(remove))
}

pub(super) fn list(page: &Page, forges: &[Forge]) -> Markup {
    if forges.is_empty() {
        return empty(t!(page, "system-no-forge"), t!(page, "system-no-forge-advice"), None);
    }
    html! { ul.list { @for forge in forges { (forge_row(page, forge)) } } }
}

fn forge_row(page: &Page, Forge { name, kind, url, .. }: &Forge) -> Markup {
    let warning = t!(page, "system-forge-remove-warning");
    let actions = replace_or_remove(page, "forges", name, warning);
    row(text(name), html! { (kind.to_string()) " · " (text(url)) }, actions)
}

async fn new(page: Page, Query(Replacing { name }): Query<Replacing>) -> Shown {
    let forges = page.service.forges(&page.caller).await?;
    let saved = forges.into_iter().find(|forge| Some(&forge.name) == name.as_ref());
    let form = saved.map(|Forge { name, kind, url, .. }| {
        Form::with([("name", name), ("kind", kind.to_string().to_lowercase()), ("url", url)])
    });
    forge_form(&page, &form.unwrap_or_default())
}

async fn save(page: Page, mut form: Form) -> Shown {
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
    let kinds = KINDS.map(|(value, kind)| (value, kind.to_string()));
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

async fn remove(page: Page, Id(name): Id<String>) -> Shown {
    page.service.remove_forge(&page.caller, &name).await?;
    Ok(go(PATH))
}
