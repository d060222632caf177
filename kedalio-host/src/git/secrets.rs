//! Searches git objects for the values of a project's secrets, and for what looks like any secret.

use kedalio_api::secret_rules;
use std::fs::File;
use std::io::Read;

use kedalio_core::{PushObstacle, pushed_path};

use super::large_files;
use super::objects::{CHUNK_BYTES, ObjectReader};
use super::store::GitStore;
use crate::error::{At, Result};
use crate::redactor::{Redactor, Scanner};

/// A key that lies across two chunks is found if it is no longer than this.
const OVERLAP_BYTES: usize = 16 * 1024;
/// Like git, this takes a file for binary if it has a NUL this early.
const TEXT_PROBE_BYTES: usize = 8_000;

/// What was found in one object.
#[derive(Default)]
pub(super) struct Screened<'a> {
    /// Its type, such as `blob`.
    pub(super) kind: String,
    /// The name of one of the project's secrets whose value is in it.
    pub(super) value_of: Option<&'a str>,
    pub(super) likely: Vec<LikelySecret>,
    /// Whether it is empty, or stands for a large file that the store has.
    pub(super) is_pointer: bool,
}

pub(super) struct LikelySecret {
    pub(super) rule: &'static str,
    pub(super) line: u32,
    pub(super) value: Vec<u8>,
}

/// Screens one object's content, which comes in chunks.
struct Screen<'a, 'b> {
    path: &'b str,
    values: Scanner<'a>,
    found: Screened<'a>,
    /// Known from the first chunk. A binary file has none.
    encoding: Option<Option<&'static encoding_rs::Encoding>>,
    /// The text that is not done with, and how many lines came before it.
    text: Vec<u8>,
    lines_before: usize,
}

/// The secret in a name, such as a ref's, if it has one.
pub(crate) fn secret_in_name(name: &str, secrets: &Redactor) -> Option<PushObstacle> {
    let secret = secrets.find(name.as_bytes())?.to_owned();
    Some(PushObstacle::SecretInName { secret, name: pushed_path(&secrets.redact(name)) })
}

impl GitStore {
    /// Screens the reader's next object, and the large file that it may stand for.
    pub(super) async fn screen_next<'a>(
        &self,
        reader: &mut ObjectReader<'_>,
        path: &str,
        secrets: &'a Redactor,
    ) -> Result<Screened<'a>> {
        let (kind, mut chunk) = (reader.next().await?, Vec::new());
        let mut screen = Screen::new(path, secrets);
        reader.read_chunk(&mut chunk).await?;
        let large = large_files::pointed_at(&chunk).map(|id| self.large_file(&id));
        let large = large.and_then(|path| Some((File::open(&path).ok()?, path)));
        let is_pointer = chunk.is_empty() || large.is_some();
        if let Some((file, path)) = large {
            screen.found.value_of = secrets.find(&chunk);
            chunk.clear();
            while (&file).take(CHUNK_BYTES as u64).read_to_end(&mut chunk).at(&path)? > 0 {
                screen.add(&std::mem::take(&mut chunk));
                tokio::task::yield_now().await;
            }
        }
        while !chunk.is_empty() {
            screen.add(&chunk);
            chunk.clear();
            reader.read_chunk(&mut chunk).await?;
        }
        Ok(Screened { kind, is_pointer, ..screen.finish() })
    }

    /// Drops the likely secrets that a file of one of these commits has already, since a push does
    /// not add those.
    pub(super) async fn keep_added<T>(
        &self,
        found: &mut Vec<(T, LikelySecret)>,
        commits: &[String],
    ) {
        if found.is_empty() || commits.is_empty() {
            return;
        }
        // Git searches by lines. The first of a private key says nothing of which key it is.
        let telling = |secret: &LikelySecret| {
            let lines = secret.value.split(|byte| b"\r\n".contains(byte)).rev();
            lines.filter(|line| !line.is_empty()).max_by_key(|line| line.len()).map(<[u8]>::to_vec)
        };
        let patterns: Vec<_> = found.iter().filter_map(|(_, secret)| telling(secret)).collect();
        let grep = self.git("grep").args(["-a", "-o", "-h", "-F", "-f", "-"]).args(commits);
        // It fails if it finds none.
        let there = grep.input(patterns.join(&b'\n')).terminate_on_drop().run().await;
        let there = there.unwrap_or_default();
        let there: std::collections::BTreeSet<_> = there.split(|byte| *byte == b'\n').collect();
        found.retain(|(_, secret)| !telling(secret).is_some_and(|it| there.contains(&it[..])));
    }
}

impl<'a, 'b> Screen<'a, 'b> {
    fn new(path: &'b str, secrets: &'a Redactor) -> Self {
        let (found, values) = (Screened::default(), secrets.scanner());
        Self { path, values, found, encoding: None, text: Vec::new(), lines_before: 0 }
    }

    fn add(&mut self, chunk: &[u8]) {
        self.found.value_of = self.found.value_of.or_else(|| self.values.find(chunk));
        let encoding = *self.encoding.get_or_insert_with(|| {
            let is_text = !chunk[..chunk.len().min(TEXT_PROBE_BYTES)].contains(&0);
            let marked = encoding_rs::Encoding::for_bom(chunk).map(|(encoding, _)| encoding);
            marked.or(is_text.then_some(encoding_rs::UTF_8))
        });
        let Some(encoding) = encoding else { return };
        if !self.text.is_empty() {
            self.search(self.text.len().saturating_sub(OVERLAP_BYTES));
        }
        self.text.extend(encoding.decode_without_bom_handling(chunk).0.as_bytes());
    }

    /// Notes the secrets that start before `end`, and is done with the text up to there.
    fn search(&mut self, end: usize) {
        let lines_in = |text: &[u8]| text.iter().filter(|byte| **byte == b'\n').count();
        let mut counted = 0;
        for found in secret_rules::find(self.path, &self.text) {
            if found.range.start >= end {
                break;
            }
            self.lines_before += lines_in(&self.text[counted..found.range.start]);
            counted = found.range.start;
            let line = u32::try_from(self.lines_before + 1).unwrap_or(u32::MAX);
            let value = self.text[found.range].to_vec();
            self.found.likely.push(LikelySecret { rule: found.rule, line, value });
        }
        if end < self.text.len() {
            // Back to a line's start if one is near, so that a value keeps the name before it.
            let near = end.saturating_sub(OVERLAP_BYTES).max(counted);
            let start = self.text[near..end].iter().rposition(|byte| *byte == b'\n');
            let done = start.map_or(near, |at| near + at + 1);
            self.lines_before += lines_in(&self.text[counted..done]);
            self.text.drain(..done);
        }
    }

    fn finish(mut self) -> Screened<'a> {
        self.search(self.text.len());
        self.found
    }
}
