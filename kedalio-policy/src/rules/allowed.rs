//! Matches `Bash(…)` allow rules, which compare the text of a command as it is written.

use std::borrow::Cow;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::RuleId;
use super::index::{Index, Key, words};
use super::wildcard::Wildcard;
use crate::analysis::{Argv, name_of};
use crate::programs::variables::is_harmless;
use crate::programs::{Arg, Kind};
use crate::syntax::assigned_name;

/// Tells the keys of wildcard patterns from those of leading words.
const WILD: Key = Key::of("* *");

#[derive(Default)]
pub(crate) struct AllowedCommands {
    index: Index<AllowPattern>,
    /// Exact rules that spell out a line of several commands.
    lines: FxHashMap<String, RuleId>,
}

struct AllowPattern {
    id: RuleId,
    assignments: Vec<Wildcard>,
    form: PatternForm,
}

enum PatternForm {
    Exact(String),
    /// These words, alone or with more after them.
    Prefix(String),
    Wild(Wildcard),
}

/// One way to write a command, which allow rules are compared with.
pub(crate) struct Spelling<'a> {
    assignments: &'a [Arg<'a>],
    text: &'a str,
    /// The keys of its first word and of its first two, which nearly every search ends at.
    keys: [Key; 2],
}

impl<'a> Spelling<'a> {
    /// [`Self::written`] without a copy, when `source` contains the words one space apart already.
    #[inline]
    pub(crate) fn in_source(source: &'a str, argv: &Argv<'a>) -> Option<Self> {
        let offset = |word: &Arg<'_>| word.raw.as_ptr().addr().wrapping_sub(source.as_ptr().addr());
        let (first, rest) =
            argv.words.split_first().filter(|(word, _)| word.raw.len() == word.text.len())?;
        let mut end = offset(first).checked_add(first.raw.len())?;
        for word in rest {
            (source.as_bytes().get(end) == Some(&b' ') && offset(word) == end + 1).then_some(())?;
            end += 1 + word.raw.len();
        }
        Some(Self::of(argv, source.get(offset(first)..end)?))
    }

    /// The words as they are written, one space apart. Only the program's name may be requoted.
    pub(crate) fn written(arena: &'a Bump, argv: &Argv<'a>) -> Self {
        let mut before = None;
        Self::joined(arena, argv, |word| match before.replace(word.raw) {
            None if is_only_quoted(word) => Some(word.text),
            // One word may expand to several.
            Some(before) if std::ptr::eq(before, word.raw) => None,
            _ => Some(word.raw),
        })
    }

    /// The words without their quotes, if that differs and leaves the same words.
    pub(crate) fn unquoted(arena: &'a Bump, argv: &Argv<'a>) -> Option<Self> {
        let differs = argv.words.iter().skip(1).any(|word| word.raw.len() != word.text.len());
        let is_same = |word: &Arg<'_>| word.raw == word.text || is_only_quoted(word);
        (differs && argv.words.iter().all(is_same))
            .then(|| Self::joined(arena, argv, |word| Some(word.text)))
    }

    #[inline]
    fn joined(
        arena: &'a Bump,
        argv: &Argv<'a>,
        mut spell: impl FnMut(&Arg<'a>) -> Option<&'a str>,
    ) -> Self {
        let mut text = bumpalo::collections::String::with_capacity_in(128, arena);
        for word in argv.words.iter().filter_map(&mut spell) {
            text.push_str(word);
            text.push(' ');
        }
        text.truncate(text.len().saturating_sub(1));
        Self::of(argv, text.into_bump_str())
    }

    fn of(argv: &Argv<'a>, text: &'a str) -> Self {
        let mut words = words(text);
        let first = Key::default().then(words.next().unwrap_or_default());
        let keys = [first, first.then(words.next().unwrap_or_default())];
        Self { assignments: argv.assignments, text, keys }
    }
}

/// Whether a word would mean the same without its quotes.
fn is_only_quoted(word: &Arg<'_>) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:+@,".contains(&byte);
    word.raw.len() != word.text.len()
        && word.kind == Kind::Literal
        && !word.text.is_empty()
        && word.text.bytes().all(is_plain)
        && word.raw.bytes().all(|byte| is_plain(byte) || b"'\"\\".contains(&byte))
}

impl AllowedCommands {
    pub(super) fn add(&mut self, id: RuleId, pattern: &str) {
        let (assignments, command) =
            split_assignments(pattern.strip_suffix(":*").unwrap_or(pattern));
        let wildcard = Wildcard::with_escapes(command);
        let form = match wildcard.pieces() {
            _ if pattern.ends_with(":*") && command.is_empty() => {
                PatternForm::Wild(Wildcard::new("*"))
            }
            _ if pattern.ends_with(":*") => PatternForm::Prefix(command.trim_end().to_owned()),
            [_] => PatternForm::Exact(command.to_owned()),
            [start, _] if command.ends_with(" *") && wildcard.end().is_empty() => {
                PatternForm::Prefix(start.trim_end().to_owned())
            }
            _ => PatternForm::Wild(wildcard),
        };
        let key = match &form {
            PatternForm::Exact(text) | PatternForm::Prefix(text) => {
                words(text).fold(None, |before: Option<Key>, word| {
                    before.inspect(|&before| self.index.mark(before));
                    Some(before.unwrap_or_default().then(word))
                })
            }
            PatternForm::Wild(wildcard) => self.wild_key(wildcard),
        };
        let is_compound = pattern.contains([';', '&', '|', '\n', '(', '`', '<', '>'])
            || pattern.contains(" -exec");
        if matches!(form, PatternForm::Exact(_)) && is_compound {
            self.lines.entry(compact_line(pattern).into_owned()).or_insert(id);
        }
        let assignments = assignments.into_iter().map(Wildcard::with_escapes).collect();
        self.index.insert(AllowPattern { id, assignments, form }, key);
    }

