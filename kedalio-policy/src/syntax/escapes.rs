//! Decodes the backslash escapes of the shell's `$'…'` strings.

use bumpalo::Bump;
use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::take_while_m_n;
use nom::character::complete::{anychar, char};
use nom::combinator::{map_opt, success};
use nom::sequence::{delimited, preceded};

use super::{Parsed, SyntaxError, fail};

/// The value of the rest of `$'…'`.
pub(super) fn ansi_c<'a>(arena: &'a Bump, input: &'a str) -> Parsed<'a, &'a str> {
    let mut escaped = false;
    let end = input.bytes().position(|byte| {
        let closes = byte == b'\'' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    let Some(end) = end else { return fail() };

    let (mut inside, mut bytes) = (&input[..end], Vec::with_capacity(end));
    while let Some((text, rest)) = inside.split_once('\\') {
        bytes.extend(text.as_bytes());
        let (rest, value) = escape(rest)?;
        match value {
            // The value is a C string, so it ends here.
            Escaped::Byte(0) | Escaped::Character('\0') => {
                inside = "";
                break;
            }
            Escaped::Byte(byte) => bytes.push(byte),
            Escaped::Character(ch) => bytes.extend(ch.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        inside = rest;
    }
    bytes.extend(inside.as_bytes());
    Ok((&input[end + 1..], arena.alloc_str(&String::from_utf8_lossy(&bytes))))
}

#[derive(Clone)]
enum Escaped {
    Byte(u8),
    Character(char),
}

fn escape(input: &str) -> Parsed<'_, Escaped> {
    let byte = |value: u32| Escaped::Byte(value.to_le_bytes()[0]);
    let character = |value| Escaped::Character(char::from_u32(value).unwrap_or('\u{fffd}'));
    alt((
        number(8, 3).map(byte),
        delimited((char('x'), char('{')), number(16, 8), char('}')).map(byte),
        preceded(char('x'), number(16, 2)).map(byte),
        preceded(char('u'), number(16, 4)).map(character),
        preceded(char('U'), number(16, 8)).map(character),
        preceded(char('c'), anychar).map(|letter| byte(u32::from(letter) & 0x1f)),
        map_opt(anychar, named).map(Escaped::Byte),
        success(Escaped::Byte(b'\\')),
    ))
    .parse(input)
}

fn number<'a>(
    radix: u32,
    digits: usize,
) -> impl nom::Parser<&'a str, Output = u32, Error = SyntaxError> {
    let text = take_while_m_n(1, digits, move |digit: char| digit.is_digit(radix));
    map_opt(text, move |text| u32::from_str_radix(text, radix).ok())
}

fn named(letter: char) -> Option<u8> {
    let position = "abeEfnrtv\\'\"?".find(letter)?;
    Some(b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?"[position])
}
