//! Parses the shell's lists, pipelines and simple commands.

use bumpalo::collections::Vec;
use nom::Parser as _;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::redirect::at_redirect;
use super::scan::{
    assigned_name, at_word, between, blanks, first, keyword, leading_name, peek_keyword,
    plain_word, symbol,
};
use super::{Command, Form, Parsed, Parser, Pipeline, Script, Separator, Word, fail};
use crate::arena::has_grown;

/// A stop waits this long for a list of `&&` and `||` to end, since a last `&` changes all of it.
const UNCUT_LIST_BYTES: usize = 16 << 10;

impl<'a> Parser<'a> {
    /// A list that may be empty, up to the token that closes it.
    pub(super) fn script(&self, input: &'a str) -> Parsed<'a, Script<'a>> {
        let mut pipelines = self.list(1);
        let (rest, ()) = self.pipelines(input, 0, &mut pipelines)?;
        Ok((rest, pipelines.into_bump_slice()))
    }

    /// Reads pipelines up to the token that closes them, or until at most `stop` bytes are left.
    pub(super) fn pipelines(
        &self,
        mut input: &'a str,
        stop: usize,
        pipelines: &mut Vec<'a, Pipeline<'a>>,
    ) -> Parsed<'a, ()> {
        let mut needs_more = false;
        loop {
            (input, ()) = self.line_breaks(input)?;
            if closes_list(input) {
                return if needs_more { fail() } else { Ok((input, ())) };
            }
            let overrun = if needs_more { UNCUT_LIST_BYTES } else { 0 };
            if input.len() + overrun <= stop && self.pending.borrow().is_empty() {
                return Ok((input, ()));
            }
            let (rest, pipeline) = self.pipeline(input)?;
            let (width, then) = match rest.as_bytes() {
                [b'&', b'&', ..] => (2, Separator::And),
                [b'|', b'|', ..] => (2, Separator::Or),
                [b'&', ..] => (1, Separator::Background),
                [] | [b'\n', ..] | [b';', b';' | b'&', ..] => (0, Separator::Sequence),
                [b';', ..] => (1, Separator::Sequence),
                _ if closes_list(rest) => (0, Separator::Sequence),
                _ => return fail(),
            };
            pipelines.push(Pipeline { then, ..pipeline });
            needs_more = matches!(then, Separator::And | Separator::Or);
            input = &rest[width..];
        }
    }

    /// Skips blanks, comments and newlines, and reads the here-documents that a newline starts.
    #[inline]
    pub(super) fn line_breaks(&self, mut input: &'a str) -> Parsed<'a, ()> {
        loop {
            input = blanks(input);
            let Some(rest) = input.strip_prefix('\n') else { return Ok((input, ())) };
            (input, ()) = self.here_documents(rest)?;
        }
    }

    fn pipeline(&self, mut input: &'a str) -> Parsed<'a, Pipeline<'a>> {
        let mut negated = false;
        while let Some((rest, negates)) = modifier(input) {
            negated ^= negates;
            input = blanks(rest);
        }
        // Only a long line is short of room.
        let mut stages = self.list(if has_grown(self.arena) { 1 } else { 3 });
        loop {
            let (rest, command) = self.command(input)?;
            stages.push(command);
            let width = match rest.as_bytes() {
                [b'|', b'&', ..] => 2,
                [b'|', next, ..] if *next != b'|' => 1,
                _ => {
                    let stages = stages.into_bump_slice();
                    return Ok((rest, Pipeline { stages, negated, then: Separator::Sequence }));
                }
            };
            (input, ()) = self.line_breaks(&rest[width..])?;
        }
    }

    /// One command, and the blanks after it.
    pub(super) fn command(&self, input: &'a str) -> Parsed<'a, Command<'a>> {
        self.check_room()?;
        let opener = match first(input) {
            Some(b'(') => "(",
            _ if may_be_reserved(input) => peek_keyword(input),
            _ => return self.simple(input),
        };
        if opens_compound(opener) {
            return self.nested(|| self.compound(opener, input));
        }
        if is_closer(opener) || matches!(opener, "!" | "]]" | "in") {
            return fail();
        }
        self.simple(input)
    }

    fn simple(&self, start: &'a str) -> Parsed<'a, Command<'a>> {
        let (mut words, mut redirects, mut assignments) = (self.list(6), self.list(0), 0);
        let (mut input, mut end) = (start, start);
        loop {
            if let Some((rest, raw)) = plain_word(input, words.len() == assignments) {
                if words.len() == words.capacity() {
                    self.check_room()?;
                }
                words.push(Word { raw, pieces: &[] });
                end = rest;
            } else if at_redirect(input) {
                let (rest, redirect) = self.redirect(input)?;
                redirects.push(redirect);
                end = rest;
            } else if at_word(input) {
                let (rest, word) = self.word(input)?;
                if words.len() == assignments {
                    if assigned_name(word.raw).is_some() {
                        assignments += 1;
                    } else if !word.pieces.is_empty() && opens_subscript(word.raw) {
                        return fail();
                    }
                }
                words.push(word);
                end = rest;
            } else {
                break;
            }
            input = blanks(end);
        }
        let text = between(start, end);
        if text.is_empty() {
            return fail();
        }
        if first(input) == Some(b'(') && words.len() == 1 && words[0].raw == text {
            let (rest, _) = (symbol("("), symbol(")")).parse(input)?;
            let (rest, form) = self.function(text, rest)?;
            return Ok((rest, Command { text: between(start, rest), form, redirects: &[] }));
        }
        if has_grown(self.arena) && words.len() < 4 {
            words.shrink_to_fit();
        }
        let form = Form::Simple { words: words.into_bump_slice(), assignments };
        Ok((input, Command { text, form, redirects: redirects.into_bump_slice() }))
    }

    #[cold]
    pub(super) fn function(&self, name: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (input, ()) = self.line_breaks(input)?;
        if first(input) != Some(b'(') && !opens_compound(peek_keyword(input)) {
            return fail();
        }
        let (rest, body) = self.command(input)?;
        Ok((rest, Form::Function { name, body: self.arena.alloc(body) }))
    }
}

