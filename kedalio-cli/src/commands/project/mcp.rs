//! `kedalio project mcp`: the MCP servers that a project's agents get.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kedalio_api::{McpServer, Project, ProjectChange, RuleEdit, SandboxChange};
use kedalio_core::Verdict;

use super::find;
use super::secrets::{self, InProject};
use crate::checkout::Checkout;
use crate::mcp_file;
use crate::session::OwnerSession;
use crate::terminal::{Format, print_stderr};

const KNOWN_KEYS: [&str; 6] = ["type", "command", "args", "env", "url", "headers"];

#[derive(Debug, clap::Subcommand)]
pub(crate) enum McpCommand {
    /// List the servers
    List,
    /// Copy a server's definition into the project, and allow its tools
    Add {
        /// Its name in the file
        name: String,
        /// The file that defines it [default: this repository's .mcp.json]
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
    },
    /// Remove a server, and the rules that came with it
    Remove { name: String },
}

pub(super) async fn run(
    session: &mut OwnerSession,
    projects: &[Project],
    args: InProject<McpCommand>,
    format: Format,
) -> Result<()> {
    let project = find(session, projects, args.project)?;
    let (mut sandbox, mut delegation_edit) = (SandboxChange::default(), RuleEdit::default());
    match args.command.unwrap_or(McpCommand::List) {
        McpCommand::List => return print(project, format),
        McpCommand::Add { name, from } => {
            let server = definition(&name, from)?;
            let secrets = secrets::of(session, project).await?.variables;
            for variable in server.variables() {
                let is_set = project.sandbox.variables.contains_key(&variable)
                    || secrets.contains(&variable);
                if !is_set && !["HOME", "PATH"].contains(&variable.as_str()) {
                    print_stderr(format_args!(
                        "warning: {name} needs a value: kedalio project secret set {variable}"
                    ));
                }
            }
            delegation_edit.add.insert(Verdict::Allow, server.rules(&name));
            sandbox.mcp_servers.insert(name, server);
        }
        McpCommand::Remove { name } => {
            let server = project.sandbox.mcp_servers.get(&name);
            let rules =
                server.with_context(|| format!("there is no MCP server {name}"))?.rules(&name);
            delegation_edit.remove.insert(Verdict::Allow, rules);
            sandbox.remove_mcp_servers.push(name);
        }
    }
    let name = project.name.clone();
    let change = ProjectChange { name, sandbox, delegation_edit, ..ProjectChange::default() };
    print(&session.client().await?.change_project(&change).await?, format)
}

fn definition(name: &str, file: Option<PathBuf>) -> Result<McpServer> {
    let file = match file {
        Some(file) => file,
        None => Checkout::find(Path::new("."))?.root.join(mcp_file::FILE),
    };
    let (mut all, shown) = (mcp_file::read(&file)?, file.display());
    let Some(mut found) = all.remove(name) else {
        let others = Vec::from_iter(all.into_keys()).join(", ");
        bail!(
            "{shown} defines no server {name}; it has: {}",
            if others.is_empty() { "none" } else { &others }
        );
    };
    for key in found.keys().filter(|key| !KNOWN_KEYS.contains(&key.as_str())) {
        print_stderr(format_args!("warning: `{key}` of {name} is not copied"));
    }
    found.retain(|key, _| KNOWN_KEYS.contains(&key.as_str()));
    // The error's own text may quote a key.
    let server = serde_json::from_value(found.into()).ok();
    server.with_context(|| format!("in {shown}, each value of {name} must be a text"))
}

fn print(project: &Project, format: Format) -> Result<()> {
    format.print(&project.sandbox.mcp_servers, |text, servers| {
        for (name, server) in servers {
            text.line(format_args!("{name}: {}", server.summary()));
        }
        if servers.is_empty() {
            text.line(
                "It has no MCP server. `kedalio project mcp add NAME` copies one from .mcp.json.",
            );
        }
    })
}
