//! Built-in guards that no `allow` rule overrides: protected branches, paths and secrets.

use crate::analysis::{Access, Hazard, Origin};
use crate::glob::{ArgumentGlob, Glob, Match, has_glob};
use crate::path::{Places, at_or_below, below, names};
use crate::programs::{Arg, Kind};
use crate::pushed_files::is_installed;
use crate::{Context, Isolation, Verdict};

/// Folders and files whose contents other programs run or obey.
const PROTECTED_NAMES: &[&str] = &[
    ".bash_aliases",
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".bazelrc",
    ".cargo",
    ".claude",
    ".claude.json",
    ".codex",
    ".devcontainer",
    ".devcontainer.json",
    ".envrc",
    ".git",
    ".gitconfig",
    ".gitmodules",
    ".husky",
    ".idea",
    ".lefthook.yaml",
    ".lefthook.yml",
    ".mcp.json",
    ".mvn",
    ".npmrc",
    ".pnp.cjs",
    ".pnpmfile.cjs",
    ".pre-commit-config.yaml",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".yarn",
    ".yarnrc",
    ".yarnrc.yml",
    ".zlogin",
    ".zlogout",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "bunfig.toml",
    "lefthook.yaml",
    "lefthook.yml",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Guard {
    Hazard(Hazard),
    /// A push to a protected branch, or to an unknown one while some branch is protected.
    ProtectedBranch,
    HostTokenFile(Match),
    OtherRun(Match),
    ProtectedPath,
}

impl Guard {
    pub(super) fn verdict(self) -> Verdict {
        match self {
            Self::Hazard(Hazard::WidePush | Hazard::SandboxOff | Hazard::HostToken)
            | Self::ProtectedBranch
            | Self::HostTokenFile(Match::Yes)
            | Self::OtherRun(Match::Yes) => Verdict::Serious,
            _ => Verdict::Ask,
        }
    }
}

pub(super) fn push(context: &Context, branch: Option<&str>) -> Option<Guard> {
    let is_protected = branch.map_or(!context.protected.is_empty(), |name| context.protects(name));
    is_protected.then_some(Guard::ProtectedBranch)
}

/// A command that starts in another run's folder works on its files.
#[inline]
pub(super) fn directories(places: &Places<'_>, directories: &[Arg<'_>]) -> Option<Guard> {
    places.runs_root?;
    let is_foreign = |dir: &Arg<'_>| {
        !std::ptr::eq(dir.text, places.worktree)
            && other_run(places, dir.text, dir.kind, false, false) == Match::Yes
    };
    directories.iter().any(is_foreign).then_some(Guard::OtherRun(Match::Yes))
}

pub(super) fn file(places: &Places<'_>, access: &Access<'_>) -> Option<Guard> {
    let Access { path, kind, mode, .. } = *access;
    let anywhere = Match::possibly(kind == Kind::Unknown && mode.origin != Origin::Mention);
    let token = places.host_token.map_or(Match::No, |token| {
        let around = if mode.tree && !places.in_worktree(path) {
            encloses(path, kind, token)
        } else {
            Match::No
        };
        let around = if mode.writes { around } else { around.min(Match::Maybe) };
        let within = at_or_below(path, kind == Kind::Glob, token);
        within.map_or(around, |(_, certainty)| certainty).max(anywhere)
    });
    let run = places
        .runs_root
        .map_or(Match::No, |_| other_run(places, path, kind, mode.tree, mode.writes).max(anywhere));
    let is_exempt = || match mode.origin {
        Origin::Push => below(path, places.worktree).is_some_and(is_installed),
        origin => origin == Origin::Mention,
    };
    let is_protected = || mode.writes && !is_exempt() && is_protected(places, path, kind);
    // Any sandbox hides both, so there only a call that surely means them is stopped.
    let least = if places.isolation == Isolation::None { Match::Maybe } else { Match::Yes };
    match token.max(run) {
        found if found < least => is_protected().then_some(Guard::ProtectedPath),
        _ if token > run || token == Match::Yes => Some(Guard::HostTokenFile(token)),
        _ => Some(Guard::OtherRun(run)),
    }
}

fn other_run(places: &Places<'_>, path: &str, kind: Kind, tree: bool, writes: bool) -> Match {
    let Some(root) = places.runs_root else { return Match::No };
    let own = below(places.worktree, root).map(|rest| names(rest).next());
    if own.is_some() && places.in_worktree(path) {
        return Match::No;
    }
    let within = at_or_below(path, kind == Kind::Glob, root);
    match within.map(|(rest, certainty)| (names(rest).next(), certainty)) {
        Some((None, certainty)) if tree || writes => certainty,
        Some((folder @ Some(_), certainty)) if Some(folder) != own => certainty,
        // A glob that may match the root may also match past this run's folder.
        None if tree && (writes || places.isolation == Isolation::None) => {
            encloses(path, kind, root)
        }
        _ => Match::No,
    }
}

/// Whether a folder has a place somewhere below it.
fn encloses(folder: &str, kind: Kind, place: &str) -> Match {
    let mut places = names(place);
    let matches = |name| places.next().is_some_and(|own| ArgumentGlob::new(name).expands_to(own));
    Match::surely(below(place, folder).is_some())
        .max(Match::possibly(kind == Kind::Glob && names(folder).all(matches)))
}

#[inline(never)]
fn is_protected(places: &Places<'_>, path: &str, kind: Kind) -> bool {
    // The worktree may itself lie in such a folder.
    let mut names = names(below(path, places.worktree).unwrap_or(path)).peekable();
    while let Some(name) = names.next() {
        let is_listed = if kind == Kind::Glob && name.starts_with('.') && has_glob(name) {
            let glob = Glob::of_argument(&name.to_lowercase());
            PROTECTED_NAMES.iter().any(|listed| glob.matches(listed))
        } else {
            name.contains('.')
                && PROTECTED_NAMES.iter().any(|listed| listed.eq_ignore_ascii_case(name))
        };
        if is_listed && !(name == ".claude" && names.peek() == Some(&"worktrees")) {
            return true;
        }
    }
    false
}
