//! Suggests narrow `allow` rules for calls that were asked about.

use std::collections::{BTreeMap, BTreeSet};

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use crate::analysis::{Access, Action, Exec, name_of};
use crate::judge::{Judged, Outcome, each_part, judge};
use crate::lint::allows_any_program;
use crate::path::{base_name, below};
use crate::programs::tools::is_interpreter;
use crate::programs::variables::{is_harmless, is_sensitive};
use crate::programs::{Arg, Invocation, Kind, Operands, Role, Special};
use crate::rules::escape_path;
use crate::{Call, Chain, Context, Delegation, Verdict, normalize_path};

/// Words after which an argument is likely to be a secret.
const BEFORE_SECRETS: [&str; 8] =
    ["auth", "credential", "key", "login", "pass", "pwd", "secret", "token"];

/// Programs, packages and Python modules outside the tables that run whatever they are given.
const RUN_ANY_CODE: &str = "asyncio babel-node bpython code cprofile dotenvx idlelib \
    ipdb ipython irb jiti jupyter nodemon pdb profile pry ptpython pudb runpy shx \
    timeit trace vite-node zx";

/// Subcommands with which such a program does.
const SUBCOMMANDS_RUN_ANY_CODE: [(&str, &str); 3] =
    [("coverage", "run"), ("rails", "runner"), ("rails", "r")];

/// Interpreters that give all that follows a script's name to the script.
const RUN_SCRIPTS: [&str; 11] =
    ["bash", "node", "perl", "php", "pypy", "python", "ruby", "sh", "ts-node", "tsx", "zsh"];

/// A call that lacks rules for more parts than this is unlike any other, and gets no suggestion.
const NEEDS_MAX: usize = 1024;

/// The most runners, one inside another, that a rule names.
const RUNNERS_MAX: usize = 3;

/// An `allow` rule, and how many of the calls that were asked about it covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Suggestion {
    /// The rule, ready for an `allow` list.
    pub rule: String,
    /// How many of the calls need it.
    pub calls: usize,
}

/// The narrowest `allow` rules that remove the most questions, most calls first.
///
/// A call counts when it is asked about only for want of rules, and is allowed once all the
/// suggestions are added at every level. A rule contains nothing but the names of programs,
/// subcommands, options, variables, files and hosts, so no secret value. A rule for a runner such
/// as `uv run`, or for an interpreter, also names the program, module or script that it runs. None
/// is offered that would run any code, or match a serious call.
pub fn suggest<'a>(
    chain: &Chain,
    calls: impl IntoIterator<Item = (&'a Call, &'a Context)>,
) -> Vec<Suggestion> {
    let (mut asked, mut serious) = (Vec::new(), Vec::new());
    let mut groups = BTreeMap::<String, Need>::new();
    for (call, context) in calls {
        match chain.check(call, context).verdict() {
            Verdict::Serious => serious.push((call, context)),
            Verdict::Ask if let Some(needs) = needs(chain, call, context) => {
                let own: BTreeSet<_> = needs.iter().map(|(group, _)| group.clone()).collect();
                asked.push((call, context, own));
                for (group, need) in needs {
                    groups.entry(group).and_modify(|old| old.widen(&need)).or_insert(need);
                }
            }
            _ => {}
        }
    }

    let mut rules: BTreeMap<_, _> = (groups.into_iter())
        .filter_map(|(group, need)| Some((group, need.rule()?)))
        .filter(|(_, rule)| !is_unsafe_rule(chain, rule, &serious))
        .collect();
    // `pytest tests` looks like a subcommand, and so has its own group. It counts for `pytest:*`.
    let open: BTreeSet<_> = rules.values().filter(|rule| rule.ends_with(":*)")).cloned().collect();
    for rule in rules.values_mut().filter(|rule| rule.starts_with("Bash(")) {
        let mut wider = rule.match_indices(' ').map(|(at, _)| format!("{}:*)", &rule[..at]));
        if let Some(wider) = wider.find(|wider| open.contains(wider)) {
            *rule = wider;
        }
    }
    let widen = |level: &Delegation| level.with_rules(Verdict::Allow, rules.values().cloned()).ok();
    let Some(levels) = chain.levels().iter().map(widen).collect() else { return Vec::new() };
    let widened = chain.with_levels(levels);

    let mut counts = BTreeMap::<&String, usize>::new();
    for (call, context, groups) in &asked {
        if widened.check(call, context).verdict() == Verdict::Allow {
            let own: BTreeSet<_> = groups.iter().filter_map(|group| rules.get(group)).collect();
            own.into_iter().for_each(|rule| *counts.entry(rule).or_default() += 1);
        }
    }
    let mut found: Vec<_> =
        counts.into_iter().map(|(rule, calls)| Suggestion { rule: rule.clone(), calls }).collect();
    found.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.calls));
    found
}

