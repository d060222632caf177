//! Tables that describe well-known programs. They are all data, and say which options take
//! values, which operands are read or written, and what runs another command.
//!
//! In a table, options are separated by blanks, and synonyms are joined by `|`. An example gives a
//! line and what it is seen to do, and a test checks every entry against its examples.

mod arguments;
mod files;
pub(crate) mod git;
mod grammar;
mod runners;
mod scanner;
mod shell;
mod text;
pub(crate) mod tools;
pub(crate) mod variables;

pub(crate) use arguments::{Arg, FLAGS_MAX, Flag, Invocation, Kind, Operand};
pub(crate) use grammar::Grammar;

pub(crate) const TABLES: [&[Program]; 6] = [
    shell::PROGRAMS,
    text::PROGRAMS,
    files::PROGRAMS,
    runners::PROGRAMS,
    git::PROGRAMS,
    tools::PROGRAMS,
];

/// One entry of a table: a program, or several that behave alike, or a subcommand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Program {
    pub(crate) names: &'static str,
    pub(crate) operands: Operands,
    pub(crate) safety: SafetyClass,
    pub(crate) syntax: Syntax,
    pub(crate) special: Special,
    /// It descends into the folders that it is given.
    pub(crate) recursive: bool,
    /// With no file operand, it works on the current directory.
    pub(crate) defaults_here: bool,
    /// The order of its operands means little, although they are no files.
    unordered: bool,
    /// Its own options may also follow its subcommand.
    options_anywhere: bool,
    /// On macOS and the BSDs, it takes every word after its first operand for a file.
    pub(crate) options_first: bool,
    /// It may run a command that its arguments spell, in a way that no table can tell.
    pub(crate) may_run: bool,
    /// Groups of leading words that mean the same, with `*` for the name of a script. Those after a
    /// `>` are special cases: a rule for the others catches them, but not the reverse.
    pub(crate) synonyms: &'static str,
    /// Another command that it is the same as, which restrictive rules and guards see too.
    pub(crate) alias: &'static str,
    /// What its names start with. A `*` in its alias stands for the rest of the name.
    pub(crate) prefix: &'static str,
    options: [&'static str; Role::COUNT],
    pub(crate) subcommands: &'static [Program],
    #[cfg(test)]
    pub(crate) examples: &'static [(&'static str, &'static str)],
}

/// What a program does with the arguments that are not options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operands {
    /// Not known. A path inside one may be read or written.
    Named,
    /// Text that names no file.
    Data,
    Read,
    Written,
    /// Deleted, or moved away.
    Removed,
    /// A pattern or a script, then files that are read.
    PatternThenRead,
    /// A mode or an owner, then files that are changed.
    ModeThenWritten,
    /// A file that is read, then one that is written.
    InputThenOutput,
    /// Files that are read, then where they go.
    Copied,
    /// Files that are removed, then where they go.
    Moved,
    /// Paths in a repository, which git keeps inside it.
    Tracked,
    /// After this many operands of its own, a command.
    Command(usize),
    /// After `--`, a command.
    CommandAfterDashes,
    /// After this many operands of its own, words that a shell joins and runs.
    Script(usize),
    /// What a shell takes: a script after `-c`, or a file, or else standard input.
    Shell,
}

/// What it takes for a command to be allowed, besides its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SafetyClass {
    /// A rule.
    Ordinary,
    /// A rule, or the mode `acceptEdits`.
    Editing,
    /// A rule, or the baseline.
    ReadOnly,
    /// Read-only with listed options, and either a listing option or at most this many operands.
    Listing(usize),
    /// Read-only with a listing option and nothing else.
    VersionOnly,
    /// Nothing: it is part of the shell's language.
    Free,
    /// Whatever the command that it runs takes.
    Transparent,
}

/// How a program reads its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Letters cluster. An option that is not listed may or may not take the next word.
    Loose,
    /// Letters cluster, long names may be cut short, and only listed options take a value.
    Getopt,
    /// Every option is a whole word, with one dash or two.
    Words,
    /// It has no options worth telling from its operands.
    Plain,
}

/// Behaviour that takes more than a table to describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Special {
    None,
    ChangesDirectory,
    ForgetsDirectory,
    Declares,
    Exports,
    ReadsVariables,
    Calculates,
    Formats,
    Tests,
    SetsOptions,
    ChangesShell,
    Exits,
    Jumps,
    Evaluates,
    Sources,
    Traps,
    Aliases,
    /// Adds words from its input to the command.
    Feeds,
    /// Runs the command in another repository, or on another machine.
    Elsewhere,
    /// Runs a package, whose name may carry a version.
    Fetches,
    /// Runs the same program again in another package, with the words that follow.
    Repeats,
    /// With no command, it gives its input to a shell.
    OpensShell,
    /// Runs each operand as a script.
    RunsEach,
    /// Changes what a later command's name means.
    Redefines,
    Dates,
    Jq,
    Ps,
    Finds,
    Sed,
    Awk,
    Dd,
    Links,
    Agent,
    Git,
    Pushes,
    PushesSubtree,
    ChecksOut,
    Switches,
    Branches,
    Configures,
    /// Leaves a branch checked out that the line does not name plainly.
    LosesBranch,
    Rebases,
    MakesRepository,
}

