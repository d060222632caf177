//! One request's screen, where a notification leads.

use std::time::Duration;

use axum::http::StatusCode;
use kedalio_core::{Request, RequestId, TeamView};

use super::{Origin, answer, call, question, reasons, state_badge, state_name, tone, trail};
use crate::teams;
use crate::ui::*;

const REASONS_SHOWN: usize = 20;

pub(super) async fn show(page: Page, Id(id): Id<RequestId>) -> Shown {
    with(&page, &id, &Form::default(), StatusCode::OK).await
}

pub(super) async fn with(page: &Page, id: &RequestId, form: &Form, status: StatusCode) -> Shown {
    let request = page.service.request(&page.caller, id, Duration::ZERO).await?;
    let team = page.service.team(&page.caller, id.team()).await?;
    let offers = page.service.offers_after(&page.caller, id).await?;
    let is_pending = request.closing.is_none();
    let body = html! {
        .columns.wide-first {
            .stack {
                @if let Some(closing) = &request.closing {
                    (form.problem())
                    .notice.stack.tight.(tone(&request).class()) #ending role="status" {
                        p { strong { (state_name(page, &request)) "." } " " (trail::how_it_ended(page, closing)) }
                        @if let Some(note) = &closing.note { blockquote { (prose(note)) } }
                    }
                }
                @for offer in &offers { (answer::offer(page, id, offer)) }
                section.card.calling[is_pending].(tone(&request).class()) #call {
                    h2.label { (t!(page, "requests-call", tool = &request.call.tool)) }
                    (call::whole(page, &request))
                    h2.label { (t!(page, "requests-why")) }
                    (reasons::list(page, &request, REASONS_SHOWN))
                    @if let Some(step) = request.trail.last() { p.small { (trail::why(page, step)) } }
                    @if is_pending { (answer::buttons(page, &request, Origin::Request, form)) }
                }
            }
            .stack {
                section #who { h2 { (t!(page, "requests-who")) } .card { (who(page, &request, &team)) } }
                section #trail { h2 { (t!(page, "requests-trail")) } .card { (trail::show(page, &request)) } }
            }
        }
    };
    let about = html! {
        .row {
            (state_badge(page, &request))
            .dotted.small {
                @if let Some(project) = &team.project { span { (text(project)) } }
                span { (text(&teams::title(teams::lead(&team)))) }
            }
        }
    };
    let screen = page.screen(Section::Today, question(page, &request)).lead(about).status(status);
    let screen = screen.back("/", t!(page, "nav-today"));
    // An ended request changes no more.
    Ok(if is_pending { screen.live_for(format!("/requests/{id}"), &team.id) } else { screen }
        .show(body))
}

fn who(words: &Words, request: &Request, team: &TeamView) -> Markup {
    let run = team.runs.iter().find(|run| run.id == request.run);
    let context = &request.context;
    let asker = run.map(|run| {
        html! {
            a href={ "/runs/" (run.id) } { (teams::agent_name(words, &run.id)) }
            @if run.parent.is_some() { br; (text(&teams::title(run))) }
        }
    });
    let team_link =
        html! { a href={ "/teams/" (team.id) } { (text(&teams::title(teams::lead(team)))) } };
    facts([
        (t!(words, "requests-agent"), asker),
        (t!(words, "requests-team"), Some(team_link)),
        (t!(words, "teams-project"), team.project.as_deref().map(text)),
        (t!(words, "teams-host"), run.and_then(|run| run.host.as_deref()).map(text)),
        (
            t!(words, "requests-folder"),
            Some(code(context.cwd.as_ref().unwrap_or(&context.worktree))),
        ),
        (t!(words, "teams-branch"), context.branch.as_deref().map(code)),
    ])
}
