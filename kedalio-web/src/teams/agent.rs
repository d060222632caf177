//! An agent's page: its conversation, summary, activity and verdicts.

use kedalio_api::AuditEntry;
use kedalio_core::{RunId, RunView, Timestamp};
use kedalio_service::QueuePage;
use kedalio_text::t;
use maud::{Markup, html};

use super::tree::{Tree, state_of};
use super::{activity, budget, controls, conversation, held_back, summary, talk};
use crate::labels::{self, agent_name, engine_name, verdict_badge};
use crate::requests;
use crate::ui::{self, Form, Locale, Page, PageError, PageResult, Path, Query, Section};

const VERDICTS_SHOWN: u32 = 30;
const EVENTS_READ: u32 = 200;
const SUBJECT_LENGTH: usize = 160;

/// The pages of its lists to show, and the forms that were posted and refused.
#[derive(Default, serde::Deserialize)]
pub(super) struct Shown {
    /// The last verdict of the previous page.
    pub(super) before: Option<Timestamp>,
    pub(super) before_step: Option<u32>,
    #[serde(skip)]
    pub(super) funding: Option<Form>,
    #[serde(skip)]
    pub(super) talk: Option<Form>,
}

impl Shown {
    pub(super) fn with_funding(form: Form) -> Self {
        Self { funding: Some(form), ..Self::default() }
    }
}

pub(super) async fn show(
    page: Page,
    Path(id): Path<RunId>,
    Query(shown): Query<Shown>,
) -> PageResult {
    screen(&page, &id, shown).await
}

pub(super) async fn screen(page: &Page, id: &RunId, shown: Shown) -> PageResult {
    let Shown { before, before_step, funding, talk } = shown;
    let (service, caller) = (&page.service, &page.caller);
    let team = service.teams().get(caller, id.team()).await?;
    let run = team.runs.iter().find(|run| run.id == *id).ok_or(PageError::NotFound)?;
    let events = service.runs().activity(caller, id, EVENTS_READ).await?;
    let verdicts = service.runs().latest_verdicts(caller, id, before, VERDICTS_SHOWN).await?;
    let steps = service.conversations().latest(caller, id, before_step, conversation::PAGE).await?;
    let unread =
        if before_step.is_none() { service.runs().inbox(caller, id).await? } else { Vec::new() };
    let own = QueuePage { team: Some(&team.id), run: Some(id), from: 0 };
    let queue = requests::for_owner(page, own).await?;
    let mut asked = requests::of_team(page, &team.id).await?;
    asked.retain(|request| request.run == *id);

    let tree = Tree::new(page, &team, &queue.askers);
    let children = tree.children_of(Some(id));
    let funding = funding.unwrap_or_else(|| controls::initial_form(run));
    let (resume, fund) = controls::cards(page, run, tree.can_stop(run), &funding).await?;
    let (is_talk_refused, talk) = (talk.is_some(), talk.unwrap_or_default());
    let talk_form = talk::form(page, run, &talk);

    let body = html! {
        // At the top, where it is seen without scrolling.
        @if is_talk_refused { (talk_form) }
        (resume)
        (held_back::of_runs(page, [run]))
        (outcome(page, run))
        .columns.wide-first #parts {
            .stack {
                @if steps.is_empty() {
                    section #brief { h2 { (t!(page, "teams-brief")) } .card { (ui::prose(&run.brief)) } }
                }
                @if run.engine.is_hosted() || !steps.is_empty() || !unread.is_empty() {
                    (conversation::section(page, id, &steps, &unread, before_step.is_none()))
                }
                @for request in queue.requests.iter().filter(|request| request.question.is_some()) {
                    (requests::card(page, request, &team, requests::Origin::Team))
                }
                @if !is_talk_refused { (talk_form) }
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
                .card { (activity::timeline(page, run, children, &events)) }
            }
            (verdict_list(page, id, &verdicts))
        }
    };
    let (tone, state) = state_of(page, run, &queue.askers);
    let subtitle =
        html! { .row { (ui::badge(tone, state)) span.small { (agent_name(page, id)) } } };
    let mut screen = page.screen(Section::Today, labels::title(&run.brief)).subtitle(subtitle);
    screen = screen.back(format!("/teams/{}", team.id), labels::team_title(&team));
    if tree.can_stop(run) {
        screen = screen.actions(controls::stop_button(page, run, t!(page, "teams-stop-branch")));
    }
    // A refresh would move a refused form, and so empty it.
    if before.is_none() && before_step.is_none() && !is_talk_refused {
        screen = screen.live_for(format!("/runs/{id}"), &team.id);
    }
    Ok(screen.form(&funding).form(&talk).render(body))
}

