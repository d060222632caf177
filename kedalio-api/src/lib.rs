//! The product's pure types and rules: what a server, its hosts and its clients share.
//!
//! The root has the JSON bodies of the HTTP API, with projects, hosts, accounts and forges. Only
//! [`Client`], behind the feature `client`, does I/O.
#![warn(missing_docs)]

mod account;
mod address;
mod bodies;
mod branches;
#[cfg(feature = "client")]
pub mod client;
pub mod connector;
mod diagnostics;
mod engine_selection;
mod fleet;
mod forge;
mod labels;
pub mod notifications;
pub mod pending_changes;
mod project;
mod public_url;
mod push_endpoint;
mod rule_draft;

pub use account::Account;
pub use address::server as server_address;
pub use bodies::*;
pub use branches::is_run_branch;
#[cfg(feature = "client")]
pub use client::{Client, ClientError};
pub use fleet::{
    Fleet, OWN_HOST, Presence, check_host_name, name_of_further_own_host, unknown_host,
};
pub use forge::{Forge, ForgeFault, ForgeKind};
pub use labels::{Issue, Label, Labelled};
pub use project::{Project, ProjectChange, Setup, check_plain_name, check_project_name};
pub use public_url::{PublicUrl, project_page};
pub use push_endpoint::{PushEndpoint, is_public_address};
