//! Tests that a search is refused exactly when the real program would print a denied file.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use kedalio_policy::{Call, Chain, Context, Delegation, Reason, ReasonKind, Verdict};
use serde_json::json;
use tempfile::TempDir;

fn tree() -> TempDir {
    let top = tempfile::tempdir().unwrap();
    for (name, text) in [
        (".env", "KEY=secret"),
        (".gitignore", ".env\nbuild"),
        (".git/HEAD", ""),
        ("src/main.rs", "KEY"),
        ("docs/guide.md", "KEY"),
        ("build/site.pem", "KEY=secret"),
        ("api/vault/it's/db.rs", "KEY=secret"),
        ("api/lib.rs", "KEY"),
    ] {
        let file = top.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    symlink("../api", top.path().join("docs/link")).unwrap();
    top
}

fn judge(top: &TempDir, list: &str, call: &Call) -> (Verdict, Vec<Reason>) {
    let rules =
        json!({ "allow": ["Bash"], list: ["Read(.env)", "Read(*.pem)", "Read(/api/vault/**)"] });
    let chain = Chain::new([Delegation::from_value(&rules).unwrap()]);
    let mut context = Context::new(top.path().to_str().unwrap());
    kedalio_disk::look(&chain, call, &mut context);
    chain.explain(call, &context)
}

fn leaks(top: &TempDir, line: &str) -> bool {
    let output = Command::new("bash").args(["-c", line]).current_dir(top).output().unwrap();
    String::from_utf8_lossy(&output.stdout).contains("secret")
}

#[test]
fn only_a_command_that_would_print_a_denied_file_is_refused() {
    let top = tree();
    for line in [
        "grep -rn KEY .",
        "grep -r KEY",
        "grep -r KEY src docs",
        "grep -R KEY docs",
        "grep -r KEY docs/link/",
        "grep -r KEY d*/l*",
        "cd api && grep -r KEY ..",
        "grep -r --include='*.md' KEY .",
        "grep -r --include=*.rs KEY .",
        "grep -r --exclude=x --include='*.md' KEY .",
        "grep -r --exclude={.env,'*.pem'} --exclude-dir=vault KEY .",
        "grep -r --exclude-dir=.env --exclude='*.pem' --exclude-dir=vault KEY .",
        "tar cf - src docs",
        "tar chf - docs",
        "tar -cf - -C api .",
        "tar -cf - --exclude vault -C api .",
        "diff -rN src api",
        "find api -type f -exec cat {} +",
        "find api -name 'l*' -exec cat {} +",
        "find api -type f -exec ls {} +",
        "ls -R",
    ] {
        let (verdict, reasons) = judge(&top, "deny", &Call::bash(line));
        assert_eq!(verdict == Verdict::Deny, leaks(&top, line), "{line}: {reasons:?}");
    }
}

#[test]
fn the_options_that_a_refusal_names_make_the_search_safe_and_allowed() {
    let top = tree();
    for list in ["deny", "ask"] {
        for line in ["grep -r @ KEY .", "tar -cf - @ .", "find api -name '*.rs' @ -exec cat {} +"] {
            let (verdict, reasons) = judge(&top, list, &Call::bash(line.replace('@', "")));
            let options = reasons.into_iter().map(|reason| match reason.kind {
                Some(ReasonKind::OpensRestrictedFile { option, .. }) => option.unwrap(),
                other => panic!("{other:?}"),
            });
            let mended = line.replace('@', &Vec::from_iter(options).join(" "));
            let (after, reasons) = judge(&top, list, &Call::bash(&mended));
            assert_eq!(verdict, Verdict::Deny);
            // What `find` hands on is a glob to the rules, which may still ask.
            let most = if line.starts_with("find") { Verdict::Ask } else { Verdict::Allow };
            assert!(after <= most && !leaks(&top, &mended), "{mended}: {reasons:?}");
        }
    }
    // The owner can still be asked for a folder that is named.
    assert_eq!(judge(&top, "ask", &Call::bash("grep -r KEY api/vault")).0, Verdict::Ask);
}

#[test]
fn ripgrep_and_git_leave_out_what_is_ignored_unless_they_are_told_not_to() {
    let top = tree();
    fs::remove_dir_all(top.path().join("api/vault")).unwrap();
    let grep = |input| Call::new("Grep", input);
    for (call, is_refused) in [
        (Call::bash("rg KEY"), false),
        (Call::bash("rg --hidden KEY"), false),
        (Call::bash("rg -u KEY"), true),
        (Call::bash("rg -u -t rust KEY"), false),
        (Call::bash("rg -u --glob='!*.pem' KEY"), false),
        (Call::bash("rg -uu --glob='!*.pem' KEY"), true),
        (Call::bash("rg -u. --glob='!*.pem' KEY"), true),
        (Call::bash("rg -g '*' KEY"), true),
        (Call::bash("rg KEY build"), true),
        (Call::bash("rg --files -uu"), false),
        (Call::bash("git grep KEY"), false),
        (Call::bash("git grep --no-index KEY"), true),
        (Call::bash("git grep --no-index KEY -- '*.rs'"), false),
        (Call::bash("git grep --no-index KEY -- ':!*.env' ':!*.pem'"), false),
        (Call::bash("cp -r build out"), true),
        (Call::bash("cp -r src build"), false),
        (Call::bash("rsync -a src/ build/"), false),
        (Call::bash("zip -r out.zip ."), true),
        (Call::bash("zip -r out.zip . -x '*.env' -x '*.pem'"), false),
        (Call::bash("tar xf a.tar build"), false),
        (grep(json!({ "pattern": "KEY" })), false),
        (grep(json!({ "pattern": "KEY", "glob": "*.{rs,md}" })), false),
        (grep(json!({ "pattern": "KEY", "glob": "*" })), true),
        (grep(json!({ "pattern": "KEY", "path": "build" })), true),
    ] {
        let (verdict, reasons) = judge(&top, "deny", &call);
        assert_eq!(
            verdict,
            if is_refused { Verdict::Deny } else { Verdict::Allow },
            "{call:?}: {reasons:?}"
        );
    }
}

#[test]
fn a_search_is_found_anywhere_in_a_long_line() {
    let (top, filler) = (tree(), "true; ".repeat(20_000));
    for line in [format!("grep -r KEY .; {filler}"), format!("{filler} grep -r KEY .")] {
        assert_eq!(judge(&top, "deny", &Call::bash(line)).0, Verdict::Deny);
    }
}
