//! One process of Claude Code, from its start to its end.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::command::{self, Access};
use super::control::{BEFORE_A_TURN, Control};
use super::pipe::Pipe;
use crate::engine::process::{Output, Process, START_TIMEOUT};
use crate::engine::{Launch, Session, Turn, notes};
use crate::error::HostError;
use crate::run::Agent;

const LAST_COUNT_TIMEOUT: Duration = Duration::from_secs(5);

/// What the engine says about its turns.
enum Progress {
    TookPrompt(String),
    Began,
    Ended(Turn),
}

pub(super) struct Conversation {
    process: Process,
    access: Access,
    control: Arc<Control>,
    reader: AbortOnDropHandle<()>,
    progress: mpsc::UnboundedReceiver<Progress>,
    /// Prompts that the engine has not taken yet. Its results do not pair with prompts: a resumed
    /// one may send an empty result first.
    unread: HashSet<String>,
    instructions: String,
    resumed: bool,
}

impl Conversation {
    pub(super) fn start(
        program: &Path,
        launch: Launch,
        access: Access,
        agent: Arc<Agent>,
    ) -> Result<Self, HostError> {
        let earlier = command::earlier_conversation(&launch.state);
        let (process, input, output) =
            Process::spawn(command::build(program, &launch, &access, earlier)?)?;
        if let Access::Subscription { token, .. } = &access {
            // An engine that is gone is noticed where its output is read.
            let _ = input.send(token.expose_secret().to_owned());
        }
        let metered = matches!(access, Access::Metered(_));
        let control = Arc::new(Control::new(Pipe::new(input), agent, metered));
        let (sender, progress) = mpsc::unbounded_channel();
        let reader = AbortOnDropHandle::new(tokio::spawn(read(output, control.clone(), sender)));

        // With its settings off, the engine reads CLAUDE.md alone.
        let notes = notes::of_repository(&launch.worktree, &["AGENTS.md"], &["CLAUDE.md"]);
        let instructions = launch.instructions + &notes;
        let (unread, resumed) = (HashSet::new(), earlier.is_some());
        Ok(Self { process, access, control, reader, progress, unread, instructions, resumed })
    }
}

impl Session for Conversation {
    fn ready(&mut self) -> BoxFuture<'_, Result<(), HostError>> {
        Box::pin(async {
            let output_ends = async { while self.progress.recv().await.is_some() {} };
            tokio::select! {
                ready = timeout(START_TIMEOUT, self.control.initialize(&self.instructions)) => {
                    ready.map_err(|_| HostError::Run("Claude Code did not start in time".into()))?
                }
                () = output_ends => Err(self.process.obituary().await),
            }
        })
    }

    fn is_resumed(&self) -> bool {
        self.resumed
    }

    fn prompt(&mut self, text: &str) {
        let id = Uuid::new_v4().to_string();
        self.control.pipe.prompt(&id, text);
        self.unread.insert(id);
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        // An engine that died is reported by the wait for the turn's end.
        Box::pin(async { while let Some(Progress::TookPrompt(_)) = self.progress.recv().await {} })
    }

    fn turn_end(&mut self) -> BoxFuture<'_, Result<Turn, HostError>> {
        Box::pin(async {
            loop {
                match self.progress.recv().await {
                    Some(Progress::TookPrompt(id)) => drop(self.unread.remove(&id)),
                    Some(Progress::Ended(turn)) if self.unread.is_empty() => return Ok(turn),
                    Some(Progress::Began | Progress::Ended(_)) => {}
                    None => return Err(self.process.obituary().await),
                }
            }
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            if !self.reader.is_finished() {
                let _ = timeout(LAST_COUNT_TIMEOUT, self.control.count_last_cost()).await;
            }
            self.reader.abort();
            self.process.end().await;
            if let Access::Metered(meter) = self.access {
                meter.close().await;
            }
        })
    }
}

/// Reads the engine's output to its end. Each request gets a task, since several calls can wait for
/// their answers at once.
async fn read(
    mut output: Output,
    control: Arc<Control>,
    progress: mpsc::UnboundedSender<Progress>,
) {
    let mut tasks = JoinSet::new();
    let mut requests: HashMap<String, AbortHandle> = HashMap::new();
    while let Ok(Some(line)) = output.next_segment().await {
        while tasks.try_join_next().is_some() {}
        requests.retain(|_, task| !task.is_finished());

        let Ok(mut message) = serde_json::from_slice::<Value>(&line) else { continue };
        let text = |key: &str| message[key].as_str().unwrap_or_default().to_owned();
        let (control, id) = (control.clone(), text("request_id"));
        match text("type").as_str() {
            "control_request" => {
                if message["request"]["callback_id"] == BEFORE_A_TURN {
                    let _ = progress.send(Progress::Began);
                }
                let key = id.clone();
                let task = async move { control.handle(&id, &message["request"]).await };
                requests.insert(key, tasks.spawn(task));
            }
            "control_cancel_request" => requests.remove(&id).iter().for_each(AbortHandle::abort),
            "control_response" => control.pipe.answered(message["response"].take()),
            "command_lifecycle" if message["state"] != "queued" => {
                let _ = progress.send(Progress::TookPrompt(text("command_uuid")));
            }
            "stream_event" if message["event"]["type"] == "message_stop" => {
                tasks.spawn(async move { control.book_cost().await });
            }
            "rate_limit_event" => control.hear_of_limits(&message["rate_limit_info"]),
            "result" => drop(progress.send(Progress::Ended(turn(&message)))),
            _ => {}
        }
    }
}

/// A failure of the provider's has the subtype `success`, so only `is_error` tells.
fn turn(result: &Value) -> Turn {
    match (result["is_error"] == true, result["result"].as_str()) {
        (false, words) => Turn::Said(words.unwrap_or_default().to_owned()),
        (true, Some(words)) if result["api_error_status"] == 401 => Turn::Failed(format!(
            "The provider refused the account ({words}). Save its key again with `kedalio account \
             add`, or mend ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN where the host starts."
        )),
        (true, Some(words)) => Turn::Failed(words.to_owned()),
        (true, None) => Turn::Failed(format!("Claude Code failed: {}", result["errors"])),
    }
}
