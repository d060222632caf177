//! Parses the shell's words: quotes, escapes and expansions.

use bumpalo::collections::{String, Vec};
use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{all_consuming, opt, peek, recognize, verify};
use nom::sequence::{delimited, terminated};

use super::escapes::ansi_c;
use super::scan::{
    BREAK, DOUBLE_QUOTE, EXPANDS, IN_BRACES, PATTERN, SINGLE_QUOTE, assigned_name, at_word,
    balanced, between, first, leading_name, symbol, until, until_any,
};
use super::{Parameter, Parsed, Parser, Piece, Script, SyntaxError, Word, fail};

type Pieces<'a> = Vec<'a, Piece<'a>>;

const SPECIAL_PARAMETERS: &str = "@*#?$!-0123456789";
const QUOTING: u8 = EXPANDS | DOUBLE_QUOTE | SINGLE_QUOTE;

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn word(&self, input: &'a str) -> Parsed<'a, Word<'a>> {
        self.check_room()?;
        let (rest, raw) = until(BREAK | QUOTING | PATTERN, input);
        if !raw.is_empty() && !at_word(rest) && first(rest) != Some(b'(') {
            return Ok((rest, Word { raw, pieces: &[] }));
        }
        self.word_in_pieces(input)
    }

    fn word_in_pieces(&self, start: &'a str) -> Parsed<'a, Word<'a>> {
        let (mut input, mut pieces) = (start, self.list(2));
        loop {
            let (rest, bare) = until(BREAK | QUOTING, input);
            if !bare.is_empty() {
                pieces.push(Piece::Bare(bare));
            }
            let raw = between(start, rest);
            if at_word(rest) {
                (input, ()) = self.special(rest, &mut pieces)?;
            } else if rest.starts_with('(') && raw.ends_with('=') && assigned_name(raw).is_some() {
                let (rest, words) = self.nested(|| self.array(&rest[1..]))?;
                if at_word(rest) || rest.starts_with('(') {
                    return fail();
                }
                pieces.push(Piece::Array(words));
                input = rest;
            } else if pieces.is_empty() {
                return fail();
            } else {
                return Ok((rest, Word { raw, pieces: pieces.into_bump_slice() }));
            }
        }
    }

    /// One quotation, escape or expansion outside double quotes.
    fn special(&self, input: &'a str, pieces: &mut Pieces<'a>) -> Parsed<'a, ()> {
        self.check_room()?;
        let (rest, piece) = match input.as_bytes() {
            [b'\'', ..] => single_quoted.map(Piece::Quoted).parse(input)?,
            [b'"', ..] | [b'$', b'"', ..] => {
                let (before, inside) = (pieces.len(), &input.trim_start_matches('$')[1..]);
                let (rest, ()) = self.expanding(inside, DOUBLE_QUOTE, pieces)?;
                if pieces.len() == before {
                    pieces.push(Piece::Quoted(""));
                }
                return char('"').map(drop).parse(rest);
            }
            [b'$', b'\'', ..] => {
                ansi_c(self.arena, &input[2..]).map(|(rest, text)| (rest, Piece::Quoted(text)))?
            }
            [b'\\', b'\n', ..] => return Ok((&input[2..], ())),
            [b'\\'] => ("", Piece::Quoted(input)),
            [b'\\', ..] => {
                let (escaped, rest) = input[1..].split_at(input.ceil_char_boundary(2) - 1);
                (rest, Piece::Quoted(escaped))
            }
            [b'<' | b'>', b'(', ..] => self
                .substitution(&input[2..])
                .map(|(rest, script)| (rest, Piece::Process(script)))?,
            [b'<' | b'>', ..] => (&input[1..], Piece::Bare(&input[..1])),
            _ => self.expansion(input, false)?,
        };
        pieces.push(piece);
        Ok((rest, ()))
    }

    /// Text in which only `$`, backticks and backslashes are special, up to a byte of class `end`.
    fn expanding(&self, mut input: &'a str, end: u8, pieces: &mut Pieces<'a>) -> Parsed<'a, ()> {
        loop {
            let (rest, text) = if end == DOUBLE_QUOTE {
                until_any(b"$`\\\"", input)
            } else {
                until_any(b"$`\\", input)
            };
            if !text.is_empty() {
                pieces.push(Piece::Quoted(text));
            }
            let (rest, piece) = match rest.as_bytes() {
                [] | [b'"', ..] => return Ok((rest, ())),
                [b'\\', b'\n', ..] => (&rest[2..], Piece::Quoted("")),
                [b'\\', b'$' | b'`' | b'\\', ..] => (&rest[2..], Piece::Quoted(&rest[1..2])),
                [b'\\', b'"', ..] if end == DOUBLE_QUOTE => (&rest[2..], Piece::Quoted("\"")),
                [b'\\', ..] => (&rest[1..], Piece::Quoted("\\")),
                [b'`', ..] => self.backticks(&rest[1..], true, end == DOUBLE_QUOTE)?,
                _ => self.expansion(rest, true)?,
            };
            self.check_room()?;
            pieces.push(piece);
            input = rest;
        }
    }

    /// The whole of a text that expands as a here-document's body does.
    pub(super) fn document(&self, text: &'a str) -> Parsed<'a, &'a [Piece<'a>]> {
        let mut pieces = self.list(1);
        let (rest, ()) = self.expanding(text, 0, &mut pieces)?;
        Ok((rest, pieces.into_bump_slice()))
    }

    /// What a `$` or a backtick starts.
    fn expansion(&self, input: &'a str, quoted: bool) -> Parsed<'a, Piece<'a>> {
        let after = &input[1..];
        let arithmetic = |(rest, pieces)| (rest, Piece::Arithmetic(pieces));
        match input.as_bytes() {
            [b'`', ..] => self.backticks(after, quoted, false),
            [_, b'(', ..] => match self.double_parentheses(after) {
                Some(parsed) => parsed.map(arithmetic),
                None => {
                    let (rest, script) = self.substitution(&after[1..])?;
                    Ok((rest, Piece::Substitution { script, quoted }))
                }
            },
            [_, b'[', ..] => {
                let Some((rest, text)) = balanced(&after[1..], b'[', b']') else { return fail() };
                Ok(arithmetic((rest, self.nested(|| self.document(text))?.1)))
            }
            [_, b'{', ..] => self.nested(|| self.parameter(&after[1..], quoted)),
            // Bash would join the lines first, and might then find an expansion.
            [_, b'\\', b'\n', ..] => fail(),
            _ => match alt((name, recognize(one_of(SPECIAL_PARAMETERS)))).parse(after) {
                Ok((rest, _)) if rest.starts_with("\\\n") && at_word(&rest[2..]) => fail(),
                Ok((rest, name)) => Ok((rest, Piece::Variable { name, quoted })),
                Err(_) if quoted => Ok((after, Piece::Quoted("$"))),
                Err(_) => Ok((after, Piece::Bare("$"))),
            },
        }
    }

    /// `((…))`, unless the parentheses close apart, which makes them two subshells.
    pub(super) fn double_parentheses(&self, input: &'a str) -> Option<Parsed<'a, &'a [Piece<'a>]>> {
        let inside = input.strip_prefix("((")?;
        let (rest, text) = balanced(inside, b'(', b')').unwrap_or(("", inside));
        if let Some(rest) = rest.strip_prefix(')') {
            return Some(self.nested(|| self.document(text)).map(|(_, pieces)| (rest, pieces)));
        }
        let Some(left) = self.lookahead_bytes.get().checked_sub(text.len()) else {
            return Some(Err(nom::Err::Failure(SyntaxError::TooDeep)));
        };
        self.lookahead_bytes.set(left);
        None
    }

    /// The rest of `$(…)`. Here-documents of the line around it wait until it has ended.
    fn substitution(&self, input: &'a str) -> Parsed<'a, Script<'a>> {
        let outer = (self.pending.take(), self.in_substitution.replace(true));
        let parsed =
            self.nested(|| terminated(|input| self.script(input), symbol(")")).parse(input));
        self.in_substitution.set(outer.1);
        let unread = self.pending.replace(outer.0);
        parsed.and_then(|parsed| if unread.is_empty() { Ok(parsed) } else { fail() })
    }

    fn backticks(&self, input: &'a str, quoted: bool, in_quotes: bool) -> Parsed<'a, Piece<'a>> {
        let mut text = String::new_in(self.arena);
        let mut characters = input.chars();
        loop {
            match characters.next() {
                None => return fail(),
                Some('`') => break,
                Some('\\') => match characters.next() {
                    Some('\n') => {}
                    Some(escaped @ ('$' | '`' | '\\')) => text.push(escaped),
                    Some('"') if in_quotes => text.push('"'),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                Some(character) => text.push(character),
            }
        }
        let text = text.into_bump_str();
        let inner = Parser::new(self.arena, text, self.depth.get());
        let (_, script) =
            inner.nested(|| all_consuming(|input| inner.script(input)).parse(text))?;
        Ok((characters.as_str(), Piece::Substitution { script, quoted }))
    }

    /// The rest of `${…}`.
    fn parameter(&self, input: &'a str, quoted: bool) -> Parsed<'a, Piece<'a>> {
        let any_name = || alt((name, digit1, recognize(one_of(SPECIAL_PARAMETERS))));
        let sigil = opt(terminated(one_of("#!"), peek(any_name())));
        let (start, (sigil, name)) = (sigil, any_name()).parse(input)?;
        let (mut input, mut pieces) = (start, self.list(0));
        let rest = loop {
            let (rest, text) = until(QUOTING | IN_BRACES, input);
            if !text.is_empty() {
                pieces.push(Piece::Bare(text));
            }
            input = match rest.as_bytes() {
                [] | [b'\\'] => return fail(),
                [b'}', ..] => break rest,
                // In double quotes and in subscripts, these hide a `}` and yet their text expands.
                [b'\'', ..] => {
                    let (rest, text) = single_quoted(rest)?;
                    pieces.extend(self.document(text)?.1);
                    rest
                }
                [b'$', b'\'', ..] => match ansi_c(self.arena, &rest[2..])? {
                    (_, text) if text.contains(['$', '`']) => return fail(),
                    (rest, _) => rest,
                },
                _ => self.special(rest, &mut pieces)?.0,
            };
        };
        let operation = Word { raw: between(start, rest), pieces: pieces.into_bump_slice() };
        let piece = match (sigil, operation.raw) {
            (None, "") => Piece::Variable { name, quoted },
            _ => {
                let parameter = self.arena.alloc(Parameter { sigil, name, operation });
                Piece::Parameter { parameter, quoted }
            }
        };
        Ok((&rest[1..], piece))
    }

    fn array(&self, mut input: &'a str) -> Parsed<'a, &'a [Word<'a>]> {
        let mut words = self.list(4);
        loop {
            (input, ()) = self.line_breaks(input)?;
            if let (rest, Some(_)) = opt(tag(")")).parse(input)? {
                return Ok((rest, words.into_bump_slice()));
            }
            let (rest, word) = self.word(input)?;
            words.push(word);
            input = rest;
        }
    }
}

fn single_quoted(input: &str) -> Parsed<'_, &str> {
    delimited(char('\''), |input| Ok(until_any(b"'", input)), char('\'')).parse(input)
}

fn name<'a>(input: &'a str) -> Parsed<'a, &'a str> {
    let name = |input: &'a str| Ok((&input[leading_name(input).len()..], leading_name(input)));
    verify(name, |name: &str| !name.is_empty()).parse(input)
}
