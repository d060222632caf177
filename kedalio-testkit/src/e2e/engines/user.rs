//! Runs the fixture as an unprivileged user, whose sandbox differs from root's.

use std::process::Command;

use super::EngineFixture;
use crate::e2e::CommandOutcome;
use crate::e2e::private_network::is_real_root;
use crate::e2e::process::{NOBODY, link_or_copy};

impl EngineFixture {
    /// A fixture for the current user and, if that is root, one for an unprivileged user too.
    pub fn of_each_user() -> impl Iterator<Item = Self> {
        let users = [None].into_iter().chain(is_real_root().then_some(Some(NOBODY)));
        users.map(|user| {
            let mut env = Self::new();
            env.user = user;
            env
        })
    }

    /// Also copies the programs in, since the user may have no access to the checkout.
    pub(super) fn chown_to_user(&mut self) {
        let Some(user) = self.user else { return };
        let mut chown = Command::new("chown");
        chown.args(["-hR", &format!("{user}:{user}")]).arg(self.root.path()).succeeds();
        for program in [&mut self.program, &mut self.engine] {
            let copy = self.root.path().join(program.file_name().unwrap());
            link_or_copy(&program.canonicalize().unwrap(), &copy);
            *program = copy;
        }
    }
}
