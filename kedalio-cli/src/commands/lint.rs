//! `kedalio lint`.

use std::path::PathBuf;
use std::process::ExitCode;

use kedalio_core::{Lint, LintKind, LintSource, lint};
use serde::Serialize;

use crate::settings::{self, SettingsOption, Workspace};
use crate::show::count;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Settings files [default: the user's and the project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    settings: Vec<String>,
    findings: Vec<Lint>,
}

pub(crate) fn run(Arguments { files, format }: Arguments) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::around(&settings::current_folder()?);
    let files = SettingsOption { settings: files }.read(&workspace)?;
    files.iter().for_each(|file| settings::warn_unless_strict(&file.path, &file.text));
    let settings: Vec<_> = files.iter().map(|file| file.path.display().to_string()).collect();
    let sources = files.iter().zip(&settings);
    let sources =
        sources.map(|(it, name)| LintSource { name, text: &it.text, anchor: it.anchor.as_deref() });
    let report = Report { findings: lint(&sources.collect::<Vec<_>>()), settings };
    format.print(&report, describe)?;
    Ok(if report.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(text: &mut Text, Report { settings, findings }: &Report) {
    for Lint { file, line, kind, message, fix, .. } in findings {
        let is_unsafe = matches!(kind, LintKind::Invalid | LintKind::TooBroad);
        text.toned(Tone::Strong, format_args!("{file}:{line}: "));
        text.toned(if is_unsafe { Tone::Bad } else { Tone::Caution }, kind);
        text.line(format_args!(": {message}")).line(format_args!("  fix: {fix}"));
    }
    let (found, files) = (count(findings.len(), "finding"), count(settings.len(), "settings file"));
    text.line(format_args!("{found} in {files}."));
}
