//! How far a folder has been read, and how each message moves that position.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Days, NaiveDate, TimeDelta};
use kedalio_core::assignment::TriggerEvent;
use kedalio_core::{Digest, Timestamp};
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::filter::Filter;
use crate::limits::{CLOCK_MARGIN, REMEMBERED_MAX, RESULTS_MAX, WAITING_DAYS_MAX, WAITING_MAX};
use crate::message::Message;
use crate::signature::Signature;
use crate::{MailError, MailNotice, Mailbox};

/// What one look at a folder found.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// An id may come again, in this look or a later one. It must fire only once.
    pub events: Vec<TriggerEvent>,
    pub notices: Vec<MailNotice>,
    /// Save it once every event has fired.
    pub cursor: Cursor,
    /// The look stopped at a limit, so the next need not wait.
    pub has_more: bool,
}

/// A position in a folder. Given with another mailbox or folder, it counts as none.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Cursor {
    place: Digest,
    uid_validity: u32,
    /// Every lower UID is dealt with, or is `waiting`.
    next_uid: u32,
    /// Older mail is from before the watch. It is a little early, because clocks differ.
    not_before: Timestamp,
    /// The fingerprints of the later mail that was there when the watch began.
    there_before: BTreeSet<String>,
    /// The last day on which nothing was left to read. A time would need saving at every look.
    caught_up: NaiveDate,
    /// After a renumbering, only recent mail is read below this UID.
    rescan_below: Option<u32>,
    waiting: Vec<Waiting>,
}

/// A message whose key DNS could not give.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Waiting {
    uid: u32,
    since: Timestamp,
    sender: String,
    key_name: String,
}

/// A folder's numbering, as the server gives it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbering {
    pub(crate) uid_validity: u32,
    pub(crate) next_uid: u32,
}

/// What became of one message.
#[derive(Debug)]
pub(crate) enum Verdict {
    Ignore,
    Fire(TriggerEvent),
    Refuse(MailNotice),
    Wait { sender: String, key_name: String },
}

impl Verdict {
    fn from_before(sender: &Address) -> Self {
        Self::Refuse(MailNotice::MailFromBefore { sender: sender.to_string() })
    }
}

/// Names a folder of a mailbox.
pub(crate) fn place(mailbox: &Mailbox, folder: &str) -> Result<Digest, MailError> {
    Ok(Digest::of(&(mailbox.host_and_port()?, &mailbox.user, folder)))
}

/// A day to search from, so as to find all mail since `day`. A server counts days in its own zone.
fn search_day(day: NaiveDate) -> NaiveDate {
    day.checked_sub_days(Days::new(2)).unwrap_or(day)
}

impl Cursor {
    /// The day from which [`Cursor::new`] needs the folder's mail.
    pub(crate) fn recent_day(now: Timestamp) -> NaiveDate {
        search_day(now.date_naive())
    }

    /// The position at a watch's start. `recent` has the arrival and the fingerprint of the newest
    /// messages since [`Cursor::recent_day`], up to [`REMEMBERED_MAX`].
    pub(crate) fn new(
        place: Digest,
        numbering: Numbering,
        recent: Vec<(Timestamp, String)>,
        now: Timestamp,
    ) -> Self {
        let mut not_before = now - CLOCK_MARGIN;
        if recent.len() >= REMEMBERED_MAX {
            let oldest = recent.iter().map(|(arrived, _)| *arrived).min().unwrap_or(now);
            not_before = oldest.clamp(not_before, now);
        }
        let later = recent.into_iter().filter(|(arrived, _)| *arrived >= not_before);
        Self {
            place,
            uid_validity: numbering.uid_validity,
            next_uid: numbering.next_uid,
            not_before,
            there_before: later.map(|(_, fingerprint)| fingerprint).collect(),
            caught_up: now.date_naive(),
            rescan_below: None,
            waiting: Vec::new(),
        }
    }

    pub(crate) fn is_at(&self, place: &Digest) -> bool {
        self.place == *place
    }

