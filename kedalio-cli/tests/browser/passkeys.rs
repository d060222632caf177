//! Browser test of signing in, allowing and confirming with Chromium's virtual passkey.

use serde_json::{Value, json};

use crate::driver::Browser;
use crate::fixture::{AppFixture, PROJECT};

impl Browser {
    /// Plugs in an authenticator that verifies its user, and returns its WebDriver path.
    pub(crate) fn add_authenticator(&self) -> String {
        let options = json!({
            "protocol": "ctap2", "transport": "usb", "hasResidentKey": true,
            "hasUserVerification": true, "isUserVerified": true,
        });
        let id = self.command("POST", "/webauthn/authenticator", options);
        format!("/webauthn/authenticator/{}", id.as_str().unwrap())
    }

    pub(crate) fn add_passkey(&self, name: &str) {
        self.fill("Name", name);
        self.press("Add a passkey");
    }
}

#[test]
fn a_link_leads_to_a_passkey_which_signs_in_allows_and_confirms() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::start(&app.server.owner.url));
    let authenticator = browser.add_authenticator();
    let request = app.team("Ship the fix", json!({})).ask("git push origin HEAD:dev");
    let page = format!("/requests/{request}");
    browser.open(&page);
    browser.sees("kedalio login");
    browser.audit("sign-in-by-link");
    browser.sign_in(&app.server.data());
    browser.arrives_at(&page);

    browser.open("/");
    browser.press("Allow with passkey");
    browser.sees("You have no passkey yet");
    browser.audit("today-without-passkey");
    browser.press("Add a passkey");
    browser.arrives_at("/system/passkeys");
    browser.press("Add a passkey");
    browser.sees("Give the passkey a name first");
    browser.add_passkey("Phone");
    browser.sees_in("#passkeys", "Phone");
    browser.add_passkey("Phone again");
    browser.sees("This device already has a passkey");
    browser.audit("passkeys");

    browser.open("/system");
    browser.press("Sign out");
    browser.arrives_at("/login");
    browser.open(&page);
    browser.sees("No passkey here?");
    browser.audit("sign-in-by-passkey");
    browser.press("Sign in with passkey");
    browser.arrives_at(&page);

    let set_user_verified = |is_verified: bool| {
        let body = json!({"isUserVerified": is_verified});
        browser.command("POST", &format!("{authenticator}/uv"), body)
    };
    set_user_verified(false);
    browser.press("Allow with passkey");
    browser.sees("No passkey answered");
    assert_eq!(owner.request(&request)["state"], "pending");
    set_user_verified(true);
    browser.press("Allow with passkey");
    browser.does_not_see("Allow with passkey");
    assert_eq!(owner.request(&request)["closing"]["passkey"], "Phone");

    let change = json!({
        "name": PROJECT, "base_branch": "next", "data_class": "public",
        "delegation": {"allow": ["Bash(pnpm test:*)", "Bash(echo <b>\u{202e}:*)"]},
    });
    owner.send("PATCH", "/projects", change).refused(403, "held");
    browser.open("/");
    browser.audit("today-with-pending-change");
    browser.press(&format!("Settings of {PROJECT}"));
    browser.sees("The data class drops from internal to public");
    browser.sees("+ Bash(echo <b>");
    browser.audit("pending-change");
    browser.press("Confirm with passkey");
    browser.sees("You confirmed it with the passkey “Phone”");
    assert_eq!(owner.get("/projects").ok()["items"][0]["base_branch"], "next");

    browser.open("/system/hosts");
    browser.press("Turn the sandbox off");
    browser.until("document.querySelector(':popover-open')");
    browser.press("Turn the sandbox off");
    browser.press("Decline");
    browser.sees("Nothing was changed");
    assert_eq!(owner.get("/hosts").ok()["items"][0]["settings"]["is_sandboxed"], true);
    assert_eq!(browser.run("return document.cookie"), Value::from(""));
}
