//! A DNS server that publishes one DKIM key under every domain, and signs with it.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use mail_auth::common::crypto::Ed25519Key;
use mail_auth::common::headers::HeaderWriter as _;
use mail_auth::dkim::DkimSigner;
use mail_auth::hickory_resolver::proto::op::{Message, ResponseCode};
use mail_auth::hickory_resolver::proto::rr::rdata::TXT;
use mail_auth::hickory_resolver::proto::rr::{RData, Record};
use parking_lot::Mutex;

const SELECTOR: &str = "test";

/// It stops when it is dropped.
#[derive(Debug)]
pub struct Dns {
    address: SocketAddr,
    private_key: Vec<u8>,
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The text of the key record for each selector.
    keys: Mutex<Vec<(String, String)>>,
    is_failing: AtomicBool,
}

/// How to sign. The default is a signature that proves its domain.
#[derive(Clone, Debug)]
pub struct Signing<'a> {
    /// Only the default one has its key in DNS.
    pub selector: &'a str,
    pub headers: &'a [&'a str],
    /// Adds `l=`, so that text could be appended.
    pub limits_body: bool,
}

impl Default for Signing<'_> {
    fn default() -> Self {
        let headers = &["From", "To", "Subject", "Date", "Message-ID", "Content-Type"];
        Self { selector: SELECTOR, headers, limits_body: false }
    }
}

impl Dns {
    pub fn start() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").expect("a free port");
        socket.set_read_timeout(Some(Duration::from_millis(200))).expect("a timeout");
        let dns = Self {
            address: socket.local_addr().expect("a bound socket"),
            private_key: Ed25519Key::generate_pkcs8().expect("a new key"),
            state: Arc::default(),
        };
        let public_key = BASE64_STANDARD.encode(dns.key().public_key());
        dns.publish(SELECTOR, &format!("v=DKIM1; k=ed25519; p={public_key}"));
        let state = Arc::downgrade(&dns.state);
        thread::spawn(move || {
            let mut query = [0; 4096];
            while let Some(state) = state.upgrade() {
                if let Ok((length, client)) = socket.recv_from(&mut query)
                    && let Some(answer) = state.answer(&query[..length])
                {
                    let _ = socket.send_to(&answer, client);
                }
            }
        });
        dns
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Publishes a key record for a selector of every domain.
    pub fn publish(&self, selector: &str, record: &str) {
        self.state.keys.lock().push((selector.to_owned(), record.to_owned()));
    }

    /// While it fails, every query gets SERVFAIL.
    pub fn set_failing(&self, is_failing: bool) {
        self.state.is_failing.store(is_failing, Ordering::SeqCst);
    }

    /// The message, with a signature of `domain` above it.
    pub fn sign(&self, domain: &str, message: &[u8]) -> Vec<u8> {
        self.sign_with(domain, &Signing::default(), message)
    }

    pub fn sign_with(&self, domain: &str, signing: &Signing<'_>, message: &[u8]) -> Vec<u8> {
        let signer = DkimSigner::from_key(self.key()).domain(domain).selector(signing.selector);
        let signer = signer.headers(signing.headers.iter().copied());
        let signature = signer.body_length(signing.limits_body).sign(message).expect("a message");
        [signature.to_header().as_bytes(), message].concat()
    }

    fn key(&self) -> Ed25519Key {
        Ed25519Key::from_pkcs8_der(&self.private_key).expect("the key that was generated")
    }
}

impl State {
    fn answer(&self, query: &[u8]) -> Option<Vec<u8>> {
        let mut message = Message::from_vec(query).ok()?.into_response();
        let name = message.queries.first()?.name().clone();
        let text = name.to_ascii().to_lowercase();
        let (selector, _) = text.split_once("._domainkey.").unwrap_or_default();
        if self.is_failing.load(Ordering::SeqCst) {
            message.metadata.response_code = ResponseCode::ServFail;
        } else if let Some((_, record)) = self.keys.lock().iter().find(|key| key.0 == selector) {
            let strings = TXT::try_new(record.as_bytes().chunks(255)).ok()?;
            message.add_answer(Record::from_rdata(name, 60, RData::TXT(strings)));
        } else {
            message.metadata.response_code = ResponseCode::NXDomain;
        }
        message.to_vec().ok()
    }
}
