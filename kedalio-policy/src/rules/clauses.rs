//! Matches restrictive `Bash(…)` rules that are no simple command, such as `> /dev/sda*`.

use super::term::{PathBase, Term};
use super::wildcard::Wildcard;
use super::{Hit, PathTarget, RuleId, Strictest};
use crate::glob::Match;
use crate::programs::Arg;

#[derive(Default)]
pub(crate) struct Clauses {
    texts: Vec<(RuleId, Wildcard)>,
    redirections: Vec<(RuleId, Term)>,
}

impl Clauses {
    pub(super) fn add(&mut self, id: RuleId, pattern: &str, is_prefix: bool) {
        let mut text = compact(pattern);
        // A fragment such as `| sh` or `do rm` cannot start a command, so it may stand anywhere.
        let first_word = text.split([' ', ';']).next().unwrap_or_default();
        let is_fragment = text.starts_with(['|', '&', ';', '<', ')'])
            || matches!(first_word, "do" | "done" | "then" | "else" | "elif" | "fi" | "esac");
        if is_fragment {
            text.insert_str(0, if text.starts_with(is_operator) { "*" } else { "*;" });
        }
        let endings: &[_] = match (is_prefix || is_fragment, text.ends_with(is_operator)) {
            (false, _) => &[""],
            (true, true) => &["*"],
            (true, false) => &["", " *", ";*", "&*", "|*", "/*"],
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
            let text = compact(text);
            for (id, wildcard) in &self.texts {
                strictest.offer(*id, Match::surely(wildcard.matches(&text)));
            }
        }
        strictest.0
    }

    /// The strictest rule that matches the target of an output redirection.
    pub(crate) fn strictest_redirection(&self, target: &PathTarget<'_>) -> Option<Hit> {
        let mut strictest = Strictest::default();
        let PathTarget { arena, places, access, .. } = *target;
        let directories = &[Arg::literal(places.cwd)];
        let base = PathBase { arena, places, directories, are_files: true };
        // Inside the worktree the name counts as it is written, so that `> /*` spares `> out.log`.
        let text = if places.in_worktree(access.path) { access.written } else { access.path };
        for (id, term) in &self.redirections {
            strictest.offer(*id, term.matches(Arg { text, raw: text, kind: access.kind }, base));
        }
        strictest.0
    }
}

fn is_operator(character: char) -> bool {
    matches!(character, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '{' | '}')
}

/// Text with a newline as `;`, runs of blanks as one, and no blank beside an operator.
fn compact(text: &str) -> String {
    let mut compact = String::with_capacity(text.len());
    for word in text.trim().replace('\n', ";").split_ascii_whitespace() {
        if !compact.is_empty() && !compact.ends_with(is_operator) && !word.starts_with(is_operator)
        {
            compact.push(' ');
        }
        compact.push_str(word);
    }
    compact
}