    /// The program, and the rarest other word that every match must contain.
    fn wild_key(&mut self, wildcard: &Wildcard) -> Option<Key> {
        let text = wildcard.pieces().join("\0");
        let mut words = text
            .split(' ')
            .map(|word| (!word.contains('\0') && !word.is_empty()).then(|| Key::of(word)));
        let program = WILD.then(Key::default().then(words.next()??));
        self.index.mark(program);
        let word = self.index.rarest(words.flatten(), |word| program.then(word));
        Some(word.map_or(program, |word| program.then(word)))
    }

    pub(crate) fn find(&self, command: &Spelling<'_>) -> Option<RuleId> {
        let matches = |pattern: &&AllowPattern| pattern.matches(command);
        let longer = words(command.text).skip(2).scan(command.keys[1], |key, word| {
            *key = key.then(word);
            Some(*key)
        });
        for key in command.keys.into_iter().chain(longer) {
            let Some(mut patterns) = self.index.find(key) else { break };
            if let Some(pattern) = patterns.find(matches) {
                return Some(pattern.id);
            }
        }
        let program = WILD.then(command.keys[0]);
        let by_word = |own| {
            let others =
                words(command.text).skip(1).flat_map(|word| self.index.get(program.then(word)));
            Iterator::chain(own, others).find(matches)
        };
        let wild = self.index.find(program).and_then(by_word);
        wild.or_else(|| self.index.unkeyed().find(matches)).map(|pattern| pattern.id)
    }

    pub(crate) fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The rule that spells out this whole line, which [`compact_line`] has been through.
    pub(crate) fn find_line(&self, line: &str) -> Option<RuleId> {
        self.lines.get(line).copied()
    }
}

/// A line without the blanks around its operators, where it is plain that they are operators.
pub(crate) fn compact_line(line: &str) -> Cow<'_, str> {
    let line = line.trim_ascii();
    if line.contains(['\'', '"', '\\', '#', '$', '`', '<', '>', '\n']) {
        return line.into();
    }
    let commands = line.split_inclusive([';', '&', '|']);
    commands
        .flat_map(|piece| {
            let (command, operator) = piece.split_at(piece.trim_end_matches([';', '&', '|']).len());
            [command.trim_ascii(), operator]
        })
        .collect()
}

/// Splits off the leading `NAME=value` words, so that a wildcard in one stays in it.
fn split_assignments(mut pattern: &str) -> (Vec<&str>, &str) {
    let mut assignments = Vec::new();
    while assigned_name(pattern).is_some() {
        let mut closer = None;
        let end = pattern.find(|character| {
            match (closer, character) {
                (None, '\'' | '"' | '`') => closer = Some(character),
                (None, '(') => closer = Some(')'),
                _ if closer == Some(character) => closer = None,
                _ => {}
            }
            character == ' ' && closer.is_none()
        });
        let (assignment, rest) = pattern.split_at(end.unwrap_or(pattern.len()));
        assignments.push(assignment);
        pattern = rest.trim_start();
    }
    (assignments, pattern)
}

impl AllowPattern {
    fn matches(&self, command: &Spelling<'_>) -> bool {
        let matches_text = match &self.form {
            PatternForm::Exact(text) => command.text == text,
            PatternForm::Prefix(text) => command
                .text
                .strip_prefix(text.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
            PatternForm::Wild(wildcard) => {
                wildcard.matches_if(command.text, |star, text| stays_in_place(wildcard, star, text))
            }
        };
        let is_named =
            |own: &Arg<'_>| self.assignments.iter().any(|pattern| pattern.matches(own.raw));
        matches_text
            && self
                .assignments
                .iter()
                .all(|pattern| command.assignments.iter().any(|own| pattern.matches(own.raw)))
            && command.assignments.iter().all(|own| is_harmless(name_of(*own)) || is_named(own))
    }
}

/// A star that is glued to a word must not take that word out of its folder, as `scripts/*` would
/// with `scripts/../x`. Text that is known only at run time could do the same.
fn stays_in_place(wildcard: &Wildcard, star: usize, text: &str) -> bool {
    let (before, after) = (&wildcard.pieces()[star], &wildcard.pieces()[star + 1]);
    let is_safe = |word: &str| {
        let bare = word.replace(['\'', '"', '\\', '{', '}', ',', '\n'], "");
        // Go's `./...` stays where it is, unless braces could cut it short.
        let dots = if word.contains('{') { bare } else { bare.replace("...", "") };
        !word.contains(['$', '`', '\0']) && !dots.contains("..")
    };
    let starts_word = before.is_empty() || before.ends_with(' ');
    let ends_word = after.is_empty() || after.starts_with(' ');
    // A quoted blank does not end a word, so after a quote all the text may belong to it.
    let is_quoted = |word: &str| word.contains(['\'', '"', '\\']) || before.contains(['\'', '"']);
    let glued = |word: Option<&str>| {
        word.is_none_or(|word| is_safe(word) && !(is_quoted(word) && text.contains("/..")))
    };
    (starts_word || glued(text.split(' ').next())) && (ends_word || glued(text.rsplit(' ').next()))
}
