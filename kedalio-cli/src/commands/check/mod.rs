//! `kedalio check`: judges one call by Claude Code's settings, and explains the verdict.

mod batch;

use std::path::Path;

use anyhow::{Context, Result, bail};
use kedalio_core::{Call, CallError, Part, Reason, Verdict};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::render;
use crate::settings::{self, SettingsOption, Workspace};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    /// The shell command, in quotes. For another tool, its path or URL
    #[arg(value_name = "COMMAND", required_unless_present_any = ["batch", "tool", "input"])]
    subject: Option<String>,
    /// The tool that is called, such as Read, Edit or WebFetch
    #[arg(long, default_value = "Bash")]
    tool: String,
    /// The tool's input, as a JSON object
    #[arg(long, value_name = "JSON")]
    input: Option<String>,
    /// Branches that it is serious to push to
    #[arg(long, value_name = "BRANCH,…", value_delimiter = ',')]
    protected: Vec<String>,
    /// Read calls with their chains as JSON Lines, and print one line for each
    #[arg(long, conflicts_with_all = ["subject", "tool", "input", "protected", "settings"])]
    batch: bool,
    #[command(flatten)]
    settings: SettingsOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Explanation<'a> {
    verdict: Verdict,
    parts: Vec<ExplainedPart<'a>>,
    /// The files that were read.
    settings: Vec<&'a Path>,
}

#[derive(Serialize)]
struct ExplainedPart<'a> {
    verdict: Verdict,
    part: String,
    /// As written in its file.
    rule: Option<String>,
    file: Option<&'a Path>,
    text: String,
}

pub(crate) fn run(args: CheckArgs) -> Result<()> {
    if args.batch {
        return Ok(batch::run()?);
    }
    let (call, cwd) = (args.call()?, settings::current_folder()?);
    let workspace = Workspace::around(&cwd);
    let files = args.settings.read(&workspace)?;
    let pool = settings::pool_with_warnings(&files)?;
    let mut context = workspace.context(&cwd, &call, pool.chain());
    context.protected = args.protected;

    let verdict = pool.chain().check(&call, &context).verdict();
    let parts = pool.parts(&call, &context).into_iter().map(|Part { verdict, reason }| {
        let Reason { part, rule, text, .. } = reason;
        let origin = rule.as_ref().and_then(|rule| pool.origin(verdict, rule));
        let file = origin.map(|(file, _)| files[file].path.as_path());
        let rule = origin.map(|(_, written)| written.to_owned()).or(rule);
        ExplainedPart { verdict, part, rule, file, text }
    });
    let settings = files.iter().map(|file| file.path.as_path()).collect();
    let explanation = Explanation { verdict, parts: parts.collect(), settings };
    args.format.print(&explanation, describe)
}

impl CheckArgs {
    fn call(&self) -> Result<Call> {
        let input = self.input.as_deref().map(serde_json::from_str::<Map<String, Value>>);
        let input = input.transpose().context("--input is not a JSON object")?.unwrap_or_default();
        let mut call = Call::new(&self.tool, input.into());
        if let Some(subject) = &self.subject {
            let field = match call.validate() {
                Err(CallError::MissingInput { field, .. }) => field,
                _ if ["Grep", "Glob"].contains(&call.tool.as_str()) => "path".to_owned(),
                _ => bail!("give all of this call to {} in --input, as JSON", call.tool),
            };
            call.input[field] = subject.as_str().into();
        }
        call.validate()?;
        Ok(call)
    }
}

fn describe(text: &mut Text, Explanation { verdict, parts, settings }: &Explanation<'_>) {
    for ExplainedPart { verdict, part, rule, file, text: why } in parts {
        render::rules::verdict(text, *verdict).add(" ").line(part).add("        ");
        let rule = rule.as_ref().map(|rule| format!(": {rule}")).unwrap_or_default();
        let file = file.map(|file| format!(" in {}", file.display())).unwrap_or_default();
        text.styled_line(Tone::Quiet, format_args!("{why}{rule}{file}"));
    }
    if settings.is_empty() {
        text.styled_line(Tone::Quiet, "There is no settings file, so only the baseline allows.");
    }
    text.styled_line(Tone::Strong, format_args!("Verdict: {verdict}"));
}
