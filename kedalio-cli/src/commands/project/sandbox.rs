//! The command-line options that change a project's sandbox, and how its settings are printed.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use kedalio_api::{
    Endpoint, ProjectSecrets, ResourceLimits, SandboxChange, SandboxSettings, check_variable_name,
    parse_process_count, parse_size, size_text,
};

use super::secrets::registry_text;
use crate::terminal::{Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct SandboxOptions {
    /// Give its commands a variable. For a secret, use `project secret set`. Can be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Take a variable away. Can be repeated
    #[arg(long, value_name = "NAME")]
    unset_env: Vec<String>,
    /// Whether its runs get the host's own network, with no connection decided
    #[arg(long, value_name = "STATE")]
    network: Option<Boundary>,
    /// Whether its runs can read your own files
    #[arg(long, value_name = "STATE")]
    files: Option<Boundary>,
    /// Let its runs reach a service on the host or a private network. Can be repeated
    #[arg(long, value_name = "HOST:PORT")]
    local_service: Vec<Endpoint>,
    /// Take a local service away. Can be repeated
    #[arg(long, value_name = "HOST:PORT")]
    remove_local_service: Vec<Endpoint>,
    /// The memory that each run may use, such as 8G or 512MiB, or `default`
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u32>,
    /// The processes and threads that each run may have, or `default`
    #[arg(long, value_name = "COUNT", value_parser = parse_process_count)]
    processes: Option<u32>,
    /// The disk space that each run may use, such as 50G, or `default`
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    disk: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Boundary {
    Open,
    Closed,
}

impl SandboxOptions {
    /// The edit to send. What it takes away must be in `current`.
    pub(super) fn edit(&self, current: &SandboxSettings) -> Result<SandboxChange> {
        let mut variables = BTreeMap::new();
        for typed in &self.env {
            let (name, value) = typed.split_once('=').context("write --env as NAME=VALUE")?;
            variables.insert(name.to_owned(), Some(value.to_owned()));
        }
        for name in &self.unset_env {
            check_variable_name(name)?;
            ensure!(current.variables.contains_key(name), "there is no variable {name}");
            let set = variables.insert(name.clone(), None).flatten();
            ensure!(set.is_none(), "{name} is both set and unset");
        }
        for service in &self.remove_local_service {
            let is_there = current.local_services.contains(service);
            ensure!(is_there, "there is no local service {service}");
            ensure!(!self.local_service.contains(service), "{service} is both added and removed");
        }
        let is_open = |boundary| boundary == Boundary::Open;
        Ok(SandboxChange {
            is_network_open: self.network.map(is_open),
            are_files_open: self.files.map(is_open),
            remove_local_services: self.remove_local_service.clone(),
            add_local_services: self.local_service.clone(),
            variables,
            limits: ResourceLimits {
                memory_mib: self.memory,
                processes: self.processes,
                disk_mib: self.disk,
            },
            ..SandboxChange::default()
        })
    }
}

pub(super) fn describe(text: &mut Text, sandbox: &SandboxSettings, secrets: &ProjectSecrets) {
    let state = |is_open| if is_open { "open" } else { "closed" };
    let ResourceLimits { memory_mib, processes, disk_mib } = sandbox.limits;
    text.styled_line(Tone::Strong, "The sandbox");
    text.field("network", state(sandbox.is_network_open));
    text.field("files", state(sandbox.are_files_open)).list("services", &sandbox.local_services);
    text.list("memory", memory_mib.map(size_text)).list("processes", processes);
    text.list("disk", disk_mib.map(size_text));
    text.list("variables", sandbox.variables.iter().map(|(name, value)| format!("{name}={value}")));
    text.list(
        "MCP",
        sandbox.mcp_servers.iter().map(|(name, it)| format!("{name}: {}", it.summary())),
    );
    text.list("secrets", &secrets.variables);
    text.list("registries", secrets.registries.iter().map(registry_text));
}
