//! The web app: pages rendered on the server, from the same operations as the API.

mod assignments;
mod changes;
mod connector;
mod git;
mod install;
mod passkeys;
mod projects;
mod requests;
mod shell;
mod sign_in;
mod system;
mod teams;
mod today;

use axum::middleware::{from_fn, from_fn_with_state};
use kedalio_service::Service;

pub(crate) use self::projects::address as project_address;
pub use self::shell::Demo;
use self::shell::{Fault, Routes};

pub(crate) fn router(service: &Service) -> Routes {
    let areas = [
        shell::routes(),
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
        .layer(from_fn(shell::refuse_other_sites))
        .layer(from_fn_with_state(service.clone(), shell::explain_faults))
        .layer(from_fn(shell::confine))
}
