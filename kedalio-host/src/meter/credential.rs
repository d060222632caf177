//! What a caller must show the meter, and what the meter then shows the provider.

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use kedalio_api::KeyHeader;
use kedalio_meter::Api;
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

use crate::error::{HostError, Result};

/// The headers in which a provider or a gateway takes an account. A caller's are never sent on.
const HEADERS: [&str; 5] =
    ["api-key", "authorization", "cookie", "proxy-authorization", "x-api-key"];

const BEARER: &[u8] = b"Bearer ";

/// The one account that a meter's calls go to.
#[derive(Debug)]
pub(super) struct Credential {
    /// Where its owner sets it, if it is not in the vault.
    pub(super) variable: &'static str,
    pub(super) is_subscription: bool,
    /// What the caller is given.
    pub(super) token: SecretString,
    to_provider: Option<(HeaderName, HeaderValue)>,
}

impl Credential {
    /// The caller gets a token of the meter's own, and never the key.
    pub(super) fn of_key(api: Api, key: &SecretString, header: Option<KeyHeader>) -> Result<Self> {
        let (usual, variable) = match api {
            Api::Messages => (KeyHeader::XApiKey, "ANTHROPIC_API_KEY"),
            Api::Responses => (KeyHeader::Bearer, "OPENAI_API_KEY"),
        };
        let token = format!("kedalio-{}", Uuid::new_v4().simple()).into();
        let to_provider = header_for(header.unwrap_or(usual), key, variable)?;
        Ok(Self { variable, is_subscription: false, token, to_provider })
    }

    /// Anthropic lets a gateway pass a subscription's token on, but not hold it for the engine.
    pub(super) fn of_subscription(token: &SecretString) -> Result<Self> {
        let variable = "CLAUDE_CODE_OAUTH_TOKEN";
        let to_provider = header_for(KeyHeader::Bearer, token, variable)?;
        Ok(Self { variable, is_subscription: true, token: token.clone(), to_provider })
    }

    /// Whether a request has the token, in either header that clients use. On a subscription it
    /// must have no other credential.
    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let token = self.token.expose_secret().as_bytes();
        let is_token = |value: &HeaderValue| match value.as_bytes().split_at_checked(BEARER.len()) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(BEARER) => rest == token,
            _ => value.as_bytes() == token,
        };
        let mut own = ["authorization", "x-api-key"].into_iter().flat_map(|name| headers.get(name));
        let mut shown = HEADERS.iter().flat_map(|name| headers.get_all(*name));
        own.any(is_token) && (!self.is_subscription || shown.all(is_token))
    }

    /// Makes this the only credential in `headers`.
    pub(super) fn apply(&self, headers: &mut HeaderMap) {
        for name in HEADERS {
            headers.remove(name);
        }
        headers.extend(self.to_provider.clone());
    }
}

fn header_for(
    header: KeyHeader,
    secret: &SecretString,
    variable: &str,
) -> Result<Option<(HeaderName, HeaderValue)>> {
    let (name, prefix) = match header {
        KeyHeader::Bearer => ("authorization", "Bearer "),
        KeyHeader::XApiKey => ("x-api-key", ""),
        KeyHeader::ApiKey => ("api-key", ""),
        KeyHeader::None => return Ok(None),
    };
    let value = HeaderValue::from_str(&format!("{prefix}{}", secret.expose_secret()));
    let mut value = value.map_err(|_| {
        HostError::Run(format!("{variable} holds more than a key. Set it to the key alone"))
    })?;
    value.set_sensitive(true);
    Ok(Some((HeaderName::from_static(name), value)))
}
