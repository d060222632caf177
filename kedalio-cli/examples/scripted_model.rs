//! A scripted model, to try `kedalio run` with the real Claude Code but no key and no cost.
//!
//! It prints its address. Give that to Kedalio as `ANTHROPIC_BASE_URL`, with any
//! `ANTHROPIC_API_KEY`. Whatever the brief, the lead starts two children and merges their work.

use kedalio_testkit::e2e::ScriptedModel;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let model = ScriptedModel::start().await;
    println!("{}", model.url);
    std::future::pending().await
}
