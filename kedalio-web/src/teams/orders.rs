//! What the owner does to a run: stop its branch, add money or time, and resume it.

use chrono::Utc;
use kedalio_api::Ending;
use kedalio_core::{Extension, RunId, RunState, RunView};
use maud::Render;

use super::{agent, team, title};
use crate::ui::*;

pub(super) fn stop_button(words: &Words, run: &RunView, label: impl Render) -> Markup {
    let warning = html! {
        strong { (text(&title(run))) } br;
        (t!(words, "teams-stop-warning"))
    };
    let action = format!("/runs/{}/stop", run.id);
    confirm(words, label, warning, action, t!(words, "teams-stop-branch"))
}

pub(super) async fn stop(page: Page, Id(run): Id<RunId>) -> Shown {
    page.service.stop(&page.caller, &run, Ending::default()).await?;
    Ok(go(format!("/teams/{}", run.team())))
}

/// What the form offers at first: as much again for a run that lacks money or time.
pub(super) fn suggestion(run: &RunView) -> Form {
    let mut form = Form::default();
    if run.state == RunState::OutOfBudget {
        let dollars = run.budget.cost.as_nanos().div_ceil(kedalio_core::Usd::dollars(1).as_nanos());
        form.set("cost", dollars.max(1).to_string());
    }
    if run.budget.deadline <= Utc::now() {
        form.set("deadline", "24h");
    }
    form
}

/// The form for a run that ran out, which also resumes it.
fn resume_card(words: &Words, run: &RunView, form: &Form) -> Markup {
    let (heading, button) = match run.state {
        RunState::OutOfBudget => (t!(words, "teams-ran-out"), t!(words, "teams-fund-and-resume")),
        RunState::Expired => (t!(words, "teams-timed-out"), t!(words, "teams-resume")),
        _ => (t!(words, "teams-host-lost"), t!(words, "teams-resume")),
    };
    html! {
        section.card.calling.warn #resume {
            h2 { (heading) }
            p.muted { (t!(words, "teams-resume-advice")) }
            (fields(words, run, form, button, true))
        }
    }
}

/// The form for a branch that is still at work.
fn fund_card(words: &Words, run: &RunView, form: &Form) -> Markup {
    html! {
        details.card #fund open[!form.is_good()] {
            summary { (t!(words, "teams-fund")) }
            (fields(words, run, form, t!(words, "teams-fund-button"), false))
        }
    }
}

fn fields(words: &Words, run: &RunView, form: &Form, button: String, resumes: bool) -> Markup {
    html! {
        form.stack method="post" action={ "/runs/" (run.id) "/fund" } {
            (form.problem())
            (form.key())
            .pair {
                (form.field("cost", t!(words, "teams-more-money")).amount())
                (form.field("deadline", t!(words, "teams-more-time")).select([
                    ("", t!(words, "teams-same-deadline")),
                    ("1h", t!(words, "teams-in-hours", count = 1)),
                    ("8h", t!(words, "teams-in-hours", count = 8)),
                    ("24h", t!(words, "teams-in-hours", count = 24)),
                    ("3d", t!(words, "teams-in-days", count = 3)),
                    ("7d", t!(words, "teams-in-days", count = 7)),
                    ("30d", t!(words, "teams-in-days", count = 30)),
                ]))
            }
            .actions { button.primary name="resume" value=(if resumes { "on" } else { "" }) { (button) } }
        }
    }
}

pub(super) async fn fund(page: Page, Id(run): Id<RunId>, mut form: Form) -> Shown {
    let extension = Extension {
        cost: form.amount(&page, "cost"),
        deadline: form.parse_optional("deadline", str::parse),
        key: form.optional("key"),
    };
    let resumes = form.is_on("resume");
    if !resumes && !form.is_on("deadline") {
        form.required(&page, "cost");
    }
    if form.is_good() {
        let outcome = match resumes {
            true => page.service.resume(&page.caller, &run, extension).await,
            false => page.service.fund(&page.caller, &run, extension).await,
        };
        match outcome {
            Ok(_) => return Ok(go_saved(format!("/teams/{}", run.team()))),
            Err(error) => form.refuse(error),
        }
    }
    match run == RunId::lead_of(run.team()) {
        true => team::screen(&page, run.team(), Some(form)).await,
        false => agent::screen(&page, &run, None, Some(form)).await,
    }
}

/// Whichever form fits the run: what goes at the top of its screen, and what goes further down.
pub(super) fn cards(words: &Words, run: &RunView, can_stop: bool, form: &Form) -> (Markup, Markup) {
    match (run.state.is_resumable(), can_stop) {
        (true, _) => (resume_card(words, run, form), html! {}),
        (false, true) => (html! {}, fund_card(words, run, form)),
        (false, false) => (form.problem(), html! {}),
    }
}
