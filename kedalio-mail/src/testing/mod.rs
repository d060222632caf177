//! Fixtures for tests of the mail trigger: a real Dovecot, and a scripted DNS server with the keys
//! of the messages that it signs. Both listen on loopback, block, and panic when they fail.
//!
//! ```no_run
//! use kedalio_mail::testing::{Dovecot, message};
//!
//! let dovecot = Dovecot::start();
//! let alert = message("alerts@example.com", "Disk full", "Only 2% is left.");
//! dovecot.deliver(&dovecot.dns().sign("example.com", &alert));
//! ```

mod dns;
mod dovecot;

use std::sync::atomic::{AtomicU64, Ordering};

pub use self::dns::{Dns, Signing};
pub use self::dovecot::Dovecot;

/// An unsigned message in plain text, with a `Message-ID` that no other in this process has.
pub fn message(from: &str, subject: &str, body: &str) -> Vec<u8> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    let text = format!(
        "From: {from}\nTo: {}\nSubject: {subject}\nMessage-ID: <{number}@example.com>\n\
         Content-Type: text/plain; charset=utf-8\n\n{body}\n",
        Dovecot::USER
    );
    text.replace('\n', "\r\n").into_bytes()
}
