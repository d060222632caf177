//! Terminal output for pull requests, their comments and their diffs.

use kedalio_api::{Page, Pull, PullState, Remark, ReviewKind};

use crate::terminal::{Text, Tone};

pub(crate) fn list(text: &mut Text, page: &Page<Pull>) {
    text.each(&page.items, "There is no pull request.", |text, pull| {
        let branches = format!("  {} → {}", pull.head, pull.base);
        heading(text, pull).styled_line(Tone::Quiet, branches);
    });
    if let Some(next) = page.next {
        text.line(format_args!("There are more: --page {next}"));
    }
}

pub(crate) fn describe(text: &mut Text, pull: &Pull) {
    heading(text, pull).end_line().list("by", [&pull.author]);
    text.list("branch", [format!("{} → {}", pull.head, pull.base)]).list("tip", [&pull.commit]);
    let has_conflicts = pull.state == PullState::Open && pull.mergeable == Some(false);
    let problem = has_conflicts.then_some("the forge says that it cannot be merged yet");
    text.list("problem", pull.is_draft.then_some("it is a draft").or(problem));
    body_text(text.list("page", [&pull.url]), &pull.body);
}

pub(crate) fn remark(text: &mut Text, remark: &Remark) {
    let Remark { author, date, body, review, path, line } = remark;
    let verb = match review {
        Some(ReviewKind::Approve) => "approved",
        Some(ReviewKind::RequestChanges) => "asked for changes",
        Some(ReviewKind::Comment) => "reviewed",
        None => "commented",
    };
    text.styled(Tone::Strong, author).line(format_args!(" {verb}, {date}"));
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    body_text(text.list("on", path.iter().map(|path| format!("{path}{line}"))), body);
}

pub(crate) fn diff(text: &mut Text, diff: &str) {
    for line in diff.split_terminator('\n').map(|line| line.replace('\t', "    ")) {
        match line.chars().next() {
            Some('+') => text.styled(Tone::Good, line),
            Some('-') => text.styled(Tone::Bad, line),
            Some('@') => text.styled(Tone::Busy, line),
            Some(' ') => text.add(line),
            _ => text.styled(Tone::Strong, line),
        }
        .end_line();
    }
}

fn heading<'a>(text: &'a mut Text, pull: &Pull) -> &'a mut Text {
    let (tone, state) = match pull.state {
        PullState::Open => (Tone::Busy, "open"),
        PullState::Closed => (Tone::Quiet, "closed"),
        PullState::Merged => (Tone::Good, "merged"),
    };
    text.styled(Tone::Strong, format_args!("#{} ", pull.number)).styled(tone, state);
    text.add("  ").prose(&pull.title)
}

/// Browsers end the lines of a comment with CRLF.
fn body_text(text: &mut Text, body: &str) {
    text.prose_list("text", body.trim().lines());
}
