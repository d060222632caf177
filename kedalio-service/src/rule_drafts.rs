//! Help with writing a project's rules. Nothing here changes anything.

use kedalio_api::{RuleDraft, RuleFinding, Trial, Tried};

use crate::{Caller, Result, Service};

impl Service {
    /// The rules of a draft that do not load, or do not do what their author thinks.
    pub fn lint_rules(&self, caller: &Caller, draft: &RuleDraft) -> Result<Vec<RuleFinding>> {
        caller.owner()?;
        Ok(draft.lint())
    }

    /// What a project's rules, or a draft of them, say to a call.
    pub async fn try_call(&self, caller: &Caller, project: &str, trial: &Trial) -> Result<Tried> {
        let everywhere = self.rules(caller).await?;
        Ok(self.project_named(project).await?.try_call(everywhere, trial)?)
    }
}
