//! The demo's engine driver, whose agents follow the script in place of a model.
//!
//! Their calls are decided, their costs booked and their commits pushed as any agent's are.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use futures_util::future::BoxFuture;
use kedalio_api::conversation::StepContent;
use kedalio_api::{Account, EngineReport, Spend};
use kedalio_core::{Call, Engine, RequestId, RunId, RunState, Usd};
use kedalio_host::HostError;
use kedalio_host::driver::{
    EngineDriver, HostFuture, Launch, Permission, RunHandle, Session, TurnEnd,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::repository::{shell, write};
use super::script::{Role, Step};

/// Slow enough to watch.
const THINKING_TIME: Duration = Duration::from_millis(1_500);
/// What a step's thinking costs. Each earlier step adds to that, as when a conversation grows.
const THINKING_NANOS: u64 = 48_300_000;
const STEP_NANOS: u64 = 12_700_000;
const GIT_RULES: [&str; 3] = ["Bash(git add:*)", "Bash(git commit:*)", "Bash(git merge:*)"];
const PROGRESS_FILE: &str = "progress.json";

/// Takes the runs of the default engine.
#[derive(Debug)]
pub(super) struct ScriptedDriver;

impl EngineDriver for ScriptedDriver {
    fn engine(&self) -> Engine {
        Engine::DEFAULT_HOSTED
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        let version = Some("scripted".to_owned());
        Box::pin(async { EngineReport { engine: self.engine(), version, problem: None } })
    }

    fn accounts(&self) -> Vec<Account> {
        vec![Account::new("demo", self.engine(), false)]
    }

    fn start(
        &self,
        launch: Launch,
        run: Arc<dyn RunHandle>,
    ) -> Result<Box<dyn Session>, HostError> {
        let saved = fs::read(launch.state.join(PROGRESS_FILE)).unwrap_or_default();
        let progress = serde_json::from_slice(&saved).unwrap_or_default();
        Ok(Box::new(ScriptedAgent { run, launch, progress }))
    }
}

struct ScriptedAgent {
    run: Arc<dyn RunHandle>,
    launch: Launch,
    progress: Progress,
}

/// Saved on disk, so that a resumed run continues where it was.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    brief: Option<String>,
    steps_done: usize,
    /// Why it gave up, if it did.
    #[serde(rename = "setback")]
    failure: Option<String>,
}

/// Why a step did not succeed.
enum StepError {
    /// What the agent was told, by Kedalio or by a command.
    Failed(String),
    Host(HostError),
}

impl From<HostError> for StepError {
    fn from(error: HostError) -> Self {
        Self::Host(error)
    }
}

/// A line of the `list` tool.
#[derive(Deserialize)]
struct ListedRun {
    run: RunId,
    parent: Option<RunId>,
    state: RunState,
    summary: Option<String>,
}

impl ScriptedAgent {
    async fn play(&mut self) -> Result<TurnEnd, HostError> {
        let role = Role::of(self.progress.brief.as_deref().unwrap_or_default());
        while self.progress.failure.is_none()
            && let Some(step) = role.steps.get(self.progress.steps_done)
        {
            let file = self.launch.state.join(PROGRESS_FILE);
            write(&file, &json!(self.progress).to_string()).map_err(at(&file))?;
            self.think().await?;
            match self.perform(step).await {
                Ok(()) => self.progress.steps_done += 1,
                Err(StepError::Failed(reason)) => self.progress.failure = Some(reason),
                Err(StepError::Host(error)) => return Err(error),
            }
        }
        let mut summary = match &self.progress.failure {
            None => role.done.to_owned(),
            Some(reason) => {
                format!("{} {}", role.undone, reason.lines().next().unwrap_or_default())
            }
        };
        for ListedRun { run, state, summary: child_summary, .. } in self.children().await? {
            summary +=
                &format!("\n- {}", child_summary.unwrap_or_else(|| format!("{run} is {state}.")));
        }
        self.run.record(StepContent::Said { text: summary.clone() });
        Ok(TurnEnd::Finished(summary))
    }

    async fn think(&self) -> Result<(), HostError> {
        tokio::time::sleep(THINKING_TIME).await;
        let cost = Usd::nanos(THINKING_NANOS + STEP_NANOS * self.progress.steps_done as u64);
        self.launch.book(Spend { tokens: None, id: fresh_id(), cost, estimate: false }).await
    }

