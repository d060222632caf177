//! Parses the shell's compound commands: subshells, `if`, `case`, loops and `[[ … ]]`.

use nom::Parser as _;
use nom::branch::alt;
use nom::combinator::{opt, verify};
use nom::sequence::{delimited, preceded, terminated};

use super::redirect::at_redirect;
use super::scan::{at_word, between, blanks, is_name, keyword, peek_keyword, symbol};
use super::{Command, Form, Parsed, Parser, Pipeline, Script, Separator, SyntaxError, Word, fail};

impl<'a> Parser<'a> {
    /// The command that starts with `opener`, with its redirections.
    #[cold]
    pub(super) fn compound(&self, opener: &str, start: &'a str) -> Parsed<'a, Command<'a>> {
        let input = &start[opener.len()..];
        let (mut end, form) = match opener {
            "(" => match self.double_parentheses(start) {
                Some(arithmetic) => {
                    arithmetic.map(|(rest, pieces)| (rest, Form::Arithmetic(pieces)))?
                }
                None => terminated(self.body(), symbol(")")).map(Form::Subshell).parse(input)?,
            },
            "{" => terminated(self.body(), keyword("}")).map(Form::Group).parse(input)?,
            "[[" => self.test(input)?,
            "if" => self.branches(input)?,
            "case" => self.case(input)?,
            "while" | "until" => (self.body(), |input| self.loop_body(input))
                .map(|(condition, body)| Form::Loop { condition, body })
                .parse(input)?,
            "function" => {
                let (rest, name) =
                    terminated(self.next_word(), opt((symbol("("), symbol(")")))).parse(input)?;
                self.function(name.raw, rest)?
            }
            _ => self.for_loop(blanks(input), opener == "select")?,
        };
        let mut redirects = self.list(0);
        while at_redirect(blanks(end)) {
            let (rest, redirect) = self.redirect(blanks(end))?;
            redirects.push(redirect);
            end = rest;
        }
        let redirects = redirects.into_bump_slice();
        Ok((blanks(end), Command { text: between(start, end), form, redirects }))
    }

    fn body(&self) -> impl nom::Parser<&'a str, Output = Script<'a>, Error = SyntaxError> {
        verify(|input| self.script(input), |script: &[Pipeline<'a>]| !script.is_empty())
    }

    fn next_word(&self) -> impl nom::Parser<&'a str, Output = Word<'a>, Error = SyntaxError> {
        |input| self.word(blanks(input))
    }

    fn loop_body(&self, input: &'a str) -> Parsed<'a, Script<'a>> {
        let (input, ()) = self.line_breaks(input)?;
        let (open, close) = if peek_keyword(input) == "{" { ("{", "}") } else { ("do", "done") };
        delimited(keyword(open), self.body(), keyword(close)).parse(input)
    }

    fn branches(&self, mut input: &'a str) -> Parsed<'a, Form<'a>> {
        let mut branches = self.list(2);
        loop {
            let (rest, branch) =
                (self.body(), preceded(keyword("then"), self.body())).parse(input)?;
            branches.push(branch);
            let (rest, next) =
                alt((keyword("elif"), keyword("else"), keyword("fi"))).parse(rest)?;
            input = rest;
            if next == "else" {
                let (rest, body) = terminated(self.body(), keyword("fi")).parse(input)?;
                branches.push((&[], body));
                input = rest;
            }
            if next != "elif" {
                return Ok((input, Form::If(branches.into_bump_slice())));
            }
        }
    }

    fn for_loop(&self, input: &'a str, is_menu: bool) -> Parsed<'a, Form<'a>> {
        if let Some(counter) = self.double_parentheses(input) {
            let (rest, pieces) = counter?;
            let form = Form::Arithmetic(pieces);
            let stages =
                self.arena.alloc([Command { text: between(input, rest), form, redirects: &[] }]);
            let condition =
                self.arena.alloc([Pipeline { stages, negated: false, then: Separator::Sequence }]);
            let (rest, body) =
                preceded(opt(symbol(";")), |input| self.loop_body(input)).parse(rest)?;
            return Ok((rest, Form::Loop { condition, body }));
        }
        let (input, name) = verify(self.next_word(), |word| is_name(word.raw)).parse(input)?;
        let (input, ()) = self.line_breaks(input)?;
        let (input, values) =
            opt(preceded(keyword("in"), |input| self.words(input))).parse(input)?;
        let (rest, body) =
            preceded(opt(symbol(";")), |input| self.loop_body(input)).parse(input)?;
        if is_menu && values.is_some_and(|words| words.iter().any(|word| !word.pieces.is_empty())) {
            // A menu's values are not followed, so they must not hide a command.
            return fail();
        }
        Ok((rest, Form::For { name: name.raw, values: values.filter(|_| !is_menu), body }))
    }

    fn words(&self, mut input: &'a str) -> Parsed<'a, &'a [Word<'a>]> {
        let mut words = self.list(4);
        while at_word(blanks(input)) {
            let (rest, word) = self.word(blanks(input))?;
            words.push(word);
            input = rest;
        }
        Ok((input, words.into_bump_slice()))
    }

    fn case(&self, input: &'a str) -> Parsed<'a, Form<'a>> {
        let breaks = |input| self.line_breaks(input);
        let (mut input, subject) =
            terminated(self.next_word(), (breaks, keyword("in"))).parse(input)?;
        let (mut words, mut arms) = (self.list(4), self.list(2));
        words.push(subject);
        loop {
            (input, ()) = breaks(input)?;
            if let Ok((rest, _)) = keyword("esac").parse(input) {
                let (words, arms) = (words.into_bump_slice(), arms.into_bump_slice());
                return Ok((rest, Form::Case { words, arms }));
            }
            (input, _) = opt(symbol("(")).parse(input)?;
            loop {
                let (rest, (pattern, next)) =
                    (self.next_word(), alt((symbol("|"), symbol(")")))).parse(input)?;
                words.push(pattern);
                input = rest;
                if next == ")" {
                    break;
                }
            }
            let (rest, arm) = self.script(input)?;
            arms.push(arm);
            input = match alt((symbol(";;&"), symbol(";;"), symbol(";&"))).parse(rest) {
                Ok((rest, _)) => rest,
                Err(_) if peek_keyword(rest) == "esac" => rest,
                Err(_) => return fail(),
            };
        }
    }

    /// The inside of `[[ … ]]`. Its operators run nothing, so only its words are kept.
    fn test(&self, mut input: &'a str) -> Parsed<'a, Form<'a>> {
        let (mut words, mut depth) = (self.list(4), 0_usize);
        loop {
            // Whether `#` starts a comment here depends on the regular expression around it.
            if input.trim_start_matches([' ', '\t']).starts_with('#') {
                return fail();
            }
            input = blanks(input);
            if depth == 0 && peek_keyword(input) == "]]" {
                return Ok((&input[2..], Form::Test(words.into_bump_slice())));
            }
            if at_word(input) {
                let (rest, word) = self.word(input)?;
                words.push(word);
                input = rest;
                continue;
            }
            match input.as_bytes() {
                [b'(', ..] => depth += 1,
                [b')', ..] if depth > 0 => depth -= 1,
                [b'&' | b'|' | b'<' | b'>', ..] => {}
                [b'\n', ..] if self.pending.borrow().is_empty() => {}
                _ => return fail(),
            }
            input = &input[1..];
        }
    }
}
