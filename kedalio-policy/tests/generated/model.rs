//! Compares the indexed matcher with a slow, obvious one that tries every rule in turn.
//!
//! It knows no program, so its commands are made of words that are in none of the tables.

use kedalio_policy::{Call, Verdict};
use proptest::prop_assert_eq;
use serde_json::json;

use crate::dice::{Dice, check};
use crate::{Rules, chain, context};

const PROGRAMS: &[&str] = &["ax", "axe", "bo", "bo-x"];
const WORDS: &[&str] = &["a", "ab", "b", "a:b", "a-b", "a.b", "B", "c"];
const OPTIONS: &[&str] = &["--p", "--q", "--pq"];
const NAMES: &[&str] = &["a", "b", "ab", "a.rs", "b.rs", "B.md", ".a", "a.b.rs"];
const NAME_PATTERNS: &[&str] = &["*", "*.rs", "a*", "?", "*b*", "a.*"];
const LABELS: &[&str] = &["a", "b", "ab"];
const WORKTREE: &[&str] = &["home", "dev", "app"];

type Words = Vec<&'static str>;

#[derive(Clone, Debug)]
enum Rule {
    /// A `*` among the words stands alone. Only a prefix has options.
    Command {
        words: Words,
        options: Words,
        is_prefix: bool,
    },
    Path {
        edits: bool,
        start: &'static str,
        names: Words,
    },
    Domain {
        labels: Words,
        has_subdomains: bool,
    },
    Mcp {
        server: &'static str,
        tool: Option<&'static str>,
    },
}

#[derive(Clone, Debug)]
enum Part {
    Command(Words),
    File { edits: bool, names: Words },
    Fetch(Words),
    Mcp(&'static str, &'static str),
}

impl Rule {
    fn command(dice: &mut Dice) -> Self {
        let (mut words, is_prefix) = (vec![dice.pick(PROGRAMS)], dice.one_in(2));
        let has_stars = !is_prefix && dice.one_in(2);
        words.extend(
            dice.some(
                0,
                3,
                |dice| if has_stars && dice.one_in(3) { "*" } else { dice.pick(WORDS) },
            ),
        );
        let options = dice.some(0, usize::from(is_prefix), |dice| dice.pick(OPTIONS));
        Self::Command { words, options, is_prefix }
    }

    fn path(dice: &mut Dice) -> Self {
        let name = |dice: &mut Dice| {
            let names = dice.pick(&[NAMES, NAMES, NAME_PATTERNS]);
            dice.pick(names)
        };
        let mut names = dice.some(1, 3, name);
        if dice.one_in(3) {
            names.insert(1 + dice.roll(names.len()), "**");
        }
        let start = dice.pick(&["", "", "/", "~/", "//"]);
        Self::Path { edits: dice.one_in(2), start, names }
    }

    fn domain(dice: &mut Dice) -> Self {
        let labels = dice.some(1, 3, |dice| dice.pick(LABELS));
        Self::Domain { labels, has_subdomains: dice.one_in(2) }
    }

    fn mcp(dice: &mut Dice) -> Self {
        let tool = dice.pick(&[None, Some("*"), Some("a"), Some("a*"), Some("ab")]);
        Self::Mcp { server: dice.pick(LABELS), tool }
    }

    fn text(&self) -> String {
        match self {
            Self::Command { words, options, is_prefix } => {
                let ending = if *is_prefix { ":*" } else { "" };
                format!("Bash({}{ending})", [&words[..], options].concat().join(" "))
            }
            Self::Path { edits, start, names } => {
                format!("{}({start}{})", if *edits { "Edit" } else { "Read" }, names.join("/"))
            }
            Self::Domain { labels, has_subdomains } => {
                let start = if *has_subdomains { "*." } else { "" };
                format!("WebFetch(domain:{start}{}.test)", labels.join("."))
            }
            Self::Mcp { server, tool: None } => format!("mcp__{server}"),
            Self::Mcp { server, tool: Some(tool) } => format!("mcp__{server}__{tool}"),
        }
    }

