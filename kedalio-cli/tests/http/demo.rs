//! Tests of the demo with an owner who denies its requests. The `browser` suite allows them.

use std::fs;

use kedalio_testkit::e2e::{Demo, assert_has, column, text};
use serde_json::json;

#[test]
fn the_demos_agents_heed_denials_and_leave_nothing_behind() {
    let home = tempfile::tempdir().unwrap();
    let demo = Demo::start(&home, &[]);
    assert!(demo.link.starts_with("http://localhost:"), "{}", demo.link);

    // Both come before either is answered.
    let requests = [demo.request(false), demo.request(true)];
    for (request, note) in requests.iter().zip(["I am fond of it", "Not on a Friday"]) {
        let path = format!("/requests/{}/answer", text(&request["id"]));
        demo.owner.post(&path, json!({"answer": "deny", "note": note})).ok();
    }
    demo.owner.answer(&demo.question(), "deny").ok();
    let team = demo.ended_team();
    let (runs, lead) = (team["runs"].as_array().unwrap(), &team["runs"][0]);
    assert!(
        runs.len() == 6 && runs.iter().all(|run| run["state"] == "done" && run["spent"] != "0.00")
    );
    assert_has(
        &text(&lead["summary"]),
        &["link check passes", "still there", "I am fond of it", "still wrong", "Friday"],
    );
    let files = demo.git(&format!("ls-tree -r --name-only {}", text(&lead["branch"])));
    assert_has(&files, &["it/menu.html", "old-site/index.html"]);
    assert!(demo.git("show main:hours.html").contains("31:00"));
    let states = column(&demo.owner.get("/requests").ok(), "state");
    assert_eq!(
        states.iter().filter(|state| **state == "allowed").count(),
        1,
        "the lead allowed one"
    );

    drop(demo);
    let left = fs::read_dir(&home).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(left), ["bin"]);
}

#[test]
fn the_demo_stays_out_of_a_folder_that_holds_anything() {
    let (home, used) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(used.path().join("kedalio.db"), "mine").unwrap();
    let demo = Demo::start(&home, &["--data", used.path().to_str().unwrap()]);
    assert!(demo.data.starts_with(home.path().canonicalize().unwrap()));
    drop(demo);
    assert_eq!(fs::read_dir(&used).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(used.path().join("kedalio.db")).unwrap(), "mine");
}
