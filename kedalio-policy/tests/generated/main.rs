//! Property tests of generated rules and calls, against a slow model, laws, and real bash.
//!
//! `KEDALIO_CASES` sets how many cases each test tries, and `KEDALIO_SEED` picks other ones.

#[cfg(unix)]
mod bash;
mod dice;
mod laws;
mod lines;
mod model;
mod suggestions;

use kedalio_policy::{Chain, Context, Delegation, Verdict};
use serde_json::{Map, Value};

/// The rules of one delegation, each with its list.
type Rules = Vec<(Verdict, String)>;

fn delegation(rules: &Rules) -> Delegation {
    Delegation::from_value(&permissions(rules)).expect("the rules load")
}

fn permissions(rules: &Rules) -> Value {
    let list = |verdict: Verdict| {
        let own = rules.iter().filter(|(list, _)| *list == verdict);
        (verdict.to_string(), own.map(|(_, rule)| rule.as_str()).collect())
    };
    Verdict::ALL.into_iter().map(list).collect::<Map<_, _>>().into()
}

fn chain(levels: &[Rules]) -> Chain {
    Chain::new(levels.iter().map(delegation))
}

fn context() -> Context {
    Context {
        home: Some("/home/dev".into()),
        branch: Some("work".into()),
        protected: vec!["main".into()],
        ..Context::new("/home/dev/app")
    }
}
