//! The table of programs that read files, such as `cat`, `grep` and `sed`.

use super::Operands::{InputThenOutput, Named, PatternThenRead, Read};
use super::Role::{
    Attached, InPlace, Names, Pair, Pattern, Reads, Recursive, Runs, Starts, Switch, Unsafe, Value,
    Writes,
};
use super::SafetyClass::{Listing, ReadOnly};
use super::{Program, Special, Syntax, program};

const SED: Program = program("sed", PatternThenRead)
    .safety(ReadOnly)
    .special(Special::Sed)
    .with(Value, "-e|--expression -l|--line-length")
    .with(Attached, "-i|-I|--in-place")
    .with(Reads, "-f|--file")
    .with(Pattern, "-e -f")
    .with(InPlace, "-i")
    .with(Unsafe, "-i -f")
    .may_run();

pub(super) const PROGRAMS: &[Program] = &[
    program("cat tac rev nl realpath readlink cmp comm strings od cksum", Read)
        .safety(ReadOnly)
        .examples(&[("cat -n a - b", "read-only cat; read a; read b")]),
    program("hexdump", Read)
        .safety(ReadOnly)
        .with(Reads, "-f|--format-file")
        .examples(&[("hexdump -fa b", "read-only hexdump; read a; read b")]),
    program("md5sum sha1sum sha256sum sha512sum shasum", Read)
        .safety(ReadOnly)
        .with(Value, "-a")
        .examples(&[("shasum -a 256 a", "read-only shasum; read a")]),
    program("head tail", Read)
        .options_first()
        .safety(ReadOnly)
        .with(Value, "-n|--lines -c|--bytes")
        .examples(&[("head -n 5 a", "read-only head; read a")]),
    program("wc", Read)
        .safety(ReadOnly)
        .with(Reads, "--files0-from")
        .with(Unsafe, "--files0-from")
        .examples(&[("wc -l a", "read-only wc; read a")]),
    program("cut", Read)
        .options_first()
        .safety(ReadOnly)
        .with(Value, "-d|--delimiter -f|--fields -c|--characters -b|--bytes")
        .examples(&[("cut -d / -f 2 a", "read-only cut; read a")]),
    program("paste column", Read)
        .safety(ReadOnly)
        .with(Attached, "-d")
        .examples(&[("paste -sd/ a", "read-only paste; read a")]),
    program("base64", Read)
        // FreeBSD's port writes to a second operand.
        .safety(Listing(1))
        .options_first()
        .with(Switch, "-d|-D|--decode --ignore-garbage")
        .with(Reads, "-i|--input")
        .with(Value, "-w|--wrap -b|--break")
        .with(Writes, "-o|--output")
        .with(Unsafe, "-o")
        .examples(&[("base64 -w 0 a", "read-only base64; read a")]),
    program("stat", Read)
        .options_first()
        .with(Attached, "-f -t")
        .safety(ReadOnly)
        .with(Value, "-c|--format --printf")
        .examples(&[("stat -c %s a", "read-only stat; read a")]),
    program("file", Read)
        .safety(ReadOnly)
        .with(Reads, "-f|--files-from -m|--magic-file -M")
        .with(Unsafe, "-C|--compile -f")
        .examples(&[("file a", "read-only file; read a")]),
    program("ls", Read)
        .options_first()
        .safety(ReadOnly)
        .defaults_here()
        .with(Switch, "-a|--all")
        .with(Value, "--ignore --hide")
        .with(Recursive, "-R|--recursive")
        .examples(&[("ls -la", "read-only ls; read ."), ("ls -R a", "read-only ls; read a/**")]),
    program("tree", Read)
        .safety(ReadOnly)
        .defaults_here()
        .recursive()
        .with(Value, "-L -I -P")
        .with(Reads, "--hintro --houtro --infofile --gitfile")
        .with(Writes, "-o")
        .with(Unsafe, "-o -R")
        .examples(&[("tree -L 2 -I .git", "read-only tree; read ./**")]),
    program("du", Read)
        .options_first()
        .safety(ReadOnly)
        .defaults_here()
        .recursive()
        .with(Value, "-d|--max-depth --exclude -B -I -t")
        .with(Reads, "-X|--exclude-from --files0-from")
        .with(Unsafe, "--files0-from")
        .examples(&[("du -d 1 a", "read-only du; read a/**")]),
    program("diff", Read)
        .safety(ReadOnly)
        .with(Switch, "--ignore-case --ignore-all-space")
        .with(Value, "-U -C -x|--exclude -I -L|--label -A -D -F -S -W")
        .with(Reads, "--from-file --to-file -X|--exclude-from")
        .with(Recursive, "-r|--recursive")
        .examples(&[("diff -r a b", "read-only diff; read a/**; read b/**")]),
    program("sort", Read)
        .safety(ReadOnly)
        .with(Value, "-k|--key -t|--field-separator -S|--buffer-size")
        .with(Reads, "--files0-from --random-source")
        .with(Writes, "-o|--output -T|--temporary-directory")
        .with(Runs, "--compress-program")
        .with(Unsafe, "-o -T --compress-program --files0-from")
        .examples(&[("sort -t / --out=b a", "run sort; write b; read a")]),
    program("uniq", InputThenOutput)
        .safety(Listing(0))
        .with(Switch, "-c|--count -d|--repeated -D -u|--unique -i|--ignore-case -z")
        .with(Value, "-f -s -w")
        .examples(&[("uniq -c", "read-only uniq"), ("uniq a b", "run uniq; read a; write b")]),
    program("xxd", InputThenOutput)
        .with(Value, "-l -s -c -g")
        .examples(&[("xxd -l 8 a", "run xxd; read a")]),
    program("less more bat zcat view", Read).examples(&[("less a", "run less; read a")]),
    program("grep egrep fgrep", PatternThenRead)
        .safety(ReadOnly)
        .with(Switch, "-c|--count -i|--ignore-case")
        .with(
            Value,
            "-e|--regexp -A|--after-context -B|--before-context -C -m|--max-count \
             --exclude --exclude-dir --label --group-separator --binary-files -D|--devices",
        )
        // On macOS it does not take the next word.
        .with(Attached, "--context")
        .with(Names, "--include -d|--directories")
        .with(Reads, "-f|--file --exclude-from")
        .with(Pattern, "-e -f")
        .with(Recursive, "-r|-R|--recursive|--dereference-recursive -d")
        .examples(&[
            ("grep -A 2 .env a", "read-only grep; read a"),
            ("grep -re x", "read-only grep; read ./**"),
        ]),
    program("rg", PatternThenRead)
        .safety(ReadOnly)
        .defaults_here()
        .recursive()
        .with(Switch, "--ignore")
        .with(
            Value,
            "-e|--regexp -A|--after-context -B|--before-context -C|--context -m|--max-count \
             -t|--type -T|--type-not -r|--replace -M|--max-columns -d|--max-depth -j|--threads \
             -E|--encoding --color --sort --sortr --type-add --type-clear \
             --max-filesize --colors --engine --pre-glob --hyperlink-format --path-separator \
             --context-separator --field-context-separator --field-match-separator",
        )
        .with(Names, "-g|--glob --iglob")
        .with(Reads, "-f|--file --ignore-file")
        .with(Runs, "--pre --hostname-bin")
        .with(Pattern, "-e -f --files")
        .with(Unsafe, "--pre --hostname-bin")
        .examples(&[("rg -t rust .env a", "read-only rg; read a/**")]),
    program("ag ack", PatternThenRead)
        .defaults_here()
        .recursive()
        .examples(&[("ag x", "run ag; read ./**")]),
    program("fd fdfind", PatternThenRead)
        .defaults_here()
        .recursive()
        .with(Value, "-e|--extension -t|--type -E|--exclude -d|--max-depth")
        .with(Starts, "-x|--exec -X|--exec-batch")
        .special(Special::Feeds)
        .examples(&[("fd -e rs -x make", "run fd; read ./**; inner make ?")]),
    program("find", Named)
        .syntax(Syntax::Words)
        .safety(ReadOnly)
        .special(Special::Finds)
        .with(
            Value,
            "-name -iname -path -ipath -wholename -regex -iregex -lname -type -maxdepth \
             -mindepth -size -mtime -mmin -atime -ctime -newermt -perm -user -group -printf",
        )
        .with(Reads, "-newer -files0-from")
        .with(Writes, "-fprint -fprint0 -fprintf -fls")
        .with(InPlace, "-delete|-rm")
        .with(
            Unsafe,
            "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls -files0-from",
        )
        .examples(&[
            ("find a -name .env", "read-only find; read a/**"),
            ("find a -delete", "run find; read a/**; write a/*/**"),
            ("find -name '*.o' -exec rm {} +", "run find; read ./**; editing rm; write *.o"),
        ]),
    Program { names: "gsed", ..SED }
        .alias("sed")
        .examples(&[("gsed p", "read-only gsed; inner sed p")]),
    SED.options_first().examples(&[
        ("sed -n '/.env/,5p' a", "read-only sed; read a"),
        ("sed -i.bak s/a/b/ c", "editing sed; write c"),
        ("sed 's/a/b/w c'", "run sed; name s/a/b/w c; name s/a/b/w; name c"),
    ]),
    program("awk gawk mawk nawk", PatternThenRead)
        .safety(ReadOnly)
        .options_first()
        .may_run()
        .special(Special::Awk)
        .with(Value, "-F|--field-separator")
        .with(Names, "-v|--assign -i|--include -e|--source")
        .with(Reads, "-f|--file")
        .with(Pattern, "-f -e")
        .with(InPlace, "-i")
        .examples(&[("awk -F : '/.env/' a", "read-only awk; read a")]),
    program("jq", PatternThenRead)
        .special(Special::Jq)
        .safety(ReadOnly)
        .with(Switch, "--slurp --raw-output --raw-input --args")
        .with(Value, "--indent")
        .with(Pair, "--arg --argjson --slurpfile --rawfile")
        .with(Reads, "--slurpfile --rawfile -L|--library-path")
        .with(Pattern, "-f|--from-file")
        .examples(&[("jq --arg a /b .env c", "read-only jq; read c")]),
    program("yq", PatternThenRead)
        .special(Special::Jq)
        .with(InPlace, "-i|--inplace")
        .examples(&[("yq -i .env a", "run yq; write a")]),
];
