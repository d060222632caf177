//! Blanks secrets in an engine's own files, which hold its commands' output and outlive the run.

use std::io::{self, Read};
use std::path::Path;
use std::{fs, str};

use super::Redactor;
use crate::error::{At, Result};
use crate::fs_util::{ignore_missing, list_folder};
use crate::untrusted::UntrustedFolder;

const CHUNK_BYTES: usize = 64 << 10;

impl Redactor {
    /// Blanks every file below `root`, in which no process may be at work. It follows no link.
    pub(crate) fn redact_folder(&self, root: &Path) -> Result<()> {
        if self.is_empty() || !root.canonicalize().is_ok_and(|real| real == root) {
            return Ok(());
        }
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in Vec::from_iter(list_folder(&folder)) {
                let name = entry.file_name();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                } else if let Ok(file) = UntrustedFolder::new(&folder).open(&name)
                    && self.is_in(file).at(&entry.path())?
                {
                    self.redact_file(&folder, name.as_ref())?;
                }
            }
        }
        Ok(())
    }

    /// Blanks an engine's transcript, which has an entry of JSON on each line.
    pub(crate) fn redact_transcript(&self, text: &str) -> String {
        // A crash can leave half a line.
        let entry = |line| self.redact_conversation(line).unwrap_or_else(|_| self.redact(line));
        text.split_inclusive('\n').map(entry).collect()
    }

    fn is_in(&self, mut file: impl Read) -> io::Result<bool> {
        let (mut scanner, mut chunk) = (self.scanner(), vec![0; CHUNK_BYTES]);
        while let length @ 1.. = file.read(&mut chunk)? {
            if scanner.find(&chunk[..length]).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A file that is no text, or is too long to read, is deleted, and so are its namesakes, such as
    /// a database's journal. Codex builds its databases again from its transcript.
    fn redact_file(&self, folder: &Path, name: &Path) -> Result<()> {
        let (untrusted, path) = (UntrustedFolder::new(folder), folder.join(name));
        let content = untrusted.read(name).at(&path)?;
        let is_whole = path.metadata().at(&path)?.len() == content.len() as u64;
        let Some(text) = str::from_utf8(&content).ok().filter(|it| is_whole && !it.contains('\0'))
        else {
            let files = list_folder(folder).map(|entry| entry.path());
            let mut namesakes =
                files.filter(|it| it.file_stem() == name.file_stem() && !it.is_dir());
            return namesakes.try_for_each(|file| ignore_missing(fs::remove_file(&file)).at(&file));
        };
        let redacted = if name.extension().is_some_and(|extension| extension == "jsonl") {
            self.redact_transcript(text)
        } else {
            self.redact(text).into_owned()
        };
        untrusted.write(name, redacted.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn texts_are_blanked_databases_are_deleted_and_no_link_is_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name: &str| scratch.path().canonicalize().unwrap().join(name);
        let files = [
            (
                "in/a/log.jsonl",
                "{\"thinking\":\"postgres\",\"text\":\"postgres\"}\n{\"text\":\"postgres",
            ),
            ("in/output.txt", "a postgres"),
            ("in/history.db", "\0"),
            ("in/history.db-wal", "\0postgres"),
            ("in/state.db", "\0"),
            ("out/a/file", "postgres"),
        ];
        for (name, content) in files {
            fs::create_dir_all(path(name).parent().unwrap()).unwrap();
            fs::write(path(name), content).unwrap();
        }
        symlink(path("out"), path("in/folder")).unwrap();
        symlink(path("out/a/file"), path("in/file")).unwrap();

        for root in ["in", "in/folder/a", "missing"] {
            Redactor::of(&[("A", "postgres")]).redact_folder(&path(root)).unwrap();
        }
        let log = "{\"thinking\":\"postgres\",\"text\":\"[secret:A]\"}\n{\"text\":\"[secret:A]";
        let left = [Some(log), Some("a [secret:A]"), None, None, Some("\0"), Some("postgres")];
        let read = files.map(|(name, _)| fs::read_to_string(path(name)).ok());
        assert_eq!(read, left.map(|content| content.map(str::to_owned)));
    }
}
