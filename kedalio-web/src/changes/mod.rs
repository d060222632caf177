//! The page of a pending change, where the owner confirms or declines it.

mod preview;

use axum::response::Response;
use axum::routing::{get, post};
use kedalio_api::pending_changes::{
    ChangeSource, ChangeTarget, PendingChange, PendingState, Relaxation,
};
use kedalio_api::project_page;
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};

use self::preview::{details, relaxation, title};
use crate::ui::{self, Form, Page, PageResult, Path, Routes, Section, Tone};
use crate::{host_token, passkeys};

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
            ul.list #pending-changes {
                @for change in changes { li id={ "change-" (change.id) } { (row(page, change)) } }
            }
        }
    }
}

fn row(page: &Page, change: &PendingChange) -> Markup {
    let details = html! {
        @if let Some(first) = change.preview.relaxations.first() { .item-meta { (relaxation(page, first)) } }
        .item-meta { (source(page, change)) }
    };
    let (tone, state) = state_label(page, change.state);
    let title = title(page, &change.preview.target);
    ui::link_row(change.path(), title, details, ui::badge(tone, state))
}

async fn show(page: Page, Path(id): Path<String>) -> PageResult {
    screen(&page, &id, None).await
}

async fn challenge(page: Page, Path(id): Path<String>) -> Response {
    let challenge = page.service.pending_changes().begin_confirming(&page.caller, &id).await;
    passkeys::challenge_response(&page, challenge)
}

async fn confirm_change(page: Page, Path(id): Path<String>, form: Form) -> PageResult {
    let signed = form.is_filled("credential").then(|| passkeys::signed(&form));
    match page.service.pending_changes().confirm(&page.caller, &id, signed.as_ref()).await {
        Ok(Some(host)) => host_token::show(&page, &host).await,
        Ok(None) => Ok(ui::redirect(format!("/changes/{}", ui::url_encode(&id)))),
        Err(error) => screen(&page, &id, Some(error)).await,
    }
}

async fn decline(page: Page, Path(id): Path<String>) -> PageResult {
    match page.service.pending_changes().decline(&page.caller, &id).await {
        Ok(change) => Ok(ui::redirect(change.path())),
        Err(error) => screen(&page, &id, Some(error)).await,
    }
}

async fn screen(page: &Page, id: &str, error: Option<Error>) -> PageResult {
    let change = page.service.pending_changes().get(&page.caller, id).await?;
    let (preview, path) = (&change.preview, change.path());
    let has_passkey = page.service.auth().has_passkey().await?;
    let is_pending = change.state == PendingState::Pending;
    let (tone, state) = state_label(page, change.state);
    let subtitle = html! { (ui::badge(tone, state)) " " (source(page, &change)) };
    let mut screen =
        page.subscreen(Section::Today, title(page, &preview.target)).subtitle(subtitle);
    if is_pending && error.is_none() {
        // It may be confirmed on another device, which has the passkey.
        screen = screen.live(&path);
    }
    Ok(screen.error(error.clone()).render(html! {
        @match error.filter(|_| is_pending) {
            Some(error) => (ui::notice(Tone::Bad, passkeys::error_text(page, &error))),
            None => (outcome(page, &change, tone)),
        }
        section {
            h2 { (t!(page, "change-why")) }
            ul.list {
                @for each in &preview.relaxations { li { .item { p { (relaxation(page, each)) } } } }
            }
        }
        (details(page, preview))
        .answers {
            @if !is_pending {
                a.button href=(next_address(&preview.target)) { (t!(page, "change-continue")) }
            } @else {
                @if has_passkey {
                    @let label = t!(page, "change-confirm-passkey");
                    (passkeys::form(page, &format!("{path}/confirm"), label, html! {}))
                } @else {
                    form method="post" action={ (path) "/confirm" } {
                        button.primary { (t!(page, "change-confirm")) }
                    }
                }
                (ui::post_button(format!("{path}/decline"), t!(page, "change-decline")))
            }
        }
    }))
}

fn outcome(page: &Page, change: &PendingChange, tone: Tone) -> Markup {
    let is_new_passkey = change.preview.relaxations.contains(&Relaxation::PasskeyAdded);
    let sentence = match (change.state, &change.passkey) {
        (PendingState::Pending, _) if is_new_passkey => t!(page, "change-other-passkey"),
        (PendingState::Pending, _) => {
            t!(page, "change-waits", due = page.date_time(change.due, page.now))
        }
        (PendingState::Confirmed, Some(name)) => t!(page, "change-made-with", name = name),
        (PendingState::Confirmed, None) => t!(page, "change-made"),
        (PendingState::Declined, _) => t!(page, "change-not-made"),
        (PendingState::Lapsed, _) => t!(page, "change-too-late"),
        (PendingState::Outdated, _) => t!(page, "change-outdated-advice"),
        (PendingState::Failed, _) => t!(page, "change-could-not"),
    };
    let problem = change.problem.as_deref().map(|why| ui::untranslated(&ui::capitalize(why)));
    ui::notice(tone, html! { p { (sentence) } (problem.unwrap_or_default()) })
}

/// Where the owner was, or would go next.
fn next_address(target: &ChangeTarget) -> String {
    match target {
        ChangeTarget::Project { project } | ChangeTarget::Merge { project, .. } => {
            project_page(project)
        }
        ChangeTarget::NewProject { .. }
        | ChangeTarget::RemovedProject { .. }
        | ChangeTarget::Rules => "/projects".to_owned(),
        ChangeTarget::Caps { project } => ui::with_project("/spend", project.as_deref()),
        ChangeTarget::Account { .. } => "/system/keys".to_owned(),
        ChangeTarget::Host { .. } => "/system/hosts".to_owned(),
        ChangeTarget::Passkey { .. } => "/system/passkeys".to_owned(),
    }
}

fn source(page: &Page, change: &PendingChange) -> Markup {
    let source = match change.source {
        ChangeSource::Owner => t!(page, "change-by-owner"),
        ChangeSource::Connector => t!(page, "change-by-connector"),
    };
    html! { (source) " " (page.ago(change.at)) }
}

fn state_label(page: &Page, state: PendingState) -> (Tone, String) {
    match state {
        PendingState::Pending => (Tone::Warn, t!(page, "change-pending")),
        PendingState::Confirmed => (Tone::Good, t!(page, "change-confirmed")),
        PendingState::Declined => (Tone::Neutral, t!(page, "change-declined")),
        PendingState::Lapsed => (Tone::Neutral, t!(page, "change-lapsed")),
        PendingState::Outdated => (Tone::Bad, t!(page, "change-outdated")),
        PendingState::Failed => (Tone::Bad, t!(page, "change-failed")),
    }
}
