//! Finds the files that a command's options and operands name, by the tables of programs.

use super::{ANY_WORDS, AccessMode, Argv, Exec, Hazard, Origin, Walker, sed};
use crate::Uncertainty;
use crate::bytes::{has_any, has_pair};
use crate::glob::has_glob;
use crate::path::{base_name, below, join, names};
use crate::programs::{Arg, Invocation, Kind, Operand, Operands, Role, Special};
use crate::syntax::HOLE;

/// The most links made by one line that are followed.
const LINKS_MAX: usize = 16;

pub(super) const HERE: Arg<'static> = Arg::literal(".");

impl<'a> Walker<'a, '_> {
    /// Enters the directories that options name. For a git command whose global options change
    /// nothing that matters, it gives the command without them.
    #[inline(never)]
    pub(super) fn enter_directories(
        &mut self,
        argv: Argv<'a>,
        invocation: &Invocation<'a>,
    ) -> Option<Argv<'a>> {
        let is_git = invocation.root.program.special == Special::Git;
        for directory in invocation.values(Role::Directory) {
            let origin = if is_git { Origin::Operand } else { Origin::Incidental };
            self.touch_for(directory, AccessMode::READ.from(origin), Some(argv));
            self.enter(directory);
        }
        if !is_git || !invocation.flags.first()?.global {
            return None;
        }
        let mut args = &argv.words[1..];
        loop {
            args = match args {
                [option, _, rest @ ..] if option.text == "-C" => rest,
                [option, rest @ ..] if matches!(option.text, "--no-pager" | "-P") => rest,
                [option, ..] if option.text.starts_with('-') => return None,
                _ => break,
            };
        }
        if invocation.roles.has(Role::Directory) && !self.is_in_worktree() {
            return None;
        }
        Some(Argv { words: self.chained(&argv.words[..1], args), outer: None, ..argv })
    }

    pub(super) fn option_effects(&mut self, invocation: &Invocation<'a>) {
        let program = invocation.program();
        // The baseline must not reach outside the worktree through an option.
        let is_file_command = program.is_file_command() || program.is_read_only();
        let origin = if is_file_command { Origin::Operand } else { Origin::Incidental };
        for flag in invocation.own_flags() {
            let Some(value) = flag.value.filter(|_| !flag.value_is_guess) else { continue };
            if flag.has(Role::Reads) {
                self.touch(value, AccessMode::READ.from(origin));
            } else if flag.has(Role::Writes) && value.text != "-" {
                self.touch(value, AccessMode::WRITE.from(origin));
            } else if flag.has(Role::Runs) && invocation.command.is_empty() {
                self.run_script(value);
            } else if flag.has(Role::Runs) {
                self.run_script(value.part(self.concat(&[value.text, " $@"])));
            } else if program.is_read_only() && flag.is("glob") && value.text.starts_with('!') {
                // It names what is left out.
            } else if flag.known.is_none() || flag.has(Role::Names) {
                let mode = if is_file_command { AccessMode::NAME_READ } else { AccessMode::NAME };
                self.mention_as(value, mode);
            }
        }
        if invocation.may_shift && program.is_file_command() {
            self.touch(ANY_WORDS, AccessMode::READ);
        }
    }

    pub(super) fn operand_effects(&mut self, exec: &Exec<'a>) {
        let (invocation, program) = (&exec.invocation, exec.invocation.program());
        let operands = invocation.own_operands();
        let tree = program.recursive || invocation.roles.has(Role::Recursive);
        let (read, write) = (AccessMode::READ.tree(tree), AccessMode::WRITE.tree(tree));
        let edit = AccessMode { reads: true, ..write };
        match program.operands {
            Operands::Data if program.special == Special::Dd => self.dd(operands),
            Operands::Data => {}
            Operands::Read if program.special == Special::Sources => {
                self.touch_all(&operands[..operands.len().min(1)], read);
            }
            Operands::Read => self.files_or_here(invocation, operands, read),
            Operands::Written => self.touch_all(operands, write),
            Operands::Removed => {
                self.touch_all(operands, write);
                if tree {
                    operands.iter().for_each(|operand| self.check_wide_delete(operand.arg));
                }
            }
            Operands::PatternThenRead => {
                let (patterns, files) = split_pattern(invocation);
                self.scripts(invocation, patterns);
                let mode = if invocation.roles.has(Role::InPlace) { edit } else { read };
                self.files_or_here(invocation, files, mode);
            }
            Operands::ModeThenWritten => self.touch_all(split_pattern(invocation).1, write),
            Operands::InputThenOutput => {
                let (input, output) = operands.split_at(operands.len().min(1));
                let splits = input.iter().any(|operand| operand.arg.kind != Kind::Literal);
                self.touch_all(input, AccessMode { writes: splits, ..read });
                self.touch_all(output, write);
            }
            Operands::Copied if invocation.roles.has(Role::InPlace) => {
                self.touch_all(operands, write)
            }
            Operands::Copied => self.transfer(invocation, read),
            Operands::Moved => self.transfer(invocation, edit),
            Operands::Tracked => operands
                .iter()
                .for_each(|operand| self.tracked(operand.arg, program.is_read_only())),
            _ => self.named(invocation),
        }
    }

    fn named(&mut self, invocation: &Invocation<'a>) {
        let is_read_only = invocation.program().is_read_only();
        let mode = if is_read_only { AccessMode::NAME_READ } else { AccessMode::NAME };
        let mode = mode.tree(invocation.program().recursive);
        // The first word after a program with subcommands is one, listed or not.
        let seeks_subcommand = invocation.subcommands == 0 && invocation.root.has_subcommands();
        // Git takes what follows `--` for paths.
        let paths_start = invocation.before_dashes.filter(|_| is_read_only).unwrap_or(usize::MAX);
        for (at, operand) in invocation.own_operands().iter().enumerate() {
            let is_subcommand = || {
                at == 0
                    && seeks_subcommand
                    && !operand.optional
                    && !operand.arg.text.contains(['/', '.'])
            };
            if at + invocation.subcommands >= paths_start {
                self.tracked(operand.arg, false);
            } else if !is_subcommand() {
                self.mention_as(operand.arg, mode);
            }
        }
    }

    /// A path or a revision that is given to git. `git diff` also compares files outside it.
    fn tracked(&mut self, arg: Arg<'a>, may_leave: bool) {
        if !may_leave && !self.interest.covered_reads {
            return;
        }
        let has_dots = || has_pair(arg.text, |first, second| (first == b'.') & (second == b'.'));
        let leaves =
            || arg.text.starts_with('/') || has_dots() && names(arg.text).any(|name| name == "..");
        let is_pathspec = arg.kind == Kind::Literal && has_glob(arg.text);
        let arg = if is_pathspec { Arg { kind: Kind::Glob, ..arg } } else { arg };
        if may_leave && (leaves() || !self.context.links.is_empty() || !self.is_in_worktree()) {
            self.touch(arg, AccessMode::READ);
        } else if !arg.has_holes() {
            self.touch(arg, AccessMode::READ.from(Origin::Incidental));
        }
        if arg.has_holes() || has_any(arg.text, b":") {
            self.mention_as(arg, AccessMode::NAME_READ);
        }
    }

    pub(super) fn is_in_worktree(&self) -> bool {
        let is_inside = |dir: &Arg<'_>| !dir.has_holes() && self.places.in_worktree(dir.text);
        self.state.directories.iter().all(is_inside)
    }

    fn touch_all(&mut self, operands: &[Operand<'a>], mode: AccessMode) {
        operands.iter().for_each(|operand| self.touch(operand.arg, mode));
    }

    fn files_or_here(
        &mut self,
        invocation: &Invocation<'a>,
        files: &[Operand<'a>],
        mode: AccessMode,
    ) {
        if files.is_empty() && (mode.tree || invocation.program().defaults_here) {
            self.touch(HERE, mode);
        }
        // Git's pathspec for what is left out.
        let is_git = invocation.root.program.special == Special::Git;
        let is_read = |file: &&Operand<'_>| !(is_git && file.arg.text.starts_with(":!"));
        files.iter().filter(is_read).for_each(|file| self.touch(file.arg, mode));
    }

    /// The scripts of `sed` and `awk` are data, unless they can open files themselves.
    fn scripts(&mut self, invocation: &Invocation<'a>, patterns: &[Operand<'a>]) {
        let scripts =
            patterns.iter().map(|pattern| pattern.arg).chain(invocation.values(Role::Pattern));
        for script in scripts {
            let opens_files = match invocation.program().special {
                Special::Sed => !sed::only_prints(script),
                Special::Awk => {
                    ["getline", "system", ">", "|"].iter().any(|sign| script.text.contains(sign))
                }
                _ => false,
            };
            if opens_files {
                self.mention(script);
            } else if matches!(invocation.program().special, Special::Awk | Special::Jq) {
                // These can read the environment.
                self.search_for_host_token(script.text);
            }
        }
    }

    #[cold]
    fn dd(&mut self, operands: &[Operand<'a>]) {
        for Operand { arg, .. } in operands {
            match arg.text.split_once('=') {
                Some(("if", file)) => self.touch(self.at_home(arg.part(file)), AccessMode::READ),
                Some(("of", file)) => self.touch(self.at_home(arg.part(file)), AccessMode::WRITE),
                _ if arg.may_be_option() => self.touch(*arg, AccessMode::WRITE),
                _ => {}
            }
        }
    }

    /// Copies, moves or links files to a file or into a folder.
    #[cold]
    fn transfer(&mut self, invocation: &Invocation<'a>, mode: AccessMode) {
        let operands = invocation.own_operands();
        let (sources, target) = match (invocation.values(Role::Target).last(), operands) {
            (Some(target), _) => (operands, target),
            (None, [only]) if only.arg.kind == Kind::Literal => (operands, HERE),
            (None, [only]) => (operands, only.arg),
            (None, [sources @ .., last]) => (sources, last.arg),
            (None, []) => return,
        };
        self.touch_all(sources, mode);
        self.touch(target, AccessMode::WRITE);
        for source in sources.iter().map(|source| source.arg) {
            if !self.spend(target.text.len()) {
                return;
            }
            let text =
                self.concat(&[target.text, "/", base_name(source.text.trim_end_matches('/'))]);
            let inside = Arg { text, raw: target.raw, kind: source.kind.max(target.kind) };
            if !inside.has_holes() {
                self.touch(inside, AccessMode::WRITE.from(Origin::Incidental).tree(mode.tree));
            }
            if invocation.program().special == Special::Links {
                let is_folder = target == HERE || target.text.ends_with('/');
                let link = if is_folder { inside } else { target };
                self.record_link(link, source, invocation.has_flag("s"));
            }
        }
    }

    fn record_link(&mut self, link: Arg<'a>, source: Arg<'a>, is_symbolic: bool) {
        for link in self.locations(link) {
            let folder = if is_symbolic {
                join(self.arena, link.text, "..")
            } else {
                self.current_directory().text
            };
            if self.links.len() == LINKS_MAX {
                return self.unknown(Uncertainty::TooManyLinks);
            }
            let pair = (link.text, join(self.arena, folder, source.text));
            if !self.links.contains(&pair) {
                self.links.push(pair);
            }
        }
    }

    /// Looks for a deletion of the whole worktree, or of `"$X"/*`, which is `/*` when `X` is empty.
    #[cold]
    fn check_wide_delete(&mut self, target: Arg<'a>) {
        let folder = target.text.trim_end_matches('*');
        let empties =
            folder.len() < target.text.len() && (folder.is_empty() || folder.ends_with('/'));
        let folder = Arg { text: if empties { folder } else { target.text }, ..target };
        let may_be_root = folder.text.starts_with(HOLE)
            && folder.text.ends_with('/')
            && folder.text.trim_matches([HOLE, '/']).is_empty();
        let (worktree, home) = (self.places.worktree, self.places.home);
        let has_worktree_or_home = |path: &Arg<'_>| {
            [Some(worktree), home].iter().flatten().any(|own| below(own, path.text).is_some())
        };
        if may_be_root
            || (!target.text.is_empty() && self.locations(folder).iter().any(has_worktree_or_home))
        {
            self.hazard(Hazard::WideDelete);
        }
    }
}

/// The pattern, script or mode if it is the first operand, and the files after it.
pub(super) fn split_pattern<'a>(
    invocation: &Invocation<'a>,
) -> (&'a [Operand<'a>], &'a [Operand<'a>]) {
    let operands = match invocation.own_operands() {
        // The `''` of BSD's `sed -i ''`.
        [empty, rest @ ..] if empty.arg.text.is_empty() && invocation.roles.has(Role::InPlace) => {
            rest
        }
        operands => operands,
    };
    match operands {
        _ if invocation.roles.has(Role::Pattern) => (&[], operands),
        // A pattern that expands to several words names files too.
        [first, ..] if first.arg.kind == Kind::Words => (&operands[..1], operands),
        [first, ..] if first.arg.kind == Kind::Glob && first.arg.text.contains('/') => {
            (&operands[..1], operands)
        }
        _ => operands.split_at(operands.len().min(1)),
    }
}