    /// Something that this matches, or nearly does.
    fn nearby(&self, dice: &mut Dice) -> Part {
        let vary = |dice: &mut Dice, own: &[&'static str], others: &[&'static str]| -> Words {
            let mut varied = Vec::new();
            for &word in own {
                if word.contains(['*', '?']) || dice.one_in(8) {
                    varied.extend(dice.some(0, 2, |dice| dice.pick(others)))
                } else {
                    varied.push(word)
                }
            }
            if varied.is_empty() || dice.one_in(3) {
                varied.push(dice.pick(others));
            }
            varied
        };
        match self {
            Self::Command { words, options, .. } => {
                let mut own = vec![if dice.one_in(8) { dice.pick(PROGRAMS) } else { words[0] }];
                if words.len() > 1 || dice.one_in(2) {
                    own.extend(vary(dice, &words[1..], WORDS));
                }
                for option in [options.clone(), dice.some(0, 1, |dice| dice.pick(OPTIONS))].concat()
                {
                    own.insert(own.len() - dice.roll(own.len()), option);
                }
                Part::Command(own)
            }
            Self::Path { start, names, .. } => {
                let start = if dice.one_in(6) { dice.pick(&["", "~/", "//"]) } else { start };
                let above = dice.some(0, 1, |dice| dice.pick(NAMES));
                let names = [anchor(start), &above, &vary(dice, names, NAMES)].concat();
                Part::File { edits: dice.one_in(2), names }
            }
            Self::Domain { labels, .. } => {
                let above = dice.some(0, 2, |dice| dice.pick(LABELS));
                Part::Fetch([above, vary(dice, labels, LABELS)].concat())
            }
            Self::Mcp { server, .. } => Part::Mcp(server, dice.pick(LABELS)),
        }
    }

    fn matches(&self, list: Verdict, part: &Part) -> bool {
        let restricts = list != Verdict::Allow;
        match (self, part) {
            (Self::Command { words, options, is_prefix }, Part::Command(command)) if restricts => {
                restricts_command(words, options, *is_prefix, command)
            }
            (Self::Command { words, options, is_prefix }, Part::Command(command)) => {
                let (text, rule) = (command.join(" "), [&words[..], options].concat().join(" "));
                let prefix = rule.strip_suffix(" *").filter(|start| !start.contains('*'));
                match prefix.or(is_prefix.then_some(&rule)) {
                    Some(prefix) => text == prefix || text.starts_with(&format!("{prefix} ")),
                    None => glob(&rule, &text),
                }
            }
            (Self::Path { edits: own, start, names }, Part::File { edits, names: path }) => {
                let governs = match list {
                    Verdict::Allow => *own || !edits,
                    Verdict::Deny => !own || *edits,
                    _ => own == edits,
                };
                let may_be_absolute = restricts && *start == "/" && !names[0].contains(['*', '?']);
                let is_bare = restricts && start.is_empty() && names == &["*"];
                governs
                    && (is_bare
                        || covers_path(start, names, restricts, path)
                        || (may_be_absolute && covers_path("//", names, restricts, path)))
            }
            (Self::Domain { labels, has_subdomains }, Part::Fetch(host)) => {
                host.ends_with(labels) && (host.len() > labels.len()) == *has_subdomains
            }
            (Self::Mcp { server, tool }, Part::Mcp(own_server, own_tool)) => {
                server == own_server && tool.is_none_or(|tool| glob(tool, own_tool))
            }
            _ => false,
        }
    }
}

fn restricts_command(words: &[&str], options: &[&str], is_prefix: bool, command: &[&str]) -> bool {
    let is_option = |word: &&str| word.starts_with('-');
    let is_open = is_prefix || words.contains(&"*");
    // An exact rule sees past global options, and no others.
    let global = command[1..].iter().take_while(|word| words.len() > 1 && is_option(word)).count();
    if !is_open && command[1 + global..].iter().any(is_option) {
        return false;
    }
    let mut pattern: Vec<String> = words.iter().map(|&word| word.into()).collect();
    let mut endings = vec![pattern.clone()];
    if is_prefix && options.is_empty() {
        let last = pattern.pop().expect("a rule names a program");
        let ending = |mark| [&pattern[..], &[format!("{last}{mark}*")]].concat();
        endings.extend([':', '.'].map(ending));
    }
    if is_prefix {
        endings.iter_mut().for_each(|pattern| pattern.push("*".into()));
    }
    let fits = |operands: &Vec<&str>| endings.iter().any(|ending| sequence(ending, "*", operands));
    options.iter().all(|option| command.contains(option)) && readings(command).iter().any(fits)
}

/// The program and its operands, for each way in which options could take the word after them.
fn readings<'a>(command: &[&'a str]) -> Vec<Vec<&'a str>> {
    match command {
        [] => vec![Vec::new()],
        [option, value, rest @ ..] if option.starts_with('-') && !value.starts_with('-') => {
            [readings(&command[1..]), readings(rest)].concat()
        }
        [option, rest @ ..] if option.starts_with('-') => readings(rest),
        [word, rest @ ..] => {
            readings(rest).iter().map(|later| [&[*word], &later[..]].concat()).collect()
        }
    }
}

fn anchor(start: &str) -> &'static [&'static str] {
    match start {
        "//" => &[],
        "~/" => &WORKTREE[..2],
        _ => WORKTREE,
    }
}

