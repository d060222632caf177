//! A change that is held for the owner: exactly what it would do, to confirm or decline.

use axum::response::Response;
use kedalio_core::api::MergeMethod;
use kedalio_core::held::{Asker, Difference, HeldChange, HeldState, Loosening, Subject};
use kedalio_service::Error;

use super::passkeys::{self, Ceremony};
use super::shell::*;
use super::system::{data_class, host_token};
use crate::problem::status_of;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/changes/{id}", get(show))
        .route("/changes/{id}/confirm/challenge", post(challenge))
        .route("/changes/{id}/confirm", post(confirm_change))
        .route("/changes/{id}/decline", post(decline))
}

/// The changes that wait, each as a link to its page.
pub(super) fn list(page: &Page, changes: &[HeldChange]) -> Markup {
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
    let is_pending = change.state == HeldState::Pending;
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
        (particulars(page, &change))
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

fn outcome(page: &Page, change: &HeldChange) -> Markup {
    let is_new_passkey = change.preview.loosenings.contains(&Loosening::PasskeyAdded);
    let (tone, said) = match (change.state, &change.passkey) {
        (HeldState::Pending, _) if is_new_passkey => (Tone::Warn, t!(page, "change-other-passkey")),
        (HeldState::Pending, _) => {
            (Tone::Warn, t!(page, "change-waits", due = page.date_time(change.due)))
        }
        (HeldState::Confirmed, Some(name)) => {
            (Tone::Good, t!(page, "change-made-with", name = plain(name)))
        }
        (HeldState::Confirmed, None) => (Tone::Good, t!(page, "change-made")),
        (HeldState::Declined, _) => (Tone::Neutral, t!(page, "change-not-made")),
        (HeldState::Lapsed, _) => (Tone::Neutral, t!(page, "change-too-late")),
        (HeldState::Outdated, _) => (Tone::Bad, t!(page, "change-overtaken")),
        (HeldState::Failed, _) => (Tone::Bad, t!(page, "change-could-not")),
    };
    let problem = change.problem.as_deref().map(|it| prose(&sentence(it)));
    notice(tone, html! { p { (said) } @if let Some(problem) = problem { (problem) } })
}

fn particulars(page: &Page, change: &HeldChange) -> Markup {
    let differences = &change.preview.differences;
    let body = match &change.preview.subject {
        Subject::Merge { repository, title, head, base, commit, method, .. } => facts([
            (t!(page, "change-pull"), Some(text(title))),
            (t!(page, "change-repository"), Some(code(repository))),
            (t!(page, "change-branches"), Some(html! { (code(head)) " → " (code(base)) })),
            (t!(page, "change-commit"), Some(code(commit))),
            (t!(page, "change-method"), Some(html! { (merge_method(page, *method)) })),
        ]),
        _ if differences.is_empty() => return html! {},
        _ => html! { @for it in differences { (difference(page, it)) } },
    };
    html! { section { h2 { (t!(page, "change-what")) } .card.stack { (body) } } }
}

fn difference(page: &Page, Difference { setting, removed, added }: &Difference) -> Markup {
    html! {
        .difference {
            h3 { (setting_name(page, setting)) }
            pre.code.diff {
                code {
                    @for entry in removed { span.removed { "− " (text(entry)) } }
                    @for entry in added { span.added { "+ " (text(entry)) } }
                }
            }
        }
    }
}

/// A setting that has no name here is shown by its key, and never left out.
fn setting_name(page: &Page, setting: &str) -> String {
    match setting.split_once('.').unwrap_or((setting, "")) {
        ("name", _) => t!(page, "change-name"),
        ("repository", _) => t!(page, "change-repository"),
        ("base_branch", _) => t!(page, "change-base-branch"),
        ("protected", _) => t!(page, "change-protected"),
        ("forge", _) => t!(page, "change-forge"),
        ("data_class", _) => t!(page, "change-data-class"),
        ("engine", _) => t!(page, "change-engine"),
        ("accounts", _) => t!(page, "change-accounts"),
        ("models", _) => t!(page, "change-models"),
        ("setup_command", _) => t!(page, "change-setup-command"),
        ("setup_timeout", _) => t!(page, "change-setup-timeout"),
        ("cleared", _) => t!(page, "system-account-cleared"),
        ("is_sandboxed", _) => t!(page, "system-sandbox"),
        ("delegation", list) => t!(page, "change-delegation", list = list),
        ("rules", list) | (list @ ("ask" | "serious" | "deny"), _) => {
            t!(page, "change-rules", list = list)
        }
        _ => setting.to_owned(),
    }
}

fn loosening(page: &Page, loosening: &Loosening) -> Markup {
    let (said, what) = match loosening {
        Loosening::SeriousRuleRemoved { rule } => (t!(page, "change-drops-rule"), Some(rule)),
        Loosening::BranchUnprotected { branch } => (t!(page, "change-unprotects"), Some(branch)),
        Loosening::DefaultBranchUnprotected => (t!(page, "change-unprotects-default"), None),
        Loosening::ProtectedMerge { branch } => (t!(page, "change-merges"), Some(branch)),
        Loosening::RepositoryChanged { repository } => (t!(page, "change-moves"), Some(repository)),
        Loosening::DataClassLowered { from, to } => {
            let (from, to) = (data_class(page, *from), data_class(page, *to));
            (t!(page, "change-lowers", from = from, to = to), None)
        }
        Loosening::ClearanceRaised { to } => {
            (t!(page, "change-clears", to = data_class(page, *to)), None)
        }
        Loosening::SetupChanged { command } => (t!(page, "change-setup"), Some(command)),
        Loosening::SandboxOff => (t!(page, "change-sandbox-off"), None),
        Loosening::ProjectRemoved => (t!(page, "projects-removal-loosens"), None),
        Loosening::HostAdded => (t!(page, "change-adds-host"), None),
        Loosening::PasskeyAdded => (t!(page, "change-adds-passkey"), None),
        Loosening::PasskeyRemoved => (t!(page, "change-removes-passkey"), None),
        Loosening::Allowed { rule } => (t!(page, "change-allows"), Some(rule)),
        Loosening::ExceptionMade { rule, .. } => (t!(page, "change-exception"), Some(rule)),
        Loosening::RestrictionRemoved { rule } => (t!(page, "change-drops-limit"), Some(rule)),
    };
    html! { (said) @if let Some(what) = what { " " (code(what)) } }
}

fn title(page: &Page, subject: &Subject) -> String {
    match subject {
        Subject::NewProject { project } => t!(page, "change-of-new-project", name = plain(project)),
        Subject::Project { project } => t!(page, "change-of-project", name = plain(project)),
        Subject::RemovedProject { project } => {
            t!(page, "projects-removal", name = project.as_str())
        }
        Subject::Rules => t!(page, "change-of-rules"),
        Subject::Merge { project, number, .. } => {
            t!(page, "change-of-merge", name = plain(project), number = number.to_string())
        }
        Subject::Account { account } => t!(page, "change-of-account", name = plain(account)),
        Subject::Host { host } => t!(page, "change-of-host", name = plain(host)),
        Subject::Passkey { name } => t!(page, "change-of-passkey", name = plain(name)),
    }
}

/// Where the owner was, or would go next.
fn place(subject: &Subject) -> String {
    match subject {
        Subject::Project { project } | Subject::Merge { project, .. } => {
            format!("/projects/{}", segment(project))
        }
        Subject::NewProject { .. } | Subject::RemovedProject { .. } | Subject::Rules => {
            "/projects".to_owned()
        }
        Subject::Account { .. } => "/system/keys".to_owned(),
        Subject::Host { .. } => "/system/hosts".to_owned(),
        Subject::Passkey { .. } => "/system/passkeys".to_owned(),
    }
}

fn asked(page: &Page, change: &HeldChange) -> Markup {
    let asked = match change.asker {
        Asker::Owner => t!(page, "change-by-owner"),
        Asker::Connector => t!(page, "change-by-connector"),
    };
    html! { (asked) " " (page.ago(change.at)) }
}

fn state(page: &Page, state: HeldState) -> Markup {
    match state {
        HeldState::Pending => badge(Tone::Warn, t!(page, "change-pending")),
        HeldState::Confirmed => badge(Tone::Good, t!(page, "change-confirmed")),
        HeldState::Declined => badge(Tone::Neutral, t!(page, "change-declined")),
        HeldState::Lapsed => badge(Tone::Neutral, t!(page, "change-lapsed")),
        HeldState::Outdated => badge(Tone::Bad, t!(page, "change-outdated")),
        HeldState::Failed => badge(Tone::Bad, t!(page, "change-failed")),
    }
}

fn merge_method(page: &Page, method: MergeMethod) -> String {
    match method {
        MergeMethod::Merge => t!(page, "change-method-merge"),
        MergeMethod::Squash => t!(page, "change-method-squash"),
        MergeMethod::Rebase => t!(page, "change-method-rebase"),
    }
}
