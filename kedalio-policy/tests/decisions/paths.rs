//! Tests of path rules, for the file tools and for the shell.

use kedalio_policy::Context;
use serde_json::json;

use crate::{call, check, check_in, local};

#[test]
fn allow_patterns_follow_gitignore() {
    check(
        json!({"allow": ["Edit(lib/**)", "Edit(*.txt)", "Edit(/[ab]?.md)", "Edit(~/tmp/)", "Read(//opt/**)", "Edit(!keep.txt)"]}),
        "
        allow @Edit lib/a/b.rs
        allow @Write ~/app/src/../a/.b.TXT
        allow @NotebookEdit a1.md
        allow @Read ~/tmp/a/b
        allow @Grep /opt
        ask   @Edit a/lib/b.rs
        ask   @Edit a/a1.md
        ask   @Edit a/keep.txt
        ask   @Edit ../a.txt
        ask   @Edit /home/dev/APP/a.txt
        ask   @Edit /opt/a
        ",
    );
}

#[test]
fn restrictive_patterns_are_read_every_way() {
    check(
        json!({
            "allow": ["Edit(//**)"],
            "deny": [
                "Read(keys/**)", " Write( *.{crt,p12} ) ", "Edit(app/[id]/**)", "Read(/home/dev/mail)",
                "Grep($HOME/.ssh/*)", "Read(../vault/**)", "Read(file_path:*.key)", "Read(**/.aws/**)",
            ],
        }),
        "
        deny  @Read a/KEYS/b
        deny  @Glob keys
        deny  @Write keys/a
        deny  @Edit a/b.p12
        deny  @Edit app/[id]/a
        deny  @Edit app/i/a
        deny  @Read /home/dev/mail/a
        deny  @Read home/dev/mail
        deny  @Read ~/.ssh/a
        deny  @Read /home/dev/vault/a
        deny  @Read a.key
        ask   @Read ~/.aws/config
        allow @Read a/b.p12
        allow @Grep .
        ",
    );
}

#[test]
fn an_accent_matches_whether_or_not_it_is_composed() {
    check(json!({"deny": ["Read(cle\u{301}s)", "Read(é)"]}), "deny cat clés/a\ndeny cat e\u{301}");
}

#[test]
fn an_exception_cancels_only_earlier_patterns_of_its_list() {
    check(
        json!({
            "ask": ["Read(*.local)"],
            "deny": ["Read(!.env.test)", "Read(.env*)", "Read(keys/**)", "Read(!*.sample)", "Read(!*.local)"],
        }),
        "
        deny  @Read .env.test
        deny  @Read keys/a.sample
        ask   @Read .env.local
        allow @Read .env.sample
        ",
    );
}

#[test]
fn path_rules_reach_the_shell() {
    check(
        json!({"allow": ["Bash"], "deny": ["Read(.env)", "Read(*.pem)", "Edit(/conf/live/**)"]}),
        r#"
        deny  /bin/cat -n a/../.env
        deny  less .{env,b}
        deny  cp .env a
        deny  rm .env
        deny  echo A=1 >> .env
        deny  tail keys/*.pem
        deny  cat "$DIR/.env"
        deny  dd if=.env
        deny  git -C a add .env
        deny  find . -name .env -exec cat {} +
        deny  cd conf && truncate -s 0 live/a
        deny  cp a/live conf
        deny  sort -o conf/live/a b
        ask   cat .e?v
        ask   cat a.*
        ask   cat $FILE
        ask   rm -r conf
        ask   git show HEAD:a/.env
        ask   docker run --env-file=.env a
        ask   curl -d @.env a
        ask   ENV_FILE=.env make
        ask   git checkout -- conf/live/a
        allow cat *.rs conf/live/a
        allow grep -r KEY .
        allow rm -r conf/test
        allow make $TARGET
        allow cd conf/live && make all
        "#,
    );
}

#[test]
fn bare_read_and_edit_cover_every_read_and_write() {
    check(
        json!({"allow": ["Bash", "Write"], "deny": ["Edit"]}),
        "deny @Write /tmp/a\ndeny make > a\nask perl -pi a.txt\nallow cargo test\nallow cat a.txt",
    );
    check(json!({"ask": ["Read"]}), "ask @Grep src\nask cat a\nallow echo a");
}

#[test]
fn a_link_needs_both_names_allowed_and_neither_restricted() {
    let links = [
        ("app/out", "/var/out"),
        ("app/alias", "/home/dev/app/.env"),
        ("app/loop", "/home/dev/app/loop/a"),
    ];
    let links = links.map(|(link, target)| (format!("/home/dev/{link}"), target.to_owned()));
    check_in(
        &Context { links: links.into(), ..local() },
        json!({"allow": ["Edit(/**)"], "deny": ["Read(.env)"]}),
        "
        deny  @Read alias
        deny  cat ali*
        ask   @Write out/a
        ask   cat out/../a
        ask   git -C out log
        ask   @Read loop
        allow @Write outer/a
        ",
    );
}

#[test]
fn a_worktree_behind_a_link_is_still_the_worktree() {
    let links = [("/home".to_owned(), "/mnt/home".to_owned())];
    check_in(
        &Context { links: links.into(), ..local() },
        json!({"allow": ["Edit(/src/**)"]}),
        "allow @Write src/a\nallow cat a\nask @Write a",
    );
}

#[test]
fn a_restriction_that_needs_a_missing_home_asks() {
    check_in(
        &Context::new("/srv/app"),
        json!({"allow": ["Bash", "Read"], "deny": ["Read(~/.ssh/**)"]}),
        "ask @Read /root/.ssh/a\nask cat ~/a\nallow @Read a",
    );
}

#[test]
fn a_host_is_told_every_path_that_may_be_a_link() {
    let paths = call("cat a/../b src/*.rs > /tmp/c; make --file=d").paths(&local());
    let inside = ["a", "b", "d", "src"].map(|name| format!("/home/dev/app/{name}"));
    assert_eq!(paths, [&inside[..], &["/tmp/c".to_owned()]].concat());
}

#[test]
fn a_trap_is_judged_in_every_directory_that_the_line_goes_on_to() {
    check(
        json!({"allow": ["Bash"], "deny": ["Edit(/config/a)"]}),
        "
        deny  trap 'rm a' EXIT; cd config
        ask   trap 'rm a; cd config' ERR; false; false
        allow trap 'rm a' EXIT; cd src
        ",
    );
}

#[test]
fn an_argument_that_looks_like_an_assignment_has_its_home_expanded() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(make TO=/home/dev/live)"]}),
        "
        deny  make TO=~/live
        allow make TO='~/live'
        ",
    );
}

#[test]
fn only_later_exceptions_cancel_however_many_there_are() {
    let rules = ["Read(a*)", "Read(!ab)", "Read(!a?)"].repeat(2000);
    check(json!({"deny": rules}), "allow @Read ab\ndeny @Read abc");
    let rules = [rules, vec!["Read(*b)", "Read(!b)"]].concat();
    check(json!({"deny": rules}), "deny @Read ab\nallow @Read ac");
}

#[test]
fn a_sourced_here_string_moves_the_shell_itself() {
    check(
        json!({"allow": ["Bash"], "deny": ["Edit(/config/a)"]}),
        "deny . /dev/stdin <<< 'cd config'; rm a",
    );
}

#[test]
fn a_rule_on_an_output_redirection_spares_input_and_other_writes() {
    check(
        json!({"allow": ["Bash", "Edit(//**)"], "deny": ["Bash(> /tmp/a)"]}),
        "deny ls > /tmp/a\nallow cat < /tmp/a\nallow @Write /tmp/a",
    );
}
