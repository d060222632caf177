//! Low-level scanners for the shell parser: runs of bytes of one class, names and keywords.

use nom::Parser as _;
use nom::bytes::complete::tag;
use nom::combinator::verify;

use super::{Parsed, SyntaxError};
use crate::bytes::{classes, find_any};

/// Ends a word.
pub(super) const BREAK: u8 = 1;
/// Starts an expansion or an escape, inside double quotes too.
pub(super) const EXPANDS: u8 = 2;
pub(super) const DOUBLE_QUOTE: u8 = 4;
pub(super) const SINGLE_QUOTE: u8 = 8;
/// May start a glob, a brace expansion or a home folder.
pub(super) const PATTERN: u8 = 16;
/// Matters inside `${…}`.
pub(super) const IN_BRACES: u8 = 32;
const EQUALS: u8 = 64;

const CLASSES: [u8; 256] = classes(&[
    (BREAK, b" \t\n;&|()<>"),
    (EXPANDS, b"$`\\"),
    (DOUBLE_QUOTE, b"\""),
    (SINGLE_QUOTE, b"'"),
    (PATTERN, b"*?[{~\0"),
    (IN_BRACES, b"}<>"),
    (EQUALS, b"="),
]);

/// Splits before the first byte of one of these classes. This is nom's `take_till`, without the
/// decoding of characters, which the shell's ASCII syntax does not need.
#[inline]
pub(super) fn until(classes: u8, input: &str) -> (&str, &str) {
    let end = input.bytes().position(|byte| CLASSES[usize::from(byte)] & classes != 0);
    let (taken, rest) = input.split_at(end.unwrap_or(input.len()));
    (rest, taken)
}

/// Splits before the first of a few characters, in text that is likely to be long.
#[inline]
pub(super) fn until_any<'a, const N: usize>(ends: &[u8; N], input: &'a str) -> (&'a str, &'a str) {
    let (taken, rest) = input.split_at(find_any(input, ends).unwrap_or(input.len()));
    (rest, taken)
}

/// A word with nothing special in it and a blank or nothing after it, which is most words.
#[inline(always)]
pub(super) fn plain_word(input: &str, may_assign: bool) -> Option<(&str, &str)> {
    let special = BREAK | EXPANDS | DOUBLE_QUOTE | SINGLE_QUOTE | PATTERN;
    let (rest, word) = until(special | if may_assign { EQUALS } else { 0 }, input);
    (!word.is_empty() && matches!(first(rest), None | Some(b' ' | b'\n'))).then_some((rest, word))
}

#[inline]
pub(super) fn first(input: &str) -> Option<u8> {
    input.as_bytes().first().copied()
}

#[inline]
pub(super) fn at_break(input: &str) -> bool {
    first(input).is_none_or(|byte| CLASSES[usize::from(byte)] & BREAK != 0)
}

/// Whether a word starts here. `<(` and `>(` start one, although `<` and `>` end one.
#[inline]
pub(super) fn at_word(input: &str) -> bool {
    !at_break(input) || matches!(input.as_bytes(), [b'<' | b'>', b'(', ..])
}

/// Skips blanks, continued lines and a comment, up to the next token or newline.
#[inline]
pub(super) fn blanks(input: &str) -> &str {
    let input = input.strip_prefix(' ').unwrap_or(input);
    if matches!(first(input), Some(b' ' | b'\t' | b'\\' | b'#')) {
        more_blanks(input)
    } else {
        input
    }
}

fn more_blanks(mut input: &str) -> &str {
    loop {
        input = match input.as_bytes() {
            [b' ' | b'\t', ..] => &input[1..],
            [b'\\', b'\n', ..] => &input[2..],
            [b'#', ..] => return &input[input.find('\n').unwrap_or(input.len())..],
            _ => return input,
        };
    }
}

/// The text that was consumed between two points of the input.
#[inline]
pub(super) fn between<'a>(start: &'a str, rest: &str) -> &'a str {
    &start[..start.len() - rest.len()]
}

/// The next word if it could be a reserved one, and otherwise something that is not.
#[inline]
pub(super) fn peek_keyword(input: &str) -> &str {
    until(BREAK, input).1
}

pub(super) fn keyword<'a>(
    name: &'static str,
) -> impl nom::Parser<&'a str, Output = &'a str, Error = SyntaxError> {
    move |input: &'a str| {
        let whole_word = |input: &'a str| -> Parsed<'a, &'a str> { Ok(until(BREAK, input)) };
        verify(whole_word, |word: &str| word == name).parse(blanks(input))
    }
}

pub(super) fn symbol<'a>(
    text: &'static str,
) -> impl nom::Parser<&'a str, Output = &'a str, Error = SyntaxError> {
    move |input: &'a str| tag(text).parse(blanks(input))
}

/// The variable name that the input starts with, which may be empty.
#[inline]
pub(crate) fn leading_name(input: &str) -> &str {
    if first(input).is_some_and(|byte| byte.is_ascii_digit()) {
        return "";
    }
    let end = input.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    &input[..end.unwrap_or(input.len())]
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && leading_name(text).len() == text.len()
}

/// The name in `NAME=value`, `NAME+=value` or `NAME[index]=value`.
#[inline]
pub(crate) fn assigned_name(word: &str) -> Option<&str> {
    let name = leading_name(word);
    let assigns = match &word.as_bytes()[name.len()..] {
        [b'=', ..] | [b'+', b'=', ..] => true,
        [b'[', ..] => word.contains("]=") || word.contains("]+="),
        _ => false,
    };
    (assigns && !name.is_empty()).then_some(name)
}

/// Splits at the bracket that closes one just opened, reading past quotes. The bracket is dropped.
pub(super) fn balanced(input: &str, open: u8, close: u8) -> Option<(&str, &str)> {
    let (mut depth, mut quote) = (0_usize, None);
    let mut bytes = input.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(opened), _) if byte == opened => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (Some(_), _) => {}
            (None, b'\'' | b'"' | b'`') => quote = Some(byte),
            _ if byte == open => depth += 1,
            _ if byte == close && depth == 0 => return Some((&input[at + 1..], &input[..at])),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    None
}
