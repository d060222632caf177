//! Browser test of what needs the owner, of a deep tree on a phone, and of a device in another zone.

use serde_json::json;

use crate::driver::Browser;
use crate::fixture::AppFixture;

/// The words of the tree's titles that are drawn on more than one line.
const BROKEN_WORDS: &str = r#"
    return [...document.querySelectorAll(".node-title bdi")].flatMap(({ firstChild }) =>
        [...firstChild.data.matchAll(/\S+/g)].filter((word) => {
            const range = new Range();
            range.setStart(firstChild, word.index);
            range.setEnd(firstChild, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(String));
"#;

#[test]
fn a_phone_in_another_zone_shows_what_needs_the_owner_and_a_deep_tree() {
    let app = AppFixture::new();
    app.server.owner.send("PATCH", "/preferences", json!({"zone": "Europe/Rome"})).ok();
    let browser = Browser::signed_in(&app.server);
    let done = app.team("Upgrade the image pipeline", json!({}));
    let broke = app.child(&done, "Convert the archive", json!({"budget": {"cost": "2"}}));
    broke.spend("2");
    app.release(&broke);
    app.finish(&done, "done", "All but the archive is converted.");
    let failed = app.team("Translate the help centre", json!({}));
    app.finish(&failed, "failed", "There is no glossary.");
    let lead = app.team("Move the checkout", json!({"depth": 7, "concurrent": 8, "agents": 8}));
    let mut parent = lead.clone();
    for below in (1..7).rev() {
        let budget = json!({"budget": {"cost": below.to_string(), "agents": below}});
        parent = app.child(&parent, "Finish the internationalisation of receipts", budget);
    }

    for (zone, is_hidden) in [("Europe/Rome", true), ("Asia/Tokyo", false)] {
        browser.devtools("Emulation.setTimezoneOverride", json!({"timezoneId": zone}));
        browser.open("/");
        browser.until(&format!("document.getElementById('zone-notice').hidden === {is_hidden}"));
    }
    browser.sees("Times are in Europe/Rome");
    browser.sees_in("#concerns", "Agent 2: The money ran out");
    browser.audit("today-concerns");
    browser.press_in(&format!("#concern-{}", failed.team_id()), "Dismiss");
    browser.sees_in("#ended", "Translate the help centre");

    browser.open(&format!("/teams/{}", lead.team_id()));
    assert_eq!(browser.run(BROKEN_WORDS), json!([]));
    browser.until(
        "[...document.querySelectorAll('.node .confirm > button')].every((button) =>
            button.offsetHeight >= 44 && button.querySelector('span').offsetWidth > 20)",
    );
    browser.audit("team-deep");

    let first = ["a", "b", "c"].map(|file| lead.ask(&format!("pnpm lint {file}")));
    let fourth = lead.ask("pnpm lint d");
    first.iter().for_each(|request| drop(app.server.owner.answer(request, "allow").ok()));
    browser.open(&format!("/requests/{}", first[2]));
    browser.press("Make it a rule");
    browser.sees_in("#covered", "pnpm lint d");
    browser.audit("request-covered");
    browser.press("Allow it too");
    browser.does_not_see("Allow it too");
    assert_eq!(app.server.owner.request(&fourth)["state"], "allowed");

    lead.ask("make release");
    browser.open("/report/so-far");
    browser.sees("make release");
    browser.audit("report-so-far");
}
