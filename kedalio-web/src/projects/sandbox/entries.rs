//! The lists of a project's variables, secrets, local services, registries and MCP servers.

use kedalio_api::{Project, ProjectSecrets, SandboxChange};
use kedalio_text::{Localizer, t};
use maud::{Markup, html};
use serde::Deserialize;

use super::{change, mcp_servers};
use crate::projects::Tab;
use crate::ui::{self, Icon, Page, PageResult, Path, Query};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Variables,
    Secrets,
    Services,
    Registries,
    #[serde(rename = "mcp")]
    McpServers,
}

/// The entry that is replaced or removed, by its name or address.
#[derive(Deserialize)]
pub(super) struct Chosen {
    #[serde(default)]
    pub(super) name: String,
}

impl Kind {
    fn id(self) -> &'static str {
        match self {
            Self::Variables => "variables",
            Self::Secrets => "secrets",
            Self::Services => "services",
            Self::Registries => "registries",
            Self::McpServers => "mcp",
        }
    }

    /// The address of its form.
    pub(super) fn address(self, project: &str) -> String {
        format!("{}/{}", Tab::Sandbox.address(project), self.id())
    }

    /// Its list's title, the label of the link to its form, and what it is for.
    pub(super) fn words(self, locale: &Localizer) -> [String; 3] {
        match self {
            Self::Variables => [
                t!(locale, "sandbox-variables"),
                t!(locale, "sandbox-new-variable"),
                t!(locale, "sandbox-variables-about"),
            ],
            Self::Secrets => [
                t!(locale, "sandbox-secrets"),
                t!(locale, "sandbox-new-secret"),
                t!(locale, "sandbox-secrets-about"),
            ],
            Self::Services => [
                t!(locale, "sandbox-services"),
                t!(locale, "sandbox-new-service"),
                t!(locale, "sandbox-services-about"),
            ],
            Self::Registries => [
                t!(locale, "sandbox-registries"),
                t!(locale, "sandbox-new-registry"),
                t!(locale, "sandbox-registries-about"),
            ],
            Self::McpServers => {
                [t!(locale, "mcp-servers"), t!(locale, "mcp-new"), t!(locale, "mcp-about")]
            }
        }
    }
}

pub(super) fn lists(page: &Page, project: &Project, secrets: &ProjectSecrets) -> Markup {
    let (sandbox, project) = (&project.sandbox, &project.name);
    let variables = sandbox.variables.iter().map(|(name, value)| (name.clone(), ui::code(value)));
    let hidden = secrets.variables.iter().map(|name| (name.clone(), html! {}));
    let services = sandbox.local_services.iter().map(|service| (service.to_string(), html! {}));
    let registries = secrets.registries.iter().map(|registry| {
        (registry.url.clone(), registry.user.as_deref().map(ui::text).unwrap_or_default())
    });
    let servers =
        sandbox.mcp_servers.iter().map(|(name, it)| (name.clone(), ui::code(&it.summary())));
    html! {
        (list(page, project, Kind::Variables, variables.collect()))
        (list(page, project, Kind::Secrets, hidden.collect()))
        (list(page, project, Kind::Services, services.collect()))
        (list(page, project, Kind::Registries, registries.collect()))
        (list(page, project, Kind::McpServers, servers.collect()))
    }
}

/// Each entry is its name, and what to show under that.
fn list(page: &Page, project: &str, kind: Kind, entries: Vec<(String, Markup)>) -> Markup {
    let ([title, add, about], form) = (kind.words(page), kind.address(project));
    let (remove, warning) = (t!(page, "system-remove"), t!(page, "sandbox-remove-warning"));
    let row = |(name, details): (String, Markup)| {
        let chosen = format!("?name={}", ui::url_encode(&name));
        let actions = html! {
            @if !matches!(kind, Kind::Services) {
                a.button href={ (form) (chosen) } { (t!(page, "system-replace")) }
            }
            (ui::confirm_button(page, &remove, &warning, format!("{form}/remove{chosen}"), &remove))
        };
        ui::list_row(ui::text(&name), details, actions)
    };
    html! {
        section.stack id=(kind.id()) {
            .spread {
                h2 { (title) }
                a.button.small href=(form) { (ui::icon(Icon::Plus)) (add) }
            }
            @if entries.is_empty() {
                p.muted.small { (about) }
            } @else {
                ul.list { @for entry in entries { (row(entry)) } }
            }
        }
    }
}

pub(super) async fn remove(
    page: Page,
    Path((project, kind)): Path<(String, Kind)>,
    Query(Chosen { name }): Query<Chosen>,
) -> PageResult {
    let (projects, caller) = (page.service.projects(), &page.caller);
    match kind {
        Kind::Variables => {
            let edit = SandboxChange { variables: [(name, None)].into(), ..Default::default() };
            change(&page, &project, edit).await?;
        }
        Kind::Services => {
            let remove_local_services = vec![name.parse()?];
            let edit = SandboxChange { remove_local_services, ..Default::default() };
            change(&page, &project, edit).await?;
        }
        Kind::McpServers => mcp_servers::save(&page, &project, name, None).await?,
        Kind::Secrets => drop(projects.remove_secret(caller, &project, &name).await?),
        Kind::Registries => drop(projects.remove_registry(caller, &project, &name).await?),
    }
    Ok(ui::redirect(Tab::Sandbox.address(&project)))
}
