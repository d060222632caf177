//! The journal: a line for each piece of news.

use std::collections::HashMap;

use kedalio_api::JournalLine;
use kedalio_api::notifications::NotificationKind;
use kedalio_core::{Outcome, RunId, TeamId};
use serde::Deserialize;

use crate::teams;
use crate::ui::*;

const ON_TODAY: u32 = 7;
const PAGE_LENGTH: u32 = 50;
const TITLE_LENGTH: usize = 40;

#[derive(Deserialize)]
pub(super) struct Paging {
    before: Option<i64>,
}

pub(super) async fn latest(page: &Page) -> Result<Markup, Fault> {
    let lines = page.service.journal(&page.caller, None, ON_TODAY, Some(page.language())).await?;
    Ok(html! {
        section #journal {
            .spread {
                h2 { (t!(page, "journal-title")) }
                @if !lines.is_empty() { a.small href="/journal" { (t!(page, "journal-all")) } }
            }
            (trail(page, &lines).await?)
        }
    })
}

pub(super) async fn show(page: Page, Query(Paging { before }): Query<Paging>) -> Shown {
    let lines =
        page.service.journal(&page.caller, before, PAGE_LENGTH, Some(page.language())).await?;
    let screen =
        page.screen(Section::Today, t!(page, "journal-title")).back("/", t!(page, "nav-today"));
    Ok(if before.is_none() { screen.live("/journal") } else { screen }.show(html! {
        (trail(&page, &lines).await?)
        @if let Some(last) = lines.get(PAGE_LENGTH as usize - 1) {
            a.button href={ "/journal?before=" (last.number) } { (t!(page, "teams-older")) }
        }
    }))
}

async fn trail(page: &Page, lines: &[JournalLine]) -> Result<Markup, Fault> {
    let mut titles = HashMap::new();
    for team in lines.iter().filter_map(|line| line.news.team()) {
        if !titles.contains_key(team) {
            let lead = page.service.run_view(&page.caller, &RunId::lead_of(team)).await?;
            titles.insert(team, excerpt(&lead.brief, TITLE_LENGTH));
        }
    }
    Ok(html! {
        .card {
            @if lines.is_empty() { p.muted.small { (t!(page, "journal-empty")) } } @else {
                ol.trail.journal {
                    @for line in lines {
                        @let team = line.news.team().and_then(|id| Some((id, titles.get(id)?.as_str())));
                        @let (sentence, title) = with_names(page, &line.text, team);
                        li.(tone(&line.news).class()) id={ "line-" (line.number) } {
                            a href=(line.path) { (text(&sentence)) }
                            .item-meta.dotted {
                                span { (page.time(line.at)) }
                                @if let Some(place) = title.or(line.project.as_deref()) {
                                    span { (text(place)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    })
}

/// A line has only ids, since it also goes out in notifications. Here they become the names that
/// the other screens use. The team's title is given back if the sentence has no place for it.
fn with_names<'a>(
    words: &Words,
    sentence: &str,
    team: Option<(&TeamId, &'a str)>,
) -> (String, Option<&'a str>) {
    let Some((team, title)) = team else { return (sentence.to_owned(), None) };
    let mut left_out = Some(title);
    let named = sentence.split(' ').map(|word| {
        let id = word.trim_end_matches(['.', ',', ':']);
        let name = match id.parse::<RunId>() {
            Ok(run) if run.team() == team => teams::agent_name(words, &run),
            _ if id == team.as_str() => {
                left_out = None;
                t!(words, "journal-quoted", title = title)
            }
            _ => return word.to_owned(),
        };
        name + &word[id.len()..]
    });
    (Vec::from_iter(named).join(" "), left_out)
}

fn tone(news: &NotificationKind) -> Tone {
    match news {
        NotificationKind::TeamEnded { outcome: Outcome::Done, .. }
        | NotificationKind::PullOpened { .. } => Tone::Good,
        NotificationKind::TeamEnded { outcome: Outcome::Failed, .. }
        | NotificationKind::PushFailing { .. } => Tone::Bad,
        NotificationKind::TeamEnded { outcome: Outcome::Stopped, .. }
        | NotificationKind::Report { .. } => Tone::Neutral,
        NotificationKind::Fired { .. } | NotificationKind::FollowUpStarted { .. } => Tone::Busy,
        _ => Tone::Warn,
    }
}
