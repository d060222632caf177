//! Completions, in a real bash.

use std::process::Command;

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
    bash.args(["-c", script, env!("CARGO_BIN_EXE_kedalio")]).args(line.split(' '));
    let words = String::from_utf8(bash.output().unwrap().stdout).unwrap();
    words.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_options_and_values() {
    assert_eq!(offered("kedalio ass"), ["assignments"]);
    assert_eq!(offered("kedalio assignments new-hook --js"), ["--json"]);
    assert_eq!(offered("kedalio serve --log-format "), ["text", "json"]);
}
