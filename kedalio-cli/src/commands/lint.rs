//! `kedalio lint`: finds mistakes in the rules of Claude Code's settings files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::LintFix;
use kedalio_core::{Lint, LintKind, LintSource, lint};
use serde::Serialize;

use crate::render::count;
use crate::settings::{self, SettingsOption, Workspace};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct LintArgs {
    /// Settings files [default: the user's and the project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct LintReport {
    settings: Vec<String>,
    findings: Vec<Finding>,
}

/// A [`Lint`] in words, whose fix may name a command of this program.
#[derive(Serialize)]
struct Finding {
    file: String,
    line: usize,
    kind: LintKind,
    rule: Option<String>,
    message: String,
    fix: String,
}

impl From<Lint> for Finding {
    fn from(Lint { file, line, kind, rule, message, fix }: Lint) -> Self {
        let (message, fix) = (message.to_string(), LintFix::from(fix).to_string());
        Self { file, line, kind, rule, message, fix }
    }
}

pub(crate) fn run(LintArgs { files, format }: LintArgs) -> Result<ExitCode> {
    let workspace = Workspace::current()?;
    let files = SettingsOption { settings: files }.read(&workspace)?;
    files.iter().for_each(|file| settings::warn_unless_strict(&file.path, &file.text));
    let settings: Vec<_> = files.iter().map(|file| file.path.display().to_string()).collect();
    let sources = files.iter().zip(&settings);
    let sources = sources.map(|(file, name)| LintSource {
        name,
        text: &file.text,
        anchor: file.anchor.as_deref(),
    });
    let findings = lint(&sources.collect::<Vec<_>>()).into_iter().map(Finding::from).collect();
    let report = LintReport { findings, settings };
    format.print(&report, describe)?;
    Ok(if report.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(text: &mut Text, LintReport { settings, findings }: &LintReport) {
    for Finding { file, line, kind, message, fix, .. } in findings {
        let is_unsafe = matches!(kind, LintKind::Invalid | LintKind::TooBroad);
        text.styled(Tone::Strong, format_args!("{file}:{line}: "));
        text.styled(if is_unsafe { Tone::Bad } else { Tone::Caution }, kind);
        text.line(format_args!(": {message}")).line(format_args!("  fix: {fix}"));
    }
    let (found, files) = (count(findings.len(), "finding"), count(settings.len(), "settings file"));
    text.line(format_args!("{found} in {files}."));
}
