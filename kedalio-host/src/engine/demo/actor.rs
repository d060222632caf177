//! One scripted agent, playing its role step by step.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kedalio_api::Spend;
use kedalio_core::{Call, RequestId, RunId, RunState, Usd};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::site::shell;
use super::story::{Role, Step};
use crate::engine::{Launch, Session, Turn};
use crate::error::{At, HostError};
use crate::folder::write_whole;
use crate::run::{Agent, Permission, tools};

/// Slow enough to watch.
const THOUGHT: Duration = Duration::from_millis(1_500);
/// What a thought costs, and how much more each earlier step makes it, as a conversation grows.
const THOUGHT_NANOS: u64 = 48_300_000;
const STEP_NANOS: u64 = 12_700_000;
const GIT_RULES: [&str; 3] = ["Bash(git add:*)", "Bash(git commit:*)", "Bash(git merge:*)"];

pub(super) struct Actor {
    agent: Arc<Agent>,
    worktree: PathBuf,
    progress_file: PathBuf,
    progress: Progress,
}

/// Kept on disk, so that a run that is resumed goes on where it was.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    brief: Option<String>,
    steps_done: usize,
    /// Why it gave up, if it did.
    setback: Option<String>,
}

/// Why a step did not succeed.
enum Setback {
    /// What the agent was told, by Kedalio or by a command.
    Told(String),
    Host(HostError),
}

impl From<HostError> for Setback {
    fn from(error: HostError) -> Self {
        Self::Host(error)
    }
}

/// A line of the `list` tool.
#[derive(Deserialize)]
struct Listed {
    run: RunId,
    parent: Option<RunId>,
    state: RunState,
    summary: Option<String>,
}

impl Actor {
    pub(super) fn new(launch: &Launch, agent: Arc<Agent>) -> Self {
        let progress_file = launch.state.join("progress.json");
        let saved = fs::read(&progress_file).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let worktree = launch.worktree.clone();
        Self { agent, worktree, progress_file, progress: saved.unwrap_or_default() }
    }

    async fn play(&mut self) -> Result<Turn, HostError> {
        let role = Role::of(self.progress.brief.as_deref().unwrap_or_default());
        while self.progress.setback.is_none()
            && let Some(step) = role.steps.get(self.progress.steps_done)
        {
            write_whole(&self.progress_file, json!(self.progress).to_string().as_bytes())?;
            self.think().await?;
            match self.take(step).await {
                Ok(()) => self.progress.steps_done += 1,
                Err(Setback::Told(why)) => self.progress.setback = Some(why),
                Err(Setback::Host(error)) => return Err(error),
            }
        }
        let mut summary = match &self.progress.setback {
            None => role.done.to_owned(),
            Some(why) => format!("{} {}", role.undone, why.lines().next().unwrap_or_default()),
        };
        for Listed { run, state, summary: said, .. } in self.children().await? {
            summary += &format!("\n- {}", said.unwrap_or_else(|| format!("{run} is {state}.")));
        }
        Ok(Turn::Said(summary))
    }

    async fn think(&self) -> Result<(), HostError> {
        tokio::time::sleep(THOUGHT).await;
        let cost = Usd::nanos(THOUGHT_NANOS + STEP_NANOS * self.progress.steps_done as u64);
        let ledger = self.agent.ledger();
        ledger.record(Spend { id: fresh_id(), cost, estimate: false });
        Ok(ledger.flush().await?)
    }

    async fn take(&self, step: &Step) -> Result<(), Setback> {
        match *step {
            Step::Read(name) => self.ask_for_file("Read", name).await.map(drop),
            Step::Write(name, text) => {
                Ok(write_whole(&self.ask_for_file("Write", name).await?, text.as_bytes())?)
            }
            Step::Edit(name, old, new) => {
                let file = self.ask_for_file("Edit", name).await?;
                let text = fs::read_to_string(&file).at(&file)?.replacen(old, new, 1);
                Ok(write_whole(&file, text.as_bytes())?)
            }
            Step::Run(command) => self.run(command).await,
            Step::Start(child) => self.start(child).await,
            Step::Gather => self.gather().await,
            Step::Try(step) => match Box::pin(self.take(step)).await {
                Err(Setback::Told(_)) => Ok(()),
                other => other,
            },
        }
    }

    async fn ask(&self, call: Call) -> Result<(), Setback> {
        match self.agent.decide(&fresh_id(), call, &self.worktree.to_string_lossy()).await? {
            Permission::Granted => Ok(()),
            Permission::Refused(why) => Err(Setback::Told(why)),
        }
    }

    async fn ask_for_file(&self, tool: &str, name: &str) -> Result<PathBuf, Setback> {
        let file = self.worktree.join(name);
        self.ask(Call::new(tool, json!({ "file_path": file }))).await.map(|()| file)
    }

    async fn run(&self, command: &str) -> Result<(), Setback> {
        self.ask(Call::bash(command)).await?;
        shell(&self.worktree, command).await?.map_err(Setback::Told)
    }

    async fn start(&self, child: &'static Role) -> Result<(), Setback> {
        let edits = child.edits.iter().map(|path| format!("Edit({path})"));
        let allow: Vec<_> = edits.chain(GIT_RULES.map(String::from)).collect();
        let budget = json!({ "agents": child.subtree().len() });
        let input = json!({"brief": child.brief, "delegation": {"allow": allow}, "budget": budget});
        self.tool("start", input).await.map(drop).map_err(|it| Setback::Told(it.to_string()))
    }

    async fn gather(&self) -> Result<(), Setback> {
        loop {
            let has_all_results = self.children().await?.iter().all(|it| !it.state.is_live());
            let news = match has_all_results {
                true => self.agent.news(usize::MAX).await?.unwrap_or_default(),
                false => self.tool("wait", Value::Null).await?,
            };
            let words = news.split(|it: char| !it.is_alphanumeric() && it != '-');
            for request in words.filter_map(|word| word.parse::<RequestId>().ok()) {
                self.think().await?;
                // The owner may have answered meanwhile.
                let _ = self.tool("answer", json!({ "request": request, "answer": "allow" })).await;
            }
            if has_all_results {
                break;
            }
        }
        for child in self.children().await?.iter().filter(|it| it.state == RunState::Done) {
            self.think().await?;
            self.run(&format!("git merge --no-edit {}", child.run.branch())).await?;
        }
        Ok(())
    }

    async fn children(&self) -> Result<Vec<Listed>, HostError> {
        let listing = self.tool("list", Value::Null).await?;
        let mut runs = listing.lines().filter_map(|it| serde_json::from_str::<Listed>(it).ok());
        let own = runs.next().map(|it| it.run);
        Ok(runs.filter(|it| it.parent == own).collect())
    }

    async fn tool(&self, name: &str, input: Value) -> Result<String, HostError> {
        tools::call(&self.agent, &fresh_id(), name, &input).await
    }
}

fn fresh_id() -> String {
    Uuid::new_v4().to_string()
}

impl Session for Actor {
    fn ready(&mut self) -> BoxFuture<'_, Result<(), HostError>> {
        std::future::ready(Ok(())).boxed()
    }

    fn is_resumed(&self) -> bool {
        self.progress.brief.is_some()
    }

    fn prompt(&mut self, text: &str) {
        self.progress.brief.get_or_insert_with(|| text.to_owned());
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        std::future::pending().boxed()
    }

    fn turn_end(&mut self) -> BoxFuture<'_, Result<Turn, HostError>> {
        self.play().boxed()
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        std::future::ready(()).boxed()
    }
}
