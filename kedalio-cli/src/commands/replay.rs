//! `kedalio replay`: counts the verdicts that the rules give the calls in Claude Code transcripts.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use kedalio_core::{Reason, ReasonKind, Verdict};
use serde::Serialize;

use crate::render;
use crate::settings::{SettingsOption, Workspace};
use crate::terminal::{Format, Text, Tone};
use crate::transcripts::{TranscriptCounts, TranscriptsOption};

#[derive(Debug, clap::Args)]
pub(crate) struct ReplayArgs {
    #[command(flatten)]
    transcripts: TranscriptsOption,
    /// How many of the most frequent questions and denials to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    settings: SettingsOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Replay {
    #[serde(flatten)]
    tally: TranscriptCounts,
    allow: usize,
    ask: usize,
    serious: usize,
    deny: usize,
    questions: Vec<Frequent>,
    denials: Vec<Frequent>,
}

#[derive(Serialize)]
struct Frequent {
    /// The rule that stops the calls, or the kind of thing that no rule covers.
    about: String,
    calls: usize,
}

pub(crate) fn run(args: ReplayArgs) -> Result<()> {
    let workspace = Workspace::current()?;
    let pool = args.settings.pool(&workspace)?;
    let (mut counts, mut questions, mut denials) = ([0; 4], HashMap::new(), HashMap::new());
    let tally = args.transcripts.read(&workspace, |call, context| {
        let decision = pool.chain().check(&call, &context);
        counts[decision.verdict() as usize] += 1;
        let frequencies = match decision.verdict() {
            Verdict::Allow => return,
            Verdict::Ask | Verdict::Serious => &mut questions,
            Verdict::Deny => &mut denials,
        };
        for topic in decision.reasons().into_iter().map(topic).collect::<BTreeSet<_>>() {
            *frequencies.entry(topic).or_default() += 1;
        }
    })?;
    let [allow, ask, serious, deny] = counts;
    let [questions, denials] = [questions, denials].map(|topics| most_frequent(topics, args.top));
    let replay = Replay { tally, allow, ask, serious, deny, questions, denials };
    args.format.print(&replay, describe)
}

/// What requests are grouped by: a rule, a guard, a folder, or a program and its subcommand.
fn topic(Reason { part, level, rule, text, kind, .. }: Reason) -> String {
    if rule.is_some() || level.is_none() {
        return rule.unwrap_or(text);
    }
    if let Some(
        ReasonKind::NoRuleForFile { writes, path }
        | ReasonKind::NoRuleForUnknownFile { writes, path },
    ) = kind
    {
        let verb = if writes { "write" } else { "read" };
        let folder = path.rsplit_once('/').map(|(folder, _)| format!("{verb} in {folder}/"));
        return folder.unwrap_or(format!("{verb} a path that is known only at run time"));
    }
    let mut words =
        part.split_whitespace().map(|word| word.split_inclusive('=').next().unwrap_or(word));
    let first = words.next().unwrap_or_default();
    let is_name = |word: &&str| {
        first == "WebFetch"
            || word.chars().all(|letter| letter.is_ascii_lowercase() || "-:".contains(letter))
    };
    match words.next().filter(|word| !word.starts_with('-')).filter(is_name) {
        Some(second) => format!("{first} {second}"),
        None => first.to_owned(),
    }
}

fn most_frequent(frequencies: HashMap<String, usize>, top: usize) -> Vec<Frequent> {
    let mut all: Vec<_> =
        frequencies.into_iter().map(|(about, calls)| Frequent { about, calls }).collect();
    all.sort_by(|one, other| (other.calls, &one.about).cmp(&(one.calls, &other.about)));
    all.truncate(top);
    all
}

fn describe(text: &mut Text, replay: &Replay) {
    let Replay { tally, allow, ask, serious, deny, questions, denials } = replay;
    text.styled_line(Tone::Strong, tally);
    for (verdict, calls) in Verdict::ALL.into_iter().zip([allow, ask, serious, deny]) {
        let share = 100.0 * *calls as f64 / tally.calls as f64;
        render::rules::verdict(text, verdict).line(format_args!("{calls:>8} {share:>6.1}%"));
    }
    for (what, frequent) in [("questions", questions), ("denials", denials)] {
        if !frequent.is_empty() {
            text.end_line().styled_line(Tone::Strong, format_args!("The most frequent {what}"));
        }
        for Frequent { about, calls } in frequent {
            text.line(format_args!("{calls:>7}  {about}"));
        }
    }
    if *ask > 0 {
        text.end_line().line("`kedalio rules suggest` offers rules that remove questions.");
    }
}
