//! Fuzzes the analysis of a command line. Nothing is ever run.

#![no_main]

use std::sync::LazyLock;

use kedalio_fuzz::{context, level, verdict};
use kedalio_policy::{Call, Chain, Effect, Verdict, normalize_path};
use serde_json::json;

static CHAIN: LazyLock<Chain> =
    LazyLock::new(|| level(&json!({"allow": ["Bash"], "deny": ["Bash(rm:*)", "Read(.env)"]})));

libfuzzer_sys::fuzz_target!(|line: &str| {
    let call = Call::bash(line);
    let own = verdict(&CHAIN, &call);
    assert!(call.validate().is_ok() || own > Verdict::Allow);
    for effect in call.effects(&context()) {
        match effect {
            Effect::Unknown { .. } => assert!(own > Verdict::Allow, "{effect:?} is allowed"),
            Effect::Run { ref words, .. } if words[0] == "rm" => {
                assert!(own > Verdict::Allow, "{effect:?} is allowed");
            }
            Effect::Read { path, exact: true } | Effect::Write { path, exact: true } => {
                assert_eq!(normalize_path(&path), path);
                assert!(path != "/runs/a/.env" || own > Verdict::Allow, "{path} is allowed");
            }
            _ => {}
        }
    }
    assert!(call.paths(&context()).iter().all(|path| path.starts_with('/')));

    // Bash runs the first line before it reads the next, so nothing after it can hide it.
    assert_eq!(verdict(&CHAIN, &Call::bash(format!("rm a\n{line}"))), Verdict::Deny);
    let quoted = line.replace('\'', r"'\''").replace('\0', "");
    assert_eq!(verdict(&CHAIN, &Call::bash(format!("echo '{quoted}'"))), Verdict::Allow);
    if own == Verdict::Deny && !line.contains('\0') {
        assert!(verdict(&CHAIN, &Call::bash(format!("eval -- '{quoted}'"))) > Verdict::Allow);
    }
});
