//! A fingerprint of a working tree's files, which tells whether an agent has changed any.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use kedalio_core::Digest;

use super::WorkTree;
use super::command::entries;

/// Past this much, a file is known by its size and its time.
const READ_BYTES_MAX: u64 = 8 << 20;

impl WorkTree {
    /// It covers what is committed, staged and changed, but not what git ignores.
    pub(crate) async fn fingerprint(&self) -> Digest {
        let (refs, staged, changed) = tokio::join!(
            self.refs(),
            self.list_agent_index(&["--stage"]),
            self.list_agent_index(&["--modified", "--others", "--exclude-standard"]),
        );
        let mut room = READ_BYTES_MAX;
        let mut state_of = |name: &[u8]| {
            let mut file = self.files().open(OsStr::from_bytes(name)).ok()?;
            let (about, mut content) = (file.metadata().ok()?, Vec::new());
            let Some(left) = room.checked_sub(about.len()) else {
                return Some(Digest::of(&(about.len(), about.mtime(), about.mtime_nsec())));
            };
            room = left;
            file.by_ref().take(about.len()).read_to_end(&mut content).ok()?;
            Some(Digest::of_bytes(&content))
        };
        let files = Vec::from_iter(entries(&changed).map(&mut state_of));
        Digest::of(&(refs.ok(), Digest::of_bytes(&staged), Digest::of_bytes(&changed), files))
    }
}
