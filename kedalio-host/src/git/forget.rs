//! Deletes a removed team's refs from the store.

use kedalio_core::{RunId, TeamId};

use super::store::{GitStore, aside_prefix};
use crate::error::Result;
use crate::fs_util::remove_folder;

impl GitStore {
    /// Does nothing if the team has saved a commit that was never pushed.
    pub(crate) async fn forget_team(&self, team: &TeamId, runs: &[RunId]) -> Result<()> {
        let mut folders = vec![format!("refs/teams/{team}")];
        let mut patterns = folders.clone();
        for run in runs {
            let (own, branch, aside) =
                (format!("refs/runs/{run}"), run.branch(), aside_prefix(run));
            let unpushed = self.git("rev-list").args(["-1", "--ignore-missing"]);
            let unpushed = unpushed.args([format!("{own}/tip"), format!("--glob={own}/aside")]);
            let elsewhere = ["first", "base"].map(|name| format!("{own}/{name}"));
            let unpushed = unpushed.args(["--not", "--glob=refs/published"]).args(elsewhere);
            if !unpushed.run().await?.is_empty() {
                return Ok(());
            }
            patterns.extend(["published", "shared"].map(|kind| format!("refs/{kind}/{branch}")));
            patterns.extend([format!("refs/published/{aside}*"), format!("refs/sent/{aside}*/*")]);
            patterns.extend([own.clone(), format!("refs/sent/{branch}")]);
            folders.extend([own, format!("refs/sent/{branch}")]);
        }
        let list = self.git("for-each-ref").arg("--format=delete %(refname)").args(patterns);
        self.git("update-ref").arg("--stdin").input(list.run().await?).run().await?;
        for folder in folders {
            remove_folder(&self.path().join(folder)).await?;
        }
        Ok(())
    }
}
