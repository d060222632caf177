//! Mailboxes and filters as people type them.

use kedalio_core::assignment::MailFilter;
use kedalio_mail::{MailError, MailNotice, Mailbox, ProofFault, check_filter};
use kedalio_text::untranslated;

use crate::{SENDER, filter};

#[test]
fn a_server_is_a_host_with_or_without_a_port() {
    let check = |server: &str, user: &str| {
        Mailbox { server: server.into(), user: user.into(), oauth: false, dns: None }.validate()
    };
    for server in ["imap.example.com", "IMAP.example.com:993", "mail", "[::1]", "[::1]:993"] {
        assert_eq!(check(server, "me"), Ok(()), "{server}");
    }
    for server in ["", "a b", "a:0", "a:", "a:99999", "imaps://a", "me:secret@a", "::1", "a..b"] {
        assert_eq!(check(server, "me"), Err(MailError::MailServerInvalid), "{server}");
    }
    for user in ["", " ", "me\r\na LOGOUT"] {
        assert_eq!(check("mail", user), Err(MailError::MailUserInvalid { max: 256 }));
    }
}

#[test]
fn a_filter_needs_well_formed_senders() {
    let good = ["Alerts+db@Example.com", "@example.com", "@perché.example"];
    assert_eq!(check_filter(&filter(&good)), Ok(()));
    assert_eq!(check_filter(&filter(&[])), Err(MailError::MailSendersMissing));
    let many = check_filter(&filter(&[SENDER; 101]));
    assert_eq!(many, Err(MailError::MailSendersTooMany { max: 100 }));
    let bad =
        ["", "@", "@com", "example.com", "a@b@example.com", "A <a@example.com>", "@*.example"];
    for sender in bad {
        let error = MailError::MailSenderInvalid { text: format!("{sender:?}") };
        assert_eq!(check_filter(&filter(&[SENDER, sender])), Err(error));
    }
    for text in ["", "a\r\nb", &"a".repeat(257)] {
        let folder = MailFilter { folder: Some(text.into()), ..filter(&good) };
        assert_eq!(check_filter(&folder), Err(MailError::MailFolderInvalid { max: 256 }));
        let subject = MailFilter { subject: Some(text.into()), ..filter(&good) };
        assert_eq!(check_filter(&subject), Err(MailError::MailSubjectInvalid { max: 256 }));
    }
}

#[test]
fn every_message_has_its_italian() {
    let missing =
        [untranslated::<MailError>(), untranslated::<MailNotice>(), untranslated::<ProofFault>()];
    assert_eq!(missing.concat(), [""; 0]);
}
