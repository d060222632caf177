//! Browser test of saving a real mailbox and a real calendar, and of assignments on them.

use chrono::{TimeDelta, Utc};
use kedalio_calendar::testing::Radicale;
use kedalio_mail::testing::Dovecot;

use crate::driver::Browser;
use crate::fixture::AppFixture;

#[test]
fn a_mailbox_and_a_calendar_are_saved_and_the_form_shows_the_next_events() {
    let (mut app, dovecot, radicale) = (AppFixture::new(), Dovecot::start(), Radicale::start());
    app.server.variables = vec![("SSL_CERT_FILE", dovecot.ca_file().display().to_string())];
    app.server.restart();
    let browser = Browser::signed_in(&app.server);
    let mailbox = dovecot.mailbox();
    browser.open("/system/mailboxes/new");
    browser.fill("Name", "work");
    browser.fill("IMAP server", &mailbox.server);
    browser.fill("Login", &mailbox.user);
    browser.fill("Password", Dovecot::PASSWORD);
    browser.press("OAuth and DNS");
    browser.fill("DNS server for senders’ keys", &dovecot.dns().address().to_string());
    browser.audit("mailbox-new");
    browser.press("Try it and save");
    browser.sees_in("#mailboxes", &mailbox.user);

    browser.press("New calendar");
    browser.fill("Name", "plans");
    browser.fill("Private ICS or CalDAV address", &radicale.access().url);
    browser.press("It needs a login");
    browser.fill("Login", &radicale.calendar().user.unwrap());
    browser.fill("Password", &radicale.access().password.unwrap());
    browser.audit("calendar-new");
    browser.press("Try it and save");
    browser.sees_in("#calendars", "plans");
    browser.audit("sources");

    browser.open("/assignments/new");
    browser.fill("What each team is to do", "Look into the alert");
    browser.press("A mail");
    browser.choose("Mailbox", "work");
    browser.fill("Senders", "alerts@example.com, @example.org");
    browser.sees_in("#read-back", "from alerts@example.com or @example.org");
    browser.audit("assignment-mail");
    browser.press("Create the assignment");
    browser.sees_in(".lead", "When work gets mail");

    for days in [2, 9] {
        radicale.put(&format!("release-{days}"), "Release", Utc::now() + TimeDelta::days(days));
    }
    browser.open("/assignments/new");
    browser.fill("What each team is to do", "Write the release notes");
    browser.press("A calendar");
    browser.choose("Calendar", "plans");
    browser.fill("How long before its start (optional)", "2h");
    browser.sees_in("#read-back", "before each event of plans");
    browser.sees_in("#read-back li:nth-child(2)", ":");
    browser.audit("assignment-calendar");
    browser.press("Create the assignment");
    browser.sees("Next firing");
}
