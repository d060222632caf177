//! Which messages fire, and what their events hold.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use kedalio_core::Timestamp;
use kedalio_mail::testing::{Signing, message};
use kedalio_mail::{MailNotice, ProofFault};

use crate::{SENDER, Watch, filter, now, replace, subjects, under};

#[tokio::test]
async fn a_signed_message_fires_once_and_stays_unread() {
    let mut watch = Watch::begun().await;
    let alert = message("Monitor <Alerts@Example.com>", "Disk full", "Only 2% is left.");
    let alert = under("Date: Mon, 4 Jan 2027 09:00:00 +0100", &alert);
    let look = watch.receive(&watch.sign(&alert)).await;
    let [event] = &look.events[..] else { panic!("{look:?}") };
    assert_eq!(event.about, "a message came from alerts@example.com");
    let data = "From: alerts@example.com\nSubject: Disk full\nDate: 2027-01-04T09:00:00+01:00\n\n\
                Only 2% is left.\n";
    assert_eq!(event.data.as_deref(), Some(data));

    let again = watch.look().await;
    assert_eq!((again.events, again.notices, again.cursor), (vec![], vec![], look.cursor));
    let flags = watch.dovecot.imap(&["EXAMINE INBOX", "FETCH 1 FLAGS"]);
    assert!(flags.contains("* 1 FETCH (FLAGS (\\Recent))"), "{flags}");
}

#[tokio::test]
async fn only_the_listed_senders_and_the_subject_match() {
    let mut watch = Watch::begun().await;
    watch.filter = filter(&[SENDER, "@ops.example.com"]);
    watch.filter.subject = Some("PERCHÉ no".into());
    let mail = [
        (SENDER, "1 perché\r\n  no"),
        ("anyone@ops.example.com", "2 =?iso-8859-1?Q?Perch=E9_no?="),
        (SENDER, "3 another subject"),
        ("other@example.com", "4 perché no"),
        ("a@dev.ops.example.com", "5 perché no"),
        ("\"alerts@example.com\" <other@example.com>", "6 perché no"),
    ];
    let mail = mail.map(|(from, subject)| watch.sign(&message(from, subject, "Text")));
    watch.dovecot.deliver_all("INBOX", now(), mail);
    watch.dovecot.deliver(b"\xff\xfe\x01 not a message");
    let look = watch.look().await;
    assert_eq!(subjects(&look), ["1 perché no", "2 Perché no"]);
    assert_eq!(look.notices, []);
}

#[tokio::test]
async fn a_message_that_does_not_prove_its_sender_gets_a_notice_with_the_cause() {
    let mut watch = Watch::begun().await;
    let (dns, plain) = (watch.dovecot.dns(), message(SENDER, "Disk full", "Text"));
    let signed = watch.sign(&plain);
    let with = |signing: Signing<'_>| dns.sign_with("example.com", &signing, &plain);
    let no_subject = watch.sign(&replace(&plain, "Subject: Disk full\r\n", ""));
    let two_senders = message("alerts@example.com, other@example.com", "Disk full", "Text");
    dns.publish("revoked", "v=DKIM1; p=");
    let cases = [
        (plain.clone(), ProofFault::MailUnsigned),
        (under("DKIM-Signature: nonsense", &plain), ProofFault::MailUnsigned),
        (dns.sign("example.net", &plain), ProofFault::MailNotAligned),
        (dns.sign("user.example.com", &plain), ProofFault::MailNotAligned),
        (replace(&signed, "Text", "Other"), ProofFault::MailSignatureWrong),
        (replace(&signed, "Disk full", "Other"), ProofFault::MailSignatureWrong),
        ([&signed[..], b"More\r\n"].concat(), ProofFault::MailSignatureWrong),
        (under("Subject: Other", &no_subject), ProofFault::MailSignatureWrong),
        (with(Signing { limits_body: true, ..Signing::default() }), ProofFault::MailPartlySigned),
        (with(Signing { headers: &["From"], ..Signing::default() }), ProofFault::MailPartlySigned),
        (with(Signing { selector: "none", ..Signing::default() }), ProofFault::MailKeyMissing),
        (with(Signing { selector: "revoked", ..Signing::default() }), ProofFault::MailKeyMissing),
        (under("Subject: Other", &signed), ProofFault::MailAmbiguous),
        (under("Subject : Other", &no_subject), ProofFault::MailAmbiguous),
        (under("from: other@example.com", &signed), ProofFault::MailAmbiguous),
        (under("From : other@example.com", &signed), ProofFault::MailAmbiguous),
        (under("Content-Type: text/html", &signed), ProofFault::MailAmbiguous),
        (watch.sign(&two_senders), ProofFault::MailAmbiguous),
    ];
    watch.dovecot.deliver_all("INBOX", now(), cases.iter().map(|case| &case.0));
    let look = watch.look().await;
    let notices = cases.map(|(_, fault)| MailNotice::MailUnproven { sender: SENDER.into(), fault });
    assert_eq!((look.events, look.notices), (vec![], notices.to_vec()));
}

