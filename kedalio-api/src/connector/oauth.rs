//! The rules of OAuth 2.1, by which the owner lets a chat in.
//!
//! Every client is public: it registers itself, and proves with PKCE that a code is its own.

use kedalio_core::DurationSpec;
use kedalio_core::validate::check_name;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Scope;
use crate::{PublicUrl, address};

/// The page where the owner consents to a client.
pub const AUTHORIZE_PATH: &str = "/oauth/authorize";

/// The path of the one resource that tokens are for.
pub const RESOURCE_PATH: &str = "/mcp";

/// How long a client that the owner has not let in stays registered.
pub const REGISTRATION_LASTS: DurationSpec = DurationSpec::minutes(60);
/// How many of those there can be.
pub const REGISTRATIONS_MAX: i64 = 100;
/// How long any other client stays registered after its last token.
pub const CLIENT_LASTS: DurationSpec = DurationSpec::days(365);
/// How long a code can be exchanged.
pub const CODE_LASTS: DurationSpec = DurationSpec::minutes(5);
/// How long an access token works.
pub const ACCESS_LASTS: DurationSpec = DurationSpec::minutes(60);
/// How long a refresh token works, and so how long a connection can lie unused.
pub const REFRESH_LASTS: DurationSpec = DurationSpec::days(30);

const CALLBACKS: [&str; 3] = [
    "https://claude.ai/api/mcp/auth_callback",
    "https://claude.com/api/mcp/auth_callback",
    "https://chatgpt.com/connector_platform_oauth_redirect",
];
/// ChatGPT's other form, which ends in an id.
const CALLBACK_WITH_ID: &str = "https://chatgpt.com/connector/oauth/";
const REDIRECTS_MAX: usize = 10;
const REDIRECT_BYTES_MAX: usize = 512;
/// The length of a SHA-256 in base64.
const CHALLENGE_LENGTH: usize = 43;

/// A refusal, in the form of RFC 6749.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{error_description}")]
pub struct OAuthError {
    /// Its standard code, such as `invalid_grant`.
    pub error: &'static str,
    /// The cause and the remedy.
    pub error_description: &'static str,
}

impl OAuthError {
    /// The client must register again.
    pub const UNKNOWN_CLIENT: Self = Self::new(
        "invalid_client",
        "this client is not registered; remove the connector from it, and add it again",
    );
    /// The client must ask for consent again.
    pub const DEAD_GRANT: Self = Self::new(
        "invalid_grant",
        "the code or token is unknown, used, expired or not this client's; connect again",
    );
    /// The owner said no.
    pub const DENIED: Self = Self::new("access_denied", "the owner did not let this client in");
    const OTHER_RESOURCE: Self = Self::new(
        "invalid_target",
        "tokens are only for /mcp at this server's public address; connect to that address",
    );

    /// One with this code and description.
    pub const fn new(error: &'static str, error_description: &'static str) -> Self {
        Self { error, error_description }
    }
}

/// A client's own account of itself. Whatever else it sends is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    /// Its name, which nobody has verified.
    pub client_name: Option<String>,
    /// Where it takes its codes.
    #[serde(default)]
    pub redirect_uris: Vec<String>,
}

impl Registration {
    /// Refuses a client that could be sent a code anywhere but at Claude, at ChatGPT or on the
    /// owner's own machine.
    pub fn check(&self) -> Result<(), OAuthError> {
        if !(1..=REDIRECTS_MAX).contains(&self.redirect_uris.len())
            || !self.redirect_uris.iter().all(|uri| allowed_redirect(uri).is_some())
        {
            return Err(OAuthError::new(
                "invalid_redirect_uri",
                "give 1 to 10 redirect addresses, each Claude's, ChatGPT's or http on loopback",
            ));
        }
        check_name("name", self.name()).map_err(|_| {
            OAuthError::new("invalid_client_metadata", "client_name is one line of 1 to 256 bytes")
        })
    }

    /// What the owner sees it as.
    pub fn name(&self) -> &str {
        self.client_name.as_deref().unwrap_or("MCP client")
    }

    /// Where the answer to a request for `asked` goes. On loopback the port may vary.
    pub fn redirect(&self, asked: Option<&str>) -> Result<Url, OAuthError> {
        let portless = |mut url: Url| url.set_port(None).map(|()| url);
        let registered = || self.redirect_uris.iter().filter_map(|uri| allowed_redirect(uri));
        let redirect = match asked {
            Some(asked) => allowed_redirect(asked)
                .filter(|asked| registered().any(|it| portless(it) == portless(asked.clone()))),
            None => registered().next().filter(|_| self.redirect_uris.len() == 1),
        };
        redirect.ok_or(OAuthError::new(
            "invalid_request",
            "the redirect address is not one that this client registered",
        ))
    }
}

fn allowed_redirect(uri: &str) -> Option<Url> {
    let url = Url::parse(uri).ok().filter(|_| uri.len() <= REDIRECT_BYTES_MAX)?;
    let is_id = |id: &str| id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    let is_bare = !address::has_login(&url) && url.fragment().is_none();
    let is_allowed = CALLBACKS.contains(&uri)
        || uri.strip_prefix(CALLBACK_WITH_ID).is_some_and(is_id)
        || (url.scheme() == "http" && address::is_loopback(&url) && is_bare);
    is_allowed.then_some(url)
}

/// The query with which a client sends the owner to consent.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are those of RFC 6749, 7636 and 8707")]
pub struct Authorization {
    pub client_id: String,
    pub redirect_uri: Option<String>,
    pub response_type: String,
    pub code_challenge: String,
    pub code_challenge_method: String,
    pub resource: Option<String>,
    pub scope: String,
    pub state: Option<String>,
}

impl Authorization {
    /// The most that the owner can grant it, unless it is malformed.
    pub fn check(&self, server: &PublicUrl) -> Result<Scope, OAuthError> {
        if self.response_type != "code" {
            return Err(OAuthError::new("unsupported_response_type", "response_type must be code"));
        }
        if self.code_challenge_method != "S256" || self.code_challenge.len() != CHALLENGE_LENGTH {
            return Err(OAuthError::new("invalid_request", "PKCE with S256 is required"));
        }
        check_resource(self.resource.as_deref(), server)?;
        let mut scopes = [Scope::Work, Scope::Propose].into_iter();
        let asked = scopes.find(|scope| self.scope.split(' ').any(|name| name == scope.name()));
        Ok(asked.unwrap_or(Scope::Work))
    }

    /// The address that gives the client its code, or a refusal.
    pub fn answer(
        &self,
        mut redirect: Url,
        server: &PublicUrl,
        code: Result<&str, OAuthError>,
    ) -> String {
        let answer = match code {
            Ok(code) => vec![("code", code)],
            Err(it) => vec![("error", it.error), ("error_description", it.error_description)],
        };
        redirect
            .query_pairs_mut()
            .extend_pairs(answer)
            .extend_pairs(self.state.as_deref().map(|state| ("state", state)))
            .append_pair("iss", &server.to_string());
        redirect.into()
    }
}

/// Refuses to make a token for anything but this server's connector.
pub fn check_resource(asked: Option<&str>, server: &PublicUrl) -> Result<(), OAuthError> {
    let is_own = |asked: &str| {
        let own = server.join(RESOURCE_PATH);
        Url::parse(asked).is_ok_and(|url| url.as_str().trim_end_matches('/') == own)
    };
    if asked.is_none_or(is_own) { Ok(()) } else { Err(OAuthError::OTHER_RESOURCE) }
}
