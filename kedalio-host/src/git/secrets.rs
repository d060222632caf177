//! Searches git objects for the values of a project's secrets, without holding any in memory.

use std::collections::BTreeSet;
use std::io;

use kedalio_core::{PushObstacle, pushed_path};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader};

use super::command::listed_refs;
use super::edits::Change;
use super::remote::Remote;
use super::store::GitStore;
use crate::error::{At, Result};
use crate::redactor::Redactor;

const CHUNK_BYTES: usize = 256 * 1024;
/// The modes of an entry that is gone, and of a submodule. The store has no object for either.
const WITHOUT_CONTENT: [&str; 2] = ["000000", "160000"];

/// An object that holds a secret.
struct Hit<'a> {
    index: usize,
    kind: String,
    secret: &'a str,
}

/// The secret in a name, such as a ref's, if it has one.
pub(crate) fn secret_in_name(name: &str, secrets: &Redactor) -> Option<PushObstacle> {
    let secret = secrets.find(name.as_bytes())?.to_owned();
    Some(PushObstacle::SecretInName { secret, name: pushed_path(&secrets.redact(name)) })
}

impl Remote {
    /// For each of `objects`, the first secret among all that pushing it would newly send.
    pub(crate) async fn find_leaks(
        &self,
        objects: &[&str],
        secrets: &Redactor,
    ) -> Result<Vec<Option<PushObstacle>>> {
        if secrets.is_empty() || objects.is_empty() {
            return Ok(vec![None; objects.len()]);
        }
        // The repository is asked, since a branch that the host once pushed may have been deleted.
        let store = &self.store;
        let list = store.git("ls-remote").args(["--heads", "--tags", "--", &self.address]);
        let mut there: Vec<_> = listed_refs(&self.run(list).await?).into_values().collect();
        // These stand in for a base that has moved on to commits which the store lacks. A team's
        // start was seen to be in a local repository, but for a forge it may be held-back work.
        let starts = self.is_local().then_some("refs/teams");
        let fetched = store.git("for-each-ref").arg("--format=%(objectname)");
        let fetched = fetched.arg("refs/bases").args(starts).text().await?;
        there.extend(fetched.lines().map(str::to_owned));
        let there: BTreeSet<_> = store.commits_among(&there).await?.into_iter().collect();
        let excluded: String = there.iter().map(|commit| format!("^{commit}\n")).collect();

        let mut leaks = Vec::new();
        for object in objects {
            leaks.push(store.find_leak(format!("{object}\n{excluded}"), secrets).await?);
        }
        Ok(leaks)
    }
}

impl GitStore {
    /// Those of `changes` whose new name or content has a secret in it.
    pub(super) async fn with_secrets(
        &self,
        mut changes: Vec<Change>,
        secrets: &Redactor,
    ) -> Result<Vec<Change>> {
        changes.retain(|change| !WITHOUT_CONTENT.contains(&change.after.mode.as_str()));
        let objects: Vec<_> = changes.iter().map(|change| change.after.object.as_str()).collect();
        let hits = self.search(&objects, secrets, usize::MAX).await?;
        let hits: BTreeSet<_> = hits.iter().map(|hit| hit.index).collect();
        let has_secret = |(index, change): &(usize, Change)| {
            hits.contains(index) || secrets.find(&change.name).is_some()
        };
        Ok(changes.into_iter().enumerate().filter(has_secret).map(|(_, change)| change).collect())
    }

    async fn find_leak(
        &self,
        revisions: String,
        secrets: &Redactor,
    ) -> Result<Option<PushObstacle>> {
        let list = self.git("rev-list").args(["--objects", "--stdin"]).terminate_on_drop();
        let listed = list.input(revisions.into()).text().await?;
        let lines = listed.split_terminator('\n');
        let (objects, names): (Vec<_>, Vec<_>) =
            lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).unzip();
        if let Some(leak) = names.iter().find_map(|name| secret_in_name(name, secrets)) {
            return Ok(Some(leak));
        }
        let leak = |Hit { index, kind, secret }| {
            let (secret, path) = (secret.to_owned(), pushed_path(names[index]));
            match kind.as_str() {
                "blob" => PushObstacle::SecretInFile { secret, path },
                "tree" => PushObstacle::SecretInName { secret, name: format!("{path}/…") },
                _ => PushObstacle::SecretInMessage {
                    secret,
                    object: format!("{:.12}", objects[index]),
                },
            }
        };
        Ok(self.search(&objects, secrets, 1).await?.pop().map(leak))
    }

    /// Reads the objects in turn, until `hits_max` of them have had a secret. It fails unless each
    /// is read whole.
    async fn search<'a>(
        &self,
        objects: &[&str],
        secrets: &'a Redactor,
        hits_max: usize,
    ) -> Result<Vec<Hit<'a>>> {
        let names: String = objects.iter().flat_map(|object| [object, "\n"]).collect();
        let read = self.git("cat-file").args(["--batch", "--buffer"]).input(names.into());
        let mut output = BufReader::with_capacity(CHUNK_BYTES, read.stream()?);
        let mut hits = Vec::new();
        for index in 0..objects.len() {
            let (kind, secret) = search_next(&mut output, secrets).await.at(self.path())?;
            hits.extend(secret.map(|secret| Hit { index, kind, secret }));
            if hits.len() == hits_max {
                break;
            }
        }
        Ok(hits)
    }
}

/// Reads one object of `git cat-file --batch`, and returns its type and a secret that is in it.
async fn search_next<'a>(
    output: &mut (impl AsyncBufRead + Unpin),
    secrets: &'a Redactor,
) -> io::Result<(String, Option<&'a str>)> {
    let unreadable = || io::Error::other("git cannot read one of its objects");
    let mut head = String::new();
    output.read_line(&mut head).await?;
    let [_, kind, size] = head.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(unreadable());
    };
    let mut left: usize = size.parse().map_err(|_| unreadable())?;
    let (mut scanner, mut found) = (secrets.scanner(), None);
    while left > 0 {
        let buffered = output.fill_buf().await?;
        let length = buffered.len().min(left);
        if length == 0 {
            return Err(unreadable());
        }
        found = found.or_else(|| scanner.find(&buffered[..length]));
        output.consume(length);
        left -= length;
    }
    output.read_u8().await?;
    Ok((kind.to_owned(), found))
}