#[tokio::test]
async fn a_replayed_copy_has_the_same_id_and_another_message_has_its_own() {
    let mut watch = Watch::begun().await;
    let plain = message(SENDER, "Disk full", "Only 2% is left.");
    let signed = watch.sign(&plain);
    let copies = [
        signed.clone(),
        under("Received: by mx.example.com\r\nX-Other: 1", &signed),
        replace(&replace(&signed, "Disk full", "Disk \r\n\tfull"), "is left.", "is  left. \r\n"),
        replace(&signed, "Subject: Disk", "SUBJECT:   Disk"),
        watch.dovecot.dns().sign("example.net", &watch.sign(&signed)),
    ];
    let bare = Signing { headers: &["From", "Subject"], ..Signing::default() };
    let bare = watch.dovecot.dns().sign_with("example.com", &bare, &plain);
    let bare_copies = [replace(&bare, "Message-ID: <", "Message-ID: <other"), bare];
    let others = [
        watch.sign(&message(SENDER, "Disk full", "Only 2% is left.")),
        watch.sign(&replace(&plain, "2%", "1%")),
        watch.sign(&replace(&plain, "Disk", "Queue")),
    ];
    let mut ids = BTreeSet::new();
    for (mail, new_ids) in [(&copies[..], 1), (&bare_copies, 1), (&others, 3)] {
        watch.dovecot.deliver_all("INBOX", now(), mail);
        let events = watch.look().await.events;
        assert_eq!(events.len(), mail.len());
        assert_eq!(events.into_iter().filter(|it| ids.insert(it.id.clone())).count(), new_ids);
    }
}

#[tokio::test]
async fn replies_and_bounces_fire_nothing_but_generated_alerts_do() {
    let mut watch = Watch::begun().await;
    let replies = [
        "Auto-Submitted: Auto-Replied (vacation)",
        "Auto-Submitted: auto-generated\r\nX-MS-Exchange-Inbox-Rules-Loop: alerts@example.com",
        "X-Autoreply: yes",
        "Precedence: auto_reply",
        "Return-Path: <>",
    ];
    let alerts = [
        "Auto-Submitted: auto-generated\r\nIn-Reply-To: <1@example.com>\r\nPrecedence: bulk",
        "Auto-Submitted: no\r\nReturn-Path: <bounces@example.com>",
    ];
    let report = replace(&message(SENDER, "Undelivered", ""), "text/plain", "multipart/report");
    let replies = replies.map(|headers| under(headers, &watch.alert("Reply")));
    watch.dovecot.deliver_all("INBOX", now(), replies);
    watch.dovecot.deliver(&watch.sign(&report));
    watch.dovecot.deliver_all("INBOX", now(), alerts.map(|it| under(it, &watch.alert("Alert"))));
    let look = watch.look().await;
    assert_eq!(subjects(&look), ["Alert"; 2]);
    assert_eq!(look.notices, vec![MailNotice::MailAutomatic { sender: SENDER.into() }; 6]);
}

