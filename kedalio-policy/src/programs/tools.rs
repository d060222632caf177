//! The table of package managers and other developer tools. Their global options are listed so that
//! the subcommand can be found, whatever stands before it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Operands::{Command, CommandAfterDashes, Data, Named};
use super::Role::{Directory, Inline, Lists, Names, Reads, Runs, Starts, Switch, Value};
use super::SafetyClass::{ReadOnly, VersionOnly};
use super::{Program, Special, Syntax, program};

/// A program whose operands are not known.
const fn tool(names: &'static str) -> Program {
    program(names, Named)
}

const RUNS_PACKAGE: Program = program("exec x dlx", Command(0))
    .special(Special::Fetches)
    .with(Value, "-p|--package")
    .with(Runs, "--call");

const CONTAINER_COMMANDS: [Program; 2] = [
    program("exec", Command(1))
        .with(Switch, "--privileged -d|--detach --interactive --tty")
        .special(Special::Elsewhere)
        .with(Value, "-u|--user -w|--workdir --index")
        .with(Names, "-e|--env --env-file"),
    program("run", Command(1))
        .special(Special::Elsewhere)
        .with(Switch, "--privileged --rm -d|--detach --init --interactive --tty --read-only --no-deps --build")
        .with(
            Value,
            "-u|--user -w|--workdir -p|--publish -l|--label -m|--memory -h|--hostname --name \
             --network|--net --platform --cpus --gpus --add-host --cap-add --restart --pull",
        )
        .with(Names, "-e|--env --env-file -v|--volume --mount --device")
        .with(Runs, "--entrypoint"),
];

const REMOVES: Program = tool("rm rmi remove").with(Switch, "-f|--force");

const COMPOSE: Program = tool("compose")
    .with(Value, "-p|--project-name --profile")
    .with(Names, "-f|--file --env-file --project-directory")
    .subcommands(&[
        CONTAINER_COMMANDS[0],
        CONTAINER_COMMANDS[1],
        tool("down").with(Switch, "-v|--volumes"),
    ]);

const PYTHON: Program = tool("python")
    .may_run()
    .safety(VersionOnly)
    .with(Names, "-c")
    .with(Starts, "-m")
    .with(Lists, "-V|--version");

const MAKE: Program = tool("make")
    .unordered()
    .with(Switch, "-s|--silent -k|--keep-going -B|--always-make -n|--dry-run")
    .with(Names, "-C|--directory -f|--file|--makefile");

