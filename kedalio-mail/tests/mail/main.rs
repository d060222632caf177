//! The mail trigger against a real Dovecot. DNS and the OAuth server are scripted.
#![cfg(test)]

mod connections;
mod messages;
mod positions;
mod settings;

use std::time::SystemTime;

use kedalio_core::Timestamp;
use kedalio_core::assignment::MailFilter;
use kedalio_core::validate::{Field, check_name};
use kedalio_mail::testing::{Dovecot, message};
use kedalio_mail::{Cursor, Look, MailError, Mailbox, look};

const SENDER: &str = "alerts@example.com";

fn now() -> Timestamp {
    SystemTime::now().into()
}

fn filter(from: &[&str]) -> MailFilter {
    let from = from.iter().map(|sender| (*sender).to_owned()).collect();
    MailFilter { mailbox: "work".into(), folder: None, from, subject: None }
}

/// A caller that saves its cursor as JSON after each look.
struct Watch {
    dovecot: Dovecot,
    mailbox: Mailbox,
    filter: MailFilter,
    cursor: Option<Cursor>,
}

impl Watch {
    fn new() -> Self {
        let dovecot = Dovecot::start();
        Self { mailbox: dovecot.mailbox(), dovecot, filter: filter(&[SENDER]), cursor: None }
    }

    async fn begun() -> Self {
        let mut watch = Self::new();
        watch.look().await;
        watch
    }

    fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.dovecot.dns().sign("example.com", message)
    }

    fn alert(&self, subject: &str) -> Vec<u8> {
        self.sign(&message(SENDER, subject, "The disk is full."))
    }

    fn send(&self, subject: &str) {
        self.dovecot.deliver(&self.alert(subject));
    }

    async fn look_at(&mut self, now: Timestamp) -> Result<Look, MailError> {
        let cursor = self.cursor.as_ref();
        let look = look(&self.mailbox, Dovecot::PASSWORD, &self.filter, cursor, now).await?;
        for event in &look.events {
            check_name(Field::EventId, &event.id).unwrap();
        }
        self.cursor = serde_json::from_str(&serde_json::to_string(&look.cursor).unwrap()).unwrap();
        assert_eq!(self.cursor.as_ref(), Some(&look.cursor));
        Ok(look)
    }

    async fn look(&mut self) -> Look {
        self.look_at(now()).await.unwrap()
    }

    async fn receive(&mut self, message: &[u8]) -> Look {
        self.dovecot.deliver(message);
        self.look().await
    }
}

fn subjects(look: &Look) -> Vec<&str> {
    let lines = look.events.iter().map(|it| it.data.as_ref().unwrap().lines().nth(1).unwrap());
    lines.map(|line| line.strip_prefix("Subject: ").unwrap()).collect()
}

fn replace(message: &[u8], old: &str, new: &str) -> Vec<u8> {
    let text = str::from_utf8(message).unwrap();
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1).into_bytes()
}

fn under(headers: &str, message: &[u8]) -> Vec<u8> {
    [headers.as_bytes(), b"\r\n", message].concat()
}
