//! No message is lost, and none from before the watch fires.

use chrono::TimeDelta;
use kedalio_mail::testing::message;
use kedalio_mail::{MailError, MailNotice};

use crate::{SENDER, Watch, now, subjects};

#[tokio::test]
async fn a_renumbered_folder_loses_nothing_and_fires_no_old_mail() {
    let mut watch = Watch::new();
    for age in [TimeDelta::days(30), TimeDelta::hours(5), TimeDelta::zero(), TimeDelta::zero()] {
        watch.dovecot.deliver_all("INBOX", now() - age, [watch.alert("Old")]);
    }
    assert_eq!(watch.look().await.events, []);
    let seen = watch.receive(&watch.alert("Seen")).await;
    watch.send("Unseen");
    watch.dovecot.imap(&["SELECT INBOX", "STORE 4 +FLAGS (\\Deleted)", "CLOSE"]);
    watch.dovecot.reset_uid_validity();
    watch.send("Later");

    let look = watch.look().await;
    assert_eq!(subjects(&look), ["Seen", "Unseen", "Later"]);
    assert_eq!(look.events[0], seen.events[0]);
    assert_eq!(look.notices, [MailNotice::MailRenumbered]);
    let next = watch.receive(&watch.alert("Next")).await;
    assert_eq!((subjects(&next), &next.notices[..]), (vec!["Next"], &[][..]));
}

#[tokio::test]
async fn old_mail_that_is_moved_in_or_sent_again_does_not_fire() {
    let mut watch = Watch::new();
    let (start, hour) = (now() + TimeDelta::days(2), TimeDelta::hours(1));
    watch.look_at(start).await.unwrap();
    // Both are signed two days before the start, and the second arrives after it.
    watch.dovecot.deliver_all("INBOX", now(), [watch.alert("Moved")]);
    watch.dovecot.deliver_all("INBOX", start + hour, [watch.alert("Sent again")]);
    let look = watch.look_at(start + hour).await.unwrap();
    let notice = MailNotice::MailFromBefore { sender: SENDER.into() };
    assert_eq!((look.events, look.notices), (vec![], vec![notice; 2]));
}

#[tokio::test]
async fn a_backlog_comes_in_order_and_fifty_at_a_time() {
    let mut watch = Watch::begun().await;
    let numbers = Vec::from_iter((0..110).map(|number| number.to_string()));
    let other = message("other@example.net", "Other", "Text");
    let mail = numbers.iter().flat_map(|number| [watch.alert(number), other.clone()]);
    watch.dovecot.deliver_all("INBOX", now(), mail);
    // The second time, the folder is renumbered.
    for sizes in [[50, 50, 10], [49, 50, 11]] {
        let looks = [watch.look().await, watch.look().await, watch.look().await];
        assert_eq!(looks.each_ref().map(|look| look.events.len()), sizes);
        assert_eq!(looks.each_ref().map(|look| look.has_more), [true, true, false]);
        assert_eq!(Vec::from_iter(looks.iter().flat_map(subjects)), numbers);
        watch.dovecot.reset_uid_validity();
    }
}

#[tokio::test]
async fn a_message_waits_for_dns_while_later_mail_is_read() {
    let mut watch = Watch::begun().await;
    watch.dovecot.dns().set_failing(true);
    let look = watch.receive(&watch.alert("First")).await;
    assert_eq!(look.notices, [MailNotice::MailWaitsForDns { sender: SENDER.into() }]);
    let error = watch.look_at(now()).await.unwrap_err();
    assert_eq!(error, MailError::MailDnsFailed { sender: SENDER.into() });
    assert!(error.is_transient());
    let look = watch.receive(&message(SENDER, "Unsigned", "Text")).await;
    assert!(matches!(look.notices[..], [MailNotice::MailUnproven { .. }]), "{look:?}");

    watch.dovecot.dns().set_failing(false);
    assert_eq!(subjects(&watch.receive(&watch.alert("Second")).await), ["First", "Second"]);
    assert_eq!(watch.look().await.events, []);
}

#[tokio::test]
async fn a_waiting_message_outlives_a_renumbering_but_not_three_days() {
    let mut watch = Watch::begun().await;
    watch.dovecot.dns().set_failing(true);
    watch.receive(&watch.alert("First")).await;
    watch.dovecot.reset_uid_validity();
    let waits = MailNotice::MailWaitsForDns { sender: SENDER.into() };
    assert_eq!(watch.look().await.notices, [MailNotice::MailRenumbered, waits]);
    let look = watch.look_at(now() + TimeDelta::days(3)).await.unwrap();
    assert_eq!(look.notices, [MailNotice::MailDnsGivenUp { sender: SENDER.into(), days: 3 }]);
    assert_eq!(watch.look().await.notices, []);
}

#[tokio::test]
async fn a_folder_has_any_name_and_a_position_of_its_own() {
    let mut watch = Watch::begun().await;
    let folder = "Attività & \"台北\"";
    watch.filter.folder = Some(folder.into());
    let error = watch.look_at(now()).await.unwrap_err();
    assert_eq!(error, MailError::MailFolderMissing { folder: format!("{folder:?}") });
    assert!(!error.is_transient());

    watch.dovecot.create_folder(folder);
    watch.dovecot.deliver_all(folder, now(), [watch.alert("Old")]);
    let first = watch.look().await;
    assert_eq!((first.events, first.notices), (vec![], vec![]));
    watch.dovecot.deliver_all(folder, now(), [watch.alert("New")]);
    assert_eq!(subjects(&watch.receive(&watch.alert("Inbox")).await), ["New"]);
}
