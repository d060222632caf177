//! Splits a git patch into files and renders them, within a limit on the page's size.

use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Locale, Tone};

/// The most that one screen shows, so that a phone draws it quickly. Past it, files are only named.
const SHOWN_BYTES_MAX: usize = 300_000;
const FILES_MAX: usize = 500;
/// A longer file starts folded.
const OPEN_LINES_MAX: usize = 200;
const FILE_START: &str = "diff --git ";

/// Renders patches, and counts the bytes and files that the screen can still show.
pub(super) struct DiffRenderer {
    bytes: usize,
    files: usize,
}

#[derive(Debug, PartialEq)]
struct File<'a> {
    name: &'a str,
    /// What git says of its mode, its old name or its being binary.
    notes: Vec<&'a str>,
    hunks: &'a str,
}

impl DiffRenderer {
    pub(super) fn new() -> Self {
        Self { bytes: SHOWN_BYTES_MAX, files: FILES_MAX }
    }

    pub(super) fn render(&mut self, locale: &Locale, patch: &str) -> Markup {
        let files = files_of(patch);
        let (named, left_out) = files.split_at(files.len().min(self.files));
        self.files -= named.len();
        html! {
            @if files.is_empty() { p.muted { (t!(locale, "git-no-changes")) } }
            @for file in named { (self.file(locale, file)) }
            @if !left_out.is_empty() {
                (ui::notice(Tone::Warn, t!(locale, "git-more-files", count = left_out.len())))
            }
        }
    }

    fn file(&mut self, locale: &Locale, File { name, notes, hunks }: &File<'_>) -> Markup {
        let fits = hunks.len() <= self.bytes;
        self.bytes -= if fits { hunks.len() } else { 0 };
        let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
        html! {
            details.file open[!fits || hunks.lines().count() <= OPEN_LINES_MAX] {
                summary {
                    (ui::code(name))
                    span.tally { ins { "+" (count('+')) } " " del { "−" (count('-')) } }
                }
                @if !notes.is_empty() { p.muted.small lang="en" { (ui::text(&notes.join(", "))) } }
                @if !fits {
                    p.muted { (t!(locale, "git-too-long")) }
                } @else if !hunks.is_empty() {
                    (ui::diff(hunks))
                }
            }
        }
    }
}

/// A file's content cannot fake the start of another file, since each of its lines has a sign.
fn files_of(patch: &str) -> Vec<File<'_>> {
    let is_line_start = |at: &usize| *at == 0 || patch[..*at].ends_with('\n');
    let starts: Vec<_> =
        patch.match_indices(FILE_START).map(|(at, _)| at).filter(is_line_start).collect();
    let ends = starts.iter().skip(1).copied().chain([patch.len()]);
    let sections = starts.iter().zip(ends).map(|(start, end)| start + FILE_START.len()..end);
    sections.map(|section| file_of(&patch[section])).collect()
}

fn file_of(section: &str) -> File<'_> {
    let (header, hunks) = section.split_at(section.find("\n@@").map_or(section.len(), |at| at + 1));
    let after = |start| header.lines().skip(1).find_map(|line| line.strip_prefix(start));
    // The first line is `a/NAME b/NAME`, and a name may contain spaces.
    let both = header.lines().next().unwrap_or_default();
    let second = both.get(both.len() / 2..).and_then(|half| half.strip_prefix(" b/"));
    let is_noise =
        |line: &&str| ["index ", "--- ", "+++ "].iter().any(|prefix| line.starts_with(prefix));
    File {
        name: after("rename to ").or(after("copy to ")).or(second).unwrap_or(both),
        notes: header.lines().skip(1).filter(|line| !is_noise(line)).collect(),
        hunks,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_splits_into_its_files_whatever_they_hold() {
        let patch = "diff --git a/my b/notes b/my b/notes\nindex 1..2 100644\n--- a/my b/notes\n\
            +++ b/my b/notes\n@@ -0,0 +1 @@\n+diff --git a/x b/x\n\
            diff --git a/old b/new name\nrename from old\nrename to new name\n\
            diff --git a/run b/run\nold mode 100644\nnew mode 100755\n";
        let hunks = "@@ -0,0 +1 @@\n+diff --git a/x b/x\n";
        let files = [
            File { name: "my b/notes", notes: vec![], hunks },
            File {
                name: "new name",
                notes: vec!["rename from old", "rename to new name"],
                hunks: "",
            },
            File { name: "run", notes: vec!["old mode 100644", "new mode 100755"], hunks: "" },
        ];
        assert_eq!(files_of(patch), files);
    }
}
