//! A Claude Code session: starts the process, sends prompts, and reads its output.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::command;
use super::control::{Control, USER_PROMPT_SUBMIT};
use super::skills::Skills;
use crate::driver::{Background, HostFuture, Launch, RunHandle, Session, TurnEnd};
use crate::engine::notes::Notes;
use crate::engine::process::{Output, Process};
use crate::engine::program::{Program, Started};
use crate::meter::Meter;

/// What the engine says about its turns.
enum TurnEvent {
    PromptTaken(String),
    Began,
    Ended(TurnEnd),
}

struct ClaudeCodeSession {
    process: Process,
    meter: Meter,
    control: Arc<Control>,
    reader: AbortOnDropHandle<()>,
    events: mpsc::UnboundedReceiver<TurnEvent>,
    /// Prompts that the engine has not taken yet. Its results do not pair with prompts: a resumed
    /// one may send an empty result first.
    unread: HashSet<String>,
    instructions: String,
    /// The command that installs a version which passes the checks.
    install: String,
    is_resumed: bool,
}

pub(in crate::engine) fn start(
    program: &Program,
    launch: Launch,
    meter: Meter,
    run: Arc<dyn RunHandle>,
) -> Started {
    let earlier = command::earlier_conversation(&launch.state);
    let skills = Skills::find(&launch.reader, &launch.folder);
    let command = command::build(&program.path, &launch, &meter, &skills, earlier)?;
    let (process, exchange, output) = Process::spawn(command)?;
    exchange.send(meter.token().expose_secret());
    // With its settings off, the engine reads only the top CLAUDE.md, so the host adds the rest.
    let mut notes = Notes::new(&launch.reader, &["CLAUDE.md"]);
    let added = notes.read(["AGENTS.md"]) + &notes.down_to(&launch.worktree.join(&launch.folder));
    let control = Arc::new(Control::new(exchange, run, meter.restrict_searches(), notes, skills));
    let (sender, events) = mpsc::unbounded_channel();
    let reader = AbortOnDropHandle::new(tokio::spawn(read(output, control.clone(), sender)));
    Ok(Box::new(ClaudeCodeSession {
        process,
        meter,
        control,
        reader,
        events,
        unread: HashSet::new(),
        instructions: launch.instructions + &launch.owner_notes + &added,
        install: program.spec.install(),
        is_resumed: earlier.is_some(),
    }))
}

impl Session for ClaudeCodeSession {
    fn ready(&mut self) -> HostFuture<'_, ()> {
        let checks = self.control.initialize(&self.instructions, &self.install);
        Box::pin(self.process.wait_ready("Claude Code", checks, &mut self.events))
    }

    fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    fn prompt(&mut self, text: &str) {
        let id = Uuid::new_v4().to_string();
        // Unless it is marked as composed, `@path` in a message sends that file to the model, and a
        // leading `/model` changes the model.
        self.control.exchange.send(json!({
            "type": "user", "uuid": id, "client_composed": true,
            "message": { "role": "user", "content": text },
        }));
        self.unread.insert(id);
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        // An engine that died is reported by the wait for the turn's end.
        Box::pin(async { while let Some(TurnEvent::PromptTaken(_)) = self.events.recv().await {} })
    }

    fn turn_end(&mut self) -> HostFuture<'_, TurnEnd> {
        Box::pin(async {
            loop {
                match self.events.recv().await {
                    Some(TurnEvent::PromptTaken(id)) => drop(self.unread.remove(&id)),
                    Some(TurnEvent::Ended(turn)) if self.unread.is_empty() => return Ok(turn),
                    Some(TurnEvent::Began | TurnEvent::Ended(_)) => {}
                    None => return Err(self.process.exit_error().await),
                }
            }
        })
    }

    fn background(&self) -> Background {
        self.control.background.lock().clone()
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            self.reader.abort();
            self.process.end().await;
            self.meter.close().await;
        })
    }
}

/// Reads the engine's output to its end. Each request gets a task, since several calls can wait for
/// their answers at once.
async fn read(mut output: Output, control: Arc<Control>, events: mpsc::UnboundedSender<TurnEvent>) {
    let (mut tasks, mut steps) = (JoinSet::new(), super::steps::StepReader::default());
    let mut requests: HashMap<String, AbortHandle> = HashMap::new();
    while let Ok(Some(line)) = output.next_segment().await {
        while tasks.try_join_next().is_some() {}
        requests.retain(|_, task| !task.is_finished());

        let Ok(mut message) = serde_json::from_slice::<Value>(&line) else { continue };
        steps.read(&message).into_iter().for_each(|step| control.run.record(step));
        let text = |key: &str| message[key].as_str().unwrap_or_default().to_owned();
        let (control, id) = (control.clone(), text("request_id"));
        match text("type").as_str() {
            "control_request" => {
                if message["request"]["callback_id"] == USER_PROMPT_SUBMIT {
                    let _ = events.send(TurnEvent::Began);
                }
                let key = id.clone();
                let task = async move { control.handle(&id, &message["request"]).await };
                requests.insert(key, tasks.spawn(task));
            }
            "control_cancel_request" => requests.remove(&id).iter().for_each(AbortHandle::abort),
            "control_response" => {
                control.exchange.resolve("request_id", message["response"].take())
            }
            "command_lifecycle" if message["state"] != "queued" => {
                let _ = events.send(TurnEvent::PromptTaken(text("command_uuid")));
            }
            "system" if message["subtype"] == "init" => {
                control.note_servers(&message["mcp_servers"])
            }
            "system" => control.note_tasks(&message),
            "result" => drop(events.send(TurnEvent::Ended(turn(&message)))),
            _ => {}
        }
    }
}

/// A provider's failure has the subtype `success`, so only `is_error` shows it.
fn turn(result: &Value) -> TurnEnd {
    match (result["is_error"] == true, result["result"].as_str()) {
        (false, text) => TurnEnd::Finished(text.unwrap_or_default().to_owned()),
        (true, Some(text)) => TurnEnd::Failed(text.to_owned()),
        (true, None) => TurnEnd::Failed(format!("Claude Code failed: {}", result["errors"])),
    }
}
