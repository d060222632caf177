//! The layout around every screen (head, navigation and title), and the error page.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kedalio_core::TeamId;
use kedalio_service::{Error, NotFound, Service};
use kedalio_text::invisible::spell_out;
use kedalio_text::t;
use maud::{DOCTYPE, Markup, html};

use super::error::PageError;
use super::extract::{Page, PublicPage};
use super::form::Form;
use super::icons::{Icon, icon};
use super::locale::Locale;
use super::text::text;
use super::url::{posting_page, redirect};

/// The sections of the main navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Today,
    Projects,
    Assignments,
    System,
}

impl Section {
    const ALL: [Self; 4] = [Self::Today, Self::Projects, Self::Assignments, Self::System];

    /// Its address, icon and label.
    fn link(self, locale: &Locale) -> (&'static str, Icon, String) {
        match self {
            Self::Today => ("/", Icon::Sunrise, t!(locale, "nav-today")),
            Self::Projects => ("/projects", Icon::Folder, t!(locale, "nav-projects")),
            Self::Assignments => ("/assignments", Icon::Clock, t!(locale, "nav-assignments")),
            Self::System => ("/system", Icon::Sliders, t!(locale, "nav-system")),
        }
    }
}

/// A builder for a screen's layout, which [`Screen::render`] fills with a body.
#[must_use]
pub(crate) struct Screen<'a> {
    page: &'a PublicPage,
    section: Option<Section>,
    title: String,
    status: StatusCode,
    error: Option<PageError>,
    back: Option<(String, String)>,
    subtitle: Option<Markup>,
    actions: Option<Markup>,
    tabs: Vec<(String, String, bool)>,
    scripts: Vec<&'static str>,
    /// The address to reload the content from, and that of the stream that says when.
    live: Option<(String, String)>,
}

impl PublicPage {
    /// A screen with no navigation.
    pub(crate) fn screen(&self, title: impl Into<String>) -> Screen<'_> {
        Screen {
            page: self,
            section: None,
            title: title.into(),
            status: StatusCode::OK,
            error: None,
            back: None,
            subtitle: None,
            actions: None,
            tabs: Vec::new(),
            scripts: vec!["/assets/app.js", "/assets/passkeys.js"],
            live: None,
        }
    }
}

impl Page {
    pub(crate) fn screen(&self, section: Section, title: impl Into<String>) -> Screen<'_> {
        Screen { section: Some(section), ..PublicPage::screen(self, title) }
    }

    /// A screen that links back to its section's own.
    pub(crate) fn subscreen(&self, section: Section, title: impl Into<String>) -> Screen<'_> {
        let (address, _, label) = section.link(self);
        self.screen(section, title).back(address, label)
    }
}

