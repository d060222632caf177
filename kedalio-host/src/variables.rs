//! Gives a project's variables and secrets to a run's commands, and to no other process.
//!
//! A run's environment passes through its reaper, bubblewrap and its engine, which a variable such
//! as `LD_PRELOAD` or `NODE_OPTIONS` would hand to an agent's code. So each travels as the value of
//! a variable that no program reads, and the bash that runs a command unpacks it.

use std::collections::BTreeMap;
use std::path::Path;

use kedalio_api::RunSecrets;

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
    /// `folder` is the run's own, in which its agent cannot write.
    pub(crate) fn add_to(&self, additions: &mut Additions, folder: &Path) -> Result<()> {
        let values = self.values();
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
