//! Whether a message is one to fire on, and the event that it makes.

use kedalio_core::assignment::TriggerEvent;
use kedalio_core::limits::OUTSIDE_DATA_BYTES_MAX;
use kedalio_core::{Digest, Timestamp};
use mail_parser::{Header, MessageParser, MimeHeaders};

use crate::address::Address;
use crate::filter::Filter;
use crate::limits::{MESSAGE_BYTES_MAX, MESSAGE_MEGABYTES_MAX};
use crate::signature::Signature;
use crate::{MailNotice, ProofFault};

/// A signature covers only the last of a repeated header, so another could be added above it.
const SINGLE_HEADERS: [&str; 6] =
    ["From", "Subject", "Date", "Message-ID", "Content-Type", "Content-Transfer-Encoding"];
/// With the body, these tell one message from another.
const IDENTITY_HEADERS: [&str; 4] = ["From", "Subject", "Date", "Message-ID"];

/// A message, or only its headers.
pub(crate) struct Message<'a> {
    pub(crate) raw: &'a [u8],
    pub(crate) parsed: mail_parser::Message<'a>,
}

impl<'a> Message<'a> {
    pub(crate) fn parse(raw: &'a [u8]) -> Option<Self> {
        let parsed = MessageParser::new().parse(raw).filter(|parsed| !parsed.parts.is_empty())?;
        Some(Self { raw, parsed })
    }

    /// The sender that the message names, if the filter wants it. This needs only the headers.
    pub(crate) fn wanted_sender(&self, filter: &Filter) -> Option<Address> {
        let mut subjects = self.headers("Subject").filter_map(|header| header.value.as_text());
        let matches = filter.matches_subject("") || subjects.any(|it| filter.matches_subject(it));
        let mut senders = self.senders().filter_map(|text| Address::parse(text?));
        senders.find(|address| filter.lists(address)).filter(|_| matches)
    }

    /// Why a wanted message of `size` bytes cannot fire, whoever signed it.
    pub(crate) fn objection(&self, sender: &Address, size: u32) -> Option<MailNotice> {
        let sender = sender.to_string();
        if self.is_ambiguous() {
            Some(MailNotice::MailUnproven { sender, fault: ProofFault::MailAmbiguous })
        } else if self.is_automatic_reply() || sender.starts_with("mailer-daemon@") {
            Some(MailNotice::MailAutomatic { sender })
        } else if size > MESSAGE_BYTES_MAX {
            let megabytes = size.div_ceil(1_000_000);
            Some(MailNotice::MailTooLarge { sender, megabytes, max: MESSAGE_MEGABYTES_MAX })
        } else if !self.has("DKIM-Signature") {
            Some(MailNotice::MailUnproven { sender, fault: ProofFault::MailUnsigned })
        } else {
            None
        }
    }

    /// Recognises the message by its headers, under any UID.
    pub(crate) fn fingerprint(&self) -> String {
        let names = IDENTITY_HEADERS.iter().chain(&["DKIM-Signature"]);
        let values = names.flat_map(|name| self.values(name));
        digest(values).as_str()[..16].to_owned()
    }

    /// When the signer vouches that it was sent.
    pub(crate) fn sent(&self, signature: &Signature) -> Option<Timestamp> {
        let date = self.parsed.date().filter(|_| signature.covers("Date"));
        signature.made.or_else(|| Timestamp::from_timestamp(date?.to_timestamp(), 0))
    }

    /// The event of a whole message that `signature` has proved. It holds only what is signed.
    pub(crate) fn event(&self, sender: &Address, signature: &Signature) -> TriggerEvent {
        let subject = self.parsed.subject().unwrap_or_default().replace(char::is_control, " ");
        let mut data = format!("From: {sender}\nSubject: {subject}\n");
        if let Some(date) = self.parsed.date().filter(|_| signature.covers("Date")) {
            data += &format!("Date: {}\n", date.to_rfc3339());
        }
        if self.parsed.attachment_count() > 0 {
            data += &format!("Attachments, left out: {}\n", self.parsed.attachment_count());
        }
        for text in (0..self.parsed.text_body_count()).filter_map(|at| self.parsed.body_text(at)) {
            data += &format!("\n{}\n", text.replace("\r\n", "\n").trim_end());
        }
        if data.len() > OUTSIDE_DATA_BYTES_MAX {
            // Cut now, with room for the note, or a look could hold fifty whole messages.
            let (kept, cut) = data.split_at(data.floor_char_boundary(OUTSIDE_DATA_BYTES_MAX - 64));
            data = format!("{kept}\n[{} more bytes were left out]", cut.len());
        }
        TriggerEvent {
            id: format!("mail:{}", self.identity(signature).as_str()),
            about: format!("a message came from {sender}"),
            data: Some(data),
        }
    }