impl Screen<'_> {
    /// The link to the parent screen, above the title.
    pub(crate) fn back(self, address: impl Into<String>, label: impl Into<String>) -> Self {
        Self { back: Some((address.into(), label.into())), ..self }
    }

    /// A line under the title.
    pub(crate) fn subtitle(self, subtitle: Markup) -> Self {
        Self { subtitle: Some(subtitle), ..self }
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
        let tabs = tabs.into_iter().map(|(to, label, is_open)| (to.into(), label.into(), is_open));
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

    /// Takes the status of the error that the body shows, if any.
    pub(crate) fn error(self, error: Option<impl Into<PageError>>) -> Self {
        let Some(error) = error.map(Into::into) else { return self };
        Self { status: error.status(), error: Some(error), ..self }
    }

    /// Answers 422 if the body shows this form with errors, or 409 if its request had ended.
    pub(crate) fn form(mut self, form: &Form) -> Self {
        self.error = self.error.or(form.error.clone());
        match form.error {
            Some(PageError::RequestEnded) => self.status(StatusCode::CONFLICT),
            _ if form.is_valid() => self,
            _ => self.status(StatusCode::UNPROCESSABLE_ENTITY),
        }
    }

    /// If the screen's error only says that a change awaits confirmation, redirects to that change.
    pub(crate) fn render(self, body: Markup) -> Response {
        if let Some(PageError::Service(Error::ChangePending { id, .. })) = &self.error {
            return redirect(format!("/changes/{id}"));
        }
        let page = self.page;
        let (address, stream) = self.live.as_ref().map(|(page, stream)| (page, stream)).unzip();
        let document = html! {
            (DOCTYPE)
            html lang=(page.language) {
                (self.head())
                body.bare[self.section.is_none()] {
                    a.skip href="#main" { (t!(page, "skip")) }
                    (self.navigation())
                    .sheet {
                        @if page.is_demo {
                            aside.demo aria-label=(t!(page, "demo-mark")) {
                                strong { (t!(page, "demo-mark")) } " " (t!(page, "demo-banner"))
                            }
                        }
                        @if self.section.is_some() { (page.zone_notice()) }
                        main #main tabindex="-1" data-live=[address] data-stream=[stream] {
                            (self.heading())
                            (body)
                        }
                    }
                    .toasts role="status" {
                        p.toast.warn #offline hidden { (t!(page, "offline")) }
                        p.toast.good #saved tabindex="-1" { (t!(page, "saved")) }
                    }
                }
            }
        };
        let mut response = (self.status, document).into_response();
        if let Some(PageError::Service(error)) = self.error {
            // The server logs it from here, with the method and the route.
            response.extensions_mut().insert(error);
        }
        response
    }

    fn head(&self) -> Markup {
        html! {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                meta name="color-scheme" content="light dark";
                meta name="theme-color" content="#121833";
                title { (spell_out(&self.title)) " · Kedalio" }
                link rel="icon" href="/assets/icon.svg";
                link rel="manifest" href="/manifest.webmanifest";
                link rel="stylesheet" href="/assets/app.css";
                @for script in &self.scripts { script type="module" src=(script) {} }
            }
        }
    }

    fn navigation(&self) -> Markup {
        html! {
            header.masthead {
                a.brand href="/" { img src="/assets/icon.svg" alt="" width="32" height="32"; "Kedalio" }
                @if let Some(current) = self.section {
                    nav aria-label=(t!(self.page, "nav-main")) {
                        @for section in Section::ALL {
                            @let (address, image, label) = section.link(self.page);
                            a href=(address) aria-current=[(section == current).then_some("true")] {
                                (icon(image)) span { (label) }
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
                        @if let Some(subtitle) = &self.subtitle { .lead { (subtitle) } }
                    }
                    @if let Some(actions) = &self.actions { .actions { (actions) } }
                }
                @if !self.tabs.is_empty() {
                    nav.tabs aria-label=(t!(self.page, "nav-tabs")) {
                        @for (address, label, is_current) in &self.tabs {
                            a href=(address) aria-current=[is_current.then_some("page")] { (label) }
                        }
                    }
                }
            }
        }
    }
}

/// Middleware that turns a handler's [`PageError`] into a page in the reader's language.
pub(crate) async fn render_errors(
    State(service): State<Service>,
    request: Request,
    next: Next,
) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = next.run(Request::from_parts(parts.clone(), body)).await;
    let Some(error) = response.extensions_mut().remove::<PageError>() else { return response };
    let page = PublicPage::of(&parts, &service).await;
    if let PageError::Service(Error::NotFound(NotFound::NoAssignment { .. })) = error {
        return missing_assignment(&page, error);
    }
    let back = Some(posting_page(&parts.headers));
    let back = back.filter(|address| !parts.method.is_safe() && address != "/");
    let (title, advice) = match error.status() {
        StatusCode::NOT_FOUND => (t!(page, "error-missing"), t!(page, "error-address")),
        status if status.is_server_error() => {
            (t!(page, "error-server"), t!(page, "error-try-again"))
        }
        _ => (t!(page, "error-refused"), t!(page, "error-unchanged")),
    };
    let detail = error.render(&page);
    page.screen(title).error(Some(error)).render(html! {
        .card.stack {
            (detail)
            p.muted { (advice) }
            .actions {
                @if let Some(back) = &back { a.button.primary data-back href=(back) { (t!(page, "error-back")) } }
                a.button.primary[back.is_none()] href="/" { (t!(page, "error-home")) }
            }
        }
    })
}

/// The journal, reports and notifications link to an assignment long after it is deleted.
fn missing_assignment(page: &PublicPage, error: PageError) -> Response {
    let screen = page.screen(t!(page, "gone-assignment")).error(Some(error));
    Screen { section: Some(Section::Assignments), ..screen }.render(html! {
        .card.stack {
            p { (t!(page, "gone-assignment-advice")) }
            .actions {
                a.button.primary href="/teams" { (t!(page, "teams-all")) }
                a.button href="/assignments" { (t!(page, "nav-assignments")) }
            }
        }
    })
}
