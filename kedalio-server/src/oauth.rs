//! OAuth's discovery documents and the calls that clients make. Consent is a page of the app.

use axum::extract::rejection::{FormRejection, JsonRejection};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use kedalio_api::PublicUrl;
use kedalio_api::connector::Scope;
use kedalio_api::connector::oauth::{ACCESS_LASTS, OAuthError, RESOURCE_PATH, Registration};
use kedalio_service::{Error, Exchange, Service};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::problem::status_of;

const RESOURCE_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

/// Anybody can send these bodies.
const BODY_BYTES_MAX: usize = 16 * 1024;

const MALFORMED_FORM: OAuthError =
    OAuthError::new("invalid_request", "the body must be a form, with each field once");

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

struct Refused(StatusCode, Value);

impl From<OAuthError> for Refused {
    fn from(error: OAuthError) -> Self {
        let is_unknown = error == OAuthError::UNKNOWN_CLIENT;
        let status = if is_unknown { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_REQUEST };
        Self(status, json!(error))
    }
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        let description = match &error {
            Error::OAuth(error) => return error.clone().into(),
            Error::Flooded(cause) => cause,
            _ => "the server cannot do this now; try again",
        };
        let body = json!({ "error": "temporarily_unavailable", "error_description": description });
        Self(status_of(&error), body)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        uncached(self.0, self.1)
    }
}

fn uncached(status: StatusCode, body: Value) -> Response {
    (status, [(CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

async fn describe_resource(State(service): State<Service>) -> Reply {
    let server = service.public_url().await?;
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
    let server = service.public_url().await?;
    let description = json!({
        "issuer": server,
        "authorization_endpoint": server.join(kedalio_api::connector::oauth::AUTHORIZE_PATH),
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
    let malformed = "the body must be JSON of at most 16 KiB, with a list of redirect_uris";
    let Json(client) = body.map_err(|_| OAuthError::new("invalid_client_metadata", malformed))?;
    let id = service.register_client(&client).await?;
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
struct Fields {
    grant_type: String,
    client_id: String,
    code: String,
    code_verifier: String,
    redirect_uri: Option<String>,
    refresh_token: String,
    resource: Option<String>,
    token: String,
}

async fn exchange(
    State(service): State<Service>,
    form: Result<Form<Fields>, FormRejection>,
) -> Reply {
    let Form(form) = form.map_err(|_| MALFORMED_FORM)?;
    let exchange = match form.grant_type.as_str() {
        "authorization_code" => Exchange::Code {
            code: form.code.into(),
            verifier: form.code_verifier.into(),
            redirect: form.redirect_uri,
        },
        "refresh_token" => Exchange::Refresh(form.refresh_token.into()),
        _ => {
            let remedy = "grant_type must be authorization_code or refresh_token";
            return Err(OAuthError::new("unsupported_grant_type", remedy).into());
        }
    };
    let tokens = service.exchange(&form.client_id, form.resource.as_deref(), exchange).await?;
    let tokens = json!({
        "token_type": "Bearer",
        "access_token": tokens.access.expose_secret(),
        "expires_in": std::time::Duration::from(ACCESS_LASTS).as_secs(),
        "refresh_token": tokens.refresh.expose_secret(),
        "scope": tokens.scope,
    });
    Ok(uncached(StatusCode::OK, tokens))
}

async fn revoke(
    State(service): State<Service>,
    form: Result<Form<Fields>, FormRejection>,
) -> Reply {
    let Form(form) = form.map_err(|_| MALFORMED_FORM)?;
    service.revoke_credential(&form.token.into()).await?;
    Ok(uncached(StatusCode::OK, json!({})))
}
