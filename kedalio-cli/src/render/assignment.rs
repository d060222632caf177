//! Terminal output for assignments, their schedules and their firings.

use chrono::Datelike;
use kedalio_core::assignment::{
    AssignmentState, AssignmentView, Audience, Firing, FiringState, Group, Origin, Related,
};
use kedalio_core::time::{LOCAL_TIME_FORMAT, Zone};
use kedalio_core::{FollowUp, Timestamp};
use kedalio_text::{Localizer, precise_money, t};

use super::{count, first_line, local_time};
use crate::terminal::{Text, Tone};

const BRIEF_SHOWN: usize = 50;
const GROUPS: [(Group, &str); 3] =
    [(Group::Recurring, "Recurring"), (Group::Once, "Once"), (Group::OnEvent, "On an event")];

/// The next times, each with its offset, which tells the two halves of a repeated hour apart.
pub(crate) fn times(text: &mut Text, next: &[Timestamp], notes: &[String], localizer: &Localizer) {
    for at in next.iter().map(|at| at.with_timezone(&localizer.zone)) {
        let weekday = t!(localizer, "weekday", number = at.weekday().number_from_monday());
        text.add(format_args!("  {weekday} {} ", at.format(LOCAL_TIME_FORMAT)));
        text.styled_line(Tone::Quiet, at.offset());
    }
    for note in notes {
        text.line(note);
    }
}

pub(crate) fn groups(
    text: &mut Text,
    all: &[AssignmentView],
    follow_ups: &[FollowUp],
    localizer: &Localizer,
) {
    let width = all.iter().map(|view| view.id.as_str().len()).max().unwrap_or_default();
    for (group, heading) in GROUPS {
        let mut members = all.iter().filter(|view| view.group == group).peekable();
        let follow_ups = if group == Group::Once { follow_ups } else { &[] };
        if members.peek().is_some() || !follow_ups.is_empty() {
            text.styled_line(Tone::Strong, heading);
        }
        members.for_each(|member| row(text, member, width, localizer));
        follow_ups.iter().for_each(|follow_up| follow_up_row(text, follow_up, &localizer.zone));
    }
}

fn follow_up_row(text: &mut Text, follow_up: &FollowUp, zone: &Zone) {
    let FollowUp { id, run, brief, at, state, reason, .. } = follow_up;
    let tone = if state.is_settled() { Tone::Quiet } else { Tone::Good };
    text.add(format_args!("  {id}  ")).styled(tone, state);
    text.add("  ").prose(first_line(brief, BRIEF_SHOWN)).end_line();
    let why = reason.as_ref().map(|reason| format!("; {reason}")).unwrap_or_default();
    let note = format!("    a follow-up of {run}, {}{why}", local_time(*at, zone));
    text.styled_line(Tone::Quiet, note);
}

