//! Reads the MCP servers that a `.mcp.json` defines.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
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
    // The error's own text may quote a key.
    let parsed = serde_json::from_str::<McpFile>(&text).map_err(|error| error.line());
    let line = parsed.as_ref().err().copied().unwrap_or_default();
    let unread =
        || format!("{}:{line} is not JSON with the servers under \"mcpServers\"", path.display());
    Ok(parsed.ok().with_context(unread)?.servers)
}
