//! Creates a working tree and its submodules, each a repository that borrows the store's objects.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::checkout::{Checkout, Submodule};
use super::command::{Git, entries, quoted};
use super::reader::shell_quoted;
use super::work_tree::WorkTree;
use super::{hooks, large_files};
use crate::error::{At, HostError, Result};
use crate::fs_util::{remove_folder, write_atomically};

const MISSING_FILTER: &str = "missing-filter";

impl WorkTree {
    /// Checks out `current` on the run's branch, ready to [advance](Self::advance) to `own`. The
    /// branch has no upstream, so a plain `git push` goes to the one of the same name.
    pub(crate) async fn create(
        &self,
        base_branch: &str,
        current: &Checkout,
        own: &Checkout,
    ) -> Result<()> {
        let (store, run, draft) = (&self.store, &self.run, self.path().with_extension("new"));
        remove_folder(&draft).await?;
        let list =
            store.git("for-each-ref").args(["--format=%(objectname) %(refname)", "refs/tags"]);
        let base = format!("refs/runs/{run}/base");
        let (refs, base, owner) = tokio::join!(list.text(), store.commit(&base), store.owner());
        let (mut refs, owner) = (Vec::from_iter(refs?.lines().map(str::to_owned)), owner?);
        refs.extend(base.map(|base| format!("{base} refs/remotes/origin/{base_branch}")));
        self.check_out(&draft, &refs, &["--no-track", "-b", &run.branch()], &current.commit)
            .await?;

        let git_folder = draft.join(".git");
        let mut settings = owner.copy_into(&git_folder, &self.git_folder())?;
        settings += &hooks::copy(&owner, &draft)?;
        if let Some([name, email]) = owner.author().map(|parts| parts.map(quoted)) {
            settings += &format!("[author]\nname = {name}\nemail = {email}\n");
        }
        write_atomically(&git_folder.join(MISSING_FILTER), include_bytes!("missing_filter.sh"))?;
        settings += "[push]\ndefault = current\n";
        self.configure(&draft, &settings, &(&current.filters | &own.filters))?;
        self.create_submodules(&draft, &current.submodules).await?;
        fs::rename(&draft, self.path()).at(self.path())
    }

    /// Fills the empty folders of these submodules, and of those inside them.
    pub(super) async fn create_submodules(
        &self,
        top: &Path,
        submodules: &[Submodule],
    ) -> Result<()> {
        let mut pending: Vec<_> = submodules.iter().map(|it| (top.join(&it.path), it)).collect();
        while let Some((folder, Submodule { address, refs, checkout, .. })) = pending.pop() {
            let list = self.store.git("for-each-ref").arg("--format=%(objectname) %(refname)");
            let listed =
                list.args(["heads", "tags"].map(|it| format!("{refs}/{it}"))).text().await?;
            let listed = listed.replace(&format!(" {refs}/heads/"), " refs/remotes/origin/");
            let listed = listed.replace(&format!(" {refs}/"), " refs/");
            let own_refs: Vec<_> = listed.lines().map(str::to_owned).collect();
            self.check_out(&folder, &own_refs, &["--detach"], &checkout.commit).await?;
            let origin = format!(
                "[remote \"origin\"]\nurl = {}\nfetch = +refs/heads/*:refs/remotes/origin/*\n",
                quoted(address)
            );
            self.configure(&folder, &origin, &checkout.filters)?;
            pending.extend(checkout.submodules.iter().map(|it| (folder.join(&it.path), it)));
        }
        Ok(())
    }

    /// Makes a repository with these lines of `packed-refs`, and fails unless every file of `commit`
    /// is there. No agent has seen `folder`, so git may still run inside it.
    async fn check_out(
        &self,
        folder: &Path,
        refs: &[String],
        how: &[&str],
        commit: &str,
    ) -> Result<()> {
        let (store, git_folder) = (&self.store, folder.join(".git"));
        let format = if commit.len() == 64 { "sha256" } else { "sha1" };
        let init = Git::new("init").env("GIT_DEFAULT_REF_FORMAT", "files");
        init.args(["--template=", "--object-format", format]).arg(folder).run().await?;
        let objects = store.path().join("objects");
        let alternates = git_folder.join("objects/info/alternates");
        write_atomically(&alternates, objects.as_os_str().as_bytes())?;
        for name in ["shallow", "info/attributes"] {
            if let Ok(content) = fs::read(store.path().join(name)) {
                write_atomically(&git_folder.join(name), &content)?;
            }
        }
        let refs: String = refs.iter().map(|line| format!("{line}\n")).collect();
        write_atomically(&git_folder.join("packed-refs"), refs.as_bytes())?;

        let git = |name| {
            let git = Git::new(name).env("GIT_DIR", &git_folder).env("GIT_WORK_TREE", folder);
            git.config("include.path", store.file_settings())
        };
        git("checkout").args(how).arg(commit).run().await?;
        // Git goes on past a file that it cannot read, and the host would then save its deletion.
        let missing = git("ls-files").args(["-z", "--deleted"]).run().await?;
        match entries(&missing).next() {
            None => Ok(()),
            Some(name) => Err(HostError::Run(format!(
                "{} could not be checked out. If the repository has that file, the host's copy is \
                 incomplete: delete {} while no run uses it",
                String::from_utf8_lossy(name),
                store.path().display()
            ))),
        }
    }

    /// Adds `settings` to a new repository's, with what all of a run's repositories get.
    fn configure(&self, folder: &Path, settings: &str, filters: &BTreeSet<String>) -> Result<()> {
        let (file, run) = (folder.join(".git/config"), &self.run);
        let mut all = fs::read_to_string(&file).at(&file)?;
        // Nobody is there to unlock a signing key.
        all += &format!(
            "[user]\nname = Kedalio {run}\nemail = {run}@kedalio.invalid\n\
             [commit]\ngpgSign = false\n[submodule]\nactive = .\n"
        );
        if large_files::is_installed() {
            all += large_files::SETTINGS;
        }
        for filter in filters.iter().filter(|filter| *filter != large_files::FILTER) {
            let words = ["sh".into(), self.git_folder().join(MISSING_FILTER).into(), filter.into()];
            let clean = shell_quoted(&words).to_string_lossy().replace('%', "%%") + "%f";
            let (filter, clean) = (quoted(filter), quoted(&clean));
            all += &format!("[filter {filter}]\nclean = {clean}\nsmudge = cat\nrequired = true\n");
        }
        write_atomically(&file, (all + settings).as_bytes())
    }
}
