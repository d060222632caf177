//! The git commands behind the push gate: serving the repository's refs, and forwarding a push.

use kedalio_core::RefUpdate;
use tokio::process::ChildStdout;

use super::remote::Remote;
use super::source;
use super::store::{GitStore, NAMESPACE};
use crate::error::Result;

/// One ref of a push, as git asks for it.
#[derive(Debug)]
pub(crate) struct RefMove {
    pub(crate) update: RefUpdate,
    /// What the pusher believes the ref to hold.
    pub(crate) from: Option<String>,
}

impl GitStore {
    /// Answers a request of git's HTTP protocol from the mirror, as a CGI program does.
    pub(crate) fn serve(&self, request: &[(&str, &str)], body: Vec<u8>) -> Result<ChildStdout> {
        let backend = self.git("http-backend").env("GIT_PROJECT_ROOT", self.path());
        let backend = backend.env("GIT_NAMESPACE", NAMESPACE).env("GIT_HTTP_EXPORT_ALL", "1");
        let backend = request.iter().fold(backend, |git, (name, value)| git.env(name, value));
        backend.env("REMOTE_USER", "agent").input(body).stream()
    }

    /// Takes in the objects of a push, and marks the moves that would drop something.
    pub(crate) async fn receive_pack(&self, moves: &mut [RefMove], pack: Vec<u8>) -> Result<()> {
        if !pack.is_empty() {
            let index = self.git("index-pack").args(["--stdin", "--fix-thin", "--strict"]);
            index.input(pack).run().await?;
        }
        for RefMove { update, from } in moves {
            let (Some(from), Some(commit)) = (from, &update.commit) else { continue };
            let adds = self.git("merge-base").args(["--is-ancestor", "--", from, commit]);
            update.forced = update.branch().is_none() || adds.run().await.is_err();
        }
        Ok(())
    }
}

impl Remote {
    pub(crate) async fn refresh_mirror(&self) -> Result<()> {
        let mirrored = |kind| format!("+refs/{kind}/*:refs/namespaces/{NAMESPACE}/refs/{kind}/*");
        let refspecs = ["heads", "tags"].map(mirrored).join(" ");
        self.fetch(&["--prune", "--no-tags"], &refspecs).await
    }

    /// Makes all of these moves or none, and only if each ref still holds what it was judged with.
    pub(crate) async fn forward(&self, moves: &[RefMove]) -> Result<()> {
        let leases = moves.iter().map(|RefMove { update, from }| {
            format!("--force-with-lease={}:{}", update.name, from.as_deref().unwrap_or_default())
        });
        let refspecs = moves.iter().map(|RefMove { update, .. }| {
            format!("{}:{}", update.commit.as_deref().unwrap_or_default(), update.name)
        });
        let commits: Vec<_> = moves.iter().filter_map(|it| it.update.commit.as_deref()).collect();
        let push = self.pushing(&commits).await?.args((moves.len() > 1).then_some("--atomic"));
        self.run(push.args(leases).args(["--", source::NAME]).args(refspecs)).await.map(drop)
    }
}
