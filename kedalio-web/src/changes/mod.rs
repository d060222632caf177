//! A change that is held for the owner: exactly what it would do, to confirm or decline.

mod preview;

use axum::response::Response;
use kedalio_api::pending_changes::{
    ChangeSource, PendingChange, PendingState, Relaxation, Subject,
};
use kedalio_service::Error;

use self::preview::{loosening, particulars, title};
use super::passkeys::{self, Ceremony};
use super::system::host_token;
use super::ui::*;
use crate::ui::status_of;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/changes/{id}", get(show))
        .route("/changes/{id}/confirm/challenge", post(challenge))
        .route("/changes/{id}/confirm", post(confirm_change))
        .route("/changes/{id}/decline", post(decline))
}

/// The changes that wait, each as a link to its page.
pub(super) fn list(page: &Page, changes: &[PendingChange]) -> Markup {
    html! {
        @if !changes.is_empty() {
            ul.list #held-changes {
                @for change in changes {
                    li id={ "change-" (change.id) } {
                        a.item href=(change.path()) {
                            .item-main {
                                span.item-title { (title(page, &change.preview.subject)) }
                                @if let Some(first) = change.preview.loosenings.first() {
                                    span.item-meta { (loosening(page, first)) }
                                }
                                span.item-meta { (asked(page, change)) }
                            }
                            (state(page, change.state))
                        }
                    }
                }
            }
        }
    }
}

async fn show(page: Page, Id(id): Id<String>) -> Shown {
    screen(&page, &id, None).await
}

async fn challenge(page: Page, Id(id): Id<String>) -> Response {
    passkeys::offer(&page, page.service.begin_confirming(&page.caller, &id).await)
}

async fn confirm_change(page: Page, Id(id): Id<String>, form: Form) -> Shown {
    let signed = form.is_on("credential").then(|| passkeys::signed(&form));
    match page.service.confirm_change(&page.caller, &id, signed.as_ref()).await {
        Ok(Some(host)) => host_token(&page, &host).await,
        Ok(None) => Ok(go(format!("/changes/{}", segment(&id)))),
        Err(error) => screen(&page, &id, Some(error)).await,
    }
}

async fn decline(page: Page, Id(id): Id<String>) -> Shown {
    match page.service.decline_change(&page.caller, &id).await {
        Ok(change) => Ok(go(change.path())),
        Err(error) => screen(&page, &id, Some(error)).await,
    }
}

async fn screen(page: &Page, id: &str, error: Option<Error>) -> Shown {
    let change = page.service.held_change(&page.caller, id).await?;
    let (preview, path) = (&change.preview, change.path());
    let has_passkey = page.service.has_passkey().await?;
    let is_pending = change.state == PendingState::Pending;
    let mut screen = page.screen(Section::Today, title(page, &preview.subject));
    screen = screen.back("/", t!(page, "nav-today")).lead(html! {
        (state(page, change.state)) " " (asked(page, &change))
    });
    screen = match &error {
        Some(error) => screen.status(status_of(error)),
        // It may be confirmed on another device, which has the passkey.
        None if is_pending => screen.live(&path),
        None => screen,
    };
    Ok(screen.show(html! {
        @match error.filter(|_| is_pending) {
            Some(error) => (notice(Tone::Bad, passkeys::trouble(page, &error))),
            None => (outcome(page, &change)),
        }
        section {
            h2 { (t!(page, "change-why")) }
            ul.list {
                @for it in &preview.loosenings { li { .item { p { (loosening(page, it)) } } } }
            }
        }
        (particulars(page, preview))
        .answers {
            @if !is_pending {
                a.button href=(place(&preview.subject)) { (t!(page, "change-go-on")) }
            } @else {
                @if has_passkey {
                    (Ceremony::at(format!("{path}/confirm")).show(page, t!(page, "change-confirm-passkey")))
                } @else {
                    form method="post" action={ (path) "/confirm" } {
                        button.primary { (t!(page, "change-confirm")) }
                    }
                }
                (post_button(format!("{path}/decline"), t!(page, "change-decline")))
            }
        }
    }))
}

fn outcome(page: &Page, change: &PendingChange) -> Markup {
    let is_new_passkey = change.preview.loosenings.contains(&Relaxation::PasskeyAdded);
    let (tone, said) = match (change.state, &change.passkey) {
        (PendingState::Pending, _) if is_new_passkey => {
            (Tone::Warn, t!(page, "change-other-passkey"))
        }
        (PendingState::Pending, _) => {
            (Tone::Warn, t!(page, "change-waits", due = page.date_time(change.due)))
        }
        (PendingState::Confirmed, Some(name)) => {
            (Tone::Good, t!(page, "change-made-with", name = name))
        }
        (PendingState::Confirmed, None) => (Tone::Good, t!(page, "change-made")),
        (PendingState::Declined, _) => (Tone::Neutral, t!(page, "change-not-made")),
        (PendingState::Lapsed, _) => (Tone::Neutral, t!(page, "change-too-late")),
        (PendingState::Outdated, _) => (Tone::Bad, t!(page, "change-overtaken")),
        (PendingState::Failed, _) => (Tone::Bad, t!(page, "change-could-not")),
    };
    let problem = change.problem.as_deref().map(|it| prose(&sentence(it)));
    notice(tone, html! { p { (said) } @if let Some(problem) = problem { (problem) } })
}

/// Where the owner was, or would go next.
fn place(subject: &Subject) -> String {
    match subject {
        Subject::Project { project } | Subject::Merge { project, .. } => {
            kedalio_api::project_page(project)
        }
        Subject::NewProject { .. } | Subject::RemovedProject { .. } | Subject::Rules => {
            "/projects".to_owned()
        }
        Subject::Account { .. } => "/system/keys".to_owned(),
        Subject::Host { .. } => "/system/hosts".to_owned(),
        Subject::Passkey { .. } => "/system/passkeys".to_owned(),
    }
}

fn asked(page: &Page, change: &PendingChange) -> Markup {
    let asked = match change.asker {
        ChangeSource::Owner => t!(page, "change-by-owner"),
        ChangeSource::Connector => t!(page, "change-by-connector"),
    };
    html! { (asked) " " (page.ago(change.at)) }
}

fn state(page: &Page, state: PendingState) -> Markup {
    match state {
        PendingState::Pending => badge(Tone::Warn, t!(page, "change-pending")),
        PendingState::Confirmed => badge(Tone::Good, t!(page, "change-confirmed")),
        PendingState::Declined => badge(Tone::Neutral, t!(page, "change-declined")),
        PendingState::Lapsed => badge(Tone::Neutral, t!(page, "change-lapsed")),
        PendingState::Outdated => badge(Tone::Bad, t!(page, "change-outdated")),
        PendingState::Failed => badge(Tone::Bad, t!(page, "change-failed")),
    }
}
