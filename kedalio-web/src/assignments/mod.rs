//! The routes of the assignment pages, and their list: recurring, once, and on an event.

mod backlog;
mod detail;
mod edit;
mod follow_ups;
mod history;
mod new;
mod schedule;
mod webhook;
mod when;

use axum::routing::{get, post};
use kedalio_core::Outcome;
use kedalio_core::assignment::{AssignmentId, AssignmentState, AssignmentView, Group, When};
use kedalio_text::t;
use maud::{Markup, html};

pub(crate) use self::history::skip_reason;
use crate::labels;
use crate::projects::Tab;
use crate::ui::{self, Locale, Page, PageResult, Path, Routes, Section, Tone};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/assignments", get(all))
        .route("/assignments/new", get(new::show).post(new::add))
        .route("/assignments/new/read-back", post(when::preview))
        .route("/assignments/{id}", get(detail::show))
        .route("/assignments/{id}/edit", get(edit::show).post(edit::save))
        .route("/assignments/{id}/firings/{number}/cancel", post(history::cancel))
        .route("/backlog", get(backlog::show).post(backlog::queue))
        .route("/assignments/{id}/renew", post(webhook::renew))
        .route("/assignments/{id}/{action}", post(detail::apply_action))
        .route("/follow-ups/{id}/cancel", post(follow_ups::cancel))
        .route("/projects/{name}/assignments", get(of_project))
}

fn address(id: &AssignmentId) -> String {
    format!("/assignments/{id}")
}

fn title(locale: &Locale, AssignmentView { plan, .. }: &AssignmentView) -> String {
    match plan.when {
        When::Backlog { .. } => t!(locale, "backlog-of", project = &plan.project),
        _ => labels::title(&plan.brief),
    }
}

fn describe(locale: &Locale, assignment: &AssignmentView) -> String {
    match assignment.plan.when {
        When::At { at } => locale.date_time(at, locale.now),
        _ => locale.when_of(assignment),
    }
}

fn has_lost_leader(assignment: &AssignmentView) -> bool {
    assignment.state != AssignmentState::Closed
        && assignment.leader.as_ref().is_some_and(|it| it.is_gone)
}

async fn all(page: Page) -> PageResult {
    let screen = page.screen(Section::Assignments, t!(page, "nav-assignments"));
    if page.service.projects().list(&page.caller).await?.is_empty() {
        return Ok(
            screen.render(ui::needs_a_project(&page, t!(page, "assignments-no-project-advice")))
        );
    }
    let groups = groups(&page, None).await?;
    Ok(screen.actions(new_button(&page, None)).live("/assignments").render(groups))
}

async fn of_project(page: Page, Path(name): Path<String>) -> PageResult {
    if page.service.projects().is_removed(&page.caller, &name).await? {
        return Ok(ui::redirect(Tab::Teams.address(&name)));
    }
    let project = page.service.projects().get(&page.caller, &name).await?;
    let groups = groups(&page, Some(&name)).await?;
    let screen = Tab::Assignments.screen(&page, &project).live(Tab::Assignments.address(&name));
    Ok(screen.actions(new_button(&page, Some(&name))).render(groups))
}

fn new_button(page: &Page, project: Option<&str>) -> Markup {
    html! {
        a.button href=(ui::with_project("/backlog", project)) { (t!(page, "backlog-queue")) }
        (ui::new_button(&ui::with_project("/assignments/new", project), t!(page, "assignments-new")))
    }
}

async fn groups(page: &Page, project: Option<&str>) -> PageResult<Markup> {
    let mut all = page.service.assignments().list(&page.caller, project).await?;
    let follow_ups = page.service.runs().follow_ups(&page.caller, project).await?;
    if all.is_empty() && follow_ups.is_empty() {
        let (address, advice) =
            (ui::with_project("/assignments/new", project), t!(page, "assignments-what"));
        let action = Some((address.as_str(), t!(page, "assignments-first")));
        return Ok(ui::empty_state(t!(page, "assignments-none"), advice, action));
    }
    all.sort_by_key(|item| (item.state != AssignmentState::Active, item.next.is_none(), item.next));
    let groups = [
        (Group::Recurring, t!(page, "assignments-recurring"), t!(page, "assignments-no-recurring")),
        (Group::Once, t!(page, "assignments-once"), t!(page, "assignments-no-once")),
        (Group::OnEvent, t!(page, "assignments-on-event"), t!(page, "assignments-no-event")),
    ];
    let rows = |group, are_over| -> Vec<_> {
        let members = all.iter().filter(|item| item.group == group && is_over(item) == are_over);
        let members = members.map(|item| row(page, item, project.is_none()));
        let follow_ups = follow_ups.iter().filter(|_| group == Group::Once);
        let follow_ups = follow_ups.filter(|item| item.state.is_settled() == are_over);
        let follow_ups = follow_ups.map(|item| follow_ups::row(page, item, project.is_none()));
        members.chain(follow_ups).collect()
    };
    Ok(html! {
        @for (group, heading, advice) in groups {
            @let (open, over) = (rows(group, false), rows(group, true));
            section {
                h2 { (heading) }
                @if open.is_empty() { p.muted { (advice) } } @else { ul.list { @for row in open { (row) } } }
                @if !over.is_empty() {
                    details.past {
                        summary { (t!(page, "assignments-over", count = over.len())) }
                        ul.list { @for row in over { (row) } }
                    }
                }
            }
        }
    })
}

fn is_over(assignment: &AssignmentView) -> bool {
    let is_at_work = assignment.latest.as_ref().is_some_and(|firing| firing.live_team().is_some());
    matches!(assignment.state, AssignmentState::Done | AssignmentState::Closed) && !is_at_work
}

fn row(page: &Page, assignment: &AssignmentView, shows_project: bool) -> Markup {
    let AssignmentView { id, plan, state, next, latest, .. } = assignment;
    let details = html! {
        .item-meta.dotted {
            @if shows_project { span { (ui::text(&plan.project)) } }
            span { (ui::text(&describe(page, assignment))) }
            @if plan.when.is_backlog() { span { (t!(page, "backlog-waiting", count = assignment.waiting)) } }
            @if let Some(next) = next.filter(|_| assignment.group != Group::Once) {
                span { (t!(page, "assignments-next-at", time = page.short_time(next, page.now))) }
            }
        }
    };
    // On an active assignment, a firing's "Done" would read as if the assignment had ended.
    let latest = latest.as_ref().filter(|firing| match state {
        _ if plan.when.is_backlog() || has_lost_leader(assignment) => false,
        AssignmentState::Active => firing.outcome != Some(Outcome::Done),
        _ => *state == AssignmentState::Done,
    });
    let badge = latest.map_or_else(
        || state_badge(page, assignment),
        |firing| history::result_badge(page, firing),
    );
    let link = ui::link_row(address(id), ui::text(&title(page, assignment)), details, badge);
    html! { li id={ "assignment-" (id) } { (link) } }
}

fn state_badge(locale: &Locale, assignment: &AssignmentView) -> Markup {
    match assignment.state {
        _ if has_lost_leader(assignment) => {
            ui::badge(Tone::Bad, t!(locale, "assignments-no-leader"))
        }
        AssignmentState::Active => ui::badge(Tone::Good, t!(locale, "assignments-active")),
        AssignmentState::Paused => ui::badge(Tone::Warn, t!(locale, "assignments-paused")),
        AssignmentState::Done => ui::badge(Tone::Neutral, t!(locale, "assignments-done")),
        AssignmentState::Closed => ui::badge(Tone::Neutral, t!(locale, "assignments-closed")),
    }
}
