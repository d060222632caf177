//! Reads a mailbox over IMAP, and applies the rules to what is new.

mod dkim;
mod imap;
mod oauth;
mod tls;

use std::time::Duration;

use kedalio_core::assignment::MailFilter;
use kedalio_core::{Digest, Timestamp};
use tokio::time::Instant;

use self::dkim::{Proof, Verifier};
use self::imap::{Connection, Summary};
#[cfg(feature = "testing")]
pub(crate) use self::{imap::quote_folder, tls::trust_in_this_process};
use crate::cursor::{Numbering, Verdict, place};
use crate::filter::Filter;
use crate::limits::REMEMBERED_MAX;
use crate::message::Message;
use crate::{Cursor, Look, MailError, MailNotice, Mailbox};

/// After this long a look starts on no further message.
const LOOK_TIME: Duration = Duration::from_secs(20);
/// The messages whose headers are fetched together.
const BATCH: usize = 50;

/// Logs in, to check a mailbox and its secret.
pub async fn check(mailbox: &Mailbox, secret: &str) -> Result<(), MailError> {
    Connection::open(mailbox, secret).await?.close().await;
    Ok(())
}

/// Reads what has come after `cursor`. With no cursor it fires nothing, and gives the position now.
pub async fn look(
    mailbox: &Mailbox,
    secret: &str,
    filter: &MailFilter,
    cursor: Option<&Cursor>,
    now: Timestamp,
) -> Result<Look, MailError> {
    let filter = Filter::new(filter)?;
    let place = place(mailbox, &filter.folder)?;
    let mut connection = Connection::open(mailbox, secret).await?;
    let numbering = connection.examine(&filter.folder).await?;
    let Some(cursor) = cursor.filter(|cursor| cursor.is_at(&place)) else {
        let cursor = begin(&mut connection, place, numbering, now).await?;
        connection.close().await;
        return Ok(Look::at(cursor));
    };

    let look = Look::resume(cursor, numbering, now);
    let (verifier, deadline) = (Verifier::new(mailbox.dns), Instant::now() + LOOK_TIME);
    let mut reader = Reader { connection, verifier, filter, look, now, deadline };
    let failure = reader.read(numbering).await.err();
    if failure.is_none() {
        reader.connection.close().await;
    }
    reader.look.finish(cursor, failure)
}

async fn begin(
    connection: &mut Connection,
    place: Digest,
    numbering: Numbering,
    now: Timestamp,
) -> Result<Cursor, MailError> {
    let mut uids = connection.uids_since(Cursor::recent_day(now)).await?;
    uids.retain(|uid| *uid < numbering.next_uid);
    let mut recent = Vec::new();
    for batch in uids[uids.len().saturating_sub(REMEMBERED_MAX)..].chunks(BATCH) {
        for summary in connection.summaries(batch).await?.into_values() {
            let fingerprint = Message::parse(&summary.headers).map(|it| it.fingerprint());
            recent.push((summary.arrived, fingerprint.unwrap_or_default()));
        }
    }
    Ok(Cursor::new(place, numbering, recent, now))
}

struct Reader {
    connection: Connection,
    verifier: Verifier,
    filter: Filter,
    look: Look,
    now: Timestamp,
    deadline: Instant,
}

impl Reader {
    async fn read(&mut self, numbering: Numbering) -> Result<(), MailError> {
        let mut uids = self.waiting_with_keys().await?;
        if let Some(first) = self.look.cursor.unread_from(numbering) {
            uids.extend(self.connection.uids_from(first, self.look.cursor.rescan()).await?);
        }
        for batch in uids.chunks(BATCH) {
            let mut summaries = self.connection.summaries(batch).await?;
            for &uid in batch {
                let verdict = match summaries.remove(&uid) {
                    Some(summary) => self.judge(uid, &summary).await?,
                    // It has been deleted.
                    None => Verdict::Ignore,
                };
                if !self.look.record(uid, verdict, self.now) {
                    return Ok(());
                }
                let must_stop = self.look.is_full() || Instant::now() >= self.deadline;
                if must_stop && uids.last() != Some(&uid) {
                    self.look.has_more = true;
                    return Ok(());
                }
            }
        }
        self.look.record_end(self.now);
        Ok(())
    }

    /// The waiting messages that DNS now answers for. The others are not downloaded again.
    async fn waiting_with_keys(&mut self) -> Result<Vec<u32>, MailError> {
        let awaited = self.look.cursor.awaited_keys();
        self.verifier.ask_for(awaited.values().cloned().collect()).await?;
        let mut uids = Vec::new();
        for (uid, key_name) in awaited {
            if self.verifier.has_failed(&key_name) {
                self.look.record_dns_failure(uid, self.now);
            } else {
                uids.push(uid);
            }
        }
        Ok(uids)
    }

    async fn judge(&mut self, uid: u32, summary: &Summary) -> Result<Verdict, MailError> {
        let (filter, cursor) = (&self.filter, &self.look.cursor);
        let screen = |raw, size| cursor.screen(filter, raw, summary.arrived, size);
        if let Err(verdict) = screen(&summary.headers, summary.size) {
            return Ok(verdict);
        }
        let Some(raw) = self.connection.message(uid).await? else { return Ok(Verdict::Ignore) };
        // The headers were cut short and the size was the server's word, so all is judged again.
        let (message, address) = match screen(&raw, raw.len().try_into().unwrap_or(u32::MAX)) {
            Ok(wanted) => wanted,
            Err(verdict) => return Ok(verdict),
        };
        let sender = address.to_string();
        Ok(match self.verifier.verify(&message, &address, summary.arrived).await? {
            Proof::Holds(signature) => cursor.admit(&message, &address, &signature),
            Proof::Fails(fault) => Verdict::Refuse(MailNotice::MailUnproven { sender, fault }),
            Proof::NeedsKey(key_name) => Verdict::Wait { sender, key_name },
        })
    }
}