    /// Leaves out the signature itself, since a copy may keep just one of several.
    fn identity(&self, signature: &Signature) -> Digest {
        let signed = |name| self.values(name).next().filter(|_| signature.covers(name));
        // Without these, only the time of signing tells two alerts with the same text apart.
        let is_dated = signed("Date").or(signed("Message-ID")).is_some();
        let made = signature.made.filter(|_| !is_dated).map_or(0, |made| made.timestamp());
        let made = made.to_string();
        let body = self.raw.get(self.parsed.root_part().raw_body_offset() as usize..);
        let parts = IDENTITY_HEADERS.map(signed).into_iter().chain([Some(made.as_bytes()), body]);
        digest(parts.map(Option::unwrap_or_default))
    }

    fn is_ambiguous(&self) -> bool {
        // With a space before its colon, a header would be read but not verified.
        let is_misspelled = |header: &Header<'_>| {
            let name = self.bytes(header.offset_field, header.offset_start);
            !name.eq_ignore_ascii_case(format!("{}:", header.name().trim()).as_bytes())
        };
        let is_odd = |name| self.headers(name).count() > 1 || self.headers(name).any(is_misspelled);
        // An address that appears only after decoding is not the one that the signer checked.
        let from = String::from_utf8_lossy(self.values("From").next().unwrap_or_default());
        let senders = Vec::from_iter(self.senders());
        SINGLE_HEADERS.into_iter().any(is_odd)
            || !matches!(senders[..], [Some(sender)] if from.contains(sender))
    }

    /// Alerting systems send `Auto-Submitted: auto-generated`, which by RFC 3834 is no reply.
    /// Exchange sends it on absence notes too, and those have a header of their own.
    fn is_automatic_reply(&self) -> bool {
        let is_report = self.parsed.is_content_type("multipart", "report");
        let is_exchange_reply = self.has("X-MS-Exchange-Inbox-Rules-Loop")
            && self.starts("Auto-Submitted", "auto-generated");
        let marks = ["X-Autoreply", "X-Autorespond", "X-Failed-Recipients"];
        is_report
            || is_exchange_reply
            || self.starts("Auto-Submitted", "auto-replied")
            || self.starts("Precedence", "auto_reply")
            || self.starts("Return-Path", "<>")
            || marks.into_iter().any(|name| self.has(name))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.headers(name).next().is_some()
    }

    fn starts(&self, name: &str, start: &str) -> bool {
        let mut values = self.values(name).map(|value| value.trim_ascii().to_ascii_lowercase());
        values.any(|value| value.starts_with(start.as_bytes()))
    }

    fn senders(&self) -> impl Iterator<Item = Option<&str>> {
        let lists = self.headers("From").filter_map(|header| header.value.as_address());
        lists.flat_map(|list| list.iter()).map(|sender| sender.address())
    }

    fn headers(&self, name: &str) -> impl Iterator<Item = &Header<'a>> {
        let headers = self.parsed.headers().iter();
        headers.filter(move |header| header.name().trim().eq_ignore_ascii_case(name))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.headers(name).map(|header| self.bytes(header.offset_start, header.offset_end))
    }

    fn bytes(&self, start: u32, end: u32) -> &'a [u8] {
        self.raw.get(start as usize..end as usize).unwrap_or_default()
    }
}

/// Ignores white space, which can be changed without breaking a signature.
fn digest<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Digest {
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend(part.iter().filter(|byte| !byte.is_ascii_whitespace()));
        bytes.push(b'\n');
    }
    Digest::of_bytes(&bytes)
}
