//! Writes a working tree's current files to the store, and lists those that are not committed.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::command::{Git, entries, terminated};
use super::edits::{Change, SUBMODULE_MODE};
use super::omissions::{LeftOut, Omission};
use super::work_tree::WorkTree;
use super::{attributes, large_files};
use crate::error::{HostError, Result};
use crate::fs_util::{list_folder, write_atomically};
use crate::redactor::Redactor;
use crate::untrusted::UntrustedFolder;

/// Where git keeps work that no push carries: other worktrees, and submodules that it has moved.
const NEVER_PUSHED: [&str; 2] = ["worktrees", "modules"];
/// Git prints this when it skips a folder, and still succeeds.
const UNREAD_FOLDER: &str = "warning: could not open directory '";
const NO_MODE: &str = "000000";

/// Says which untracked files the host may commit.
pub(crate) trait CommitFilter {
    /// No change that has one of these is committed, not even to a tracked file.
    fn secrets(&self) -> &Redactor;

    /// One answer for each file, in their order.
    fn may_read(&self, files: &[PathBuf]) -> impl Future<Output = Result<Vec<bool>>>;
}

/// The files of one repository, as they would be committed.
struct Written {
    tree: String,
    left_out: LeftOut,
    /// The folder of each submodule that is not empty, and the commit that it should be at.
    submodules: Vec<(PathBuf, String)>,
}

impl WorkTree {
    /// Git with the tree's files, but the store's configuration.
    pub(super) fn git_on_files(&self, subcommand: &'static str, index: &Path) -> Git {
        let git = self.store.git(subcommand).on_untrusted_files();
        let git = git.config("include.path", self.store.file_settings());
        git.env("GIT_WORK_TREE", self.path()).env("GIT_INDEX_FILE", index)
    }

    /// What `git ls-files` finds in the agent's own index, if that can be read.
    pub(super) async fn list_agent_index(&self, options: &[&str]) -> Vec<u8> {
        if self.files().open(".git/index").is_err() {
            return Vec::new();
        }
        let list = self.git_on_files("ls-files", &self.git_folder().join("index"));
        list.arg("-z").args(options).run().await.unwrap_or_default()
    }

    /// Returns the files' tree object, and what was left out of it. A submodule stays at its commit
    /// in `head`, since one that the agent has not updated after a merge would otherwise move back.
    pub(super) async fn write_files(
        &self,
        head: Option<&str>,
        filter: &impl CommitFilter,
    ) -> Result<(String, LeftOut)> {
        let Written { tree, mut left_out, mut submodules } =
            self.write_own_files(head, filter).await?;
        while let Some((folder, commit)) = submodules.pop() {
            let inner = self.inner(folder.clone());
            let recorded =
                self.store.git("rev-parse").arg(format!("{commit}^{{tree}}")).text().await;
            let is_unchanged = match recorded {
                Ok(recorded) if !inner.has_own_objects() => {
                    let mut written = inner.write_own_files(Some(&commit), filter).await?;
                    submodules.append(&mut written.submodules);
                    left_out.append(&mut written.left_out);
                    written.tree == recorded
                }
                _ => false,
            };
            if !is_unchanged {
                left_out.insert(folder, Omission::OtherRepository);
            }
        }
        Ok((tree, left_out))
    }

