//! Gives a project's variables and secrets to a run's commands, and to no other process.
//!
//! A run's environment passes through its reaper, bubblewrap and its engine, which a variable such
//! as `LD_PRELOAD` or `NODE_OPTIONS` would hand to an agent's code. So each travels as the value of
//! a variable that no program reads, and the bash that runs a command unpacks it.

use std::collections::BTreeMap;
use std::path::Path;

use kedalio_api::{McpServer, RunSecrets};
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::fs_util::write_atomically;
use crate::sandbox::Additions;

const UNPACK: &str = include_str!("variables.sh");

/// The variables of a run's project. A secret hides a plain variable of the same name.
pub(crate) struct ProjectVariables<'a> {
    pub(crate) plain: &'a BTreeMap<String, String>,
    pub(crate) secrets: &'a RunSecrets,
}

impl ProjectVariables<'_> {
    /// `folder` is the run's own, in which its agent cannot write. A plain variable that is among
    /// the `additions` already keeps that value, such as the JVM's options with the host's added.
    pub(crate) fn add_to(&self, additions: &mut Additions, folder: &Path) -> Result<()> {
        let mut values = self.values();
        for (name, _) in additions.variables.iter().filter(|(_, value)| value.is_some()) {
            if !self.secrets.variables.contains_key(name) {
                values.remove(name.as_str());
            }
        }
        if values.is_empty() {
            return Ok(());
        }
        let script = folder.join("variables.sh");
        write_atomically(&script, UNPACK.as_bytes())?;
        let mut set = |name: &str, value: String| {
            additions.variables.push((name.to_owned(), Some(value.into())));
        };
        // Bash expands BASH_ENV once, so a path with a `$` cannot stand in it.
        set("BASH_ENV", "${PROJECT_VARIABLES_SCRIPT}".to_owned());
        set("PROJECT_VARIABLES_SCRIPT", script.display().to_string());
        for (number, (name, value)) in values.into_iter().enumerate() {
            set(&format!("PROJECT_VARIABLE_{number}"), format!("{name}={value}"));
        }
        additions.files.push((script.clone(), script));
        Ok(())
    }

    /// The definitions of MCP servers, with each `${NAME}` of the project's changed to a variable
    /// that is added for the engine to expand. So no value is in a file or an argument of the host's.
    pub(crate) fn pass_to(
        &self,
        servers: &BTreeMap<String, McpServer>,
        additions: &mut Additions,
    ) -> Map<String, Value> {
        if servers.is_empty() {
            return Map::new();
        }
        let (values, text) = (self.values(), json!(servers).to_string());
        let reference =
            Regex::new(r#"\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}"]*)?\}"#).expect("it is valid");
        let text =
            reference.replace_all(&text, |found: &Captures<'_>| match values.get(&found[1]) {
                Some(value) => {
                    let name = format!("MCP_VARIABLE_{}", &found[1]);
                    additions.variables.push((name.clone(), Some((*value).into())));
                    format!("${{{name}}}")
                }
                None => found[0].to_owned(),
            });
        serde_json::from_str(&text).unwrap_or_default()
    }

    /// What to add to the agent's system prompt.
    pub(crate) fn instructions(&self) -> String {
        let mut text = String::new();
        let names = Vec::from_iter(self.values().into_keys());
        if !names.is_empty() {
            text +=
                &format!("\n\nYour commands have the project's variables {}.", names.join(", "));
        }
        let secrets = Vec::from_iter(self.secrets.variables.keys().map(String::as_str));
        if !secrets.is_empty() {
            text += &format!(
                " These are secret: {}. Programs get their real values, but wherever you would \
                 read one, in output or in a file, you see `[secret:NAME]`. Use the variable, \
                 never that placeholder. Do not try to reveal a value, and write none into the \
                 working tree: work that holds one is not pushed.",
                secrets.join(", ")
            );
        }
        text
    }

    fn values(&self) -> BTreeMap<&str, &str> {
        let plain = self.plain.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let secrets = self.secrets.variables.iter();
        plain.chain(secrets.map(|(name, value)| (name.as_str(), value.expose()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn only_a_commands_bash_unpacks_them_and_the_hosts_own_stay() {
        let folder = tempfile::Builder::new().prefix("$(odd) ").tempdir().unwrap();
        let plain = [("A", "x=$y"), ("HOSTS", "project"), ("PROJECT_VARIABLE_2", "p"), ("Z", "")];
        let plain = plain.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let mut additions = Additions::default();
        additions.variables.push(("HOSTS".into(), Some("host".into())));
        let variables = ProjectVariables { plain: &plain, secrets: &RunSecrets::default() };
        variables.add_to(&mut additions, folder.path()).unwrap();

        let (command, launcher) =
            (r#"echo "$A $HOSTS ${PROJECT_VARIABLE_2#Z=} ${Z-unset}""#, folder.path().join("run"));
        std::fs::write(&launcher, command).unwrap();
        let output = |arguments: &[&str]| {
            let set = additions.variables.iter();
            let set = set.map(|(name, value)| (name, value.as_ref().unwrap().expose_secret()));
            let output =
                Command::new("bash").arg("--norc").args(arguments).envs(set).output().unwrap();
            String::from_utf8(output.stdout).unwrap()
        };
        assert_eq!(output(&["-e", "-c", command]), "x=$y host p \n");
        assert_eq!(output(&[launcher.to_str().unwrap()]), " host  unset\n");
    }
}
