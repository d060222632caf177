//! Drafts of a project's rules as a person types them: linting, trying and saving one.

use kedalio_core::{
    Context, Isolation, Lint, LintKind, LintSource, Part, Reason, ReasonKind, Restrictions,
    Verdict, lint,
};
use serde_json::json;

use crate::rule_edit::RuleLists;
use crate::rule_lines::rules_on;
use crate::{
    Project, ProjectChange, Result, RuleDraft, RuleEdit, RuleFinding, TrialCall, TrialPart,
    TrialResult,
};

/// Whether a call is asked about for want of a rule in its project's delegation, which is the first
/// level of a team's chains.
pub fn lacks_project_rule(reason: &Reason) -> bool {
    reason.kind == Some(ReasonKind::NoRule) && reason.level == Some(0)
}

impl RuleDraft {
    /// The lists that a project has now.
    pub fn of(project: &Project) -> Self {
        let delegation = Verdict::ALL.map(|list| (list, project.delegation.rules(list).to_vec()));
        let rules = Verdict::ALL.map(|list| (list, project.rules.rules(list).to_vec()));
        let filled = |(_, lines): &(Verdict, Vec<String>)| !lines.is_empty();
        Self {
            delegation: delegation.into_iter().filter(filled).collect(),
            rules: rules.into_iter().filter(filled).collect(),
        }
    }

    /// The rules that do not load, or do not do what their author thinks.
    pub fn lint(&self) -> Vec<RuleFinding> {
        let groups = [("delegation", &self.delegation), ("rules", &self.rules)];
        let files = groups.into_iter().flat_map(|(group, lists)| {
            lists.iter().map(move |(list, lines)| (format!("{group}.{list}"), file(*list, lines)))
        });
        let files: Vec<_> = files.collect();
        let sources = files.iter().map(|(name, text)| LintSource { name, text, anchor: None });
        let finding = |Lint { file, line, kind, message, fix, .. }| RuleFinding {
            list: file,
            line,
            kind,
            message,
            fix: fix.into(),
        };
        // Only Kedalio reads a project's rules, so they need not be portable.
        let is_relevant = |found: &Lint| found.kind != LintKind::NotPortable;
        lint(&sources.collect::<Vec<_>>()).into_iter().filter(is_relevant).map(finding).collect()
    }

    /// The draft with blank lines for the project's default rules, which a linter would judge as if
    /// they counted with no sandbox.
    #[must_use]
    pub fn without_defaults_of(mut self, project: &Project) -> Self {
        let is_default = |rule: String| project.closed_sandbox_rules().any(|own| own == rule);
        let lines = self.delegation.get_mut(&Verdict::Allow).into_iter().flatten();
        lines.filter(|line| rules_on(line).all(is_default)).for_each(String::clear);
        self
    }

    /// The change, still to be named, that saves these lists in place of those that were `shown`.
    /// It keeps the delegation's other keys, and any edit that somebody has made since.
    pub fn change_from(&self, shown: &Self) -> Result<ProjectChange> {
        let edit = |typed: &RuleLists, shown: &RuleLists| -> Result<_> {
            let lines =
                |lists: &RuleLists, list| (list, lists.get(&list).cloned().unwrap_or_default());
            let lists = || typed.keys().chain(shown.keys());
            Ok(RuleEdit {
                shown: lists().map(|list| lines(shown, *list)).collect(),
                ..RuleEdit::replacing(lists().map(|list| lines(typed, *list)))?
            })
        };
        Ok(ProjectChange {
            delegation_edit: edit(&self.delegation, &shown.delegation)?,
            rules_edit: edit(&self.rules, &shown.rules)?,
            ..ProjectChange::default()
        })
    }
}