    async fn write_own_files(
        &self,
        head: Option<&str>,
        filter: &impl CommitFilter,
    ) -> Result<Written> {
        let scratch = self.store.scratch()?;
        let index = scratch.path().join("index");
        let git = |subcommand| self.git_on_files(subcommand, &index);
        let update = |how, names: Vec<u8>| async move {
            if !names.is_empty() {
                git("update-index")
                    .args([how, "--replace", "-z", "--stdin"])
                    .input(names)
                    .run()
                    .await?;
            }
            Ok::<_, HostError>(())
        };
        let tracked = async {
            match head {
                Some(head) => self.store.list_tree(head).await,
                None => Ok(Vec::new()),
            }
        };
        let read = async {
            git("read-tree").arg(head.unwrap_or("--empty")).run().await?;
            git("update-index").args(["-q", "--ignore-submodules", "--refresh"]).run().await
        };
        let (tracked, _) = tokio::try_join!(tracked, read)?;
        let links = tracked.iter().filter(|entry| entry.mode == SUBMODULE_MODE);
        let links: Vec<_> =
            links.filter(|it| self.is_real_folder(&self.path_of(&it.name))).collect();

        // `git add` would look inside submodules, and so run git under their configuration.
        let differing = |filter| {
            git("diff-files").args(["-z", "--name-only", "--ignore-submodules=dirty", filter]).run()
        };
        let (missing, changed) =
            tokio::try_join!(differing("--diff-filter=D"), differing("--diff-filter=d"))?;
        let deleted = self.without_sparse(&missing).await;
        update("--force-remove", deleted.clone()).await?;
        let mut changed = Vec::from_iter(entries(&changed).map(<[u8]>::to_vec));
        changed.retain(|name| links.iter().all(|link| link.name != *name));
        self.keep_edited(&mut changed, &index).await?;

        let names = tracked.iter().map(|entry| &entry.name[..]).collect();
        let (new, mut left_out) = self.new_files(&index, &names).await?;
        let filters = attributes::filters_of(git("check-attr"), changed.iter().chain(&new)).await?;
        let has_large_files = large_files::is_installed();
        let paths: Vec<_> = new.iter().map(|name| self.path_of(name)).collect();
        let mut may_read = filter.may_read(&paths).await?.into_iter();
        let mut added = Vec::new();
        for (name, is_new) in
            changed.iter().map(|it| (it, false)).chain(new.iter().map(|it| (it, true)))
        {
            let omission = match filters.get(name) {
                _ if is_new && may_read.next() != Some(true) => Some(Omission::ReadDenied),
                Some(filter) if filter != large_files::FILTER || !has_large_files => {
                    Some(Omission::Filter(filter.clone()))
                }
                filter if is_new => self.omission_of_new(name, filter.is_some()),
                _ => None,
            };
            match omission {
                Some(why) => drop(left_out.insert(self.path_of(name), why)),
                None => added.push(name),
            }
        }
        update("--add", terminated(&added)).await?;
        let mut tree = git("write-tree").text().await?;

        let mut earlier = Vec::new();
        if !added.is_empty() {
            for Change { name, before, .. } in
                self.with_secrets(head, &tree, filter.secrets()).await?
            {
                earlier.push(index_entry(&before.mode, &before.object, &name));
                left_out.insert(self.path_of(&name), Omission::Secret);
            }
        }
        if let Some(head) = head.filter(|_| !deleted.is_empty() && !left_out.is_empty()) {
            let renamed = self.renamed_to_left_out(head, &index, &deleted, &left_out).await?;
            for entry in tracked.iter().filter(|entry| renamed.contains(&entry.name)) {
                earlier.push(index_entry(&entry.mode, &entry.object, &entry.name));
                left_out.insert(self.path_of(&entry.name), Omission::Renamed);
            }
        }
        if !earlier.is_empty() {
            git("read-tree").arg(&tree).run().await?;
            git("update-index")
                .args(["-z", "--index-info"])
                .input(terminated(earlier))
                .run()
                .await?;
            tree = git("write-tree").text().await?;
        }
        let submodules = links.iter().map(|link| (self.path_of(&link.name), link.object.clone()));
        let submodules = submodules.filter(|(folder, _)| is_nonempty_folder(folder)).collect();
        Ok(Written { tree, left_out, submodules })
    }

    /// The changes from `head` to `tree` that add a secret, in a name or in a file.
    async fn with_secrets(
        &self,
        head: Option<&str>,
        tree: &str,
        secrets: &Redactor,
    ) -> Result<Vec<Change>> {
        let mut changes = self.store.changes(head, tree).await?;
        changes.retain(|change| ![NO_MODE, SUBMODULE_MODE].contains(&change.after.mode.as_str()));
        let mut reader = self.store.read_objects(changes.iter().map(|it| &it.after.object))?;
        let (mut hits, mut likely) = (BTreeSet::new(), Vec::new());
        for (index, Change { name, .. }) in changes.iter().enumerate() {
            let found = self
                .store
                .screen_next(&mut reader, &String::from_utf8_lossy(name), secrets)
                .await?;
            hits.extend(found.value_of.or(secrets.find(name)).map(|_| index));
            likely.extend(found.likely.into_iter().map(|secret| (index, secret)));
        }
        self.store.keep_added(&mut likely, head.map(str::to_owned).as_slice()).await;
        hits.extend(likely.iter().map(|(index, _)| index));
        let numbered = changes.into_iter().enumerate();
        Ok(numbered.filter(|(index, _)| hits.contains(index)).map(|(_, change)| change).collect())
    }

