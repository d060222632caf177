//! The forms that add or replace a project's variable, secret, local service or registry.

use kedalio_api::{
    NewSecret, Registry, RegistryAccess, SandboxChange, Secret, SecretValue, check_variable_name,
};
use kedalio_text::t;
use maud::{Markup, html};

use super::change;
use super::entries::{Chosen, Kind};
use crate::projects::Tab;
use crate::ui::{self, Form, Page, PageResult, Path, Query, Section};

/// A link chooses only among what is saved, so it can write nothing into the form.
pub(super) async fn show(
    page: Page,
    Path((project, kind)): Path<(String, Kind)>,
    Query(Chosen { name }): Query<Chosen>,
) -> PageResult {
    let (projects, caller) = (page.service.projects(), &page.caller);
    let mut variables = projects.get(caller, &project).await?.sandbox.variables;
    let secrets = projects.secrets(caller, &project).await?;
    let saved = match kind {
        Kind::Variables => variables.remove(&name).map(|value| ("value", value)),
        Kind::Secrets => secrets.variables.contains(&name).then(|| ("value", String::new())),
        Kind::Services => None,
        Kind::Registries => (secrets.registries.into_iter().find(|saved| saved.url == name))
            .map(|saved| ("user", saved.user.unwrap_or_default())),
    };
    let form = saved.map(|other| Form::with([("name", name), other]));
    screen(&page, &project, kind, &form.unwrap_or_default())
}

pub(super) async fn save(
    page: Page,
    Path((project, kind)): Path<(String, Kind)>,
    mut form: Form,
) -> PageResult {
    let saved = match kind {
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
    screen(&page, &project, kind, &form)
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

fn screen(page: &Page, project: &str, kind: Kind, form: &Form) -> PageResult {
    let [_, title, about] = kind.words(page);
    let fields = html! { p.muted { (about) } (fields(page, kind, form)) };
    let body = form.card(page, &kind.address(project), t!(page, "projects-save"), fields);
    let screen = page.screen(Section::Projects, title).back(Tab::Sandbox.address(project), project);
    Ok(screen.form(form).render(body))
}