/// What a run said at its end, and why its work was not pushed, if it was not.
pub(super) fn outcome(locale: &Locale, run: &RunView) -> Markup {
    html! {
        @if let Some(problem) = run.other_problem() {
            .notice.bad #problem { strong { (t!(locale, "teams-unpushed")) } (ui::untranslated(problem)) }
        }
        @if let Some(summary) = summary(run) {
            section #summary { h2 { (t!(locale, "teams-summary")) } .card { (ui::prose(summary)) } }
        }
    }
}

fn details(locale: &Locale, run: &RunView) -> Markup {
    let named = |name: &Option<String>| name.as_deref().map(ui::text);
    let parent = run.parent.as_ref();
    let commit = run.pushed.as_ref().or(run.commit.as_ref());
    let has_spent_below = run.spent != run.own_spent;
    html! {
        .card.stack {
            .stack.tight {
                p { (budget::used(locale, run.spent, run.budget.cost)) }
                (budget::gauge(run.spent, run.budget.cost))
            }
            (ui::description_list([
                (t!(locale, "teams-own-cost"), has_spent_below.then(|| ui::text(&locale.money(run.own_spent)))),
                (t!(locale, "teams-engine"), Some(ui::text(&engine_name(locale, run.engine)))),
                (t!(locale, "teams-model"), named(&run.model)),
                (t!(locale, "teams-account"), named(&run.account)),
                (t!(locale, "teams-host"), named(&run.host)),
                (t!(locale, "teams-branch"), super::branch(run)),
                (t!(locale, "teams-commit"), commit.map(|id| ui::code(id.get(..10).unwrap_or(id)))),
                (t!(locale, "teams-parent"), parent.map(|id| html! {
                    a href={ "/runs/" (id) } { (agent_name(locale, id)) }
                })),
                (t!(locale, "teams-deadline"), run.state.is_live().then(|| locale.time(run.budget.deadline))),
                ("ID".to_owned(), Some(ui::code(&run.id.to_string()))),
            ]))
        }
    }
}

fn verdict_list(locale: &Locale, run: &RunId, verdicts: &[AuditEntry]) -> Markup {
    let none = (t!(locale, "teams-no-verdicts"), t!(locale, "teams-no-verdicts-advice"));
    let last_of_page = verdicts.get(VERDICTS_SHOWN as usize - 1);
    html! {
        section #verdicts {
            h2 { (t!(locale, "teams-verdicts")) }
            (ui::list(None, verdicts.iter().map(|entry| verdict_row(locale, entry)), none))
            @if let Some(last) = last_of_page {
                a.button href={ "/runs/" (run) "?before=" (last.at.format("%FT%T%.fZ")) "#verdicts" } {
                    (t!(locale, "teams-older"))
                }
            }
        }
    }
}

fn verdict_row(locale: &Locale, entry: &AuditEntry) -> Markup {
    let AuditEntry { at, tool, subject, ruling, .. } = entry;
    html! {
        li.item id={ "verdict-" (at.timestamp_micros()) } {
            .item-main {
                (ui::code(&requests::shortened(subject.as_ref().unwrap_or(tool), SUBJECT_LENGTH)))
                .spread.top {
                    .item-meta.dotted {
                        span { (locale.time(*at)) }
                        span { (ui::text(tool)) }
                        @if let Some(request) = &ruling.request {
                            span { a href={ "/requests/" (request) } { (t!(locale, "teams-see-request")) } }
                        } @else if let Some(reason) = ruling.reasons.first() {
                            span { (requests::reason(locale, reason)) }
                        }
                    }
                    (verdict_badge(locale, ruling.verdict))
                }
            }
        }
    }
}
