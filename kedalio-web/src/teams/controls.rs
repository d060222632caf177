//! The buttons and forms that stop a branch of a team, add money or time to it, or resume it.

use chrono::Utc;
use kedalio_core::{RunState, RunView, Usd};
use kedalio_text::t;
use maud::{Markup, Render, html};

use crate::labels;
use crate::ui::{self, Form, Locale, Page, PageResult};

pub(super) fn stop_button(locale: &Locale, run: &RunView, label: impl Render) -> Markup {
    let warning = html! {
        strong { (ui::text(&labels::title(&run.brief))) } br;
        (t!(locale, "teams-stop-warning"))
    };
    let action = format!("/runs/{}/stop", run.id);
    ui::confirm_button(locale, label, warning, action, t!(locale, "teams-stop-branch"))
}

/// The funding form's initial values: the same budget again, and a day, for a run that lacks them.
pub(super) fn initial_form(run: &RunView) -> Form {
    let mut form = Form::default();
    if run.state == RunState::OutOfBudget {
        let dollars = run.budget.cost.as_nanos().div_ceil(Usd::dollars(1).as_nanos());
        form.set("cost", dollars.max(1).to_string());
    }
    if run.budget.deadline <= Utc::now() {
        form.set("deadline", "24h");
    }
    form
}

/// The run's resume card, for the top of its screen, and its funding card. At most one is filled.
pub(super) async fn cards(
    page: &Page,
    run: &RunView,
    can_stop: bool,
    form: &Form,
) -> PageResult<(Markup, Markup)> {
    let least = page.service.runs().least_to_resume(&page.caller, &run.id).await?;
    let can_resume =
        run.state.is_resumable() && (run.state != RunState::Failed || run.engine.is_hosted());
    let (heading, button) = match (can_resume, least > Usd::ZERO) {
        (true, true) => (
            labels::unfinished_name(page, run.state, run.failure),
            t!(page, "teams-fund-and-resume"),
        ),
        (true, false) => {
            (labels::unfinished_name(page, run.state, run.failure), t!(page, "teams-resume"))
        }
        _ if can_stop => (t!(page, "teams-fund"), t!(page, "teams-fund-button")),
        _ => return Ok((form.error_notice(page), html! {})),
    };
    let fields = fields(page, run, form, least, button);
    if !run.state.is_resumable() {
        let fund =
            html! { details.card #fund open[!form.is_valid()] { summary { (heading) } (fields) } };
        return Ok((html! {}, fund));
    }
    let advice = html! { p.muted { (t!(page, "teams-resume-advice")) } };
    Ok((
        html! { section.card.calling.warn #resume { h2 { (heading) } (advice) (fields) } },
        html! {},
    ))
}

fn fields(locale: &Locale, run: &RunView, form: &Form, least: Usd, button: String) -> Markup {
    let mut cost = form.field("cost", t!(locale, "teams-more-money"));
    if least > Usd::ZERO {
        cost = cost.hint(t!(locale, "teams-least", amount = locale.money(least)));
    }
    let resume = if run.state.is_resumable() { "on" } else { "" };
    html! {
        form.stack method="post" action={ "/runs/" (run.id) "/fund" } {
            (form.error_notice(locale))
            (ui::idempotency_key())
            .pair {
                (cost.amount())
                (form.field("deadline", t!(locale, "teams-more-time")).select([
                    ("", t!(locale, "teams-same-deadline")),
                    ("1h", t!(locale, "teams-in-hours", count = 1)),
                    ("8h", t!(locale, "teams-in-hours", count = 8)),
                    ("24h", t!(locale, "teams-in-hours", count = 24)),
                    ("3d", t!(locale, "teams-in-days", count = 3)),
                    ("7d", t!(locale, "teams-in-days", count = 7)),
                    ("30d", t!(locale, "teams-in-days", count = 30)),
                ]))
            }
            .actions { button.primary name="resume" value=(resume) { (button) } }
        }
    }
}
