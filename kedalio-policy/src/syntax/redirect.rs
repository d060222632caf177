//! Parses the shell's redirections and here-documents.

use std::cell::Cell;

use bumpalo::collections::String;
use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::digit0;

use super::scan::{at_word, between, blanks, leading_name, until_any};
use super::{Parsed, Parser, Piece, Redirect, Word, fail};

/// A here-document whose body has not been reached yet.
pub(super) struct Pending<'a> {
    marker: &'a str,
    quoted: bool,
    strips_tabs: bool,
    body: &'a Cell<Word<'a>>,
}

#[inline(always)]
pub(super) fn at_redirect(input: &str) -> bool {
    let operator = match input.as_bytes() {
        [b'&', b'>', ..] => return true,
        [b'<' | b'>', ..] => input,
        [b'0'..=b'9', ..] => input.trim_start_matches(|ch: char| ch.is_ascii_digit()),
        [b'{', ..] => after_named_descriptor(input).unwrap_or_default(),
        _ => return false,
    };
    matches!(operator.as_bytes(), [b'<' | b'>', rest @ ..] if rest.first() != Some(&b'('))
}

/// What follows the `{name}` of `{name}>file`.
fn after_named_descriptor(input: &str) -> Option<&str> {
    let inside = input.strip_prefix('{')?;
    let name = leading_name(inside);
    inside[name.len()..].strip_prefix('}').filter(|_| !name.is_empty())
}

impl<'a> Parser<'a> {
    pub(super) fn redirect(&self, input: &'a str) -> Parsed<'a, Redirect<'a>> {
        // By far the most common redirection.
        if let Some(rest) = input.strip_prefix("2>&1").filter(|rest| !at_word(rest)) {
            let target = Word { raw: "1", pieces: &[] };
            return Ok((rest, Redirect::Duplicate { target, stdin: false }));
        }
        if input.starts_with('{') {
            // This form also assigns to a variable, which nothing would follow.
            return fail();
        }
        let writes = alt((tag(">&"), tag(">>"), tag(">|"), tag(">"), tag("&>>"), tag("&>")));
        let reads = alt((tag("<<<"), tag("<<-"), tag("<<"), tag("<&"), tag("<>"), tag("<")));
        let (input, (descriptor, operator)) = (digit0, alt((writes, reads))).parse(input)?;
        let (rest, target) = self.word(blanks(input))?;
        let stdin = operator.starts_with('<') && descriptor.bytes().all(|digit| digit == b'0');
        let redirect = match operator {
            "<" => Redirect::Read { target, stdin },
            ">&" | "<&" => Redirect::Duplicate { target, stdin },
            "<<<" => Redirect::Text { body: self.arena.alloc(Cell::new(target)), stdin },
            "<<" | "<<-" => {
                let Some(marker) = self.unquoted(target) else { return fail() };
                let quoted = target.raw.replace("\\\n", "").contains(['\'', '"', '\\']);
                let body = &*self.arena.alloc(Cell::new(Word { raw: "", pieces: &[] }));
                let strips_tabs = operator == "<<-";
                self.pending.borrow_mut().push(Pending { marker, quoted, strips_tabs, body });
                Redirect::Text { body, stdin }
            }
            _ => Redirect::Write(target),
        };
        Ok((rest, redirect))
    }

    fn unquoted(&self, word: Word<'a>) -> Option<&'a str> {
        if word.pieces.is_empty() {
            return Some(word.raw);
        }
        let mut text = String::new_in(self.arena);
        for piece in word.pieces {
            let (Piece::Bare(part) | Piece::Quoted(part)) = piece else { return None };
            text.push_str(part);
        }
        Some(text.into_bump_str())
    }

    /// Reads the bodies of the here-documents that the line just ended has opened.
    #[inline(never)]
    pub(super) fn here_documents(&self, mut input: &'a str) -> Parsed<'a, ()> {
        for document in self.pending.take() {
            let (rest, raw) = self.document_text(input, &document);
            let pieces = if document.quoted {
                self.arena.alloc([Piece::Quoted(raw)])
            } else {
                self.nested(|| self.document(raw))?.1
            };
            document.body.set(Word { raw, pieces });
            input = rest;
        }
        Ok((input, ()))
    }

    /// Splits at the end marker. Like bash, it takes the end of the input for one.
    fn document_text(&self, mut input: &'a str, document: &Pending<'a>) -> (&'a str, &'a str) {
        if document.quoted
            && !document.strips_tabs
            && let Some(found) = self.verbatim_text(input, document)
        {
            return found;
        }
        let mut text = String::with_capacity_in(input.len().min(1024), self.arena);
        while !input.is_empty() {
            if document.strips_tabs {
                input = input.trim_start_matches('\t');
            }
            let (line_start, start) = (text.len(), input);
            loop {
                let line;
                (input, line) = next_line(input);
                let backslashes = line.len() - line.trim_end_matches('\\').len();
                let continues = !document.quoted && backslashes % 2 == 1;
                text.push_str(&line[..line.len() - usize::from(continues)]);
                if !continues {
                    break;
                }
            }
            if let Some(rest) = self.after_marker(document, &text[line_start..], start, input) {
                text.truncate(line_start);
                return (rest, text.into_bump_str());
            }
            text.push('\n');
        }
        (input, text.into_bump_str())
    }

    /// [`Self::document_text`] without a copy, for text that is taken as written up to a marker.
    fn verbatim_text(&self, whole: &'a str, document: &Pending<'a>) -> Option<(&'a str, &'a str)> {
        let mut input = whole;
        while !input.is_empty() {
            let (next, line) = next_line(input);
            if let Some(rest) = self.after_marker(document, line, input, next) {
                return Some((rest, between(whole, input)));
            }
            input = next;
        }
        None
    }

    /// What follows a document, if it ends at this line, which lies between `start` and `next`.
    #[inline]
    fn after_marker(
        &self,
        document: &Pending<'a>,
        line: &str,
        start: &'a str,
        next: &'a str,
    ) -> Option<&'a str> {
        let after = line.strip_prefix(document.marker)?;
        // Inside `$(…)` bash also ends the document at a line such as `EOF)`.
        let closes = self.in_substitution.get() && after.contains(')');
        let rest = start.strip_prefix(document.marker).filter(|_| closes);
        (closes || after.is_empty()).then(|| rest.unwrap_or(next))
    }
}

/// Splits off a line, and drops its newline.
#[inline]
fn next_line(input: &str) -> (&str, &str) {
    let (rest, line) = until_any(b"\n", input);
    (rest.get(1..).unwrap_or_default(), line)
}
