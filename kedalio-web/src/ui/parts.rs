//! Small components. `assets/css/components.css` describes those that need only a class.

use maud::{Markup, Render, html};

use super::{Form, Words, code, t};

/// What a colour means. Words always say it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Neutral,
    Good,
    /// Something is at work.
    Busy,
    /// Something waits, or needs a look.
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

/// Stands where a list would be, and says what to do next. `action` is an address and a label.
pub(crate) fn empty(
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

/// A row of a list: a name, what there is to say about it, and what can be done to it.
pub(crate) fn row(name: Markup, about: Markup, actions: Markup) -> Markup {
    html! {
        li {
            .item {
                .item-main { span.item-title { (name) } span.item-meta { (about) } }
                .actions { (actions) }
            }
        }
    }
}

/// Narrows the screen's list. `kept` are hidden fields for the rest of its query.
pub(crate) fn search_form(words: &Words, label: String, typed: &str, kept: Markup) -> Markup {
    html! {
        form.search method="get" role="search" {
            (kept)
            (Form::with([("search", typed)]).field("search", label).mono().typed("search"))
            button { (t!(words, "search")) }
        }
    }
}

/// Labels and their values. A row with no value is left out.
pub(crate) fn facts(rows: impl IntoIterator<Item = (String, Option<Markup>)>) -> Markup {
    html! {
        dl.facts {
            @for (label, value) in rows {
                @if let Some(value) = value { div { dt { (label) } dd { (value) } } }
            }
        }
    }
}

/// A button for what cannot be undone. It opens a warning, where a second button posts to `action`.
pub(crate) fn confirm(
    words: &Words,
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
                    p id={ (id) "-warning" } { (warning) }
                    .actions {
                        button type="button" popovertarget=(id) autofocus { (t!(words, "cancel")) }
                        button.primary.danger { (button) }
                    }
                }
            }
        }
    }
}

pub(crate) fn post_button(action: impl Render, label: impl Render) -> Markup {
    html! { form method="post" action=(action) { button { (label) } } }
}

/// Text to take elsewhere, such as a token that is shown once.
pub(crate) fn copyable(words: &Words, id: &str, content: &str) -> Markup {
    html! {
        .copyable {
            span id=(id) { (code(content)) }
            button.small type="button" data-copy=(id) data-done=(t!(words, "copied")) {
                (t!(words, "copy"))
            }
        }
    }
}

/// A new token, and the way `back`.
pub(crate) fn token_shown_once(words: &Words, token: &str, back: &str) -> Markup {
    html! {
        (notice(Tone::Warn, t!(words, "system-shown-once")))
        (copyable(words, "token", token))
        .actions { a.button.primary href=(back) { (t!(words, "system-done")) } }
    }
}
