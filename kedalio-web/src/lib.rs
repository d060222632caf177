//! Kedalio's web app: pages rendered on the server, from the same operations as the API.

mod assignments;
mod changes;
mod connector;
mod git;
mod host_token;
mod labels;
mod passkeys;
mod projects;
mod requests;
mod sign_in;
mod spend;
mod system;
mod team_settings;
mod teams;
mod today;
mod ui;

use axum::middleware::{from_fn, from_fn_with_state};
use kedalio_service::Service;

pub use self::ui::Demo;
use self::ui::{PageError, Routes, security};

/// Every page, for a server to serve beside its API.
pub fn router(service: &Service) -> Routes {
    let areas = [
        ui::routes(),
        today::routes(),
        teams::routes(),
        requests::routes(),
        projects::routes(),
        git::routes(),
        assignments::routes(),
        spend::routes(),
        sign_in::routes(),
        passkeys::routes(),
        changes::routes(),
        connector::routes(),
        system::routes(),
    ];
    let pages = areas.into_iter().fold(Routes::new(), Routes::merge);
    pages
        .fallback(async || PageError::NotFound)
        .method_not_allowed_fallback(async || PageError::NotFound)
        .layer(from_fn(security::reject_cross_site_posts))
        .layer(from_fn_with_state(service.clone(), ui::render_errors))
        .layer(from_fn(security::add_security_headers))
}
