//! Tests of which labels a forge's webhook delivery adds to an issue.

use kedalio_api::LabelEvent;
use serde_json::{Value, json};

fn github(event: &str, action: &str) -> Option<LabelEvent> {
    let issue = json!({"number": 7, "title": "Broken", "body": null, "html_url": "/7"});
    let body = json!({"action": action, "label": {"name": "Fix"}, "issue": issue,
        "repository": {"full_name": "Team/Site"}});
    LabelEvent::from_github(Some(event), body.to_string().as_bytes()).unwrap()
}

fn gitlab(action: &str, changes: Value) -> Option<Vec<String>> {
    let body = json!({"project": {"path_with_namespace": "team/site"}, "changes": changes,
        "object_attributes": {"action": action, "iid": 7, "title": "Broken", "url": "/7"},
        "labels": [{"title": "fix"}, {"title": "ui"}]});
    let read = LabelEvent::from_gitlab(Some("Issue Hook"), body.to_string().as_bytes()).unwrap();
    read.map(|event| event.labels.into_iter().map(|label| label.name).collect())
}

#[test]
fn github_adds_a_label_only_by_labelling_an_issue_of_that_repository() {
    let labelled = github("issues", "labeled").unwrap();
    assert!(labelled.adds("team/site", "fix"));
    assert!(!labelled.adds("team/site", "ui") && !labelled.adds("team/shop", "fix"));
    assert_eq!([github("issues", "unlabeled"), github("pull_request", "labeled")], [None, None]);
    let refusal = LabelEvent::from_github(Some("issues"), b"payload=%7B").unwrap_err();
    assert!(refusal.to_string().contains("not JSON"));
}

#[test]
fn gitlab_adds_the_labels_of_a_new_issue_and_later_only_the_new_ones() {
    let (fix, ui) = (json!({"title": "fix"}), json!({"title": "ui"}));
    let change = json!({"labels": {"previous": [fix], "current": [fix, ui]}});
    assert_eq!(gitlab("open", json!({})).unwrap(), ["fix", "ui"]);
    assert_eq!(gitlab("update", change).unwrap(), ["ui"]);
    assert_eq!(gitlab("update", json!({})), None);
}
