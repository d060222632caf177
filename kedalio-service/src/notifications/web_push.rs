//! The Web Push channel: one browser, reached through its maker's push service.
//!
//! A message is encrypted for that browser (RFC 8291), and signed with this installation's key
//! (RFC 8292), so the push service can neither read nor forge it.

use std::net::SocketAddr;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64URL, Engine as _};
use kedalio_api::{
    ChannelView, PublicUrl, Secret, WebPushEndpoint, http, is_public_address, web_push_contact,
};
use kedalio_core::validate::{Field, check_name};
use kedalio_core::{Digest, truncate};
use p256::PublicKey;
use p256::ecdsa::SigningKey;
use p256::ecdsa::signature::Signer;
use reqwest::{Client, Url};
use serde::{Deserialize, Serialize};
use serde_json::json;
use web_push_native::{Auth, WebPushBuilder};

use super::Notifications;
use super::channels::OutgoingMessage;
use crate::clock::now;
use crate::store::{Channel, SealedKey, WebPushChannel};
use crate::{Caller, ChannelError, Error, InvalidInput, Result, SecretPurpose, VaultError};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Web Push services refuse a token that lasts over 24 hours.
const VAPID_LIFETIME: Duration = Duration::from_hours(12);

/// With its escapes and its title, this much of a body keeps a message below 4 KiB.
const BODY_CHARS_MAX: usize = 400;

const KEY_NAME: &str = "server";

/// A browser's `PushSubscription`.
#[derive(Clone, Debug)]
pub struct NewWebPush {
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
struct Subscription {
    endpoint: Url,
    p256dh: String,
    auth: String,
}

impl Notifications {
    /// The public key, in base64url, that a browser subscribes with.
    pub async fn web_push_key(&self, caller: &Caller) -> Result<String> {
        caller.owner()?;
        let key = match self.signing_key().await {
            // There is none yet, or the vault has lost it and no browser relies on it any more.
            Err(Error::Vault(_)) if self.store.web_push_channels().await?.is_empty() => {
                self.replace_signing_key().await?
            }
            key => key?,
        };
        Ok(public_key(&key))
    }

    /// Sends notifications to a browser from now on. Subscribing it again only renames it.
    pub async fn subscribe_web_push(
        &self,
        caller: &Caller,
        new: NewWebPush,
    ) -> Result<ChannelView> {
        caller.session()?;
        let NewWebPush { device, endpoint, p256dh, auth } = new;
        let endpoint = WebPushEndpoint::new(&endpoint, &self.settings.public_url().await?)?.url;
        let service = endpoint.host_str().unwrap_or_default();
        let device = if device.is_empty() { service.to_owned() } else { device };
        check_name(Field::DeviceName, &device)?;
        let id = format!("push-{}", &Digest::of(&endpoint).as_str()[..12]);
        let subscription = Subscription { endpoint, p256dh, auth };
        subscription.builder()?;
        let secret = Secret::try_from(json!(subscription).to_string())?;
        let subscription = self.vault.seal(&SecretPurpose::WebPushSubscription, secret.expose())?;
        let channel = Channel::WebPush(WebPushChannel { device, subscription });
        self.store.save_channel(&id, &channel).await?;
        self.channel(caller, &id).await
    }

    pub(super) async fn send_web_push(
        &self,
        push: &WebPushChannel,
        notification: &OutgoingMessage,
    ) -> Result<()> {
        let secret: Secret =
            self.vault.open(&SecretPurpose::WebPushSubscription, &push.subscription)?;
        let subscription: Subscription =
            serde_json::from_str(secret.expose()).map_err(Error::damaged)?;
        let (server, key) = (self.settings.public_url().await?, self.signing_key().await?);
        let message = subscription.builder()?.build(payload(notification));
        let (message, body) = message.map_err(Error::damaged)?.into_parts();

        let endpoint = subscription.endpoint;
        let authorization = vapid(&key, &endpoint, &web_push_contact(&server));
        let host = endpoint.host_str().unwrap_or_default().to_owned();
        // Phones hold back all but urgent messages while they sleep.
        let urgency = if notification.is_urgent { "high" } else { "normal" };
        let request = client_for(&endpoint, &server).await?.post(endpoint).headers(message.headers);
        let request = request.header("Authorization", authorization).header("Urgency", urgency);
        let response = request.body(body).send().await;
        let status = response.map(|response| response.status()).map_err(|error| {
            let cause = http::root_cause(&error.without_url());
            ChannelError::WebPushNotAnswering { host: host.clone(), cause }
        })?;
        let (code, status) = (status.as_u16(), status.to_string());
        Err(Error::Channel(match code {
            200..300 => return Ok(()),
            404 | 410 => ChannelError::DeviceUnsubscribed { device: push.device.clone() },
            429 | 500..600 => ChannelError::WebPushBusy { host, status },
            _ => ChannelError::WebPushRejected { host, status },
        }))
    }

