//! The table of git's subcommands and options, and the settings that matter to rules.

use super::Operands::{Command, Data, Named, PatternThenRead, Script, Tracked};
use super::Role::{
    Attached, Directory, Lists, Names, NewBranch, Pattern, Reads, Runs, Switch, Unsafe, Value,
    Writes,
};
use super::SafetyClass::{Listing, ReadOnly, VersionOnly};
use super::{Operands, Program, Special, Syntax, program};

pub(super) const PROGRAMS: &[Program] = &[git("git")
    .special(Special::Git)
    .synonyms(
        "branch -D|branch -d -f|branch -df|branch --delete --force, add|stage, blame|annotate, \
        push > send-pack|http-push|subtree push",
    )
    .safety(VersionOnly)
    .with(Lists, "-v|--version -h|--help --html-path --man-path --info-path")
    .with(Switch, "-P|--no-pager -p|--paginate --no-optional-locks --bare")
    .with(Value, "--namespace --attr-source --super-prefix")
    .with(Attached, "--exec-path")
    .with(Names, "-c --config-env --git-dir --work-tree")
    .with(Directory, "-C")
    .subcommands(SUBCOMMANDS)
    .examples(&[
        ("git -C a --no-pager status", "read a; read-only git"),
        (
            "git -c core.pager=make log",
            "run git; name core.pager=make; name core.pager; name make; inner make",
        ),
    ])];

const fn git(names: &'static str) -> Program {
    program(names, Named).syntax(Syntax::Getopt)
}

/// A command that shows history or changes.
const fn showing(names: &'static str, operands: Operands) -> Program {
    program(names, operands)
        .syntax(Syntax::Getopt)
        .safety(ReadOnly)
        .with(Value, "-S -G --grep --author --committer --since --until --after --before")
        .with(Attached, "--format|--pretty")
        .with(Reads, "-O --contents --ignore-revs-file")
        .with(Writes, "--output")
        .with(Unsafe, "--output --ext-diff")
}