/// The rules that a call lacks, each with its group. Absent if no rule should supply all of it.
fn needs(chain: &Chain, call: &Call, context: &Context) -> Option<Vec<(String, Need)>> {
    let mut needs = Some(Vec::new());
    judge(chain, call, context, |judged, outcome| {
        let Some(found) = &mut needs else { return };
        let need = match (outcome, judged) {
            (Outcome::Allowed(..) | Outcome::Free, _) => return,
            _ if found.len() == NEEDS_MAX => None,
            (Outcome::Uncovered(_), Judged::Action(Action::Exec(exec))) => Need::of_command(exec),
            (Outcome::Uncovered(_), Judged::Action(Action::File(access))) => {
                Need::of_file(access, context)
            }
            (Outcome::Uncovered(_), Judged::Call(whole)) => match (whole.name, &whole.host) {
                ("PowerShell" | "Monitor" | "Workflow", _) => None,
                (name, Some(host)) => Need::just(format!("{name}(domain:{host})")),
                ("Skill", _) => Need::just(format!("Skill({})", whole.skill())),
                (name, None) => Need::just(name.to_owned()),
            },
            _ => None,
        };
        match need {
            Some(need) => found.push(need),
            None => needs = None,
        }
    });
    needs
}

/// Whether a rule does not load cleanly, lets any program run, or would by itself allow the very
/// part that makes one of these calls serious.
fn is_unsafe_rule(chain: &Chain, rule: &str, serious: &[(&Call, &Context)]) -> bool {
    let Ok(alone) = Delegation::from_lists([rule], [], []) else { return true };
    if !alone.warnings().is_empty() || allows_any_program(rule) {
        return true;
    }
    let alone = Chain::new([alone]);
    serious.iter().any(|(call, context)| {
        let (mut guarded, mut is_unsafe) = (BTreeSet::new(), false);
        each_part(chain, call, context, true, |part| {
            guarded.extend((part.verdict == Verdict::Serious).then_some(part.reason.part));
        });
        each_part(&alone, call, context, true, |part| {
            let is_guarded = || guarded.iter().any(|text| text.contains(&part.reason.part));
            is_unsafe = is_unsafe || (part.reason.rule.is_some() && is_guarded());
        });
        is_unsafe
    })
}

/// The narrowest rule that covers a group of similar commands or files.
enum Need {
    Rule(String),
    Command {
        /// The names that all of the commands start with.
        words: Vec<String>,
        /// There is nothing after those words.
        is_whole: bool,
        /// Other arguments after the group's words are safe to allow.
        may_extend: bool,
    },
    Files {
        tool: &'static str,
        folder: String,
        only: Option<String>,
    },
}

impl Need {
    fn just(rule: String) -> Option<(String, Self)> {
        (!rule.contains('*')).then(|| (rule.clone(), Self::Rule(rule)))
    }

