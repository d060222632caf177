//! Tests of which changes wait for the owner, and of what the owner is shown of them.

use kedalio_api::pending_changes::{ChangeSource, PendingChange, PendingState, Preview};
use kedalio_api::{HostSettings, Merge, MergeMethod, Project, Pull, PullState};
use kedalio_core::{Restrictions, Timestamp};
use serde_json::{Value, from_value, json};

const REPOSITORY: &str = "https://forge.example/team/site";

fn site() -> Project {
    let settings = json!({
        "name": "site", "repository": REPOSITORY, "data_class": "confidential",
        "rules": {"serious": ["Bash(deploy:*)"], "deny": ["Bash(curl:*)"]},
    });
    let project = Project::new(from_value(settings).unwrap()).unwrap();
    Project { default_branch: Some("main".into()), ..project }
}

fn changed(project: Project, mut change: Value) -> Project {
    change["name"] = json!(project.name);
    project.changed(from_value(change).unwrap()).unwrap()
}

/// Why the owner's own change takes a passkey.
fn reasons(new: &Project, projects: &[Project]) -> Vec<String> {
    let preview = Preview::of_project(new, projects).unwrap();
    let serious = preview.relaxations.iter().filter(|one| one.needs_passkey());
    let reasons: Vec<_> = serious.map(ToString::to_string).collect();
    assert_eq!(preview.needs_confirmation(ChangeSource::Owner, true), !reasons.is_empty());
    assert!(!preview.needs_confirmation(ChangeSource::Owner, false));
    reasons
}

#[test]
fn a_projects_change_takes_a_passkey_only_if_it_gives_up_a_safeguard() {
    let dropped = "drops the serious rule Bash(deploy:*)";
    let cases: [(Value, &[&str]); _] = [
        (json!({"rules": {}}), &[dropped]),
        (json!({"rules": {"deny": ["Bash(deploy:*)"]}}), &[dropped]),
        (json!({"rules": {}, "delegation": {"serious": ["Bash(deploy:*)"]}}), &[]),
        (json!({"protected": ["dev"]}), &["leaves the branch main unprotected"]),
        (json!({"protected": ["*"]}), &[]),
        (json!({"protected": ["refs/heads/main", "dev", "next"]}), &[]),
        (json!({"base_branch": "main"}), &["leaves the branch dev unprotected"]),
        (json!({"base_branch": "next", "protected": ["dev", "main"]}), &[]),
        (json!({"repository": "/srv/site"}), &["moves a project to /srv/site"]),
        (json!({"repository": format!("{REPOSITORY}.git")}), &[]),
        (json!({"setup_command": "make"}), &["runs \"make\" with no rule to judge it"]),
        (json!({"setup_command": "", "setup_timeout": "1h"}), &[]),
        (
            json!({"sandbox": {"mcp_servers": {"docs": {"command": "docs"}}}}),
            &["starts the MCP server docs for a project's agents"],
        ),
        (json!({"data_class": "public"}), &["treats confidential data as public"]),
        (json!({"delegation": {"allow": ["Bash"]}, "models": ["opus"]}), &[]),
    ];
    for (change, expected) in cases {
        assert_eq!(reasons(&changed(site(), change.clone()), &[site()]), expected, "{change}");
    }
}

#[test]
fn a_default_branch_that_was_never_seen_stays_protected_only_under_a_star() {
    let unseen = || Project { default_branch: None, ..site() };
    for (change, waits) in [
        (json!({"protected": ["dev"]}), true),
        (json!({"protected": ["dev", "main"]}), true),
        (json!({"protected": ["*"]}), false),
        (json!({"models": ["opus"]}), false),
    ] {
        for name in ["site", "twin"] {
            let new = Project { name: name.into(), ..changed(unseen(), change.clone()) };
            assert_eq!(reasons(&new, &[unseen()]).len(), usize::from(waits), "{name}: {change}");
        }
    }
}

#[test]
fn a_pattern_stays_protected_only_under_a_wider_one() {
    let protecting = |pattern: &str| changed(site(), json!({"protected": [pattern]}));
    let cases = [
        ("release/*", "rel*", false),
        ("refs/heads/release/*", "release/*", false),
        ("release/*", "release/1", true),
        ("release/*", "release/*1", true),
        ("*", "*/*", true),
    ];
    for (old, new, waits) in cases {
        assert_eq!(reasons(&protecting(new), &[protecting(old)]).len(), usize::from(waits));
    }
}