/// What an option means. One option may have several roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Takes no value.
    Switch,
    /// Takes a value that is only data.
    Value,
    /// Takes a value only when it is attached.
    Attached,
    /// Takes two values, of which the second counts.
    Pair,
    /// Takes a value that may contain a path.
    Names,
    Reads,
    Writes,
    /// Takes a script for a shell.
    Runs,
    /// Takes the directory to work in.
    Directory,
    /// Takes the folder that files go to.
    Target,
    /// Takes the text that stands for each input.
    Placeholder,
    /// Takes the name of a variable to set.
    Assigns,
    /// Takes the name of a branch to make.
    NewBranch,
    /// The next word starts a command.
    Starts,
    /// Stands in for the pattern, so that the first operand is a file.
    Pattern,
    /// Makes the first operand a script.
    Inline,
    InPlace,
    Recursive,
    /// Makes it only list or print.
    Lists,
    /// Takes away a read-only or transparent safety class.
    Unsafe,
}

impl Role {
    const COUNT: usize = Self::Unsafe as usize + 1;
}

/// Starts an entry for programs with these names, separated by blanks.
const fn program(names: &'static str, operands: Operands) -> Program {
    Program {
        names,
        operands,
        safety: SafetyClass::Ordinary,
        syntax: if matches!(operands, Operands::Named) { Syntax::Loose } else { Syntax::Getopt },
        special: Special::None,
        recursive: false,
        defaults_here: false,
        unordered: false,
        options_anywhere: false,
        synonyms: "",
        alias: "",
        prefix: "",
        options_first: false,
        may_run: matches!(operands, Operands::CommandAfterDashes),
        options: [""; Role::COUNT],
        subcommands: &[],
        #[cfg(test)]
        examples: &[],
    }
}

impl Program {
    const fn with(mut self, role: Role, options: &'static str) -> Self {
        self.options[role as usize] = options;
        self
    }

    const fn safety(self, safety: SafetyClass) -> Self {
        Self { safety, ..self }
    }

    const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    const fn special(self, special: Special) -> Self {
        Self { special, ..self }
    }

    const fn recursive(self) -> Self {
        Self { recursive: true, ..self }
    }

    const fn defaults_here(self) -> Self {
        Self { defaults_here: true, ..self }
    }

    const fn unordered(self) -> Self {
        Self { unordered: true, ..self }
    }

    const fn options_anywhere(self) -> Self {
        Self { options_anywhere: true, ..self }
    }

    const fn options_first(self) -> Self {
        Self { options_first: true, ..self }
    }

    const fn may_run(self) -> Self {
        Self { may_run: true, ..self }
    }

    const fn prefix(self, prefix: &'static str) -> Self {
        Self { prefix, ..self }
    }

    const fn synonyms(self, synonyms: &'static str) -> Self {
        Self { synonyms, ..self }
    }

    const fn alias(self, alias: &'static str) -> Self {
        Self { alias, ..self }
    }

    const fn subcommands(self, subcommands: &'static [Self]) -> Self {
        Self { subcommands, ..self }
    }

    #[cfg_attr(not(test), expect(unused_variables, reason = "only tests read the examples"))]
    const fn examples(self, examples: &'static [(&'static str, &'static str)]) -> Self {
        Self {
            #[cfg(test)]
            examples,
            ..self
        }
    }

    /// Whether an operand that a rule names may stand anywhere among the others.
    pub(crate) fn is_unordered(&self) -> bool {
        self.unordered || self.is_file_command()
    }

    pub(crate) fn is_read_only(&self) -> bool {
        matches!(self.safety, SafetyClass::ReadOnly | SafetyClass::Listing(_))
    }

    /// Whether the operands are files.
    pub(crate) fn is_file_command(&self) -> bool {
        use Operands::{Data, Named, Tracked};
        !self.is_runner() && !matches!(self.operands, Named | Data | Tracked)
    }

    /// Whether the operands are a command or a script.
    pub(crate) fn is_runner(&self) -> bool {
        use Operands::{Command, CommandAfterDashes, Script, Shell};
        matches!(self.operands, Command(_) | CommandAfterDashes | Script(_) | Shell)
    }
}
