//! Requests for permission, as cards and rows on other pages, and the routes that answer them.

mod answer;
mod call;
mod covered;
mod detail;
mod history;
mod question;
mod queue;
mod reasons;
mod teams;

use axum::routing::{get, post};
use kedalio_core::{Actor, Answer, Call, Request, RequestState, TeamId, TeamView};
use kedalio_service::RequestFilter;
use kedalio_text::{excerpt, t};
use maud::{Markup, html};

pub(crate) use self::answer::Origin;
pub(crate) use self::call::shortened;
pub(crate) use self::queue::{for_owner, more_link};
pub(crate) use self::reasons::reason;
pub(crate) use self::teams::Teams;
use crate::labels::{self, agent_name};
use crate::ui::{self, Form, Locale, Page, PageResult, Routes, Tone};

const ROW_LENGTH: usize = 100;
const REASONS_ON_CARD: usize = 3;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/requests", get(queue::show))
        .route("/requests/{id}", get(detail::show).post(detail::answer))
        .route("/requests/{id}/rule", post(detail::make_rule))
        .route("/requests/{id}/covered", post(covered::allow))
}

/// A team's latest requests, the newest first.
pub(crate) async fn of_team(page: &Page, team: &TeamId) -> PageResult<Vec<Request>> {
    let filter = RequestFilter { team: Some(team.clone()), ..RequestFilter::default() };
    Ok(page.service.requests().list(&page.caller, &filter).await?)
}

pub(crate) fn is_for_owner(request: &Request) -> bool {
    request.state == RequestState::Pending && request.holder == Actor::Owner
}

/// A pending request on another page. It can be answered there only if the whole call fits.
pub(crate) fn card(page: &Page, request: &Request, team: &TeamView, origin: Origin) -> Markup {
    let address = format!("/requests/{}", request.id);
    let (fits, (tone, state)) = (call::fits_a_card(request), state_label(page, request));
    html! {
        article.card.calling.stack.(tone.class()) id={ "request-" (request.id) } {
            header.stack.snug {
                .spread.top {
                    h3 { a href=(address) { (question(page, request)) } }
                    @if request.serious { (ui::badge(tone, state)) }
                }
                @if let Some(run) = team.runs.iter().find(|run| run.id == request.run) {
                    p.item-meta.one-line { (ui::text(&labels::title(&run.brief))) }
                }
                .item-meta.dotted {
                    @if let Some(project) = &team.project { span { (ui::text(project)) } }
                    (age(page, request))
                }
            }
            @if fits { (call::full(page, request)) } @else { (call::start(request)) }
            @if request.question.is_none() { (reasons::list(page, request, REASONS_ON_CARD)) }
            @if fits {
                (answer::buttons(page, request, team, origin, &Form::default()))
            } @else {
                .actions { a.button.primary href=(address) { (t!(page, "requests-read-all")) } }
            }
        }
    }
}

pub(crate) fn rows<'a>(locale: &Locale, requests: impl IntoIterator<Item = &'a Request>) -> Markup {
    html! {
        ul.list {
            @for request in requests {
                li id={ "request-" (request.id) } {
                    a.item href={ "/requests/" (request.id) } {
                        .item-main {
                            (preview_of(request))
                            .spread.top {
                                .item-meta.dotted {
                                    span { (agent_name(locale, &request.run)) }
                                    (age(locale, request))
                                }
                                (state_badge(locale, request))
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The start of a call, within a line.
pub(crate) fn preview(call: &Call) -> Markup {
    ui::code(&shortened(call.subject().unwrap_or(&call.tool), ROW_LENGTH))
}

/// The host that a request asks for, or else the start of its call.
pub(crate) fn preview_of(request: &Request) -> Markup {
    if let Some(question) = &request.question {
        return ui::text(&shortened(&question.text, ROW_LENGTH));
    }
    request.host.as_deref().map_or_else(|| preview(&request.call), ui::code)
}

fn age(locale: &Locale, request: &Request) -> Markup {
    html! { @if let Some(step) = request.trail.first() { span { (locale.ago(step.at)) } } }
}

/// Such as "Agent 3 asks to run a command".
fn question(locale: &Locale, request: &Request) -> String {
    let (agent, tool) = (agent_name(locale, &request.run), &request.call.tool);
    match tool.as_str() {
        _ if request.question.is_some() => t!(locale, "question-asks", agent = agent),
        _ if request.host.is_some() => t!(locale, "connections-asks", agent = agent),
        _ if !request.findings.is_empty() => t!(locale, "requests-asks-pass", agent = agent),
        _ if request.holds_back_work() => t!(locale, "requests-asks-push-files", agent = agent),
        _ if !request.pushes.is_empty() => t!(locale, "requests-asks-push", agent = agent),
        "Bash" => t!(locale, "requests-asks-run", agent = agent),
        "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => {
            t!(locale, "requests-asks-write", agent = agent)
        }
        "Read" => t!(locale, "requests-asks-read", agent = agent),
        "WebFetch" => t!(locale, "requests-asks-fetch", agent = agent),
        _ => t!(locale, "requests-asks-use", agent = agent, tool = excerpt(tool, ROW_LENGTH)),
    }
}

fn state_label(locale: &Locale, request: &Request) -> (Tone, String) {
    if let Some(ending) = question::ending(locale, request) {
        return (Tone::Neutral, ending);
    }
    let answer = request.resolution.as_ref().and_then(|resolution| resolution.answer);
    match (request.state, &request.holder) {
        (RequestState::Pending, _) if request.serious => {
            (Tone::Bad, t!(locale, "requests-serious"))
        }
        (RequestState::Pending, Actor::Owner) => (Tone::Warn, t!(locale, "teams-waits-for-you")),
        (RequestState::Pending, Actor::Run(holder)) => {
            (Tone::Warn, t!(locale, "requests-with", agent = agent_name(locale, holder)))
        }
        (RequestState::Allowed, _) if answer == Some(Answer::Session) => {
            (Tone::Good, t!(locale, "requests-allowed-session"))
        }
        (RequestState::Allowed, _) => (Tone::Good, t!(locale, "requests-allowed")),
        (RequestState::Denied, _) => (Tone::Bad, t!(locale, "requests-denied")),
        (RequestState::Withdrawn, _) => (Tone::Neutral, t!(locale, "requests-withdrawn")),
        (RequestState::Unanswered, _) => (Tone::Neutral, t!(locale, "requests-unanswered")),
    }
}

fn state_badge(locale: &Locale, request: &Request) -> Markup {
    let (tone, name) = state_label(locale, request);
    ui::badge(tone, name)
}
