//! Browser test of starting, following, stopping and resuming a team.

use kedalio_testkit::e2e::RunClient;
use serde_json::json;

use crate::driver::{Browser, ENTER, TAB};
use crate::fixture::{AppFixture, PROJECT};

#[test]
fn a_team_is_started_followed_live_stopped_in_part_and_resumed() {
    let server = AppFixture::bare_server();
    let browser = Browser::signed_in(&server);
    browser.sees("First, a project");
    browser.audit("today-new");
    let app = AppFixture::on(server);

    // A mistake keeps what was typed, and takes the focus.
    let brief = "Fix <b>the</b> login <img src=x onerror=alert(1)>\n\nDone means green tests.";
    browser.press("New team");
    browser.fill("What should it do?", brief);
    browser.choose("Host", "studio");
    browser.fill("Budget in dollars", "ten");
    browser.press("Start the team");
    browser.sees("Write dollars above zero");
    assert_eq!(browser.value_of("What should it do?"), brief);
    assert_eq!(browser.value_of("Host"), "studio");
    browser.until("document.activeElement.matches('#budget[aria-invalid=true]')");
    browser.audit("team-new");
    browser.fill("Budget in dollars", "10,50");
    browser.keys(&format!("{TAB}{ENTER}"));
    browser.sees("$0.00 of $10.50");
    browser.sees_in("h1", "Fix <b>the</b> login <img src=x onerror=alert(1)>");
    let team = app.server.owner.get(&browser.path()).ok();
    assert_eq!(team["project"], PROJECT);
    assert_eq!(team["runs"][0]["host"], "studio");
    assert_eq!(team["runs"][0]["brief"], brief);

    // The tree grows with no reload, under a form that is being typed in.
    browser.press("Add money or time");
    browser.fill("Dollars to add", "1,");
    let scroll = browser.run("window.isSamePage = true; return scrollY");
    let lead = app.claim(team["runs"][0]["id"].as_str().unwrap());
    let parser = app.child(&lead, "Mend the parser", json!({"budget": {"agents": 2}}));
    let lexer = app.child(&parser, "Mend the lexer", json!({}));
    let docs = app.child(&lead, "Write the docs", json!({"budget": {"cost": "2"}}));
    lexer.spend("0.25");
    browser.sees("$0.25 of $10.50");
    let node = |run: &RunClient| format!("#run-{} > .node", run.id);
    for fact in ["Mend the lexer", "Working", "Claude Code", "sonnet", "work", "studio", "$0.25"] {
        browser.sees_in(&format!("#run-{} {}", parser.id, node(&lexer)), fact);
    }
    browser.until(&format!("window.isSamePage && scrollY >= {scroll}"));
    browser.keys(&format!("50{ENTER}"));
    browser.sees("$0.25 of $12.00");

    // Stopping a branch stops what is below it, and nothing else.
    browser.press_in(&node(&parser), "Stop this branch");
    browser.sees("stays on their branches");
    browser.audit("team-stop");
    browser.press("Stop this branch");
    browser.sees_in(&node(&lexer), "Ending");
    [&lexer, &parser].into_iter().for_each(|run| app.release(run));
    browser.sees_in(&node(&parser), "Stopped");
    let states = [&lead, &parser, &lexer, &docs].map(|run| run.view()["state"].take());
    assert_eq!(states, ["working", "stopped", "stopped", "working"]);

    // An agent that ran out goes on with more money.
    docs.spend("2");
    app.release(&docs);
    browser.sees_in(&node(&docs), "Out of budget");
    browser.press("Write the docs");
    browser.fill("Dollars to add", "-3");
    browser.press("Add money and resume");
    browser.sees("Write dollars above zero");
    browser.audit("agent-out-of-budget");
    browser.fill("Dollars to add", "3");
    browser.press("Add money and resume");
    browser.sees_in(&node(&docs), "Queued");
    assert_eq!(docs.via(&app.server.owner).view()["budget"]["cost"], "5.00");
}
