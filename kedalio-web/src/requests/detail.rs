//! A request's page, where its notification leads, and the handlers of its forms.

use std::time::Duration;

use kedalio_api::{Offer, RequestAnswer};
use kedalio_core::{
    Answer, HeldBack, Refusal, Request, RequestId, RequestState, RunView, TeamView,
};
use kedalio_text::t;
use maud::{Markup, html};

use super::{Origin, answer, call, covered, history, question, reasons, state_label};
use crate::labels::{self, agent_name};
use crate::teams;
use crate::ui::{self, Form, Locale, Page, PageError, PageResult, Path, Section};

const REASONS_SHOWN: usize = 20;

pub(super) async fn show(page: Page, Path(id): Path<RequestId>) -> PageResult {
    screen(&page, &id, &Form::default()).await
}

async fn screen(page: &Page, id: &RequestId, form: &Form) -> PageResult {
    let mut request = page.service.requests().get(&page.caller, id, Duration::ZERO).await?;
    covered::update_reasons(page, &mut request).await?;
    let team = page.service.teams().get(&page.caller, id.team()).await?;
    let offers = page.service.projects().offers_after(&page.caller, id).await?;
    let covered = match request.is_precedent() {
        true => covered::offer(page, id, team.project.as_deref()).await?,
        false => html! {},
    };
    let is_pending = request.resolution.is_none();
    let (tone, state) = state_label(page, &request);
    let waits_for_it = |run: &&RunView| {
        is_pending && run.held_back.iter().flat_map(HeldBack::requests).any(|awaited| awaited == id)
    };
    let body = html! {
        .columns.wide-first {
            .stack {
                @if let Some(resolution) = &request.resolution {
                    (form.error_notice(page))
                    .notice.stack.tight.(tone.class()) #ending role="status" {
                        p { strong { (state) "." } " " (history::how_it_ended(page, resolution)) }
                        @if let Some(note) = &resolution.note { blockquote { (ui::prose(note)) } }
                    }
                }
                @for offer in &offers { (answer::offer(page, id, offer)) }
                (covered)
                section.card.calling[is_pending].(tone.class()) #call {
                    h2.label {
                        @if request.question.is_some() { (t!(page, "question-title")) }
                        @else if request.host.is_some() { (t!(page, "connections-host")) }
                        @else if request.holds_back_work() { (t!(page, "requests-pushed-files")) }
                        @else { (t!(page, "requests-call", tool = &request.call.tool)) }
                    }
                    (call::full(page, &request))
                    @if request.question.is_none() {
                        h2.label { (t!(page, "requests-why")) }
                        (reasons::list(page, &request, REASONS_SHOWN))
                        @if let Some(step) = request.trail.last() { p.small { (history::why(page, step)) } }
                        @if is_pending && request.deferred { p.small { (t!(page, "requests-deferred")) } }
                    }
                    @if is_pending { (answer::buttons(page, &request, &team, Origin::Request, form)) }
                }
                (teams::held_back::of_runs(page, team.runs.iter().filter(waits_for_it)))
            }
            .stack {
                section #who { h2 { (t!(page, "requests-who")) } .card { (requester(page, &request, &team)) } }
                section #trail { h2 { (t!(page, "requests-history")) } .card { (history::show(page, &request)) } }
            }
        }
    };
    let about = html! {
        .row {
            (ui::badge(tone, state))
            .dotted.small {
                @if let Some(project) = &team.project { span { (ui::text(project)) } }
                span { (ui::text(&labels::team_title(&team))) }
            }
        }
    };
    let screen =
        page.subscreen(Section::Today, question(page, &request)).subtitle(about).form(form);
    // An ended request changes no more.
    Ok(if is_pending { screen.live_for(format!("/requests/{id}"), &team.id) } else { screen }
        .render(body))
}

fn requester(locale: &Locale, request: &Request, team: &TeamView) -> Markup {
    let run = team.runs.iter().find(|run| run.id == request.run);
    let context = &request.context;
    let folder = context.cwd.as_ref().unwrap_or(&context.worktree);
    let agent = run.map(|run| {
        html! {
            a href={ "/runs/" (run.id) } { (agent_name(locale, &run.id)) }
            @if run.parent.is_some() { br; (ui::text(&labels::title(&run.brief))) }
        }
    });
    let team_link =
        html! { a href={ "/teams/" (team.id) } { (ui::text(&labels::team_title(team))) } };
    ui::description_list([
        (t!(locale, "requests-agent"), agent),
        (t!(locale, "requests-team"), Some(team_link)),
        (t!(locale, "teams-project"), team.project.as_deref().map(ui::text)),
        (t!(locale, "teams-host"), run.and_then(|run| run.host.as_deref()).map(ui::text)),
        (t!(locale, "requests-folder"), Some(ui::code(folder))),
        (t!(locale, "teams-branch"), context.branch.as_deref().map(ui::code)),
    ])
}

pub(super) async fn answer(page: Page, Path(id): Path<RequestId>, mut form: Form) -> PageResult {
    let (answer, answered) = if form.text("answer") == answer::ALWAYS {
        (Answer::Allow, page.service.projects().allow_always(&page.caller, &id).await)
    } else {
        let answer = form.choice(&page, "answer").ok_or(PageError::NoAnswer)?;
        let body = RequestAnswer { answer, note: form.optional("note") };
        (answer, page.service.requests().answer(&page.caller, &id, body).await)
    };
    let request = match answered {
        Ok(request) => request,
        Err(error) => {
            let is_late = matches!(error.refusal(), Some(Refusal::RequestClosed { .. }));
            form.refuse(if is_late { PageError::RequestEnded } else { error.into() });
            return screen(&page, &id, &form).await;
        }
    };
    let is_overruled = answer != Answer::Deny && request.state != RequestState::Allowed;
    let has_more_to_show =
        is_overruled || !page.service.projects().offers_after(&page.caller, &id).await?.is_empty();
    Ok(match form.text("back") {
        "today" if !has_more_to_show => ui::redirect_saved("/"),
        "team" if !has_more_to_show => ui::redirect_saved(format!("/teams/{}", id.team())),
        _ => ui::redirect(format!("/requests/{id}")),
    })
}

pub(super) async fn make_rule(page: Page, Path(id): Path<RequestId>, form: Form) -> PageResult {
    let offer = Offer::new(form.text("project"), form.text("rule").into());
    page.service.projects().accept_offer(&page.caller, offer).await?;
    Ok(ui::redirect_saved(format!("/requests/{id}")))
}
