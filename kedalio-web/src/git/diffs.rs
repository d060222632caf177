//! Splits a git patch into files and renders them, within a limit on the page's size.

use kedalio_api::Diff;
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Locale, Tone};

/// The most that one screen shows, so that a phone draws it quickly. Past it, files are only named.
const SHOWN_BYTES_MAX: usize = 300_000;
const FILES_MAX: usize = 500;
/// A longer file starts folded.
const OPEN_LINES_MAX: usize = 200;
const FILE_START: &str = "diff --git ";

#[derive(Debug, PartialEq)]
struct File<'a> {
    name: &'a str,
    /// What git says of its mode, its old name or its being binary.
    notes: Vec<&'a str>,
    hunks: &'a str,
}

/// None if the repository would not give a diff so large.
pub(super) fn unless_too_large(diff: Result<Diff, Error>) -> Result<Option<String>, Error> {
    match diff {
        Err(error) if error.is_diff_too_large() => Ok(None),
        diff => Ok(Some(diff?.diff)),
    }
}

/// A patch, or a notice in place of one that is too large.
pub(super) fn render(locale: &Locale, patch: Option<&str>) -> Markup {
    let Some(patch) = patch else {
        return ui::notice(Tone::Warn, t!(locale, "git-diff-too-large"));
    };
    let (files, mut bytes_left) = (files_of(patch), SHOWN_BYTES_MAX);
    let (named, left_out) = files.split_at(files.len().min(FILES_MAX));
    html! {
        .stack {
            @if files.is_empty() { p.muted { (t!(locale, "git-no-changes")) } }
            @for each in named { (file(locale, each, &mut bytes_left)) }
            @if !left_out.is_empty() {
                (ui::notice(Tone::Warn, t!(locale, "git-more-files", count = left_out.len())))
            }
        }
    }
}

fn file(locale: &Locale, File { name, notes, hunks }: &File<'_>, bytes_left: &mut usize) -> Markup {
    let fits = hunks.len() <= *bytes_left;
    *bytes_left -= if fits { hunks.len() } else { 0 };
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
