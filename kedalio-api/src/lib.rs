//! The product's types and rules, which a server, its hosts and its clients share.
//!
//! The root has the JSON bodies of the HTTP API, with projects, hosts, accounts and forges. Only
//! the HTTP clients, behind the feature `client`, do I/O.
#![warn(missing_docs)]

mod account;
mod address;
pub mod backlog;
mod bodies;
mod branches;
pub mod checks;
#[cfg(feature = "client")]
mod client;
pub mod clock;
pub mod cluster;
pub mod connector;
pub mod conversation;
mod default_rules;
mod diagnostics;
mod engine_selection;
mod fleet;
mod forge;
pub mod git;
#[cfg(feature = "client")]
pub mod http;
mod labels;
mod limit_text;
mod macros;
mod mcp_server;
mod names;
pub mod notifications;
pub mod packages;
pub mod pending_changes;
mod pending_state;
mod project;
mod project_secrets;
mod public_url;
pub mod pull_watch;
mod refusal;
mod rule_draft;
mod rule_edit;
mod rule_lines;
mod sandbox;
pub mod schema;
mod secret;
pub mod secret_rules;
pub mod spend;
mod web_push;

pub use account::{Account, EnvAccount, KeyHeader};
pub use address::{has_login, parse_web_url, server_address};
pub use bodies::*;
pub use branches::{is_run_branch, run_of_branch};
#[cfg(feature = "client")]
pub use client::{BodyFilter, Client, ClientError};
pub use diagnostics::{Finding, Health};
pub use fleet::{Fleet, OWN_HOST, Presence, check_host_name, extra_own_host_name};
pub use forge::{Forge, ForgeFault, ForgeKind};
pub use labels::{Issue, Label, LabelEvent};
pub use limit_text::{parse_process_count, parse_size, size_text};
pub use mcp_server::McpServer;
pub use names::{check_plain_name, check_project_name};
pub use notifications::ntfy::NewNtfy;
pub use project::{Project, ProjectChange, Setup};
pub use project_secrets::{
    NewSecret, ProjectSecrets, Registry, RegistryAccess, RunSecrets, SecretValue,
};
pub use public_url::{PublicUrl, project_page};
pub use refusal::{ApiRefusal, NameOf};
pub use rule_draft::lacks_project_rule;
pub use rule_edit::RuleEdit;
pub use sandbox::{
    Endpoint, ResourceLimits, SandboxChange, SandboxSettings, check_entry_count,
    check_variable_name,
};
pub use secret::{Password, Secret, SigningSecret};
pub use web_push::{WebPushEndpoint, is_public_address, is_public_host, web_push_contact};

type Result<T, E = ApiRefusal> = std::result::Result<T, E>;