    async fn perform(&self, step: &Step) -> Result<(), StepError> {
        match *step {
            Step::Say(text) => {
                self.run.record(StepContent::Said { text: text.to_owned() });
                Ok(())
            }
            Step::Ask(question, choices) => {
                self.run.record(StepContent::Said { text: question.to_owned() });
                self.tool(
                    "ask",
                    json!({ "question": question, "choices": choices, "owner": true }),
                )
                .await?;
                self.tool("wait", Value::Null).await?;
                Ok(())
            }
            Step::Read(name) => {
                self.on_file("Read", name, json!({}), |file| fs::read_to_string(file)).await
            }
            Step::Write(name, text) => {
                let act = |file: &Path| write(file, text).map(|()| String::new());
                self.on_file("Write", name, json!({ "content": text }), act).await
            }
            Step::Edit(name, old, new) => {
                let act = |file: &Path| {
                    write(file, &fs::read_to_string(file)?.replacen(old, new, 1))
                        .map(|()| String::new())
                };
                self.on_file("Edit", name, json!({ "old_string": old, "new_string": new }), act)
                    .await
            }
            Step::Run(command) => self.run(command).await,
            Step::Start(child) => self.start(child).await,
            Step::Gather => self.gather().await,
            Step::Try(step) => match Box::pin(self.perform(step)).await {
                Err(StepError::Failed(_)) => Ok(()),
                other => other,
            },
        }
    }

    /// Has a call decided, makes it with `act` if it may, and records what it gave.
    async fn call(
        &self,
        call: Call,
        act: impl Future<Output = Result<Result<String, String>, HostError>>,
    ) -> Result<(), StepError> {
        let id = fresh_id();
        let given =
            match self.run.decide(&id, call, &self.launch.worktree.to_string_lossy()).await? {
                Permission::Granted => act.await?,
                Permission::Refused(reason) => Err(reason),
            };
        let (Ok(text) | Err(text)) = given.clone();
        self.run.record(StepContent::Output { id, text, is_error: given.is_err() });
        given.map(drop).map_err(StepError::Failed)
    }

    async fn on_file(
        &self,
        tool: &str,
        name: &str,
        mut input: Value,
        act: impl FnOnce(&Path) -> io::Result<String>,
    ) -> Result<(), StepError> {
        let file = self.launch.worktree.join(name);
        input["file_path"] = json!(file);
        self.call(Call::new(tool, input), async { act(&file).map(Ok).map_err(at(&file)) }).await
    }

    async fn run(&self, command: &str) -> Result<(), StepError> {
        let tree = &self.launch.worktree;
        self.call(Call::bash(command), async { shell(tree, command).await.map_err(at(tree)) }).await
    }

    async fn start(&self, child: &'static Role) -> Result<(), StepError> {
        let edits = child.edits.iter().map(|path| format!("Edit({path})"));
        let allow: Vec<_> = edits.chain(GIT_RULES.map(String::from)).collect();
        let budget = json!({ "agents": child.subtree().len() });
        let input = json!({"brief": child.brief, "delegation": {"allow": allow}, "budget": budget});
        let started = self.tool("start", input).await;
        started.map(drop).map_err(|error| StepError::Failed(error.to_string()))
    }

    async fn gather(&self) -> Result<(), StepError> {
        loop {
            let has_all_results = self.children().await?.iter().all(|child| !child.state.is_live());
            let messages = if has_all_results {
                self.run.take_messages(usize::MAX).await?.unwrap_or_default()
            } else {
                self.tool("wait", Value::Null).await?
            };
            let words =
                messages.split(|character: char| !character.is_alphanumeric() && character != '-');
            for request in words.filter_map(|word| word.parse::<RequestId>().ok()) {
                self.think().await?;
                // The owner may have answered meanwhile.
                let _ = self.tool("answer", json!({ "request": request, "answer": "allow" })).await;
            }
            if has_all_results {
                break;
            }
        }
        for child in self.children().await?.iter().filter(|child| child.state == RunState::Done) {
            self.think().await?;
            self.run(&format!("git merge --no-edit {}", child.run.branch())).await?;
        }
        Ok(())
    }

    async fn children(&self) -> Result<Vec<ListedRun>, HostError> {
        let listing = self.tool("list", Value::Null).await?;
        let mut runs =
            listing.lines().filter_map(|line| serde_json::from_str::<ListedRun>(line).ok());
        let own = runs.next().map(|own| own.run);
        Ok(runs.filter(|run| run.parent == own).collect())
    }

    async fn tool(&self, name: &str, input: Value) -> Result<String, HostError> {
        self.run.call_tool(&fresh_id(), name, &input).await
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> HostError {
    |error| HostError::File { path: path.to_owned(), error }
}

fn fresh_id() -> String {
    Uuid::new_v4().to_string()
}

impl Session for ScriptedAgent {
    fn ready(&mut self) -> HostFuture<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    fn is_resumed(&self) -> bool {
        self.progress.brief.is_some()
    }

    fn prompt(&mut self, text: &str) {
        self.progress.brief.get_or_insert_with(|| text.to_owned());
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        Box::pin(std::future::pending())
    }

    fn turn_end(&mut self) -> HostFuture<'_, TurnEnd> {
        Box::pin(self.play())
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
