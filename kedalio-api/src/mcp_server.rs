//! The MCP servers that the owner gives a project's agents.

use std::collections::{BTreeMap, BTreeSet};

use crate::connector::check_no_secret;
use crate::macros::bodies;
use crate::{ApiRefusal, Result, parse_web_url};

/// The server of the team tools.
const RESERVED_NAME: &str = "kedalio";
const NAME_BYTES_MAX: usize = 64;
const DEFINITION_BYTES_MAX: usize = 16 * 1024;

bodies! {
    /// An MCP server, as `.mcp.json` defines one. `${NAME}` stands for a variable or a secret of
    /// the project's.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct McpServer {
        /// `stdio`, `http` or `sse`. By default `stdio` for a command, and `http` for an address.
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        pub transport: Option<String>,
        /// The program, which runs in the run's sandbox.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub command: Option<String>,
        /// Its arguments.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub args: Vec<String>,
        /// Its environment variables.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub env: BTreeMap<String, String>,
        /// The server's address, in place of a program.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        /// The headers of each request to that address.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub headers: BTreeMap<String, String>,
    }
}

impl McpServer {
    /// The `allow` rules with which agents use it unasked.
    pub fn rules(&self, name: &str) -> Vec<String> {
        let url = self.url.as_deref().and_then(parse_web_url);
        let host = url.as_ref().and_then(|url| kedalio_core::rule_for_host(url.host_str()?).ok());
        [format!("mcp__{name}")].into_iter().chain(host).collect()
    }

    /// The variables that it names as `${NAME}`, with no default.
    pub fn variables(&self) -> BTreeSet<String> {
        let text = serde_json::json!(self).to_string();
        let names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        names.filter(|name| !name.contains(":-")).map(str::to_owned).collect()
    }

    /// Its command line or its address.
    pub fn summary(&self) -> String {
        let words = self.url.iter().chain(&self.command).chain(&self.args);
        Vec::from_iter(words.map(String::as_str)).join(" ")
    }

    pub(crate) fn checked(mut self, name: &str) -> Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=NAME_BYTES_MAX).contains(&name.len())
            || !name.bytes().all(is_plain)
            || name.contains("__")
            || name == RESERVED_NAME
        {
            return Err(ApiRefusal::McpServerNameInvalid);
        }
        let name = name.to_owned();
        let transport = match (&self.command, &self.url, self.transport.as_deref()) {
            (Some(_), None, None | Some("stdio")) => "stdio",
            (None, Some(_), None | Some("http" | "streamable-http")) => "http",
            (None, Some(_), Some("sse")) => "sse",
            _ => return Err(ApiRefusal::McpServerInvalid { name }),
        };
        self.transport = Some(transport.to_owned());
        if serde_json::json!(self).to_string().len() > DEFINITION_BYTES_MAX {
            return Err(ApiRefusal::McpServerInvalid { name });
        }
        if self.has_secret() {
            return Err(ApiRefusal::McpServerHasSecret { name });
        }
        Ok(self)
    }

    /// A definition is stored and shown as it is, and is an argument of the engine's.
    fn has_secret(&self) -> bool {
        let is_written_out = |(name, value): (&String, &String)| {
            let name = name.to_lowercase();
            let words = ["token", "secret", "password", "key", "authorization"];
            words.iter().any(|word| name.ends_with(word)) && !value.contains("${")
        };
        let has_password = |text: &String| {
            let url = url::Url::parse(text);
            !text.contains("${") && url.is_ok_and(|url| url.password().is_some())
        };
        check_no_secret(self).is_err()
            || self.env.iter().chain(&self.headers).any(is_written_out)
            || self.url.iter().chain(&self.args).chain(self.env.values()).any(has_password)
    }
}