#[test]
fn a_second_project_keeps_the_safeguards_of_its_repository_however_that_is_spelled() {
    let second = |repository: &str| {
        let settings = json!({"name": "second", "repository": repository, "protected": ["dev"]});
        Project::new(from_value(settings).unwrap()).unwrap()
    };
    let all = [
        "drops the serious rule Bash(deploy:*)",
        "leaves the branch main unprotected",
        "treats confidential data as internal",
    ];
    for path in ["team/site", "Team/SITE.git/", "team//site", "team/%73ite", "team/site.GIT"] {
        assert_eq!(reasons(&second(&format!("https://forge.example/{path}")), &[site()]), all);
    }
    let local = Project { repository: "/srv/site".into(), ..site() };
    for path in ["/srv/site/.git", "/srv/site.git", "/srv/other/../site/"] {
        assert_eq!(reasons(&second(path), std::slice::from_ref(&local)), all, "{path}");
    }
    assert!(reasons(&second("https://forge.example/team/site2"), &[site()]).is_empty());
    assert!(reasons(&Project { name: "twin".into(), ..site() }, &[site()]).is_empty());
}

#[test]
fn a_merge_takes_a_passkey_if_any_project_on_the_repository_protects_its_base() {
    let loose = Project { name: "loose".into(), protected: Some(Vec::new()), ..site() };
    let merge = Merge { commit: "a".repeat(40), method: MergeMethod::Merge };
    let waits = |base: &str, projects: &[Project]| {
        let pull = Pull {
            number: 1,
            title: "Fix".into(),
            body: String::new(),
            state: PullState::Open,
            author: "agent".into(),
            head: "fix".into(),
            commit: merge.commit.clone(),
            base: base.into(),
            is_draft: false,
            mergeable: None,
            url: String::new(),
        };
        Preview::of_merge(&loose, projects, &pull, &merge)
            .needs_confirmation(ChangeSource::Owner, true)
    };
    assert!(waits("main", &[site()]));
    assert!(!waits("next", &[site()]) && !waits("main", &[]));
    assert!(waits("next", &[Project { default_branch: None, ..site() }]));
}

#[test]
fn a_chat_waits_for_the_owner_to_widen_rules_even_with_no_passkey() {
    let waits = |new: &Project, projects: &[Project]| {
        Preview::of_project(new, projects)
            .unwrap()
            .needs_confirmation(ChangeSource::Connector, false)
    };
    let mut wider = json!(site().delegation);
    wider["allow"].as_array_mut().unwrap().push(json!("Bash(make:*)"));
    let no_deny = json!({"serious": ["Bash(deploy:*)"]});
    for change in [
        json!({"delegation": wider}),
        json!({"rules": no_deny}),
        json!({"protected": []}),
        json!({"setup_command": "make"}),
    ] {
        assert!(waits(&changed(site(), change.clone()), &[site()]), "{change}");
    }
    assert!(waits(&changed(site(), json!({"delegation": wider})), &[]));
    assert!(!waits(&site(), &[]));
    assert!(!waits(&changed(site(), json!({"models": ["opus"]})), &[site()]));
}

#[test]
fn a_chat_cannot_shed_a_projects_rules_by_adding_its_repository_again() {
    let waits = |twin: Project, first: Project, source| {
        let twin = Project { name: "twin".into(), ..twin };
        Preview::of_project(&twin, &[first]).unwrap().needs_confirmation(source, true)
    };
    let no_deny = changed(site(), json!({"rules": {"serious": ["Bash(deploy:*)"]}}));
    let narrowed = changed(site(), json!({"delegation": {"allow": []}}));
    assert!(waits(no_deny.clone(), site(), ChangeSource::Connector));
    assert!(waits(site(), narrowed, ChangeSource::Connector));
    assert!(!waits(site(), site(), ChangeSource::Connector));
    assert!(!waits(no_deny, site(), ChangeSource::Owner));
}

