//! Gives Claude Code a repository's skills, as text alone.
//!
//! The engine would run a skill's hooks and inline commands, and read any `@path` in its text or
//! its arguments, all with no tool call. So it gets only each skill's name and description, and
//! the host hands the agent the text.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use yaml_rust2::{Yaml, YamlLoader};

use crate::error::{At, Result};
use crate::fs_util::{ignore_missing, list_folder, write_atomically};
use crate::tree_reader::TreeReader;

pub(super) const TOOL: &str = "Skill";
/// The engine puts this before each skill's name.
const PLUGIN: &str = "project";
const FOLDER: &str = ".claude/skills";
const SKILLS_MAX: usize = 500;

#[derive(Debug)]
pub(super) struct Skills {
    worktree: PathBuf,
    /// By name.
    found: BTreeMap<String, Skill>,
}

#[derive(Debug)]
struct Skill {
    /// From the tree's top.
    folder: PathBuf,
    description: String,
    text: String,
}

impl Skills {
    /// Those of the folder in which the agent begins, and of the folders above it.
    pub(super) fn find(tree: &TreeReader, folder: &Path) -> Self {
        let (worktree, mut found) = (&tree.worktree, BTreeMap::new());
        for above in folder.ancestors().map(|above| above.join(FOLDER)) {
            for entry in list_folder(worktree.join(&above)).take(SKILLS_MAX) {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
                if let Some(skill) = Skill::read(tree, above.join(&name))
                    && name.chars().all(is_plain)
                {
                    found.entry(name).or_insert(skill);
                }
            }
        }
        Self { worktree: worktree.to_owned(), found }
    }

    /// Writes the plugin that lists them, beside the tree, unless there are none.
    pub(super) fn write_plugin(&self) -> Result<Option<PathBuf>> {
        let plugin = self.worktree.with_file_name("skills");
        ignore_missing(fs::remove_dir_all(&plugin)).at(&plugin)?;
        if self.found.is_empty() {
            return Ok(None);
        }
        let manifest = json!({ "name": PLUGIN }).to_string();
        write_atomically(&plugin.join(".claude-plugin/plugin.json"), manifest.as_bytes())?;
        for (name, Skill { description, .. }) in &self.found {
            // A JSON string is valid YAML. A line of dashes in it must not end the front matter.
            let description = json!(description.replace("---", "—"));
            let stub = format!(
                "---\nname: \"{name}\"\ndescription: {description}\n---\nThis skill's real folder and its instructions \
                 come with this call.\n"
            );
            write_atomically(&plugin.join(format!("skills/{name}/SKILL.md")), stub.as_bytes())?;
        }
        Ok(Some(plugin))
    }

    /// A skill's name as rules have it, and what the agent reads for it.
    pub(super) fn text<'a>(&self, name: &'a str, arguments: &str) -> Option<(&'a str, String)> {
        let name = name.trim_start_matches('/');
        let name = name.strip_prefix(PLUGIN).and_then(|it| it.strip_prefix(':')).unwrap_or(name);
        let Skill { folder, text, .. } = self.found.get(name)?;
        let folder = self.worktree.join(folder).display().to_string();
        let mut given =
            text.replace("${CLAUDE_SKILL_DIR}", &folder).replace("$ARGUMENTS", arguments);
        if !arguments.is_empty() && !text.contains("$ARGUMENTS") {
            given += &format!("\n\nARGUMENTS: {arguments}");
        }
        if text.contains("!`") || text.contains("```!") {
            given +=
                "\n\nThe commands marked with ! above have not been run. Run those that you need.";
        }
        Some((name, format!("The skill {name} is in {folder}.\n\n{given}")))
    }
}

impl Skill {
    fn read(tree: &TreeReader, folder: PathBuf) -> Option<Self> {
        let whole = tree.read(&folder.join("SKILL.md"))?.1.replace("\r\n", "\n");
        let parts = whole.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
        let (front, text) = parts.unwrap_or(("", &whole));
        let parsed = YamlLoader::load_from_str(front).ok().and_then(|mut all| all.pop());
        let parsed = parsed.unwrap_or(Yaml::Null);
        // A description with a colon in it is not YAML, and Claude Code takes it all the same.
        let field = |key: &str| {
            let line = front.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
            parsed[key].as_str().or(line).map(str::trim)
        };
        if field("disable-model-invocation").is_some_and(|value| value.starts_with("true")) {
            return None;
        }
        let first_line = text.trim().lines().next();
        let description = [field("description").or(first_line), field("when_to_use")];
        let description = Vec::from_iter(description.into_iter().flatten()).join(" ");
        Some(Self { folder, description, text: text.trim().to_owned() })
    }
}