fn covers_path(start: &str, names: &[&str], restricts: bool, path: &[&str]) -> bool {
    let floats = start.is_empty() && (names.len() == 1 || (restricts && names[1..] == ["**"]));
    let above: &[&str] = if floats { &["**"] } else { &[] };
    let lower = |names: &[&str]| names.iter().map(|name| name.to_lowercase()).collect::<Vec<_>>();
    sequence(&lower(&[anchor(start), above, names, &["**"]].concat()), "**", &lower(path))
}

/// Whether each word matches its pattern, where `gap` stands for any words or none.
fn sequence(patterns: &[String], gap: &str, words: &[impl AsRef<str>]) -> bool {
    match (patterns, words) {
        ([], _) => words.is_empty(),
        ([first, rest @ ..], _) if first == gap => {
            (0..=words.len()).any(|taken| sequence(rest, gap, &words[taken..]))
        }
        ([first, rest @ ..], [word, others @ ..]) => {
            glob(first, word.as_ref()) && sequence(rest, gap, others)
        }
        (_, []) => false,
    }
}

fn glob(pattern: &str, text: &str) -> bool {
    match pattern.split_at_checked(1) {
        None => text.is_empty(),
        Some(("*", rest)) => (0..=text.len()).any(|taken| glob(rest, &text[taken..])),
        Some(("?", rest)) => !text.is_empty() && glob(rest, &text[1..]),
        Some((first, rest)) => text.strip_prefix(first).is_some_and(|text| glob(rest, text)),
    }
}

fn verdict(level: &[(Verdict, Rule)], part: &Part) -> Verdict {
    let is_baseline =
        matches!(part, Part::File { edits: false, names } if names.starts_with(WORKTREE));
    let matching = level.iter().filter(|(list, rule)| rule.matches(*list, part));
    let unmatched = if is_baseline { Verdict::Allow } else { Verdict::Ask };
    matching.map(|(list, _)| *list).max().unwrap_or(unmatched)
}

/// One call with these parts. Only a command line has more than one.
fn call(dice: &mut Dice, parts: &[Part]) -> Call {
    let path = |names: &Words| format!("/{}", names.join("/"));
    match parts {
        [Part::File { edits, names }] => {
            Call::new(if *edits { "Write" } else { "Read" }, json!({"file_path": path(names)}))
        }
        [Part::Fetch(host)] => {
            Call::new("WebFetch", json!({"url": format!("https://{}.test/a", host.join("."))}))
        }
        [Part::Mcp(server, tool)] => Call::new(format!("mcp__{server}__{tool}"), json!({})),
        _ => Call::bash(parts.iter().fold(":".to_owned(), |line, part| {
            let command = match part {
                Part::Command(words) => words.join(" "),
                Part::File { edits: true, names } => format!(": > {}", path(names)),
                Part::File { names, .. } => format!(": < {}", path(names)),
                _ => unreachable!("no command does this"),
            };
            let forms = ["%; @", "% && @", "( % ) | @", "if %; then @; fi", ": \"$(%)\"\n@"];
            dice.pick(&forms).replace('@', &command).replace('%', &line)
        })),
    }
}

#[test]
fn the_indexed_matcher_agrees_with_the_model() {
    let tally = check(1000, |dice, tally| {
        // Levels draw on one pool, as a child's rules mostly repeat its parent's.
        // Path rules also see the words of a command, which the model leaves out.
        let own: fn(&mut Dice) -> Rule = dice.pick(&[Rule::command, Rule::path]);
        let kinds = [own, own, own, own, Rule::domain, Rule::mcp];
        let pool = dice.some(1, 24, |dice| dice.pick(&kinds)(dice));
        let level = |dice: &mut Dice| -> Vec<_> {
            let list = |dice: &mut Dice| Verdict::ALL[dice.roll(16).saturating_sub(12)];
            pool.iter().map(|rule| (list(dice), rule.clone())).collect()
        };
        let levels = dice.some(1, 3, level);
        let written = |level: &Vec<(Verdict, Rule)>| -> Rules {
            level.iter().map(|(list, rule)| (*list, rule.text())).collect()
        };
        let rules: Vec<_> = levels.iter().map(written).collect();
        let (chain, context) = (chain(&rules), context());
        for _ in 0..10 {
            let mut parts = dice.some(1, 2, |dice| dice.pick(&pool).nearby(dice));
            if parts.iter().any(|part| matches!(part, Part::Fetch(_) | Part::Mcp(..))) {
                parts.truncate(1);
            }
            let each =
                levels.iter().flat_map(|level| parts.iter().map(|part| verdict(level, part)));
            let (expected, call) = (each.max().expect("there is a part"), call(dice, &parts));
            let decision = chain.check(&call, &context);
            prop_assert_eq!(decision.verdict(), expected, "{:?} {:?}", decision.parts(), rules);
            tally.add(expected.as_str());
        }
        Ok(())
    });
    tally.has_plenty_of(&Verdict::ALL.map(Verdict::as_str));
}
