//! Lists the objects that a push would newly send, and reads objects from the store.

use std::collections::BTreeSet;
use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;

use super::command::listed_refs;
use super::remote::Remote;
use super::source;
use super::store::GitStore;
use crate::error::{At, Result};

/// No more of an object than this is in memory.
pub(super) const CHUNK_BYTES: usize = 1 << 20;
const PIPE_BYTES: usize = 64 * 1024;

/// What a repository is taken to have already.
pub(super) enum Known {
    /// These commits, which it was just seen to have.
    Seen(BTreeSet<String>),
    /// What the host has fetched from it or pushed to it. That takes no request.
    Remembered { is_local: bool },
}

/// What pushing an object would newly send.
#[derive(Default)]
pub(super) struct NewObjects {
    /// Each with its path, or none for a commit or a tag.
    pub(super) objects: Vec<(String, String)>,
    /// The commits of the repository's that they are built on.
    pub(super) boundary: Vec<String>,
}

/// One entry of a tree.
pub(super) struct TreeEntry {
    pub(super) mode: String,
    pub(super) object: String,
    pub(super) name: Vec<u8>,
}

/// Reads objects in turn, each in chunks. It fails unless each is read whole.
pub(super) struct ObjectReader<'a> {
    store: &'a GitStore,
    output: BufReader<ChildStdout>,
    /// How much of the present object is unread, if there is one.
    left: Option<usize>,
}

impl Remote {
    pub(super) fn remembered(&self) -> Known {
        Known::Remembered { is_local: self.is_local() }
    }

    /// The repository is asked, since a branch that the host once pushed may have been deleted.
    pub(super) async fn seen(&self) -> Result<Known> {
        // These stand in for a base that has moved on to commits which the store lacks. A team's
        // start was seen to be in a local repository, but for a forge it may be held-back work.
        let starts = self.is_local().then_some("refs/teams");
        let fetched = self.store.git("for-each-ref").arg("--format=%(objectname)");
        let fetched = fetched.arg("refs/bases").args(starts).text().await?;
        self.seen_with(fetched.lines().map(str::to_owned).collect()).await
    }

    /// What the repository says that it has, and these commits.
    pub(super) async fn seen_with(&self, mut there: Vec<String>) -> Result<Known> {
        let list = self.store.git("ls-remote").args(["--heads", "--tags", "--", source::NAME]);
        there.extend(listed_refs(&self.run(list).await?).into_values());
        Ok(Known::Seen(self.store.commits_among(&there).await?.into_iter().collect()))
    }
}

impl GitStore {
    pub(super) async fn new_objects(&self, object: &str, known: &Known) -> Result<NewObjects> {
        let list = self.git("rev-list").args(["--objects", "--boundary", "--stdin"]);
        let mut revisions = format!("{object}\n");
        let list = match known {
            Known::Seen(commits) => {
                revisions.extend(commits.iter().map(|commit| format!("^{commit}\n")));
                list
            }
            Known::Remembered { is_local } => {
                let places = ["bases", "published", "namespaces", "heads", "tags", "upstream"];
                let places = places.into_iter().chain(is_local.then_some("teams"));
                list.arg("--not").args(places.map(|place| format!("--glob=refs/{place}")))
            }
        };
        let listed = list.terminate_on_drop().input(revisions.into()).text().await?;
        let mut new = NewObjects::default();
        for line in listed.split_terminator('\n') {
            let (object, name) = line.split_once(' ').unwrap_or((line, ""));
            match object.strip_prefix('-') {
                Some(commit) => new.boundary.push(commit.to_owned()),
                None => new.objects.push((object.to_owned(), name.to_owned())),
            }
        }
        Ok(new)
    }

    /// Every file and submodule of a commit.
    pub(super) async fn list_tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.git("ls-tree").args(["-r", "-z", commit]).run().await?;
        let entry = |line: &[u8]| {
            let (details, name) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
            let mut details = str::from_utf8(details).ok()?.split(' ');
            let (mode, object) = (details.next()?.to_owned(), details.nth(1)?.to_owned());
            Some(TreeEntry { mode, object, name: name[1..].to_vec() })
        };
        Ok(super::command::entries(&listing).filter_map(entry).collect())
    }

    /// `names` are hashes, or such as `COMMIT:PATH`, with no line break.
    pub(super) fn read_objects(
        &self,
        names: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<ObjectReader<'_>> {
        let names: String = names.into_iter().map(|name| format!("{}\n", name.as_ref())).collect();
        let read = self.git("cat-file").args(["--batch", "--buffer"]).input(names.into());
        let output = BufReader::with_capacity(PIPE_BYTES, read.stream()?);
        Ok(ObjectReader { store: self, output, left: None })
    }

    /// The whole content of each, which is empty for one that is not there.
    pub(super) async fn contents(&self, names: &[String]) -> Result<Vec<Vec<u8>>> {
        let mut contents = vec![Vec::new(); names.len()];
        if names.is_empty() {
            return Ok(contents);
        }
        let mut reader = self.read_objects(names)?;
        for content in &mut contents {
            reader.next_if_there().await?;
            while reader.read_chunk(content).await? {}
        }
        Ok(contents)
    }
}

impl ObjectReader<'_> {
    /// Goes on to the next object, and returns its type.
    pub(super) async fn next(&mut self) -> Result<String> {
        self.next_if_there().await?.ok_or_else(unreadable).at(self.store.path())
    }

    pub(super) async fn next_if_there(&mut self) -> Result<Option<String>> {
        while self.read_chunk(&mut Vec::new()).await? {}
        let mut head = String::new();
        self.output.read_line(&mut head).await.at(self.store.path())?;
        if head.ends_with(" missing\n") {
            return Ok(None);
        }
        let mut words = head.split_whitespace().skip(1);
        let found = words.next().zip(words.next().and_then(|size| size.parse().ok()));
        let (kind, size) = found.ok_or_else(unreadable).at(self.store.path())?;
        self.left = Some(size);
        Ok(Some(kind.to_owned()))
    }

    /// Adds the next chunk of the present object to `content`, and says whether there was one.
    pub(super) async fn read_chunk(&mut self, content: &mut Vec<u8>) -> Result<bool> {
        let Some(left) = self.left else { return Ok(false) };
        let (start, length) = (content.len(), left.min(CHUNK_BYTES));
        content.resize(start + length, 0);
        self.output.read_exact(&mut content[start..]).await.at(self.store.path())?;
        self.left = Some(left - length).filter(|left| *left > 0);
        if self.left.is_none() {
            self.output.read_u8().await.at(self.store.path())?;
        }
        Ok(length > 0)
    }
}

fn unreadable() -> io::Error {
    io::Error::other("git cannot read one of its objects")
}
