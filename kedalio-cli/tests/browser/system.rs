//! Browser tests of the System screens: keys, hosts, prices, notifications and preferences.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64URL, Engine as _};
use kedalio_testkit::e2e::{column, eventually, text};
use p256::SecretKey;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use serde_json::json;

use crate::driver::Browser;
use crate::fixture::AppFixture;

#[test]
fn forges_accounts_and_tokens_are_added_and_removed_and_no_secret_comes_back() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::signed_in(&app.server));
    browser.press("System");
    browser.sees("None yet");
    browser.audit("system");
    browser.press("Keys and tokens");
    browser.sees("No forge yet");

    browser.press("New forge");
    browser.fill("Name", "home");
    browser.choose("Kind", "Gitea");
    browser.fill("Address", "forge.example");
    browser.fill("Token", "hunter2");
    browser.press("Save");
    browser.sees("starts with https://");
    assert_eq!(["Name", "Kind", "Token"].map(|text| browser.value_of(text)), ["home", "gitea", ""]);
    browser.audit("new-forge");
    browser.fill("Address", "https://forge.example/");
    browser.fill("Token", " hunter2 ");
    browser.press("Save");
    browser.sees_in("#forges", "https://forge.example");
    assert_eq!(column(&owner.get("/forges").ok(), "kind"), ["gitea"]);

    browser.press("New account");
    browser.fill("Name", "personal");
    browser.fill("Key", "hunter2");
    browser.press("It is a subscription’s token");
    browser.audit("new-account");
    browser.press("Save");
    browser.sees_in("#accounts", "subscription");

    browser.press("New token");
    browser.fill("Name", "Nightly script");
    browser.press("Make the token");
    browser.sees("shown only this once");
    browser.audit("new-token");
    let script = owner.with_token(&text(&browser.run("return token.textContent")));
    script.get("/teams").ok();
    browser.press("Done");
    browser.sees_in("#tokens", "Nightly script");
    browser.audit("keys");
    browser.until("!/hunter2|kdl_/.test(document.documentElement.outerHTML)");
    for (row, button) in [("#tokens li:last-child", "Revoke"), ("#forges", "Remove")] {
        browser.press_in(row, button);
        browser.until("document.querySelector(':popover-open')");
        browser.press(button);
        browser.until("!document.querySelector(':popover-open')");
    }
    browser.sees("No forge yet");
    script.get("/teams").refused(401, "unauthenticated");
}

#[test]
fn a_new_host_shows_its_token_and_then_its_problem_and_a_price_is_added() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::signed_in(&app.server));
    browser.open("/system/hosts");
    browser.press("New host");
    browser.fill("Name", "attic");
    browser.press("Add the host");
    browser.sees("kedalio host --server http://localhost:");
    browser.audit("new-host");
    let host = owner.with_token(&text(&browser.run("return token.textContent")));
    browser.press("Done");
    browser.sees_in("#host-attic", "Has not joined yet");
    let report = json!({"engines": [], "accounts": [], "sandbox_problem": "install bubblewrap"});
    host.send("PUT", "/host", report).ok();
    browser.sees_in("#host-attic", "Install bubblewrap");
    browser.audit("hosts");

    browser.open("/system/prices");
    for (label, typed) in [("Model", "new-model"), ("Input", "2,50"), ("Output", "ten")] {
        browser.fill(label, typed);
    }
    browser.press("Save");
    browser.sees("Write an amount of dollars");
    browser.fill("Output", "10");
    browser.press("Save");
    browser.sees_in("#prices", "$2.50 in, $10.00 out");
    browser.audit("prices");
}

#[test]
fn the_app_installs_subscribes_shows_a_web_push_and_follows_the_preferences() {
    let server = AppFixture::bare_server();
    let browser = Browser::signed_in(&server);
    assert_eq!(browser.devtools("Page.getAppManifest", json!({}))["errors"], json!([]));
    let obstacles = browser.devtools("Page.getInstallabilityErrors", json!({}));
    assert_eq!(obstacles["installabilityErrors"], json!([]));

    browser.open("/system/notifications");
    let permit = |state: &str| {
        let permission = json!({"descriptor": {"name": "notifications"}, "state": state});
        browser.command("POST", "/permissions", permission);
    };
    permit("denied");
    browser.press("Turn on notifications");
    browser.sees("This browser blocks");
    permit("granted");
    // Only this step needs the push service of the browser's maker.
    let key = SecretKey::from_slice(&[7; 32]).unwrap().public_key().to_encoded_point(false);
    let keys = json!({"p256dh": BASE64URL.encode(key), "auth": BASE64URL.encode([9; 16])});
    let subscription = json!({"endpoint": format!("{}/push", server.owner.url), "keys": keys});
    browser.run(&format!(
        "PushManager.prototype.subscribe = async () => ({{ toJSON: () => ({subscription}) }})"
    ));
    browser.fill("Name", "Phone");
    browser.press("Turn on notifications");
    browser.sees_in("#channels", "Phone");
    browser.fill("Address of the topic", &format!("{}/night", server.owner.url));
    browser.press("Save");
    browser.sees_in("#channels", "/night");
    browser.audit("notifications");

    let origin = text(&browser.run("return location.origin"));
    let link = format!("{origin}/requests/a1-q1");
    let message = json!({"title": "site", "body": "It waits", "link": link, "is_urgent": true});
    browser.devtools("ServiceWorker.enable", json!({}));
    let script = "const [shown] = await (await navigator.serviceWorker.ready).getNotifications();
        return shown && [shown.title, shown.body, shown.data]";
    eventually("the worker shows the message", || {
        // Chromium numbers its own workers too, and ignores a number that is not this origin's.
        for number in 0..8 {
            let (id, data) = (number.to_string(), message.to_string());
            let push = json!({"origin": origin, "registrationId": id, "data": data});
            browser.devtools("ServiceWorker.deliverPushMessage", push);
        }
        !browser.run(script).is_null()
    });
    assert_eq!(browser.run(script), json!(["site", "It waits", link]));

    browser.open("/system/preferences");
    browser.fill("Time zone", "Europe/Roma");
    browser.press("Italiano");
    browser.press("Save");
    browser.until("document.querySelector('#zone[aria-invalid]')");
    browser.audit("preferences");
    browser.fill("Time zone", "Europe/Rome");
    browser.press("Save");
    browser.sees("Gli incarichi e il report del mattino seguono questo orologio.");
    assert_eq!(server.owner.get("/preferences").ok()["zone"], "Europe/Rome");
}