pub(super) const PROGRAMS: &[Program] = &[
    tool("npm")
.may_run()
        .options_anywhere()
        .synonyms(
            "install|i|add, uninstall|remove|rm|un|r, run *|run-script *|rum *|urn *, run|run-script, \
             test|t|run test|run-script test, start|run start, update|up|upgrade, exec|x",
        )
        .with(Switch, "-g|--global -f|--force -D|--save-dev -y|--yes -s|--silent")
        .with(Value, "-w|--workspace --registry --loglevel --tag --access")
        .with(Names, "--prefix --userconfig")
        .subcommands(&[RUNS_PACKAGE.with(Runs, "-c|--call")])
        .examples(&[("npm -w a exec -- make", "run npm; inner make")]),
    tool("pnpm yarn bun")
.may_run()
        .options_anywhere()
        .synonyms(
            "*|run *|run-script *, install|i, remove|rm|uninstall|un, test|t, update|up|upgrade",
        )
        .with(Switch, "-r|--recursive -g|--global -w|--workspace-root -D|--save-dev -s|--silent")
        .with(Value, "-F|--filter --reporter --registry")
        .with(Directory, "-C|--dir|--cwd")
        .subcommands(&[
            RUNS_PACKAGE.with(Inline, "-c|--shell-mode"),
            program("workspace", Command(1)).special(Special::Repeats),
            tool("workspaces").subcommands(&[program("foreach", Command(0)).special(Special::Repeats)]),
        ])
        .examples(&[("pnpm -F a exec make", "run pnpm; inner make"), ("yarn workspace a ship", "run yarn; name a; inner yarn ship")]),
    tool("uv")
        .options_anywhere()
        .with(Switch, "--frozen --locked --no-sync --no-project --no-dev --all-extras --isolated --quiet")
        .with(Value, "-p|--python --with --extra --group --package --from --index")
        .with(Names, "--project --env-file --with-requirements")
        .with(Directory, "--directory")
        .subcommands(&[
            program("run", Command(0)),
            tool("pip").alias("pip"),
            tool("tool")
                .options_anywhere()
                .subcommands(&[program("run", Command(0)).special(Special::Fetches)]),
        ])
        .examples(&[("uv run --with a make", "run uv; inner make")]),
    tool("poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba")
        .subcommands(&[
            program("run", Command(0)).with(Value, "-n|--name -e|--environment -p|--prefix --spec")
        ])
        .examples(&[("conda run -n a make", "run conda; inner make")]),
    tool("bundle asdf rbenv pyenv nodenv fnm")
        .subcommands(&[program("exec", Command(0))])
        .examples(&[("bundle exec make", "run bundle; inner make")]),
    tool("direnv rustup")
        .subcommands(&[program("exec run", Command(1))])
        .examples(&[("direnv exec . make", "run direnv; name .; inner make")]),
    tool("mise rtx")
        .synonyms("*|run *|r *, exec|x")
        .subcommands(&[program("exec x", CommandAfterDashes).with(Runs, "-c|--command")])
        .examples(&[(
            "mise x node@22 -- make",
            "run mise; name node@22; name node; name 22; inner make",
        )]),
    tool("op doppler aws-vault infisical devbox")
        .subcommands(&[program("run exec", CommandAfterDashes)])
        .examples(&[("op run -- make", "run op; inner make")]),
    tool("nix")
        .subcommands(&[tool("develop shell").with(Starts, "-c|--command")])
        .examples(&[("nix develop -c make", "run nix; inner make")]),
    tool("nix-shell")
        .with(Runs, "--run --command")
        .examples(&[("nix-shell --run make", "run nix-shell; inner make")]),
    tool("docker podman nerdctl")
        .synonyms(
            "rm|container rm|container remove, rmi|image rm|image remove, run|container run, exec|container exec, \
             push|image push, kill|container kill, stop|container stop, build|buildx build",
        )
        .with(Switch, "-D|--debug")
        .with(Value, "-H|--host -c|--context -l|--log-level")
        .with(Names, "--config")
        .subcommands(&[
            program("ps images logs", Data).syntax(Syntax::Loose).safety(ReadOnly),
            REMOVES,
            tool("container image").subcommands(&[CONTAINER_COMMANDS[0], CONTAINER_COMMANDS[1], REMOVES]),
            CONTAINER_COMMANDS[0],
            CONTAINER_COMMANDS[1],
            COMPOSE.alias("docker-compose"),
        ])
        .examples(&[
            ("docker ps -a", "read-only docker"),
            ("docker compose exec -u a b make", "run docker; name b; inner make; inner docker-compose exec -u a b make; inner make"),
        ]),
    Program { names: "docker-compose podman-compose", ..COMPOSE }.alias("docker compose")
        .examples(&[("docker-compose run a make", "run docker-compose; name a; inner make; inner docker compose run a make; inner make")]),
    tool("kubectl oc helm")
        .synonyms("uninstall|delete|del|un")
        .options_anywhere()
        .with(Switch, "-A|--all-namespaces")
        .with(Value, "-n|--namespace --context|--kube-context --cluster -l|--selector -o|--output")
        .with(Names, "--kubeconfig")
        .subcommands(&[
            program("exec run debug", CommandAfterDashes).special(Special::Elsewhere),
            tool("apply create delete replace").with(Names, "-f|--filename -k|--kustomize"),
        ])
        .examples(&[("kubectl -n a exec b -- make", "run kubectl; name b; inner make")]),
    tool("gh glab")
        .options_anywhere()
        .with(Value, "-R|--repo --title --body --notes --search --jq --json --template --comment")
        .subcommands(&[
            tool("api")
                .with(Value, "-X|--method -f|--raw-field -q -t")
                .with(Names, "-F|--field -H|--header")
                .with(Reads, "--input"),
            tool("pr mr issue release").options_anywhere().subcommands(&[
                tool("create edit comment review merge")
                    .with(Value, "--title|-t --body|-b --notes|-n")
                    .with(Reads, "-F|--body-file"),
                tool("checkout").special(Special::LosesBranch),
            ]),
        ])
        .examples(&[("gh pr create -t .env -F a", "run gh; read a")]),
    tool("cargo")
.may_run()
        .options_anywhere()
        .synonyms("build|b, check|c, test|t, run|r, remove|rm")
        .with(Switch, "-q|--quiet -v|--verbose -r|--release -f|--force --locked --offline")
        .with(Value, "-p|--package --color -Z")
        .with(Names, "--manifest-path --config")
        .examples(&[("cargo -q test -p a", "run cargo; name test")]),
    Program { names: "gmake", ..MAKE }.alias("make").examples(&[("gmake", "run gmake; inner make")]),
    MAKE
        .examples(&[("make -C a b", "run make; name a; name b")]),
    tool("go java").may_run().syntax(Syntax::Words).examples(&[("go -C=a vet", "run go; name a; name vet")]),
    tool("terraform tofu")
        .synonyms("destroy|apply -destroy")
        .syntax(Syntax::Words)
        .examples(&[("terraform -chdir=a plan", "run terraform; name a; name plan")]),
    tool("node")
.may_run()
        .safety(VersionOnly)
        .with(Names, "-e|--eval -r|--require")
        .with(Lists, "-v|--version")
        .examples(&[("node -v", "read-only node"), ("node a", "run node; name a")]),
    PYTHON.alias("python3").examples(&[("python -V", "read-only python; inner python3 -V")]),
    Program { names: "python3 python2", ..PYTHON }.alias("python").examples(&[(
        "python3.12 -mmake",
        "run python3.12; inner make; inner python -mmake; inner make",
    )]),
    tool("pip").alias("pip3").examples(&[("pip -V", "run pip; inner pip3 -V")]),
    tool("pip3 pip2").alias("pip").examples(&[("pip3 -V", "run pip3; inner pip -V")]),
    tool("hub").alias("git").examples(&[("hub push", "run hub; name push; inner git push; push ?")]),
    tool("git-*").prefix("git-").alias("git *").examples(&[("git-push", "run git-push; inner git push; push ?")]),
    // GNU's programs, as Homebrew and the BSDs' ports name them.
    tool("gcat gchmod gchown gcp gdd genv gfind ggrep gln gmv grm gshred gtar gtee gxargs")
        .prefix("g")
        .alias("*")
        .examples(&[("grm a", "run grm; name a; inner rm a; write a")]),
    tool("man").with(Runs, "-P|--pager").examples(&[("man -P make a", "run man; inner make; name a")]),
    program("kill", Data)
        .syntax(Syntax::Words)
        .synonyms("-9|-KILL|-SIGKILL|-s 9|-s KILL|-s SIGKILL")
        .with(Value, "-s -n")
        .examples(&[("kill -s KILL 1", "run kill")]),
    program("claude claude-code", Data)
        .syntax(Syntax::Loose)
        .special(Special::Agent)
        .with(Switch, "-p|--print -c|--continue")
        .with(Value, "--permission-mode --model --system-prompt --append-system-prompt")
        .with(Names, "--settings --add-dir --mcp-config")
        .examples(&[("claude --permission-mode=bypassPermissions", "run claude; SandboxOff")]),
    program("codex", Data)
        .syntax(Syntax::Loose)
        .special(Special::Agent)
        .with(Value, "-s|--sandbox -c|--config -m|--model -a|--ask-for-approval")
        .with(Names, "-C|--cd --add-dir -i|--image")
        .examples(&[("codex exec --yolo", "run codex; SandboxOff")]),
];

