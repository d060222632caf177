//! Reports the files that a push changes, as writes to which only restrictions apply.

use super::{AccessMode, Origin, Walker};
use crate::programs::{Arg, Kind};
use crate::pushed_files::EVERYTHING;

impl<'a> Walker<'a, '_> {
    pub(super) fn pushed_files(&mut self, lines: &'a str) {
        self.scope.covered = true;
        for line in lines.split('\n') {
            if !self.fits(0) {
                return;
            }
            // A tree that was made by hand can hold such names, and programs differ on them.
            let mut names = line.strip_suffix('/').unwrap_or(line).split('/');
            let is_odd = line != EVERYTHING && names.any(|name| matches!(name, "" | "." | ".."));
            let kind = if is_odd { Kind::Unknown } else { Kind::Literal };
            let text = self.arena.alloc_str(&format!("{}/{line}", self.places.worktree));
            let mode = AccessMode::WRITE.from(Origin::Push).tree(line.ends_with('/'));
            self.touch(Arg { text, raw: line, kind }, mode);
        }
    }
}
