//! A trigger's senders, subject and folder, checked and ready to match.

use kedalio_core::assignment::MailFilter;
use kedalio_core::validate::quoted;

use crate::MailError;
use crate::address::{Address, parse_domain};
use crate::limits::{SENDERS_MAX, TEXT_BYTES_MAX};

const INBOX: &str = "INBOX";

/// Checks that a filter has senders, and that they, its folder and its subject are well-formed.
pub fn check_filter(filter: &MailFilter) -> Result<(), MailError> {
    Filter::new(filter).map(drop)
}

pub(crate) struct Filter {
    pub(crate) folder: String,
    senders: Vec<Sender>,
    subject: String,
}

enum Sender {
    Address(Address),
    Domain(String),
}

impl Filter {
    pub(crate) fn new(filter: &MailFilter) -> Result<Self, MailError> {
        let is_invalid = |text: &Option<String>| !text.as_deref().is_none_or(is_short_line);
        if filter.from.is_empty() {
            return Err(MailError::MailSendersMissing);
        } else if filter.from.len() > SENDERS_MAX {
            return Err(MailError::MailSendersTooMany { max: SENDERS_MAX });
        } else if is_invalid(&filter.folder) {
            return Err(MailError::MailFolderInvalid { max: TEXT_BYTES_MAX });
        } else if is_invalid(&filter.subject) {
            return Err(MailError::MailSubjectInvalid { max: TEXT_BYTES_MAX });
        }
        let senders = filter.from.iter().map(|text| {
            let sender = match text.strip_prefix('@') {
                Some(domain) => parse_domain(domain).map(Sender::Domain),
                None => Address::parse(text).map(Sender::Address),
            };
            sender.ok_or_else(|| MailError::MailSenderInvalid { text: quoted(text) })
        });
        let folder = filter.folder.as_deref().filter(|name| !name.eq_ignore_ascii_case(INBOX));
        Ok(Self {
            folder: folder.unwrap_or(INBOX).to_owned(),
            senders: senders.collect::<Result<_, _>>()?,
            subject: fold(filter.subject.as_deref().unwrap_or_default()),
        })
    }

    pub(crate) fn lists(&self, address: &Address) -> bool {
        self.senders.iter().any(|sender| match sender {
            Sender::Address(listed) => listed == address,
            Sender::Domain(domain) => *domain == address.domain,
        })
    }

    pub(crate) fn matches_subject(&self, subject: &str) -> bool {
        fold(subject).contains(&self.subject)
    }
}

/// Mail programs wrap long subjects, so any run of spaces counts as one.
fn fold(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase()
}

pub(crate) fn is_short_line(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= TEXT_BYTES_MAX && !text.contains(char::is_control)
}
