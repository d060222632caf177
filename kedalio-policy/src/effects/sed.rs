//! `sed`, whose scripts can also read files, write them and run commands.

use nom::branch::alt;
use nom::bytes::complete::{is_a, tag, take_till, take_until};
use nom::character::complete::{anychar, char, none_of, one_of, space0};
use nom::combinator::{all_consuming, opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser as _};

use super::NUMBER;
use super::operands::split_pattern;
use crate::programs::{Arg, Invocation, Kind, Role, Standing};

type Parsed<'a> = IResult<&'a str, (), ()>;

#[inline(never)]
pub(super) fn standing(invocation: &Invocation<'_>) -> Standing {
    let operand = split_pattern(invocation).0.iter().map(|operand| operand.arg);
    let is_plain = operand.chain(invocation.values(Role::Pattern)).all(only_prints)
        && !(invocation.may_hide_option || invocation.may_shift || invocation.has_flag("f"));
    match (is_plain, invocation.roles.has(Role::InPlace)) {
        (true, true) => Standing::Editing,
        (true, false) if !invocation.roles.has(Role::Unsafe) => Standing::ReadOnly,
        _ => Standing::Ordinary,
    }
}

/// Whether a script is made only of commands that change the text passing through.
pub(super) fn only_prints(script: Arg<'_>) -> bool {
    let is_safe = |text: &str| all_consuming(many0_count(command)).parse(text).is_ok();
    match script.kind {
        Kind::Literal => is_safe(script.text),
        Kind::Glob => is_safe(&script.text.replace(NUMBER.text, "0")),
        Kind::Unknown | Kind::Words => false,
    }
}

fn command(input: &str) -> Parsed<'_> {
    let addresses = (opt(address), opt((space0, char(','), space0, address)), opt(is_a(" !")));
    let action = alt((
        one_of("{}=dDgGhHnNpPxz").map(drop),
        (one_of("qQl"), opt(is_a(" 0123456789"))).map(drop),
        (one_of(":btT"), space0, take_till(|it: char| !it.is_ascii_alphanumeric())).map(drop),
        (one_of("aic"), take_till(|it| it == '\n')).map(drop),
        (char('s'), |input| two_parts(input, true), opt(is_a("gpiImM0123456789"))).map(drop),
        (char('y'), |input| two_parts(input, false)).map(drop),
    ));
    alt((is_a(" \t\n;").map(drop), preceded(addresses, action))).parse(input)
}

fn address(input: &str) -> Parsed<'_> {
    let pattern = (char('/'), |input| part(input, '/', true), opt(is_a("IM")));
    alt((is_a("0123456789$~+").map(drop), pattern.map(drop))).parse(input)
}

fn two_parts(input: &str, is_pattern: bool) -> Parsed<'_> {
    let (input, end) = none_of("\\\n[]").parse(input)?;
    part(part(input, end, is_pattern)?.0, end, false)
}

/// Text up to a delimiter. Seds differ on a delimiter inside brackets, so that is refused.
fn part(input: &str, end: char, is_pattern: bool) -> Parsed<'_> {
    let members = (opt(char('^')), opt(char(']')), take_until("]"), tag("]"));
    let class = verify(recognize((char('['), members)), |it: &str| !it.contains([end, '\n']));
    let plain = verify(anychar, |&it| it != end && it != '\n' && !(is_pattern && it == '['));
    let escape = (char('\\'), anychar);
    let class = verify(class, |_: &str| is_pattern);
    let pieces = many0_count(alt((escape.map(drop), plain.map(drop), class.map(drop))));
    (pieces, char(end)).map(drop).parse(input)
}
