//! Building blocks that every screen shares: extractors, layout, forms, components and safe text.

mod assets;
mod components;
mod error;
mod extract;
mod field;
mod form;
mod icons;
mod live;
mod locale;
mod remedies;
mod screen;
pub(crate) mod security;
pub(crate) mod session;
mod text;
mod url;

use axum::routing::get;

pub(crate) use self::components::{
    Tone, badge, confirm_button, copyable, description_list, empty_state, link_row, list, list_row,
    needs_a_project, new_button, notice, post_button, token_shown_once,
};
pub(crate) use self::error::{PageError, PageResult};
pub use self::extract::Demo;
pub(crate) use self::extract::{Page, Paging, Path, ProjectQuery, PublicPage, Query};
pub(crate) use self::form::{Form, idempotency_key, search_form};
pub(crate) use self::icons::{Icon, icon};
pub(crate) use self::locale::Locale;
pub(crate) use self::screen::{Screen, Section, render_errors};
pub(crate) use self::text::{
    capitalize, code, code_block, diff, marked_block, prose, replacement, text, untranslated,
};
pub(crate) use self::url::{
    local_path, redirect, redirect_saved, url_encode, web_address, with_project,
};

pub(crate) type Routes = axum::Router<kedalio_service::Service>;

pub(super) fn routes() -> Routes {
    assets::routes().route("/live", get(live::changes))
}