/// A `!`, or a `time` before something that only the keyword can time, and whether it negates.
/// Before a program's name `time` stays a word, so that rules can name it.
fn modifier(input: &str) -> Option<(&str, bool)> {
    match first(input)? {
        b'!' => keyword("!").parse(input).ok().map(|(rest, _)| (rest, true)),
        b't' if input.starts_with("time") => {
            let (rest, _) = preceded(keyword("time"), opt(keyword("-p"))).parse(input).ok()?;
            let next = peek_keyword(blanks(rest));
            let is_keyword = blanks(rest).starts_with('(')
                || next == "!"
                || opens_compound(next)
                || assigned_name(next).is_some()
                || next == "time";
            is_keyword.then_some((rest, false))
        }
        _ => None,
    }
}

/// Whether a word starts `NAME[` and does not close it. Where an assignment may stand, bash reads
/// on to the bracket, across blanks and operators.
fn opens_subscript(word: &str) -> bool {
    let name = leading_name(word);
    !name.is_empty() && word[name.len()..].starts_with('[') && !word.contains(']')
}

/// Whether the input starts as some reserved word does, which few commands do.
fn may_be_reserved(input: &str) -> bool {
    matches!(
        input.as_bytes(),
        [b'{' | b'}' | b'[' | b']' | b'!' | b'i' | b'u', ..]
            | [b'f', b'o' | b'u' | b'i', ..]
            | [b'c', b'a', b's', ..]
            | [b'w' | b't', b'h', ..]
            | [b's', b'e', b'l', ..]
            | [b'd', b'o', ..]
            | [b'e', b'l' | b's', ..]
    )
}

fn opens_compound(word: &str) -> bool {
    matches!(
        word,
        "(" | "{" | "[[" | "if" | "for" | "case" | "while" | "until" | "select" | "function"
    )
}

fn is_closer(word: &str) -> bool {
    matches!(word, "}" | "do" | "fi" | "then" | "else" | "elif" | "done" | "esac")
}

fn closes_list(input: &str) -> bool {
    match input.as_bytes() {
        [] | [b')', ..] | [b';', b';' | b'&', ..] => true,
        _ => may_be_reserved(input) && is_closer(peek_keyword(input)),
    }
}
