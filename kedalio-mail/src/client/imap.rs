//! The few IMAP commands of a look. None of them changes the mailbox.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use async_imap::error::Error as ImapError;
use async_imap::imap_proto::{AttributeValue, MailboxDatum, Response, ResponseCode, Status};
use async_imap::{Authenticator, Client, Session};
use base64::Engine as _;
use base64::alphabet::IMAP_MUTF7;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use chrono::{DateTime, NaiveDate};
use kedalio_core::Timestamp;
use kedalio_core::validate::quoted;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::{oauth, tls};
use crate::cursor::Numbering;
use crate::limits::MESSAGE_BYTES_MAX;
use crate::{MailError, Mailbox};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const LOGOUT_TIMEOUT: Duration = Duration::from_secs(2);
const HEADER_BYTES_MAX: usize = 256 * 1024;
const DAY_FORMAT: &str = "%d-%b-%Y";
/// The codes with which a refusal says that it will pass: RFC 5530's, and Gmail's.
const TRANSIENT_CODES: [&str; 5] =
    ["[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]", "Too many simultaneous"];

type Stream = TlsStream<TcpStream>;

/// A session that has logged in.
pub(super) struct Connection(Session<Stream>);

/// What is known of a message before its body is downloaded.
pub(super) struct Summary {
    pub(super) arrived: Timestamp,
    pub(super) size: u32,
    pub(super) headers: Vec<u8>,
}

/// What the server has said of one message, perhaps in several responses.
#[derive(Default)]
struct Fetched {
    arrived: Option<Timestamp>,
    size: Option<u32>,
    bytes: Option<Vec<u8>>,
}

impl Connection {
    pub(super) async fn open(mailbox: &Mailbox, secret: &str) -> Result<Self, MailError> {
        mailbox.validate()?;
        let tls = tls::config().await;
        let secret = if mailbox.oauth { &oauth::access_token(secret, &tls).await? } else { secret };
        if secret.is_empty() || secret.contains(char::is_control) {
            return Err(MailError::MailSecretInvalid);
        }
        let client = within(ANSWER_TIMEOUT, connect(mailbox, tls)).await?;
        within(ANSWER_TIMEOUT, log_in(client, mailbox, secret)).await.map(Self)
    }

    pub(super) async fn close(mut self) {
        // The work is done, whatever the server answers.
        let _ = timeout(LOGOUT_TIMEOUT, self.0.logout()).await;
    }

    /// Opens a folder for reading only.
    pub(super) async fn examine(&mut self, folder: &str) -> Result<Numbering, MailError> {
        let (mut uid_validity, mut next_uid) = (None, None);
        let command = format!("EXAMINE {}", quote_folder(folder));
        let refusal = self.run(&command, ANSWER_TIMEOUT, |response| {
            let Response::Data { outcome, .. } = response else { return };
            match outcome.code {
                Some(ResponseCode::UidValidity(number)) => uid_validity = Some(number),
                Some(ResponseCode::UidNext(number)) => next_uid = Some(number),
                _ => {}
            }
        });
        if let Some(answer) = refusal.await? {
            let missing = MailError::MailFolderMissing { folder: quoted(folder) };
            return Err(transient_code(&answer).map_or(missing, |_| unavailable(&answer)));
        }
        let next_uid = match next_uid {
            Some(uid) => uid,
            None => self.search("UID *").await?.last().map_or(1, |uid| uid.saturating_add(1)),
        };
        Ok(Numbering { uid_validity: uid_validity.ok_or(MailError::MailNotImap)?, next_uid })
    }

    pub(super) async fn uids_since(&mut self, day: NaiveDate) -> Result<Vec<u32>, MailError> {
        self.search(&format!("SINCE {}", day.format(DAY_FORMAT))).await
    }

    /// The UIDs from `first` on, in order. Below the UID of `rescan`, only those since its day.
    pub(super) async fn uids_from(
        &mut self,
        first: u32,
        rescan: Option<(u32, NaiveDate)>,
    ) -> Result<Vec<u32>, MailError> {
        let mut query = format!("UID {first}:*");
        if let Some((below, day)) = rescan {
            query += &format!(" OR UID {below}:* SINCE {}", day.format(DAY_FORMAT));
        }
        let mut uids = self.search(&query).await?;
        // A range that ends in `*` always takes in the last message.
        uids.retain(|uid| *uid >= first);
        Ok(uids)
    }

