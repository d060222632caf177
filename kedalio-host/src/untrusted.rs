//! Safe reads and writes in a folder that an agent can modify.
//!
//! Any name there may be a link, planted to make the host read or write with its own rights
//! elsewhere, or a pipe that never answers. So no link is followed, and only plain files are read.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, OFlags, mkdirat, openat, renameat, unlinkat};
use rustix::io::Errno;

use crate::error::{At, Result};

const READ_BYTES_MAX: u64 = 64 << 20;
const SAFE_FLAGS: OFlags = OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

/// A folder whose own path can be trusted, but nothing in it. Names are relative to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UntrustedFolder<'a>(&'a Path);

impl<'a> UntrustedFolder<'a> {
    pub(crate) fn new(root: &'a Path) -> Self {
        Self(root)
    }

    /// Opens a plain file.
    pub(crate) fn open(self, name: impl AsRef<Path>) -> io::Result<File> {
        let (folder, name) = self.parent(name.as_ref(), false)?;
        let file = File::from(openat(folder, name, SAFE_FLAGS | OFlags::RDONLY, Mode::empty())?);
        if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }

    /// Reads a plain file, up to [`READ_BYTES_MAX`].
    pub(crate) fn read(self, name: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(name)?.take(READ_BYTES_MAX).read_to_end(&mut content)?;
        Ok(content)
    }

    /// Like [`write_atomically`](crate::fs_util::write_atomically), but follows no link.
    pub(crate) fn write(self, name: impl AsRef<Path>, content: &[u8]) -> Result<()> {
        let write = || {
            let (folder, name) = self.parent(name.as_ref(), true)?;
            let draft = Path::new(name).with_added_extension("lock");
            let _ = unlinkat(&folder, &draft, AtFlags::empty());
            let create_new = SAFE_FLAGS | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
            File::from(openat(&folder, &draft, create_new, Mode::from(0o644))?)
                .write_all(content)?;
            Ok(renameat(&folder, &draft, &folder, name)?)
        };
        write().at(&self.0.join(name))
    }

    pub(crate) fn move_out(self, name: impl AsRef<Path>, to: &Path) -> io::Result<()> {
        let (folder, name) = self.parent(name.as_ref(), false)?;
        Ok(renameat(folder, name, CWD, to)?)
    }

    pub(crate) fn move_in(self, from: &Path, name: impl AsRef<Path>) -> io::Result<()> {
        let (folder, name) = self.parent(name.as_ref(), false)?;
        Ok(renameat(CWD, from, folder, name)?)
    }

    /// The folder that holds `path`, and its last name.
    fn parent(self, path: &Path, creates: bool) -> io::Result<(OwnedFd, &OsStr)> {
        let (mut names, mut folder) = (path.iter(), OwnedFd::from(File::open(self.0)?));
        let last = names.next_back().ok_or(Errno::INVAL)?;
        for name in names {
            if creates {
                // If it is not there afterwards, opening it says why.
                let _ = mkdirat(&folder, name, Mode::from(0o755));
            }
            folder = openat(&folder, name, SAFE_FLAGS | OFlags::DIRECTORY, Mode::empty())?;
        }
        Ok((folder, last))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use rustix::fs::mkfifoat;

    use super::*;

    #[test]
    fn no_link_is_followed_and_no_pipe_is_waited_for() {
        let root = tempfile::tempdir().unwrap();
        let (inside, outside) = (root.path().join("inside"), root.path().join("outside"));
        [&inside, &outside].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        fs::write(outside.join("file"), "theirs").unwrap();
        symlink(&outside, inside.join("folder")).unwrap();
        for link in ["file", "file.lock"] {
            symlink(outside.join("file"), inside.join(link)).unwrap();
        }
        mkfifoat(CWD, inside.join("pipe"), Mode::RWXU).unwrap();

        let untrusted = UntrustedFolder::new(&inside);
        for name in ["file", "folder/file", "pipe"] {
            untrusted.read(name).unwrap_err();
        }
        untrusted.write("folder/file", b"ours").unwrap_err();
        untrusted.move_out("folder/file", &root.path().join("taken")).unwrap_err();
        for name in ["file", "new/file"] {
            untrusted.write(name, b"ours").unwrap();
            assert_eq!(untrusted.read(name).unwrap(), b"ours");
        }
        assert_eq!(fs::read_to_string(outside.join("file")).unwrap(), "theirs");
    }
}
