//! Generates shell lines that are safe to run in a scratch folder, and that end.
//!
//! - A program is a recorder, or comes from `$p`, which has only those. A plain word follows, so
//!   that no other text becomes the program when `$p` is empty.
//! - A directory is `a` or `b`, and `..` only ever follows one of them.
//! - The name of a file that is written starts with `f`, as no folder's does.
//! - Each loop has a counter of its own, and a function calls only those made before it.

use crate::dice::Dice;

const DEPTH_MAX: usize = 3;

// In a form, `‹c›` stands for something generated, of the kind that `Writer::part` has for `c`.

const LISTS: &[&str] = &[
    "‹c›",
    "‹c›",
    "‹c›; ‹s›",
    "‹c›\n‹s›",
    "‹c› && ‹s›",
    "‹c› || ‹s›",
    "‹c› &&\n‹c› || ‹c›",
    "‹c› | ‹c›",
    "‹c› |& ‹c›",
    "‹c› & ‹s›",
    "! ‹c›",
    "time ‹c›",
    "time -p ‹c›",
    "‹c› | ‹v›; ‹s›",
    "‹v› || ‹s›",
    "! ‹v› && ‹s›",
    "‹v› & ‹s›",
    "‹c› # two; 'a\n‹s›",
    "‹v›; ‹s›",
    "‹v›; ‹s›",
    "‹v› && ‹s›",
    "‹v›; ‹v›; ‹s›",
];

const COMPOUNDS: &[&str] = &[
    "( ‹s› )‹r›",
    "{ ‹s›; }‹r›",
    "if ‹s›; then ‹s›; fi‹r›",
    "if ‹c›; then ‹s›; elif ‹c›\nthen ‹c›; else ‹s›; fi",
    "case ‹w› in w) ‹s›;; (a|‹w›) ‹s›;& *) ‹c›;;& ?) ‹c›;; esac",
    "for x in ‹w› ‹w›; do ‹s›; done‹r›",
    "for p in one two; do ‹s›; done",
    "for d in a b; do ‹s›; done",
    "for x in w v; do ‹c› && ‹j›; ‹s›; done",
    "for x; do ‹s›; done",
    "for ((i‹#› = 0; i‹#› < 2; i‹#›++)); do ‹s›; done",
    "while (( i‹#›++ < 2 )); do ‹s›; ‹c› || ‹j›; ‹v›; done",
    "until (( i‹#›++ > 1 )) || ‹c›; do ‹s›; done",
    "while read -r x; do ‹s›; done <<< ‹w›",
    "{ g‹#›() { ‹s›; }; ‹s›; g‹#› ‹w›; }",
    "{ function g‹#› { local x=‹w›; ‹c› || return; ‹s›; }‹r›; ‹v›; g‹#›; ‹c›; }",
    "{ g‹#›() ( ‹s› ); x=‹l› g‹#›; ‹c›; }",
    "[[ ‹w› == ‹w› || -n ‹w› ]]",
    "[ -n \"‹x›\" ]",
    "(( n += 1 ))",
    "eval ‹q›",
    "x=‹l› eval ‹q›",
    "builtin eval ‹q›",
    "{ e‹#›=‹q›; eval \"$e‹#›\"; }",
    "bash -c ‹q›‹r›",
    "bash -ec ‹q› name ‹w›",
    "x=‹w› bash -c ‹q›",
    "env y=‹l› bash -c ‹q›",
    // Bash reads a whole group before it runs any, so no program can take a line of the script.
    "bash <<< '{ '‹q›'; }'",
    "trap ‹q› EXIT",
    "( trap ‹q› EXIT; ‹v› )",
    "( trap ‹q› ERR; ‹v›; fails; ‹c› )",
    "if ‹v›; then ‹s›; else ‹s›; fi",
    "{ ‹v›; }‹r›",
    "source /dev/stdin <<< ‹q›",
    "{ bash <<'E‹#›'\n{ ‹s›; }\nE‹#›\n}",
    "{ reads <<E‹#›\ntwo '‹x›' \"‹x›\" \\$(two)\nE‹#›\n}",
    "{ reads <<-\\E‹#› | one\n\t$(two)\n\tE‹#›\n}",
    "{ one <<E‹#› <<'F‹#›'; two\n‹x›\nE‹#›\n‹x›\nF‹#›\n}",
    "{ cd ‹d› && ‹s›; }",
    "{ cd a && one > ../f && cd ..; }",
    "{ pushd ‹d›; ‹c›; popd; }",
    "( exec ‹p› ‹w› )",
    "( ‹c› || exit; ‹s› )",
    "{ says ‹w› | xargs ‹p› ‹w›; }",
    "{ says w | xargs -I % ‹p› % ‹l›; }",
    "find . -name '*n' -exec one ‹l› {} \\;",
];

