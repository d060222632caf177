//! Fixtures and assertions that the fuzz targets share.

use kedalio_policy::{Call, Chain, Context, Delegation, Verdict};
use serde_json::{Value, json};

/// A run on a host, with everything that the guards need.
pub fn context() -> Context {
    Context {
        home: Some("/home/dev".into()),
        branch: Some("work".into()),
        protected: vec!["main".into(), "release/*".into()],
        runs_root: Some("/runs".into()),
        host_token: Some("/etc/token".into()),
        links: [("/runs/a/link".into(), "/runs/b".into())].into(),
        ..Context::new("/runs/a")
    }
}

/// A command, or `@Tool` and then its path, URL or name.
pub fn call(text: &str) -> Call {
    let Some((tool, subject)) = text.strip_prefix('@').and_then(|rest| rest.split_once(' ')) else {
        return Call::bash(text);
    };
    let key = match tool {
        "WebFetch" => "url",
        "Glob" => "pattern",
        "Grep" => "path",
        "Skill" => "skill",
        "Agent" => "subagent_type",
        _ => "file_path",
    };
    Call::new(tool, json!({ key: subject }))
}

/// A chain of one level, whose rules are known to load.
pub fn level(permissions: &Value) -> Chain {
    Chain::new([Delegation::from_value(permissions).expect("the rules load")])
}

/// The verdict on a call, after checking that its explanation bears it out.
pub fn verdict(chain: &Chain, call: &Call) -> Verdict {
    let context = context();
    let decision = chain.check(call, &context);
    let strictest = decision.parts().iter().map(|part| part.verdict).max();
    assert_eq!(strictest.unwrap_or(Verdict::Allow), decision.verdict());
    assert!(decision.verdict() <= Verdict::Ask || decision.is_restricted());
    decision.verdict()
}

/// Asserts that a delegation prints as text that loads as the same delegation.
pub fn prints_and_parses_back(delegation: &Delegation) {
    let printed = serde_json::to_string(delegation).expect("it prints");
    assert_eq!(Delegation::from_settings(&printed).as_ref(), Ok(delegation));
}

/// Asserts that a message says something, and cannot drive a terminal.
pub fn is_readable(message: &str) {
    assert!(!message.is_empty());
    assert!(!message.contains(|ch: char| ch.is_control() && !"\n\t".contains(ch)), "{message:?}");
}
