//! Table-driven tests of verdicts, and the helpers that they share.

mod allowing;
mod chains;
mod guards;
mod hidden_paths;
mod limits;
mod links;
mod lints;
mod loading;
mod macos;
mod paths;
mod pools;
mod pushed_files;
mod reasons;
mod restricting;
mod shell;
mod suggestions;
mod tools;
mod wrappers;

use kedalio_policy::{Call, Chain, Context, Delegation};
use serde_json::Value;

/// A run on a host, with everything that the guards need.
fn guarded() -> Context {
    Context {
        home: Some("/home/dev".into()),
        branch: Some("kedalio/a".into()),
        protected: vec!["main".into(), "release/*".into()],
        runs_root: Some("/srv/runs".into()),
        host_token: Some("/etc/kedalio/token".into()),
        ..Context::new("/srv/runs/a/work")
    }
}

/// A person's own checkout.
fn local() -> Context {
    Context { home: Some("/home/dev".into()), ..Context::new("/home/dev/app") }
}

/// A chain from one `permissions` object, or from a list of them.
fn chain(rules: Value) -> Chain {
    let levels = if let Value::Array(levels) = rules { levels } else { vec![rules] };
    Chain::new(levels.iter().map(|level| Delegation::from_value(level).expect("the rules load")))
}

/// A command with `⏎` for a newline, `@Tool path`, or `@Tool {input}`.
fn call(text: &str) -> Call {
    let Some(text) = text.strip_prefix('@') else { return Call::bash(text.replace('⏎', "\n")) };
    let (tool, input) = text.split_once(' ').unwrap_or((text, "{}"));
    let key = match tool {
        "WebFetch" => "url",
        "Grep" | "Glob" | "view_image" => "path",
        "NotebookEdit" => "notebook_path",
        _ => "file_path",
    };
    Call::new(
        tool,
        serde_json::from_str(input).unwrap_or_else(|_| serde_json::json!({ key: input })),
    )
}

#[track_caller]
fn check(rules: Value, table: &str) {
    check_in(&local(), rules, table);
}

/// Each row of the table is a verdict and then a call.
#[track_caller]
fn check_in(context: &Context, rules: Value, table: &str) {
    let chain = chain(rules);
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (expected, text) = row.split_once(' ').expect("a row has a verdict and a call");
        let call = call(text.trim_start());
        let decision = chain.check(&call, context);
        let strictest = decision.parts().iter().map(|part| part.verdict).max();
        assert!(
            strictest.is_none_or(|verdict| verdict == decision.verdict()),
            "{row} explains another verdict"
        );
        assert_eq!(chain.explain(&call, context).0, decision.verdict(), "{row}");
        if decision.verdict().as_str() != expected {
            wrong.push(format!("{row}\n    is {}: {:?}", decision.verdict(), decision.reasons()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
