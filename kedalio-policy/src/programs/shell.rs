//! The table of the shell's builtins, and of programs that only print.

use super::Operands::{Data, Named, Read, Script};
use super::Role::{Assigns, Attached, Reads, Runs, Switch, Unsafe, Value};
use super::SafetyClass::{Free, Listing, ReadOnly};
use super::{Program, Special, Syntax, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("echo", Data)
        .syntax(Syntax::Plain)
        .safety(ReadOnly)
        .examples(&[("echo .env > log", "write log; read-only echo")]),
    program("printf", Data)
        .safety(ReadOnly)
        .syntax(Syntax::Plain)
        .special(Special::Formats)
        .examples(&[("printf -v PATH %s x", "read-only printf; run PATH=?")]),
    program(
        "pwd which type tr whoami id groups uname nproc uptime free sleep seq basename \
         dirname expr",
        Data,
    )
    .safety(ReadOnly)
    .examples(&[("basename a/.env", "read-only basename")]),
    program("ps", Data)
        .safety(ReadOnly)
        .special(Special::Ps)
        .with(Value, "-o|--format -O -p|--pid --ppid -u|--user -U|--User -C -G|--Group --sort")
        .examples(&[("ps -eo etime", "read-only ps"), ("ps eww", "run ps")]),
    program("df", Named).safety(ReadOnly).examples(&[("df -h", "read-only df")]),
    program("date", Data)
        .safety(ReadOnly)
        .special(Special::Dates)
        .with(Value, "-d|--date -v")
        .with(Reads, "-r|--reference -f|--file")
        .with(Attached, "-I")
        .with(Unsafe, "-s|--set -f|--file -t")
        .examples(&[("date -Iseconds", "read-only date"), ("date -s 1", "run date")]),
    program("hostname", Data)
        .safety(Listing(0))
        .with(Switch, "-s|--short -f|--fqdn -d|--domain -i -I")
        .examples(&[("hostname -s", "read-only hostname"), ("hostname a", "run hostname")]),
    program("true false : wait", Data)
        .safety(Free)
        .with(Assigns, "-p")
        .examples(&[("true", "free true")]),
    program("test [", Data)
        .syntax(Syntax::Plain)
        .safety(Free)
        .special(Special::Tests)
        .examples(&[("[ -f .env -a a = b ]", "free [; read .env")]),
    program("set shift", Data)
        .syntax(Syntax::Plain)
        .safety(Free)
        .special(Special::SetsOptions)
        .examples(&[("set -euo pipefail", "free set"), ("set -a", "run set")]),
    program("exit", Data)
        .safety(Free)
        .special(Special::Exits)
        .examples(&[("cd a || exit; ls", "read-only cd; read a; free exit; read-only ls; read a")]),
    program("break continue return", Data)
        .safety(Free)
        .special(Special::Jumps)
        .examples(&[("break", "free break")]),
    program("cd", Data)
        .safety(ReadOnly)
        .special(Special::ChangesDirectory)
        .examples(&[("cd a && cat b", "read-only cd; read a; read-only cat; read a/b")]),
    program("pushd", Data)
        .special(Special::ChangesDirectory)
        .examples(&[("pushd a && cat b", "run pushd; read a; read-only cat; read a/b")]),
    program("popd", Data)
        .special(Special::ForgetsDirectory)
        .examples(&[("popd && cat b", "run popd; read-only cat; read ?/b")]),
    program("export", Data)
        .unordered()
        .safety(Free)
        .special(Special::Exports)
        .examples(&[("export CI=1", "free export; name 1"), ("export A=1", "run export; name 1")]),
    program("local declare typeset readonly", Data)
        .safety(Free)
        .special(Special::Declares)
        .examples(&[
            ("local a=1", "free local; name 1"),
            ("declare -x A=1", "run declare; name 1"),
        ]),
    program("read", Data)
        .safety(Free)
        .special(Special::ReadsVariables)
        .with(Value, "-d -i -n -N -p -t -u")
        .with(Assigns, "-a")
        .examples(&[("a=1; read -r a; cat $a", "free a=1; free read; read-only cat; read ?")]),
    program("unset", Data)
        .safety(Free)
        .special(Special::ReadsVariables)
        .examples(&[("unset PATH", "free unset; run PATH=?")]),
    program("mapfile readarray getopts", Data)
        .special(Special::ReadsVariables)
        .with(Value, "-d -n -O -s -u -c")
        .with(Runs, "-C")
        .examples(&[("mapfile -t lines", "run mapfile")]),
    program("let", Data)
        .syntax(Syntax::Plain)
        .safety(Free)
        .special(Special::Calculates)
        .examples(&[("let n=1+2", "free let")]),
    program("eval", Script(0))
        .special(Special::Evaluates)
        .examples(&[("eval 'make' all", "run eval; inner make all; name all")]),
    program("source .", Read)
        .special(Special::Sources)
        .examples(&[("source a.sh", "run source; read a.sh; inner a.sh")]),
    program("trap", Data)
        .special(Special::Traps)
        .examples(&[("trap 'make clean' EXIT", "run trap; inner make clean; name clean")]),
    program("hash enable", Data)
        .special(Special::Redefines)
        .with(Unsafe, "-p -f -n")
        .examples(&[("hash -r", "run hash"), ("hash -p a ls", "run hash; unknown")]),
    program("shopt", Data).special(Special::ChangesShell).examples(&[
        ("shopt -s globstar", "run shopt"),
        ("shopt -s dotglob", "run shopt; unknown"),
    ]),
    program("alias", Data)
        .special(Special::Aliases)
        .examples(&[("alias m='make all'", "run alias; inner make all ?; name all")]),
];
