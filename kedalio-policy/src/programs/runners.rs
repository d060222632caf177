//! The table of programs that run another command, such as `timeout`, `sudo` and `bash`.
//!
//! Restrictive rules see through all of them. Allow rules see only through the transparent ones,
//! which change neither what runs nor who runs it.

use super::Operands::{Command, CommandAfterDashes, Data, Script, Shell};
use super::Role::{
    Attached, Directory, Inline, Lists, Names, Placeholder, Reads, Runs, Switch, Unsafe, Value,
    Writes,
};
use super::SafetyClass::{Listing, Transparent};
use super::{Program, Special, Syntax, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("timeout gtimeout", Command(1))
        .safety(Transparent)
        .with(Switch, "--foreground --preserve-status -v|--verbose")
        .with(Value, "-k|--kill-after -s|--signal")
        .examples(&[("timeout -k 5 30 make", "transparent timeout; name 30; run make")]),
    program("time", Command(0))
        .safety(Transparent)
        .with(Switch, "-p -v|--verbose -l -a|--append")
        .with(Value, "-f|--format")
        .with(Writes, "-o|--output")
        .with(Unsafe, "-o")
        .examples(&[("time -p make", "transparent time; run make")]),
    program("nice", Command(0))
        .safety(Transparent)
        .with(Switch, "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9")
        .with(Value, "-n|--adjustment")
        .examples(&[("nice -n 5 make", "transparent nice; run make")]),
    program("stdbuf", Command(0))
        .safety(Transparent)
        .with(Value, "-i|--input -o|--output -e|--error")
        .examples(&[("stdbuf -oL make", "transparent stdbuf; run make")]),
    program("nohup builtin noglob", Command(0))
        .safety(Transparent)
        .examples(&[("nohup make", "transparent nohup; run make")]),
    program("command", Command(0))
        .safety(Transparent)
        .with(Switch, "-p")
        .with(Lists, "-v -V")
        .examples(&[
            ("command make", "transparent command; run make"),
            ("command -v rm", "run command"),
        ]),
    program("xargs", Command(0))
        .safety(Transparent)
        .special(Special::Feeds)
        .with(
            Value,
            "-n|--max-args -L -P|--max-procs -s|--max-chars -d|--delimiter -E -R -S \
             --process-slot-var",
        )
        .with(Attached, "-i|--replace -l|--max-lines -e|--eof")
        .with(Placeholder, "-I -J -i")
        .with(Reads, "-a|--arg-file")
        .with(Unsafe, "-n -L -P -s -d -E -R -S -i -l -e -I -J -a --process-slot-var")
        .examples(&[
            ("xargs make", "transparent xargs; run make"),
            ("xargs -I % cp % a", "run xargs; inner cp ? a; read ?; write a"),
        ]),
    program("env", Command(0))
        .with(Value, "-u|--unset -a|--argv0 -P")
        .with(Directory, "-C|--chdir")
        .with(Runs, "-S|--split-string")
        .examples(&[("env -u A B=1 make", "run env; inner B=1 make; name 1")]),
    program("sudo doas pkexec", Command(0))
        .special(Special::OpensShell)
        .with(Switch, "--preserve-env --login --shell --non-interactive")
        .with(Value, "-u|--user -g|--group -p|--prompt -C|--close-from -U -r -t -T -R -h|--host")
        .with(Directory, "-D|--chdir")
        .with(Writes, "-e|--edit")
        .examples(&[
            ("sudo -u dev make", "run sudo; inner make"),
            ("sudo -e a", "run sudo; write a"),
        ]),
    // With no operand it prints the machine's kind. With one, on macOS, it runs that.
    program("arch", Command(0))
        .syntax(Syntax::Words)
        .safety(Listing(0))
        .with(Value, "-arch -d")
        .with(Names, "-e")
        .examples(&[("arch", "read-only arch"), ("arch -arch arm64 make", "run arch; inner make")]),
    program("xcrun", Command(0))
        .syntax(Syntax::Words)
        .with(Value, "-sdk -toolchain")
        .with(Lists, "-f|-find")
        .examples(&[
            ("xcrun --sdk macosx make", "run xcrun; inner make"),
            ("xcrun -f make", "run xcrun"),
        ]),
    program("sandbox-exec", Command(0))
        .with(Value, "-n -p -D")
        .with(Reads, "-f")
        .examples(&[("sandbox-exec -n a make", "run sandbox-exec; inner make")]),
    program("caffeinate", Command(0))
        .with(Value, "-t -w")
        .examples(&[("caffeinate -t 60 make", "run caffeinate; inner make")]),
    program("exec", Command(0))
        .with(Value, "-a")
        .examples(&[("exec -a b make", "run exec; inner make")]),
    program(
        "setsid busybox toybox unbuffer chronic coproc nocorrect cross-env fakeroot \
         torsocks proxychains valgrind rtk unshare firejail entr",
        Command(0),
    )
    .examples(&[("setsid -f make", "run setsid; inner make")]),
    program("nsenter systemd-run", Command(0))
        .with(Switch, "--user --scope --wait --pty")
        .with(Value, "-t|--target -u|--unit --property")
        .examples(&[("nsenter -t 1 -m make", "run nsenter; inner make")]),
    program("screen", Command(0))
        .with(Value, "-S -c -t")
        .examples(&[("screen -dmS a make", "run screen; inner make")]),
    program("tmux", Data)
        .with(Value, "-L -S -f")
        .subcommands(&[
            program("new new-session new-window neww split-window splitw run run-shell", Script(0))
                .with(Value, "-s -n -t -c -e -x -y"),
            program("send send-keys", Data).special(Special::RunsEach).with(Value, "-t"),
        ])
        .examples(&[("tmux new -d -s a 'make'", "run tmux; inner make")]),
    program("hyperfine concurrently", Data)
        .special(Special::RunsEach)
        .with(Runs, "--prepare --setup --cleanup")
        .examples(&[("hyperfine make ninja", "run hyperfine; inner make; inner ninja")]),
    program("at batch", CommandAfterDashes)
        .special(Special::OpensShell)
        .examples(&[("at now <<< make", "run at; name now; inner make")]),
    program("ionice", Command(0))
        .with(Value, "-c|--class -n|--classdata")
        .examples(&[("ionice -c 3 make", "run ionice; inner make")]),
    program("taskset chrt chroot gosu su-exec", Command(1))
        .examples(&[("taskset -c 0 make", "run taskset; name 0; inner make")]),
    program("strace ltrace", Command(0))
        .with(Value, "-e -p -s -u -E -P -a -I -b -S -X")
        .with(Writes, "-o|--output")
        .examples(&[("strace -e open make", "run strace; inner make")]),
    program("xvfb-run", Command(0))
        .with(Value, "-n|--server-num -s|--server-args -e|--error-file -f|--auth-file")
        .examples(&[("xvfb-run -a make", "run xvfb-run; inner make")]),
    program("dotenv", Command(0))
        .with(Names, "-e -f -v")
        .examples(&[("dotenv -e a -- make", "run dotenv; name a; inner make")]),
    program("flock", Command(1))
        .with(Value, "-w|--wait|--timeout -E|--conflict-exit-code")
        .with(Runs, "-c|--command")
        .examples(&[("flock a -c make", "run flock; inner make; name a")]),
    program("su runuser script", CommandAfterDashes)
        .special(Special::OpensShell)
        .with(Value, "-s|--shell -g|--group -u|--user")
        .with(Runs, "-c|--command")
        .examples(&[
            ("su dev -c make", "run su; inner make; name dev"),
            ("ls | su", "read-only ls; read .; run su; unknown"),
        ]),
    program("npx bunx pnpx uvx", Command(0))
        .with(Switch, "-y|--yes --no --no-install --bun")
        .special(Special::Fetches)
        .with(Value, "-p|--package --from --with --python -w|--workspace --registry")
        .with(Runs, "-c|--call")
        .examples(&[("npx -y tsc@5 -b", "run npx; inner tsc -b")]),
    program("watch", Script(0))
        .with(Value, "-n|--interval")
        .examples(&[("watch -n 1 'make; ls'", "run watch; inner make; inner ls; read .")]),
    program("ssh", Script(1))
        .special(Special::Elsewhere)
        .with(Value, "-b -B -c -D -e -I -J -l -L -m -O -p -Q -R -S -w -W")
        .with(Names, "-i -F -E -o")
        .examples(&[("ssh -p 22 a make", "run ssh; name a; inner make")]),
    program("parallel", Script(0))
        .special(Special::Feeds)
        .with(Value, "-j|--jobs -P -n|--max-args -N -L -S|--sshlogin --colsep --halt --timeout")
        .with(Placeholder, "-I")
        .with(Reads, "-a|--arg-file")
        .examples(&[("parallel -j 2 make ::: a", "run parallel; name a; inner make ?")]),
    program("sh bash dash zsh ksh ash mksh csh tcsh fish", Shell)
        .with(Switch, "--login --norc --noprofile --posix")
        .with(Value, "-o -O")
        .with(Reads, "--rcfile|--init-file")
        .with(Inline, "-c")
        .with(Lists, "--version --help")
        .examples(&[
            ("bash -eo pipefail -c 'make'", "run bash; inner make"),
            ("sh a.sh", "run sh; name a.sh; inner a.sh"),
            ("sh <<< make", "run sh; inner make"),
            ("ls | sh", "read-only ls; read .; run sh; unknown"),
        ]),
];