/// Commands that change the shell.
const CHANGES: &[&str] = &[
    "x=‹w›",
    "x=‹l›",
    "y=‹l›",
    "y=‹w› x=$y",
    "x+=‹l›",
    "x='w  v'",
    "x=",
    "export x=‹w›",
    "declare y=‹l›",
    "unset x",
    "read -r x y <<< ‹w›",
    "printf -v x %s ‹w›",
    "z=(‹w› ‹w›)",
    "x[1]=‹l›",
    "set -- ‹w› ‹l›",
    "n=2",
    "let n=n+1",
    "p=two",
    "p='one v'",
    "d=a",
    "t=f1",
    "t=b/f2",
    "cd ‹d›",
    "cd ‹d›",
    "cd",
    "cd -",
    "exec 3> ‹t›",
    "IFS=,",
    "set -e",
    "set -f",
    "shift",
    "command cd ‹d›",
    "eval cd ‹d›",
    "x=‹l› cd ‹d›",
    "x=‹l› :",
    "command export x=‹l›",
    "declare -u x",
    "readonly y=‹l›",
    "export x y=$x",
    "x=‹l› y=$x",
    "mapfile -t x <<< ‹l›",
    "getopts k x -k",
    "(( x = 1 ))",
    "shopt -s lastpipe",
    "CDPATH=a",
];

const PROGRAMS: &[&str] = &["one", "two", "fails", "says", "reads"];
const SPELLED_PROGRAMS: &[&str] = &[
    "'one'",
    "t\"w\"o",
    "\\one",
    "$'\\x6fne'",
    "$'t\\167o'",
    "o\\\nne",
    "{one,v}",
    "t{w,}o",
    "$p w",
    "$(echo two) w",
];
const WRAPPERS: &[&str] = &[
    "command",
    "env",
    "env -u x y=v",
    "env -C a",
    "timeout 60",
    "timeout -s KILL 60",
    "nice -n 1",
    "nohup",
    "x=‹w›",
    "y=‹l› x=$y",
];

const LITERALS: &[&str] =
    &["w", "v", "a", "-k", "'w v'", "\"\"", "w\\ v", "w,v", "'$(two)'", "\\;", "w#v", "$'w\\tv'"];
const WORDS: &[&str] = &[
    "‹x›",
    "\"‹x›\"",
    "w‹x›",
    "\"w ‹x›\"'v'",
    "‹l›‹l›",
    "{w,v}",
    "w{1..3}",
    "{a,{b,‹l›}}v",
    "{w,\"$x\"}",
    "{w}",
    "{,}",
    "~",
    "~/w",
    "x=~",
    "[ab]",
    "i*",
    "\"$@\"",
    "\"${z[@]}\"",
];
const VARIABLES: &[&str] = &["$x", "${x}", "$y", "${y}", "$1", "${#x}", "${x%v}", "$((n + 1))"];
const EXPANSIONS: &[&str] = &[
    "$( ‹s› )",
    "$(says ‹w›)",
    "$(echo ‹l›)",
    "$(< in)",
    "‹b›",
    "${x:-$( ‹c› )}",
    "${y:=‹l›}",
    "${x/w/$( ‹c› )}",
    "${u:-'$(two)'}",
    "$[n * 2]",
];
/// Ways to run a command that its text does not show.
const HIDDEN: &[&str] = &[
    "{ h='z[$(two v)]'; (( h )); }",
    "{ h='z[$(two v)]'; one ${z[h]} ${!h}; }",
    "{ h='$(two v)'; one ${h@P}; }",
    "[[ 'z[$(two v)]' -eq 1 ]]",
    "test -v 'z[$(two v)]'",
    "$(says two) w",
    "{ says two | bash; }",
    "source <(says two)",
];