    fn of_command(exec: &Exec<'_>) -> Option<(String, Self)> {
        let (arena, argv) = (Bump::new(), exec.plain.unwrap_or(exec.argv));
        let names =
            argv.assignments.iter().map(|arg| name_of(*arg)).filter(|name| !is_harmless(name));
        if names.clone().any(is_sensitive) {
            return None;
        }
        let (named, invocation) = innermost(&arena, argv.words, exec.invocation)?;
        let (leading, args) = argv.words.split_at(named);
        let mut words: Vec<_> = names.map(|name| format!("{name}=*")).collect();
        words.extend(leading.iter().map(|word| word.raw.to_owned()));
        let start = words.len();

        let takes_names = invocation.root.program.operands == Operands::Named;
        let mut before = "";
        for arg in args.iter().map(|arg| arg.raw) {
            let is_subcommand = takes_names
                && !before.starts_with('-')
                && !arg.starts_with('-')
                && is_name(arg, "-_:")
                && words.len() - start < 3;
            if !(is_option(arg) || is_subcommand) || may_be_secret(before, arg) {
                break;
            }
            words.push(arg.to_owned());
            before = arg;
        }

        // A group is one subcommand. After `run` or a noun like `pr`, the next word is part of it.
        let named = words[start..].iter().take_while(|word| !word.starts_with('-')).count();
        let is_nested = words.get(start).is_some_and(|word| {
            matches!(word.as_str(), "run" | "run-script" | "compose" | "stash" | "worktree")
        }) || (invocation.root.program.names.starts_with("gh") && named > 1);
        let is_listed = !invocation.root.program.names.is_empty() && takes_names;
        let wanted = invocation.subcommands.max(1 + usize::from(is_nested));
        let runs_options =
            invocation.grammar.offers(Role::Runs) || invocation.grammar.offers(Role::Starts);
        let may_extend = (named >= wanted || !is_listed) && !runs_options;
        let group = format!("Bash({})", words[..start + named.min(wanted)].join(" "));
        let is_whole = words.len() - start == args.len();
        Some((group, Self::Command { words, is_whole, may_extend }))
    }

    fn of_file(access: &Access<'_>, context: &Context) -> Option<(String, Self)> {
        let tool = if access.mode.writes { "Edit" } else { "Read" };
        let home = context.home.as_deref().map(normalize_path);
        let in_home = home.and_then(|home| below(access.path, &home));
        let path = match (below(access.path, &normalize_path(&context.worktree)), in_home) {
            _ if access.kind != Kind::Literal => return None,
            (Some(rest), _) => rest.to_owned(),
            (None, Some(rest)) => format!("~{rest}"),
            (None, None) => format!("/{}", access.path),
        };
        // The rule's grammar takes off one layer of backslashes before the pattern is read.
        let path = escape_path(&path).replace("\\\\", "\\\\\\\\");
        let (folder, name) = path.rsplit_once('/')?;
        if matches!(folder, "" | "~" | "/") {
            return Self::just(format!("{tool}({path})")).filter(|_| !name.is_empty());
        }
        let need = Self::Files { tool, folder: folder.to_owned(), only: Some(name.to_owned()) };
        Some((format!("{tool}({folder}/**)"), need))
    }

    /// Makes this cover another need of its group too.
    fn widen(&mut self, other: &Self) {
        match (self, other) {
            (
                Self::Command { words, is_whole, may_extend },
                Self::Command { words: others, is_whole: other_is_whole, may_extend: other_may },
            ) => {
                *is_whole &= *other_is_whole && words == others;
                *may_extend &= other_may;
                let shared = words.iter().zip(others).take_while(|(one, other)| one == other);
                words.truncate(shared.count());
            }
            (Self::Files { only, .. }, Self::Files { only: other, .. }) if only != other => {
                *only = None
            }
            _ => {}
        }
    }

    fn rule(self) -> Option<String> {
        match self {
            Self::Rule(rule) => Some(rule),
            Self::Command { words, is_whole: true, .. } => {
                Some(format!("Bash({})", words.join(" ")))
            }
            Self::Command { words, may_extend, .. } => {
                may_extend.then(|| format!("Bash({}:*)", words.join(" ")))
            }
            Self::Files { tool, folder, only } => {
                Some(format!("{tool}({folder}/{})", only.as_deref().unwrap_or("**")))
            }
        }
    }
}

fn is_name(word: &str, marks: &str) -> bool {
    let is_plain = |ch: char| ch.is_ascii_alphanumeric() || marks.contains(ch);
    let is_mixed = word.len() > 3 && word.contains(char::is_uppercase) && !word.contains('/');
    !word.is_empty()
        && word.len() <= if word.contains('/') { 80 } else { 24 }
        && word.chars().all(is_plain)
        && !is_mixed
}

fn is_option(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|name| is_name(name, "-") && (name.starts_with('-') || name.len() <= 3))
}

