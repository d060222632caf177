//! OAuth's HTTP endpoints for discovery, registration, tokens and revocation.

use std::time::Duration;

use axum::extract::rejection::{FormRejection, JsonRejection};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Json, Router};
use kedalio_api::PublicUrl;
use kedalio_api::connector::Scope;
use kedalio_api::connector::oauth::{
    ACCESS_TOKEN_LIFETIME, AUTHORIZE_PATH, OAuthError, RESOURCE_PATH, Registration,
};
use kedalio_service::{Error, Exchange, Service};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::problem::status_of;

const RESOURCE_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

/// Small, since these calls take no token.
const BODY_BYTES_MAX: usize = 16 * 1024;

pub(crate) fn router() -> Router<Service> {
    Router::new()
        .route(RESOURCE_METADATA_PATH, get(describe_resource))
        .route(&format!("{RESOURCE_METADATA_PATH}{RESOURCE_PATH}"), get(describe_resource))
        .route("/.well-known/oauth-authorization-server", get(describe_server))
        .route("/oauth/register", post(register))
        .route("/oauth/token", post(exchange))
        .route("/oauth/revoke", post(revoke))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
}

/// The header of a 401 that sends a client to discovery.
pub(crate) fn challenge(server: &PublicUrl, had_token: bool) -> String {
    let error = if had_token { ", error=\"invalid_token\"" } else { "" };
    format!("Bearer resource_metadata=\"{server}{RESOURCE_METADATA_PATH}{RESOURCE_PATH}\"{error}")
}

type Reply = Result<Response, Refused>;

/// An error, which is answered in the form of RFC 6749.
struct Refused(Error);

impl<E: Into<Error>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let (status, code) = match &self.0 {
            Error::OAuth(error @ OAuthError::ClientNotRegistered) => {
                (StatusCode::UNAUTHORIZED, error.code())
            }
            Error::OAuth(error) => (StatusCode::BAD_REQUEST, error.code()),
            error => (status_of(error), "temporarily_unavailable"),
        };
        // Anybody can call, so the cause of any other failure goes only to the log.
        let description = match &self.0 {
            Error::OAuth(_) | Error::RateLimited(_) => self.0.to_string(),
            _ => "the server cannot do this now; try again".to_owned(),
        };
        let body = json!({ "error": code, "error_description": description });
        (Extension(self.0), uncached(status, body)).into_response()
    }
}

fn uncached(status: StatusCode, body: Value) -> Response {
    (status, [(CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

async fn describe_resource(State(service): State<Service>) -> Reply {
    let server = service.settings().public_url().await?;
    let description = json!({
        "resource": server.join(RESOURCE_PATH),
        "resource_name": "Kedalio",
        "authorization_servers": [server],
        "scopes_supported": [Scope::Work, Scope::Propose],
        "bearer_methods_supported": ["header"],
    });
    Ok(uncached(StatusCode::OK, description))
}

async fn describe_server(State(service): State<Service>) -> Reply {
    let server = service.settings().public_url().await?;
    let description = json!({
        "issuer": server,
        "authorization_endpoint": server.join(AUTHORIZE_PATH),
        "registration_endpoint": server.join("/oauth/register"),
        "token_endpoint": server.join("/oauth/token"),
        "revocation_endpoint": server.join("/oauth/revoke"),
        "scopes_supported": [Scope::Work, Scope::Propose, "offline_access"],
        "response_types_supported": ["code"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": true,
    });
    Ok(uncached(StatusCode::OK, description))
}

async fn register(
    State(service): State<Service>,
    body: Result<Json<Registration>, JsonRejection>,
) -> Reply {
    let Json(client) = body.map_err(|_| OAuthError::RegistrationMalformed)?;
    let (id, client) = service.connector().register_client(client).await?;
    let registered = json!({
        "client_id": id,
        "client_name": client.name(),
        "redirect_uris": client.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    Ok(uncached(StatusCode::CREATED, registered))
}

/// The fields of the token and revocation endpoints. One that is missing matches nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenForm {
    grant_type: String,
    client_id: String,
    code: String,
    code_verifier: String,
    redirect_uri: Option<String>,
    refresh_token: String,
    resource: Option<String>,
    token: String,
}

type PostedTokenForm = Result<Form<TokenForm>, FormRejection>;

async fn exchange(State(service): State<Service>, form: PostedTokenForm) -> Reply {
    let Form(form) = form.map_err(|_| OAuthError::TokenFormMalformed)?;
    let exchange = match form.grant_type.as_str() {
        "authorization_code" => Exchange::Code {
            code: form.code.into(),
            verifier: form.code_verifier.into(),
            redirect: form.redirect_uri,
        },
        "refresh_token" => Exchange::Refresh(form.refresh_token.into()),
        _ => return Err(OAuthError::GrantTypeUnsupported.into()),
    };
    let tokens =
        service.connector().exchange(&form.client_id, form.resource.as_deref(), exchange).await?;
    let tokens = json!({
        "token_type": "Bearer",
        "access_token": tokens.access.expose_secret(),
        "expires_in": Duration::from(ACCESS_TOKEN_LIFETIME).as_secs(),
        "refresh_token": tokens.refresh.expose_secret(),
        "scope": tokens.scope,
    });
    Ok(uncached(StatusCode::OK, tokens))
}

async fn revoke(State(service): State<Service>, form: PostedTokenForm) -> Reply {
    let Form(form) = form.map_err(|_| OAuthError::TokenFormMalformed)?;
    service.connector().revoke_credential(&form.token.into()).await?;
    Ok(uncached(StatusCode::OK, json!({})))
}
