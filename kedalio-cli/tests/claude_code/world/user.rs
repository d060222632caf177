//! Who runs the program. Root's sandbox is not an ordinary user's, so both are tried.

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::process::geteuid;

use super::World;

const NOBODY: u32 = 65_534;

impl World {
    /// A world of this user's, and if that is root, one of an ordinary user's too.
    pub(crate) fn of_each_user() -> impl Iterator<Item = Self> {
        let users = [None].into_iter().chain(geteuid().is_root().then_some(Some(NOBODY)));
        users.filter_map(|user| {
            let mut world = Self::new()?;
            world.user = user;
            Some(world)
        })
    }

    /// Gives the world to its user, with programs that they can reach wherever the checkout is.
    pub(super) fn hand_over(&mut self) {
        let Some(user) = self.user else { return };
        let mut chown = Command::new("chown");
        chown.args(["-hR", &format!("{user}:{user}")]).arg(self.root.path());
        assert!(chown.status().unwrap().success());
        for program in [&mut self.program, &mut self.engine] {
            let near = self.root.path().join(program.file_name().unwrap());
            link_or_copy(&program.canonicalize().unwrap(), &near);
            *program = near;
        }
    }
}

fn link_or_copy(from: &Path, to: &Path) {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)).unwrap();
}
