//! The table of programs that change files, such as `rm`, `cp` and `tar`.

use super::Operands::{Copied, Data, ModeThenWritten, Moved, Named, Removed, Written};
use super::Role::{
    Directory, InPlace, Names, Pattern, Reads, Recursive, Runs, Switch, Target, Value, Writes,
};
use super::SafetyClass::Editing;
use super::{Program, Special, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("rm", Removed)
        .safety(Editing)
        .with(Switch, "-f|--force -d|--dir -v|--verbose --no-preserve-root")
        .with(Recursive, "-r|-R|--recursive")
        .examples(&[("rm -fr a", "editing rm; write a/**")]),
    program("rmdir", Removed).safety(Editing).examples(&[("rmdir a", "editing rmdir; write a")]),
    program("unlink shred", Removed)
        .with(Value, "-n|--iterations -s|--size")
        .examples(&[("shred -n 1 a", "run shred; write a")]),
    program("mkdir", Written)
        .safety(Editing)
        .with(Switch, "-p|--parents")
        .with(Value, "-m|--mode")
        .examples(&[("mkdir -m 700 a", "editing mkdir; write a")]),
    program("touch", Written)
        .safety(Editing)
        .with(Value, "-d|--date -t")
        .with(Reads, "-r|--reference")
        .examples(&[("touch -r a b", "editing touch; read a; write b")]),
    program("tee sponge mkfifo sudoedit", Written)
        .with(Switch, "-a|--append")
        .examples(&[("tee -a a", "run tee; write a")]),
    program("truncate", Written)
        .with(Value, "-s|--size")
        .with(Reads, "-r|--reference")
        .examples(&[("truncate -s 0 a", "run truncate; write a")]),
    program("cp", Copied)
        .safety(Editing)
        .with(Switch, "-f|--force")
        .with(Value, "-S|--suffix")
        .with(Target, "-t|--target-directory")
        .with(Recursive, "-r|-R|--recursive -a|--archive")
        .examples(&[
            ("cp -r a b", "editing cp; read a/**; write b; write b/a/**"),
            ("cp -t a b", "editing cp; read b; write a; write a/b"),
        ]),
    program("install", Copied)
        .with(Value, "-m|--mode -o|--owner -g|--group -S|--suffix")
        .with(Target, "-t|--target-directory")
        .with(Runs, "--strip-program")
        .with(Switch, "--strip")
        .with(InPlace, "-d|--directory")
        .examples(&[("install -m 755 a b", "run install; read a; write b; write b/a")]),
    program("mv", Moved)
        .safety(Editing)
        .recursive()
        .with(Switch, "-f|--force")
        .with(Value, "-S|--suffix")
        .with(Target, "-t|--target-directory")
        .examples(&[("mv a b", "editing mv; write a/**; write b; write b/a/**")]),
    program("ln link", Copied)
        .special(Special::Links)
        .with(Switch, "-s|--symbolic -f|--force")
        .with(Value, "-S|--suffix")
        .with(Target, "-t|--target-directory")
        .examples(&[(
            "ln -s a b; cat b/c",
            "run ln; read a; write b; write b/a; read-only cat; read b/c; read a/c",
        )]),
    program("chmod chown chgrp", ModeThenWritten)
        .with(Reads, "--reference")
        .with(Pattern, "--reference -r -w -x")
        .with(Recursive, "-R|--recursive")
        .examples(&[
            ("chmod -R 755 a", "run chmod; write a/**"),
            ("chmod -x a", "run chmod; write a"),
        ]),
    program("dd", Data)
        .unordered()
        .special(Special::Dd)
        .examples(&[("dd if=a of=b bs=1", "run dd; read a; write b")]),
    program("zip", Named)
        .recursive()
        .with(Value, "-x|--exclude")
        .examples(&[("zip -r a b -x .env", "run zip; name a/**; name b/**")]),
    program("tar", Named)
        .recursive()
        .with(Switch, "-x|--extract|--get -c|--create")
        .with(Value, "--exclude")
        .with(Names, "-f|--file -C|--directory")
        .with(Runs, "--to-command -I|--use-compress-program")
        .examples(&[("tar -cf a --exclude .env b", "run tar; name a; name b/**")]),
    program("rsync", Named)
        .recursive()
        .with(Value, "--exclude")
        .with(Runs, "-e|--rsh")
        .examples(&[("rsync --exclude .env a b", "run rsync; name a/**; name b/**")]),
    program("patch", Named)
        .with(Directory, "-d|--directory")
        .with(Reads, "-i|--input")
        .with(Writes, "-o|--output")
        .examples(&[("patch -i a", "run patch; read a")]),
    program("curl", Named)
        .with(
            Switch,
            "-s|--silent -S|--show-error -L|--location -f|--fail -k|--insecure -I|--head \
             -O|--remote-name",
        )
        .with(Value, "-X|--request -w|--write-out -A|--user-agent -m|--max-time")
        .with(Names, "-d|--data -F|--form -H|--header -u|--user")
        .with(Reads, "-T|--upload-file -K|--config")
        .with(Writes, "-o|--output -D|--dump-header -c|--cookie-jar")
        .examples(&[("curl -so a b", "run curl; write a; name b")]),
    program("wget", Named)
        .with(Switch, "-q|--quiet")
        .with(Reads, "-i|--input-file --post-file")
        .with(Writes, "-O|--output-document -o|--output-file -P|--directory-prefix")
        .examples(&[("wget -O a b", "run wget; write a; name b")]),
];