    /// Leaves out the messages that no longer exist.
    pub(super) async fn summaries(
        &mut self,
        uids: &[u32],
    ) -> Result<BTreeMap<u32, Summary>, MailError> {
        let items = format!("INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER]<0.{HEADER_BYTES_MAX}>");
        let fetched = self.fetch(uids, &items, ANSWER_TIMEOUT).await?;
        let summaries = fetched.into_iter().map(|(uid, it)| {
            Some((uid, Summary { arrived: it.arrived?, size: it.size?, headers: it.bytes? }))
        });
        summaries.collect::<Option<_>>().ok_or_else(withheld)
    }

    /// The whole message, or one byte more than is allowed. None if it no longer exists.
    pub(super) async fn message(&mut self, uid: u32) -> Result<Option<Vec<u8>>, MailError> {
        let items = format!("BODY.PEEK[]<0.{}>", MESSAGE_BYTES_MAX + 1);
        let fetched = self.fetch(&[uid], &items, DOWNLOAD_TIMEOUT).await?.remove(&uid);
        fetched.map(|it| it.bytes.ok_or_else(withheld)).transpose()
    }

    async fn search(&mut self, query: &str) -> Result<Vec<u32>, MailError> {
        let (command, mut uids) = (format!("UID SEARCH {query}"), BTreeSet::<u32>::new());
        let refusal = self.run(&command, ANSWER_TIMEOUT, |response| {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                uids.extend(found);
            }
        });
        refusal.await?.map_or(Ok(Vec::from_iter(uids)), |answer| Err(unavailable(&answer)))
    }

    async fn fetch(
        &mut self,
        uids: &[u32],
        items: &str,
        limit: Duration,
    ) -> Result<BTreeMap<u32, Fetched>, MailError> {
        let set = Vec::from_iter(uids.iter().map(u32::to_string)).join(",");
        let command = format!("UID FETCH {set} (UID {items})");
        let mut messages = BTreeMap::<u32, Fetched>::new();
        let refusal = self.run(&command, limit, |response| {
            let Response::Fetch(_, attributes) = response else { return };
            // The server may also tell of other messages, such as one whose flags changed.
            let uid = attributes.iter().find_map(|attribute| match attribute {
                AttributeValue::Uid(uid) if uids.contains(uid) => Some(*uid),
                _ => None,
            });
            if let Some(uid) = uid {
                messages.entry(uid).or_default().add(attributes);
            }
        });
        refusal.await?.map_or(Ok(messages), |answer| Err(unavailable(&answer)))
    }

    /// Hands over a command's responses, and returns the server's reason if it refuses. The
    /// library's own `fetch` would let an answer that is refused or cut off pass for a whole one.
    async fn run(
        &mut self,
        command: &str,
        limit: Duration,
        mut take: impl FnMut(&Response<'_>) + Send,
    ) -> Result<Option<String>, MailError> {
        let exchange = async {
            let id = self.0.run_command(command).await.map_err(|_| MailError::MailDisconnected)?;
            loop {
                let response = self.0.read_response().await.map_err(|error| broken(&error))?;
                match response.ok_or(MailError::MailDisconnected)?.parsed() {
                    Response::Done { tag, status: Status::Ok, .. } if *tag == id => {
                        return Ok(None);
                    }
                    Response::Done { outcome, .. } => {
                        return Ok(Some(outcome.information.as_deref().unwrap_or("NO").to_owned()));
                    }
                    other => take(other),
                }
            }
        };
        within(limit, exchange).await
    }
}

