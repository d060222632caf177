//! The frame around every screen.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_core::TeamId;
use maud::{DOCTYPE, Markup, html};

use super::{Fault, Form, Icon, Page, Visitor, icon, plain, t, text};

/// The places of the main navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Today,
    Projects,
    Assignments,
    System,
}

/// A screen's frame, which [`Screen::show`] fills.
#[must_use]
pub(crate) struct Screen<'a> {
    visitor: &'a Visitor,
    section: Option<Section>,
    title: String,
    status: StatusCode,
    held: Option<Fault>,
    back: Option<(String, String)>,
    lead: Option<Markup>,
    actions: Option<Markup>,
    tabs: Vec<(String, String, bool)>,
    scripts: Vec<&'static str>,
    /// Where the screen reads itself again, and the stream that says when.
    live: Option<(String, String)>,
}

impl Visitor {
    /// A screen with no navigation.
    pub(crate) fn screen(&self, title: impl Into<String>) -> Screen<'_> {
        Screen {
            visitor: self,
            section: None,
            title: title.into(),
            status: StatusCode::OK,
            held: None,
            back: None,
            lead: None,
            actions: None,
            tabs: Vec::new(),
            scripts: vec!["/assets/app.js", "/assets/passkeys.js"],
            live: None,
        }
    }
}

impl Page {
    pub(crate) fn screen(&self, section: Section, title: impl Into<String>) -> Screen<'_> {
        Screen { section: Some(section), ..Visitor::screen(self, title) }
    }
}

impl Screen<'_> {
    /// The way up, above the title.
    pub(crate) fn back(self, address: impl Into<String>, label: impl Into<String>) -> Self {
        Self { back: Some((address.into(), label.into())), ..self }
    }

    /// A line under the title.
    pub(crate) fn lead(self, lead: Markup) -> Self {
        Self { lead: Some(lead), ..self }
    }

    /// Buttons beside the title.
    pub(crate) fn actions(self, actions: Markup) -> Self {
        Self { actions: Some(actions), ..self }
    }

    /// Each tab's address and label, and whether it is the current one.
    pub(crate) fn tabs(
        self,
        tabs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>, bool)>,
    ) -> Self {
        let tabs = tabs.into_iter().map(|(to, label, is_on)| (to.into(), label.into(), is_on));
        Self { tabs: tabs.collect(), ..self }
    }

    /// Keeps the screen up to date, by reading `address` again whenever something happens.
    pub(crate) fn live(self, address: impl Into<String>) -> Self {
        Self { live: Some((address.into(), "/live".into())), ..self }
    }

    /// Like [`Self::live`], for what happens in one team.
    pub(crate) fn live_for(self, address: impl Into<String>, team: &TeamId) -> Self {
        Self { live: Some((address.into(), format!("/live?team={team}"))), ..self }
    }

    pub(crate) fn script(mut self, address: &'static str) -> Self {
        self.scripts.push(address);
        self
    }

    pub(crate) fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Answers 422 if the screen shows this form with its mistakes. If its change is held, it
    /// leads there instead.
    pub(crate) fn form(mut self, form: &Form) -> Self {
        self.held = self.held.or(form.held());
        if form.is_good() { self } else { self.status(StatusCode::UNPROCESSABLE_ENTITY) }
    }

    pub(crate) fn show(self, body: Markup) -> Response {
        if let Some(held) = self.held {
            return held.into_response();
        }
        let visitor = self.visitor;
        let (address, stream) = self.live.as_ref().map(|(it, stream)| (it, stream)).unzip();
        let document = html! {
            (DOCTYPE)
            html lang=(visitor.language()) {
                (self.head())
                body.bare[self.section.is_none()] {
                    a.skip href="#main" { (t!(visitor, "skip")) }
                    (self.masthead())
                    .sheet {
                        @if visitor.is_demo {
                            aside.demo aria-label=(t!(visitor, "demo-mark")) {
                                strong { (t!(visitor, "demo-mark")) } " " (t!(visitor, "demo-banner"))
                            }
                        }
                        main #main tabindex="-1" data-live=[address] data-stream=[stream] {
                            (self.heading())
                            (body)
                        }
                    }
                    .toasts role="status" {
                        p.toast.warn #offline hidden { (t!(visitor, "offline")) }
                        p.toast.good #saved tabindex="-1" { (t!(visitor, "saved")) }
                    }
                }
            }
        };
        (self.status, document).into_response()
    }

    fn head(&self) -> Markup {
        html! {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                meta name="color-scheme" content="light dark";
                meta name="theme-color" content="#121833";
                title { (plain(&self.title)) " · Kedalio" }
                link rel="icon" href="/assets/icon.svg";
                link rel="manifest" href="/manifest.webmanifest";
                link rel="stylesheet" href="/assets/app.css";
                @for script in &self.scripts { script type="module" src=(script) {} }
            }
        }
    }

    fn masthead(&self) -> Markup {
        let words = self.visitor;
        let places = [
            (Section::Today, "/", Icon::Sunrise, t!(words, "nav-today")),
            (Section::Projects, "/projects", Icon::Folder, t!(words, "nav-projects")),
            (Section::Assignments, "/assignments", Icon::Clock, t!(words, "nav-assignments")),
            (Section::System, "/system", Icon::Sliders, t!(words, "nav-system")),
        ];
        html! {
            header.masthead {
                a.brand href="/" { img src="/assets/icon.svg" alt="" width="32" height="32"; "Kedalio" }
                @if let Some(current) = self.section {
                    nav aria-label=(t!(words, "nav-main")) {
                        @for (section, address, picture, label) in places {
                            a href=(address) aria-current=[(section == current).then_some("true")] {
                                (icon(picture)) span { (label) }
                            }
                        }
                    }
                }
            }
        }
    }

    fn heading(&self) -> Markup {
        html! {
            header.heading #heading {
                @if let Some((address, label)) = &self.back {
                    a.back href=(address) { (icon(Icon::Back)) (text(label)) }
                }
                .spread {
                    .titles {
                        h1 { (text(&self.title)) }
                        @if let Some(lead) = &self.lead { .lead { (lead) } }
                    }
                    @if let Some(actions) = &self.actions { .actions { (actions) } }
                }
                @if !self.tabs.is_empty() {
                    nav.tabs aria-label=(t!(self.visitor, "nav-tabs")) {
                        @for (address, label, is_current) in &self.tabs {
                            a href=(address) aria-current=[is_current.then_some("page")] { (label) }
                        }
                    }
                }
            }
        }
    }
}
