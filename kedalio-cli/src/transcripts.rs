//! Reads the tool calls in Claude Code's transcripts, without running any.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kedalio_core::{Call, Context};
use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use crate::render::count;
use crate::settings::{self, Workspace};

const BAR: &str = "Reading transcripts {wide_bar} {bytes}/{total_bytes}";
/// JSON pointers to a line's content blocks: an agent's own, and those of a subagent's progress.
const BLOCKS: [&str; 2] = ["/message/content", "/data/message/message/content"];

#[derive(Debug, clap::Args)]
pub(crate) struct TranscriptsOption {
    /// Transcripts, or folders of them [default: ~/.claude/projects]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the sessions that worked in this project
    #[arg(long)]
    here: bool,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct TranscriptCounts {
    pub(crate) transcripts: usize,
    pub(crate) calls: usize,
    /// Lines that are not JSON, as when a session was cut off.
    pub(crate) unreadable_lines: usize,
}

struct Reader<'a, Visit> {
    visit: Visit,
    workspace: &'a Workspace,
    is_only_here: bool,
    /// A resumed session and a subagent's progress both repeat calls.
    seen: HashSet<String>,
    tally: TranscriptCounts,
}

impl TranscriptsOption {
    /// Gives `visit` each call once, with the context that it was made in.
    pub(crate) fn read(
        &self,
        workspace: &Workspace,
        visit: impl FnMut(Call, Context),
    ) -> Result<TranscriptCounts> {
        let own = settings::user_folder().map(|folder| folder.join("projects"));
        let paths = if self.paths.is_empty() { Vec::from_iter(own) } else { self.paths.clone() };
        let files = find(&paths)?;
        let progress = ProgressBar::new(files.iter().map(|(_, bytes)| bytes).sum())
            .with_style(ProgressStyle::with_template(BAR)?)
            .with_finish(ProgressFinish::AndClear);
        let (seen, tally) = (HashSet::new(), TranscriptCounts::default());
        let mut reader = Reader { visit, workspace, is_only_here: self.here, seen, tally };
        for (path, _) in &files {
            let read = File::open(path).and_then(|file| reader.read(progress.wrap_read(file)));
            read.with_context(|| format!("{} cannot be read", path.display()))?;
        }
        let paths: Vec<_> = paths.iter().map(|root| root.display().to_string()).collect();
        ensure!(
            reader.tally.calls > 0,
            "no tool call was found in {}; name Claude Code's transcripts (.jsonl, in UTF-8)",
            paths.join(", ")
        );
        Ok(reader.tally)
    }
}

/// The transcripts in these paths, with their sizes.
fn find(paths: &[PathBuf]) -> Result<Vec<(PathBuf, u64)>> {
    let mut files = Vec::new();
    for root in paths {
        ensure!(root.exists(), "there is no {}; name a folder of transcripts", root.display());
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            let is_transcript =
                entry.path().extension().is_some_and(|extension| extension == "jsonl");
            let Ok(metadata) = entry.path().metadata() else { continue };
            if entry.depth() == 0 && !metadata.is_dir() || is_transcript && metadata.is_file() {
                files.push((entry.into_path(), metadata.len()));
            }
        }
    }
    Ok(files)
}

impl<Visit: FnMut(Call, Context)> Reader<'_, Visit> {
    fn read(&mut self, file: impl std::io::Read) -> std::io::Result<()> {
        // Path rules anchor where the session started.
        let mut start: Option<String> = None;
        for line in BufReader::with_capacity(1 << 16, file).split(b'\n') {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}').trim();
            // Most of a transcript is results and prose, which need no parsing.
            if line.is_empty() || start.is_some() && !line.contains("\"tool_use\"") {
                continue;
            }
            let Ok(mut entry) = serde_json::from_str::<Value>(line) else {
                self.tally.unreadable_lines += 1;
                continue;
            };
            let cwd = entry["cwd"].as_str().filter(|cwd| cwd.starts_with('/')).map(str::to_owned);
            start = start.or(cwd.clone());
            let root = &self.workspace.root;
            if self.is_only_here
                && start.as_ref().is_some_and(|start| !Path::new(start).starts_with(root))
            {
                return Ok(());
            }
            let mut context = Context::new(start.clone().unwrap_or(root.display().to_string()));
            (context.cwd, context.home) = (cwd, settings::home());
            context.branch =
                entry["gitBranch"].as_str().filter(|branch| !branch.is_empty()).map(Into::into);
            for pointer in BLOCKS {
                let blocks = entry.pointer_mut(pointer).and_then(Value::as_array_mut);
                blocks.into_iter().flatten().for_each(|block| self.take(block, &context));
            }
        }
        self.tally.transcripts += 1;
        Ok(())
    }

    fn take(&mut self, block: &mut Value, context: &Context) {
        let Some(tool) = block["name"].as_str().filter(|_| block["type"] == "tool_use") else {
            return;
        };
        if block["id"].as_str().is_none_or(|id| self.seen.insert(id.to_owned())) {
            self.tally.calls += 1;
            (self.visit)(Call::new(tool.to_owned(), block["input"].take()), context.clone());
        }
    }
}

impl std::fmt::Display for TranscriptCounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (calls, files) = (count(self.calls, "call"), count(self.transcripts, "transcript"));
        write!(formatter, "{calls} in {files}")?;
        match self.unreadable_lines {
            0 => Ok(()),
            lines => write!(formatter, " ({} skipped)", count(lines, "unreadable line")),
        }
    }
}
