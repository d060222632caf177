//! Expands shell words into arguments: variables, substitutions, braces, `~` and splitting.

use bumpalo::collections::{String, Vec};

use super::{ANY_WORDS, NUMBER, Scope, UNKNOWN, Walker};
use crate::bytes::has_any;
use crate::glob::has_glob;
use crate::programs::variables::is_number;
use crate::programs::{Arg, Kind};
use crate::syntax::{HOLE, Parameter, Piece, Script, Word, assigned_name, has_hole};
use crate::{SUBJECT_BYTES_MAX, Uncertainty, braces};

/// What the shell puts in place of `<(…)`.
pub(super) const PIPE_PATH: &str = "/dev/fd/63";

/// How many bytes of a command's growth a word counts for, beyond its text.
const BYTES_PER_WORD: usize = 16;

/// A piece of a word, with its expansion done.
#[derive(Clone, Copy)]
struct Segment<'a> {
    text: &'a str,
    kind: Kind,
    quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Quoted,
    /// Written outside quotes, so its braces and globs are live.
    Bare,
    /// The result of an expansion outside quotes, so it is split and its globs are live.
    Split,
}

impl<'a> Segment<'a> {
    fn written(text: &'a str, quoting: Quoting) -> Self {
        let kind = if has_hole(text) { Kind::Unknown } else { Kind::Literal };
        Self { text, kind, quoting }
    }

    fn expanded(value: Arg<'a>, quoted: bool) -> Self {
        let quoting = if quoted { Quoting::Quoted } else { Quoting::Split };
        Self { text: value.text, kind: value.kind, quoting }
    }

    fn field_kind(&self) -> Kind {
        match (self.kind, self.quoting) {
            (kind, Quoting::Quoted) => kind,
            (Kind::Unknown, _) => Kind::Words,
            (Kind::Literal, _) if has_any(self.text, b"*?[") => Kind::Glob,
            (kind, _) => kind,
        }
    }
}

/// One argument. A lone `[` is no glob after all.
fn field<'a>(text: &'a str, raw: &'a str, kind: Kind) -> Arg<'a> {
    let kind = if kind == Kind::Glob && !has_glob(text) { Kind::Literal } else { kind };
    Arg { text, raw, kind }
}

