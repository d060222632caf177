//! Matches one word of a restrictive `Bash(…)` rule against one argument.

use bumpalo::Bump;

use super::index::{Key, atoms, is_in_atom};
use super::path_pattern::Anchor;
use super::wildcard::Wildcard;
use crate::arena::{Arena, has_grown};
use crate::glob::{ArgumentGlob, Match};
use crate::path::{Places, below, join, normalize_path};
use crate::programs::{Arg, Kind};
use crate::syntax::HOLE;

/// Where the paths among a command's arguments start.
#[derive(Clone, Copy)]
pub(super) struct PathBase<'a> {
    pub(super) arena: &'a Bump,
    pub(super) places: &'a Places<'a>,
    pub(super) directories: &'a [Arg<'a>],
    /// The arguments are known to be files.
    pub(super) are_files: bool,
}

impl PathBase<'_> {
    pub(super) fn has_moved(&self) -> bool {
        let worktree = self.places.worktree;
        !matches!(self.directories, [only] if std::ptr::eq(only.text, worktree) || only.text == worktree)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    text: TermText,
    /// The same word as a path in normal form, below its anchor.
    path: Option<(Anchor, TermText)>,
}

#[derive(Clone, Debug)]
enum TermText {
    Exact(String),
    /// The last word before `:*`, which also stands for `p:x`, `p/x`, `p=x` and `p.x`.
    Stem(String),
    Wild(Wildcard),
}

impl Term {
    pub(super) fn new(word: &str, is_stem: bool) -> Self {
        let from_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| word.strip_prefix(home));
        let (anchor, rest) = match from_home.filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            Some(rest) => (Anchor::Home, rest),
            None if word.starts_with('/') => (Anchor::Root, word),
            None => (Anchor::Worktree(0), word),
        };
        let is_path =
            !word.is_empty() && !word.contains("://") && !rest.split('/').any(|name| name == "..");
        let path = is_path.then(|| (anchor, TermText::new(&normalize_path(rest)[1..], is_stem)));
        Self { text: TermText::new(word, is_stem), path }
    }

    pub(super) fn matches_text(&self, text: &str) -> bool {
        self.text.matches(text)
    }

    pub(super) fn is_stem(&self) -> bool {
        matches!(self.text, TermText::Stem(_))
    }

    /// Whether it is one word of letters, `-` and `_`.
    pub(super) fn is_plain(&self) -> bool {
        self.whole_atoms().is_some_and(|text| text.bytes().all(is_plain_byte))
    }

    /// Whether its [`Self::last_atom`] may stand anywhere but at the start of an argument.
    pub(super) fn has_several_atoms(&self) -> bool {
        self.whole_atoms().is_some_and(|text| !text.bytes().all(is_in_atom))
    }

    fn whole_atoms(&self) -> Option<&str> {
        match &self.text {
            TermText::Exact(text) => Some(text),
            TermText::Stem(text) if !text.ends_with('-') => Some(text),
            _ => None,
        }
    }

    /// An atom that every argument which surely matches contains, unless the directory does.
    pub(super) fn last_atom(&self) -> Option<Key> {
        atoms(self.whole_atoms().filter(|text| !text.contains(['$', '`']) && !text.contains(".."))?)
            .last()
    }

    /// The atom that every match starts with, if the term is a plain word and no path.
    pub(super) fn first_atom(&self) -> Option<Key> {
        let word = self.whole_atoms().filter(|text| !text.contains(['/', '~', '$']))?;
        Some(atoms(word).next().unwrap_or_default())
    }

    pub(super) fn matches(&self, arg: Arg<'_>, base: PathBase<'_>) -> Match {
        if self.text.matches(arg.text) || (arg.kind != Kind::Literal && self.text.matches(arg.raw))
        {
            return Match::Yes;
        }
        let as_written = self.text.may_match(arg.text, arg.kind);
        let Some((anchor, text)) = &self.path else { return as_written };
        let is_respelled =
            arg.text.bytes().any(|byte| matches!(byte, b'/' | b'.')) || base.has_moved();
        let is_plain =
            matches!(&self.text, TermText::Exact(own) | TermText::Stem(own) if !own.contains('/'));
        if arg.text.is_empty() || (*anchor == Anchor::Worktree(0) && is_plain && !is_respelled) {
            return as_written;
        }
        let compare = |path: &str| match path.trim_start_matches('/') {
            // After `cd publish`, the `test` of `npm test` is not `publish/test`.
            path if is_plain && !base.are_files => Match::surely(path == text.ends().0),
            path if text.matches(path) => Match::Yes,
            path => text.may_match(path, arg.kind),
        };
        // A command may have very many arguments, whose paths must not pile up.
        let own = has_grown(base.arena).then(Arena::take);
        let (arena, mut best) = (own.as_deref().unwrap_or(base.arena), as_written);
        if *anchor == Anchor::Worktree(0) && !arg.text.starts_with('/') && !arg.text.contains("..")
        {
            best = best.max(compare(join(arena, "/", arg.text)));
        }
        for directory in base.directories {
            let path = join(arena, directory.text, arg.text);
            let start = anchor.start(base.places);
            let Some(rest) = start.and_then(|start| below(path, start)) else { continue };
            // `rm -rf /*` does not mean every file of the worktree, although all lie below `/`.
            let is_local = !arg.text.starts_with('/') && base.places.in_worktree(path);
            if *anchor == Anchor::Worktree(0)
                || !is_local
                || text.is_deeper_than(start, base.places.worktree)
            {
                best = best.max(compare(rest));
            }
        }
        best
    }
}

