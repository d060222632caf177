//! Browser tests of reading and answering requests.

use serde_json::json;

use crate::driver::{Browser, ENTER};
use crate::fixture::AppFixture;

#[test]
fn each_kind_of_answer_reaches_the_agent_and_a_late_one_says_so() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::signed_in(&app.server));
    let lead = app.team("Ship the site", json!({}));
    browser.sees("Nothing waits for you");
    let resolution = |request: &str| owner.request(request)["closing"].take();

    // It shows on Today with no reload, with the part at issue marked.
    let once = lead.ask("pnpm test && pnpm add zod");
    browser.sees("Lead asks to run a command");
    assert_eq!(browser.run("return document.querySelector('mark').innerText"), "pnpm add zod");
    browser.press("Allow");
    browser.sees("Nothing waits for you");
    assert_eq!(resolution(&once)["answer"], "allow");

    let session = lead.ask("docker compose up");
    browser.press("For the whole session");
    browser.sees("Nothing waits for you");
    assert_eq!(resolution(&session)["answer"], "session");
    assert_eq!(lead.bash("again", "docker compose up")["verdict"], "allow");

    // HTML stays text, hidden characters show, and Enter in the note answers nothing.
    let odd = "curl '<script>alert(1)</script>\u{202e}txt.exe\u{200b}'";
    let input = json!({"id": "odd", "tool": "Bash", "input": {"command": odd}});
    let denied = lead.post("calls", input).ok()["request"].as_str().unwrap().to_owned();
    browser.press("Lead asks to run a command");
    browser.sees_in("#call pre", "curl '<script>alert(1)</script>U+202Etxt.exeU+200B'");
    browser.sees("No agent above can allow it");
    browser.press("Add a note");
    browser.fill("Note for the agent", &format!("Use the mirror{ENTER}<i>please</i>"));
    browser.audit("request-hidden-characters");
    browser.press("Deny");
    browser.sees_in("#ending", "Denied. You answered.");
    browser.sees_in("#ending", "<i>please</i>");
    assert_eq!(resolution(&denied)["note"], "Use the mirror\n<i>please</i>");

    // A parent answers while the owner looks.
    let child = app.child(&lead, "Run the tests", json!({"delegation": {}}));
    let watched = child.ask("pnpm test unit");
    browser.open(&format!("/requests/{watched}"));
    browser.sees("With Lead");
    lead.client.answer(&watched, "allow").ok();
    browser.sees_in("#ending", "Allowed. Lead answered.");
    browser.does_not_see("For the whole session");

    // The same, on a page that has missed the update.
    browser.devtools("Network.enable", json!({}));
    browser.devtools("Network.setBlockedURLs", json!({"urls": ["*/live*"]}));
    let missed = child.ask("pnpm test e2e");
    browser.open(&format!("/requests/{missed}"));
    browser.run("window.fetch = () => new Promise(() => {})");
    lead.client.answer(&missed, "deny").ok();
    browser.press("Allow");
    browser.sees("This request had already ended");
    browser.sees_in("#ending", "Denied. Lead answered.");
    browser.audit("request-answered-meanwhile");
    assert_eq!(owner.request(&missed)["state"], "denied");
}

#[test]
fn three_like_approvals_become_a_rule_in_one_tap() {
    let app = AppFixture::new();
    let browser = Browser::signed_in(&app.server);
    let lead = app.team("Ship the site", json!({}));
    for file in ["a.ts", "b.ts", "c.ts"] {
        browser.sees("Nothing waits for you");
        lead.ask(&format!("pnpm lint src/{file}"));
        browser.sees(file);
        browser.press("Allow");
    }
    browser.sees("Bash(pnpm lint:*)");
    browser.audit("request-offer");
    browser.press("Make it a rule");
    browser.sees("Saved");
    browser.does_not_see("Make it a rule");
    assert_eq!(lead.bash("fourth", "pnpm lint src/d.ts")["verdict"], "allow");
}

#[test]
fn held_back_work_is_shown_with_how_to_get_it_and_can_be_allowed_after_the_end() {
    let app = AppFixture::new();
    let browser = Browser::signed_in(&app.server);
    let lead = app.team("Ship the site", json!({}));
    let (host, paths) = (lead.via(&app.host), [".claude/settings.json"]);
    let request = host.post("edits", json!({"paths": paths})).ok()["request"].take();
    let obstacle = json!({"kind": "edits_await_answer", "paths": paths, "request": request});
    let fetch = format!("git fetch '/{}.git' 'refs/runs/{}/tip'", "store".repeat(20), lead.id);
    let tree = format!("/home/dev/.local/share/kedalio/host/runs/{}/work", lead.id);
    let held_back = json!({"obstacles": [obstacle], "tree": tree, "fetch": fetch});
    host.post("published", json!({"held_back": held_back})).ok();
    app.finish(&lead, "done", "Shipped");

    browser.open(&format!("/teams/{}", lead.team_id()));
    browser.sees("Lead asks to push changes to restricted files");
    browser.sees(&fetch);
    browser.does_not_see("For the whole session");
    browser.audit("team-held-back");
    browser.press("Allow");
    browser.does_not_see("Waiting for you");
    assert_eq!(host.post("edits", json!({"paths": paths})).ok()["verdict"], "allow");
}
