//! Browser test of queueing briefs, and of the Spend screen with its caps.

use kedalio_testkit::e2e::{column, text};
use serde_json::json;

use crate::driver::Browser;
use crate::fixture::AppFixture;

#[test]
fn briefs_are_queued_and_their_cost_shows_under_a_cap() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::signed_in(&app.server));
    app.report();
    browser.press("Assignments");
    browser.press("Queue briefs");
    browser
        .fill("Briefs", "- Fix the <b>login</b> page\n- Update the changelog\n- Remove dead code");
    browser.fill("Budget of each team", "5");
    browser.audit("backlog-add");
    browser.press("Queue them");
    browser.sees_in("#firing-1 a", "Fix the <b>login</b> page");
    browser.audit("backlog");
    browser.press("Call off");
    browser.press("Take it out");
    browser.sees_in("#firing-3", "you called it off");

    let firings = owner.get("/assignments/backlog-personal-site/firings").ok();
    app.claim(&format!("{}-1", text(&firings["items"][2]["team"]))).spend("3.20");
    browser.open("/");
    browser.press("Spend");
    browser.sees_in("#spend-chart", "$3.20");
    browser.fill("Daily cap", "12,50");
    browser.press("Save");
    browser.sees_in("#caps", "of $12.50");
    assert_eq!(
        column(&owner.get("/caps").ok(), "caps")[0],
        json!({"daily": "12.50", "monthly": null})
    );
    browser.audit("spend");
}