impl Fetched {
    fn add(&mut self, attributes: &[AttributeValue<'_>]) {
        for attribute in attributes {
            match attribute {
                AttributeValue::Rfc822Size(size) => self.size = Some(*size),
                AttributeValue::BodySection { data, .. } => {
                    self.bytes = data.as_deref().map(Vec::from);
                }
                AttributeValue::InternalDate(text) => {
                    let time = DateTime::parse_from_str(text.trim(), "%d-%b-%Y %H:%M:%S %z");
                    self.arrived = time.ok().map(|time| time.to_utc());
                }
                _ => {}
            }
        }
    }
}

async fn connect(mailbox: &Mailbox, tls: ClientConfig) -> Result<Client<Stream>, MailError> {
    let (host, port) = mailbox.host_and_port()?;
    let server = mailbox.server.clone();
    let name = ServerName::try_from(host.clone()).map_err(|_| MailError::MailServerInvalid)?;
    let handshake = async {
        let socket = TcpStream::connect((host, port)).await?;
        socket.set_nodelay(true)?;
        TlsConnector::from(Arc::new(tls)).connect(name, socket).await
    };
    let stream = handshake.await.map_err(|error| {
        match error.get_ref().and_then(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(rustls::Error::InvalidCertificate(cause)) => {
                MailError::MailCertificateRefused { server, cause: cause.to_string() }
            }
            Some(rustls::Error::InvalidMessage(_)) => MailError::MailNotTls { server },
            _ => MailError::MailUnreachable { server, cause: error.to_string() },
        }
    })?;
    let mut client = Client::new(stream);
    let greeting = client.read_response().await.map_err(|error| broken(&error))?;
    match greeting.ok_or(MailError::MailDisconnected)?.parsed() {
        Response::Data { status: Status::Ok, .. } => Ok(client),
        Response::Data { status: Status::Bye, outcome } => {
            Err(unavailable(outcome.information.as_deref().unwrap_or("BYE")))
        }
        _ => Err(MailError::MailNotImap),
    }
}

async fn log_in(
    client: Client<Stream>,
    mailbox: &Mailbox,
    secret: &str,
) -> Result<Session<Stream>, MailError> {
    let user = &mailbox.user;
    let session = if mailbox.oauth {
        let answer = format!("user={user}\x01auth=Bearer {secret}\x01\x01");
        client.authenticate("XOAUTH2", OneAnswer(answer)).await
    } else if user.is_ascii() && secret.is_ascii() {
        client.login(user, secret).await
    } else {
        // The strings of LOGIN hold only ASCII.
        client.authenticate("PLAIN", OneAnswer(format!("\0{user}\0{secret}"))).await
    };
    // The server's own words are not passed on, since they could repeat the secret.
    session.map_err(|(error, _)| match error {
        ImapError::No(answer) | ImapError::Bad(answer) => match transient_code(&answer) {
            Some(code) => unavailable(code),
            None => MailError::MailLoginRefused { user: quoted(user) },
        },
        ImapError::Io(error) => broken(&error),
        ImapError::ConnectionLost => MailError::MailDisconnected,
        _ => MailError::MailNotImap,
    })
}

/// Answers the first challenge. A second one reports a failure, and takes an empty answer.
struct OneAnswer(String);

impl Authenticator for OneAnswer {
    type Response = String;

    fn process(&mut self, _challenge: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, MailError>>,
) -> Result<T, MailError> {
    timeout(limit, work).await.unwrap_or(Err(MailError::MailSilent { seconds: limit.as_secs() }))
}

/// The library reports what it cannot parse as `Other`, in a text that may quote mail.
fn broken(error: &io::Error) -> MailError {
    match error.kind() {
        ErrorKind::Other => MailError::MailNotImap,
        _ => MailError::MailDisconnected,
    }
}

fn transient_code(answer: &str) -> Option<&'static str> {
    TRANSIENT_CODES.into_iter().find(|code| answer.contains(code))
}

fn unavailable(answer: &str) -> MailError {
    MailError::MailUnavailable { answer: quoted(answer) }
}

/// A message that is being deleted may come without its parts. The next look no longer finds it.
fn withheld() -> MailError {
    unavailable("NIL")
}

/// A folder's name as a quoted string, in the modified UTF-7 of RFC 3501.
pub(crate) fn quote_folder(folder: &str) -> String {
    let base64 = GeneralPurpose::new(&IMAP_MUTF7, NO_PAD);
    let is_plain = |unit: &u16| (0x20..0x7f).contains(unit);
    let units = Vec::from_iter(folder.encode_utf16());
    let runs = units.chunk_by(|a, b| is_plain(a) == is_plain(b)).map(|run| {
        if run.iter().all(is_plain) {
            let text = String::from_utf16_lossy(run);
            return text.replace('&', "&-").replace('\\', "\\\\").replace('"', "\\\"");
        }
        let bytes = Vec::from_iter(run.iter().flat_map(|unit| unit.to_be_bytes()));
        format!("&{}-", base64.encode(bytes))
    });
    format!("\"{}\"", String::from_iter(runs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_quoted_in_modified_utf_7() {
        assert_eq!(quote_folder("Attività/台北"), r#""Attivit&AOA-/&U,BTFw-""#);
        assert_eq!(quote_folder("R&D \"a\\b\" 📬"), r#""R&-D \"a\\b\" &2D3c7A-""#);
    }
}
