//! Tests of the environment that git is started with.

use std::path::Path;

use kedalio_api::git::{self, Config};

#[test]
fn git_sees_none_of_the_callers_variables_but_those_that_find_the_users_configuration() {
    let variables = |config| {
        let mut git = git::command(Path::new("/"), config);
        let output = git.args(["-c", "alias.variables=!env", "variables"]).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let (isolated, user) = (variables(Config::Isolated), variables(Config::User));
    assert!(isolated.contains("GIT_CONFIG_NOSYSTEM=1") && !isolated.contains("HOME="));
    assert_eq!(user.lines().any(|line| line.starts_with("HOME=")), std::env::var("HOME").is_ok());
    assert!(user.contains("GIT_TERMINAL_PROMPT=0") && !user.contains("CARGO_MANIFEST_DIR"));
}
