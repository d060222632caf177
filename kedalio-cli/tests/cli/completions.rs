//! Tests of shell completions, in a real bash.

use std::process::Command;

use kedalio_testkit::e2e::{CommandOutcome, installed};

/// What Tab offers at the end of a line.
fn offered(line: &str) -> Vec<String> {
    let script = r#"
        source <("$0" completions bash)
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        read -r function < <(complete -p kedalio | sed 's/.* -F \([^ ]*\) .*/\1/')
        "$function" kedalio "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}"
    "#;
    let mut bash = Command::new("bash");
    let words =
        bash.args(["-c", script]).arg(installed::kedalio()).args(line.split(' ')).succeeds();
    words.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_options_and_values() {
    assert_eq!(offered("kedalio ass"), ["assignments"]);
    assert_eq!(offered("kedalio assignments new-hook --js"), ["--json"]);
    assert_eq!(offered("kedalio serve --log-format "), ["text", "json"]);
}
