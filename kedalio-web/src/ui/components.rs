//! Small markup components, such as badges, notices and confirmation buttons.
//!
//! `assets/css/components.css` describes those that need only a class.

use kedalio_text::t;
use maud::{Markup, Render, html};

use super::form::idempotency_key;
use super::icons::{Icon, icon};
use super::locale::Locale;
use super::text::code;

/// What a colour means. A label always says it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Neutral,
    Good,
    /// Something is at work.
    Busy,
    /// Something waits, or needs attention.
    Warn,
    Bad,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Good => "good",
            Self::Busy => "busy",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }
}

pub(crate) fn badge(tone: Tone, label: impl Render) -> Markup {
    html! { span.badge.(tone.class()) { (label) } }
}

pub(crate) fn notice(tone: Tone, content: impl Render) -> Markup {
    html! { .notice.(tone.class()) role=[(tone == Tone::Bad).then_some("alert")] { (content) } }
}

/// Replaces an empty list, and says what to do next. `action` is an address and a label.
pub(crate) fn empty_state(
    title: impl Render,
    advice: impl Render,
    action: Option<(&str, String)>,
) -> Markup {
    html! {
        .empty {
            p { strong { (title) } }
            p.muted { (advice) }
            @if let Some((address, label)) = action { a.button.primary href=(address) { (label) } }
        }
    }
}

/// Replaces what cannot be used until there is a project.
pub(crate) fn needs_a_project(locale: &Locale, advice: String) -> Markup {
    let action = Some(("/projects/new", t!(locale, "projects-new")));
    empty_state(t!(locale, "projects-needed"), advice, action)
}

/// A row of a list: a name, its details, and its buttons.
pub(crate) fn list_row(name: Markup, about: Markup, actions: Markup) -> Markup {
    html! {
        li {
            .item {
                .item-main { span.item-title { (name) } span.item-meta { (about) } }
                .actions { (actions) }
            }
        }
    }
}

/// A row of a list that is one link: a title, its `details` below, and a badge or nothing.
pub(crate) fn link_row(
    address: impl Render,
    title: impl Render,
    details: Markup,
    badge: Markup,
) -> Markup {
    html! { a.item href=(address) { .item-main { .item-title { (title) } (details) } (badge) } }
}

/// A list of these `li` rows, or if there are none, a title and advice as in [`empty_state`].
pub(crate) fn list(
    id: Option<&str>,
    rows: impl Iterator<Item = Markup>,
    (title, advice): (String, String),
) -> Markup {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return empty_state(title, advice, None);
    }
    html! { ul.list id=[id] { @for row in rows { (row) } } }
}

/// Labels and their values. A row with no value is left out.
pub(crate) fn description_list(rows: impl IntoIterator<Item = (String, Option<Markup>)>) -> Markup {
    html! {
        dl.facts {
            @for (label, value) in rows {
                @if let Some(value) = value { div { dt { (label) } dd { (value) } } }
            }
        }
    }
}

/// A button for what cannot be undone. It opens a warning, where a second button posts to `action`.
pub(crate) fn confirm_button(
    locale: &Locale,
    label: impl Render,
    warning: impl Render,
    action: impl AsRef<str>,
    button: impl Render,
) -> Markup {
    let action = action.as_ref();
    let id = format!("confirm{action}");
    html! {
        .confirm {
            button.danger type="button" popovertarget=(id) { (label) }
            div id=(id) popover role="alertdialog" aria-labelledby={ (id) "-warning" } {
                form.stack method="post" action=(action) {
                    (idempotency_key())
                    p id={ (id) "-warning" } { (warning) }
                    .actions {
                        button type="button" popovertarget=(id) autofocus { (t!(locale, "cancel")) }
                        button.primary.danger { (button) }
                    }
                }
            }
        }
    }
}

/// The main link of a list, which leads to the form for a new item.
pub(crate) fn new_button(address: &str, label: String) -> Markup {
    html! { a.button.primary href=(address) { (icon(Icon::Plus)) (label) } }
}

pub(crate) fn post_button(action: impl Render, label: impl Render) -> Markup {
    html! { form method="post" action=(action) { button { (label) } } }
}

/// Text with a Copy button.
pub(crate) fn copyable(locale: &Locale, id: &str, content: &str) -> Markup {
    html! {
        .copyable {
            span id=(id) { (code(content)) }
            button.small type="button" data-copy=(id) data-done=(t!(locale, "copied")) {
                (t!(locale, "copy"))
            }
        }
    }
}

/// A new token, and a link to `back`.
pub(crate) fn token_shown_once(locale: &Locale, token: &str, back: &str) -> Markup {
    html! {
        (notice(Tone::Warn, t!(locale, "system-shown-once")))
        (copyable(locale, "token", token))
        .actions { a.button.primary href=(back) { (t!(locale, "system-done")) } }
    }
}
