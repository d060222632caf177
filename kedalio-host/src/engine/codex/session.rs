//! One process of Codex, from its start to its end.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::command::{self, Placeholders};
use super::desk::Desk;
use super::opening::{self, Thread};
use super::pipe::Pipe;
use crate::engine::process::{Process, START_TIMEOUT};
use crate::engine::program::Program;
use crate::engine::{Launch, Session, Turn, notes};
use crate::error::HostError;
use crate::meter::Meter;
use crate::run::Agent;

pub(super) struct Conversation {
    program: Program,
    process: Process,
    pipe: Arc<Pipe>,
    turns: mpsc::UnboundedReceiver<Turn>,
    _reader: AbortOnDropHandle<()>,
    meter: Meter,
    _desk: Desk,
    worktree: PathBuf,
    placeholders: Placeholders,
    thread_settings: Value,
    thread: Thread,
}

impl Conversation {
    pub(super) fn start(
        program: &Program,
        launch: Launch,
        meter: Meter,
        agent: Arc<Agent>,
    ) -> Result<Self, HostError> {
        let (desk, placeholders) = (Desk::open(agent)?, Placeholders::in_tree(&launch.worktree));
        let notes = notes::of_repository(&launch.worktree, &["AGENTS.md", "CLAUDE.md"], &[]);
        let command = command::prepare(program.path(), &launch, &meter, &desk)?;
        let (process, input, output) = Process::spawn(command)?;
        let (pipe, (sender, turns)) = (Arc::new(Pipe::new(input)), mpsc::unbounded_channel());
        let reading = pipe.clone();
        let reader = tokio::spawn(async move { reading.read(output, sender).await });
        Ok(Self {
            program: program.clone(),
            process,
            pipe,
            turns,
            _reader: AbortOnDropHandle::new(reader),
            meter,
            _desk: desk,
            worktree: launch.worktree,
            placeholders,
            thread_settings: json!({
                "model": launch.model, "developerInstructions": launch.instructions + &notes,
            }),
            thread: Thread::default(),
        })
    }
}

impl Session for Conversation {
    fn ready(&mut self) -> BoxFuture<'_, Result<(), HostError>> {
        Box::pin(async {
            let settings = self.thread_settings.clone();
            let opening = opening::open(&self.pipe, &self.program, &self.worktree, settings);
            let output_ends = async { while self.turns.recv().await.is_some() {} };
            self.thread = tokio::select! {
                biased;
                thread = timeout(START_TIMEOUT, opening) => {
                    thread.map_err(|_| HostError::Run("Codex did not start in time".into()))??
                }
                () = output_ends => return Err(self.process.obituary().await),
            };
            Ok(())
        })
    }

    fn is_resumed(&self) -> bool {
        self.thread.is_resumed
    }

    fn prompt(&mut self, text: &str) {
        self.pipe.prompt(&self.thread.id, text);
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        // Codex starts no turn by itself. If it dies, the wait for the turn's end reports that.
        Box::pin(async { while self.turns.recv().await.is_some() {} })
    }

    fn turn_end(&mut self) -> BoxFuture<'_, Result<Turn, HostError>> {
        Box::pin(async {
            match self.turns.recv().await {
                Some(turn) => Ok(turn),
                None => Err(self.process.obituary().await),
            }
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            self.process.end().await;
            self.placeholders.remove();
            self.meter.close().await;
        })
    }
}
