//! Compiles a restrictive `Bash(…)` rule into each pattern that its author may have meant.

use bumpalo::Bump;

use super::command_pattern::{CommandPattern, RequiredOption, SLOTS_MAX, Slot};
use super::restricted::Stage;
use super::term::Term;
use super::wildcard::{Wildcard, collapse, prefix_of};
use super::{RuleId, RuleSet};
use crate::analysis::{REFSPEC_OPTIONS, destination};
use crate::error::RuleError;
use crate::path::base_name;
use crate::programs::{Arg, Grammar, Invocation, Operands, Special};
use crate::syntax::{self, Command, Form, Piece, Separator, Word};
use crate::{Hint, RuleFault, braces};

/// What a page or a word processor makes of a rule, and what was typed.
const TYPOGRAPHY: [(&[char], &str); 5] = [
    (&['\u{a0}', '\u{2009}', '\u{202f}', '\u{3000}'], " "),
    (&['\u{200b}', '\u{feff}'], ""),
    (&['‘', '’'], "'"),
    (&['“', '”'], "\""),
    (&['–', '—'], "--"),
];

pub(super) fn compile(rules: &mut RuleSet, id: RuleId, specifier: &str) -> Result<(), RuleError> {
    if expands(specifier) {
        let text = prefix_of(specifier);
        rules.clauses.add(id, text.unwrap_or(specifier), text.is_some());
    }
    let mut spellings = vec![specifier.to_owned()];
    if TYPOGRAPHY.iter().any(|(marks, _)| specifier.contains(*marks)) {
        let retyped = |text: String, (marks, typed): &(&[char], &str)| text.replace(*marks, typed);
        spellings.push(TYPOGRAPHY.iter().fold(specifier.to_owned(), retyped));
    }
    if specifier.contains('{') && specifier.contains(',') {
        spellings.extend(braces::expand(specifier).unwrap_or_default());
    }
    spellings.iter().try_for_each(|spelling| compile_one(rules, id, spelling))
}

/// Whether the shell, or our reading of an inner `:*`, turns a rule's own text into other words.
/// Such a rule is also compared with commands as they are written, unless it is a path from home.
fn expands(specifier: &str) -> bool {
    let is_variable = |word: &str| word.contains(['$', '`', '~']);
    let is_home = |word: &str| matches!(word, "$HOME" | "~");
    specifier.split([' ', '/']).any(|word| is_variable(word) && !is_home(word))
        || specifier.split([' ', ':']).next().is_some_and(is_home)
        || ["<(", ">(", ":* "].iter().any(|mark| specifier.contains(mark))
        || (specifier.contains('{')
            && braces::expand(specifier).is_none_or(|words| words != [specifier]))
}

fn compile_one(rules: &mut RuleSet, id: RuleId, specifier: &str) -> Result<(), RuleError> {
    let is_prefix = specifier.ends_with(":*");
    let text = specifier.strip_suffix(":*").unwrap_or(specifier).replace(":* ", " * ");
    if let Some(target) = text.trim_start_matches(['1', '2', '&']).strip_prefix('>') {
        rules.clauses.add_redirection(id, target.trim_start_matches(['>', '|']).trim(), is_prefix);
        return Ok(());
    }

    let arena = Bump::new();
    let (script, fault) = syntax::parse(&arena, &text, 0);
    let is_list = fault.is_none()
        && script.iter().all(|item| item.then != Separator::Background && !item.negated);
    let stages = script.iter().flat_map(|pipeline| pipeline.stages.iter().enumerate());
    let commands: Option<Vec<_>> =
        stages.map(|(at, stage)| Some((at > 0, RuleCommand::of(stage)?))).collect();
    let Some(commands) = commands.filter(|commands| is_list && !commands.is_empty()) else {
        rules.clauses.add(id, &text, is_prefix);
        return Ok(());
    };

    let count = commands.len();
    for (index, (is_piped, mut source)) in commands.into_iter().enumerate() {
        if source.words.first().is_some_and(|name| name.contains(' ') && !name.contains(['/', '*']))
        {
            return Err(RuleError(RuleFault::QuotedCommand, Hint::RemoveQuotes));
        }
        let is_last = index + 1 == count;
        source.is_prefix = is_prefix && is_last;
        if is_piped && !source.is_prefix {
            source.words.push("*".to_owned());
        }
        let stage = (count > 1).then_some(Stage { index, is_piped, is_last });
        for words in with_synonyms(&source.words) {
            for pattern in (RuleCommand { words, ..source.clone() }).patterns(&arena) {
                rules.restricted.add(id, stage, pattern);
            }
        }
    }
    Ok(())
}

