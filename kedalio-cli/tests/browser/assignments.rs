//! Browser test of creating, running and closing each kind of assignment.

use kedalio_testkit::e2e::{column, text};
use serde_json::{Value, json};

use crate::driver::Browser;
use crate::fixture::AppFixture;

const BRIEF: &str = "What each team is to do";
const CHECK: &str = "Check <b>production</b>'s health, and look into whatever went wrong overnight";
const CREATE: &str = "Create the assignment";

fn begin(browser: &Browser, brief: &str, kind: &str) {
    browser.open("/assignments/new");
    browser.fill(BRIEF, brief);
    browser.press(kind);
}

#[test]
fn an_assignment_is_read_back_run_paused_closed_and_deleted() {
    let app = AppFixture::new();
    let owner = &app.server.owner;
    owner.send("PATCH", "/preferences", json!({"zone": "Europe/Rome"})).ok();
    let browser = Browser::signed_in(&app.server);
    browser.press("Assignments");
    browser.sees("No assignments yet");
    browser.audit("assignments-none");

    // The schedule is half a day or more from firing, whenever this runs.
    let hour = chrono::Timelike::hour(&chrono::Utc::now());
    let (hour, brief) = ((hour + 14) % 24, format!("{CHECK}\n\nRead the logs, and the alerts."));
    browser.press("Create the first one");
    browser.fill(BRIEF, &brief);
    browser.sees_in("#read-back", "Every weekday at 08:00");
    browser.choose("It repeats", "On some");
    browser.press("Tue");
    browser.sees_in("#read-back", "Every Tuesday at 08:00");
    browser.audit("assignment-picker");
    browser.choose("It repeats", "As I");
    browser.fill("Schedule", "61 8 * * *");
    browser.sees_in("#read-back", "This would never start.");
    browser.fill("Budget of each team", "2,50");
    browser.press(CREATE);
    browser.until("document.activeElement.matches('#cron[aria-invalid=true]')");
    assert_eq!(browser.value_of(BRIEF), brief);
    browser.fill("Schedule", &format!("15 {hour} * * mon-fri"));
    browser.sees_in("#read-back", "Europe/Rome");
    browser.sees_in("#read-back li:nth-child(3)", &format!("{hour:02}:15"));
    browser.fill("What it produces", "A pull request for each fault");
    browser.press("A notification");
    browser.press("Account, host and limits");
    browser.fill("Name", "health");
    browser.audit("assignment-new");
    browser.press(CREATE);
    browser.arrives_at("/assignments/health");
    browser.sees_in("h1", CHECK);
    let saved = owner.get("/assignments/health").ok();
    assert_eq!([&saved["budget"]["cost"], &saved["daily_cap"]], ["2.50", "12.50"]);
    assert_eq!(saved["tell"], json!(["notification", "journal"]));

    // The history follows its team with no reload.
    app.report();
    browser.press("Run now");
    browser.sees_in("#firing-1 a", "Run by hand");
    let team = owner.get("/assignments/health/firings").ok()["items"][0]["team"].take();
    let lead = app.claim(&format!("{}-1", text(&team)));
    lead.spend("0.75");
    lead.post("follow-ups", json!({"brief": "See whether the fix held", "at": "+2d"})).created();
    app.finish(&lead, "done", "All is well.");
    browser.sees_in("#firing-1", "$0.75");
    let state = || owner.get("/assignments/health").ok()["state"].take();
    browser.press("Pause");
    browser.sees_in(".lead", "Paused");
    assert_eq!(state(), "paused");
    browser.press("Resume");
    browser.sees_in(".lead", "Active");
    browser.audit("assignment");

    // What is saved elsewhere while the form is open stays.
    browser.press("Edit");
    assert_eq!(browser.value_of("Schedule"), format!("Every weekday at {hour:02}:15"));
    owner.send("PATCH", "/assignments/health", json!({"grace": "5m"})).ok();
    browser.fill("Schedule", &format!("every day at {hour}:45"));
    browser.sees_in("#read-back", "Every day");
    browser.audit("assignment-edit");
    browser.press("Save");
    browser.sees_in("#firing-1", "$0.75");
    let edited = owner.get("/assignments/health").ok();
    assert_eq!([&edited["when"]["cron"], &edited["grace"]], [&format!("45 {hour} * * *"), "5m"]);
    assert!(
        ["brief", "budget", "tell", "produces"].iter().all(|it| edited[it] == saved[it]),
        "{edited}"
    );

    begin(&browser, "Renew the certificates", "A date");
    browser.fill("Date", "2001-01-01 9:00");
    browser.sees_in("#read-back", "past");
    browser.fill("Date", "+2h");
    browser.press(CREATE);
    browser.sees_in("h1", "Renew the certificates");

    begin(&browser, "Write up what failed", "Another's end");
    browser.choose("After the assignment", "Check");
    browser.press("Failed");
    browser.sees_in("#read-back", "health ends as failed");
    browser.audit("assignment-after");
    browser.press(CREATE);
    browser.sees_in("h1", "Write up what failed");

    // This project is on no forge, so it has no issues, and the owner is told.
    begin(&browser, "Fix the issue", "A labelled issue");
    browser.fill("Label", "agent");
    browser.sees_in("#read-back", "gets the label “agent”");
    browser.press(CREATE);
    browser.sees_in(".notice", "on no forge");
    browser.press("Go to the assignment");
    browser.sees_in(".notice", "on no forge");

    // A secret is not sent back, so a form that returns asks for it again.
    begin(&browser, " ", "A webhook");
    browser.fill("Signing secret (optional)", "hunter2");
    browser.press(CREATE);
    browser.sees("Type the secret again");
    browser.fill(BRIEF, "Look into the alert");
    browser.press(CREATE);
    browser.sees("It is shown only this once.");
    let address = text(&browser.run("return document.querySelector('#hook-address').innerText"));
    browser.audit("assignment-hook");
    browser.press("Go to the assignment");
    browser.sees("Not signed");
    let hook = &address[address.find("/hooks/").unwrap()..];
    assert!(!text(&browser.run("return document.documentElement.outerHTML")).contains(hook));
    ureq::post(format!("{}{hook}", owner.url)).send("The disk is full").unwrap();
    browser.sees_in("#history", "webhook");

    browser.press("Assignments");
    for (group, title) in
        [(1, CHECK), (2, "Renew"), (2, "the fix held"), (3, "alert"), (3, "Write up")]
    {
        browser.sees_in(&format!("section:nth-of-type({group})"), title);
    }
    browser.audit("assignments");
    browser.press("Call off");
    browser.press("Call the follow-up off");
    browser.sees("Ended or closed (1)");
    browser.open("/projects/personal%2Fsite/assignments");
    browser.audit("project-assignments");

    browser.press("Write up what failed");
    browser.press("Delete");
    browser.press("Delete with its history");
    browser.arrives_at("/assignments");
    browser.press(CHECK);
    browser.press("Close");
    browser.press("Close for good");
    browser.sees_in(".lead", "Closed");
    browser.does_not_see("Run now");
    browser.sees_in("#firing-1", "$0.75");
    assert_eq!(state(), "closed");
    browser.press("Delete");
    browser.press("Delete with its history");
    browser.arrives_at("/assignments");
    assert!(!column(&owner.get("/assignments").ok(), "id").contains(&Value::from("health")));
    assert_eq!(owner.get(&format!("/teams/{}", text(&team))).ok()["state"], "done");
}