    async fn signing_key(&self) -> Result<SigningKey> {
        let missing = || VaultError::SecretMissing { purpose: SecretPurpose::WebPushKey };
        self.open_signing_key(&self.store.setting(KEY_NAME).await?.ok_or_else(missing)?)
    }

    /// Of two servers that do this at once, the second keeps the first's key.
    async fn replace_signing_key(&self) -> Result<SigningKey> {
        let saved = self.store.change_setting(KEY_NAME, |old: Option<SealedKey>| {
            if let Some(sound) = old.filter(|old| self.open_signing_key(old).is_ok()) {
                return Ok(sound);
            }
            let key = SigningKey::random(&mut p256::elliptic_curve::rand_core::OsRng);
            let secret = Secret::try_from(hex::encode(key.to_bytes()))?;
            Ok(SealedKey(self.vault.seal(&SecretPurpose::WebPushKey, secret.expose())?))
        });
        self.open_signing_key(&saved.await?)
    }

    fn open_signing_key(&self, SealedKey(sealed): &SealedKey) -> Result<SigningKey> {
        let secret: Secret = self.vault.open(&SecretPurpose::WebPushKey, sealed)?;
        let bytes = hex::decode(secret.expose()).map_err(Error::damaged)?;
        SigningKey::from_slice(&bytes).map_err(Error::damaged)
    }
}

impl Subscription {
    fn builder(&self) -> Result<WebPushBuilder> {
        let bytes = |text: &str| BASE64URL.decode(text.trim_end_matches('=')).ok();
        let key = bytes(&self.p256dh).and_then(|key| PublicKey::from_sec1_bytes(&key).ok());
        let auth = bytes(&self.auth).and_then(|auth| <[u8; 16]>::try_from(auth).ok());
        match (self.endpoint.as_str().parse(), key, auth) {
            (Ok(endpoint), Some(key), Some(auth)) => {
                Ok(WebPushBuilder::new(endpoint, key, Auth::from(auth)))
            }
            _ => Err(InvalidInput::BadSubscriptionKeys.into()),
        }
    }
}

fn public_key(key: &SigningKey) -> String {
    BASE64URL.encode(key.verifying_key().to_encoded_point(false))
}

/// The `Authorization` header of RFC 8292: an ES256 JWT, and the key that signed it.
fn vapid(key: &SigningKey, endpoint: &Url, contact: &str) -> String {
    let audience = endpoint.origin().ascii_serialization();
    let expiry = (now() + VAPID_LIFETIME).timestamp();
    let parts = [
        json!({"typ": "JWT", "alg": "ES256"}),
        json!({"aud": audience, "exp": expiry, "sub": contact}),
    ];
    let signed = parts.map(|part| BASE64URL.encode(part.to_string())).join(".");
    let signature: p256::ecdsa::Signature = key.sign(signed.as_bytes());
    format!("vapid t={signed}.{}, k={}", BASE64URL.encode(signature.to_bytes()), public_key(key))
}

fn payload(OutgoingMessage { title, body, link, is_urgent }: &OutgoingMessage) -> String {
    let body = truncate(body, BODY_CHARS_MAX);
    json!({"title": title, "body": body, "link": link, "is_urgent": is_urgent}).to_string()
}

/// A client that connects only to addresses which were checked just now: the public address may
/// have changed since the browser subscribed, and so may what its endpoint's name stands for.
async fn client_for(endpoint: &Url, server: &PublicUrl) -> Result<Client> {
    let is_loopback = WebPushEndpoint::new(endpoint.as_str(), server)?.is_loopback;
    let mut client = http::client_builder(is_loopback).timeout(TIMEOUT);
    if let Some(name) = endpoint.domain().filter(|_| !is_loopback) {
        let found = tokio::time::timeout(TIMEOUT, tokio::net::lookup_host((name, 0))).await;
        let found = found.into_iter().flatten().flatten();
        let public: Vec<SocketAddr> =
            found.filter(|address| is_public_address(address.ip())).collect();
        if public.is_empty() {
            return Err(ChannelError::NoPublicAddress { name: name.into() }.into());
        }
        client = client.resolve_to_addrs(name, &public);
    }
    let failed = |error| ChannelError::HttpClientFailed { cause: http::root_cause(&error) };
    Ok(client.build().map_err(failed)?)
}
