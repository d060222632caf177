//! The System screens.

use serde_json::json;

use crate::driver::browser;
use crate::scene::Scene;
use crate::support::{column, text};

#[test]
fn forges_accounts_tokens_and_hosts_are_added_and_removed_and_no_secret_comes_back() {
    let scene = Scene::new();
    let (owner, browser) = (&scene.server.owner, browser!(&scene.server.owner.url));
    browser.sign_in(&scene.server.data());
    browser.press("System");
    browser.sees("None yet");
    browser.review("system");
    browser.press("Keys and tokens");
    browser.sees("No forge yet");

    browser.press("New forge");
    browser.fill("Name", "home");
    browser.choose("Kind", "Gitea");
    browser.fill("Address", "forge.example");
    browser.fill("Token", "hunter2");
    browser.press("Save");
    browser.sees("starts with https://");
    assert_eq!(["Name", "Kind", "Token"].map(|it| browser.value_of(it)), ["home", "gitea", ""]);
    browser.review("new-forge");
    browser.fill("Address", "https://forge.example/");
    browser.fill("Token", " hunter2 ");
    browser.press("Save");
    browser.sees_in("#forges", "https://forge.example");
    assert_eq!(column(&owner.get("/forges").ok(), "kind"), ["gitea"]);

    browser.press("New account");
    browser.fill("Name", "personal");
    browser.fill("Key", "hunter2");
    browser.press("It is a subscription’s token");
    browser.review("new-account");
    browser.press("Save");
    browser.sees_in("#accounts", "subscription");

    browser.press("New token");
    browser.fill("Name", "Nightly script");
    browser.press("Make the token");
    browser.sees("shown only this once");
    browser.review("new-token");
    let script = owner.with_token(&text(&browser.run("return token.textContent")));
    script.get("/teams").ok();
    browser.press("Done");
    browser.sees_in("#tokens", "Nightly script");
    browser.review("keys");
    browser.until("!/hunter2|kdl_/.test(document.documentElement.outerHTML)");
    for (row, button) in [("#tokens li:last-child", "Revoke"), ("#forges", "Remove")] {
        browser.press_in(row, button);
        browser.until("document.querySelector(':popover-open')");
        browser.press(button);
        browser.until("!document.querySelector(':popover-open')");
    }
    browser.sees("No forge yet");
    script.get("/teams").refused(401, "unauthenticated");

    browser.open("/system/hosts");
    browser.press("New host");
    browser.fill("Name", "attic");
    browser.press("Add the host");
    browser.sees("kedalio host --server http://localhost:");
    browser.review("new-host");
    let host = owner.with_token(&text(&browser.run("return token.textContent")));
    browser.press("Done");
    browser.sees_in("#host-attic", "Has not joined yet");
    let report = json!({"engines": [], "accounts": [], "sandbox_problem": "install bubblewrap"});
    host.send("PUT", "/host", report).ok();
    browser.sees_in("#host-attic", "Install bubblewrap");
    browser.review("hosts");

    browser.open("/system/prices");
    for (label, typed) in [("Model", "new-model"), ("Input", "2,50"), ("Output", "ten")] {
        browser.fill(label, typed);
    }
    browser.press("Save");
    browser.sees("Write an amount of dollars");
    browser.fill("Output", "10");
    browser.press("Save");
    browser.sees_in("#prices", "$2.50 in, $10.00 out");
    browser.review("prices");
}