/// One simple command of a rule, without its quotes.
#[derive(Clone)]
struct RuleCommand {
    assignments: Vec<String>,
    words: Vec<String>,
    is_prefix: bool,
}

impl RuleCommand {
    fn of(command: &Command<'_>) -> Option<Self> {
        let Form::Simple { words, assignments } = command.form else { return None };
        // Each word makes at most one slot, with a gap before it.
        (command.redirects.is_empty() && 2 * words.len() < SLOTS_MAX).then(|| {
            let mut all: Vec<_> = words.iter().map(unquoted).collect();
            Self { words: all.split_off(assignments), assignments: all, is_prefix: false }
        })
    }

    fn patterns(&self, arena: &Bump) -> Vec<CommandPattern> {
        let assignment = |(at, text): (usize, &String)| {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let is_last = self.words.is_empty() && at + 1 == self.assignments.len();
            (name.to_owned(), Term::new(value, self.is_prefix && is_last))
        };
        let mut pattern = CommandPattern {
            assignments: self.assignments.iter().enumerate().map(assignment).collect(),
            is_open: self.is_prefix || self.words.iter().any(|word| word.contains('*')),
            texts: self.texts(),
            ..CommandPattern::default()
        };
        let Some((program, args)) = self.words.split_first() else {
            (pattern.operands, pattern.is_open) = (Some(vec![Slot::Gap]), true);
            return vec![pattern];
        };
        let (name, is_stem) =
            (&*base_name(program).to_ascii_lowercase(), self.is_prefix && args.is_empty());
        if program.starts_with('*') && !is_star(program) {
            return vec![pattern];
        }
        if !is_star(name) && !name.is_empty() {
            pattern.name = Some(Term::new(name, is_stem));
        }
        if name.len() < program.len() {
            let is_installed =
                program.starts_with('/') && program.contains("bin/") && pattern.name.is_some();
            let path = [&program[..program.len() - name.len()], name].concat();
            pattern.location = Some((Term::new(&path, is_stem), is_installed));
        }

        let args =
            arena.alloc_slice_fill_iter(args.iter().map(|word| Arg::literal(as_option(word))));
        let invocation = Invocation::scan(arena, name, args);
        let guesses = invocation
            .operands
            .iter()
            .any(|operand| operand.optional && !is_star(operand.arg.text));
        let readings = if guesses { &[false, true][..] } else { &[false] };
        readings
            .iter()
            .map(|&binds| self.with_arguments(pattern.clone(), &invocation, binds))
            .collect()
    }

    /// Adds the options and operands. Where a word may be the value of the option before it,
    /// `binds` says whether it is.
    fn with_arguments(
        &self,
        mut pattern: CommandPattern,
        invocation: &Invocation<'_>,
        binds: bool,
    ) -> CommandPattern {
        let last_word = self.words.last().map(|word| word.as_bytes().as_ptr_range().end);
        let is_stem =
            |text: &str| self.is_prefix && Some(text.as_bytes().as_ptr_range().end) == last_word;
        let term = |text: &str| Term::new(text, is_stem(text));
        for flag in invocation.flags {
            let is_bound =
                |value: &Arg<'_>| !flag.value_is_guess || (binds && !value.text.starts_with('-'));
            let value = flag.value.filter(|value| is_bound(value) && !is_star(value.text));
            pattern.options.push(RequiredOption {
                name: term(flag.name),
                value: value.map(|value| term(value.text)),
            });
        }

        // Deleting more files, or more loudly, is still deleting the one that the rule names.
        let deletes =
            invocation.program().operands == Operands::Removed && !invocation.operands.is_empty();
        pattern.is_open |= deletes;
        let mut slots = Vec::new();
        let gap = |slots: &mut Vec<Slot>, is_wanted: bool| {
            if is_wanted && !matches!(slots.last(), Some(Slot::Gap)) {
                slots.push(Slot::Gap);
            }
        };
        gap(&mut slots, self.words[0].ends_with('*'));
        for (at, operand) in invocation.operands.iter().enumerate() {
            let mut text = operand.arg.text;
            let is_refspec =
                invocation.program().special == Special::Pushes && at > invocation.subcommands;
            if is_refspec {
                for (_, name) in REFSPEC_OPTIONS.iter().filter(|(mark, _)| text.starts_with(*mark))
                {
                    pattern
                        .options
                        .push(RequiredOption { name: Term::new(name, false), value: None });
                }
                text = destination(text);
            }
            let is_unordered =
                is_refspec || (invocation.program().is_unordered() && at >= invocation.subcommands);
            gap(&mut slots, text.starts_with('*') || (is_unordered && pattern.is_open));
            let is_value = binds && operand.optional;
            if !is_star(text) && !is_value && !text.is_empty() {
                slots.push(Slot::Word(term(text)));
            }
            gap(&mut slots, text.ends_with('*'));
        }
        let ends_open = self.is_prefix || self.words.last().is_some_and(|word| word.ends_with('*'));
        let swallows_star = invocation.flags.iter().any(|flag| {
            !flag.value_is_guess && flag.value.is_some_and(|value| is_star(value.text))
        });
        gap(&mut slots, ends_open || swallows_star || deletes);
        CommandPattern { operands: Some(slots), ..pattern }
    }