impl Project {
    /// Judges a call as a new team's lead would have it judged, given the owner's rules for
    /// everything, those of the settings files, and the lead's sandbox.
    pub fn try_call(
        self,
        (everywhere, settings_rules): (Restrictions, &[Restrictions]),
        isolation: Isolation,
        trial: &TrialCall,
    ) -> Result<TrialResult> {
        trial.call.validate()?;
        let change = trial.draft.as_ref().map(|draft| draft.change_from(&RuleDraft::of(&self)));
        let project = self.changed(change.transpose()?.unwrap_or_default())?;
        let context = Context {
            home: Some("/home/agent".into()),
            branch: Some("kedalio/lead".into()),
            protected: project.protected_branches(),
            runs_root: Some("/runs".into()),
            isolation,
            ..Context::new("/runs/lead/work")
        };
        let governance = project.governance(everywhere, &[]);
        let chain = governance.chain(isolation, [], settings_rules);
        let decision = chain.check(&trial.call, &context);
        let part = |Part { verdict, reason }| TrialPart { verdict, reason };
        let parts = decision.parts().into_iter().map(part).collect();
        Ok(TrialResult { verdict: decision.verdict(), parts })
    }
}

/// One list as a settings file in which each rule keeps its line.
fn file(list: Verdict, lines: &[String]) -> String {
    let entry = |line: &String| rules_on(line).map(|rule| format!("{},", json!(rule))).collect();
    let entries: Vec<String> = lines.iter().map(entry).collect();
    format!(r#"{{"{list}": [{}]}}"#, entries.join("\n"))
}

#[cfg(test)]
mod tests {
    use kedalio_core::Call;
    use serde_json::Value;

    use super::*;

    fn project(settings: Value) -> Project {
        let mut all = json!({"name": "site", "repository": "/srv/site"});
        all.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        Project::new(serde_json::from_value(all).unwrap()).unwrap()
    }

    fn draft(lists: Value) -> RuleDraft {
        serde_json::from_value(lists).unwrap()
    }

    #[test]
    fn a_new_projects_rules_have_no_finding_and_are_saved_unchanged() {
        let project = project(json!({}));
        let draft = RuleDraft::of(&project);
        assert_eq!(draft.clone().without_defaults_of(&project).lint(), []);
        assert_eq!(project.clone().changed(draft.change_from(&draft).unwrap()).unwrap(), project);
    }

    #[test]
    fn a_finding_names_its_list_and_the_line_that_was_typed() {
        let draft = draft(json!({
            "delegation": {"allow": ["Bash(make:*)", "", "Bash(curl -s:*)"]},
            "rules": {"deny": ["", "Bash(curl:*)", "Bash(rm:*"]},
        }));
        let found: Vec<_> =
            draft.lint().into_iter().map(|found| (found.list, found.line, found.kind)).collect();
        let shadowed = ("delegation.allow".to_owned(), 3, LintKind::Shadowed);
        assert_eq!(found, [shadowed, ("rules.deny".to_owned(), 3, LintKind::Invalid)]);
    }

    #[test]
    fn lines_from_a_settings_file_replace_the_lists_and_keep_the_other_keys() {
        let project = project(json!({"delegation": {"ask": ["Edit"], "baseline": false}}));
        let pasted = ["  \"Bash(echo \\\"a\\\")\",\r", "", " Bash(make:*), "];
        let change =
            draft(json!({"delegation": {"allow": pasted}})).change_from(&RuleDraft::of(&project));
        let saved = json!({"allow": ["Bash(echo \"a\")", "Bash(make:*)"], "baseline": false});
        assert_eq!(json!(project.changed(change.unwrap()).unwrap().delegation), saved);
    }

    #[test]
    fn a_trial_follows_the_draft_the_owners_rules_and_protected_branches() {
        let everywhere = Restrictions::from_value(&json!({"deny": ["Bash(curl:*)"]})).unwrap();
        let verdict = |command: &str, draft: Option<RuleDraft>| {
            let trial = TrialCall { call: Call::bash(command), draft };
            let project = project(json!({"delegation": {}}));
            project.try_call((everywhere.clone(), &[]), Isolation::None, &trial).unwrap().verdict
        };
        let wide = || Some(draft(json!({"delegation": {"allow": ["Bash"]}})));
        assert_eq!(verdict("make", None), Verdict::Ask);
        assert_eq!(verdict("make", wide()), Verdict::Allow);
        assert_eq!(verdict("make && curl example.test", wide()), Verdict::Deny);
        assert_eq!(verdict("git push origin HEAD:dev", wide()), Verdict::Serious);
    }
}
