//! Tests that the longest lines take bounded memory. This program counts its allocations, so it
//! stands apart from the other tests.

use kedalio_policy::{Call, Chain, Context, Delegation, SUBJECT_BYTES_MAX, Verdict, suggest};
use serde_json::json;

const PEAK_BYTES_MAX: u64 = 64_000_000;

/// A line of the greatest length: `unit` over and over, with a new number for each `#`.
fn line(start: &str, unit: &str, end: &str) -> String {
    let mut line = start.to_owned();
    for number in 0.. {
        let next = unit.replace('#', &number.to_string());
        if line.len() + next.len() + end.len() > SUBJECT_BYTES_MAX {
            break;
        }
        line += &next;
    }
    line + end
}

#[track_caller]
fn check(expected: Verdict, shapes: &[(&str, &str, &str)]) {
    let deny = [
        "Bash(halt:*)",
        "Bash(rm -rf a/b)",
        "Bash(b x/y.z)",
        "Bash(*DROP TABLE*)",
        "Bash(while true:*)",
        "Read(.env)",
    ];
    let rules = json!({"allow": ["Bash(make:*)", "Bash(a:*)", "Bash(sh:*)"], "deny": deny});
    let chain = Chain::new([Delegation::from_value(&rules).expect("the rules load")]);
    let context = Context {
        home: Some("/home/dev".into()),
        runs_root: Some("/srv/runs".into()),
        ..Context::new("/srv/runs/a/work")
    };
    let mut wrong = Vec::new();
    for (start, unit, end) in shapes {
        let (call, mut answer) = (Call::bash(line(start, unit, end)), None);
        let peak = allocation_counter::measure(|| answer = Some(chain.explain(&call, &context)));
        let (verdict, reasons) = answer.expect("it was measured");
        let (peak, stored) = (peak.bytes_max, json!(reasons).to_string().len());
        let row = format!("{start:.20}[{unit}]{end:.20}: {verdict}, {peak} B, {stored} B stored");
        println!("{row:?}");
        if verdict != expected || peak > PEAK_BYTES_MAX || stored > 200_000 {
            wrong.push(row);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without --release")]
fn a_long_line_that_the_rules_cover_is_allowed() {
    let shapes = [
        ("", "a;", ""),
        ("", "echo a && ", "a"),
        ("a() { make; }; A=src; ", "cat $A/file# && ", "a"),
        ("echo", " word", ""),
        ("cat", " src/f#", ""),
        ("cat <<E\n", "some text\n", "E"),
        ("", "make test# && make lint & ", ""),
        ("(", "make -C src/some/long/folder/name test-number-#\n", ")"),
    ];
    check(Verdict::Allow, &shapes);
}

#[test]
fn one_long_command_and_one_that_expands_stay_within_the_bound() {
    let words = format!("A='{}'; a", "b ".repeat(9000));
    check(Verdict::Ask, &[("b -", "b", ""), (&words, " $A", ""), ("{ ", "a;", "}")]);
}

#[test]
fn a_long_line_that_may_climb_to_other_runs_is_serious() {
    check(Verdict::Serious, &[("", "cd d#; make > log; cd ..; ", "")]);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without --release")]
fn a_denied_command_is_found_at_the_end_of_a_long_list() {
    let shapes = [
        ("", "cd d#; make > log; cd ..; ", "halt"),
        ("A=halt; ", "a\n", "$A"),
        ("f() { $A; }; ", "ls || ", "a; A=halt; f"),
        ("", "v#=1; a &", "halt"),
        ("halt", " ab", ""),
    ];
    check(Verdict::Deny, &shapes);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without --release")]
fn a_long_line_of_any_other_shape_is_asked_about_within_the_bound() {
    let (words, letters) = ("b ".repeat(9000), "b".repeat(100_000));
    let (words, letters) = (format!("A='{words}'; a"), format!("A=-{letters}; a"));
    let deletes = format!(" -name {} -delete", "n".repeat(250));
    let (deep, wrapped) = (format!("cd {}; ", "d/".repeat(2000)), "sudo env ".repeat(30));
    let shapes = [
        ("", "b#;", ""),
        ("", "a|", "a"),
        ("{ ", "a;", "}"),
        ("sh -c '", "a;", "'"),
        ("eval", " b;", ""),
        ("cat", " a", ""),
        ("b -", "b", ""),
        ("b", " -b", ""),
        ("b ", "$a", ""),
        ("b ", "`a`", ""),
        ("b", " {a..z}{a..i}", ""),
        ("b ", "a,", ""),
        ("a", ">a", ""),
        ("", "A=1 ", "b"),
        ("A=(", "a ", "); b"),
        ("for a in", " a", "; do b; done"),
        ("case a in ", "a)b;;", "esac"),
        ("b $((", "a=", "1))"),
        ("b <<E\n", "$a", "\nE"),
        ("A=b; ", "A=$A$A;", "b"),
        (&words, " $A", ""),
        (&letters, " \"$A\"", ""),
        (&deep, "b>a;", ""),
        (&wrapped, "b# ", ""),
        ("python3 -m b", " b#", ""),
        ("git push origin", " b#", ""),
        ("xargs -I a b", " word", ""),
        ("git push origin", " +word", ""),
        ("rm -rf", " word", ""),
        ("b '", "a,", "'"),
        ("A='", "a#;", "'; b \"$A\" $A"),
        ("find", " root", &deletes),
        ("find .", " -exec b {} +", ""),
        ("cd a;cd b;cd c;cp", " f#", " d"),
        ("", "trap b# EXIT;", ""),
    ];
    check(Verdict::Ask, &shapes);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without --release")]
fn the_paths_and_suggestions_of_a_long_line_are_bounded_too() {
    let (chain, context) = (Chain::new([]), Context::new("/srv/runs/a/work"));
    let deep = format!("cd {}; ", "d/".repeat(2000));
    for line in [line("", "cd d#; make > log; cd ..; ", ""), line(&deep, "b>a#;", "")] {
        let call = Call::bash(line);
        let peak = allocation_counter::measure(|| {
            assert!(call.paths(&context).len() > 1000);
            assert_eq!(suggest(&chain, [(&call, &context)]), []);
        });
        assert!(peak.bytes_max <= PEAK_BYTES_MAX, "{peak:?}");
    }
}

#[test]
fn the_last_file_of_a_long_line_that_could_be_allowed_is_among_its_paths() {
    let cwd = Some(format!("/work/{}", "d".repeat(2000)));
    let context = Context { cwd, ..Context::new("/work") };
    for start in [format!("cat {} ", "a ".repeat(2100)), format!("make {}", "a ".repeat(5000))] {
        let call = Call::bash(start + "; cat last");
        assert!(call.paths(&context).iter().any(|path| path.ends_with("/last")));
    }
}
