//! Git LFS: moves large files between a repository, the store and working trees.
//!
//! A tree's Git LFS finds the store's files through the tree's alternates. It transfers nothing
//! itself: the host takes new files from the tree, and uploads them before it pushes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use kedalio_api::git::listed_setting;
use ring::digest::{Context, SHA256};
use tempfile::NamedTempFile;
use url::Url;

use super::command::Git;
use super::objects::CHUNK_BYTES;
use super::owner::OwnerSettings;
use super::remote::Remote;
use super::source::{self, Login, Source, first_that_works};
use super::store::GitStore;
use super::work_tree::WorkTree;
use crate::error::{At, HostError, Result};
use crate::fs_util::list_folder;
use crate::sandbox::locate;
use crate::untrusted::UntrustedFolder;

pub(super) const FILTER: &str = "lfs";
/// With its address at a dead end, no `.lfsconfig` can send Git LFS anywhere. A file of an earlier
/// commit, which the store may lack, is then checked out as its pointer.
pub(super) const SETTINGS: &str = "[filter \"lfs\"]\nprocess = git-lfs filter-process\nrequired = true\n\
                                   [lfs]\nurl = file:///dev/null\nskipdownloaderrors = true\n";
const OBJECTS: &str = "lfs/objects";
const POINTER_BYTES_MAX: usize = 1024;
const IDS_AT_ONCE: usize = 1_000;

pub(super) fn is_installed() -> bool {
    locate(Path::new("git-lfs")).is_ok()
}

/// The id of the large file that a blob stands for, if it is a pointer.
pub(super) fn pointed_at(blob: &[u8]) -> Option<String> {
    let text = str::from_utf8(blob.get(..POINTER_BYTES_MAX).unwrap_or(blob)).ok()?;
    let is_pointer = text.starts_with("version https://") && blob.len() < POINTER_BYTES_MAX;
    let id =
        text.lines().take_while(|_| is_pointer).find_map(|it| it.strip_prefix("oid sha256:"))?;
    is_id(id).then(|| id.to_owned())
}

