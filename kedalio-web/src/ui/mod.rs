//! What every screen shares: the layout, words, forms, safe text, guards and live updates.

mod assets;
mod fault;
mod field;
mod form;
mod guard;
mod icons;
mod live;
mod page;
mod parts;
mod screen;
pub(super) mod session;
mod text;
mod words;

pub(crate) use axum::routing::{get, post};
use kedalio_service::Service;
pub(crate) use kedalio_text::excerpt;
pub(crate) use kedalio_text::invisible::spell_out as plain;
pub(crate) use maud::{Markup, html};

pub(crate) use self::assets::{JAVASCRIPT, asset};
pub(super) use self::fault::explain_faults;
pub(crate) use self::fault::{Fault, Shown, status_of};
pub(crate) use self::form::{Form, chosen};
pub(crate) use self::guard::policy_leading_to;
pub(super) use self::guard::{confine, refuse_other_sites};
pub(crate) use self::icons::{Icon, icon};
pub use self::page::Demo;
pub(crate) use self::page::{Id, Page, Query, Visitor, go, go_saved, segment};
pub(crate) use self::parts::{
    Tone, badge, confirm, copyable, empty, facts, notice, post_button, row, search_form,
    token_shown_once,
};
pub(crate) use self::screen::{Screen, Section};
pub(crate) use self::text::{
    code, code_block, diff, marked_block, prose, replacement, sentence, text, web_address,
};
pub(crate) use self::words::{Words, t};

pub(crate) type Routes = axum::Router<Service>;

pub(super) fn routes() -> Routes {
    assets::routes().route("/live", get(live::changes))
}
