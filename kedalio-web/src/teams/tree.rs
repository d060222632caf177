//! A team's agents, drawn as a tree.

use std::collections::HashMap;

use kedalio_core::{Request, RunId, RunState, RunView, TeamView};

use super::{agent_name, engine_name, orders, run_state, title};
use crate::ui::*;

pub(super) struct Tree<'a> {
    words: &'a Words,
    children: HashMap<Option<&'a RunId>, Vec<&'a RunView>>,
    pending: &'a [Request],
}

impl<'a> Tree<'a> {
    /// `pending` are the requests that wait for the owner, of this team or of all.
    pub(super) fn new(words: &'a Words, team: &'a TeamView, pending: &'a [Request]) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for run in &team.runs {
            children.entry(run.parent.as_ref()).or_default().push(run);
        }
        Self { words, children, pending }
    }

    /// The runs that `parent` started, or the whole team, and all below them.
    pub(super) fn below(&self, parent: Option<&RunId>) -> Markup {
        html! { ul.tree { (self.branches(parent).0) } }
    }

    /// Whether stopping the run's branch would stop anything.
    pub(super) fn can_stop(&self, run: &RunView) -> bool {
        is_active(run) || self.children_of(Some(&run.id)).iter().any(|it| self.can_stop(it))
    }

    pub(super) fn children_of<'b>(&'b self, parent: Option<&'b RunId>) -> &'b [&'b RunView] {
        let children: &HashMap<Option<&'b RunId>, Vec<&'b RunView>> = &self.children;
        children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// Also says whether any run in them is active.
    fn branches(&self, parent: Option<&RunId>) -> (Markup, bool) {
        let (mut items, mut is_any_active) = (String::new(), false);
        for run in self.children_of(parent) {
            let (below, is_active_below) = self.branches(Some(&run.id));
            let can_stop = is_active(run) || is_active_below;
            is_any_active |= can_stop;
            let item = html! {
                li id={ "run-" (run.id) } {
                    (self.node(run, can_stop))
                    @if !below.0.is_empty() { ul { (below) } }
                }
            };
            items.push_str(&item.0);
        }
        (maud::PreEscaped(items), is_any_active)
    }

    fn node(&self, run: &RunView, can_stop: bool) -> Markup {
        let words = self.words;
        let (tone, state) = state_of(words, run, self.pending);
        html! {
            .node.(tone.class()) {
                (star(run, tone))
                a.node-title href={ "/runs/" (run.id) } { (text(&title(run))) }
                span.node-cost { (words.money(run.own_spent)) }
                @if can_stop {
                    (orders::stop_button(words, run, html! {
                        (icon(Icon::Stop)) (t!(words, "teams-stop-branch"))
                    }))
                }
                .item-meta.dotted {
                    span.node-state { (state) }
                    span { (agent_name(words, &run.id)) }
                    span { (engine_name(words, run.engine)) }
                    @for name in [&run.model, &run.account, &run.host].into_iter().flatten() {
                        span { (text(name)) }
                    }
                }
                @if run.push_problem.is_some() { span.fault { (t!(words, "teams-unpushed")) } }
            }
        }
    }
}

fn is_active(run: &RunView) -> bool {
    run.state.is_live() && run.ending.is_none()
}

pub(super) fn state_of(words: &Words, run: &RunView, pending: &[Request]) -> (Tone, String) {
    match pending.iter().any(|request| request.run == run.id) {
        true => (Tone::Warn, t!(words, "teams-waits-for-you")),
        false => run_state(words, run),
    }
}

/// An agent as a dot: it pulses at work, is hollow while it waits, and is solid once it has ended.
pub(super) fn star(run: &RunView, tone: Tone) -> Markup {
    let is_idle = matches!(run.state, RunState::Queued | RunState::Waiting);
    html! { span.star.(tone.class()).lit[run.state == RunState::Working].hollow[is_idle] {} }
}
