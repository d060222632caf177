//! A program's options and subcommands, indexed from its table entry on first use.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::Role::{
    Assigns, Directory, Names, NewBranch, Pair, Placeholder, Reads, Runs, Target, Value, Writes,
};
use super::{Operands, Program, Role, Syntax, TABLES, program};

static BY_NAME: LazyLock<FxHashMap<&'static str, LazyGrammar>> =
    LazyLock::new(|| entries(TABLES.into_iter().flatten()));

static UNKNOWN_PROGRAM: Program =
    program("", Operands::Named).may_run().with(Role::Value, "--message");
static UNKNOWN: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&UNKNOWN_PROGRAM, &[]));

type LazyGrammar = (&'static Program, OnceLock<Box<Grammar>>);

fn entries(
    programs: impl IntoIterator<Item = &'static Program>,
) -> FxHashMap<&'static str, LazyGrammar> {
    let named = |program: &'static Program| {
        program.names.split_ascii_whitespace().map(move |name| (name, (program, OnceLock::new())))
    };
    programs.into_iter().flat_map(named).collect()
}

/// A program's options and subcommands, ready to be looked up.
#[derive(Debug)]
pub(crate) struct Grammar {
    pub(crate) program: &'static Program,
    /// The program or one of its subcommands is the same as another command.
    pub(crate) has_aliases: bool,
    options: Vec<KnownOption>,
    /// For each ASCII letter, its place in `options`, or a place past the end.
    letters: [u8; 128],
    long_names: FxHashMap<&'static str, usize>,
    subcommands: FxHashMap<&'static str, LazyGrammar>,
    /// What a subcommand that is not listed is read with.
    other_subcommand: OnceLock<Box<Grammar>>,
    roles: Roles,
}

/// An option that a table lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownOption {
    /// Its spellings, without their dashes.
    pub(crate) names: Vec<&'static str>,
    pub(crate) roles: Roles,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roles(u32);

impl Roles {
    const TAKE_VALUE: Self = Self::of(&[
        Value,
        Pair,
        Names,
        Reads,
        Writes,
        Runs,
        Directory,
        Target,
        Placeholder,
        Assigns,
        NewBranch,
    ]);

    pub(super) const fn of(mut roles: &[Role]) -> Self {
        let mut bits = 0;
        while let [role, rest @ ..] = roles {
            bits |= 1 << *role as u32;
            roles = rest;
        }
        Self(bits)
    }

    pub(crate) fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u32) != 0
    }

    pub(super) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) fn takes_value(self) -> bool {
        self.0 & Self::TAKE_VALUE.0 != 0 && !self.has(Role::Attached)
    }
}

impl Grammar {
    /// The grammar of a program, by its base name. An unknown one gets a loose grammar.
    pub(crate) fn of(name: &str) -> &'static Self {
        // `python3.12` is `python3`.
        let unversioned = || {
            let (start, _) =
                name.ends_with(|ch: char| ch.is_ascii_digit()).then(|| name.split_once('.'))??;
            BY_NAME.get(start).filter(|(program, _)| {
                !program.alias.is_empty() && start.ends_with(|ch: char| ch.is_ascii_digit())
            })
        };
        let of_git = || name.starts_with("git-").then(|| BY_NAME.get("git-*"))?;
        match BY_NAME.get(name).or_else(unversioned).or_else(of_git) {
            Some((program, grammar)) => grammar.get_or_init(|| Box::new(Self::new(program, &[]))),
            None => &UNKNOWN,
        }
    }

    pub(super) fn unknown() -> &'static Self {
        &UNKNOWN
    }

    fn new(program: &'static Program, inherited: &[KnownOption]) -> Self {
        let mut options = inherited.to_vec();
        for (role, list) in program.options.iter().enumerate() {
            for group in list.split_ascii_whitespace() {
                let names: Vec<_> =
                    group.split('|').map(|name| name.trim_start_matches('-')).collect();
                let shared = options.iter().position(|known| known.names.contains(&names[0]));
                let place = shared.unwrap_or_else(|| {
                    options.push(KnownOption::default());
                    options.len() - 1
                });
                options[place].roles.add(Roles(1 << role));
                for name in names {
                    if !options[place].names.contains(&name) {
                        options[place].names.push(name);
                    }
                }
            }
        }

        let (mut letters, mut long_names, mut roles) =
            ([u8::MAX; 128], FxHashMap::default(), Roles(0));
        for (place, known) in options.iter().enumerate() {
            roles.add(known.roles);
            for name in &known.names {
                match (name.as_bytes(), u8::try_from(place)) {
                    (&[letter], Ok(place)) => letters[usize::from(letter)] = place,
                    _ => drop(long_names.insert(*name, place)),
                }
            }
        }
        let (subcommands, other_subcommand) = (entries(program.subcommands), OnceLock::new());
        let has_aliases =
            [program].into_iter().chain(program.subcommands).any(|entry| !entry.alias.is_empty());
        Self {
            program,
            has_aliases,
            options,
            letters,
            long_names,
            subcommands,
            other_subcommand,
            roles,
        }
    }

    pub(crate) fn has_subcommands(&self) -> bool {
        !self.subcommands.is_empty()
    }

    pub(crate) fn subcommand(&'static self, name: &str) -> Option<&'static Self> {
        let (program, grammar) = self.subcommands.get(name)?;
        Some(grammar.get_or_init(|| Box::new(Self::new(program, self.inherited()))))
    }

    pub(super) fn other_subcommand(&'static self) -> &'static Self {
        self.other_subcommand
            .get_or_init(|| Box::new(Self::new(&UNKNOWN_PROGRAM, self.inherited())))
    }

    fn inherited(&self) -> &[KnownOption] {
        if self.program.options_anywhere { &self.options } else { &[] }
    }

    /// Whether any option has this role.
    pub(crate) fn offers(&self, role: Role) -> bool {
        self.roles.has(role)
    }

    pub(super) fn letter(&self, letter: u8) -> Option<&KnownOption> {
        self.options.get(usize::from(*self.letters.get(usize::from(letter))?))
    }

    /// The option with exactly this name.
    pub(super) fn word(&self, name: &str) -> Option<&KnownOption> {
        match name.as_bytes() {
            &[letter] => self.letter(letter),
            _ => self.long_names.get(name).map(|&place| &self.options[place]),
        }
    }

    /// The option that `--name` spells or, where the program lets it, is short for.
    pub(crate) fn long(&self, name: &str) -> Option<&KnownOption> {
        // An option that is not listed may begin like one that is. Taking it for one that merely
        // swallows a word would hide that word, so such options count only when spelled out.
        let is_meant = |known: &&KnownOption| {
            (known.roles != Roles::of(&[Role::Value]))
                && known.names.iter().any(|long| long.len() > 1 && long.starts_with(name))
        };
        let exact = self.long_names.get(name).map(|&place| &self.options[place]);
        if exact.is_some() || self.program.syntax != Syntax::Getopt || name.is_empty() {
            return exact;
        }
        self.options.iter().rev().filter(is_meant).max_by_key(|known| known.roles.has(Role::Unsafe))
    }
}
