//! Browser tests of what forms share: a double tap, Back, an ended sign-in, and asking first.

use kedalio_testkit::e2e::{CommandOutcome, kedalio};
use serde_json::{Value, json};

use crate::driver::Browser;
use crate::fixture::AppFixture;

/// The middle of the first Allow button.
fn allow_button(browser: &Browser) -> Value {
    browser.run(
        "const box = document.querySelector('[value=allow]').getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 }",
    )
}

fn tap(browser: &Browser, at: &Value) {
    for kind in ["mousePressed", "mouseReleased"] {
        let event =
            json!({"type": kind, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1});
        browser.devtools("Input.dispatchMouseEvent", event);
    }
}

#[test]
fn a_double_tap_allows_one_request() {
    let app = AppFixture::new();
    let lead = app.team("Ship the site", json!({}));
    let requests = ["make first", "curl second"].map(|command| lead.ask(command));
    let browser = Browser::signed_in(&app.server);
    browser.sees("curl second");
    browser.until("document.getAnimations().every((it) => it.animationName !== 'settling')");

    // The pages' clock stands still, so the second tap is a quick one however busy this machine is.
    browser.devtools("Animation.enable", json!({}));
    browser.devtools("Animation.setPlaybackRate", json!({"playbackRate": 0}));
    tap(&browser, &allow_button(&browser));
    browser.sees("Saved");
    tap(&browser, &allow_button(&browser));
    browser.until("!document.querySelector('[aria-busy]')");
    let states = || requests.each_ref().map(|id| app.server.owner.request(id)["state"].take());
    assert_eq!(states(), ["allowed", "pending"]);

    browser.devtools("Animation.setPlaybackRate", json!({"playbackRate": 1}));
    browser.click("Allow");
    browser.sees("Nothing waits for you");
    assert_eq!(states(), ["allowed", "allowed"]);
}

#[test]
fn what_was_typed_comes_back_whole_after_back_and_after_a_sign_in() {
    let app = AppFixture::new();
    let browser = Browser::signed_in(&app.server);
    browser.open("/assignments/new");
    browser.fill("What each team is to do", "Renew the certificates");
    browser.press("A date");
    browser.fill("Date", "2099-03-04 09:00");
    browser.fill("Budget of each team", "1");
    browser.press("Create the assignment");
    browser.sees_in("h1", "Renew the certificates");
    browser.command("POST", "/back", json!({}));
    browser.sees_in("#read-back", "2099");
    assert_eq!(
        ["Date", "Budget of each team"].map(|it| browser.value_of(it)),
        ["2099-03-04 09:00", "1"]
    );
    browser.press("Account, host and limits");
    browser.audit("assignment-new-settings");

    browser.open("/teams/new");
    browser.fill("What should it do?", "A long brief");
    browser.press("Model and limits");
    browser.fill("Agents in all", "7");
    browser.command("DELETE", "/cookie", Value::Null);
    browser.press("Start the team");
    browser.arrives_at("/login");
    // The link opens in another tab.
    let tab = browser.command("POST", "/window/new", json!({}));
    browser.command("POST", "/window", json!({"handle": tab["handle"]}));
    let link = kedalio(&app.server.data(), &["login"]).succeeds();
    browser.open(&link[link.find("/login").unwrap()..]);
    browser.arrives_at("/teams/new");
    assert_eq!(
        ["What should it do?", "Agents in all"].map(|it| browser.value_of(it)),
        ["A long brief", "7"]
    );
    browser.until("localStorage.length === 0");
    browser.press("Rules for this team");
    browser.audit("team-new-settings");
    browser.open("/teams/new");
    assert_eq!(browser.value_of("What should it do?"), "");
}

#[test]
fn a_taken_name_says_what_it_replaces_as_it_is_typed_and_no_secret_is_kept() {
    let app = AppFixture::new();
    let browser = Browser::signed_in(&app.server);
    browser.open("/system/accounts/new");
    browser.does_not_see("has this name");
    browser.fill("Name", "work");
    browser.fill("Key", "hunter2");
    browser.sees("An account for Claude Code has this name");
    browser.until("/work/.test(JSON.stringify(sessionStorage)) && !/hunter2/.test(JSON.stringify(sessionStorage))");
    browser.audit("new-account-replacing");
    browser.press("Replace work");
    browser.press("Save");
    browser.arrives_at("/system/keys");

    browser.open("/system/rules");
    browser.audit("owner-rules");
    browser.open("/projects/personal%2Fsite/sandbox/mcp");
    browser.audit("sandbox-mcp");
    let price = json!({"model": "small", "rates": {"input": "0.075", "output": "0.3"}});
    assert!(app.server.owner.post("/prices", price).status < 300);
    for page in ["hosts", "prices"] {
        browser.open(&format!("/system/{page}"));
        browser.press("More settings");
        browser.audit(&format!("{page}-settings"));
    }
    browser.fill("Model", "half-typed");
    assert!(app.server.owner.send("DELETE", "/prices/small", json!({})).status < 300);
    browser.press("Remove");
    browser.until("document.querySelector(':popover-open')");
    browser.press("Remove");
    browser.press("Go back");
    assert_eq!(browser.value_of("Model"), "half-typed");
    browser.open("/assignments/deleted");
    browser.audit("assignment-gone");
}
