//! The demo, with an owner who says no. The `browser` suite's says yes.

use std::fs;

use serde_json::json;

use crate::demo_server::Demo;
use crate::support::{column, text};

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
    let team = demo.ended_team();
    let (runs, lead) = (team["runs"].as_array().unwrap(), &team["runs"][0]);
    assert!(
        runs.len() == 6 && runs.iter().all(|it| it["state"] == "done" && it["spent"] != "0.00")
    );
    for words in ["link check passes", "still there", "I am fond of it", "still wrong", "Friday"] {
        assert!(text(&lead["summary"]).contains(words), "{}", lead["summary"]);
    }
    let files = demo.git(&format!("ls-tree -r --name-only {}", text(&lead["branch"])));
    assert!(files.contains("it/menu.html") && files.contains("old-site/index.html"), "{files}");
    assert!(demo.git("show main:hours.html").contains("31:00"));
    let states = column(&demo.owner.get("/requests").ok(), "state");
    assert_eq!(states.iter().filter(|it| **it == "allowed").count(), 1, "the lead allowed one");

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
