//! Parses `sed` scripts, to tell those that only edit text from those that open files or run code.

use nom::branch::alt;
use nom::bytes::complete::{is_a, tag, take_till, take_until};
use nom::character::complete::{anychar, char, none_of, one_of, space0};
use nom::combinator::{all_consuming, opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser as _};

use super::NUMBER;
use super::operands::split_pattern;
use crate::programs::{Arg, Flag, Invocation, Kind, Role, SafetyClass};

type Recognized<'a> = IResult<&'a str, (), ()>;

#[inline(never)]
pub(super) fn safety(invocation: &Invocation<'_>) -> SafetyClass {
    let operand = split_pattern(invocation).0.iter().map(|operand| operand.arg);
    // BSD's `-l` takes no value, and its options end at the first operand, which is then the script.
    let hides_script = |flag: &Flag<'_>| {
        flag.is("f")
            || flag.name == "l"
            || (flag.is("e") && !flag.leading && !invocation.operands[0].arg.text.is_empty())
    };
    let is_plain = operand.chain(invocation.values(Role::Pattern)).all(only_prints)
        && !(invocation.may_hide_words() || invocation.flags.iter().any(hides_script));
    match (is_plain, invocation.roles.has(Role::InPlace)) {
        (true, true) => SafetyClass::Editing,
        (true, false) if !invocation.roles.has(Role::Unsafe) => SafetyClass::ReadOnly,
        _ => SafetyClass::Ordinary,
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

fn command(input: &str) -> Recognized<'_> {
    let addresses = (opt(address), opt((space0, char(','), space0, address)), opt(is_a(" !")));
    let action = alt((
        one_of("{}=dDgGhHnNpPxz").map(drop),
        (one_of("qQl"), opt(is_a(" 0123456789"))).map(drop),
        (one_of(":btT"), space0, take_till(|ch: char| !ch.is_ascii_alphanumeric())).map(drop),
        (one_of("aic"), take_till(|ch| ch == '\n')).map(drop),
        (char('s'), |input| two_parts(input, true), opt(is_a("gpiImM0123456789"))).map(drop),
        (char('y'), |input| two_parts(input, false)).map(drop),
    ));
    alt((is_a(" \t\n;").map(drop), preceded(addresses, action))).parse(input)
}

fn address(input: &str) -> Recognized<'_> {
    let pattern = (char('/'), |input| part(input, '/', true), opt(is_a("IM")));
    alt((is_a("0123456789$~+").map(drop), pattern.map(drop))).parse(input)
}

fn two_parts(input: &str, is_pattern: bool) -> Recognized<'_> {
    let (input, end) = none_of("\\\n[]").parse(input)?;
    part(part(input, end, is_pattern)?.0, end, false)
}

/// Text up to a delimiter. Seds differ on a delimiter inside brackets, so that is refused.
fn part(input: &str, end: char, is_pattern: bool) -> Recognized<'_> {
    let members = (opt(char('^')), opt(char(']')), take_until("]"), tag("]"));
    let class = verify(recognize((char('['), members)), |class: &str| !class.contains([end, '\n']));
    let plain = verify(anychar, |&ch| ch != end && ch != '\n' && !(is_pattern && ch == '['));
    let escape = (char('\\'), anychar);
    let class = verify(class, |_: &str| is_pattern);
    let pieces = many0_count(alt((escape.map(drop), plain.map(drop), class.map(drop))));
    (pieces, char(end)).map(drop).parse(input)
}
