//! The web app: pages rendered on the server, from the same operations as the API.

mod assignments;
mod changes;
mod connector;
mod git;
mod install;
mod passkeys;
mod projects;
mod requests;
mod sign_in;
mod system;
mod teams;
mod today;
mod ui;

use axum::middleware::{from_fn, from_fn_with_state};
use kedalio_service::Service;

pub use self::ui::Demo;
use self::ui::{Fault, Routes};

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
        install::routes(),
        sign_in::routes(),
        passkeys::routes(),
        changes::routes(),
        connector::routes(),
        system::routes(),
    ];
    let pages = areas.into_iter().fold(Routes::new(), Routes::merge);
    pages
        .fallback(async || Fault::not_found())
        .method_not_allowed_fallback(async || Fault::not_found())
        .layer(from_fn(ui::refuse_other_sites))
        .layer(from_fn_with_state(service.clone(), ui::explain_faults))
        .layer(from_fn(ui::confine))
}
