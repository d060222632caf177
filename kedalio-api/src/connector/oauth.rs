//! The OAuth 2.1 rules by which the owner authorizes a chat: registration, redirects and consent.
//!
//! Every client is public: it registers itself, and proves with PKCE that a code is its own.

use kedalio_core::validate::{Field, check_name};
use kedalio_core::{DurationSpec, messages};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Scope;
use crate::{PublicUrl, address};

/// The page where the owner consents to a client.
pub const AUTHORIZE_PATH: &str = "/oauth/authorize";

/// The path of the one resource that tokens are for.
pub const RESOURCE_PATH: &str = "/mcp";

/// How long a client that the owner has not authorized stays registered.
pub const REGISTRATION_LIFETIME: DurationSpec = DurationSpec::minutes(60);
/// How many of those there can be.
pub const REGISTRATIONS_MAX: i64 = 100;
/// How long any other client stays registered after its last token.
pub const CLIENT_LIFETIME: DurationSpec = DurationSpec::days(365);
/// How long a code can be exchanged.
pub const CODE_LIFETIME: DurationSpec = DurationSpec::minutes(5);
/// How long an access token works.
pub const ACCESS_TOKEN_LIFETIME: DurationSpec = DurationSpec::minutes(60);
/// How long a refresh token works, and so how long a connection can stay unused.
pub const REFRESH_TOKEN_LIFETIME: DurationSpec = DurationSpec::days(30);
/// How long a refresh token still works after its first use. Clients refresh from several processes
/// at once, in bursts of over a minute.
pub const REFRESH_REPEAT_WINDOW: DurationSpec = DurationSpec::minutes(2);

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

messages! {
    /// Why an OAuth request is refused. The text is RFC 6749's `error_description`.
    pub enum OAuthError {
        ClientNotRegistered =>
            "this client is not registered; remove the connector from it, and add it again";
        GrantInvalid =>
            "the code or token is unknown, used, expired or not this client's; connect again";
        ConsentDenied => "the owner did not let this client in";
        ResourceNotServed =>
            "tokens are only for /mcp at this server's public address; connect to that address";
        RedirectsNotAllowed =>
            "give 1 to 10 redirect addresses, each Claude's, ChatGPT's or http on loopback";
        ClientNameInvalid => "client_name is one line of 1 to 256 bytes";
        RegistrationMalformed =>
            "the body must be JSON of at most 16 KiB, with a list of redirect_uris";
        RedirectNotRegistered => "the redirect address is not one that this client registered";
        PkceRequired => "PKCE with S256 is required";
        TokenFormMalformed => "the body must be a form, with each field once";
        ResponseTypeUnsupported => "response_type must be code";
        GrantTypeUnsupported => "grant_type must be authorization_code or refresh_token";
    }
}

impl OAuthError {
    /// Its standard code, which is RFC 6749's `error`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::ClientNotRegistered => "invalid_client",
            Self::GrantInvalid => "invalid_grant",
            Self::ConsentDenied => "access_denied",
            Self::ResourceNotServed => "invalid_target",
            Self::RedirectsNotAllowed => "invalid_redirect_uri",
            Self::ClientNameInvalid | Self::RegistrationMalformed => "invalid_client_metadata",
            Self::RedirectNotRegistered | Self::PkceRequired | Self::TokenFormMalformed => {
                "invalid_request"
            }
            Self::ResponseTypeUnsupported => "unsupported_response_type",
            Self::GrantTypeUnsupported => "unsupported_grant_type",
        }
    }
}

/// What a client says about itself when it registers. Whatever else it sends is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    /// Its name, which nobody has verified.
    pub client_name: Option<String>,
    /// The addresses that it takes codes at.
    #[serde(default)]
    pub redirect_uris: Vec<String>,
}

impl Registration {
    /// The client as it is registered: with only its addresses at Claude, at ChatGPT and on the
    /// owner's own machine. One that has none there is refused.
    pub fn accepted(mut self) -> Result<Self, OAuthError> {
        self.redirect_uris.retain(|uri| allowed_redirect(uri).is_some());
        if !(1..=REDIRECTS_MAX).contains(&self.redirect_uris.len()) {
            return Err(OAuthError::RedirectsNotAllowed);
        }
        check_name(Field::Name, self.name()).map_err(|_| OAuthError::ClientNameInvalid)?;
        Ok(self)
    }

    /// The name that the owner sees.
    pub fn name(&self) -> &str {
        self.client_name.as_deref().unwrap_or("MCP client")
    }

    /// Where the answer to a request for `asked` goes. On loopback the port may vary.
    pub fn redirect(&self, asked: Option<&str>) -> Result<Url, OAuthError> {
        let portless = |mut url: Url| url.set_port(None).map(|()| url);
        let registered = || self.redirect_uris.iter().filter_map(|uri| allowed_redirect(uri));
        let redirect = match asked {
            Some(asked) => allowed_redirect(asked)
                .filter(|asked| registered().any(|url| portless(url) == portless(asked.clone()))),
            None => registered().next().filter(|_| self.redirect_uris.len() == 1),
        };
        redirect.ok_or(OAuthError::RedirectNotRegistered)
    }
}

fn allowed_redirect(uri: &str) -> Option<Url> {
    let url = Url::parse(uri).ok().filter(|_| uri.len() <= REDIRECT_BYTES_MAX)?;
    let is_id =
        |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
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
            return Err(OAuthError::ResponseTypeUnsupported);
        }
        if self.code_challenge_method != "S256" || self.code_challenge.len() != CHALLENGE_LENGTH {
            return Err(OAuthError::PkceRequired);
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
            Ok(code) => vec![("code", code.to_owned())],
            Err(why) => vec![("error", why.code().into()), ("error_description", why.to_string())],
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
    if asked.is_none_or(is_own) { Ok(()) } else { Err(OAuthError::ResourceNotServed) }
}
