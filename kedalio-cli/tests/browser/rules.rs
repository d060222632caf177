//! Browser test of a project's rule editor and settings.

use serde_json::json;

use crate::driver::Browser;
use crate::fixture::{AppFixture, PROJECT};

const SITE: &str = "/projects/personal%2Fsite";
const SUBJECT: &str = "Command, path or address";

#[test]
fn rules_are_linted_and_tried_as_one_types_and_settings_lose_nothing() {
    let app = AppFixture::new();
    let owner = &app.server.owner;
    let browser = Browser::signed_in(&app.server);
    browser.open(&format!("{SITE}/rules"));

    browser.fill(SUBJECT, "pnpm test && cargo build --release");
    browser.sees_in("#tried", "It would become a request.");
    browser.fill(
        "Allow",
        "Bash(pnpm test:*)\n\n\"Bash(cargo build:*)\",\nBash(env:*)\nBash(pnpm test -u)",
    );
    browser.sees_in("#tried", "It would run, with no question.");
    browser.sees_in("#delegation-allow-findings", "No effect Line 5");
    browser.until("document.activeElement.id === 'delegation-allow'");
    browser.fill(SUBJECT, "pnpm test && sudo make install; git push origin HEAD:dev # <b>ship</b>");
    browser.sees_in("#tried", "It would never run.");
    browser.sees_in("#tried", "Bash(sudo:*)");
    browser.audit("rules");

    // A broken restrictive rule is not saved, and nothing that was typed is lost.
    browser.fill("Serious: ask for my passkey", "Bash(npm publish:*");
    browser.sees_in("#rules-serious-findings", "Invalid Line 1");
    browser.press("Save the rules");
    browser.until("document.activeElement.matches('#rules-serious[aria-invalid=true]')");
    assert!(browser.value_of("Allow").contains("cargo build"));
    browser.audit("rules-invalid");

    // Nor is a rule that was added elsewhere dropped without a word.
    let meanwhile = json!({"name": PROJECT, "rules": {"deny": ["WebFetch"]}});
    owner.send("PATCH", "/projects", meanwhile).ok();
    browser.fill("Serious: ask for my passkey", "Bash(npm publish:*)");
    browser.fill("Allow", "\"Bash(cargo build:*)\",");
    browser.press("Save the rules");
    browser.sees("changed elsewhere");
    assert_eq!(owner.get(SITE).ok()["rules"], json!({"deny": ["WebFetch"]}));
    browser.press("Save the rules");
    browser.sees("Saved");
    let before = owner.get(SITE).ok();
    assert_eq!(before["rules"], json!({"serious": ["Bash(npm publish:*)"]}));
    assert_eq!(
        before["delegation"],
        json!({"allow": ["Bash(cargo build:*)"], "deny": ["Bash(sudo:*)"]})
    );

    browser.press("Settings");
    browser.press("Save");
    browser.sees("Saved");
    assert_eq!(owner.get(SITE).ok(), before);
    browser.fill("Protected branches", "dev, release/* a..b");
    browser.fill("Models", "opus,sonnet");
    browser.fill("Set-up command", "pnpm install --frozen-lockfile");
    browser.choose("The lead's account", "work");
    browser.press("Confidential");
    browser.press_in("#other_engines", "Codex");
    browser.press("Save");
    browser.sees_in("#protected-notes", "Git takes no branch of that name");
    browser.audit("project-settings");
    browser.fill("Protected branches", "dev, release/*");
    browser.press("Save");
    browser.sees("Saved");
    let mut expected = before;
    expected["protected"] = json!(["dev", "release/*"]);
    expected["models"] = json!(["opus", "sonnet"]);
    expected["setup_command"] = json!("pnpm install --frozen-lockfile");
    expected["other_engines"] = json!(["codex"]);
    expected["accounts"] = json!(["work"]);
    expected["data_class"] = json!("confidential");
    assert_eq!(owner.get(SITE).ok(), expected);

    browser.press("Remove the project");
    browser.press("Remove it");
    browser.sees("No projects yet");
    browser.audit("projects-none");
    browser.press("Assignments");
    browser.sees("First, a project");
}
