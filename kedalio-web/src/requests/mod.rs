//! Requests: who asks for what and why, the owner's answer, and the rule that would spare it.

mod answer;
mod call;
mod reasons;
mod screen;
mod trail;

use kedalio_core::{Actor, Answer, Call, Request, RequestState, TeamId, TeamView};
use kedalio_service::RequestFilter;

pub(crate) use self::answer::Origin;
pub(crate) use self::call::shortened;
pub(crate) use self::reasons::reason;
use super::teams;
use super::ui::*;

const ROW_LENGTH: usize = 100;
const REASONS_ON_CARD: usize = 3;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/requests/{id}", get(screen::show).post(answer::give))
        .route("/requests/{id}/rule", post(answer::make_rule))
}

/// The requests that wait for the owner, the oldest first, so that a new one displaces none.
pub(crate) async fn for_owner(page: &Page, team: Option<&TeamId>) -> Result<Vec<Request>, Fault> {
    let filter = RequestFilter {
        state: Some(RequestState::Pending),
        holder: Some(Actor::Owner),
        team: team.cloned(),
        before: None,
    };
    let mut requests = page.service.requests(&page.caller, &filter).await?;
    requests.sort_by_key(|request| request.trail.last().map(|step| step.at));
    Ok(requests)
}

/// A team's latest requests, the newest first.
pub(crate) async fn of_team(page: &Page, team: &TeamId) -> Result<Vec<Request>, Fault> {
    let filter = RequestFilter { team: Some(team.clone()), ..RequestFilter::default() };
    Ok(page.service.requests(&page.caller, &filter).await?)
}

pub(crate) fn is_for_owner(request: &Request) -> bool {
    request.state == RequestState::Pending && request.holder == Actor::Owner
}

/// A pending request among other things. It can be answered here only if all of it fits.
pub(crate) fn card(page: &Page, request: &Request, team: &TeamView, origin: Origin) -> Markup {
    let address = format!("/requests/{}", request.id);
    let fits = call::fits_a_card(request);
    html! {
        article.card.calling.stack.(tone(request).class()) id={ "request-" (request.id) } {
            header.stack.snug {
                .spread.top {
                    h3 { a href=(address) { (question(page, request)) } }
                    @if request.serious { (state_badge(page, request)) }
                }
                @if let Some(run) = team.runs.iter().find(|run| run.id == request.run) {
                    p.item-meta.one-line { (text(&teams::title(run))) }
                }
                .item-meta.dotted {
                    @if let Some(project) = &team.project { span { (text(project)) } }
                    (age(page, request))
                }
            }
            @if fits { (call::whole(page, request)) } @else { (call::beginning(request)) }
            (reasons::list(page, request, REASONS_ON_CARD))
            @if fits {
                (answer::buttons(page, request, origin, &Form::default()))
            } @else {
                .actions { a.button.primary href=(address) { (t!(page, "requests-read-all")) } }
            }
        }
    }
}

pub(crate) fn rows<'a>(words: &Words, requests: impl IntoIterator<Item = &'a Request>) -> Markup {
    html! {
        ul.list {
            @for request in requests {
                li id={ "request-" (request.id) } {
                    a.item href={ "/requests/" (request.id) } {
                        .item-main {
                            (glimpse(&request.call))
                            .spread.top {
                                .item-meta.dotted {
                                    span { (teams::agent_name(words, &request.run)) }
                                    (age(words, request))
                                }
                                (state_badge(words, request))
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The start of a call, within a line.
pub(crate) fn glimpse(call: &Call) -> Markup {
    code(&shortened(call.subject().unwrap_or(&call.tool), ROW_LENGTH))
}

fn age(words: &Words, request: &Request) -> Markup {
    html! { @if let Some(step) = request.trail.first() { span { (words.ago(step.at)) } } }
}

/// Such as "Agent 3 asks to run a command".
fn question(words: &Words, request: &Request) -> String {
    let (agent, tool) = (teams::agent_name(words, &request.run), &request.call.tool);
    match tool.as_str() {
        _ if !request.pushes.is_empty() => t!(words, "requests-asks-push", agent = agent),
        "Bash" => t!(words, "requests-asks-run", agent = agent),
        "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => {
            t!(words, "requests-asks-write", agent = agent)
        }
        "Read" => t!(words, "requests-asks-read", agent = agent),
        "WebFetch" => t!(words, "requests-asks-fetch", agent = agent),
        _ => t!(words, "requests-asks-use", agent = agent, tool = excerpt(tool, ROW_LENGTH)),
    }
}

fn tone(request: &Request) -> Tone {
    match request.state {
        RequestState::Pending if request.serious => Tone::Bad,
        RequestState::Pending => Tone::Warn,
        RequestState::Allowed => Tone::Good,
        RequestState::Denied => Tone::Bad,
        RequestState::Withdrawn | RequestState::Unanswered => Tone::Neutral,
    }
}

fn state_name(words: &Words, request: &Request) -> String {
    let answer = request.closing.as_ref().and_then(|closing| closing.answer);
    match (request.state, &request.holder) {
        (RequestState::Pending, _) if request.serious => t!(words, "requests-serious"),
        (RequestState::Pending, Actor::Owner) => t!(words, "teams-waits-for-you"),
        (RequestState::Pending, Actor::Run(holder)) => {
            t!(words, "requests-with", agent = teams::agent_name(words, holder))
        }
        (RequestState::Allowed, _) if answer == Some(Answer::Session) => {
            t!(words, "requests-allowed-session")
        }
        (RequestState::Allowed, _) => t!(words, "requests-allowed"),
        (RequestState::Denied, _) => t!(words, "requests-denied"),
        (RequestState::Withdrawn, _) => t!(words, "requests-withdrawn"),
        (RequestState::Unanswered, _) => t!(words, "requests-unanswered"),
    }
}

fn state_badge(words: &Words, request: &Request) -> Markup {
    badge(tone(request), state_name(words, request))
}
