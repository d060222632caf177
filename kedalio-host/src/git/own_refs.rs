//! Reads and writes the refs that only the host sets in a store.
//!
//! A run's start and end look at dozens of them. Git keeps each in a file, which is read here
//! without starting git. Where that leaves any doubt, git is asked.

use std::fs;

use kedalio_core::validate::check_commit;

use super::store::GitStore;
use crate::error::Result;

/// Each ref below these is at a commit.
const PLACES: [&str; 6] = ["runs/", "teams/", "bases/", "sent/", "published/", "shared/"];
const REMEMBERED_MAX: usize = 10_000;

impl GitStore {
    pub(super) async fn commit(&self, name: &str) -> Option<String> {
        let known = self.known_commit(name);
        if known.is_some() || self.surely_lacks(name) {
            return known;
        }
        let verify = self.git("rev-parse").args(["--verify", "--quiet", "--end-of-options"]);
        verify.arg(format!("{name}^{{commit}}")).text().await.ok()
    }

    pub(super) async fn set(&self, name: &str, commit: &str) -> Result<()> {
        self.set_all(&[(name, commit)]).await
    }

    /// Git is terminated if the future is dropped, or its write could overwrite a later one.
    pub(super) async fn set_all(&self, refs: &[(impl AsRef<str>, &str)]) -> Result<()> {
        let mut updates = String::new();
        for (name, commit) in refs.iter().map(|(name, commit)| (name.as_ref(), *commit)) {
            if self.known_commit(name).as_deref() != Some(commit) {
                updates += &format!("update {name}\0{commit}\0\0");
            }
        }
        if !updates.is_empty() {
            let update = self.git("update-ref").args(["-z", "--stdin"]).input(updates.into());
            update.terminate_on_drop().run().await?;
        }
        Ok(())
    }

    /// The commit of one of these refs, or one that such a ref has been at. All of its history is
    /// here, since the store is never pruned. None means only that git must be asked.
    pub(super) fn known_commit(&self, name: &str) -> Option<String> {
        if !is_own(name) {
            return self.whole_commits.lock().get(name).cloned();
        }
        let commit = commit_in(&fs::read(self.path().join(name)).ok()?)?;
        let mut whole = self.whole_commits.lock();
        if whole.len() == REMEMBERED_MAX {
            whole.clear();
        }
        whole.insert(commit.clone());
        Some(commit)
    }

    /// Whether there is no such ref, and none below that name.
    pub(super) fn surely_lacks(&self, name: &str) -> bool {
        let is_missing = |error: &std::io::Error| error.kind() == std::io::ErrorKind::NotFound;
        let is_packed = || match fs::read(self.path().join("packed-refs")) {
            Ok(packed) => String::from_utf8_lossy(&packed).contains(name),
            Err(error) => !is_missing(&error),
        };
        is_own(name)
            && !self.path().join("reftable").exists()
            && self.path().join(name).symlink_metadata().is_err_and(|error| is_missing(&error))
            && !is_packed()
    }
}

/// The commit that a ref's file names.
pub(super) fn commit_in(file: &[u8]) -> Option<String> {
    let commit = str::from_utf8(file).ok()?.strip_suffix('\n')?;
    check_commit(Some(commit)).is_ok().then(|| commit.to_owned())
}

fn is_own(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-".contains(&byte));
    let place = name.strip_prefix("refs/").unwrap_or_default();
    is_plain && PLACES.iter().any(|start| place.starts_with(start))
}
