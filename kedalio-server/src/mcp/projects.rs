//! The MCP tools that list, add and change projects.

use kedalio_api::{Project, ProjectChange, RuleEdit, project_page};
use kedalio_core::{DataClass, Engine, Verdict};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::OfProject;
use super::results::{ToolContext, list};
use super::tool::{Effect, Tool, ToolResult};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ("kedalio.projects", "List projects"),
            Effect::Reads,
            show,
            "Lists the projects, which are the repositories that teams work in. With `project`, \
             shows that one's main settings and its delegation.",
        ),
        Tool::new(
            ("kedalio.project_set", "Add or change a project"),
            Effect::Replaces,
            set,
            "Adds a project, which takes `repository`, or changes the one with this name. What is \
             left out stays as it is. A change that lets agents do more, or gives up a safeguard, \
             is not made: the result has a link where the owner confirms it. A forge's token is \
             never given here; the owner saves it in the app.",
        ),
    ]
}

// The part of `ProjectChange` that a chat may give.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A name like a folder's, such as `personal/site`.
    name: String,
    /// The repository's https address.
    repository: Option<String>,
    /// The branch that teams start from: `dev` by default.
    base_branch: Option<String>,
    /// All the branches that it takes the owner's passkey to push to. Not for a new project.
    protected: Option<Vec<String>>,
    /// The name of a saved forge. By default the one that the repository is on.
    forge: Option<String>,
    /// `public`, `internal` (the default) or `confidential`.
    #[schemars(with = "Option<String>")]
    data_class: Option<DataClass>,
    /// `claude-code` (the default) or `codex`.
    #[schemars(with = "Option<String>")]
    engine: Option<Engine>,
    /// The names of the saved accounts that its teams may use.
    accounts: Option<Vec<String>>,
    /// The models that its teams may use.
    models: Option<Vec<String>>,
    /// A command that must pass on a team's work for it to be done. An empty one removes it.
    check: Option<String>,
    /// What agents may do, in Claude Code's rule syntax. A list that is given replaces the present
    /// one, so read the project first.
    delegation: Option<Lists>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Lists {
    /// Calls that run freely, such as `Bash(pnpm test:*)`.
    allow: Option<Vec<String>>,
    /// Calls that wait for an answer.
    ask: Option<Vec<String>>,
    /// Calls that are refused.
    deny: Option<Vec<String>>,
}

async fn show(context: ToolContext, OfProject { project }: OfProject) -> ToolResult {
    if let Some(name) = project {
        return Ok(details(&context, &context.chat.project(&name).await?));
    }
    let projects = list(&context.chat.projects().await?, |project| summary(&context, project));
    Ok(json!({ "projects": projects, "link": context.link("/projects") }))
}

async fn set(context: ToolContext, settings: Settings) -> ToolResult {
    let mut change = ProjectChange {
        name: settings.name,
        repository: settings.repository,
        base_branch: settings.base_branch,
        protected: settings.protected,
        forge: settings.forge,
        data_class: settings.data_class,
        engine: settings.engine,
        accounts: settings.accounts,
        models: settings.models,
        check_command: settings.check,
        ..ProjectChange::default()
    };
    if let Some(Lists { allow, ask, deny }) = settings.delegation {
        let lists = [(Verdict::Allow, allow), (Verdict::Ask, ask), (Verdict::Deny, deny)];
        let given = lists.into_iter().filter_map(|(list, lines)| Some((list, lines?)));
        change.delegation_edit = RuleEdit::replacing(given)?;
    }
    Ok(details(&context, &context.chat.set_project(change).await?))
}

fn summary(context: &ToolContext, project: &Project) -> Value {
    json!({
        "name": project.name,
        "repository": project.repository,
        "base_branch": project.base_branch,
        "engine": project.engine,
        "data_class": project.data_class,
        "link": context.link(project_page(&project.name)),
    })
}

fn details(context: &ToolContext, project: &Project) -> Value {
    let mut shown = summary(context, project);
    let warnings: Vec<_> = project.delegation.warnings().iter().map(ToString::to_string).collect();
    shown["protected"] = json!(project.protected_branches());
    shown["forge"] = json!(project.forge);
    shown["accounts"] = json!(project.accounts);
    shown["models"] = json!(project.models);
    shown["check"] = json!(project.check_command);
    shown["delegation"] = json!(project.delegation);
    shown["only_in_a_closed_sandbox"] = project.closed_sandbox_rules().collect();
    shown["warnings"] = json!(warnings);
    shown
}
