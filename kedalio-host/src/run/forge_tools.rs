//! The team tools that read a project's forge and comment there. The server has the token.

use std::time::Duration;

use kedalio_api::{
    CiResult, Diff, ForgeIssue, IssueThread, Items, Page, Pull, PullThread, Remark, RunComment,
};
use kedalio_core::{mark_as_data, truncate};
use serde::Deserialize;
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::agent::Agent;
use crate::error::{HostError, Result};

pub(super) const NAMES: [&str; 5] = ["read_issues", "read_pulls", "read_ci", "reply", "comment"];
/// An engine shows a tool's result only up to some length.
const TEXT_CHARS_MAX: usize = 36_000;
/// The host's client would go on trying for as long as the forge is down.
const TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ForgeTool {
    ReadIssues { number: Option<u64>, page: Option<u32> },
    ReadPulls { number: Option<u64>, diff: Option<bool>, page: Option<u32> },
    ReadCi { of: Option<String> },
    Reply { text: String },
    Comment { number: u64, text: String },
}

pub(super) fn catalogue() -> Vec<Value> {
    serde_json::from_str(include_str!("forge_tools.json")).expect("the tests read it")
}

pub(super) async fn call(agent: &Agent, tool: ForgeTool) -> Result<String> {
    let answer = tokio::time::timeout(TIMEOUT, answer(agent, tool)).await;
    answer.map_err(|_| {
        HostError::Run("the forge does not answer. Go on, and try again later".into())
    })?
}

async fn answer(agent: &Agent, tool: ForgeTool) -> Result<String> {
    let (client, run) = (&agent.client, format!("/runs/{}", agent.id));
    let comment = async |number, body| {
        let _: Remark =
            client.post(&format!("{run}/comments"), &RunComment { number, body }).await?;
        Ok("The comment is posted.".to_owned())
    };
    let text = match tool {
        ForgeTool::Reply { text } => return comment(None, text).await,
        ForgeTool::Comment { number, text } => return comment(Some(number), text).await,
        ForgeTool::ReadIssues { number: Some(number), .. } => {
            json!(client.get::<IssueThread>(&format!("{run}/issues/{number}")).await?).to_string()
        }
        ForgeTool::ReadIssues { number: None, page } => {
            let page: Page<ForgeIssue> =
                client.get(&format!("{run}/issues?page={}", page.unwrap_or(1))).await?;
            listing(page, |issue| json!([issue.number, issue.title, issue.author, issue.labels]))
        }
        ForgeTool::ReadPulls { number: Some(number), diff: Some(true), .. } => {
            client.get::<Diff>(&format!("{run}/pulls/{number}/diff")).await?.diff
        }
        ForgeTool::ReadPulls { number: Some(number), .. } => {
            json!(client.get::<PullThread>(&format!("{run}/pulls/{number}")).await?).to_string()
        }
        ForgeTool::ReadPulls { number: None, page, .. } => {
            let page: Page<Pull> =
                client.get(&format!("{run}/pulls?page={}", page.unwrap_or(1))).await?;
            listing(page, |pull| json!([pull.number, pull.title, pull.author, pull.head]))
        }
        ForgeTool::ReadCi { of } => {
            let query =
                of.map(|of| format!("?of={}", String::from_iter(byte_serialize(of.as_bytes()))));
            let results: Items<CiResult> =
                client.get(&format!("{run}/ci{}", query.unwrap_or_default())).await?;
            json!(results.items).to_string()
        }
    };
    // It is blanked before it is cut, since a cut could split a secret.
    let text = agent.redactor.redact(&text);
    let shown = truncate(&text, TEXT_CHARS_MAX);
    let cut = if shown.len() < text.len() { "It is too long to show whole. " } else { "" };
    Ok(format!("{cut}{}", mark_as_data(&shown)))
}

fn listing<T>(Page { items, next }: Page<T>, row: impl Fn(&T) -> Value) -> String {
    json!({ "open": Vec::from_iter(items.iter().map(row)), "next_page": next }).to_string()
}
