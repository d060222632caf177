//! Assignments, listed in their three groups: for all projects, or as one project's tab.

mod follow_ups;
mod history;
mod hook;
mod new;
mod one;
mod when;

use kedalio_core::Outcome;
use kedalio_core::assignment::{AssignmentId, AssignmentState, AssignmentView, Group};

pub(crate) use self::history::hindrance;
use super::projects::Tab;
use super::ui::*;

const TITLE_LENGTH: usize = 90;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/assignments", get(all))
        .route("/assignments/new", get(new::show).post(new::add))
        .route("/assignments/new/read-back", post(when::preview))
        .route("/assignments/{id}", get(one::show))
        .route("/assignments/{id}/renew", post(hook::renew))
        .route("/assignments/{id}/{action}", post(one::act))
        .route("/follow-ups/{id}/cancel", post(follow_ups::cancel))
        .route("/projects/{name}/assignments", get(of_project))
}

fn address(id: &AssignmentId) -> String {
    format!("/assignments/{id}")
}

fn title(assignment: &AssignmentView) -> String {
    excerpt(&assignment.plan.brief, TITLE_LENGTH)
}

async fn all(page: Page) -> Shown {
    let screen = page.screen(Section::Assignments, t!(page, "nav-assignments"));
    if page.service.projects(&page.caller).await?.is_empty() {
        return Ok(screen.show(needs_a_project(&page)));
    }
    let groups = groups(&page, None).await?;
    Ok(screen.actions(new_button(&page, None)).live("/assignments").show(groups))
}

async fn of_project(page: Page, Id(name): Id<String>) -> Shown {
    let project = page.service.project(&page.caller, &name).await?;
    let groups = groups(&page, Some(&name)).await?;
    let screen = Tab::Assignments.screen(&page, &project).live(Tab::Assignments.address(&name));
    Ok(screen.actions(new_button(&page, Some(&name))).show(groups))
}

fn needs_a_project(page: &Page) -> Markup {
    let action = Some(("/projects/new", t!(page, "projects-new")));
    empty(t!(page, "assignments-no-project"), t!(page, "assignments-no-project-advice"), action)
}

fn new_address(project: Option<&str>) -> String {
    let query = project.map(|name| format!("?project={}", segment(name)));
    format!("/assignments/new{}", query.unwrap_or_default())
}

fn new_button(page: &Page, project: Option<&str>) -> Markup {
    html! {
        a.button.primary href=(new_address(project)) { (icon(Icon::Plus)) (t!(page, "assignments-new")) }
    }
}

async fn groups(page: &Page, project: Option<&str>) -> Result<Markup, Fault> {
    let mut all = page.service.assignments(&page.caller, project).await?;
    let follow_ups = page.service.follow_ups(&page.caller, project).await?;
    if all.is_empty() && follow_ups.is_empty() {
        let (address, advice) = (new_address(project), t!(page, "assignments-what"));
        let action = Some((address.as_str(), t!(page, "assignments-first")));
        return Ok(empty(t!(page, "assignments-none"), advice, action));
    }
    all.sort_by_key(|it| (it.state != AssignmentState::Active, it.next.is_none(), it.next));
    let groups = [
        (Group::Recurring, t!(page, "assignments-recurring"), t!(page, "assignments-no-recurring")),
        (Group::Once, t!(page, "assignments-once"), t!(page, "assignments-no-once")),
        (Group::OnEvent, t!(page, "assignments-on-event"), t!(page, "assignments-no-event")),
    ];
    let rows = |group, are_over| -> Vec<_> {
        let members = all.iter().filter(|it| it.group == group && is_over(it) == are_over);
        let set_by_agents = follow_ups
            .iter()
            .filter(|it| group == Group::Once && it.state.is_settled() == are_over);
        let set_by_agents = set_by_agents.map(|it| follow_ups::row(page, it, project.is_none()));
        members.map(|it| row(page, it, project.is_none())).chain(set_by_agents).collect()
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
    let is_at_work = assignment.latest.as_ref().is_some_and(|it| it.live_team().is_some());
    matches!(assignment.state, AssignmentState::Done | AssignmentState::Closed) && !is_at_work
}

fn row(page: &Page, assignment: &AssignmentView, names_project: bool) -> Markup {
    let AssignmentView { id, plan, state, next, latest, .. } = assignment;
    html! {
        li id={ "assignment-" (id) } { a.item href=(address(id)) {
            .item-main {
                .item-title { (text(&title(assignment))) }
                .item-meta.dotted {
                    @if names_project { span { (text(&plan.project)) } }
                    span { (text(&when::in_words(page, &plan.when))) }
                    @if let Some(next) = next.filter(|_| assignment.group == Group::Recurring) {
                        span { (t!(page, "assignments-next-at", time = page.moment(next))) }
                    }
                }
            }
            @match (state, latest) {
                // "Done" would read as the end of one that goes on.
                (AssignmentState::Active, Some(latest)) if latest.outcome != Some(Outcome::Done) => {
                    (history::result_badge(page, latest))
                }
                (AssignmentState::Done, Some(latest)) => { (history::result_badge(page, latest)) }
                _ => (state_badge(page, *state)),
            }
        } }
    }
}

fn state_badge(words: &Words, state: AssignmentState) -> Markup {
    match state {
        AssignmentState::Active => badge(Tone::Good, t!(words, "assignments-active")),
        AssignmentState::Paused => badge(Tone::Warn, t!(words, "assignments-paused")),
        AssignmentState::Done => badge(Tone::Neutral, t!(words, "assignments-done")),
        AssignmentState::Closed => badge(Tone::Neutral, t!(words, "assignments-closed")),
    }
}
