//! Fetches from, and pushes to, a local repository that is a partial clone and so lacks objects.

use std::path::Path;

use super::command::Git;
use super::remote::Remote;
use super::source::{Login, first_that_works, without_login};
use crate::error::{HostError, Result};

/// It may lack the base of a delta. And its git, 2.47 among others, never ends a push of a commit
/// that it was cloned with: it waits for its own side band, unless it has offered none.
const PUSH_OPTIONS: [&str; 2] = [
    "--no-thin",
    "--receive-pack=f() { git receive-pack \"$1\" | \
     { sed -u 's/side-band-64k/side-band-off/;q'; cat; }; }; f",
];

impl Remote {
    /// Fetches all that it was cloned from, after which it need send only the owner's own commits.
    /// Says whether the repository is a partial clone.
    pub(super) async fn complete_partial_clone(&self) -> Result<bool> {
        let Some(path) = self.store.local_path().map(Path::display) else { return Ok(false) };
        let owner = self.store.owner().await?;
        let everything = ["+refs/heads/*:refs/upstream/*", "+refs/tags/*:refs/tags/*"];
        for address in owner.promisors() {
            let fetch = |source| self.store.fetch_from(source, &[], &everything);
            first_that_works(&self.sources(address, &owner), fetch).await.map_err(|error| {
                HostError::Run(format!(
                    "{path} is a partial clone, and what it lacks could not be fetched from {}: \
                     {error}. Let git reach that without a prompt, or save its forge with \
                     `kedalio forge add`",
                    without_login(address)
                ))
            })?;
        }
        Ok(!owner.promisors().is_empty())
    }

    /// Readies a partial clone for a push of these objects, and returns the options for that push.
    pub(super) async fn prepare_partial_clone(
        &self,
        objects: &[&str],
    ) -> Result<&'static [&'static str]> {
        let (store, is_own) = (&self.store, matches!(self.source.login, Login::None));
        let Some(path) = store.local_path().filter(|_| is_own) else { return Ok(&[]) };
        if store.owner().await?.promisors().is_empty() {
            return Ok(&[]);
        }
        // It takes a tree that names a file which it lacks only if a tree that it has promises that.
        for object in objects {
            for base in store.new_objects(object, &self.remembered()).await?.boundary {
                let listing = Git::as_user(path, "ls-tree").args(["-r", "-d", &base]);
                if listing.run().await.is_err() {
                    let list = ["--objects", "--no-walk", "--filter=blob:none", &base];
                    let trees = store.git("rev-list").args(list).run().await?;
                    let pack = store.git("pack-objects").arg("--stdout").input(trees).run().await?;
                    let index = Git::as_user(path, "index-pack").args(["--stdin", "--promisor"]);
                    index.input(pack).run().await?;
                }
            }
        }
        Ok(&PUSH_OPTIONS)
    }
}
