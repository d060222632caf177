//! Tests of calls that are too large, too deep or malformed.

use kedalio_policy::{Call, CallError, Context, NESTING_MAX, SUBJECT_BYTES_MAX, Verdict};
use serde_json::json;

use crate::{chain, local};

fn verdict(call: &Call, context: &Context) -> Verdict {
    let rules = json!({"allow": ["Bash", "Read"], "deny": ["Bash(halt:*)", "Read(.env)"]});
    chain(rules).check(call, context).verdict()
}

#[track_caller]
fn is_refused(call: &Call, code: &str) {
    assert_eq!(call.validate().map_err(|error| error.code()), Err(code));
    assert_eq!(verdict(call, &local()), Verdict::Ask);
}

#[test]
fn a_command_may_be_as_long_as_the_limit_and_no_longer() {
    let longest = format!("echo {}", "a".repeat(SUBJECT_BYTES_MAX - 5));
    assert_eq!(verdict(&Call::bash(&longest), &local()), Verdict::Allow);
    is_refused(&Call::bash(longest + "a"), "call_too_long");
}

#[test]
fn a_command_may_nest_as_deeply_as_the_limit_and_no_deeper() {
    let forms = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("if a; then ", "; fi"),
        ("for a in b c; do ", "; done"),
        ("sudo ", ""),
        ("eval ", ""),
    ];
    for (open, close) in forms {
        let nested =
            |depth| Call::bash(format!("{}halt{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(NESTING_MAX).validate(), Ok(()), "{open}");
        assert_eq!(verdict(&nested(NESTING_MAX), &local()), Verdict::Deny, "{open}");
        is_refused(&nested(NESTING_MAX + 1), "call_too_deep");
    }
    for open in ["(", "$(", "${a:-", "$((", "a=($("] {
        assert_eq!(
            Call::bash(open.repeat(100_000)).validate(),
            Err(CallError::CallTooDeep),
            "{open}"
        );
    }
}

#[test]
fn a_line_that_expands_without_bound_is_never_allowed_and_still_denied() {
    let bombs = [
        format!("a=b; {}", "a=$a$a; ".repeat(200)),
        format!("cat {}; ", "{a,b}".repeat(200)),
        (0..40).map(|at| format!("f{}() {{ f{at}; f{at}; }}; ", at + 1)).collect(),
        "f() { f; }; f; ".to_owned(),
        format!("f() {{ {} }}; {}", "a; ".repeat(1000), "f; ".repeat(1000)),
        format!("a='{}'; {}", "b; ".repeat(1000), "eval $a; ".repeat(1000)),
        format!("{{ {} }} <<< '{}'; ", "sh; ".repeat(1000), "a; ".repeat(1000)),
        format!("find {}{}; ", "a ".repeat(1000), "-exec b {} + ".repeat(1000)),
        format!("{}{}", "trap a EXIT; ".repeat(1000), "cd /; ".repeat(1000)),
    ];
    for bomb in bombs {
        assert_eq!(verdict(&Call::bash(&bomb), &local()), Verdict::Ask, "{bomb}");
        assert_eq!(verdict(&Call::bash(bomb + "halt"), &local()), Verdict::Deny);
    }
}

#[test]
fn a_call_without_its_input_is_refused() {
    is_refused(&Call::new("Bash", json!({"command": ["ls"]})), "missing_input");
    is_refused(&Call::new("Read", json!(null)), "missing_input");
    is_refused(&Call::new("Grep", json!({"path": 1})), "missing_input");
    assert_eq!(verdict(&Call::bash("ls\0"), &local()), Verdict::Ask);
}

#[test]
fn a_context_with_a_relative_path_allows_nothing() {
    let context = Context { cwd: Some("src".into()), ..local() };
    assert_eq!(context.validate().map_err(|error| error.code()), Err("relative_path"));
    assert_eq!(verdict(&Call::bash("ls"), &context), Verdict::Ask);
}

#[test]
fn the_end_of_a_long_line_is_judged_as_that_of_a_short_one() {
    let rules =
        json!({"allow": ["Bash"], "deny": ["Bash(halt:*)", "Read(/src/key)", "Bash(a | b)"]});
    let (chain, context) = (chain(rules), crate::guarded());
    for (line, padding, expected) in [
        ("A=halt; @ $A", "true; ", Verdict::Deny),
        ("cd src && @ cat key", "true && ", Verdict::Deny),
        ("cd src || @ true && cat key", "cd /opt || ", Verdict::Deny),
        ("cd docs && @ true || cat src/key", "true && ", Verdict::Deny),
        ("cd docs && @ cat src/key", "true && ", Verdict::Allow),
        ("f() { cat key; }; @ cd src; f", "true; ", Verdict::Deny),
        ("f() { sh <<E; }\ncat key\nE\n@ cd src; f", "true; ", Verdict::Deny),
        ("trap 'cat key' EXIT; @ cd src", "true; ", Verdict::Deny),
        ("ln -s src b; @ cat b/key", "true; ", Verdict::Deny),
        ("git switch main; @ git push origin HEAD", "true; ", Verdict::Serious),
        ("sh <<E; @\nhalt\nE", "true; ", Verdict::Deny),
        ("cat <<E; @\nhalt\nE", "true; ", Verdict::Allow),
        ("a | c; @ c | b", "c | c; ", Verdict::Allow),
        ("@ )", "true; ", Verdict::Ask),
        ("@", "true && ", Verdict::Ask),
    ] {
        for count in [1, 20_000] {
            let call = Call::bash(line.replace('@', &padding.repeat(count)));
            assert_eq!(chain.check(&call, &context).verdict(), expected, "{line} with {count}");
        }
    }
}
