//! Tracks the git commands that change the branch or the settings that a later push uses.

use super::push::{destination, is_wide};
use super::state::{GitChanges, State};
use super::{UNKNOWN, Walker};
use crate::Uncertainty;
use crate::programs::git::{COMMAND_SETTINGS, PUSH_SETTINGS};
use crate::programs::{Arg, Flag, Invocation, Kind, Role, Special};

impl<'a> Walker<'a, '_> {
    /// Follows a git command, and returns the state after its failure.
    pub(super) fn git(&mut self, invocation: &Invocation<'a>) -> State<'a> {
        let outer = self.state.git;
        for flag in invocation.flags.iter().take_while(|flag| flag.global) {
            match (flag.name, flag.value) {
                ("c" | "config-env", Some(setting)) => {
                    let (key, value) = setting.text.split_once('=').unwrap_or((setting.text, ""));
                    let value = if flag.name == "c" { setting.part(value) } else { UNKNOWN };
                    self.configure(setting.part(key), value);
                }
                ("git-dir" | "namespace", _) => self.state.git.redirects_pushes = true,
                _ => {}
            }
        }
        if invocation.subcommands == 0 {
            let first = invocation.operands.first().map(|operand| operand.arg);
            if first.is_some_and(|arg| arg.kind != Kind::Literal) || self.state.git.defines_alias {
                self.unknown(Uncertainty::DynamicGitCommand);
            }
        }
        let shifts =
            |flag: &Flag<'_>| flag.global && flag.value.is_some_and(|arg| arg.kind == Kind::Words);
        if invocation.may_shift && invocation.flags.iter().any(shifts) {
            self.unknown(Uncertainty::DynamicGitCommand);
        }

        let special = invocation.program().special;
        if matches!(special, Special::Pushes | Special::PushesSubtree) {
            self.push(invocation);
        }
        // Settings given with `-c` last for this command alone.
        self.state.git = outer;
        let before = self.state;
        let operands = invocation.own_operands();
        let operand = |at: usize| operands.get(at).map(|operand| operand.arg);
        match special {
            Special::ChecksOut | Special::Switches => self.check_out(invocation),
            Special::Rebases => operand(usize::from(!invocation.has_flag("root")))
                .into_iter()
                .for_each(|arg| self.may_be_on(arg)),
            Special::Branches if invocation.has_flag("move") => match (operand(0), operand(1)) {
                (Some(name), None) => self.switch_to(name),
                (_, name) => self.may_be_on(name.unwrap_or(UNKNOWN)),
            },
            Special::Branches => self.state.git.redirects_pushes |= invocation.has_flag("u"),
            Special::Configures => self.git_config(invocation),
            Special::MakesRepository => self.state.git.makes_repository = true,
            _ => {}
        }
        match special {
            Special::ChecksOut | Special::Switches => self.merge(before, self.state),
            _ if self.state.branches != before.branches => self.merge(before, self.state),
            _ => self.state,
        }
    }

    #[cold]
    fn git_config(&mut self, invocation: &Invocation<'a>) {
        let operands = invocation.own_operands().iter().map(|operand| operand.arg);
        let mut operands = operands.skip_while(|arg| arg.text == "set");
        let (key, value) = (operands.next(), operands.next());
        match invocation.operands[0].arg.text {
            "remote" => self.state.git.widens_pushes |= invocation.has_flag("mirror"),
            _ if invocation.roles.has(Role::Lists) => {}
            _ if value.is_some()
                || key.is_none_or(|key| key.kind == Kind::Words)
                || invocation.roles.has(Role::Unsafe) =>
            {
                self.configure(key.unwrap_or(UNKNOWN), value.unwrap_or(Arg::literal("")));
            }
            _ => {}
        }
    }

    #[cold]
    fn configure(&mut self, key: Arg<'a>, value: Arg<'a>) {
        let name = key.text.to_ascii_lowercase();
        let is_unknown = key.kind != Kind::Literal;
        let is_off = matches!(value.text, "false" | "no" | "off" | "0");
        let GitChanges { redirects_pushes, widens_pushes, defines_alias, .. } = &mut self.state.git;
        *redirects_pushes |=
            is_unknown || PUSH_SETTINGS.iter().any(|start| name.starts_with(start));
        *widens_pushes |= (name == "push.followtags" || name.ends_with(".mirror")) && !is_off;
        *widens_pushes |= name == "push.default" && value.text == "matching";
        *widens_pushes |= name.ends_with(".push") && is_wide(destination(value.text));
        *defines_alias |= is_unknown || name.starts_with("alias.");
        if name.starts_with("alias.") {
            let script =
                value.text.strip_prefix('!').unwrap_or_else(|| self.concat(&["git ", value.text]));
            self.run_script(value.part(script));
        } else if COMMAND_SETTINGS.contains(&name.as_str()) {
            self.run_script(value.part(value.text.trim_start_matches('!')));
        }
    }

    #[cold]
    fn check_out(&mut self, invocation: &Invocation<'a>) {
        let operands = invocation.own_operands();
        let has_paths = invocation.before_dashes.is_some_and(|at| at < invocation.operands.len());
        let is_switch = invocation.program().special == Special::Switches;
        match (invocation.values(Role::NewBranch).last(), operands) {
            (Some(name), _) => self.switch_to(name),
            _ if invocation.may_hide_option => self.switch_to(UNKNOWN),
            (None, [only]) if is_switch || !has_paths => {
                let name = only.arg;
                let remote = name.text.trim_start_matches("refs/").trim_start_matches("remotes/");
                let local = remote.split_once('/').filter(|_| invocation.has_flag("track"));
                let name = local.map_or(name, |(_, local)| name.part(local));
                // `git checkout NAME` restores a file when no branch has that name.
                let is_branch = is_switch || self.context.branch.as_deref() == Some(name.text);
                if is_branch { self.switch_to(name) } else { self.may_be_on(name) }
            }
            _ => {}
        }
    }

    #[cold]
    fn switch_to(&mut self, branch: Arg<'a>) {
        let before = self.state;
        let is_known =
            branch.kind == Kind::Literal && branch.text != "-" && !branch.text.contains("@{");
        self.state.branches = self.arena.alloc([if is_known { branch } else { UNKNOWN }]);
        if !self.is_in_own_repository() {
            self.merge_in(before);
        }
    }

    #[cold]
    fn may_be_on(&mut self, branch: Arg<'a>) {
        let before = self.state;
        self.switch_to(branch);
        self.merge_in(before);
    }

    /// The branch that is checked out, when that is sure.
    pub(super) fn only_branch(&self) -> Option<&'a str> {
        let [only] = self.state.branches else { return None };
        (!only.has_holes() && self.is_in_own_repository()).then_some(only.text)
    }

    /// Whether git surely works on the repository whose branch the context gives.
    pub(super) fn is_in_own_repository(&self) -> bool {
        let is_start = |dir: &Arg<'_>| [self.places.cwd, self.places.worktree].contains(&dir.text);
        let has_moved = !self.state.directories.iter().all(is_start);
        self.is_in_worktree()
            && !self.scope.elsewhere
            && !(has_moved && self.state.git.makes_repository)
    }
}
