//! Browser test of reading, writing to, answering and continuing an agent.

use kedalio_testkit::e2e::{RunClient, column};
use serde_json::{Value, json};

use crate::driver::Browser;
use crate::fixture::AppFixture;

fn record(run: &RunClient, first: usize, steps: Vec<Value>) {
    let numbered = steps.into_iter().zip(first..).map(|(mut step, number)| {
        (step["number"], step["at"]) = (json!(number), json!(chrono::Utc::now()));
        step
    });
    run.post("steps", json!({ "items": Vec::from_iter(numbered) })).ok();
}

#[test]
fn an_agent_is_read_written_to_answered_and_continued_across_a_restart() {
    let mut app = AppFixture::new();
    let lead = app.team("Fix the login", json!({}));
    let log = String::from_iter((1..=40).map(|number| format!("test {number} passed\n")));
    let steps = json!([
        { "type": "message", "from": "owner", "text": "Fix the login" },
        { "type": "said", "text": "The cookie's path is wrong. <b>Mending</b> it now." },
        { "type": "cost", "cost": "0.04", "estimate": false },
        { "type": "call", "id": "1", "tool": "Edit", "subject": "src/session.ts", "verdict": "allow",
          "edit": "@@\n setCookie({\n-  path: '/login',\n+  path: '/',\n" },
        { "type": "call", "id": "2", "tool": "Bash", "subject": "sudo reboot", "verdict": "deny" },
        { "type": "output", "id": "2", "text": "Denied. \u{1b}[2J<script>alert(1)</script>", "is_error": true },
        { "type": "call", "id": "3", "tool": "Bash", "subject": "pnpm test", "verdict": "allow" },
    ]);
    record(&lead, 1, steps.as_array().unwrap().clone());
    let browser = Browser::signed_in(&app.server);
    browser.open(&format!("/teams/{}", lead.team_id()));
    browser.sees_in(".node-step", "Bash pnpm test");
    browser.press("Read the conversation");
    browser.sees_in("#step-2", "<b>Mending</b>");
    browser.sees_in("#step-2", "$0.04");
    browser.sees_in("#step-4 .added", "path: '/',");
    browser.sees_in("#step-5", "U+001B[2J<script>");

    // Output comes with no reload, and a long one is folded.
    record(&lead, 8, vec![json!({ "type": "output", "id": "3", "text": log, "is_error": false })]);
    browser.sees_in("#step-7", "Output, 40 lines");
    browser.does_not_see("test 40 passed");
    browser.fill("Write to this agent", "Also mind the logout.");
    browser.press("Send");
    browser.sees_in(".unread", "Also mind the logout.");

    let ask = |lead: &RunClient, id: &str| {
        let question =
            json!({ "text": "How long should a session last?", "choices": ["A day", "A month"] });
        lead.post("questions", json!({ "id": id, "question": question })).ok();
    };
    ask(&lead, "first");
    browser.sees("Lead has a question");
    browser.audit("agent-conversation");
    app.server.restart();
    let lead = app.server.find(&lead);
    browser.open("/");
    browser.sees("How long should a session last?");
    browser.audit("today-question");
    browser.press("A month");
    browser.does_not_see("A day");
    ask(&lead, "second");
    browser.open(&format!("/requests/{}-q2", lead.team_id()));
    browser.press("Another answer");
    browser.fill("Your answer", "A week");
    browser.audit("request-question");
    browser.press("Answer");
    browser.sees("Answered");
    assert_eq!(
        column(&lead.get("/inbox").ok(), "text"),
        ["Also mind the logout.", "A month", "A week"]
    );

    // The run ends while a message is being typed.
    lead.post("inbox/read", json!({ "through": 3 })).ok();
    browser.open(&format!("/runs/{}", lead.id));
    browser.fill("Write to this agent", "Now add a test.");
    app.finish(&lead, "done", "The login works.");
    browser.sees("The login works.");
    browser.press("Send");
    browser.sees("This agent ended before your message reached it");
    assert_eq!(browser.value_of("What should it do next?"), "Now add a test.");
    browser.audit("agent-continue");
    browser.fill("Dollars to add", "2");
    browser.press("Continue");
    browser.sees_in(".unread", "Now add a test.");
    let view = lead.via(&app.server.owner).view();
    assert_eq!((&view["state"], &view["budget"]["cost"]), (&json!("queued"), &json!("12.00")));

    let lead = app.claim(&lead.id);
    record(&lead, 9, vec![json!({ "type": "said", "text": "Still at it." }); 60]);
    browser.press("Earlier steps");
    browser.sees("pnpm test");
    browser.does_not_see("Still at it.");
}