fn may_be_secret(before: &str, word: &str) -> bool {
    word.bytes().filter(u8::is_ascii_digit).count() > 1
        || BEFORE_SECRETS.iter().any(|marker| before.contains(marker))
}

/// Looks past runners to the program, module or script that does the work. Gives how many words
/// lead up to and name it, and how it reads the rest. Absent if the rest could choose other code.
fn innermost<'a>(
    arena: &'a Bump,
    words: &'a [Arg<'a>],
    mut invocation: Invocation<'a>,
) -> Option<(usize, Invocation<'a>)> {
    let mut start = 0;
    for _ in 0..=RUNNERS_MAX {
        let (program, args) = words[start..].split_first()?;
        if !is_name(program.raw, "./_-@") || program.raw.starts_with('-') {
            return None;
        }
        let name = base_name(program.without_version().text);
        if start > 0 {
            invocation = Invocation::scan(arena, name, args);
        }
        if let [script, rest @ ..] = args
            && runs_script(name, script.raw)
        {
            return Some((start + 2, Invocation::scan(arena, "", rest)));
        }
        if invocation.command.is_empty() {
            return (!runs_any_code(name, &invocation)).then_some((start + 1, invocation));
        }
        let own = args.get(..args.len().checked_sub(invocation.command.len())?)?;
        if !only_passes_on(name, own, &invocation) {
            return None;
        }
        start += 1 + own.len();
    }
    None
}

/// Whether an interpreter's first argument is a script below the current directory.
fn runs_script(name: &str, word: &str) -> bool {
    RUN_SCRIPTS.contains(&name.trim_end_matches(|ch: char| ch.is_ascii_digit() || ch == '.'))
        && is_name(word, "./_-")
        && !word.starts_with(['-', '/'])
        && !word.contains("..")
        && base_name(word).contains('.')
}

/// Whether a runner with these words of its own only finds a command in the project's environment,
/// and gives it all the later words. One that changes the user or the machine does more.
fn only_passes_on(name: &str, own: &[Arg<'_>], invocation: &Invocation<'_>) -> bool {
    if is_interpreter(name) && invocation.subcommands == 0 {
        return own.iter().all(|word| matches!(word.raw, "-m" | "-u" | "-B"));
    }
    let is_runner = match invocation.program().special {
        // npm also takes what follows the command for options of its own.
        Special::Fetches => name != "npm" || own.last().is_some_and(|word| word.raw == "--"),
        Special::None => invocation.subcommands > 0,
        _ => false,
    };
    let befores = [""].into_iter().chain(own.iter().map(|word| word.raw));
    let is_plain = |(before, word): (&str, &Arg<'_>)| {
        let is_word = !word.raw.starts_with('-') && is_name(word.raw, "./_-");
        (is_word || is_option(word.raw)) && !may_be_secret(before, word.raw)
    };
    // An option that is not listed may take the next word, and then the command starts later.
    is_runner
        && invocation.own_flags().iter().all(|flag| flag.known.is_some())
        && !invocation.roles.has(Role::Runs)
        && !invocation.roles.has(Role::Inline)
        && befores.zip(own).all(is_plain)
}

fn runs_any_code(name: &str, invocation: &Invocation<'_>) -> bool {
    use Special::{Agent, Aliases, Awk, Configures, Finds, RunsEach, Sed, Sources, Traps};
    let program = invocation.program();
    let package = name.split('.').next().unwrap_or(name);
    let first = invocation.operands.first().map_or("", |operand| operand.arg.text);
    let has_leading_option = invocation.flags.iter().any(|flag| flag.leading);
    let has_no_other_subcommand = |(own, runs): &(&str, &str)| {
        *own == package && (first == *runs || first.is_empty() || has_leading_option)
    };
    is_interpreter(name)
        || RUN_ANY_CODE.split(' ').any(|own| own.eq_ignore_ascii_case(package))
        || SUBCOMMANDS_RUN_ANY_CODE.iter().any(has_no_other_subcommand)
        || program.is_runner()
        || invocation.roles.has(Role::Runs)
        || matches!(
            program.special,
            Agent | Aliases | Awk | Configures | Finds | RunsEach | Sed | Sources | Traps
        )
}
