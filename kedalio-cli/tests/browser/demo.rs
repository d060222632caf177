//! Browser test of the demo with an owner who allows its requests. The `http` suite denies them.

use kedalio_testkit::e2e::{Demo, assert_has, text};
use serde_json::json;

use crate::driver::Browser;

#[test]
fn the_demo_goes_from_its_link_to_a_push_that_a_passkey_allows() {
    let home = tempfile::tempdir().unwrap();
    let demo = Demo::start_with_sandbox(&home);
    let browser = Browser::start(&demo.owner.url);
    browser.add_authenticator();
    browser.open(&demo.link[demo.link.find("/login").unwrap()..]);
    browser.sees_in(".demo", "The agents are scripted");
    browser.sees("git rm -r old-site");
    browser.sees("git push origin HEAD:main");
    browser.audit("demo-today");
    let team = text(&demo.owner.get("/teams").ok()["items"][0]["id"]);
    browser.open(&format!("/teams/{team}"));
    browser.audit("demo-team");

    let (ordinary, serious) = (demo.request(false), demo.request(true));
    browser.open(&format!("/requests/{}", text(&ordinary["id"])));
    browser.press("Allow");
    browser.sees("Allowed");
    browser.open("/system/passkeys");
    browser.add_passkey("Laptop");
    browser.sees_in("#passkeys", "Laptop");
    assert!(demo.git("show main:hours.html").contains("31:00"));
    browser.open(&format!("/requests/{}", text(&serious["id"])));
    browser.press("Allow with passkey");
    browser.does_not_see("Allow with passkey");

    browser.open(&format!("/requests/{}", demo.question()));
    browser.press("No, leave it as it is");
    browser.sees("Answered");

    let lead = demo.ended_team()["runs"][0].take();
    browser.open(&format!("/teams/{team}"));
    browser.sees("Verified");
    browser.audit("demo-verified");
    browser.press("Give the site a dark theme, for those who order before dawn");
    browser.sees_in("#conversation", "No, leave it as it is");
    browser.audit("demo-conversation");
    let summary = text(&lead["summary"]);
    assert_has(&summary, &["removed the old site", "live on main"]);
    assert!(demo.git("show main:hours.html").contains("13:00"));
    assert_eq!(demo.git(&format!("ls-tree {} old-site", text(&lead["branch"]))), "");

    browser.open("/projects/demo%2Fbakery/git");
    browser.audit("demo-git");
    browser.press("Get the bakery's site ready for the weekend.");
    browser.sees("Focaccia al rosmarino");
    browser.audit("demo-branch");

    // A brief of one's own starts a team too.
    browser.open("/assignments");
    browser.press("Check every link before the bakery opens");
    browser.press("Run now");
    browser.sees_in("#history", "Done");

    // With a passkey there, removing the project takes it.
    for assignment in demo.owner.get("/assignments").ok()["items"].as_array().unwrap() {
        demo.owner.post(&format!("/assignments/{}/close", text(&assignment["id"])), json!({})).ok();
    }
    browser.open("/projects/demo%2Fbakery/settings");
    browser.press("Remove the project");
    browser.press("Remove it");
    browser.sees("Its protected branches and serious rules go with it.");
    demo.owner.get("/projects/demo%2Fbakery").ok();
    browser.press("Confirm with passkey");
    browser.sees("You confirmed it");
    demo.owner.get("/projects/demo%2Fbakery").refused(404, "not_found");
}
