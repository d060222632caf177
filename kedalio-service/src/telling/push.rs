//! The Web Push channel: one browser, reached through its maker's push service.
//!
//! A message is encrypted for that browser (RFC 8291), and signed with this installation's key
//! (RFC 8292), so the push service can neither read nor forge it.

use std::net::SocketAddr;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64URL, Engine as _};
use kedalio_api::{ChannelView, PublicUrl, PushEndpoint, Secret, is_public_address};
use kedalio_core::Digest;
use kedalio_core::validate::check_name;
use p256::PublicKey;
use p256::ecdsa::SigningKey;
use p256::ecdsa::signature::Signer;
use reqwest::{Client, StatusCode, Url};
use serde::{Deserialize, Serialize};
use serde_json::json;
use web_push_native::{Auth, WebPushBuilder};

use super::channels::{Channel, OutgoingMessage, Undelivered};
use crate::store::Setting;
use crate::vault::Sealed;
use crate::{Caller, Error, Result, Service, http};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Push services refuse a token that lasts over 24 hours.
const VAPID_LIFETIME: Duration = Duration::from_hours(12);

/// With its escapes and its title, this much of a body keeps a message below 4 KiB.
const BODY_CHARS_MAX: usize = 400;

/// Apple wants a contact, which a server on localhost does not have.
const NO_CONTACT: &str = "mailto:kedalio@example.com";

// Stored secrets are sealed with these texts, so their words must never change.
const KEY_PURPOSE: &str = "the key that signs push messages";
const SUBSCRIPTION_PURPOSE: &str = "a browser's push subscription";

const KEY_NAME: &str = "server";

/// A browser's `PushSubscription`.
#[derive(Clone, Debug)]
pub struct NewPush {
    /// What the owner calls the device. If empty, it is called after its push service.
    pub device: String,
    /// Where its messages are posted.
    pub endpoint: String,
    /// Its public key, in base64url.
    pub p256dh: String,
    /// Its authentication secret, in base64url.
    pub auth: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Push {
    pub(super) device: String,
    subscription: Sealed,
}

#[derive(Serialize, Deserialize)]
struct Subscription {
    endpoint: Url,
    p256dh: String,
    auth: String,
}

#[derive(Serialize, Deserialize)]
struct SealedKey(Sealed);

impl Setting for SealedKey {
    const KIND: &str = "push_key";
}

impl Service {
    /// The public key, in base64url, that a browser subscribes with.
    pub async fn push_key(&self, caller: &Caller) -> Result<String> {
        caller.owner()?;
        let key = match self.signing_key().await {
            // There is none yet, or the vault has lost it and no browser relies on it any more.
            Err(Error::Vault(_)) if self.push_channels().await?.is_empty() => {
                self.replace_signing_key().await?
            }
            key => key?,
        };
        Ok(public_key(&key))
    }

    /// Sends notifications to a browser from now on. Subscribing it again only renames it.
    pub async fn subscribe_push(&self, caller: &Caller, new: NewPush) -> Result<ChannelView> {
        caller.session()?;
        let NewPush { device, endpoint, p256dh, auth } = new;
        let endpoint = PushEndpoint::new(&endpoint, &self.public_url().await?)?.url;
        let service = endpoint.host_str().unwrap_or_default();
        let device = if device.is_empty() { service.to_owned() } else { device };
        check_name("device's name", &device)?;
        let id = format!("push-{}", &Digest::of(&endpoint).as_str()[..12]);
        let subscription = Subscription { endpoint, p256dh, auth };
        subscription.builder()?;
        let secret = Secret::try_from(json!(subscription).to_string())?;
        let subscription = self.0.vault.seal(SUBSCRIPTION_PURPOSE, &secret)?;
        self.store().save_channel(&id, &Channel::Push(Push { device, subscription })).await?;
        self.channel(caller, &id).await
    }

    /// The names of the channels that are browsers.
    pub(crate) async fn push_channels(&self) -> Result<Vec<String>> {
        let channels = self.store().channels().await?.into_iter();
        Ok(channels.filter(|it| matches!(it.channel, Channel::Push(_))).map(|it| it.id).collect())
    }

    pub(super) async fn send_push(
        &self,
        push: &Push,
        notification: &OutgoingMessage,
    ) -> std::result::Result<(), Undelivered> {
        let secret = self.0.vault.open(SUBSCRIPTION_PURPOSE, &push.subscription)?;
        let subscription: Subscription =
            serde_json::from_str(secret.expose()).map_err(Error::damaged)?;
        let (server, key) = (self.public_url().await?, self.signing_key().await?);
        let contact = if server.is_https() { server.to_string() } else { NO_CONTACT.to_owned() };
        let message = subscription.builder()?.build(payload(notification));
        let (message, body) = message.map_err(Error::damaged)?.into_parts();

        let endpoint = subscription.endpoint;
        let authorization = vapid(&key, &endpoint, &contact);
        let service = format!("the push service {}", endpoint.host_str().unwrap_or_default());
        // Phones hold back all but urgent messages while they sleep.
        let urgency = if notification.is_urgent { "high" } else { "normal" };
        let request = client_for(&endpoint, &server).await?.post(endpoint).headers(message.headers);
        let response = request
            .header("Authorization", authorization)
            .header("Urgency", urgency)
            .body(body)
            .send()
            .await;
        let status = response.map(|it| it.status()).map_err(|error| {
            let cause = http::cause(&error.without_url());
            Undelivered::Later(format!("{service} is not answering ({cause})"))
        })?;
        let answered = format!("{service} answered {status}");
        match status {
            _ if status.is_success() => Ok(()),
            StatusCode::NOT_FOUND | StatusCode::GONE => Err(Undelivered::Gone(format!(
                "{} is no longer subscribed; turn notifications on there again",
                push.device
            ))),
            StatusCode::TOO_MANY_REQUESTS => Err(Undelivered::Later(answered)),
            _ if status.is_server_error() => Err(Undelivered::Later(answered)),
            _ => Err(Undelivered::Rejected(format!("{answered}; turn notifications on again"))),
        }
    }