const DIRECTORIES: &[&str] = &["a", "b", "./a/", "a/../b", "\"$d\"", "~/a", "missing"];
const TARGETS: &[&str] =
    &["f", "a/f", "./b//f1", "'f 2'", "f‹l›", "\"f$x\"", "\"$t\"", "~/f", "\"$PWD/f\"", "\"f‹x›\""];
const REDIRECTIONS: &[&str] = &[
    " > ‹t›",
    " >>‹t›",
    " 2>‹t›",
    " &> ‹t›",
    " &>>‹t›",
    " >| ‹t›",
    " >& ‹t›",
    " 4<> ‹t›",
    " < in",
    " <a/in",
    " 2>&1",
    " >/dev/null",
    " <<< ‹w›",
    " < <( ‹c› )",
    " > >( ‹c› )",
];

pub(crate) fn line(dice: &mut Dice) -> String {
    let start = dice.pick(&["", "x=w; p=one; ", "x=w y='v w' p=one d=b t=f; "]);
    start.to_owned() + &Writer { dice, depth: 0, forms: 0 }.part('s')
}

struct Writer<'a> {
    dice: &'a mut Dice,
    depth: usize,
    /// How many forms have been filled, which gives each a number for its own names.
    forms: usize,
}

impl Writer<'_> {
    fn part(&mut self, kind: char) -> String {
        let may_nest = self.depth < DEPTH_MAX;
        match kind {
            's' if may_nest => self.fill(LISTS),
            'c' if self.dice.one_in(200) => self.fill(HIDDEN),
            'c' if may_nest && self.dice.one_in(2 + self.depth) => self.nested(COMPOUNDS),
            's' | 'c' => self.simple(),
            'v' => self.fill(CHANGES),
            'j' => self.fill(&["break", "continue"]),
            'p' => self.fill(PROGRAMS),
            'w' if self.dice.one_in(2) => self.fill(WORDS),
            'w' | 'l' => self.fill(LITERALS),
            'x' if may_nest && self.dice.one_in(3) => self.nested(EXPANSIONS),
            'x' => self.fill(VARIABLES),
            'd' => self.fill(DIRECTORIES),
            't' => self.fill(TARGETS),
            'r' if may_nest && self.dice.one_in(3) => self.nested(REDIRECTIONS),
            'r' => String::new(),
            'q' => self.quoted(),
            'b' => format!("`says {}`", escaped(&self.part('w'), "\\`$")),
            _ => unreachable!("no form has ‹{kind}›"),
        }
    }

    fn simple(&mut self) -> String {
        let mut text = String::new();
        if self.dice.one_in(5) {
            text += &(self.fill(WRAPPERS) + " ");
        }
        let programs = if self.dice.one_in(10) { SPELLED_PROGRAMS } else { PROGRAMS };
        text += &self.fill(programs);
        for _ in 0..self.dice.roll(3) {
            text += &self.fill(&[" ‹w›", " ‹w›", " $x", " \"$y\"", " \\\n ‹w›"]);
        }
        text + &self.part('r')
    }

    /// A script as one word.
    fn quoted(&mut self) -> String {
        let script = self.part('s');
        match self.dice.roll(3) {
            0 => format!("'{}'", script.replace('\'', r"'\''")),
            1 => format!("\"{}\"", escaped(&script, "\\`$\"")),
            _ => format!("$'{}'", escaped(&script, "\\'").replace('\n', r"\n")),
        }
    }

    fn nested(&mut self, forms: &[&str]) -> String {
        self.depth += 1;
        let text = self.fill(forms);
        self.depth -= 1;
        text
    }

    fn fill(&mut self, forms: &[&str]) -> String {
        self.forms += 1;
        let (number, form) = (self.forms, self.dice.pick(forms));
        let piece = |(at, text): (usize, &str)| match text.chars().next() {
            Some('#') if at % 2 == 1 => number.to_string(),
            Some(kind) if at % 2 == 1 => self.part(kind),
            _ => text.to_owned(),
        };
        form.split(['‹', '›']).enumerate().map(piece).collect()
    }
}

fn escaped(text: &str, special: &str) -> String {
    text.chars()
        .flat_map(|ch| special.contains(ch).then_some('\\').into_iter().chain([ch]))
        .collect()
}
