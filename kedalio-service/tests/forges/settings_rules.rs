//! Tests of reading the committed settings file, from each kind of forge and from a local repository.

use std::fs;
use std::os::unix::fs::symlink;

use kedalio_core::Verdict;
use kedalio_service::Result;
use kedalio_testkit::e2e::git;
use serde_json::json;

use crate::support::{Installation, MockForge, advertise, body, fails, reply};

async fn verdict(setup: &Installation, command: &str) -> Result<Verdict> {
    let trial = body(json!({"call": {"tool": "Bash", "input": {"command": command}}}));
    Ok(setup.service.projects().try_call(&setup.owner, "site", &trial).await?.verdict)
}

#[tokio::test]
async fn each_kind_of_forge_is_asked_for_the_base_branchs_file() {
    let paths = [
        ("forgejo", "v1/repos/team/site/raw/.claude/settings.json"),
        ("github", "v3/repos/team/site/contents/.claude/settings.json"),
        ("gitlab", "v4/projects/team%2Fsite/repository/files/.claude%2Fsettings.json/raw"),
    ];
    for (kind, path) in paths {
        let forge = MockForge::start(move |received, _| {
            if received.is_git() {
                return advertise(&["dev"]);
            }
            assert_eq!(received.line, format!("GET /api/{path}?ref=dev"));
            assert!(
                kind != "github" || received.headers["accept"] == "application/vnd.github.raw+json"
            );
            reply(200, &[], json!({"permissions": {"deny": ["Bash(ls)"]}}))
        })
        .await;
        let setup = Installation::on(kind, &forge.url).await;
        assert_eq!(verdict(&setup, "ls").await, Ok(Verdict::Deny), "{kind}");
    }
}

#[tokio::test]
async fn no_team_starts_while_the_forge_withholds_the_file() {
    let forge = MockForge::start(|received, _| {
        let refusal = json!({"error": "insufficient_scope", "scope": "read_repository api"});
        if received.is_git() { advertise(&["dev"]) } else { reply(403, &[], refusal) }
    })
    .await;
    let setup = Installation::on("gitlab", &forge.url).await;
    fails(setup.start_team().await, "forge", "the permission read_repository");
}

#[tokio::test]
async fn a_committed_link_is_followed_inside_a_local_repository() {
    let (setup, folder) = (Installation::new().await, tempfile::tempdir().unwrap());
    let root = folder.path();
    fs::create_dir(root.join("agents")).unwrap();
    fs::write(root.join("agents/settings.json"), r#"{"deny": ["Bash(ls)"]}"#).unwrap();
    symlink("agents", root.join(".claude")).unwrap();
    for arguments in ["init -qb dev", "add .", "commit -qm Start", "clone -q --bare . bare"] {
        git(root, arguments).unwrap();
    }
    let project = body(json!({"name": "site", "repository": root.join("bare")}));
    setup.service.projects().add(&setup.owner, project).await.unwrap();
    assert_eq!(verdict(&setup, "ls").await, Ok(Verdict::Deny));
}