impl<'a> Walker<'a, '_> {
    /// Appends the arguments that a word becomes.
    #[inline(always)]
    pub(super) fn expand(&mut self, word: &Word<'a>, args: &mut Vec<'a, Arg<'a>>) {
        match word.pieces {
            [] => args.push(Arg::literal(word.raw)),
            [Piece::Quoted(text)] if !has_hole(text) => {
                args.push(Arg { text, raw: word.raw, kind: Kind::Literal });
            }
            _ => self.expand_pieces(word, args),
        }
    }

    #[inline(never)]
    fn expand_pieces(&mut self, word: &Word<'a>, args: &mut Vec<'a, Arg<'a>>) {
        let segments = self.segments(word);
        if args.len() > 1 && !self.fits(2 * size_of_val(args.as_slice())) {
            return;
        }
        let bare = || segments.iter().filter(|segment| segment.quoting == Quoting::Bare);
        let has_braces = bare().any(|bare| has_any(bare.text, b"{"))
            && bare().any(|bare| bare.text.contains(',') || bare.text.contains(".."));
        if !has_braces {
            let segments = self.expand_assigned_tilde(word.raw, segments);
            self.fields(word.raw, segments, args);
        } else if self.expand_braces(word, segments, args).is_none() {
            args.push(self.many_words(word.raw));
        }
    }

    fn many_words(&self, raw: &'a str) -> Arg<'a> {
        let range = raw.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let counts = range
            .is_some_and(|range| range.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
        Arg { raw, ..if counts { NUMBER } else { ANY_WORDS } }
    }

    #[cold]
    fn expand_braces(
        &mut self,
        word: &Word<'a>,
        segments: &[Segment<'a>],
        args: &mut Vec<'a, Arg<'a>>,
    ) -> Option<()> {
        // Braces expand first, so `$a{b,c}` and `{$,}a` name variables that are not written.
        let makes_name = |pair: &[Piece<'_>]| matches!(pair, [Piece::Variable { quoted: false, .. }, Piece::Bare(text)] if text.starts_with('{'));
        let is_dollar = |piece: &Piece<'_>| matches!(piece, Piece::Bare("$"));
        if word.pieces.windows(2).any(makes_name) || word.pieces.iter().any(is_dollar) {
            self.unknown(Uncertainty::ExpansionInBraces);
            return None;
        }
        // Whatever is not bare stands in the template as its number between two holes.
        let stand_in = |(index, segment): (usize, &Segment<'_>)| match segment.quoting {
            Quoting::Bare if segment.kind == Kind::Literal => segment.text.to_owned(),
            _ => format!("{HOLE}{index}{HOLE}"),
        };
        let template: std::string::String = segments.iter().enumerate().map(stand_in).collect();
        self.fuel?;
        let Some(words) = braces::expand(&template) else {
            self.spend(braces::GROWTH_BYTES_MAX);
            return None;
        };
        let bytes: usize = segments.iter().map(|segment| segment.text.len()).sum();
        self.spend(words.len() * (bytes + size_of_val(segments))).then_some(())?;
        self.grow(words.len() * (bytes + BYTES_PER_WORD)).then_some(())?;
        for expanded in words {
            let parts = self.arena.alloc_str(&expanded).split(HOLE).enumerate();
            let mut own = self.list(segments.len());
            for (position, part) in parts.filter(|(_, part)| !part.is_empty()) {
                own.push(match position % 2 {
                    0 => Segment::written(part, Quoting::Bare),
                    _ => *segments.get(part.parse::<usize>().ok()?)?,
                });
            }
            self.fields(word.raw, own.into_bump_slice(), args);
        }
        Some(())
    }

    /// Splits segments into arguments.
    fn fields(&mut self, raw: &'a str, segments: &'a [Segment<'a>], args: &mut Vec<'a, Arg<'a>>) {
        let segments = self.expand_tilde(segments);
        if let [only @ Segment { quoting: Quoting::Quoted | Quoting::Bare, text, .. }] = segments {
            return args.push(field(text, raw, only.field_kind()));
        }
        let has_own_separators = self.state.variables.get("IFS").is_some();
        let bytes = segments.iter().map(|segment| segment.text.len()).sum();
        let (mut text, mut kind) = (String::with_capacity_in(bytes, self.arena), None);
        let mut finish = |text: &mut String<'a>, kind: &mut Option<Kind>| {
            let Some(kind) = kind.take() else { return };
            let text = std::mem::replace(text, String::new_in(self.arena)).into_bump_str();
            args.push(field(text, raw, kind));
        };
        for segment in segments {
            let own_kind = Some(segment.field_kind());
            if segment.quoting != Quoting::Split {
                text.push_str(segment.text);
                kind = kind.max(own_kind);
            } else if has_own_separators {
                text.push(HOLE);
                kind = Some(Kind::Words);
            } else {
                for (position, field) in segment.text.split([' ', '\t', '\n']).enumerate() {
                    if position > 0 {
                        finish(&mut text, &mut kind);
                    }
                    text.push_str(field);
                    kind = kind.max(own_kind.filter(|_| !field.is_empty()));
                }
            }
        }
        finish(&mut text, &mut kind);
    }

    /// The one value of a word that is neither split nor globbed, such as a here-document.
    pub(super) fn value(&mut self, word: &Word<'a>) -> Arg<'a> {
        let segments = self.segments(word);
        let segments = self.expand_tilde(segments);
        self.joined(word.raw, segments)
    }

    /// `NAME=value`, expanded.
    #[cold]
    pub(super) fn assignment(&mut self, word: &Word<'a>) -> Arg<'a> {
        let segments = self.segments(word);
        let segments = self.expand_assigned_tilde(word.raw, segments);
        self.joined(word.raw, segments)
    }

    /// Bash expands the `~` of `NAME=~/a` in an argument too.
    fn expand_assigned_tilde(
        &mut self,
        raw: &str,
        segments: &'a [Segment<'a>],
    ) -> &'a [Segment<'a>] {
        let [first, rest @ ..] = segments else { return segments };
        let equals = assigned_name(raw).and_then(|_| first.text.find('='));
        let split = equals.map(|at| first.text.split_at(at + 1));
        let Some((name, value)) = split.filter(|(_, value)| value.starts_with('~')) else {
            return segments;
        };
        let value = self.expand_tilde(self.chained(&[Segment { text: value, ..*first }], rest));
        self.chained(&[Segment { text: name, ..*first }], value)
    }

    fn joined(&self, raw: &'a str, segments: &[Segment<'a>]) -> Arg<'a> {
        let kind = segments.iter().map(|segment| segment.kind).max().unwrap_or(Kind::Literal);
        let text = match segments {
            [only] => only.text,
            _ => {
                let bytes = segments.iter().map(|segment| segment.text.len()).sum();
                let mut text = String::with_capacity_in(bytes, self.arena);
                segments.iter().for_each(|segment| text.push_str(segment.text));
                text.into_bump_str()
            }
        };
        Arg { text, raw, kind: kind.min(Kind::Unknown) }
    }

    fn expand_tilde(&mut self, segments: &'a [Segment<'a>]) -> &'a [Segment<'a>] {
        let [first, rest @ ..] = segments else { return segments };
        let Some(text) = first.text.strip_prefix('~').filter(|_| first.quoting == Quoting::Bare)
        else {
            return segments;
        };
        let (user, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        let home = match user {
            _ if path.is_empty() && !rest.is_empty() => return segments,
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            _ => UNKNOWN,
        };
        self.chained(&[Segment::expanded(home, true), Segment { text: path, ..*first }], rest)
    }

    /// Does each expansion of a word, and walks the commands in it.
    fn segments(&mut self, word: &Word<'a>) -> &'a [Segment<'a>] {
        if word.pieces.is_empty() {
            return self.arena.alloc([Segment::written(word.raw, Quoting::Bare)]);
        }
        if !self.fits(size_of_val(word.pieces)) {
            return &[Segment { text: UNKNOWN.text, kind: Kind::Words, quoting: Quoting::Quoted }];
        }
        let mut segments = self.list(word.pieces.len());
        segments.extend(word.pieces.iter().map(|piece| self.segment(piece)));
        segments.into_bump_slice()
    }

    fn segment(&mut self, piece: &Piece<'a>) -> Segment<'a> {
        match *piece {
            Piece::Bare(text) => Segment::written(text, Quoting::Bare),
            Piece::Quoted(text) => Segment::written(text, Quoting::Quoted),
            Piece::Variable { name: "@", quoted } => Segment::expanded(ANY_WORDS, quoted),
            Piece::Variable { name, quoted } => {
                let value = self.variable(name);
                self.inserted(value, quoted)
            }
            Piece::Parameter { parameter, quoted } => {
                Segment::expanded(self.parameter(parameter), quoted)
            }
            Piece::Substitution { script, quoted } => {
                let value = self.substitution(script);
                self.inserted(value, quoted)
            }
            Piece::Process(script) => {
                self.substitution(script);
                Segment::written(PIPE_PATH, Quoting::Quoted)
            }
            Piece::Arithmetic(pieces) => {
                self.arithmetic(pieces);
                Segment::expanded(NUMBER, true)
            }
            Piece::Array(words) => {
                for word in words {
                    let element = self.value(word).text;
                    if let Some((index, _)) =
                        element.strip_prefix('[').and_then(|rest| rest.rsplit_once(']'))
                    {
                        self.calculate(index);
                    }
                }
                Segment::expanded(UNKNOWN, true)
            }
        }
    }

    /// A value in its word, unless the command has grown too much already.
    fn inserted(&mut self, value: Arg<'a>, quoted: bool) -> Segment<'a> {
        // Outside quotes, every other byte may start a word.
        let bytes = value.text.len() * if quoted { 1 } else { BYTES_PER_WORD / 2 };
        Segment::expanded(if self.grow(bytes) { value } else { UNKNOWN }, quoted)
    }

    /// Notes that expansion adds to a command. It may add as much as the longest line has.
    fn grow(&mut self, bytes: usize) -> bool {
        let total = self.scope.expanded_bytes as usize + bytes;
        match u32::try_from(total) {
            Ok(grown) if total <= SUBJECT_BYTES_MAX => self.scope.expanded_bytes = grown,
            _ => self.give_up(),
        }
        total <= SUBJECT_BYTES_MAX
    }

    /// Walks `$(…)`, and gives what it prints.
    fn substitution(&mut self, script: Script<'a>) -> Arg<'a> {
        let scope = Scope { pipeline: None, is_captured: true, ..self.scope.shared() };
        let failed = self.deeper(scope, |walker| walker.subshell(|walker| walker.script(script)));
        self.merge_in(failed);
        match self.output.take().filter(|_| script.len() == 1) {
            Some(output) => Arg { text: output.text.trim_end_matches('\n'), ..output },
            None => UNKNOWN,
        }
    }

    #[cold]
    pub(super) fn arithmetic(&mut self, pieces: &'a [Piece<'a>]) {
        let mut expression = String::new_in(self.arena);
        for piece in pieces {
            let text = self.segment(piece).text;
            let is_safe = match piece {
                Piece::Variable { name, .. } => self.is_safe_in_arithmetic(name),
                Piece::Parameter { parameter, .. } => {
                    let default = parameter.operation.raw.trim_start_matches([':', '-']);
                    default.parse::<u64>().is_ok() && self.is_safe_in_arithmetic(parameter.name)
                }
                _ => false,
            };
            expression.push_str(if is_safe || text == NUMBER.text { "0" } else { text });
        }
        self.calculate(expression.into_bump_str());
    }

    #[cold]
    fn parameter(&mut self, &Parameter { sigil, name, operation }: &Parameter<'a>) -> Arg<'a> {
        self.check_for_host_token(name);
        let raw = operation.raw;
        let is_list = name == "@" || raw.starts_with("[@]") || (sigil == Some('!') && raw == "@");
        let whole_array = raw.strip_prefix("[@]").or(raw.strip_prefix("[*]"));
        let operator = whole_array.unwrap_or(raw);
        let is_slice =
            operator.starts_with(':') && !operator[1..].starts_with(['-', '=', '+', '?']);
        let is_indirect = sigil == Some('!') && whole_array.is_none();

        if raw.ends_with("@P") || (is_indirect && self.state.variables.get(name).is_some()) {
            self.unknown(Uncertainty::CommandInExpansion);
        }
        let scope = self.scope;
        self.deeper(scope, |walker| {
            if operator.starts_with('[') || is_slice {
                walker.arithmetic(operation.pieces);
            } else {
                walker.segments(&operation);
            }
            walker.state
        });
        if operator.starts_with('=') || operator.starts_with(":=") {
            self.set(name, UNKNOWN);
        }
        let is_count = sigil == Some('#') || (is_number(name) && raw.ends_with(']') && !is_list);
        match (is_count, is_list) {
            (true, _) => NUMBER,
            (_, true) => ANY_WORDS,
            _ => UNKNOWN,
        }
    }
}
