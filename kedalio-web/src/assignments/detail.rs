//! An assignment's page: its settings, its history, and its buttons.

use chrono::TimeDelta;
use kedalio_core::assignment::{
    AssignmentId, AssignmentState, AssignmentView, Audience, Plan, Related, When,
};
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use super::{address, describe, has_lost_leader, history, state_badge, title};
use crate::labels;
use crate::projects::Tab;
use crate::ui::{self, Form, Page, PageResult, Paging, Path, Query, Section, Tone};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Run,
    Pause,
    Resume,
    Close,
    Delete,
}

pub(super) async fn apply_action(
    page: Page,
    Path((id, action)): Path<(AssignmentId, Action)>,
    form: Form,
) -> PageResult {
    let (assignments, caller) = (page.service.assignments(), &page.caller);
    match action {
        Action::Run => drop(assignments.run_now(caller, &id, form.optional("key")).await?),
        Action::Pause => drop(assignments.pause(caller, &id).await?),
        Action::Resume => drop(assignments.resume(caller, &id).await?),
        Action::Close => drop(assignments.close(caller, &id).await?),
        Action::Delete => {
            assignments.delete(caller, &id).await?;
            return Ok(ui::redirect("/assignments"));
        }
    }
    Ok(ui::redirect(address(&id)))
}

pub(super) async fn show(
    page: Page,
    Path(id): Path<AssignmentId>,
    Query(paging): Query<Paging<u64>>,
) -> PageResult {
    let assignment = page.service.assignments().get(&page.caller, &id).await?;
    let history = history::list(&page, &assignment, paging.before).await?;
    let watch = page.service.triggers().watch(&page.caller, &id).await?;
    let (problem, notices) = watch.map(|watch| (watch.problem, watch.notices)).unwrap_or_default();
    let (plan, path) = (&assignment.plan, address(&id));
    let subtitle = html! {
        .row { (state_badge(&page, &assignment)) (ui::text(&describe(&page, &assignment))) }
    };
    let query = paging.before.map(|number| format!("?before={number}")).unwrap_or_default();
    let screen = page.subscreen(Section::Assignments, title(&page, &assignment)).subtitle(subtitle);
    let screen = screen.actions(actions(&page, &path, &assignment)).live(format!("{path}{query}"));
    Ok(screen.render(html! {
        @if has_lost_leader(&assignment) { (ui::notice(Tone::Bad, t!(page, "assignments-no-leader-advice"))) }
        @for notice in problem.iter().chain(&notices) { (ui::notice(Tone::Warn, page.paragraph(notice))) }
        .columns {
            section { h2 { (t!(page, "assignments-history")) } (history) }
            section {
                h2 { (t!(page, "assignments-details")) }
                .card.stack {
                    @if !plan.brief.trim().is_empty() && plan.brief.trim() != title(&page, &assignment) { (ui::prose(&plan.brief)) }
                    (details(&page, &assignment))
                }
                .actions { (destructive_actions(&page, &path, &assignment)) }
            }
        }
    }))
}

fn actions(page: &Page, path: &str, assignment: &AssignmentView) -> Markup {
    let (state, plan) = (assignment.state, &assignment.plan);
    let toggle = match state {
        AssignmentState::Active => Some(("pause", t!(page, "assignments-pause"))),
        AssignmentState::Paused => Some(("resume", t!(page, "assignments-resume"))),
        AssignmentState::Done | AssignmentState::Closed => None,
    };
    html! {
        @if state != AssignmentState::Closed { a.button href={ (path) "/edit" } { (t!(page, "assignments-edit")) } }
        @if let Some((action, label)) = toggle { (ui::post_button(format!("{path}/{action}"), label)) }
        @if state != AssignmentState::Closed && plan.when.is_backlog() {
            (ui::new_button(&ui::with_project("/backlog", Some(&plan.project)), t!(page, "backlog-queue")))
        } @else if state != AssignmentState::Closed {
            form method="post" action={ (path) "/run" } {
                (ui::idempotency_key())
                button.primary { (t!(page, "assignments-run-now")) }
            }
        }
    }
}

