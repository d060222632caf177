//! Checks DKIM signatures against their keys in DNS.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use kedalio_core::Timestamp;
use mail_auth::common::crypto::Algorithm;
use mail_auth::common::headers::Header;
use mail_auth::hickory_resolver::config::{NameServerConfig, ResolverConfig, ResolverOpts};
use mail_auth::hickory_resolver::system_conf::read_system_conf;
use mail_auth::{AuthenticatedMessage, DkimResult, DnsError, Error, MessageAuthenticator, dkim};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::address::Address;
use crate::limits::SIGNATURES_MAX;
use crate::message::Message;
use crate::signature::Signature;
use crate::{MailError, ProofFault};

const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
/// For one key, over all servers and attempts.
const KEY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) enum Proof {
    Holds(Signature),
    Fails(ProofFault),
    /// DNS failed for the key of this name, for now.
    NeedsKey(String),
}

/// Lives for one look, in which it asks for each key once.
pub(super) struct Verifier {
    server: Option<SocketAddr>,
    authenticator: Option<MessageAuthenticator>,
    failed_keys: BTreeSet<String>,
}

impl Verifier {
    pub(super) fn new(server: Option<SocketAddr>) -> Self {
        Self { server, authenticator: None, failed_keys: BTreeSet::new() }
    }

    pub(super) fn has_failed(&self, key_name: &str) -> bool {
        self.failed_keys.contains(key_name)
    }

    /// Asks for all these keys at once, and notes those for which DNS fails.
    pub(super) async fn ask_for(&mut self, key_names: BTreeSet<String>) -> Result<(), MailError> {
        let mut queries = JoinSet::new();
        for name in key_names {
            let authenticator = self.authenticator()?;
            queries.spawn(async move {
                let query = authenticator.txt_raw_lookup(format!("{name}."));
                let answer = timeout(KEY_TIMEOUT, query).await;
                matches!(answer, Err(_) | Ok(Err(Error::Dns(DnsError::Resolver(_)))))
                    .then_some(name)
            });
        }
        self.failed_keys.extend(queries.join_all().await.into_iter().flatten());
        Ok(())
    }

    /// Only signatures that would prove the sender are checked, so a stranger's causes no query.
    pub(super) async fn verify(
        &mut self,
        message: &Message<'_>,
        sender: &Address,
        arrived: Timestamp,
    ) -> Result<Proof, MailError> {
        let (mut signed, headers) = signatures(message);
        let mut fault = ProofFault::MailUnsigned;
        let mut usable = Vec::new();
        for header in headers {
            let signature = claims(&header.header);
            match signature.key_name(sender, message.has("Subject"), arrived) {
                Ok(key_name) => usable.push((header, signature, key_name)),
                // What is wrong with the sender's own signature says more.
                Err(ProofFault::MailNotAligned) if fault != ProofFault::MailUnsigned => {}
                Err(other) => fault = other,
            }
        }

        let mut needed_key = None;
        for (mut header, signature, key_name) in usable.into_iter().take(SIGNATURES_MAX) {
            if !self.has_failed(&key_name) {
                // Expiry is judged above, and reports and third parties would cost more queries.
                (header.header.x, header.header.r, header.header.atps) = (0, false, None);
                signed.dkim_headers = vec![header];
                let authenticator = self.authenticator()?;
                let outputs = timeout(KEY_TIMEOUT, authenticator.verify_dkim(&signed)).await;
                let output = outputs.ok().and_then(|mut outputs| outputs.pop());
                match output.as_ref().map(|output| output.result()) {
                    Some(DkimResult::Pass) => return Ok(Proof::Holds(signature)),
                    None | Some(DkimResult::TempError(_)) => {
                        self.failed_keys.insert(key_name.clone());
                    }
                    Some(DkimResult::PermError(_)) => fault = ProofFault::MailKeyMissing,
                    Some(_) => fault = ProofFault::MailSignatureWrong,
                }
            }
            if self.has_failed(&key_name) {
                needed_key.get_or_insert(key_name);
            }
        }
        Ok(needed_key.map_or(Proof::Fails(fault), Proof::NeedsKey))
    }

    fn authenticator(&mut self) -> Result<MessageAuthenticator, MailError> {
        if let Some(authenticator) = &self.authenticator {
            return Ok(authenticator.clone());
        }
        let (config, mut options) = match self.server {
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server.connections.iter_mut().for_each(|it| it.port = address.port());
                (ResolverConfig::from_name_servers(vec![server]), ResolverOpts::default())
            }
            None => read_system_conf().map_err(|_| MailError::MailDnsUnconfigured)?,
        };
        options.timeout = QUERY_TIMEOUT;
        let made = MessageAuthenticator::new(config, options);
        Ok(self.authenticator.insert(made.map_err(|_| MailError::MailDnsUnconfigured)?).clone())
    }
}

/// The message as the rules parsed it, so that what is verified is what is read, and its signatures.
fn signatures<'a>(
    message: &Message<'a>,
) -> (AuthenticatedMessage<'a>, Vec<Header<'a, dkim::Signature>>) {
    // The strict mode spares a hash of the body for each length that some signature names.
    let mut signed = AuthenticatedMessage::from_parsed(&message.parsed, message.raw, true);
    let mut headers = std::mem::take(&mut signed.dkim_headers);
    for Header { name, value, .. } in std::mem::take(&mut signed.errors) {
        let partial = dkim::Signature::parse(value).ok().filter(|signature| signature.l != 0);
        headers.extend(partial.map(|signature| Header::new(name, value, signature)));
    }
    (signed, headers)
}

fn claims(signature: &dkim::Signature) -> Signature {
    let time = |seconds: u64| {
        Timestamp::from_timestamp(seconds.try_into().ok().filter(|seconds| *seconds != 0)?, 0)
    };
    Signature {
        domain: signature.d.clone(),
        selector: signature.s.clone(),
        headers: signature.h.clone(),
        // The library hashes the whole body for `l=0` too.
        covers_whole_body: signature.l == 0,
        uses_sha1: signature.a == Algorithm::RsaSha1,
        made: time(signature.t),
        expires: time(signature.x),
    }
}
