//! Glob patterns for one file name: `*`, `?` and `[a-z]`.

use std::cell::OnceCell;

use crate::bytes::has_any;

/// How surely something matches, when part of it is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    No,
    Maybe,
    Yes,
}

impl Match {
    pub(crate) fn surely(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }

    pub(crate) fn possibly(matches: bool) -> Self {
        if matches { Self::Maybe } else { Self::No }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Glob(Vec<Token>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Character(char),
    Any,
    Star,
    Class { negated: bool, ranges: Vec<(char, char)> },
}

/// No file system has longer names, so a class needs no more.
const CLASS_BYTES_MAX: usize = 255;

pub(crate) fn has_glob(text: &str) -> bool {
    has_any(text, b"*?]") && has_any(text, b"*?[")
}

/// An argument that the shell will expand. Most comparisons are settled by its first or last
/// character, so it is parsed only for the others.
pub(crate) struct ArgumentGlob<'a> {
    text: &'a str,
    parsed: OnceCell<Glob>,
}

impl<'a> ArgumentGlob<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, parsed: OnceCell::new() }
    }

    /// Whether the shell could expand this to `name`.
    pub(crate) fn expands_to(&self, name: &str) -> bool {
        self.may_have_ends(name.chars().next(), name.chars().next_back())
            && self.parsed().matches(name)
    }

    /// Whether the shell could expand this to a name that `pattern` matches.
    pub(crate) fn overlaps(&self, pattern: &Glob) -> bool {
        let [first, last] =
            [pattern.0.first(), pattern.0.last()].map(|end| end.and_then(Token::character));
        self.may_have_ends(first, last) && self.parsed().overlaps(pattern)
    }

    /// Only a written dot matches a leading one.
    fn may_have_ends(&self, first: Option<char>, last: Option<char>) -> bool {
        let own_last = self.text.chars().next_back().filter(|own| !matches!(own, '*' | '?' | ']'));
        (first != Some('.') || self.text.starts_with('.'))
            && own_last.zip(last).is_none_or(|(own, last)| own == last)
    }

    fn parsed(&self) -> &Glob {
        self.parsed.get_or_init(|| Glob::of_argument(self.text))
    }
}

impl Glob {
    /// A pattern of a rule, in which a backslash makes the next character plain.
    pub(crate) fn of_rule(pattern: &str) -> Self {
        Self::parse(pattern, true)
    }

    /// An argument that the shell will expand.
    pub(crate) fn of_argument(text: &str) -> Self {
        Self::parse(text, false)
    }

    fn parse(text: &str, escapes: bool) -> Self {
        let (mut tokens, mut characters) = (Vec::new(), text.chars());
        while let Some(character) = characters.next() {
            tokens.push(match character {
                '*' if tokens.last() == Some(&Token::Star) => continue,
                '*' => Token::Star,
                '?' => Token::Any,
                '\\' if escapes => Token::Character(characters.next().unwrap_or('\\')),
                '[' if let Some((class, rest)) = class(characters.as_str()) => {
                    characters = rest.chars();
                    class
                }
                _ => Token::Character(character),
            });
        }
        Self(tokens)
    }

    /// The one name that this matches, if it has no wildcard.
    pub(crate) fn literal(&self) -> Option<String> {
        self.0.iter().map(Token::character).collect()
    }

    /// The plain characters that every match starts with, and those that it ends with.
    pub(crate) fn ends(&self) -> (String, String) {
        let reversed: Vec<char> = self.0.iter().rev().map_while(Token::character).collect();
        (self.0.iter().map_while(Token::character).collect(), reversed.into_iter().rev().collect())
    }

    pub(crate) fn is_star(&self) -> bool {
        self.0 == [Token::Star]
    }

    pub(crate) fn has_only_stars(&self) -> bool {
        self.0.iter().all(|token| matches!(token, Token::Star | Token::Character(_)))
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        // The last character rules most names out, with no going back.
        if self.0.last().and_then(Token::character).is_some_and(|last| !name.ends_with(last)) {
            return false;
        }
        let (mut tokens, mut name) = (self.0.as_slice(), name.chars());
        let mut last_star = None;
        loop {
            let before = name.clone();
            match (tokens, name.next()) {
                ([Token::Star], _) | ([], None) => return true,
                ([Token::Star, rest @ ..], _) => {
                    (tokens, name) = (rest, before.clone());
                    last_star = Some((rest, before));
                }
                ([token, rest @ ..], Some(character)) if token.accepts(character) => tokens = rest,
                (_, None) => return false,
                _ => {
                    let Some((rest, resume)) = &mut last_star else { return false };
                    resume.next();
                    (tokens, name) = (*rest, resume.clone());
                }
            }
        }
    }

    /// Whether some name matches both.
    fn overlaps(&self, pattern: &Self) -> bool {
        // `row[j]`: some text matches the tokens of `self` read so far, and `j` tokens of `pattern`.
        let mut row = vec![false; pattern.0.len() + 1];
        row[0] = true;
        for own in self.0.iter().map(Some).chain([None]) {
            let own_is_star = own == Some(&Token::Star);
            for (j, other) in pattern.0.iter().enumerate() {
                row[j + 1] |= row[j] && (own_is_star || *other == Token::Star);
            }
            let Some(own) = own.filter(|_| !own_is_star) else { continue };
            for j in (0..row.len()).rev() {
                let stays = row[j] && pattern.0.get(j) == Some(&Token::Star);
                row[j] = stays || (j > 0 && row[j - 1] && own.meets(&pattern.0[j - 1]));
            }
        }
        row[pattern.0.len()]
    }
}

impl Token {
    fn character(&self) -> Option<char> {
        if let Self::Character(character) = self { Some(*character) } else { None }
    }

    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Character(own) => *own == character,
            Self::Any | Self::Star => true,
            Self::Class { negated, ranges } => {
                *negated != ranges.iter().any(|&(low, high)| (low..=high).contains(&character))
            }
        }
    }

    fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Character(character), token) | (token, Self::Character(character)) => {
                token.accepts(*character)
            }
            _ => true,
        }
    }
}

/// The rest of `[…]`. One that names a set, such as `[[:alpha:]]`, is taken for any character.
fn class(text: &str) -> Option<(Token, &str)> {
    let inside = text.strip_prefix(['!', '^']).unwrap_or(text);
    let window = &inside.as_bytes()[..inside.len().min(CLASS_BYTES_MAX)];
    let is_end = |&at: &usize| window[at] == b']' && !window[..at].ends_with(b":");
    let end = (1..window.len()).find(is_end)?;
    let (members, rest) = (&inside[..end], &inside[end + 1..]);
    if members.contains("[:") {
        return Some((Token::Any, rest));
    }
    let members: Vec<char> = members.chars().collect();
    let (mut members, mut ranges) = (members.as_slice(), Vec::new());
    while let [low, after @ ..] = members {
        let (high, after) =
            if let ['-', high, after @ ..] = after { (high, after) } else { (low, after) };
        ranges.push((*low, *high));
        members = after;
    }
    Some((Token::Class { negated: inside.len() < text.len(), ranges }, rest))
}