    fn texts(&self) -> Vec<Wildcard> {
        let starts_wild = self.words.len() > 1 && self.words[0].starts_with('*');
        if !starts_wild && !self.words.iter().any(|word| word.contains('*') && !is_star(word)) {
            return Vec::new();
        }
        let (whole, program) = (self.words.join(" "), &self.words[0]);
        let folder =
            if program.starts_with('*') { 0 } else { program.len() - base_name(program).len() };
        let mut text = collapse(&whole[folder..]);
        let name_end = text.find([' ', '*']).unwrap_or(text.len());
        text[..name_end].make_ascii_lowercase();
        match text.strip_suffix(" *").or(self.is_prefix.then_some(&text)) {
            Some(start) => vec![Wildcard::new(start), Wildcard::new(&format!("{start} *"))],
            None => vec![Wildcard::new(&text)],
        }
    }
}

fn is_star(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte == b'*')
}

/// Letters match in any cluster, so the star of `-f*` adds nothing. `-*` is any option.
fn as_option(word: &str) -> &str {
    match word.strip_prefix('-').map(|letters| letters.trim_end_matches('*')) {
        Some("") if word.len() > 1 => "--*",
        Some(letters) if letters.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            &word[..=letters.len()]
        }
        _ => word,
    }
}

fn unquoted(word: &Word<'_>) -> String {
    let text = |piece: &Piece<'_>| match piece {
        Piece::Bare(text) | Piece::Quoted(text) => Some((*text).to_owned()),
        Piece::Variable { name: "HOME", .. } => Some("$HOME".to_owned()),
        _ => None,
    };
    let pieces: Option<String> = word.pieces.iter().map(text).collect();
    pieces.filter(|_| !word.pieces.is_empty()).unwrap_or_else(|| word.raw.to_owned())
}

/// The words of a rule, and the same with each other name for its subcommand.
fn with_synonyms(words: &[String]) -> Vec<Vec<String>> {
    let mut all = vec![words.to_vec()];
    let Some(program) = words.first() else { return all };
    let name = base_name(program).to_ascii_lowercase();
    if let Some(subcommand) = name.strip_prefix("git-").filter(|rest| !rest.is_empty()) {
        all.push([&["git".to_owned(), subcommand.to_owned()], &words[1..]].concat());
    }
    let groups = Grammar::of(&name).program.synonyms;
    for group in groups.split(", ").filter(|group| !group.is_empty()) {
        let (same, narrower) = group.split_once(" > ").unwrap_or((group, ""));
        for known in all.clone() {
            // The longest spelling that fits is the one meant: `run test` is not the script `run`.
            let fits = same
                .split('|')
                .filter_map(|spelling| Some((spelling, script_in(spelling, &known[1..])?)));
            let Some((own, script)) = fits.max_by_key(|(own, _)| own.split(' ').count()) else {
                continue;
            };
            let rest = &known[1 + own.split(' ').count()..];
            for other in same.split('|').chain(narrower.split_terminator('|')) {
                let spelled = other.split(' ').map(|word| if word == "*" { script } else { word });
                let words = [program.as_str()]
                    .into_iter()
                    .chain(spelled)
                    .chain(rest.iter().map(String::as_str));
                let words: Vec<_> = words.map(str::to_owned).collect();
                if !all.contains(&words) {
                    all.push(words);
                }
            }
        }
    }
    all
}

/// If words start with a spelling, the one that stands for its `*`, or else nothing at all.
fn script_in<'a>(spelling: &str, words: &'a [String]) -> Option<&'a str> {
    let (mut script, mut words) = ("", words.iter());
    for expected in spelling.split(' ') {
        match (expected, words.next()?.as_str()) {
            ("*", word) if word != "run" && !word.starts_with(['-', '*']) => script = word,
            (_, word) if word == expected && word != "*" => {}
            _ => return None,
        }
    }
    Some(script)
}
