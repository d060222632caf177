//! Linting, loading and trying a project's rules before they are saved.

use std::collections::BTreeMap;

use kedalio_core::{
    Chain, Context, Delegation, Lint, LintKind, LintSource, Part, Refusal, Restrictions, Verdict,
    lint,
};
use serde_json::{Value, json};

use crate::{Project, ProjectChange, RuleDraft, RuleFinding, Trial, Tried, TriedPart};

type Lists = BTreeMap<Verdict, Vec<String>>;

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
            fix,
        };
        // A project's rules are read by Kedalio alone.
        let matters = |found: &Lint| found.kind != LintKind::NotPortable;
        lint(&sources.collect::<Vec<_>>()).into_iter().filter(matters).map(finding).collect()
    }

    /// The change that gives a project these lists. Its delegation's other keys stay.
    pub fn change_of(&self, project: &Project) -> Result<ProjectChange, Refusal> {
        let mut delegation = json!(project.delegation);
        for list in Verdict::ALL {
            delegation[list.as_str()] = Value::Null;
        }
        Ok(ProjectChange {
            name: project.name.clone(),
            delegation: Some(Delegation::from_value(&with_lists(delegation, &self.delegation))?),
            rules: Some(Restrictions::from_value(&with_lists(json!({}), &self.rules))?),
            ..ProjectChange::default()
        })
    }
}

impl Project {
    /// Judges a call as a new team's lead would have it judged, given the owner's rules for
    /// everything.
    pub fn try_call(self, everywhere: Restrictions, trial: &Trial) -> Result<Tried, Refusal> {
        trial.call.validate()?;
        let change = trial.draft.as_ref().map(|draft| draft.change_of(&self)).transpose()?;
        let project = self.changed(change.unwrap_or_default())?;
        let context = Context {
            home: Some("/home/agent".into()),
            branch: Some("kedalio/lead".into()),
            protected: project.protected_branches(),
            runs_root: Some("/runs".into()),
            ..Context::new("/runs/lead/work")
        };
        let chain =
            Chain::new([project.delegation]).restricted_by(everywhere).restricted_by(project.rules);
        let decision = chain.check(&trial.call, &context);
        let part = |Part { verdict, reason }| TriedPart { verdict, reason };
        let parts = decision.parts().into_iter().map(part).collect();
        Ok(Tried { verdict: decision.verdict(), parts })
    }
}

/// The rule on a line, without the quotes and comma that come along from a settings file.
fn rule_on(line: &str) -> Option<String> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let rule = line.strip_suffix(',').unwrap_or(line).trim_end();
    Some(serde_json::from_str(rule).unwrap_or_else(|_| rule.to_owned())).filter(|it| !it.is_empty())
}

fn with_lists(mut permissions: Value, lists: &Lists) -> Value {
    for (list, lines) in lists {
        permissions[list.as_str()] = lines.iter().filter_map(|line| rule_on(line)).collect();
    }
    permissions
}

/// One list as a settings file in which each rule keeps its line.
fn file(list: Verdict, lines: &[String]) -> String {
    let entry = |line: &String| rule_on(line).map(|rule| format!("{},", json!(rule)));
    let entries: Vec<_> = lines.iter().map(|line| entry(line).unwrap_or_default()).collect();
    format!(r#"{{"{list}": [{}]}}"#, entries.join("\n"))
}

#[cfg(test)]
mod tests {
    use kedalio_core::Call;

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
        assert_eq!(draft.lint(), []);
        assert_eq!(project.clone().changed(draft.change_of(&project).unwrap()).unwrap(), project);
    }

    #[test]
    fn a_finding_names_its_list_and_the_line_that_was_typed() {
        let draft = draft(json!({
            "delegation": {"allow": ["Bash(make:*)", "", "Bash(curl -s:*)"]},
            "rules": {"deny": ["", "Bash(curl:*)", "Bash(rm:*"]},
        }));
        let found: Vec<_> =
            draft.lint().into_iter().map(|it| (it.list, it.line, it.kind)).collect();
        let shadowed = ("delegation.allow".to_owned(), 3, LintKind::Shadowed);
        assert_eq!(found, [shadowed, ("rules.deny".to_owned(), 3, LintKind::Invalid)]);
    }

    #[test]
    fn lines_from_a_settings_file_replace_the_lists_and_keep_the_other_keys() {
        let project = project(json!({"delegation": {"ask": ["Edit"], "baseline": false}}));
        let pasted = ["  \"Bash(echo \\\"a\\\")\",\r", "", " Bash(make:*), "];
        let change = draft(json!({"delegation": {"allow": pasted}})).change_of(&project).unwrap();
        let saved = json!({"allow": ["Bash(echo \"a\")", "Bash(make:*)"], "baseline": false});
        assert_eq!(json!(change.delegation), saved);
    }

    #[test]
    fn a_trial_heeds_the_draft_the_owners_rules_and_protected_branches() {
        let everywhere = Restrictions::from_value(&json!({"deny": ["Bash(curl:*)"]})).unwrap();
        let verdict = |command: &str, draft: Option<RuleDraft>| {
            let trial = Trial { call: Call::bash(command), draft };
            project(json!({})).try_call(everywhere.clone(), &trial).unwrap().verdict
        };
        let wide = || Some(draft(json!({"delegation": {"allow": ["Bash"]}})));
        assert_eq!(verdict("make", None), Verdict::Ask);
        assert_eq!(verdict("make", wide()), Verdict::Allow);
        assert_eq!(verdict("make && curl example.test", wide()), Verdict::Deny);
        assert_eq!(verdict("git push origin HEAD:dev", wide()), Verdict::Serious);
    }
}