const SUBCOMMANDS: &[Program] = &[
    showing("log show shortlog whatchanged rev-list range-diff", Named).examples(&[
        ("git log --grep .env -- a", "read-only git; read a"),
        ("git show HEAD:a", "read-only git; name HEAD:a; name HEAD; name a"),
        ("git log --output=a", "run git; write a"),
    ]),
    showing("diff diff-files diff-index diff-tree blame annotate", Tracked).examples(&[("git diff a", "read-only git; read a")]),
    showing("reflog", Named)
        .subcommands(&[git("expire delete drop write")])
        .examples(&[("git reflog", "read-only git"), ("git reflog expire", "run git")]),
    git("status ls-tree rev-parse describe merge-base cat-file show-ref for-each-ref name-rev version \
        cherry count-objects show-branch patch-id var check-attr check-mailmap check-ref-format")
        .safety(ReadOnly)
        .examples(&[("git status -s", "read-only git")]),
    git("fsck")
        .safety(ReadOnly)
        .with(Unsafe, "--lost-found")
        .examples(&[("git fsck", "read-only git"), ("git fsck --lost", "run git")]),
    program("help", Data)
        .safety(Listing(1))
        .with(Switch, "-a|--all -g|--guides -c|--config")
        .examples(&[("git help push", "read-only git"), ("git help -w push", "run git")]),
    git("notes")
        .with(Switch, "-f|--force")
        .with(Value, "-m|--message --strategy")
        .with(Names, "--ref")
        .with(Reads, "-F|--file")
        .subcommands(&[
            program("list show get-ref", Data).safety(Listing(1)),
            git("add append").with(Switch, "-f|--force").with(Value, "-m|--message").with(Reads, "-F|--file"),
        ])
        .examples(&[("git notes show", "read-only git"), ("git notes add -m .env", "run git")]),
    git("sparse-checkout")
        .subcommands(&[git("list").safety(Listing(0))])
        .examples(&[("git sparse-checkout list", "read-only git")]),
    git("ls-files")
        .safety(ReadOnly)
        .with(Switch, "--exclude --exclude-standard")
        .with(Reads, "-X|--exclude-from")
        .examples(&[("git ls-files -X a", "read-only git; read a")]),
    program("check-ignore", Data)
        .safety(ReadOnly)
        .examples(&[("git check-ignore .env", "read-only git")]),
    program("grep", PatternThenRead)
        .safety(ReadOnly)
        .with(Value, "-e -A -B -C -m")
        .with(Attached, "-O|--open-files-in-pager")
        .with(Reads, "-f")
        .with(Runs, "-O")
        .with(Pattern, "-e -f")
        .with(Unsafe, "-O")
        .examples(&[("git grep .env a", "read-only git; read a")]),
    program("add stage", Tracked)
        .with(Switch, "-A|--all -f|--force -u|--update -p|--patch")
        .with(Reads, "--pathspec-from-file")
        .examples(&[("git add -f a", "run git; read a")]),
    git("commit")
        .with(Switch, "-n|--no-verify -a|--all -s|--signoff --amend --no-edit --no-gpg-sign --allow-empty")
        .with(Value, "-m|--message -C -c --author --date --fixup --squash --trailer")
        .with(Attached, "-S|--gpg-sign -u|--untracked-files")
        .with(Reads, "-F|--file -t|--template")
        .examples(&[("git commit -am .env", "run git")]),
    git("merge pull revert cherry-pick")
        .with(Switch, "--no-verify --squash --abort --no-ff --ff-only -r|--rebase -f|--force")
        .with(Value, "-m|--message -X|--strategy-option --strategy")
        .with(Reads, "-F|--file")
        .examples(&[("git merge -m .env a", "run git; name a")]),
    git("reset")
        .with(Switch, "--hard --soft --mixed --merge --keep -q|--quiet")
        .examples(&[("git reset --hard", "run git")]),
    git("clean")
        .with(Switch, "-f|--force -n|--dry-run -i|--interactive")
        .with(Value, "-e|--exclude")
        .examples(&[("git clean -fe .env", "run git")]),
    git("rm mv restore")
        .with(Switch, "-f|--force --cached -S|--staged -W|--worktree")
        .with(Value, "-s|--source")
        .examples(&[("git rm a", "run git; name a")]),
    git("fetch")
        .with(Switch, "-f|--force -p|--prune --all -t|--tags")
        .with(Runs, "--upload-pack")
        .examples(&[("git fetch --upload-pack make", "run git; inner make")]),
    git("push send-pack http-push")
        .special(Special::Pushes)
        .with(
            Switch,
            "-f|--force -d|--delete -u|--set-upstream -n|--dry-run -q|--quiet -v|--verbose \
             --all|--branches --mirror --tags --follow-tags --prune --no-verify --atomic \
             --force-with-lease --force-if-includes",
        )
        .with(Names, "--repo --recurse-submodules -o|--push-option")
        .with(Runs, "--receive-pack|--exec")
        .examples(&[
            ("git push a +HEAD:heads/b", "run git; name a; name +HEAD:heads/b; name +HEAD; name heads/b; push b"),
            ("git push --mir", "run git; WidePush"),
        ]),
    git("subtree")
        .options_anywhere()
        .with(Value, "-m|--message -b|--branch --annotate --onto")
        .with(Names, "-P|--prefix")
        .subcommands(&[git("push").special(Special::PushesSubtree)])
        .examples(&[("git subtree push -P a b c", "run git; name a; name b; name c; push c")]),
    git("checkout")
        .special(Special::ChecksOut)
        .with(Switch, "-f|--force -t|--track --detach -p|--patch")
        .with(NewBranch, "-b -B --orphan")
        .examples(&[("git checkout -b a && git push", "run git; run git; push a")]),
    program("switch", Data)
        .special(Special::Switches)
        .with(Switch, "-f|--force|--discard-changes -t|--track -d|--detach")
        .with(NewBranch, "-c|--create -C|--force-create --orphan")
        .examples(&[("git switch a && git push", "run git; run git; push a")]),
    program("branch", Data)
        .special(Special::Branches)
        .safety(Listing(0))
        .with(Switch, "-a|--all -r|--remotes -v|--verbose --show-current --color --no-color --column -i")
        .with(Value, "--sort --format")
        .with(Lists, "-l|--list --contains --no-contains --merged --no-merged --points-at")
        .with(Unsafe, "-d|--delete -D -f|--force -m|-M|--move -c|-C|--copy -u|--set-upstream-to")
        .examples(&[
            ("git branch --merged a", "read-only git"),
            ("git branch -m a && git push", "run git; run git; push a"),
        ]),
    program("tag", Data)
        .safety(Listing(0))
        .with(Value, "-m|--message --sort --format")
        .with(Attached, "-n")
        .with(Reads, "-F|--file")
        .with(Lists, "-l|--list --contains --no-contains --merged --no-merged --points-at")
        .with(Unsafe, "-d|--delete -f|--force -a|--annotate -m -F")
        .examples(&[("git tag -l 'v*'", "read-only git"), ("git tag a", "run git")]),
    git("remote")
        .safety(Listing(0))
        .with(Switch, "-v|--verbose")
        .subcommands(&[
            program("get-url", Data).safety(ReadOnly),
            git("add").special(Special::Configures).with(Attached, "--mirror"),
        ])
        .examples(&[("git remote -v", "read-only git")]),
    git("config")
        .special(Special::Configures)
        .safety(Listing(1))
        .with(Switch, "--global --local --system --show-origin --show-scope --name-only --bool -z")
        .with(Reads, "-f|--file")
        .with(Lists, "-l|--list --get --get-all --get-regexp")
        .with(Unsafe, "-e|--edit --unset --unset-all --add --replace-all --remove-section --rename-section")
        .subcommands(&[program("get list", Data).safety(Listing(1)), git("edit").special(Special::Configures)])
        .examples(&[("git config --get a.b", "read-only git; name a.b")]),
    git("stash")
        .with(Value, "-m|--message")
        .subcommands(&[
            showing("list show", Named),
            program("save", Data),
            git("branch").special(Special::LosesBranch),
        ])
        .examples(&[("git stash list", "read-only git"), ("git stash", "run git")]),
    git("worktree")
        .subcommands(&[
            git("list").safety(ReadOnly),
            git("add").special(Special::MakesRepository).with(Value, "-b -B"),
            git("remove").with(Switch, "-f|--force"),
        ])
        .examples(&[("git worktree list", "read-only git")]),
    git("clone init")
        .special(Special::MakesRepository)
        .with(Value, "-b|--branch --depth")
        .with(Runs, "-u|--upload-pack")
        .examples(&[(
            "git init a && git -C a push", "run git; name a; read a; run git; push ?",
        )]),
    git("rebase")
        .special(Special::Rebases)
        .with(Switch, "-i|--interactive --no-verify --root")
        .with(Value, "--onto -s|--strategy -X|--strategy-option")
        .with(Runs, "-x|--exec")
        .examples(&[("git rebase -x make", "run git; inner make")]),
    git("symbolic-ref")
        .special(Special::LosesBranch)
        .safety(Listing(1))
        .with(Switch, "--short -q|--quiet")
        .examples(&[("git symbolic-ref HEAD", "read-only git; name HEAD")]),
    git("difftool")
        .with(Runs, "-x|--extcmd")
        .examples(&[("git difftool -x make", "run git; inner make")]),
    git("filter-branch")
        .with(Runs, "--tree-filter --index-filter --env-filter --msg-filter --commit-filter --setup")
        .examples(&[("git filter-branch --setup make", "run git; inner make")]),
    git("bisect")
        .subcommands(&[program("run", Command(0)), git("log").safety(Listing(0))])
        .examples(&[("git bisect run make", "run git; inner make")]),
    git("submodule")
        .special(Special::MakesRepository)
        .subcommands(&[program("foreach", Script(0)).special(Special::Elsewhere), git("status").safety(Listing(usize::MAX)).with(Switch, "--cached --recursive")])
        .examples(&[("git submodule foreach git push", "run git; inner git push; push ?")]),
];

/// Settings whose value git runs as a command.
pub(crate) const COMMAND_SETTINGS: &[&str] = &[
    "core.pager",
    "core.editor",
    "core.sshcommand",
    "core.fsmonitor",
    "core.askpass",
    "sequence.editor",
    "diff.external",
    "credential.helper",
    "gpg.program",
];

/// Beginnings of the settings that can change where a push goes.
pub(crate) const PUSH_SETTINGS: &[&str] = &["push.", "remote.", "branch.", "include", "alias."];
