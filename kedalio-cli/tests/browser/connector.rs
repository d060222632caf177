//! Browser test of the connector's screens: consent, a proposal, and the list of connections.

use kedalio_testkit::e2e::{CommandOutcome, http_agent, text};
use serde_json::{Value, json};

use crate::driver::Browser;
use crate::fixture::AppFixture;

/// Only shown on the page, and never followed.
const REDIRECT: &str = "https://claude.ai/api/mcp/auth_callback";

#[test]
fn a_client_asks_for_consent_and_a_proposal_is_edited_and_approved() {
    let app = AppFixture::new();
    let browser = Browser::signed_in(&app.server);
    let post = |path: &str, token: &str, body: Value| {
        let request = http_agent().post(format!("{}{path}", app.server.owner.url));
        let request = request.header("Authorization", format!("Bearer {token}"));
        let request = request.header("Accept", "application/json, text/event-stream");
        let mut response = request.content_type("application/json").send(body.to_string()).unwrap();
        response.body_mut().read_to_string().unwrap()
    };
    let client =
        post("/oauth/register", "", json!({"client_name": "Claude", "redirect_uris": [REDIRECT]}));
    let client = text(&serde_json::from_str::<Value>(&client).unwrap()["client_id"]);
    browser.open(&format!(
        "/oauth/authorize?client_id={client}&redirect_uri={REDIRECT}&response_type=code\
         &code_challenge={}&code_challenge_method=S256",
        "A".repeat(43)
    ));
    browser.sees("Let this client in?");
    browser.audit("consent");

    let token = app.server.kedalio(&["token", "create", "--propose", "--name", "Aide"]).succeeds();
    let work = json!({"project": "personal/site", "brief": "Update the dependencies"});
    let call = json!({"name": "work_propose", "arguments": work});
    post(
        "/mcp",
        &token,
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
    );
    browser.open("/system/connector");
    browser.sees("last used");
    browser.audit("connector");

    browser.open("/");
    browser.press("Update the dependencies");
    browser.sees("An agent wrote this.");
    browser.audit("proposal");
    let proposal = text(&browser.run("return location.pathname"));
    browser.fill("Budget in dollars", "3");
    browser.press("Approve and start the team");
    browser.sees_in("#budget", "of $3.00");
    browser.open(&proposal);
    browser.press("As it was before your edits");
    browser.sees_in("#original", "$10.00");
    browser.audit("proposal-approved");
}
