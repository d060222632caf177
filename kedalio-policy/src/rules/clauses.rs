//! Restrictive `Bash(…)` rules that are no simple command: `while true:*`, or `> /dev/sda*`.

use super::term::{Term, Whereabouts};
use super::wildcard::Wildcard;
use super::{Hit, RuleId, Strictest, Target};
use crate::programs::Arg;

#[derive(Default)]
pub(crate) struct Clauses {
    texts: Vec<(RuleId, Wildcard)>,
    redirections: Vec<(RuleId, Term)>,
}

impl Clauses {
    pub(super) fn add(&mut self, id: RuleId, pattern: &str, is_prefix: bool) {
        let mut text = tight(pattern);
        // A fragment such as `| sh` or `do rm` cannot start a command, so it may stand anywhere.
        let first_word = text.split([' ', ';']).next().unwrap_or_default();
        let is_fragment = text.starts_with(['|', '&', ';', '<', ')'])
            || matches!(first_word, "do" | "done" | "then" | "else" | "elif" | "fi" | "esac");
        if is_fragment {
            text.insert_str(0, if text.starts_with(is_operator) { "*" } else { "*;" });
        }
        let endings = match is_prefix || is_fragment {
            false => &[""][..],
            true if text.ends_with(is_operator) => &["*"],
            true => &["", " *", ";*", "&*", "|*", "/*"],
        };
        self.texts
            .extend(endings.iter().map(|ending| (id, Wildcard::new(&format!("{text}{ending}")))));
    }

    pub(super) fn add_redirection(&mut self, id: RuleId, target: &str, is_prefix: bool) {
        let target = if target.is_empty() { "*" } else { target };
        self.redirections.push((id, Term::new(target, is_prefix)));
    }

    pub(crate) fn has_texts(&self) -> bool {
        !self.texts.is_empty()
    }

    /// The strictest rule that matches the text of a command or a line.
    pub(crate) fn strictest(&self, text: &str) -> Option<Hit> {
        let mut strictest = Strictest::default();
        if self.has_texts() {
            let text = tight(text);
            for (id, wildcard) in &self.texts {
                strictest.offer(*id, crate::glob::Match::surely(wildcard.matches(&text)));
            }
        }
        strictest.0
    }

    /// The strictest rule that matches the target of an output redirection.
    pub(crate) fn strictest_redirection(&self, target: &Target<'_>) -> Option<Hit> {
        let mut strictest = Strictest::default();
        let directories = &[Arg::literal(target.places.cwd)];
        let at = Whereabouts {
            arena: target.arena,
            places: target.places,
            directories,
            are_files: true,
        };
        // Inside the worktree the name counts as it is written, so that `> /*` spares `> out.log`.
        let is_inside = crate::path::below(target.access.path, target.places.worktree).is_some();
        let text = if is_inside { target.access.written } else { target.access.path };
        for (id, term) in &self.redirections {
            strictest
                .offer(*id, term.matches(Arg { text, raw: text, kind: target.access.kind }, at));
        }
        strictest.0
    }
}

fn is_operator(character: char) -> bool {
    matches!(character, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '{' | '}')
}

/// Text with a newline as `;`, runs of blanks as one, and no blank beside an operator.
fn tight(text: &str) -> String {
    let mut tight = String::with_capacity(text.len());
    for word in text.trim().replace('\n', ";").split_ascii_whitespace() {
        if !tight.is_empty() && !tight.ends_with(is_operator) && !word.starts_with(is_operator) {
            tight.push(' ');
        }
        tight.push_str(word);
    }
    tight
}
