//! One agent's screen: its brief, summary, activity and verdicts.

use kedalio_api::AuditEntry;
use kedalio_core::{RunId, RunView, Timestamp, Verdict};
use serde::Deserialize;

use super::tree::{Tree, state_of};
use super::{activity, agent_name, budget, engine_name, lead, orders, summary, title};
use crate::requests;
use crate::ui::*;

const VERDICTS_SHOWN: u32 = 30;
const EVENTS_READ: u32 = 200;
const SUBJECT_LENGTH: usize = 160;

#[derive(Deserialize)]
pub(super) struct Paging {
    /// The time of the last verdict on the previous page.
    before: Option<Timestamp>,
}

pub(super) async fn show(page: Page, Id(id): Id<RunId>, Query(paging): Query<Paging>) -> Shown {
    screen(&page, &id, paging.before, None).await
}

/// `funding` is a form that was posted and refused.
pub(super) async fn screen(
    page: &Page,
    id: &RunId,
    before: Option<Timestamp>,
    funding: Option<Form>,
) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let team = service.team(caller, id.team()).await?;
    let run = team.runs.iter().find(|run| run.id == *id).ok_or_else(Fault::not_found)?;
    let events = service.activity(caller, id, EVENTS_READ).await?;
    let verdicts = service.latest_verdicts(caller, id, before, VERDICTS_SHOWN).await?;
    let pending = requests::for_owner(page, Some(&team.id)).await?;
    let mut asked = requests::of_team(page, &team.id).await?;
    asked.retain(|request| request.run == *id);

    let tree = Tree::new(page, &team, &pending);
    let children = tree.children_of(Some(id));
    let funding = funding.unwrap_or_else(|| orders::suggestion(run));
    let (resume, fund) = orders::cards(page, run, tree.can_stop(run), &funding);
    let body = html! {
        (resume)
        (outcome(page, run))
        .columns.wide-first #parts {
            .stack {
                section #brief { h2 { (t!(page, "teams-brief")) } .card { (prose(&run.brief)) } }
                @if !asked.is_empty() {
                    section #requests {
                        h2 { (t!(page, "requests-title")) }
                        (requests::rows(page, &asked))
                    }
                }
                @if !children.is_empty() {
                    section #agents {
                        h2 { (t!(page, "teams-below")) }
                        .card { (tree.below(Some(id))) }
                    }
                }
            }
            section #details { h2 { (t!(page, "teams-details")) } (details(page, run)) (fund) }
        }
        .columns #history {
            section #activity {
                h2 { (t!(page, "teams-activity")) }
                .card { (activity::trail(page, run, children, &events)) }
            }
            (verdict_list(page, id, &verdicts))
        }
    };
    let (tone, state) = state_of(page, run, &pending);
    let mut screen = (page.screen(Section::Today, title(run)))
        .back(format!("/teams/{}", team.id), title(lead(&team)))
        .lead(html! { .row { (badge(tone, state)) span.small { (agent_name(page, id)) } } });
    if tree.can_stop(run) {
        screen = screen.actions(orders::stop_button(page, run, t!(page, "teams-stop-branch")));
    }
    if before.is_none() {
        screen = screen.live_for(format!("/runs/{id}"), &team.id);
    }
    Ok(screen.form(&funding).show(body))
}

/// What a run said at its end, and whatever kept its work from its branch.
pub(super) fn outcome(words: &Words, run: &RunView) -> Markup {
    html! {
        @if let Some(problem) = run.unsaved_work() {
            .notice.bad #problem { strong { (t!(words, "teams-unpushed")) } (prose(problem)) }
        }
        @if let Some(summary) = summary(run) {
            section #summary { h2 { (t!(words, "teams-summary")) } .card { (prose(summary)) } }
        }
    }
}

fn details(words: &Words, run: &RunView) -> Markup {
    let named = |name: &Option<String>| name.as_deref().map(text);
    let parent = run.parent.as_ref();
    let commit = run.pushed.as_ref().or(run.commit.as_ref());
    let has_spent_below = run.spent != run.own_spent;
    html! {
        .card.stack {
            .stack.tight {
                p { (budget::used(words, run.spent, run.budget.cost)) }
                (budget::gauge(run.spent, run.budget.cost))
            }
            (facts([
                (t!(words, "teams-own-cost"), has_spent_below.then(|| text(&words.money(run.own_spent)))),
                (t!(words, "teams-engine"), Some(text(&engine_name(words, run.engine)))),
                (t!(words, "teams-model"), named(&run.model)),
                (t!(words, "teams-account"), named(&run.account)),
                (t!(words, "teams-host"), named(&run.host)),
                (t!(words, "teams-branch"), run.branch.as_deref().map(code)),
                (t!(words, "teams-commit"), commit.map(|it| code(it.get(..10).unwrap_or(it)))),
                (t!(words, "teams-parent"), parent.map(|it| html! {
                    a href={ "/runs/" (it) } { (agent_name(words, it)) }
                })),
                (t!(words, "teams-deadline"), run.state.is_live().then(|| words.time(run.budget.deadline))),
                ("ID".to_owned(), Some(code(&run.id.to_string()))),
            ]))
        }
    }
}

pub(crate) fn verdict_badge(words: &Words, verdict: Verdict) -> Markup {
    match verdict {
        Verdict::Allow => badge(Tone::Good, t!(words, "teams-verdict-allow")),
        Verdict::Ask => badge(Tone::Warn, t!(words, "teams-verdict-ask")),
        Verdict::Serious => badge(Tone::Bad, t!(words, "teams-verdict-serious")),
        Verdict::Deny => badge(Tone::Bad, t!(words, "teams-verdict-deny")),
    }
}

fn verdict_list(words: &Words, run: &RunId, verdicts: &[AuditEntry]) -> Markup {
    let last_of_page = verdicts.get(VERDICTS_SHOWN as usize - 1);
    html! {
        section #verdicts {
            h2 { (t!(words, "teams-verdicts")) }
            @if verdicts.is_empty() {
                (empty(t!(words, "teams-no-verdicts"), t!(words, "teams-no-verdicts-advice"), None))
            } @else {
                ul.list { @for entry in verdicts { (verdict_row(words, entry)) } }
            }
            @if let Some(last) = last_of_page {
                a.button href={ "/runs/" (run) "?before=" (last.at.format("%FT%T%.fZ")) "#verdicts" } {
                    (t!(words, "teams-older"))
                }
            }
        }
    }
}

fn verdict_row(words: &Words, entry: &AuditEntry) -> Markup {
    let AuditEntry { at, tool, subject, ruling, .. } = entry;
    html! {
        li.item id={ "verdict-" (at.timestamp_micros()) } {
            .item-main {
                (code(&requests::shortened(subject.as_ref().unwrap_or(tool), SUBJECT_LENGTH)))
                .spread.top {
                    .item-meta.dotted {
                        span { (words.time(*at)) }
                        span { (text(tool)) }
                        @if let Some(request) = &ruling.request {
                            span { a href={ "/requests/" (request) } { (t!(words, "teams-see-request")) } }
                        } @else if let Some(reason) = ruling.reasons.first() {
                            span { (requests::reason(words, reason)) }
                        }
                    }
                    (verdict_badge(words, ruling.verdict))
                }
            }
        }
    }
}
