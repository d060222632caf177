//! A Codex session: starts the process, sends prompts, and waits for its turns to end.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::background::Commands;
use super::command;
use super::handshake::{self, Thread};
use super::hook_server::HookServer;
use super::rpc::RpcClient;
use crate::driver::{Background, HostFuture, Launch, RunHandle, Session, TurnEnd};
use crate::engine::notes::Notes;
use crate::engine::process::Process;
use crate::engine::program::{Program, Started};
use crate::meter::Meter;

struct CodexSession {
    program: Program,
    process: Process,
    rpc: Arc<RpcClient>,
    turns: mpsc::UnboundedReceiver<TurnEnd>,
    _reader: AbortOnDropHandle<()>,
    meter: Meter,
    commands: Arc<Commands>,
    _hook_server: HookServer,
    worktree: PathBuf,
    placeholders: Vec<PathBuf>,
    thread_settings: Value,
    has_own_network: bool,
    thread: Thread,
}

pub(in crate::engine) fn start(
    program: &Program,
    launch: Launch,
    meter: Meter,
    run: Arc<dyn RunHandle>,
) -> Started {
    let commands = Arc::<Commands>::default();
    let hook_server = HookServer::open(run.clone(), commands.clone())?;
    launch.forward(hook_server.address.port())?;
    let placeholders = command::placeholders(&launch.worktree);
    let mut notes = Notes::new(&launch.reader, &[]);
    let notes = notes.read(["AGENTS.md", "CLAUDE.md"])
        + &notes.down_to(&launch.worktree.join(&launch.folder));
    let command = command::prepare(&program.path, &launch, &meter, &hook_server)?;
    let (process, exchange, output) = Process::spawn(command)?;
    let (rpc, (sender, turns)) = (Arc::new(RpcClient(exchange)), mpsc::unbounded_channel());
    let (reading, noting) = (rpc.clone(), commands.clone());
    let reader = tokio::spawn(async move { reading.read(output, &*run, &noting, sender).await });
    Ok(Box::new(CodexSession {
        program: program.clone(),
        process,
        rpc,
        turns,
        _reader: AbortOnDropHandle::new(reader),
        meter,
        commands,
        _hook_server: hook_server,
        worktree: launch.worktree,
        placeholders,
        has_own_network: launch.network.is_some(),
        thread_settings: json!({
            "model": launch.model,
            "config": launch.effort.map(|effort| json!({ "model_reasoning_effort": effort })), "developerInstructions": launch.instructions + &notes,
        }),
        thread: Thread::default(),
    }))
}

impl Session for CodexSession {
    fn ready(&mut self) -> HostFuture<'_, ()> {
        Box::pin(async {
            let settings = self.thread_settings.clone();
            let Self { rpc, program, worktree, has_own_network, .. } = self;
            let handshake = handshake::open(rpc, program, worktree, settings, *has_own_network);
            self.thread = self.process.wait_ready("Codex", handshake, &mut self.turns).await?;
            Ok(())
        })
    }

    fn is_resumed(&self) -> bool {
        self.thread.is_resumed
    }

    fn prompt(&mut self, text: &str) {
        self.rpc.prompt(&self.thread.id, text);
    }

    fn turn_start(&mut self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            tokio::select! {
                results = self.commands.results() => self.rpc.prompt(&self.thread.id, &results),
                // If it dies, the wait for the turn's end reports that.
                () = async { while self.turns.recv().await.is_some() {} } => {}
            }
        })
    }

    fn background(&self) -> Background {
        self.commands.background()
    }

    fn turn_end(&mut self) -> HostFuture<'_, TurnEnd> {
        Box::pin(async {
            match self.turns.recv().await {
                Some(turn) => Ok(turn),
                None => Err(self.process.exit_error().await),
            }
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            self.process.end().await;
            // This removes only those that are empty folders.
            self.placeholders.iter().for_each(|path| drop(std::fs::remove_dir(path)));
            self.meter.close().await;
        })
    }
}