#[tokio::test]
async fn any_charset_html_and_attachments_are_read_as_text() {
    let mut watch = Watch::begun().await;
    let mixed = b"multipart/mixed; boundary=a\r\n\r\n--a\r\n\
        Content-Type: multipart/alternative; boundary=b\r\n\r\n--b\r\n\r\nPlain\r\n--b\r\n\
        Content-Type: text/html\r\n\r\n<p>Rich</p>\r\n--b--\r\n--a\r\n\
        Content-Type: application/pdf\r\n\r\n%PDF\r\n--a--";
    let cases: [(&[u8], _); 7] = [
        (b"text/plain; charset=windows-1252\r\n\r\n5 \x80 perch\xe9", "\n5 € perché\n"),
        (b"text/plain; charset=Shift_JIS\r\n\r\n\x93\xfa\x96\x7b", "\n日本\n"),
        (b"text/plain; charset=koi8-r\r\n\r\n\xc4\xc1", "\nда\n"),
        (
            b"text/plain; charset=utf-16\r\nContent-Transfer-Encoding: base64\r\n\r\n//5zAOwA",
            "\nsì\n",
        ),
        (
            b"text/html\r\n\r\n<style>p {}</style><p>Caff&egrave; &amp; <b>tea</b></p>",
            "\nCaffè & tea\n",
        ),
        (mixed, "Attachments, left out: 1\n\nPlain\n"),
        (b"text/plain\r\n", "\n\n"),
    ];
    for (content, text) in cases {
        let head = b"From: alerts@example.com\r\nSubject: =?gb2312?B?1tDOxA==?=\r\nContent-Type: ";
        let look = watch.receive(&watch.sign(&[head, content, b"\r\n"].concat())).await;
        let data = Vec::from_iter(look.events.into_iter().filter_map(|event| event.data));
        let expected = format!("From: {SENDER}\nSubject: 中文\n{text}");
        assert_eq!(data, [expected], "{:?}", look.notices);
    }
}

/// dkimpy signed these on 1 January 2026, to expire a day later.
#[tokio::test]
async fn another_signers_rsa_signatures_hold_if_they_did_on_arrival() {
    let mut watch = Watch::new();
    let signed_at: Timestamp = "2026-01-01T10:00:00Z".parse().unwrap();
    watch.look_at(signed_at).await.unwrap();
    watch.dovecot.dns().publish("rsa", include_str!("rsa/key.txt").trim());
    let mail = [
        include_str!("rsa/relaxed.eml"),
        include_str!("rsa/simple.eml"),
        include_str!("rsa/sha1.eml"),
    ];
    let mail = mail.map(|text| text.replace('\n', "\r\n"));
    watch.dovecot.deliver_all("INBOX", signed_at, &mail);
    watch.dovecot.deliver_all("INBOX", signed_at + TimeDelta::days(2), &mail[..1]);
    let look = watch.look_at(signed_at + TimeDelta::days(5)).await.unwrap();
    assert_eq!(subjects(&look), ["Disk full"; 2]);
    assert_eq!(look.events[0], look.events[1]);
    let faults = [ProofFault::MailWeaklySigned, ProofFault::MailSignatureExpired];
    let notices = faults.map(|fault| MailNotice::MailUnproven { sender: SENDER.into(), fault });
    assert_eq!(look.notices, notices);
}

#[tokio::test]
async fn no_damaged_copy_makes_a_second_id_or_stops_the_reader() {
    let mut watch = Watch::begun().await;
    let signed = watch.alert("Disk full");
    let original = watch.receive(&signed).await.events.remove(0);
    let insertions: [&[u8]; 7] = [b"\r", b"\r\n", b"\r\n:\r\n", b" ", b"\x0b", b"\xff", b"\r\nX"];
    let start = signed.windows(7).position(|bytes| bytes == b"\r\nFrom:").unwrap();
    let copies = (start..=signed.len()).flat_map(|at| {
        let (head, tail) = signed.split_at(at);
        insertions.iter().map(move |bytes| [head, bytes, tail].concat()).chain([head.to_vec()])
    });
    watch.dovecot.deliver_all("INBOX", now(), copies);
    let (mut has_more, mut ids) = (true, BTreeSet::new());
    while has_more {
        let look = watch.look().await;
        ids.extend(look.events.into_iter().map(|event| event.id));
        has_more = look.has_more;
    }
    assert_eq!(Vec::from_iter(ids), [original.id]);
}

#[tokio::test]
async fn a_message_just_within_the_limit_fires_with_the_start_of_its_text() {
    let mut watch = Watch::begun().await;
    let text = format!("{}\n", "é".repeat(449)).repeat(27_700);
    let look = watch.receive(&watch.sign(&message(SENDER, "Long", &text))).await;
    assert_eq!(subjects(&look), ["Long"]);
    let data = look.events[0].data.as_ref().unwrap();
    assert!(data.ends_with(" more bytes were left out]"));
    assert_eq!(look.events[0].truncated_data().as_ref(), Some(data), "it is not cut twice");
}
