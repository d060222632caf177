//! Browser test of the screens with twenty agents and long commands, in both languages.

use chrono::{TimeDelta, Utc};
use kedalio_testkit::e2e::{RunClient, text};
use serde_json::json;

use crate::driver::Browser;
use crate::fixture::{AppFixture, PROJECT};

const BRIEF: &str = "Move the checkout to the new payments API\n\n\
    The old endpoints close on Friday. Keep the public interface of src/checkout as it is.\n\
    Done means: the tests pass, the docs name the new settings, and a pull request is open.";

const AREAS: [(&str, [&str; 4]); 4] = [
    ("Port the payment client", ["Cards", "Refunds", "Retries and idempotency keys", "Webhooks"]),
    ("Rewrite the checkout's forms", ["Address form", "Card form", "Error messages", "Receipt"]),
    (
        "Migrate stored payment methods, keeping the old tokens readable until the cut-over",
        ["Write the migration", "Backfill in batches", "Verify the totals", "Plan the rollback"],
    ),
    ("Update the docs", ["Settings page", "Upgrade guide", "", ""]),
];

const LONG_COMMAND: &str = "pnpm test -- --run src/checkout && docker run --rm \
    -e DATABASE_URL=postgres://checkout@db.internal.example.test:5432/payments_staging \
    -v /srv/fixtures/payments/2026-12/anonymised-snapshot-with-a-very-long-name:/fixtures:ro \
    registry.example.test/payments/migrator:4.12.0 migrate --batch-size 500 | tail -n 40";

/// The lead first, and each parent right before its children.
fn twenty_agents(app: &AppFixture) -> Vec<RunClient> {
    let mut runs = vec![app.team(BRIEF, json!({"cost": "40", "concurrent": 20, "agents": 20}))];
    for (area, parts) in AREAS {
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let budget = json!({"cost": "8", "agents": parts.len() + 1});
        let parent = app.child(&runs[0], area, json!({"budget": budget}));
        runs.push(parent.clone());
        let budget = json!({"budget": {"cost": "1.5"}});
        runs.extend(parts.iter().map(|part| app.child(&parent, part, budget.clone())));
    }
    runs.push(app.child(&runs[0], "Review the whole change", json!({"delegation": {}})));
    for (number, run) in runs.iter().enumerate() {
        run.spend(&format!("0.{}", 17 + number * 37 % 80));
    }
    for done in [2, 3, 7, 8, 12, 17] {
        app.finish(&runs[done], "done", "Ported, with tests for each case that the old code had.");
    }
    app.finish(&runs[9], "failed", "The design has no text for a declined card.");
    runs[13].spend("1.4");
    app.release(&runs[13]);
    runs
}

#[test]
fn a_busy_night_fits_every_screen_in_both_languages() {
    let app = AppFixture::new();
    let (owner, browser) = (&app.server.owner, Browser::start(&app.server.owner.url));
    let done = app.team("Upgrade the image pipeline", json!({}));
    done.spend("3.42");
    app.finish(&done, "done", "AVIF is now the default, and the home page is 38% lighter.");
    let broke = app.team("Translate the help centre", json!({"cost": "2"}));
    broke.spend("2");
    app.release(&broke);
    app.team("Find why the nightly export is slow", json!({})).spend("8.6");

    let runs = twenty_agents(&app);
    let ask = |run: &RunClient, command: &str| text(&run.bash(&command[..8], command)["request"]);
    for command in ["git status", "pnpm test -- src/db", "sudo service postgresql restart"] {
        runs[11].bash(command, command);
    }
    let long = ask(&runs[11], LONG_COMMAND);
    let serious = ask(&runs[0], "git merge --no-ff kedalio/docs && git push origin HEAD:dev");
    let passed = ask(&runs[19], "pnpm test -- --coverage");
    let note = json!({"note": "Coverage takes 20 minutes. Is it wanted?"});
    runs[0].client.post(&format!("/requests/{passed}/pass"), note).ok();
    owner.answer(&passed, "session").ok();
    let script = "rm -rf ./dist/*\n".to_owned() + &"node scripts/build.js --locale en\n".repeat(14);
    ask(&runs[16], &format!("cat > /tmp/build.sh <<'END'\n{script}END"));

    let nightly = json!({"brief": "Check production's health", "project": PROJECT, "when": {"cron": "0 3 1 1 *"}, "daily_cap": "10"});
    let nightly = text(&owner.post("/assignments", nightly).created()["id"]);
    for _ in 0..2 {
        owner.post(&format!("/assignments/{nightly}/run"), json!({}));
    }
    // The morning comes within a minute, while the other screens are looked at.
    let morning = (Utc::now() + TimeDelta::seconds(65)).format("%H:%M").to_string();
    owner.send("PATCH", "/preferences", json!({"zone": "UTC", "report_at": morning})).ok();

    browser.sign_in(&app.server.data());
    // What cannot be seen whole cannot be allowed from a card.
    browser.sees("Read it all and answer");
    let team = format!("/teams/{}", runs[0].team_id());
    for (name, path, expected) in [
        ("teams", "/teams".to_owned(), "Review the whole change"),
        ("team", team.clone(), "20 of 20 agents"),
        ("team-ended", format!("/teams/{}", done.team_id()), "38% lighter"),
        ("team-out-of-budget", format!("/teams/{}", broke.team_id()), "The money ran out"),
        ("agent", format!("/runs/{}", runs[11].id), "Matches this deny rule: Bash(sudo:*)"),
        ("request", format!("/requests/{long}"), "migrate --batch-size 500"),
        ("request-serious", format!("/requests/{serious}"), "Pushes to the protected branch dev"),
        ("request-trail", format!("/requests/{passed}"), "Coverage takes 20 minutes"),
        ("journal", "/journal".to_owned(), "The team “Upgrade the image pipeline” is done"),
    ] {
        browser.open(&path);
        browser.sees(expected);
        browser.audit(name);
    }

    browser.open("/");
    browser.sees_in("#journal", "Morning report");
    browser.audit("today");
    browser.press_in("#report", "Read it");
    browser.sees("Requests that were waiting");
    browser.sees("38% lighter");
    browser.audit("report");

    browser.devtools("Network.enable", json!({}));
    browser
        .devtools("Network.setExtraHTTPHeaders", json!({"headers": {"Accept-Language": "it-IT"}}));
    browser.open("/");
    for label in ["Oggi", "Nuova squadra", "Consenti", "Per tutta la sessione", "Nega", "8,60"] {
        browser.sees(label);
    }
    browser.audit("today-italian");
}
