//! What can be saved, and the messages.

use kedalio_calendar::CalendarError::{self, *};
use kedalio_calendar::{Access, check_access, check_filter};
use kedalio_text::untranslated;

use crate::*;

fn access(url: &str, password: Option<&str>) -> Access {
    Access { url: url.into(), password: password.map(Into::into) }
}

#[test]
fn an_address_is_encrypted_or_on_this_machine() {
    for (url, expected) in [
        (" https://example.com/a.ics\n", Ok(())),
        ("WEBCAL://example.com/a", Ok(())),
        ("http://localhost:5232/a", Ok(())),
        ("http://[::1]/a", Ok(())),
        ("http://example.com/a", Err(CalendarPlainHttp)),
        ("http://127.0.0.1.example.com/a", Err(CalendarPlainHttp)),
        ("https://owner:secret@example.com/a", Err(CalendarLoginInAddress)),
        ("file:///a.ics", Err(CalendarBadAddress)),
        ("example.com/a.ics", Err(CalendarBadAddress)),
        (&"a".repeat(3000), Err(CalendarSettingTooLong { max: 2048 })),
    ] {
        assert_eq!(check_access(&owner(), &access(url, None)), expected, "{url}");
    }
}

#[test]
fn a_login_is_whole_and_a_mail_address_is_one() {
    let check = |user: Option<&str>, password, email: &str| {
        let calendar = Calendar { user: user.map(Into::into), email: Some(email.into()) };
        check_access(&calendar, &access("https://example.com/", password))
    };
    assert_eq!(check(Some("a"), Some("b"), "a@example.com"), Ok(()));
    assert_eq!(check(Some("a"), None, "a@example.com"), Err(CalendarHalfLogin));
    assert_eq!(check(None, Some("b"), "a@example.com"), Err(CalendarHalfLogin));
    assert_eq!(check(Some("a:b"), Some("b"), "a@example.com"), Err(CalendarBadUser));
    for email in ["a", "@example.com", "A <a@example.com>", "mailto:a@example.com"] {
        assert!(matches!(check(None, None, email), Err(CalendarBadEmail { .. })), "{email}");
    }
}

#[test]
fn a_login_means_caldav_unless_the_address_is_a_files() {
    assert!(access("https://example.com/work/", Some("b")).is_caldav());
    assert!(!access("https://example.com/work/", None).is_caldav());
    for url in
        ["https://example.com/a.ICS", "https://example.com/a?export", "webcal://example.com/a"]
    {
        assert!(!access(url, Some("b")).is_caldav(), "{url}");
    }
}

#[test]
fn only_the_host_of_an_address_is_shown() {
    let access = access("webcal://example.com/secret.ics", Some("secret"));
    assert_eq!([access.host(), format!("{access:?}")], ["example.com", "Access { .. }"]);
}

#[test]
fn a_filter_has_a_calendar_and_one_offset() {
    let hour = Some("1h".parse().unwrap());
    assert_eq!(check_filter(&CalendarFilter { before: hour, ..any() }), Ok(()));
    for (filter, error) in [
        (CalendarFilter { before: hour, after: hour, ..any() }, CalendarBeforeAndAfter),
        (CalendarFilter { title: Some(" ".into()), ..any() }, CalendarBlankTitle),
        (CalendarFilter { name: String::new(), ..any() }, CalendarUnnamed),
    ] {
        assert_eq!(check_filter(&filter), Err(error));
    }
}

#[test]
fn every_message_has_its_italian() {
    assert_eq!(
        [untranslated::<CalendarError>(), untranslated::<CalendarNotice>()].concat(),
        [""; 0]
    );
}
