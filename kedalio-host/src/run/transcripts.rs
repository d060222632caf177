//! Keeps a run's transcript with the server, and takes a run up on a machine that lacks it.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use kedalio_api::{ClaimedRun, ClientError, TranscriptPart};

use super::agent::Agent;
use crate::context::HostContext;
use crate::engine;
use crate::error::{At, HostError, Result};
use crate::fs_util::list_folder;
use crate::redactor::Redactor;
use crate::untrusted::UntrustedFolder;

const SAVE_EVERY: Duration = Duration::from_secs(1);
/// A save reads a whole file, so the pause after it is at least this many times as long as it took.
const PAUSE_FACTOR: u32 = 10;
const PAUSE_MAX: Duration = Duration::from_secs(30);
/// A server that is away must not keep the work from being saved.
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(15);

/// The transcripts of one run's engine.
pub(super) struct Transcripts<'a> {
    host: &'a HostContext,
    agent: &'a Agent,
    /// Their folder, below the run's own. None if they are not kept with the server.
    folder: Option<&'static Path>,
    /// The length and time of each file when it was last sent.
    sent_files: HashMap<String, (u64, SystemTime)>,
    /// A hash of each part that was sent.
    sent_parts: HashMap<(String, u32), u64>,
    hasher: RandomState,
}

impl<'a> Transcripts<'a> {
    /// If this machine has none of the run's transcripts, it fetches those that the server has.
    pub(super) async fn open(
        host: &'a HostContext,
        claimed: &ClaimedRun,
        agent: &'a Agent,
    ) -> Result<Self> {
        let folder = engine::transcripts(claimed.run.engine).filter(|_| host.keeps_transcripts);
        let (sent_files, sent_parts, hasher) = Default::default();
        let transcripts = Self { host, agent, folder, sent_files, sent_parts, hasher };
        if let Some(folder) = folder.filter(|folder| transcripts.files(folder).is_empty()) {
            let files = transcripts.fetch().await?;
            if !files.is_empty() {
                receive_children(host, claimed, agent).await?;
                agent.has_moved.get_or_init(|| ());
            }
            for (file, text) in files {
                UntrustedFolder::new(&transcripts.root())
                    .write(folder.join(file), text.as_bytes())?;
            }
        }
        Ok(transcripts)
    }

    pub(super) async fn save_periodically(&mut self) -> Infallible {
        let mut pause = SAVE_EVERY;
        loop {
            tokio::time::sleep(pause).await;
            let began = Instant::now();
            self.save().await;
            pause = (began.elapsed() * PAUSE_FACTOR).clamp(SAVE_EVERY, PAUSE_MAX);
        }
    }

    /// Once the engine is gone.
    pub(super) async fn save_last(mut self) {
        let _ = tokio::time::timeout(LAST_SAVE_TIMEOUT, self.save()).await;
    }

    async fn save(&mut self) {
        let Some(folder) = self.folder else { return };
        for (file, stamp) in self.files(folder) {
            if self.sent_files.get(&file) == Some(&stamp) {
                continue;
            }
            if let Err(error) = self.send(folder, &file).await {
                let (run, error) = (&self.agent.id, self.agent.fit_text(&error.to_string()));
                tracing::warn!(%run, error, "the server lacks a part of a transcript");
            }
            // After a failure, the file's next change brings another attempt.
            self.sent_files.insert(file, stamp);
        }
    }

    async fn send(&mut self, folder: &Path, file: &str) -> Result<()> {
        let (root, path, redactor) = (self.root(), folder.join(file), self.agent.redactor.clone());
        let read = tokio::task::spawn_blocking(move || read_blanked(&root, &path, &redactor));
        let text = read.await.map_err(io::Error::other).flatten().at(folder)?;
        let name = self.agent.redactor.redact(file);
        for part in TranscriptPart::split(&name, &text) {
            let (key, hash) = ((file.to_owned(), part.number), (&part.text, part.is_last));
            let hash = self.hasher.hash_one(hash);
            if self.sent_parts.get(&key) != Some(&hash) {
                // The agent's own clients would blank the text again, and with it what is signed.
                self.host.client.keep_transcript(&self.agent.id, &part).await?;
                self.sent_parts.insert(key, hash);
            }
        }
        Ok(())
    }

    async fn fetch(&self) -> Result<BTreeMap<String, String>> {
        let (mut files, mut count) = (BTreeMap::<_, String>::new(), 0);
        loop {
            let parts = self.host.client.transcript(&self.agent.id, count).await?;
            if parts.is_empty() {
                return Ok(files);
            }
            for part in parts {
                part.check().map_err(|error| ClientError::Invalid(error.to_string()))?;
                files.entry(part.file).or_default().push_str(&part.text);
                count += 1;
            }
        }
    }

    fn root(&self) -> PathBuf {
        self.host.folder.run(&self.agent.id)
    }

    /// The transcripts on this machine, each with its length and time.
    fn files(&self, folder: &Path) -> Vec<(String, (u64, SystemTime))> {
        let top = self.root().join(folder);
        // An agent may have put a link on the way.
        let is_real = top.canonicalize().is_ok_and(|real| real == top);
        let (mut folders, mut files) = (Vec::from_iter(is_real.then(|| top.clone())), Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in list_folder(folder) {
                let (path, Ok(found)) = (entry.path(), entry.metadata()) else { continue };
                if found.is_dir() {
                    folders.push(path);
                } else if let Some(file) = path.strip_prefix(&top).ok().and_then(Path::to_str)
                    && found.is_file()
                    && TranscriptPart::is_file_name(file)
                    && let Ok(modified) = found.modified()
                {
                    files.push((file.to_owned(), (found.len(), modified)));
                }
            }
        }
        files
    }
}

/// Only whole lines, since a line that is still being written could end in half a secret.
fn read_blanked(root: &Path, path: &Path, redactor: &Redactor) -> io::Result<String> {
    let content = UntrustedFolder::new(root).read(path)?;
    let whole = content.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
    Ok(redactor.redact_transcript(&String::from_utf8_lossy(&content[..whole])))
}

/// Gives a run the branches of the runs below it that ended on another machine.
async fn receive_children(host: &HostContext, claimed: &ClaimedRun, agent: &Agent) -> Result<()> {
    for below in agent.client.tree(&agent.id).await?.iter().filter(|below| !below.is_active()) {
        let Some(pushed) = &below.pushed else { continue };
        let received = async {
            if host.work_tree(&below.id, &claimed.repository).saved_commit().await.is_none() {
                let remote = agent.publisher.remote().await?;
                remote.begin(&below.id, &claimed.base_branch, Some(pushed)).await?;
            }
            agent.tree().receive(&below.id).await
        };
        // The owner may have deleted it, which must not keep this run from going on.
        if let Err::<_, HostError>(error) = received.await {
            agent
                .notices
                .add(format!("The branch of {} could not be made here: {error}.", below.id));
        }
    }
    Ok(())
}
