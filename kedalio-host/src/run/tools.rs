//! The team tools, such as `start` and `wait`: each is a call to the server with the run's token.

use kedalio_api::{
    Ending, Failing, NewFollowUp, NewMessage, NewQuestion, PassUp, RequestAnswer, RunPull,
};
use kedalio_core::{
    Answer, BudgetSpec, ChildSpec, Delegation, Engine, Extension, Failure, FollowUpId, Question,
    Request, RequestId, RunId, RunView, Usd, truncate,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::agent::Agent;
use super::forge_tools;
use super::inbox::Polled;
use crate::engine;
use crate::error::{HostError, Result};

/// How much of a brief identifies a run in a list, in characters.
const BRIEF_SHOWN_MAX: usize = 120;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Tool {
    Start(StartInput),
    List {},
    Wait {},
    Message {
        run: RunId,
        text: String,
    },
    Ask {
        question: String,
        #[serde(default)]
        choices: Vec<String>,
        #[serde(default)]
        owner: bool,
    },
    Answer {
        request: RequestId,
        answer: Answer,
        note: Option<String>,
    },
    PassUp {
        request: RequestId,
        note: Option<String>,
    },
    Fund {
        run: RunId,
        cost: Usd,
    },
    Resume {
        run: RunId,
        cost: Option<Usd>,
    },
    Stop {
        run: RunId,
        reason: Option<String>,
    },
    Budget {},
    FollowUp {
        brief: String,
        at: String,
    },
    CancelFollowUp {
        follow_up: FollowUpId,
    },
    PullRequest(RunPull),
    GiveUp {
        reason: String,
        #[serde(default)]
        blocked: bool,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct StartInput {
    brief: String,
    delegation: Option<Delegation>,
    budget: Option<BudgetSpec>,
    engine: Option<Engine>,
    model: Option<String>,
}

/// The tools as MCP describes them. The first, `start`, gets its list of engines here.
pub(super) fn catalogue(has_forge: bool) -> Value {
    let mut tools: Value =
        serde_json::from_str(include_str!("tools.json")).expect("the tests read tools.json");
    let input = &mut tools[0]["inputSchema"]["properties"]["engine"];
    let mut description = input["description"].as_str().unwrap_or_default().to_owned();
    description
        .extend(engine::limits().map(|(name, limit)| format!(" A child on {name} {limit}.")));
    input["description"] = description.into();
    input["enum"] = json!(Vec::from_iter(Engine::hosted()));
    if let Some(tools) = tools.as_array_mut().filter(|_| has_forge) {
        tools.extend(forge_tools::catalogue());
    }
    tools
}

fn parse<T: DeserializeOwned>(name: &str, arguments: &Value) -> Result<T> {
    let arguments = if arguments.is_null() { &json!({}) } else { arguments };
    T::deserialize(json!({ name: arguments }))
        .map_err(|error| HostError::Run(format!("the input is not right: {error}")))
}

/// Calls a tool, and returns the text for the agent. `key` is the idempotency key.
pub(super) async fn call(
    agent: &Agent,
    key: &str,
    name: &str,
    arguments: &Value,
) -> Result<String> {
    let (client, key) = (&agent.client, Some(key.to_owned()));
    if forge_tools::NAMES.contains(&name) {
        return forge_tools::call(agent, parse(name, arguments)?).await;
    }
    let tool = parse(name, arguments)?;
    // An engine may call a tool while the model's response is still streaming. These tools need the
    // money that the response's hold frees.
    if matches!(tool, Tool::Start(_) | Tool::Fund { .. } | Tool::Resume { .. } | Tool::Budget {}) {
        agent.ledger.settled().await?;
    }
    Ok(match tool {
        Tool::Start(StartInput { brief, delegation, budget, engine, model }) => {
            let start = Some(agent.tree().current_commit().await?);
            // The next job needs that commit too. The server is told of a failure.
            if agent.is_on_job && agent.tree().has_moved().await.unwrap_or(false) {
                let _ = agent.publisher.push_branch().await;
            }
            let plain = ChildSpec::new(brief);
            let child = ChildSpec { key, delegation, budget, engine, model, start, ..plain };
            let child = client.start_child(&agent.id, &child).await?;
            let started =
                format!("Started run {} with the budget {}.", child.id, json!(child.budget));
            [vec![started], child.warnings].concat().join("\nWarning: ")
        }
        Tool::List {} => {
            let runs = client.tree(&agent.id).await?;
            runs.iter().map(|run| line_of(run).to_string()).collect::<Vec<_>>().join("\n")
        }
        Tool::Wait {} => loop {
            match agent.inbox.poll().await? {
                Polled::Messages(messages) => break messages,
                Polled::NoSenders => break "Nobody is left who could write to you. To wait for a command, end your turn.".to_owned(),
                Polled::TimedOut => {}
            }
        },
        Tool::Message { run, text } => {
            client.message(&run, &NewMessage { text, key }).await?;
            format!("Sent to {run}.")
        }
        Tool::Ask { question: text, choices, owner } => {
            let id = format!("question-{}", key.unwrap_or_default());
            let question = Question { text, choices, is_for_owner: owner };
            let Request { id, holder, .. } =
                client.ask(&agent.id, &NewQuestion { id, question }).await?;
            format!(
                "Question {id} is with {holder}. Go on with what does not depend on it, and then end \
                 your turn: waiting is free, and the answer wakes you."
            )
        }
        Tool::Answer { request, answer, note } => {
            client.answer(&request, &RequestAnswer { answer, note }).await?;
            format!("Answered {request}.")
        }
        Tool::PassUp { request, note } => {
            client.pass_up(&request, &PassUp { note }).await?;
            format!("Passed {request} up.")
        }
        Tool::Fund { run, cost } => {
            client.fund(&run, &Extension { cost: Some(cost), key, deadline: None }).await?;
            format!("Gave {run} ${cost} more.")
        }
        Tool::Resume { run, cost } => {
            client.resume(&run, &Extension { cost, key, deadline: None }).await?;
            format!("Resumed {run}.")
        }
        Tool::Stop { run, reason } => {
            client.stop(&run, &Ending { outcome: None, summary: reason }).await?;
            format!("Stopping {run}. Its result comes when its work is saved.")
        }
        Tool::FollowUp { brief, at } => {
            let follow_up = client.follow_up(&agent.id, &NewFollowUp { brief, at, key }).await?;
            format!(
                "Scheduled the follow-up {} for {}. End your work as usual; you are resumed then.",
                follow_up.id, follow_up.at
            )
        }
        Tool::CancelFollowUp { follow_up } => {
            client.cancel_follow_up(&follow_up).await?;
            format!("Cancelled {follow_up}.")
        }
        Tool::PullRequest(pull) => {
            agent.publisher.remote().await?.share(&agent.id).await?;
            agent.publisher.push_branch().await?;
            let pull = client.open_pull(&agent.id, &pull).await?;
            format!("Pull request {} into {} is open: {}", pull.number, pull.base, pull.url)
        }
        Tool::GiveUp { reason, blocked } => {
            let failure = if blocked { Failure::Blocked } else { Failure::GaveUp };
            client
                .fail(&agent.id, &Failing { failure, summary: Some(agent.fit_text(&reason)) })
                .await?;
            "Your run has ended, and your work is saved.".to_owned()
        }
        Tool::Budget {} => {
            let RunView { budget, spent, available, .. } = client.run(&agent.id).await?;
            json!({ "limits": budget, "spent": spent, "available": available }).to_string()
        }
    })
}

fn line_of(run: &RunView) -> Value {
    let brief = truncate(&run.brief, BRIEF_SHOWN_MAX);
    json!({
        "run": run.id, "parent": run.parent, "state": run.state, "brief": brief,
        "spent": run.spent, "cost": run.budget.cost, "summary": run.summary,
        "follow_ups": run.follow_ups,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_tool_takes_the_inputs_that_it_describes() {
        let example = json!({
            "brief": "b", "delegation": { "allow": ["Bash(ls)"] }, "budget": { "cost": "1" },
            "model": "opus", "run": RunId::lead_of(&"team".parse().unwrap()), "text": "t",
            "request": "team-q1", "answer": "deny", "note": "n", "cost": "1.50", "reason": "r",
            "at": "+2h", "follow_up": "team-f1", "title": "t", "body": "b", "engine": "codex",
            "blocked": true, "number": 1, "page": 2, "diff": true, "of": "main",
            "question": "q", "choices": ["a"], "owner": true,
        });
        for tool in catalogue(true).as_array().unwrap() {
            let inputs = tool["inputSchema"]["properties"].as_object().unwrap().keys();
            let arguments: Value =
                inputs.map(|name| (name.clone(), example[name].clone())).collect();
            let name = tool["name"].as_str().unwrap();
            if forge_tools::NAMES.contains(&name) {
                parse::<forge_tools::ForgeTool>(name, &arguments).unwrap();
            } else {
                parse::<Tool>(name, &arguments).unwrap();
            }
        }
    }

    #[test]
    fn the_start_tool_offers_the_hosted_engines_and_names_their_limits() {
        let start = &catalogue(false)[0];
        let engine = &start["inputSchema"]["properties"]["engine"];
        assert_eq!(
            (&start["name"], &engine["enum"]),
            (&json!("start"), &json!(["claude-code", "codex"]))
        );
        assert!(
            engine["description"]
                .to_string()
                .contains("yours. A child on codex has no outside network")
        );
    }

    #[test]
    fn a_misspelt_input_is_refused_so_that_no_limit_is_dropped() {
        let error = parse::<Tool>("start", &json!({ "brief": "b", "budgt": {} })).unwrap_err();
        assert!(error.to_string().contains("unknown field `budgt`"), "{error}");
    }
}
