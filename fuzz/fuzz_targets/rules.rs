//! Fuzzes one rule: it is put in each list, and tried on a call that is made of its own words.

#![no_main]

use kedalio_fuzz::{call, is_readable, level, prints_and_parses_back, verdict};
use kedalio_policy::{Delegation, Verdict};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|rule: &str| {
    let (tool, pattern) =
        rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, ""));
    let pattern = pattern.trim_start_matches("domain:").trim_end_matches(":*");
    let call = match tool {
        "Bash" => call(pattern.trim_start_matches("command")),
        "WebFetch" => call(&format!("@WebFetch https://{pattern}")),
        _ => call(&format!("@{tool} {pattern}")),
    };
    let unruled = verdict(&level(&json!({})), &call);

    let allowing =
        Delegation::from_lists([rule], [], []).expect("an allow rule never fails a load");
    prints_and_parses_back(&allowing);
    let allowed = verdict(&level(&json!({"allow": [rule]})), &call);
    assert!(allowed == unruled || (unruled, allowed) == (Verdict::Ask, Verdict::Allow));
    for warning in allowing.warnings() {
        is_readable(&warning.to_string());
        assert_eq!(allowed, unruled, "a dropped rule grants nothing");
    }

    match Delegation::from_lists([], [], [rule]) {
        Err(error) => {
            is_readable(&error.to_string());
            is_readable(&error.hint().to_string());
        }
        Ok(denying) => {
            prints_and_parses_back(&denying);
            let under =
                |list: &str| verdict(&level(&json!({"allow": [rule], list: [rule]})), &call);
            let verdicts = [allowed, under("ask"), under("serious"), under("deny")];
            assert!(verdicts.is_sorted(), "a stricter list is never more lenient: {verdicts:?}");
            assert!(verdicts[3] >= unruled, "a rule that is also denied allows nothing");
        }
    }
});