    /// Drops the files that are just as a checkout writes them. Git takes one for changed if it was
    /// committed against its attributes, as with line endings that it would now convert.
    async fn keep_edited(&self, changed: &mut Vec<Vec<u8>>, index: &Path) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        let copies = index.with_file_name("checked-out/");
        let mut prefix = OsString::from("--prefix=");
        prefix.push(&copies);
        let copy = self.git_on_files("checkout-index", index).arg(prefix).args(["-z", "--stdin"]);
        copy.input(terminated(changed.iter())).run().await?;
        let copies = UntrustedFolder::new(&copies);
        changed.retain(|name| {
            let [ours, theirs] = [copies, self.files()].map(|it| it.open(OsStr::from_bytes(name)));
            !ours.and_then(|ours| are_same(ours, theirs?)).unwrap_or(false)
        });
        Ok(())
    }

    /// A file that a sparse checkout leaves out is missing, but not deleted.
    async fn without_sparse(&self, missing: &[u8]) -> Vec<u8> {
        if missing.is_empty() {
            return Vec::new();
        }
        let tagged = self.list_agent_index(&["-t"]).await;
        let sparse: BTreeSet<_> =
            entries(&tagged).filter_map(|entry| entry.strip_prefix(b"S ")).collect();
        terminated(entries(missing).filter(|name| !sparse.contains(name)))
    }

    /// The files that `index` lacks, and the folders whose contents are not to be added to it.
    async fn new_files(
        &self,
        index: &Path,
        tracked: &BTreeSet<&[u8]>,
    ) -> Result<(Vec<Vec<u8>>, LeftOut)> {
        // What the agent has told git to ignore counts too.
        let ignored = index.with_file_name("exclude");
        write_atomically(&ignored, &self.files().read(".git/info/exclude").unwrap_or_default())?;
        let ignoring = ["--exclude-standard", &format!("--exclude-from={}", ignored.display())];
        let list = self.git_on_files("ls-files", index).args(["-z", "--others"]).args(ignoring);
        let staged = [["--cached", "--ignored"], ignoring].concat();
        let (untracked, forced) = tokio::join!(list.output(), self.list_agent_index(&staged));
        let untracked = untracked?;
        let forced = entries(&forced).filter(|name| !tracked.contains(name));
        let forced = forced.filter(|name| self.path_of(name).symlink_metadata().is_ok());

        let mut left_out = LeftOut::new();
        let mut new = Vec::from_iter(entries(&untracked.stdout).chain(forced).map(<[u8]>::to_vec));
        self.take_dependencies(&mut new, tracked, &mut left_out);
        let inner = new.extract_if(.., |name| is_nonempty_folder(&self.path_of(name)));
        let inner = inner.map(|name| self.path_of(&name));
        let kept_by_git = NEVER_PUSHED.map(|name| self.git_folder().join(name));
        let inner = inner.chain(kept_by_git.into_iter().filter(|path| is_nonempty_folder(path)));
        left_out.extend(inner.map(|folder| (folder, Omission::OtherRepository)));
        let warnings = String::from_utf8_lossy(&untracked.stderr);
        let unread = warnings
            .lines()
            .filter_map(|line| line.strip_prefix(UNREAD_FOLDER)?.split("': ").next());
        left_out.extend(unread.map(|name| (self.path().join(name), Omission::Unreadable)));
        Ok((new, left_out))
    }

    /// A submodule borrows all that it starts with, so an object of its own is new work.
    fn has_own_objects(&self) -> bool {
        let folders = list_folder(self.git_folder().join("objects"));
        folders.filter(|entry| entry.file_name() != "info").any(|it| is_nonempty_folder(&it.path()))
    }

    /// Whether a path of the tree's is a folder, with no link on the way.
    pub(super) fn is_real_folder(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().take_while(|step| *step != self.path());
        steps.all(|step| step.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()))
    }

    pub(super) fn path_of(&self, name: &[u8]) -> PathBuf {
        self.path().join(OsStr::from_bytes(name))
    }
}

/// A line for `git update-index --index-info`.
pub(super) fn index_entry(mode: &str, object: &str, name: &[u8]) -> Vec<u8> {
    [format!("{mode} {object}\t").as_bytes(), name].concat()
}

fn is_nonempty_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
        && path.read_dir().map_or(true, |mut entries| entries.next().is_some())
}

/// Whether two files have the same content, and can both be run or neither.
fn are_same(one: File, other: File) -> std::io::Result<bool> {
    let outline = |file: &File| file.metadata().map(|it| (it.len(), it.mode() & 0o100));
    if outline(&one)? != outline(&other)? {
        return Ok(false);
    }
    let (mut one, mut other) = (BufReader::new(one), BufReader::new(other));
    loop {
        let (ours, theirs) = (one.fill_buf()?, other.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