#[test]
fn the_owners_rules_hosts_and_passkeys_are_guarded() {
    let rules = |lists| Restrictions::from_value(&lists).unwrap();
    let (strict, asking) = (rules(json!({"serious": ["Bash"]})), rules(json!({"ask": ["Bash"]})));
    let [on, off] =
        [true, false].map(|is_sandboxed| HostSettings { is_sandboxed, ..HostSettings::default() });
    let cases = [
        (Preview::of_rules(&strict, &asking), true),
        (Preview::of_rules(&asking, &strict), false),
        (Preview::of_host("east", &on, &off), true),
        (Preview::of_host("east", &off, &on), false),
        (Preview::of_host("east", &off, &off), false),
        (Preview::of_new_host("east"), true),
        (Preview::of_new_passkey("phone"), true),
        (Preview::of_removed_passkey("phone"), true),
    ];
    for (preview, waits) in cases {
        assert_eq!(preview.needs_confirmation(ChangeSource::Owner, true), waits, "{preview:?}");
    }
}

#[test]
fn a_preview_shows_every_setting_that_changes_and_no_other() {
    let old = changed(site(), json!({"models": ["opus", "sonnet"]}));
    let change = json!({
        "base_branch": "main", "models": ["sonnet", "opus"],
        "rules": {"serious": ["Bash(deploy:*)", "Bash(publish:*)"]},
    });
    let preview = Preview::of_project(&changed(old.clone(), change), &[old]).unwrap();
    let expected = json!([
        {"setting": "base_branch", "removed": ["dev"], "added": ["main"]},
        {"setting": "models", "removed": ["opus", "sonnet"], "added": ["sonnet", "opus"]},
        {"setting": "rules.deny", "removed": ["Bash(curl:*)"], "added": []},
        {"setting": "rules.serious", "removed": [], "added": ["Bash(publish:*)"]},
    ]);
    assert_eq!(json!(preview.differences), expected);
}

#[test]
fn a_pending_change_lapses_after_a_day() {
    let at = |text: &str| text.parse::<Timestamp>().unwrap();
    let preview = Preview::of_new_passkey("phone");
    let change =
        PendingChange::new(at("2027-01-04T08:00:00Z"), "a1".into(), ChangeSource::Owner, preview);
    assert_eq!(change.clone().as_of(at("2027-01-05T07:59:59Z")).state, PendingState::Pending);
    assert_eq!(change.as_of(at("2027-01-05T08:00:00Z")).state, PendingState::Lapsed);
}

#[test]
fn an_exception_that_may_cancel_more_than_before_gives_up_a_safeguard() {
    let (all, exception) = ("Read(*.key)", "Read(!host.key)");
    let cases: [(&[&str], &[&str], bool); _] = [
        (&[all], &[all, exception], true),
        (&[exception, all], &[all, exception], true),
        (&[all, exception, all], &[all, exception], true),
        (&[all, exception], &[all, exception, "Read(.env)"], false),
    ];
    for (old, new, waits) in cases {
        let preview = |list: &str| {
            let with = |rules| changed(site(), json!({"delegation": {list: rules}}));
            Preview::of_project(&with(new), &[with(old)]).unwrap()
        };
        assert_eq!(
            preview("deny").needs_confirmation(ChangeSource::Connector, false),
            waits,
            "{new:?}"
        );
        assert!(!preview("deny").needs_confirmation(ChangeSource::Owner, true));
        assert_eq!(
            preview("serious").needs_confirmation(ChangeSource::Owner, true),
            waits,
            "{new:?}"
        );
    }
}

#[test]
fn a_chat_cannot_set_change_or_remove_a_check_by_itself() {
    let checked = changed(site(), json!({"check_command": " make test\r\n"}));
    assert_eq!(checked.check_command.as_deref(), Some("make test"));
    for (old, command) in [(site(), "make test"), (checked.clone(), "true"), (checked, "")] {
        let new = changed(old.clone(), json!({"check_command": command}));
        let preview = Preview::of_project(&new, &[old]).unwrap();
        assert!(preview.needs_confirmation(ChangeSource::Connector, false), "{command}");
        assert!(!preview.needs_confirmation(ChangeSource::Owner, true));
    }
}