    async fn signing_key(&self) -> Result<SigningKey> {
        let missing = || Error::Vault(format!("{KEY_PURPOSE} is missing"));
        self.open_signing_key(&self.store().setting(KEY_NAME).await?.ok_or_else(missing)?)
    }

    /// Of two servers that do this at once, the second keeps the first's key.
    async fn replace_signing_key(&self) -> Result<SigningKey> {
        let saved = self.store().change_setting(KEY_NAME, |old: Option<SealedKey>| {
            if let Some(sound) = old.filter(|old| self.open_signing_key(old).is_ok()) {
                return Ok(sound);
            }
            let secret = Secret::try_from(hex::encode(
                SigningKey::random(&mut p256::elliptic_curve::rand_core::OsRng).to_bytes(),
            ))?;
            Ok(SealedKey(self.0.vault.seal(KEY_PURPOSE, &secret)?))
        });
        self.open_signing_key(&saved.await?)
    }

    fn open_signing_key(&self, SealedKey(sealed): &SealedKey) -> Result<SigningKey> {
        let secret = self.0.vault.open(KEY_PURPOSE, sealed)?;
        let bytes = hex::decode(secret.expose()).map_err(Error::damaged)?;
        SigningKey::from_slice(&bytes).map_err(Error::damaged)
    }
}

impl Subscription {
    fn builder(&self) -> Result<WebPushBuilder> {
        let bytes = |text: &str| BASE64URL.decode(text.trim_end_matches('=')).ok();
        let key = bytes(&self.p256dh).and_then(|it| PublicKey::from_sec1_bytes(&it).ok());
        let auth = bytes(&self.auth).and_then(|it| <[u8; 16]>::try_from(it).ok());
        match (self.endpoint.as_str().parse(), key, auth) {
            (Ok(endpoint), Some(key), Some(auth)) => {
                Ok(WebPushBuilder::new(endpoint, key, Auth::from(auth)))
            }
            _ => Err(Error::invalid("the browser's subscription has no valid keys; try again")),
        }
    }
}

fn public_key(key: &SigningKey) -> String {
    BASE64URL.encode(key.verifying_key().to_encoded_point(false))
}

/// The `Authorization` header of RFC 8292: an ES256 JWT, and the key that signed it.
fn vapid(key: &SigningKey, endpoint: &Url, contact: &str) -> String {
    let audience = endpoint.origin().ascii_serialization();
    let expiry = (crate::now() + VAPID_LIFETIME).timestamp();
    let parts = [
        json!({"typ": "JWT", "alg": "ES256"}),
        json!({"aud": audience, "exp": expiry, "sub": contact}),
    ];
    let signed = parts.map(|part| BASE64URL.encode(part.to_string())).join(".");
    let signature: p256::ecdsa::Signature = key.sign(signed.as_bytes());
    format!("vapid t={signed}.{}, k={}", BASE64URL.encode(signature.to_bytes()), public_key(key))
}

fn payload(OutgoingMessage { title, body, link, is_urgent }: &OutgoingMessage) -> String {
    let body: String = body.chars().take(BODY_CHARS_MAX).collect();
    json!({"title": title, "body": body, "link": link, "is_urgent": is_urgent}).to_string()
}

/// A client that connects only to addresses which were checked just now: the public address may
/// have changed since the browser subscribed, and so may what its endpoint's name stands for.
async fn client_for(
    endpoint: &Url,
    server: &PublicUrl,
) -> std::result::Result<Client, Undelivered> {
    let is_loopback =
        PushEndpoint::new(endpoint.as_str(), server).map_err(Error::from)?.is_loopback;
    let mut client = http::client(is_loopback).timeout(TIMEOUT);
    if let Some(name) = endpoint.domain().filter(|_| !is_loopback) {
        let found = tokio::time::timeout(TIMEOUT, tokio::net::lookup_host((name, 0))).await;
        let found = found.into_iter().flatten().flatten();
        let public: Vec<SocketAddr> = found.filter(|it| is_public_address(it.ip())).collect();
        if public.is_empty() {
            return Err(Undelivered::Later(format!("no public address is found for {name}")));
        }
        client = client.resolve_to_addrs(name, &public);
    }
    client.build().map_err(|error| Undelivered::Later(http::cause(&error)))
}
