//! Browser test of a project's Sandbox tab, before and after the owner has a passkey.

use serde_json::json;

use crate::driver::Browser;
use crate::fixture::AppFixture;

const SITE: &str = "/projects/personal%2Fsite";

#[test]
fn a_sandbox_is_given_limits_and_entries_and_opens_only_with_the_passkey() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::signed_in(&app.server));
    let tab = format!("{SITE}/sandbox");
    browser.open(&format!("{SITE}/teams"));
    browser.press("Sandbox");
    browser.fill("Memory", "8");
    browser.press("Save");
    browser.sees_in("#memory-notes", "with its unit");
    browser.audit("sandbox-empty");
    browser.fill("Memory", "8g");
    browser.press("Save");
    browser.until("document.getElementById('memory').value == '8 GiB'");

    let add = |kind: &str, fields: &[(&str, &str)]| {
        browser.press(&format!("New {kind}"));
        browser.sees_in("h1", &format!("New {kind}"));
        fields.iter().for_each(|(label, text)| browser.fill(label, text));
        browser.audit(&format!("sandbox-{kind}"));
        browser.press("Save");
        browser.arrives_at(&tab);
        browser.sees(fields[0].1);
    };
    let address = "postgres://test@localhost:5432/a_database_with_a_long_name?sslmode=<b>disable";
    add("variable", &[("Name", "DATABASE_URL"), ("Value", address)]);
    add("secret", &[("Name", "SIGNING_KEY"), ("Value", "hunter2 one\nhunter2 two")]);
    add("service", &[("Host and port", "localhost:5432")]);
    let registry = "https://packages.example/artifactory/api/npm/team-private/";
    add("registry", &[("Address", registry), ("User", "me"), ("Token", "hunter2")]);
    browser.sees(address);
    browser.does_not_see("hunter2");
    browser.audit("sandbox");

    browser.add_authenticator();
    browser.open("/system/passkeys");
    browser.add_passkey("Phone");
    browser.sees_in("#passkeys", "Phone");
    browser.open(&tab);
    browser.press_in("#secrets", "Remove");
    browser.until("document.querySelector(':popover-open')");
    browser.press("Remove");
    browser.does_not_see("SIGNING_KEY");
    browser.press_in("#network", "Open");
    browser.press("Save");
    browser.sees("It opens the network");
    browser.audit("sandbox-pending");
    assert_eq!(owner.get(SITE).ok()["sandbox"]["is_network_open"], json!(false));
    browser.press("Confirm with passkey");
    browser.sees("The change is made");
    assert_eq!(owner.get(SITE).ok()["sandbox"]["is_network_open"], json!(true));
}
