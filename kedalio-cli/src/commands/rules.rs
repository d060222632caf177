//! `kedalio rules suggest`: suggests allow rules from Claude Code's transcripts.

use anyhow::Result;
use kedalio_core::{Suggestion, Verdict, suggest};
use serde::Serialize;

use crate::render::count;
use crate::settings::{SettingsOption, Workspace};
use crate::terminal::{Format, Text, Tone};
use crate::transcripts::{TranscriptCounts, TranscriptsOption};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum RulesCommand {
    /// Suggest the narrowest allow rules that remove the most questions from your transcripts
    Suggest(RulesArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct RulesArgs {
    #[command(flatten)]
    transcripts: TranscriptsOption,
    /// How many rules to suggest
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    #[command(flatten)]
    settings: SettingsOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Suggestions {
    #[serde(flatten)]
    tally: TranscriptCounts,
    /// The calls that are asked about today.
    questions: usize,
    /// Those that would be allowed with all of the suggestions.
    removed: usize,
    suggestions: Vec<Suggestion>,
}

pub(crate) fn run(RulesCommand::Suggest(args): RulesCommand) -> Result<()> {
    let workspace = Workspace::current()?;
    let pool = args.settings.pool(&workspace)?;
    let mut asked = Vec::new();
    let tally = args.transcripts.read(&workspace, |call, context| {
        if matches!(pool.chain().check(&call, &context).verdict(), Verdict::Ask | Verdict::Serious)
        {
            asked.push((call, context));
        }
    })?;
    let mut suggestions =
        suggest(pool.chain(), asked.iter().map(|(call, context)| (call, context)));
    suggestions.truncate(args.top);

    let widened =
        pool.with_allow_rules(suggestions.iter().map(|suggestion| suggestion.rule.clone()))?;
    let verdicts = asked.iter().map(|(call, context)| widened.check(call, context).verdict());
    let removed = verdicts.filter(|verdict| *verdict == Verdict::Allow).count();
    let result = Suggestions { tally, questions: asked.len(), removed, suggestions };
    args.format.print(&result, describe)
}

fn describe(text: &mut Text, Suggestions { tally, questions, removed, suggestions }: &Suggestions) {
    text.styled(Tone::Strong, format_args!("{tally}, with {}", count(*questions, "question")));
    if suggestions.is_empty() {
        text.end_line().line("There is no safe rule to offer.");
        return;
    }
    text.end_line().styled_line(Tone::Quiet, "  calls  rule");
    for Suggestion { rule, calls } in suggestions {
        text.line(format_args!("{calls:>7}  {rule}"));
    }
    let removed = count(*removed, "question");
    text.line(format_args!("Together they remove {removed}. Add those that you trust to `allow`."));
}
