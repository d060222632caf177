//! Helpers for the forms that save a key or token into the vault, which never shows it again.

use kedalio_api::{NameOf, Secret, check_plain_name};
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use crate::ui::{self, Form, Locale, Page, Screen, Section};

pub(super) const PATH: &str = "/system/keys";

/// The forge or account whose secret is being replaced.
#[derive(Deserialize)]
pub(super) struct Replacing {
    pub(super) name: Option<String>,
}

pub(super) fn replace_or_remove(page: &Page, kind: &str, name: &str, warning: String) -> Markup {
    let (name, remove) = (ui::url_encode(name), t!(page, "system-remove"));
    html! {
        a.button href={ "/system/" (kind) "/new?name=" (name) } { (t!(page, "system-replace")) }
        (ui::confirm_button(page, &remove, warning, format!("/system/{kind}/{name}/remove"), &remove))
    }
}

pub(super) fn form_screen(page: &Page, title: String) -> Screen<'_> {
    page.screen(Section::System, title).back(PATH, t!(page, "system-keys"))
}

pub(super) fn plain_name(locale: &Locale, form: &mut Form, what: NameOf) -> Option<String> {
    let name = form.required(locale, "name")?;
    let checked = check_plain_name(what, &name).map(|()| name);
    checked.map_err(|_| form.set_error("name", t!(locale, "system-bad-name"))).ok()
}

pub(super) fn secret(locale: &Locale, form: &mut Form, field: &str) -> Option<Secret> {
    let pasted = Secret::try_from(form.required(locale, field)?);
    pasted.map_err(|_| form.set_error(field, t!(locale, "system-bad-secret"))).ok()
}
