//! A scripted model, to try `kedalio run` with the real Claude Code but no key and no cost.
//!
//! It prints its address. Give that to Kedalio as `ANTHROPIC_BASE_URL`, with any
//! `ANTHROPIC_API_KEY`. Whatever the brief, the lead starts two children and merges their work.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/scripted_model/mod.rs"]
mod scripted_model;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let model = scripted_model::ScriptedModel::start().await;
    println!("{}", model.url);
    std::future::pending().await
}