    /// The message and its sender if only the proof is still needed, or else its verdict.
    pub(crate) fn screen<'a>(
        &self,
        filter: &Filter,
        raw: &'a [u8],
        arrived: Timestamp,
        size: u32,
    ) -> Result<(Message<'a>, Address), Verdict> {
        let message = Message::parse(raw).ok_or(Verdict::Ignore)?;
        let sender = message.wanted_sender(filter).ok_or(Verdict::Ignore)?;
        if arrived < self.not_before || self.there_before.contains(&message.fingerprint()) {
            return Err(Verdict::from_before(&sender));
        }
        match message.objection(&sender, size) {
            Some(notice) => Err(Verdict::Refuse(notice)),
            None => Ok((message, sender)),
        }
    }

    /// The verdict on a proved message. Old mail that was copied in or sent again has a new time
    /// of arrival, so the signed time counts too.
    pub(crate) fn admit(
        &self,
        message: &Message<'_>,
        sender: &Address,
        signature: &Signature,
    ) -> Verdict {
        if message.sent(signature).is_some_and(|sent| sent < self.not_before) {
            return Verdict::from_before(sender);
        }
        Verdict::Fire(message.event(sender, signature))
    }

    /// The lowest UID to read, unless the folder has nothing new.
    pub(crate) fn unread_from(&self, numbering: Numbering) -> Option<u32> {
        (self.next_uid < numbering.next_uid).then_some(self.next_uid)
    }

    /// A UID below which only the mail since a day is to be read.
    pub(crate) fn rescan(&self) -> Option<(u32, NaiveDate)> {
        self.rescan_below.map(|uid| (uid, search_day(self.caught_up)))
    }

    /// The key that each waiting UID needs.
    pub(crate) fn awaited_keys(&self) -> BTreeMap<u32, String> {
        self.waiting.iter().map(|it| (it.uid, it.key_name.clone())).collect()
    }
}

impl Look {
    /// A look that has read nothing yet.
    pub(crate) fn at(cursor: Cursor) -> Self {
        Self { events: Vec::new(), notices: Vec::new(), cursor, has_more: false }
    }

    /// Goes on from `cursor`, in a folder that may have been renumbered since.
    pub(crate) fn resume(cursor: &Cursor, numbering: Numbering, now: Timestamp) -> Self {
        let mut look = Self::at(cursor.clone());
        let cursor = &mut look.cursor;
        // A clock that was ahead must not keep mail from firing.
        if cursor.not_before > now {
            cursor.not_before = now - CLOCK_MARGIN;
        }
        cursor.caught_up = cursor.caught_up.min(now.date_naive());
        // A folder that was restored from a backup may count back under the same UIDVALIDITY.
        if numbering.uid_validity != cursor.uid_validity || numbering.next_uid < cursor.next_uid {
            cursor.uid_validity = numbering.uid_validity;
            cursor.next_uid = 1;
            cursor.rescan_below = Some(numbering.next_uid);
            cursor.waiting.clear();
            look.notices.push(MailNotice::MailRenumbered);
        }
        look
    }

    pub(crate) fn is_full(&self) -> bool {
        self.events.len() + self.notices.len() >= RESULTS_MAX
    }

    /// Moves past a message. Returns false if it must wait and there is no room, so that the look
    /// has to end before it.
    pub(crate) fn record(&mut self, uid: u32, verdict: Verdict, now: Timestamp) -> bool {
        let cursor = &mut self.cursor;
        let place = cursor.waiting.iter().position(|it| it.uid == uid);
        let since = place.map(|place| cursor.waiting.remove(place).since);
        let is_rescanned = cursor.rescan_below.is_some_and(|below| uid < below);
        match verdict {
            Verdict::Ignore => {}
            Verdict::Refuse(MailNotice::MailFromBefore { .. }) if is_rescanned => {}
            Verdict::Refuse(notice) => self.notices.push(notice),
            Verdict::Fire(event) => self.events.push(event),
            Verdict::Wait { .. } if cursor.waiting.len() >= WAITING_MAX => return false,
            Verdict::Wait { sender, key_name } => {
                if since.is_none() {
                    self.notices.push(MailNotice::MailWaitsForDns { sender: sender.clone() });
                }
                let waiting = Waiting { uid, since: since.unwrap_or(now), sender, key_name };
                cursor.waiting.insert(place.unwrap_or(cursor.waiting.len()), waiting);
            }
        }
        cursor.next_uid = cursor.next_uid.max(uid.saturating_add(1));
        true
    }

