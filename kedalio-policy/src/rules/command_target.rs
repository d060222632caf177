//! A command that is being matched against restrictive rules, with its cached look-up keys.

use std::cell::OnceCell;

use bumpalo::Bump;

use super::index::{Key, KeyFilter, atoms, drop_repeats, push_key};
use super::term::{PathBase, is_plain_byte};
use super::wildcard::collapse;
use crate::analysis::{Exec, NUMBER};
use crate::glob::has_glob;
use crate::path::{Places, base_name, below, is_normal, join};
use crate::programs::{Arg, Kind, Operands, Role};
use crate::syntax::HOLE;

/// A command that is being matched, and what has been worked out about it so far.
pub(crate) struct CommandTarget<'a> {
    pub(super) exec: &'a Exec<'a>,
    pub(super) base: PathBase<'a>,
    /// The key of its program.
    pub(super) program: Key,
    first_atoms: OnceCell<&'a [Key]>,
    all_atoms: OnceCell<&'a [Key]>,
    text: OnceCell<String>,
    text_without_data: OnceCell<String>,
}

impl<'a> CommandTarget<'a> {
    pub(crate) fn new(arena: &'a Bump, places: &'a Places<'a>, exec: &'a Exec<'a>) -> Self {
        let are_files = exec.invocation.program().is_file_command();
        let base = PathBase { arena, places, directories: exec.directories, are_files };
        Self {
            exec,
            base,
            program: atoms(exec.name).next().unwrap_or_default(),
            first_atoms: OnceCell::new(),
            all_atoms: OnceCell::new(),
            text: OnceCell::new(),
            text_without_data: OnceCell::new(),
        }
    }

    pub(crate) fn may_be_among(&self, programs: &KeyFilter) -> bool {
        programs.may_have(self.program)
    }

    pub(super) fn args(&self) -> &'a [Arg<'a>] {
        self.exec.argv.words.get(1..).unwrap_or_default()
    }

    /// The atoms of its options and operands. Unless `all` are needed, it has only those that a
    /// word of one atom could match.
    #[inline]
    pub(super) fn atoms(&self, all: bool) -> &'a [Key] {
        if all { &self.all_atoms } else { &self.first_atoms }.get_or_init(|| self.find_atoms(all))
    }

    fn find_atoms(&self, all: bool) -> &'a [Key] {
        let invocation = &self.exec.invocation;
        let mut keys = bumpalo::collections::Vec::with_capacity_in(16, self.base.arena);
        keys.push(Key::default());
        let mut add = |word: &str, all: bool| {
            if all {
                atoms(word).for_each(|key| push_key(&mut keys, key))
            } else {
                atoms(word).next().into_iter().for_each(|key| keys.push(key))
            }
        };
        for flag in invocation.flags {
            match flag.known {
                Some(known) => known.names.iter().for_each(|name| add(name, all)),
                None => add(flag.name, all),
            }
        }
        // A path may start with other names than the first that it has in the worktree.
        let worktree = self.base.places.worktree;
        let has_moved = self.base.has_moved();
        let is_above = has_moved
            && self.base.directories.iter().any(|dir| below(worktree, dir.text).is_some());
        let mut names_directory = has_moved;
        for operand in invocation.operands {
            let text = operand.arg.text;
            let is_irregular = !is_normal(text) && (text.starts_with('/') || text.contains("/.."));
            match below(text, worktree) {
                _ if all || is_above || is_irregular || text.starts_with("..") => add(text, true),
                rest => add(rest.unwrap_or(text), false),
            }
            operand.alias.into_iter().for_each(|alias| add(alias, all));
            names_directory |= all && text.ends_with(['.', '/']);
        }
        for directory in self.base.directories.iter().filter(|_| names_directory) {
            let text = if all { Some(directory.text) } else { below(directory.text, worktree) };
            add(text.unwrap_or(""), all);
        }
        drop_repeats(&mut keys);
        keys.into_bump_slice()
    }

    pub(super) fn is_partly_unknown(&self) -> bool {
        self.args().iter().any(|arg| arg.kind != Kind::Literal)
    }

    /// Whether text known only at run time could become an option, or a plain word such as `push`.
    pub(super) fn may_hide_word(&self) -> bool {
        let may_be_plain = |arg: &Arg<'_>| {
            let known = arg.text.split(HOLE).next().unwrap_or_default();
            let (folder, name) = known.split_at(known.len() - base_name(known).len());
            let is_top = |dir: &Arg<'_>| {
                join(self.base.arena, dir.text, folder) == self.base.places.worktree
            };
            let has_class = name.contains('[') && !name.contains(NUMBER.text);
            (has_class || name.bytes().all(|byte| is_plain_byte(byte) || b"*?".contains(&byte)))
                && (folder.trim_matches(['.', '/']).is_empty()
                    || has_glob(folder)
                    || self.base.directories.iter().any(is_top))
        };
        let operands = self.exec.invocation.operands.iter().map(|operand| &operand.arg);
        let mut unknown = operands.filter(|arg| arg.kind != Kind::Literal);
        self.may_hide_option() || unknown.any(|arg| arg.kind == Kind::Words || may_be_plain(arg))
    }

    /// Every word, for a rule that starts with a wildcard.
    pub(super) fn text(&self) -> &str {
        self.text.get_or_init(|| {
            let words = self.exec.argv.assignments.iter().chain(self.exec.argv.words);
            collapse(&words.flat_map(|word| [word.text, " "]).collect::<String>())
        })
    }

    /// The command, with no way for a rule's words to be found inside a message or a pattern.
    pub(super) fn text_without_data(&self) -> &str {
        self.text_without_data.get_or_init(|| {
            let invocation = &self.exec.invocation;
            let all_data =
                matches!(invocation.program().operands, Operands::Data | Operands::PatternThenRead);
            let mut values = invocation.values(Role::Value).peekable();
            let mut text = self.exec.name.to_owned();
            for arg in self.args() {
                let is_value = values.next_if(|value| std::ptr::eq(value.raw, arg.raw)).is_some();
                let word = collapse(arg.text);
                text.push(' ');
                let is_data = is_value || all_data;
                text.push_str(&if is_data { word.replace(' ', "\u{a0}") } else { word });
            }
            text
        })
    }

    pub(super) fn may_hide_option(&self) -> bool {
        let invocation = &self.exec.invocation;
        invocation.may_hide_words() || invocation.command.iter().any(Arg::may_be_option)
    }
}