fn destructive_actions(page: &Page, path: &str, assignment: &AssignmentView) -> Markup {
    let is_open = assignment.state != AssignmentState::Closed;
    let followers = assignment.followers.iter().map(|it| page.quoted(name_of(it)));
    let follow_ups = assignment.follow_ups.iter().map(|it| page.quoted(&labels::title(&it.brief)));
    let ends = [
        (assignment.waiting > 0)
            .then(|| t!(page, "assignments-ends-waiting", count = assignment.waiting)),
        (followers.len() > 0).then(|| {
            t!(page, "assignments-ends-followers", names = page.language.all_of(followers))
        }),
        (follow_ups.len() > 0).then(|| {
            t!(page, "assignments-ends-follow-ups", names = page.language.all_of(follow_ups))
        }),
    ];
    let with_ends = |warning: String| html! { (warning) @for end in ends.iter().flatten() { " " (ui::text(end)) } };
    html! {
        @if is_open && matches!(assignment.plan.when, When::Webhook { .. } | When::Label { .. }) {
            (ui::confirm_button(page, t!(page, "assignments-renew"), t!(page, "assignments-renew-warning"),
                format!("{path}/renew"), t!(page, "assignments-renew-confirm")))
        }
        @if is_open {
            (ui::confirm_button(page, t!(page, "assignments-close"), with_ends(t!(page, "assignments-close-warning")),
                format!("{path}/close"), t!(page, "assignments-close-confirm")))
        }
        (ui::confirm_button(page, t!(page, "assignments-delete"), with_ends(t!(page, "assignments-delete-warning")),
            format!("{path}/delete"), t!(page, "assignments-delete-confirm")))
    }
}

fn details(page: &Page, assignment: &AssignmentView) -> Markup {
    let AssignmentView { id, plan, next, charged_today, followers, .. } = assignment;
    let is_timed = !plan.when.is_backlog();
    let Plan { project, produces, account, host, grace, daily_cap, .. } = plan;
    let audiences = plan.tell.iter().filter_map(|audience| match audience {
        Audience::Notification => Some(t!(page, "assignments-tell-notification")),
        Audience::Journal => Some(t!(page, "assignments-tell-journal")),
        Audience::Report => None,
    });
    let audiences: Vec<_> = audiences.chain([t!(page, "assignments-tell-report")]).collect();
    let (used, cap) = (page.money(*charged_today), page.money(*daily_cap));
    let used_today = t!(page, "assignments-used-today", used = used, cap = cap);
    let grace = TimeDelta::from_std((*grace).into()).unwrap_or_default();
    let project = html! { a href=(Tab::Assignments.address(project)) { (ui::text(project)) } };
    ui::description_list([
        (t!(page, "assignments-project"), Some(project)),
        trigger(page, assignment),
        (
            t!(page, "assignments-followers"),
            (!followers.is_empty()).then(|| html! { @for it in followers { div { (link(it)) } } }),
        ),
        (t!(page, "assignments-next"), next.map(|at| page.time(at))),
        (t!(page, "teams-check"), plan.check.as_deref().map(ui::code)),
        (
            "Pull request".to_owned(),
            plan.pull_request.then(|| ui::text(&t!(page, "teams-pull-request"))),
        ),
        (t!(page, "assignments-produces"), produces.as_deref().map(ui::text)),
        (t!(page, "assignments-tell"), Some(ui::text(&audiences.join(" · ")))),
        (t!(page, "assignments-budget"), Some(ui::text(&page.money(plan.team_cost())))),
        (t!(page, "assignments-daily-cap"), is_timed.then(|| ui::text(&used_today))),
        (t!(page, "assignments-grace"), is_timed.then(|| ui::text(&page.duration(grace)))),
        (t!(page, "assignments-account"), account.as_deref().map(ui::text)),
        (t!(page, "assignments-host"), host.as_deref().map(ui::text)),
        (t!(page, "assignments-name"), Some(ui::code(id.as_str()))),
    ])
}

fn name_of(other: &Related) -> &str {
    other.title.as_deref().unwrap_or(other.id.as_str())
}

fn link(other: &Related) -> Markup {
    let name = ui::text(name_of(other));
    html! { @if other.is_gone { (name) } @else { a href=(address(&other.id)) { (name) } } }
}

fn trigger(page: &Page, assignment: &AssignmentView) -> (String, Option<Markup>) {
    match &assignment.plan.when {
        When::Cron { cron } => (t!(page, "assignments-cron"), Some(ui::code(&cron.to_string()))),
        When::At { .. } | When::Mail { .. } | When::Calendar { .. } | When::Backlog { .. } => {
            (t!(page, "assignments-at"), None)
        }
        When::Label { label } => (t!(page, "assignments-label"), Some(ui::code(label))),
        When::Webhook { webhook } => {
            let signing = if webhook.signed {
                t!(page, "assignments-webhook-signed")
            } else {
                t!(page, "assignments-webhook-unsigned")
            };
            (t!(page, "assignments-kind-webhook"), Some(ui::text(&signing)))
        }
        When::After { .. } => (t!(page, "assignments-after"), assignment.leader.as_ref().map(link)),
    }
}