/// Programs whose arguments are text or names, even when those spell a command.
pub(crate) static TEXT_PROGRAMS: NameSet = LazyLock::new(|| {
    names(
        "apropos cowsay figlet help info killall logger notify-send pgrep pidof pkill pytest \
         say shellcheck shfmt terminal-notifier tldr wall whatis whence where whereis",
    )
});

/// After one of these as a program's first word, the others name packages or topics.
pub(crate) static NAMING_SUBCOMMANDS: NameSet = LazyLock::new(|| {
    names("add help info install list reinstall remove search show uninstall update upgrade")
});

/// Options whose value is prose, whatever the program.
pub(crate) const TEXT_OPTIONS: &[&str] = &[
    "-m",
    "--body",
    "--comment",
    "--description",
    "--grep",
    "--message",
    "--notes",
    "--prompt",
    "--reason",
    "--subject",
    "--summary",
    "--text",
    "--title",
];

/// The functions with which other languages run a command. `script` ends AppleScript's words for it.
pub(crate) const RUNNING_CALLS: &[&str] = &[
    "call",
    "capture2",
    "capture3",
    "check_call",
    "check_output",
    "Command",
    "exec",
    "execa",
    "execFile",
    "execFileSync",
    "execSync",
    "execute",
    "getoutput",
    "getstatusoutput",
    "passthru",
    "popen",
    "Popen",
    "popen3",
    "proc_open",
    "qx",
    "run",
    "script",
    "shell_exec",
    "spawn",
    "spawnSync",
    "system",
];

/// Options of an agent that skip its sandbox or its permissions, by how their names begin.
pub(crate) const SANDBOX_OFF_OPTIONS: &[&str] = &["dangerously", "allow-dangerously", "yolo"];

/// Options that mean the same to any program, since only a script around an agent would take them.
pub(crate) const AGENT_ONLY_OPTIONS: [&str; 2] =
    ["dangerously-skip-permissions", "dangerously-bypass-approvals-and-sandbox"];

/// Options of an agent that choose a mode, and the values that skip its sandbox or permissions.
/// Values are compared without blanks and quotes.
pub(crate) const SANDBOX_OFF_VALUES: &[(&str, &[&str])] = &[
    ("permission-mode", &["bypassPermissions"]),
    ("settings", &["bypassPermissions", "enabled:false", "allowUnsandboxedCommands:true"]),
    ("sandbox", &["danger-full-access"]),
    ("config", &["danger-full-access", "danger-no-sandbox"]),
];

/// Whether a program, at any version, takes code other than a command or a shell's script.
pub(crate) fn is_interpreter(name: &str) -> bool {
    let version =
        name.bytes().rev().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    INTERPRETERS.contains(&name[..name.len() - version])
}

static INTERPRETERS: NameSet = LazyLock::new(|| {
    names(
        "python pypy node nodejs deno bun tsx ts-node ruby perl php lua luajit rscript julia \
         java elixir iex erl osascript pwsh powershell tclsh expect gdb vim vi nvim \
         emacs ed tmux screen sqlite psql",
    )
});

type NameSet = LazyLock<FxHashSet<&'static str>>;

fn names(list: &'static str) -> FxHashSet<&'static str> {
    list.split_ascii_whitespace().collect()
}
