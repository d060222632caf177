//! Reads `awk` programs, to tell those that only print from those that open files or run commands.

use super::operands::split_pattern;
use crate::programs::{Invocation, Kind};

/// Names that run a command, open a file, or read the environment.
const UNSAFE_NAMES: [&str; 6] = ["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "extension"];

/// After these, awks differ on whether a `/` divides or starts a pattern.
const KEYWORDS: [&str; 10] =
    ["print", "printf", "return", "case", "in", "else", "do", "length", "exit", "delete"];

#[inline(never)]
pub(super) fn is_read_only(invocation: &Invocation<'_>) -> bool {
    let [program] = split_pattern(invocation).0 else { return false };
    program.arg.kind == Kind::Literal
        && !invocation.may_hide_words()
        && invocation.flags.iter().all(|flag| matches!(flag.name, "F" | "v"))
        && only_prints(program.arg.text)
}

/// What a `/` would be at some place in a program.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slash {
    Pattern,
    Division,
    Either,
}

fn only_prints(mut rest: &str) -> bool {
    let (mut slash, mut depth) = (Slash::Pattern, 0_isize);
    // How many parentheses were open where the current `print` began. Inside more, `>` compares.
    let mut printing = None;
    while let Some(first) = rest.chars().next() {
        let name = rest.find(|ch: char| !ch.is_ascii_alphanumeric() && ch != '_');
        let name = &rest[..name.unwrap_or(rest.len())];
        let token = match first {
            ' ' | '\t' => Some((1, slash)),
            '"' => string_length(rest).map(|length| (length, Slash::Division)),
            '/' if slash == Slash::Pattern => pattern_length(rest).map(|end| (end, Slash::Either)),
            '/' if slash == Slash::Division && !rest.starts_with("/=") => Some((1, Slash::Either)),
            '|' if rest.starts_with("||") => Some((2, Slash::Pattern)),
            '>' if printing.is_some_and(|start| depth <= start) => return false,
            '/' | '|' | '@' | '#' | '\\' => None,
            '(' | ',' | '~' | '!' | '&' | '=' | '{' | '}' | ';' | '\n' => Some((1, Slash::Pattern)),
            ']' => Some((1, Slash::Division)),
            _ if name.is_empty() => Some((first.len_utf8(), Slash::Either)),
            _ if has_unsafe_name(name) => return false,
            // A keyword may be glued to a number.
            _ if KEYWORDS.contains(&name)
                || (first.is_ascii_digit() && name.parse::<u64>().is_err()) =>
            {
                Some((name.len(), Slash::Either))
            }
            _ => Some((name.len(), Slash::Division)),
        };
        // Where the reading is not sure, the rest must be harmless however it is read.
        let Some((length, next)) = token else {
            return !rest.contains(['>', '|', '@'])
                && !rest.contains("\\\n")
                && !has_unsafe_name(rest);
        };
        match first {
            '(' => depth += 1,
            ')' => depth -= 1,
            ';' | '{' | '}' => printing = None,
            _ if name.contains("print") => printing = Some(depth),
            _ => {}
        }
        (rest, slash) = (&rest[length..], next);
    }
    true
}

fn has_unsafe_name(text: &str) -> bool {
    UNSAFE_NAMES.iter().any(|name| text.contains(name))
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

/// The length of the `/…/` that starts a text, if every awk ends it at the same place. They differ
/// on a `/` inside brackets, and on where brackets end.
fn pattern_length(text: &str) -> Option<usize> {
    let (bytes, mut at, mut brackets) = (text.as_bytes(), 1, 0);
    loop {
        match (&bytes[at..], brackets) {
            ([b'/', ..], 0) => return Some(at + 1),
            ([] | [b'\\'] | [b'/' | b'\n', ..], _) | ([b'\\', b'[' | b']', ..], 1..) => {
                return None;
            }
            ([b'[', b']', ..] | [b'[', b'^', b']', ..], _) => return None,
            ([b'\\', ..], _) => at += 1,
            ([b'[', ..], 0) | ([b'[', b':', ..], 1) => brackets += 1,
            ([b'[', ..], _) => return None,
            ([b']', ..], 1..) => brackets -= 1,
            _ => {}
        }
        at += 1;
    }
}