pub(super) fn is_plain_byte(byte: u8) -> bool {
    is_in_atom(byte) && !byte.is_ascii_digit()
}

impl TermText {
    fn new(word: &str, is_stem: bool) -> Self {
        match (word.contains('*'), is_stem) {
            (true, true) => Self::Wild(Wildcard::new(&format!("{word}*"))),
            (true, false) => Self::Wild(Wildcard::new(word)),
            (false, true) => Self::Stem(word.to_owned()),
            (false, false) => Self::Exact(word.to_owned()),
        }
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Exact(own) => own == text,
            Self::Stem(own) => text.strip_prefix(own.as_str()).is_some_and(|rest| {
                let is_open = own.len() > 1 && own.ends_with(['-', '=', ':', '/']);
                rest.is_empty()
                    || is_open
                    || (!own.is_empty() && rest.starts_with([':', '/', '=', '.', '@']))
            }),
            Self::Wild(wildcard) => wildcard.matches(text),
        }
    }

    /// The text that every match starts with, and the one that it ends with.
    fn ends(&self) -> (&str, &str) {
        match self {
            Self::Exact(own) => (own, own),
            Self::Stem(own) => (own, ""),
            Self::Wild(wildcard) => (wildcard.start(), wildcard.end()),
        }
    }

    /// Whether this path, which starts at `anchor`, spells out the whole of the worktree's.
    fn is_deeper_than(&self, anchor: Option<&str>, worktree: &str) -> bool {
        let rest = anchor.and_then(|anchor| below(worktree, anchor));
        rest.is_none_or(|rest| self.ends().0.starts_with(rest.trim_start_matches('/')))
    }

    /// Whether an argument that is not fully known could turn out to match.
    fn may_match(&self, text: &str, kind: Kind) -> Match {
        let (start, end) = self.ends();
        let unknown: &[char] = match (kind, self) {
            (Kind::Literal, _) => return Match::No,
            // A glob's star crosses no slash, and never makes a `~`.
            (Kind::Glob, _) if start.is_empty() && !matches!(self, Self::Wild(_)) => {
                return Match::No;
            }
            (Kind::Glob, _) if start.starts_with(['/', '~', '$']) && !text.starts_with('/') => {
                return Match::No;
            }
            (Kind::Glob, Self::Exact(own) | Self::Stem(own)) => {
                let is_as_deep = own.matches('/').count() == text.matches('/').count();
                return Match::possibly(is_as_deep && ArgumentGlob::new(text).expands_to(own));
            }
            (Kind::Glob, Self::Wild(_)) => &['*', '?', '[', ']'],
            _ => &[HOLE],
        };
        let known_start = text.split(unknown).next().unwrap_or_default();
        let known_end = text.rsplit(unknown).next().unwrap_or_default();
        let is_whole = matches!(self, Self::Exact(_));
        Match::possibly(
            (start.starts_with(known_start) || (!is_whole && known_start.starts_with(start)))
                && (end.ends_with(known_end) || (!is_whole && known_end.ends_with(end))),
        )
    }
}
