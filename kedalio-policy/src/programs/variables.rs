//! Lists of environment variables and shell options that matter to rules.

/// The variable that contains the host's token.
pub(crate) const HOST_TOKEN: &str = "KEDALIO_HOST_TOKEN";

/// Whether a variable only tunes a program's output, so that allow rules look past it.
pub(crate) fn is_harmless(name: &str) -> bool {
    matches!(
        name,
        "CGO_ENABLED"
            | "CI"
            | "CLICOLOR"
            | "COLUMNS"
            | "DEBIAN_FRONTEND"
            | "FORCE_COLOR"
            | "GIT_TERMINAL_PROMPT"
            | "GO111MODULE"
            | "GOARCH"
            | "GOOS"
            | "LANG"
            | "LANGUAGE"
            | "LC_ALL"
            | "LC_COLLATE"
            | "LC_CTYPE"
            | "LC_TIME"
            | "LINES"
            | "NODE_ENV"
            | "NO_COLOR"
            | "PYTHONDONTWRITEBYTECODE"
            | "PYTHONUNBUFFERED"
            | "RUST_BACKTRACE"
            | "RUST_LOG"
            | "TERM"
            | "TZ"
    )
}

/// Whether a variable decides which code runs or where it connects. Such a variable is often
/// exported already, so that even a plain assignment changes later commands.
pub(crate) fn is_sensitive(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "BROWSER",
        "CC",
        "CXX",
        "EDITOR",
        "ENV",
        "GLOBIGNORE",
        "GOFLAGS",
        "GOROOT",
        "HOME",
        "IFS",
        "MAKEFLAGS",
        "POSIXLY_CORRECT",
        "PROMPT_COMMAND",
        "PS4",
        "SHELL",
        "SHELLOPTS",
        "TMPDIR",
        "VISUAL",
        "ZDOTDIR",
        "EXECIGNORE",
        "PATH",
        "CDPATH",
        "FPATH",
        "GOPATH",
        "CLASSPATH",
        "MANPATH",
    ];
    const STARTS: &[&str] = &[
        "BASH",
        "LD_",
        "DYLD_",
        "GIT_",
        "NODE_",
        "NPM_CONFIG_",
        "npm_config_",
        "PYTHON",
        "PERL",
        "RUBY",
        "RUST",
        "CARGO_",
        "JAVA_",
        "SSH_",
        "XDG_",
        "LESS",
        "RIPGREP_",
        "DOCKER_",
        "GEM_",
    ];
    const ENDS: &[&str] = &["PAGER", "_PROXY", "_proxy", "_OPTIONS", "_OPTS"];
    let is_listed = NAMES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end));
    is_listed && !is_harmless(name)
}

/// Whether programs run the value of a variable as a command.
pub(crate) fn is_run_as_command(name: &str) -> bool {
    matches!(
        name,
        "EDITOR"
            | "VISUAL"
            | "PAGER"
            | "GIT_EDITOR"
            | "GIT_SEQUENCE_EDITOR"
            | "GIT_PAGER"
            | "GIT_SSH_COMMAND"
            | "GIT_EXTERNAL_DIFF"
            | "PROMPT_COMMAND"
    )
}

/// Whether a variable gives git other settings or another repository.
pub(crate) fn redirects_git(name: &str) -> bool {
    name.starts_with("GIT_CONFIG")
        || matches!(
            name,
            "GIT_DIR" | "GIT_COMMON_DIR" | "GIT_NAMESPACE" | "HOME" | "XDG_CONFIG_HOME"
        )
}

/// Whether the shell always gives a parameter a number.
pub(crate) fn is_number(name: &str) -> bool {
    matches!(
        name,
        "?" | "$"
            | "#"
            | "!"
            | "RANDOM"
            | "SECONDS"
            | "LINENO"
            | "PPID"
            | "UID"
            | "EUID"
            | "BASHPID"
            | "EPOCHSECONDS"
            | "PIPESTATUS"
    )
}

/// Whether the shell sets a variable by itself from text in the line, so that an assignment to it
/// says nothing about its later value.
pub(crate) fn is_volatile(name: &str) -> bool {
    matches!(name, "_" | "REPLY" | "OPTARG" | "OLDPWD" | "MAPFILE" | "FUNCNAME" | "DIRSTACK")
        || name.starts_with("BASH")
}

/// Whether an argument of `set` leaves the meaning of later commands as it was.
pub(crate) fn is_plain_shell_option(word: &str) -> bool {
    match word.strip_prefix(['-', '+']) {
        Some(letters) => letters.bytes().all(|letter| b"eufxvoECT-".contains(&letter)),
        None => matches!(
            word,
            "pipefail" | "errexit" | "nounset" | "xtrace" | "verbose" | "errtrace" | "noclobber"
        ),
    }
}

/// Whether an option of `shopt` changes where variables and `cd` act, or what a glob can reach.
pub(crate) fn changes_meaning(option: &str) -> bool {
    matches!(option, "lastpipe" | "cdable_vars" | "dotglob" | "localvar_inherit" | "keyword")
}