fn is_id(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Where a large file lies in a git folder.
fn place(id: &str) -> PathBuf {
    [OBJECTS, &id[..2], &id[2..4], id].iter().collect()
}

impl GitStore {
    pub(super) fn large_files(&self) -> PathBuf {
        self.path().join(OBJECTS)
    }

    pub(super) fn large_file(&self, id: &str) -> PathBuf {
        self.path().join(place(id))
    }
}

impl WorkTree {
    /// Copies the tree's new large files to the store. One that is not what its name says is left.
    pub(crate) async fn copy_out_large_files(&self) -> Result<()> {
        let tree = self.clone();
        let copy = move || {
            let inside = |folder: PathBuf| {
                let entries = list_folder(folder).filter(|entry| entry.file_name().len() == 2);
                entries.map(|entry| entry.path())
            };
            let folders = inside(tree.git_folder().join(OBJECTS)).flat_map(inside);
            let ids =
                folders.flat_map(list_folder).flat_map(|entry| entry.file_name().into_string());
            for id in ids.filter(|id| is_id(id) && !tree.store.large_file(id).exists()) {
                if let Ok(file) = tree.files().open(Path::new(".git").join(place(&id))) {
                    copy_if_genuine(file, &id, &tree.store.large_file(&id))?;
                }
            }
            Ok(())
        };
        tokio::task::spawn_blocking(copy).await.map_err(io::Error::other).flatten().at(self.path())
    }
}

fn copy_if_genuine(from: File, id: &str, to: &Path) -> io::Result<()> {
    let folder = to.parent().expect("it is in the store");
    fs::create_dir_all(folder)?;
    let (mut draft, mut digest) = (NamedTempFile::new_in(folder)?, Context::new(&SHA256));
    let mut chunk = Vec::new();
    while (&from).take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? > 0 {
        digest.update(&chunk);
        draft.write_all(&chunk)?;
        chunk.clear();
    }
    if hex::encode(digest.finish()) == id {
        draft.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        draft.as_file().sync_all()?;
        draft.persist(to)?;
    }
    Ok(())
}

impl Remote {
    /// Fetches the large files of `commit` that the store lacks. A server of their own counts only
    /// if the `trusted` commit names it.
    pub(super) async fn fetch_large_files(
        &self,
        commit: &str,
        trusted: Option<&str>,
        sources: &[Source],
        owner: &OwnerSettings,
    ) -> Result<()> {
        if !is_installed() {
            return Err(HostError::Run(
                "the repository uses Git LFS, which this host lacks. Install git-lfs, and put it on \
                 PATH"
                    .to_owned(),
            ));
        }
        // The sandbox shows the folder only if it is there.
        fs::create_dir_all(self.store.large_files()).at(self.store.path())?;
        let settings = self.store.settings_in(trusted, ".lfsconfig").await;
        let setting = |key| listed_setting(&settings, key);
        let fetch = |source| {
            let mut fetch = self.store.git("lfs").args(["fetch", source::NAME, commit]);
            for key in ["lfs.fetchinclude", "lfs.fetchexclude"] {
                fetch = fetch.config(key, setting(key).unwrap_or_default());
            }
            self.transfer(source, fetch)
        };
        let servers = self.servers(sources, setting("lfs.url"), owner);
        first_that_works(&servers, fetch).await.map(drop).map_err(|error| {
            HostError::Run(format!("the repository's Git LFS files could not be fetched: {error}"))
        })
    }

    /// Uploads the large files that a push of `object` would point at.
    pub(super) async fn upload_large_files(&self, object: &str) -> Result<()> {
        let store = &self.store;
        if !store.large_files().exists() {
            return Ok(());
        }
        let owner = store.owner().await?;
        // A local repository's `origin` may lack the owner's commits too.
        let known = match (store.local_path(), &self.source.login) {
            (Some(path), Login::Forge(_)) => {
                let fetched = Git::as_user(path, "for-each-ref").arg("--format=%(objectname)");
                let fetched = fetched.arg("refs/remotes/origin").text().await?;
                self.seen_with(fetched.lines().map(str::to_owned).collect()).await?
            }
            _ => self.remembered(),
        };
        let objects = store.new_objects(object, &known).await?.objects;
        let mut reader = store.read_objects(objects.iter().map(|(object, _)| object))?;
        let mut ids = Vec::new();
        for _ in &objects {
            let mut start = Vec::new();
            reader.next().await?;
            reader.read_chunk(&mut start).await?;
            let Some(id) = pointed_at(&start) else { continue };
            let (file, owners) = (store.large_file(&id), owner.local.as_ref().map(|it| &it.1));
            let owners = owners.filter(|_| !file.exists());
            if let Some(found) =
                owners.and_then(|it| UntrustedFolder::new(it).open(place(&id)).ok())
            {
                copy_if_genuine(found, &id, &file).at(&file)?;
            }
            ids.extend(file.exists().then_some(id));
        }

        // The base branch is the owner's, as a team's first commit is.
        let base = store.git("for-each-ref").args(["--format=%(objectname)", "--count=1"]);
        let base = base.args(["--sort=-committerdate", "refs/bases"]).text().await?;
        let settings = store.settings_in(Some(&base), ".lfsconfig").await;
        let named = listed_setting(&settings, "lfs.url");
        let servers = self.servers(std::slice::from_ref(&self.source), named, &owner);
        for ids in ids.chunks(IDS_AT_ONCE) {
            let push = || store.git("lfs").args(["push", "--object-id", source::NAME]).args(ids);
            first_that_works(&servers[..servers.len().min(1)], |it| self.transfer(it, push()))
                .await?;
        }
        Ok(())
    }

    /// The servers of large files for these repositories. A folder is its own server.
    fn servers(
        &self,
        sources: &[Source],
        named: Option<&str>,
        owner: &OwnerSettings,
    ) -> Vec<Source> {
        let mut servers = Vec::new();
        for Source { address, login } in sources.iter().cloned() {
            let repository = address.trim_end_matches('/').trim_end_matches(".git");
            let address = match Url::from_file_path(&address) {
                Ok(folder) => folder.into(),
                Err(()) if named.is_some() => continue,
                Err(()) if address.starts_with("http") => format!("{repository}.git/info/lfs"),
                Err(()) => address,
            };
            servers.push(Source { address, login });
        }
        if let Some(address) = named {
            let ways = self.sources(address, owner).into_iter();
            servers.extend(ways.map(|way| Source { address: address.to_owned(), ..way }));
        }
        servers
    }

    async fn transfer(&self, server: &Source, git: Git) -> Result<()> {
        let git = git.config("lfs.url", &server.address).config("lfs.pushurl", &server.address);
        server.run(&self.store, git.config("lfs.locksverify", "false")).await.map(drop)
    }
}