    /// Gives up a waiting message for which DNS has failed again, if it has waited long enough.
    pub(crate) fn record_dns_failure(&mut self, uid: u32, now: Timestamp) {
        let is_overdue =
            |it: &mut Waiting| it.uid == uid && now - it.since >= TimeDelta::days(WAITING_DAYS_MAX);
        for Waiting { sender, .. } in self.cursor.waiting.extract_if(.., is_overdue) {
            self.notices.push(MailNotice::MailDnsGivenUp { sender, days: WAITING_DAYS_MAX });
        }
    }

    /// Notes that the folder has been read to its end.
    pub(crate) fn record_end(&mut self, now: Timestamp) {
        let cursor = &mut self.cursor;
        cursor.next_uid = cursor.next_uid.max(cursor.rescan_below.take().unwrap_or(0));
        if cursor.waiting.is_empty() {
            cursor.caught_up = now.date_naive();
        }
    }

    /// A look that got somewhere is kept even if it then failed: the next one meets the failure.
    pub(crate) fn finish(
        mut self,
        before: &Cursor,
        failure: Option<MailError>,
    ) -> Result<Self, MailError> {
        if self.cursor != *before {
            self.has_more |= failure.is_some();
            return Ok(self);
        }
        let waiting = self.cursor.waiting.first();
        let dns_failure = waiting.map(|it| MailError::MailDnsFailed { sender: it.sender.clone() });
        failure.or(dns_failure).map_or(Ok(self), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NUMBERING: Numbering = Numbering { uid_validity: 7, next_uid: 10 };

    fn now() -> Timestamp {
        "2027-01-04T08:00:00Z".parse().unwrap()
    }

    fn cursor(recent: Vec<(Timestamp, String)>, now: Timestamp) -> Cursor {
        Cursor::new(Digest::of(&"inbox"), NUMBERING, recent, now)
    }

    #[test]
    fn a_folder_that_counts_back_is_read_again() {
        let restored = Numbering { next_uid: 5, ..NUMBERING };
        let look = Look::resume(&cursor(vec![], now()), restored, now());
        assert_eq!(look.notices, [MailNotice::MailRenumbered]);
        assert_eq!(look.cursor.unread_from(restored), Some(1));
    }

    #[test]
    fn a_watch_that_began_under_a_clock_a_year_ahead_takes_todays_mail() {
        let cursor = cursor(vec![], now() + TimeDelta::days(365));
        let cursor =
            Look::resume(&cursor, Numbering { uid_validity: 8, next_uid: 3 }, now()).cursor;
        assert!(cursor.not_before < now());
        assert_eq!(cursor.rescan(), Some((3, "2027-01-02".parse().unwrap())));
    }

    #[test]
    fn recent_mail_beyond_what_is_remembered_counts_as_old() {
        let arrived = now() - TimeDelta::minutes(5);
        let cursor = cursor((0..REMEMBERED_MAX).map(|n| (arrived, n.to_string())).collect(), now());
        assert_eq!((cursor.not_before, cursor.there_before.len()), (arrived, REMEMBERED_MAX));
    }

    #[test]
    fn the_cursor_never_passes_a_message_that_has_no_room_to_wait() {
        let mut look = Look::at(cursor(vec![], now()));
        let wait = || Verdict::Wait { sender: "a@example.com".into(), key_name: "key".into() };
        let refused = (10..).find(|uid| !look.record(*uid, wait(), now())).unwrap();
        assert_eq!((refused, look.cursor.next_uid), (110, 110));
        assert!(look.record(10, wait(), now()), "one that waits already keeps its place");
        look.record_dns_failure(10, now() + TimeDelta::days(WAITING_DAYS_MAX));
        assert!(look.record(refused, wait(), now()));
    }
}
