//! Tests of the HTTP API, against a server inside the test's process.
//!
//! Tests that kill the server or run a command are in `kedalio-cli/tests/http`.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod accounts;
mod app_reads;
mod authority;
mod bad_input;
mod held_back;
mod hosts;
mod projects;
mod reference;
mod requests;
mod rule_drafts;
mod strict_input;
mod teams;

use axum::Router;
use kedalio_api::PublicUrl;
use kedalio_server::Readiness;
use kedalio_service::Service;
use kedalio_testkit::e2e::TestServer;
use secrecy::ExposeSecret;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

fn start_server() -> TestServer<Runtime> {
    TestServer::in_process(async |data, port| {
        let service = Service::open(data).await.unwrap();
        service.settings().set_public_url(None, PublicUrl::local(port)).await.unwrap();
        let token =
            service.auth().create_owner_token(None).await.unwrap().expose_secret().to_owned();
        let router = kedalio_server::router(service.clone(), Readiness::default(), Router::new());
        tokio::spawn(async move { service.run(CancellationToken::new()).await });
        (router, token)
    })
}