fn row(text: &mut Text, view: &AssignmentView, width: usize, localizer: &Localizer) {
    let AssignmentView { id, plan, state, next, latest, .. } = view;
    let zone = &localizer.zone;
    text.add(format_args!("  {id:width$}  ")).styled(tone(*state), format_args!("{state:6}"));
    text.add(format_args!("  {}: ", plan.project))
        .prose(first_line(
            if plan.when.is_backlog() { "its backlog" } else { &plan.brief },
            BRIEF_SHOWN,
        ))
        .end_line();
    let next = next.filter(|_| view.group != Group::Once);
    let notes = [
        Some(localizer.when_of(view)),
        plan.when.is_backlog().then(|| format!("{} waiting", view.waiting)),
        next.map(|next| format!("next {}", local_time(next, zone))),
        latest
            .as_ref()
            .filter(|_| !plan.when.is_backlog())
            .map(|latest| format!("last {}", outcome(latest))),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    text.styled_line(Tone::Quiet, format_args!("  {:width$}  {notes}", ""));
    if let Some(warning) = lost_leader(view) {
        text.styled_line(Tone::Caution, format_args!("  {:width$}  {warning}", ""));
    }
}

fn lost_leader(view: &AssignmentView) -> Option<String> {
    view.leader.as_ref().filter(|it| it.is_gone && view.state != AssignmentState::Closed)?;
    Some(format!(
        "the one that it follows is gone: kedalio assignments edit {} --after ID",
        view.id
    ))
}

fn called(Related { id, title, .. }: &Related) -> String {
    title.as_ref().map_or(id.to_string(), |title| format!("“{title}” ({id})"))
}

/// What has ended with an assignment that was closed or deleted.
pub(crate) fn ended_with(text: &mut Text, view: &AssignmentView) {
    if view.state == AssignmentState::Closed && view.waiting > 0 {
        let what = if view.plan.when.is_backlog() { "brief" } else { "firing" };
        text.line(format_args!("Dropped {} that waited.", count(view.waiting, what)));
    }
    for follower in &view.followers {
        text.prose(called(follower))
            .line(" came after it, and starts nothing until it follows another.");
    }
    for FollowUp { id, brief, .. } in &view.follow_ups {
        text.add(format_args!("The follow-up {id} is cancelled: "));
        text.prose(first_line(brief, BRIEF_SHOWN)).end_line();
    }
}

pub(crate) fn details(text: &mut Text, view: &AssignmentView, localizer: &Localizer) {
    let AssignmentView { id, plan, state, next, charged_today, .. } = view;
    let zone = &localizer.zone;
    text.styled(Tone::Strong, format_args!("Assignment {id} ")).styled_line(tone(*state), state);
    text.field("when", format_args!("{} ({zone})", localizer.when_of(view)));
    text.list("problem", lost_leader(view))
        .prose_list("followed", view.followers.iter().map(called));
    text.list("next", next.map(|next| local_time(next, zone)));
    text.field("project", &plan.project)
        .prose_list("brief", Some(plan.brief.trim()).filter(|it| !it.is_empty()));
    text.list("check", &plan.check)
        .list("pull", plan.pull_request.then_some("is opened, and seen through"));
    text.prose_list("produces", &plan.produces).list("account", &plan.account);
    text.list("model", &plan.model).list("host", &plan.host);
    let [team, day, today] = [plan.team_cost(), plan.daily_cap, *charged_today].map(precise_money);
    let (grace, answer) = (plan.grace, plan.owner_answer_within);
    if plan.when.is_backlog() {
        text.field("budget", format_args!("{team} a team"));
        text.field("waits", format_args!("{answer} for your answer"));
    } else {
        text.field("budget", format_args!("{team} a team, {day} a day, {today} taken today"));
        text.field("waits", format_args!("{grace} for a host, {answer} for your answer"));
    }
    let audiences = plan.tell.iter().filter_map(|audience| match audience {
        Audience::Notification => Some("a notification"),
        Audience::Journal => Some("the journal"),
        Audience::Report => None,
    });
    text.field("tells", audiences.chain(["the morning report"]).collect::<Vec<_>>().join(", "));
}

pub(crate) fn firing(text: &mut Text, firing: &Firing, zone: &Zone) {
    let tone = match firing.state {
        FiringState::Waiting => Tone::Busy,
        FiringState::Started => Tone::Good,
        FiringState::Missed => Tone::Bad,
        FiringState::Skipped => Tone::Caution,
    };
    text.styled(
        Tone::Quiet,
        format_args!("{:>4}  {}  ", firing.number, local_time(firing.due, zone)),
    );
    text.styled(tone, outcome(firing));
    if let Some(team) = &firing.team {
        let cost = firing.outcome.map(|_| format!(", {}", precise_money(firing.spent)));
        text.add(format_args!(", team {team}{}", cost.unwrap_or_default()));
    }
    text.line(if firing.origin == Origin::Manual { " (run by hand)" } else { "" });
    let label = if firing.origin == Origin::Backlog { "brief" } else { "event" };
    text.prose_list(label, &firing.about).list("why", &firing.detail);
}

/// What came of a firing, in a few words.
fn outcome(firing: &Firing) -> String {
    match (firing.state, firing.reason, firing.outcome) {
        (_, _, Some(outcome)) => format!("ended as {outcome}, {}", firing.verification),
        (state, Some(reason), _) => format!("{state}: {reason}"),
        (state, None, None) => state.to_string(),
    }
}

fn tone(state: AssignmentState) -> Tone {
    match state {
        AssignmentState::Active => Tone::Good,
        AssignmentState::Paused => Tone::Caution,
        AssignmentState::Done | AssignmentState::Closed => Tone::Quiet,
    }
}
