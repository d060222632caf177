//! Compiles and matches one path pattern, in the manner of `.gitignore`.

use icu_normalizer::ComposingNormalizerBorrowed;

use super::index::Key;
use crate::error::RuleError;
use crate::glob::{ArgumentGlob, Glob, Match, has_glob};
use crate::path::{Places, at_or_below, below, names};
use crate::programs::Kind;
use crate::{Hint, RuleFault, braces};

/// The most names in a pattern, and the deepest that a path is told apart from what is above it.
const DEPTH_MAX: usize = 127;

#[derive(Clone, Debug)]
pub(super) struct PathPattern {
    pub(super) anchor: Anchor,
    names: Vec<Name>,
    /// It starts with `**/`, which its author may mean outside the worktree too.
    pub(super) reaches_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    /// This many folders above the worktree.
    Worktree(usize),
    Home,
    Root,
}

impl Anchor {
    #[inline]
    pub(super) fn start<'a>(self, places: &Places<'a>) -> Option<&'a str> {
        let parent = |path: &'a str, _| &path[..path.rfind('/').unwrap_or(0).max(1)];
        match self {
            Self::Root => Some("/"),
            Self::Home => places.home,
            Self::Worktree(above) => Some((0..above).fold(places.worktree, parent)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Name {
    AnyDepth,
    Literal(String),
    Glob(Glob),
}

/// How much of a path some rules name, to guide a search from the root down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Nothing at or below it.
    Nothing,
    /// A `**` passes through it, so perhaps something below. As in a shell, that is no reason to
    /// follow a link.
    WildcardAncestor,
    /// A pattern names it on the way to something below.
    NamedAncestor,
    /// The path, with all below it.
    Whole,
}

/// Which of a path's ancestors a pattern matches. Bit `n` is the one `n` names below the anchor.
#[derive(Clone, Copy, Default)]
pub(super) struct Depths {
    pub(super) sure: u128,
    pub(super) possible: u128,
    /// The bit of the path itself.
    pub(super) whole: u128,
    /// The pattern names something below the path.
    pub(super) lies_below: bool,
}

/// Text in lower case and with its accents composed, as macOS compares names.
pub(super) fn fold(text: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(&text.to_lowercase()).into_owned()
}

/// A path as a pattern that matches only itself.
pub(crate) fn escape(path: &str) -> String {
    let escaped = |ch: char| "*?[]$\\".contains(ch).then_some('\\').into_iter().chain([ch]);
    path.chars().flat_map(escaped).collect()
}

impl PathPattern {
    /// The one meaning of a pattern in an `allow` rule, or after a `!`.
    pub(super) fn exactly(pattern: &str) -> Result<Self, RuleError> {
        if names(pattern).any(|name| name == ".." || name.starts_with('$')) {
            return Err(RuleError(RuleFault::ParentOrVariableInPath, Hint::AnchorPath));
        }
        Self::new(pattern, false)
    }

    /// Every meaning that a restrictive pattern may have.
    pub(super) fn broadly(pattern: &str) -> Result<Vec<Self>, RuleError> {
        let too_many = || RuleError(RuleFault::TooManyPatterns, Hint::UseFewerBraces);
        let mut pattern =
            pattern.strip_suffix(":*").map_or(pattern.to_owned(), |start| format!("{start}*"));
        let is_home = |start: &&str| pattern.trim_start_matches('/').starts_with(start);
        if let Some(home) = ["$HOME", "${HOME}"].into_iter().find(is_home) {
            pattern = pattern.trim_start_matches('/').replacen(home, "~", 1);
        }
        let mut spellings = braces::expand(&pattern).ok_or_else(too_many)?;
        if spellings != [pattern.as_str()] {
            spellings.push(pattern);
        }
        let literal = spellings.iter().filter(|text| text.contains('[') && !text.contains('\\'));
        spellings.extend(literal.map(|text| text.replace('[', "\\[")).collect::<Vec<_>>());
        let may_be_absolute = |text: &&String| {
            text.starts_with('/')
                && !text.starts_with("//")
                && names(text).next().is_some_and(|name| !has_glob(name))
        };
        let from_root = spellings.iter().filter(may_be_absolute).map(|text| format!("/{text}"));
        spellings.extend(from_root.collect::<Vec<_>>());
        spellings.iter().map(|spelling| Self::new(spelling, true)).collect()
    }

    fn new(pattern: &str, restricts: bool) -> Result<Self, RuleError> {
        let pattern = fold(pattern);
        let (mut anchor, rest, is_anchored) = match pattern.as_bytes() {
            [b'/', b'/', ..] => (Anchor::Root, &pattern[2..], true),
            [b'~'] | [b'~', b'/', ..] => (Anchor::Home, &pattern[1..], true),
            [b'/', ..] => (Anchor::Worktree(0), &pattern[1..], true),
            _ => (Anchor::Worktree(0), pattern.as_str(), false),
        };
        let mut parts = Vec::new();
        for name in names(rest).filter(|name| *name != ".") {
            match (name, &mut anchor) {
                ("..", _) if parts.pop().is_some() => {}
                ("..", Anchor::Worktree(above)) => *above += 1,
                ("..", _) => {
                    return Err(RuleError(RuleFault::ClimbsOutOfStart, Hint::AnchorPathAtRoot));
                }
                _ => parts.push(name),
            }
        }
        let reaches_out = restricts
            && !is_anchored
            && matches!(parts[..], ["**", name, ..] if name.contains(|ch| ch != '*'));
        let written = parts.len();
        // A folder covers all that is below it, so `dir/**` is the folder.
        while parts.last() == Some(&"**") {
            parts.pop();
        }
        let is_lone = if restricts { parts.len() == 1 } else { written == 1 };
        if parts.is_empty() {
            parts = vec!["**", "*"];
        } else if is_lone && !is_anchored && !rest.contains("../") {
            parts.insert(0, "**");
        }
        parts.dedup_by(|one, other| *one == "**" && *other == "**");
        if parts.len() >= DEPTH_MAX {
            return Err(RuleError(RuleFault::PatternTooDeep, Hint::NameParentFolder));
        }
        let name = |part: &str| match Glob::of_rule(part) {
            _ if part == "**" => Name::AnyDepth,
            glob => glob.literal().map_or(Name::Glob(glob), Name::Literal),
        };
        Ok(Self { anchor, names: parts.into_iter().map(name).collect(), reaches_out })
    }

    pub(super) fn everything() -> Self {
        let names = vec![Name::AnyDepth, Name::Glob(Glob::of_rule("*"))];
        Self { anchor: Anchor::Root, names, reaches_out: false }
    }

    /// Whether it ends in a name that any file has.
    pub(super) fn ends_in_star(&self) -> bool {
        matches!(self.names.last(), Some(Name::Glob(glob)) if glob.is_star())
    }

    /// Whether it ends in `**/*`, and so matches again at each name below a match.
    pub(super) fn ends_in_everything(&self) -> bool {
        matches!(self.names[..], [.., Name::AnyDepth, _]) && self.ends_in_star()
    }

    /// Whether it matches its anchor and all below it.
    pub(super) fn is_whole_anchor(&self) -> bool {
        self.names.len() == 2 && self.names[0] == Name::AnyDepth && self.ends_in_star()
    }

    pub(super) fn is_temporary_folder(&self) -> bool {
        self.anchor == Anchor::Root
            && matches!(&self.names[..], [Name::Literal(name)] if name == "tmp")
    }

    /// Keys of which each is among the [`keys_of`] of every path that it matches.
    pub(super) fn keys(&self) -> impl DoubleEndedIterator<Item = Key> {
        self.names.iter().filter_map(|name| match name {
            Name::AnyDepth => None,
            Name::Literal(name) => Some(Key::of(name)),
            Name::Glob(glob) => {
                let (start, ending) = glob.ends();
                let by_extension = ending.rsplit_once('.').map(|(_, end)| extension_key(end));
                by_extension.or(start_key(&start))
            }
        })
    }

    /// The longest text that is in a name of every path that it matches.
    pub(super) fn needed_text(&self) -> String {
        let texts = self.names.iter().flat_map(|name| match name {
            Name::AnyDepth => Default::default(),
            Name::Literal(name) => [name.clone(), String::new()],
            Name::Glob(glob) => <[String; 2]>::from(glob.ends()),
        });
        texts.max_by_key(String::len).unwrap_or_default()
    }

    /// The places of its `**`s, as bits.
    #[inline]
    fn loops(&self) -> u128 {
        let bit = |(at, name): (usize, &Name)| u128::from(*name == Name::AnyDepth) << at;
        self.names.iter().enumerate().map(bit).sum()
    }

    /// How it gets to what is below a folder that it does not match. The path is in lower case.
    pub(super) fn reach_below(&self, folder: &str, places: &Places<'_>) -> Reach {
        let Some(start) = self.anchor.start(places) else { return Reach::Nothing };
        let Some(rest) = below(folder, start) else {
            return below(start, folder).map_or(Reach::Nothing, |_| Reach::NamedAncestor);
        };
        let (loops, mut named, mut crossed) = (self.loops(), 1_u128, 0);
        for name in names(rest) {
            let open = named | crossed | ((named | crossed) & loops) << 1;
            let fits = |(at, own): &(usize, &Name)| {
                open & (1 << at) != 0 && own.matches(name, None) == Match::Yes
            };
            named = self.names.iter().enumerate().filter(fits).map(|(at, _)| 2_u128 << at).sum();
            crossed = open & loops;
        }
        match (named, crossed) {
            (0, 0) => Reach::Nothing,
            (0, _) => Reach::WildcardAncestor,
            _ => Reach::NamedAncestor,
        }
    }

    /// Matches a path in lower case, from the pattern's anchor.
    pub(super) fn depths(&self, path: &str, kind: Kind, places: &Places<'_>) -> Depths {
        let Some(start) = self.anchor.start(places) else {
            return Depths { sure: 0, ..self.depths_below(path, kind, true) };
        };
        match at_or_below(path, kind == Kind::Glob, start) {
            Some((rest, Match::Yes)) => self.depths_below(rest, kind, false),
            Some((rest, _)) => Depths { sure: 0, ..self.depths_below(rest, kind, false) },
            None if self.reaches_out => Depths { sure: 0, ..self.depths_below(path, kind, false) },
            None => Depths { lies_below: below(start, path).is_some(), ..Depths::default() },
        }
    }

    /// Follows every way at once through the pattern. Bit `n` of a set is its first `n` names.
    fn depths_below(&self, path: &str, kind: Kind, from_any_depth: bool) -> Depths {
        let loops = self.loops();
        let onward = |set: u128| set | (set & loops) << 1 | u128::from(from_any_depth);
        let end = 1 << self.names.len();
        let (mut sure, mut possible) = (onward(1), onward(1));
        let mut depths = Depths { whole: 1, ..Depths::default() };
        for name in names(path) {
            let glob = (kind == Kind::Glob && has_glob(name)).then(|| ArgumentGlob::new(name));
            let (mut next_sure, mut next_possible) = (sure & loops, possible & loops);
            let mut bit = 1;
            for own in &self.names {
                if possible & !loops & bit != 0 {
                    match own.matches(name, glob.as_ref()) {
                        Match::No => {}
                        Match::Maybe => next_possible |= bit << 1,
                        Match::Yes => {
                            next_possible |= bit << 1;
                            next_sure |= (sure & bit) << 1;
                        }
                    }
                }
                bit <<= 1;
            }
            (sure, possible) = (onward(next_sure), onward(next_possible));
            if possible == 0 && depths.possible == 0 {
                return Depths::default();
            }
            depths.whole = depths.whole.checked_mul(2).unwrap_or(depths.whole);
            depths.sure |= if sure & end != 0 { depths.whole } else { 0 };
            depths.possible |= if possible & end != 0 { depths.whole } else { 0 };
        }
        if depths.whole == 1 && self.is_whole_anchor() {
            (depths.sure, depths.possible) = (1, 1);
        }
        Depths { lies_below: possible != 0 && loops & 1 == 0 && !from_any_depth, ..depths }
    }
}

impl Name {
    /// Matches one name of a path, which the shell will expand if `glob` is given.
    fn matches(&self, name: &str, glob: Option<&ArgumentGlob<'_>>) -> Match {
        match (self, glob) {
            (Self::AnyDepth, _) => Match::No,
            (Self::Literal(own), _) if own == name => Match::Yes,
            (Self::Literal(own), _) => {
                Match::possibly(glob.is_some_and(|glob| glob.expands_to(own)))
            }
            (Self::Glob(own), None) => Match::surely(own.matches(name)),
            // Stars that match the text of a glob match whatever it expands to.
            (Self::Glob(own), Some(_)) if own.has_only_stars() && own.matches(name) => Match::Yes,
            (Self::Glob(own), Some(glob)) => {
                Match::possibly(glob.overlaps(own) || own.matches(name))
            }
        }
    }
}

fn extension_key(extension: &str) -> Key {
    const { Key::of("*.") }.then(Key::of(extension))
}

/// The key of the first two bytes of a name.
fn start_key(name: &str) -> Option<Key> {
    Some(const { Key::of("..*") }.then(Key::of(name.get(..2)?)))
}

/// Gives the keys under which the patterns that match a path are filed.
pub(super) fn keys_of(path: &str, mut add: impl FnMut(Key)) {
    for name in names(path) {
        add(Key::of(name));
        start_key(name).into_iter().for_each(&mut add);
        if let Some(dot) = name.bytes().rposition(|byte| byte == b'.') {
            add(extension_key(&name[dot + 1..]));
        }
    }
}
