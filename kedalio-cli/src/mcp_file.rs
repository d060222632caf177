//! Reads the MCP servers that a `.mcp.json` defines.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use kedalio_service::settings_files;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) const FILE: &str = ".mcp.json";

/// Each definition, by its name.
pub(crate) type Definitions = BTreeMap<String, Map<String, Value>>;

#[derive(Deserialize)]
struct McpFile {
    #[serde(rename = "mcpServers", default)]
    servers: Definitions,
}

/// None are defined by a file that is not there.
pub(crate) fn read(path: &Path) -> Result<Definitions> {
    let Some(text) = settings_files::read(path)? else { return Ok(Definitions::new()) };
    let parsed = serde_json::from_str::<McpFile>(&text).map_err(|error| match error.is_data() {
        // That error's own text may quote a key.
        true => {
            format!("line {}: each server must be an object under \"mcpServers\"", error.line())
        }
        false => error.to_string(),
    });
    Ok(parsed.map_err(|cause| anyhow!("{} cannot be read: {cause}", path.display()))?.servers)
}
