//! Adding, replacing and removing a project's MCP servers, with the rules that allow their tools.

use kedalio_api::connector::check_no_secret;
use kedalio_api::{ApiRefusal, McpServer, ProjectChange};
use kedalio_core::Verdict;
use kedalio_service::Error;
use kedalio_text::t;

use crate::ui::{Form, Page};

pub(super) async fn submit(page: &Page, project: &str, form: &mut Form) -> Option<()> {
    let (name, typed) = (form.required(page, "name"), form.required(page, "value")?);
    let server = form.parse("value", t!(page, "mcp-bad"), |text| serde_json::from_str(text).ok());
    let mut has_secret = check_no_secret(&typed).is_err();
    let saving = async {
        let saved = save(page, project, name.unwrap_or_default(), server).await;
        has_secret |= matches!(saved, Err(Error::Refused(ApiRefusal::McpServerHasSecret { .. })));
        saved
    };
    let saved = form.submit(saving).await;
    if has_secret {
        form.set("value", "");
    }
    saved
}

/// With no `server`, it is removed.
pub(super) async fn save(
    page: &Page,
    project: &str,
    name: String,
    server: Option<McpServer>,
) -> Result<(), Error> {
    let (projects, caller) = (page.service.projects(), &page.caller);
    let mut change = ProjectChange { name: project.to_owned(), ..ProjectChange::default() };
    if let Some(old) = projects.get(caller, project).await?.sandbox.mcp_servers.get(&name) {
        change.delegation_edit.remove.insert(Verdict::Allow, old.rules(&name));
    }
    match server {
        Some(server) => {
            change.delegation_edit.add.insert(Verdict::Allow, server.rules(&name));
            change.sandbox.mcp_servers.insert(name, server);
        }
        None => change.sandbox.remove_mcp_servers.push(name),
    }
    projects.change(caller, change).await.map(drop)
}
