//! The forms that add or replace a project's variable, secret, local service, registry or MCP server.

use kedalio_api::{
    NewSecret, Registry, RegistryAccess, SandboxChange, Secret, SecretValue, check_variable_name,
};
use kedalio_text::t;
use maud::{Markup, html};

use super::entries::{Chosen, Kind};
use super::{change, mcp_servers};
use crate::projects::Tab;
use crate::ui::{self, Form, Page, PageResult, Path, Query, Section};

/// A link chooses only among what is saved, so it can write nothing into the form.
pub(super) async fn show(
    page: Page,
    Path((project, kind)): Path<(String, Kind)>,
    Query(Chosen { name }): Query<Chosen>,
) -> PageResult {
    let (projects, caller) = (page.service.projects(), &page.caller);
    let mut sandbox = projects.get(caller, &project).await?.sandbox;
    let secrets = projects.secrets(caller, &project).await?;
    let saved = match kind {
        Kind::Variables => sandbox.variables.remove(&name).map(|value| ("value", value)),
        Kind::Secrets => secrets.variables.contains(&name).then(|| ("value", String::new())),
        Kind::Services => None,
        Kind::McpServers => (sandbox.mcp_servers.get(&name))
            .map(|server| ("value", format!("{:#}", serde_json::json!(server)))),
        Kind::Registries => (secrets.registries.into_iter().find(|saved| saved.url == name))
            .map(|saved| ("user", saved.user.unwrap_or_default())),
    };
    let mut form = Form::with(saved.clone());
    if saved.is_some() {
        form.set_replacing(&name);
    }
    screen(&page, &project, kind, &form).await
}

pub(super) async fn save(
    page: Page,
    Path((project, kind)): Path<(String, Kind)>,
    mut form: Form,
) -> PageResult {
    form.check_replacing(&page, &replaceable(&page, &project, kind).await?);
    let saved = match kind {
        Kind::McpServers => mcp_servers::submit(&page, &project, &mut form).await,
        Kind::Variables => save_variable(&page, &project, &mut form).await,
        Kind::Secrets => save_secret(&page, &project, &mut form).await,
        Kind::Services => save_service(&page, &project, &mut form).await,
        Kind::Registries => save_registry(&page, &project, &mut form).await,
    };
    if saved.is_some() {
        return Ok(ui::redirect_saved(Tab::Sandbox.address(&project)));
    }
    // A name or an address that was refused may hold a secret.
    if matches!(kind, Kind::Secrets | Kind::Registries) && form.text("name").contains(['=', '@']) {
        form.set("name", "");
    }
    screen(&page, &project, kind, &form).await
}

async fn replaceable(page: &Page, project: &str, kind: Kind) -> PageResult<Vec<(String, String)>> {
    let (projects, caller) = (page.service.projects(), &page.caller);
    let sandbox = projects.get(caller, project).await?.sandbox;
    let secrets = projects.secrets(caller, project).await?;
    let names: Vec<_> = match kind {
        Kind::Variables => sandbox.variables.into_keys().collect(),
        Kind::Secrets => secrets.variables.into_iter().collect(),
        Kind::Services => Vec::new(),
        Kind::Registries => secrets.registries.into_iter().map(|saved| saved.url).collect(),
        Kind::McpServers => sandbox.mcp_servers.into_keys().collect(),
    };
    Ok(names.into_iter().map(|name| (name, t!(page, "replace-entry"))).collect())
}

fn variable_name(page: &Page, form: &mut Form) -> Option<String> {
    let name = form.required(page, "name")?;
    form.check(page, "name", check_variable_name(&name).map(|()| name))
}

async fn save_variable(page: &Page, project: &str, form: &mut Form) -> Option<()> {
    let value = form.all("value").concat().trim_end_matches('\n').to_owned();
    let variables = [(variable_name(page, form)?, Some(value))].into();
    form.submit(change(page, project, SandboxChange { variables, ..Default::default() })).await
}

async fn save_secret(page: &Page, project: &str, form: &mut Form) -> Option<()> {
    let value = SecretValue::typed(&form.all("value").concat());
    let new = NewSecret { name: variable_name(page, form)?, value };
    form.check(page, "value", new.validate())?;
    form.submit(page.service.projects().save_secret(&page.caller, project, new)).await.map(drop)
}

async fn save_service(page: &Page, project: &str, form: &mut Form) -> Option<()> {
    let typed = form.required(page, "name")?;
    let add_local_services = vec![form.check(page, "name", typed.parse())?];
    let edit = SandboxChange { add_local_services, ..Default::default() };
    form.submit(change(page, project, edit)).await
}

async fn save_registry(page: &Page, project: &str, form: &mut Form) -> Option<()> {
    let url = form.required(page, "name")?;
    form.check(page, "name", Registry::new(&url, None))?;
    let registry = Registry::new(&url, Some(form.text("user")));
    let Registry { url, user } = form.check(page, "user", registry)?;
    let token = Secret::try_from(form.required(page, "token")?);
    let new = RegistryAccess { url, user, token: form.check(page, "token", token)? };
    form.submit(page.service.projects().save_registry(&page.caller, project, new)).await.map(drop)
}

fn fields(page: &Page, kind: Kind, form: &Form) -> Markup {
    let name = |label, example| form.field("name", label).placeholder(example).required().mono();
    let value = || form.field("value", t!(page, "sandbox-value")).mono();
    match kind {
        Kind::Variables => html! {
            (name(t!(page, "system-name"), "NODE_ENV").input())
            (value().textarea(2))
        },
        Kind::Secrets => html! {
            (name(t!(page, "system-name"), "API_KEY").input())
            (value().hint(t!(page, "system-vault-hint")).required().secret_lines(3))
        },
        Kind::McpServers => html! {
            (name(t!(page, "system-name"), "docs").input())
            (form.field("value", t!(page, "mcp-definition")).hint(t!(page, "mcp-definition-hint"))
                .placeholder(r#"{"command": "npx", "args": ["docs-server"]}"#).required().mono().textarea(8))
        },
        Kind::Services => name(t!(page, "sandbox-service"), "localhost:5432").input(),
        Kind::Registries => html! {
            (name(t!(page, "system-address"), "https://packages.example/team/").input())
            (form.field("user", t!(page, "sandbox-user")).hint(t!(page, "sandbox-user-hint"))
                .mono().input())
            (form.field("token", t!(page, "system-token")).hint(t!(page, "system-vault-hint"))
                .required().secret())
        },
    }
}

async fn screen(page: &Page, project: &str, kind: Kind, form: &Form) -> PageResult {
    let saved = replaceable(page, project, kind).await?;
    let [_, title, about] = kind.words(page);
    let fields =
        html! { p.muted { (about) } (fields(page, kind, form)) (form.replacing(page, &saved)) };
    let body = form.card(page, &kind.address(project), t!(page, "projects-save"), fields);
    let screen = page.screen(Section::Projects, title).back(Tab::Sandbox.address(project), project);
    Ok(screen.form(form).render(body))
}
