//! The journal, which has a line for each notification: its card on Today, and its own page.

use std::collections::HashMap;

use kedalio_api::JournalLine;
use kedalio_api::notifications::NotificationKind;
use kedalio_core::{Outcome, RunId, TeamId};
use kedalio_text::{excerpt, t};
use maud::{Markup, html};

use crate::labels;
use crate::ui::{self, Locale, Page, PageResult, Paging, Query, Section, Tone};

const LINES_ON_TODAY: u32 = 7;
const PAGE_LENGTH: u32 = 50;
const TITLE_LENGTH: usize = 40;

pub(super) async fn latest(page: &Page) -> PageResult<Markup> {
    let lines = read(page, None, LINES_ON_TODAY).await?;
    Ok(html! {
        section #journal {
            .spread {
                h2 { (t!(page, "journal-title")) }
                @if !lines.is_empty() { a.small href="/journal" { (t!(page, "journal-all")) } }
            }
            (timeline(page, &lines).await?)
        }
    })
}

pub(super) async fn show(page: Page, Query(Paging { before }): Query<Paging<i64>>) -> PageResult {
    let lines = read(&page, before, PAGE_LENGTH).await?;
    let screen = page.subscreen(Section::Today, t!(page, "journal-title"));
    Ok(if before.is_none() { screen.live("/journal") } else { screen }.render(html! {
        (timeline(&page, &lines).await?)
        @if let Some(last) = lines.get(PAGE_LENGTH as usize - 1) {
            a.button href={ "/journal?before=" (last.number) } { (t!(page, "teams-older")) }
        }
    }))
}

async fn read(page: &Page, before: Option<i64>, count: u32) -> PageResult<Vec<JournalLine>> {
    let notifications = page.service.notifications();
    Ok(notifications.journal(&page.caller, before, count, Some(page.language)).await?)
}

async fn timeline(page: &Page, lines: &[JournalLine]) -> PageResult<Markup> {
    let mut titles = HashMap::new();
    for team in lines.iter().filter_map(|line| line.kind.team()) {
        if !titles.contains_key(team) {
            let lead = page.service.runs().get(&page.caller, &RunId::lead_of(team)).await?;
            titles.insert(team, excerpt(&lead.brief, TITLE_LENGTH));
        }
    }
    Ok(html! {
        .card {
            @if lines.is_empty() { p.muted.small { (t!(page, "journal-empty")) } } @else {
                ol.trail.journal {
                    @for line in lines {
                        @let team = line.kind.team().and_then(|id| Some((id, titles.get(id)?.as_str())));
                        @let (sentence, title) = with_names(page, &line.text, team);
                        li.(tone(&line.kind).class()) id={ "line-" (line.number) } {
                            a href=(line.path) { (ui::text(&sentence)) }
                            .item-meta.dotted {
                                span { (page.time(line.at)) }
                                @if let Some(about) = title.or(line.project.as_deref()) {
                                    span { (ui::text(about)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    })
}

/// Replaces the ids in a line with the names that other screens use. Lines have only ids, since
/// they are also sent as notifications. Returns the team's title too if the line does not name it.
fn with_names<'a>(
    locale: &Locale,
    sentence: &str,
    team: Option<(&TeamId, &'a str)>,
) -> (String, Option<&'a str>) {
    let Some((team, title)) = team else { return (sentence.to_owned(), None) };
    let mut left_out = Some(title);
    let named = sentence.split(' ').map(|word| {
        let id = word.trim_end_matches(['.', ',', ':']);
        let name = match id.parse::<RunId>() {
            Ok(run) if run.team() == team => labels::agent_name(locale, &run),
            _ if id == team.as_str() => {
                left_out = None;
                locale.quoted(title)
            }
            _ => return word.to_owned(),
        };
        name + &word[id.len()..]
    });
    (Vec::from_iter(named).join(" "), left_out)
}

fn tone(kind: &NotificationKind) -> Tone {
    match kind {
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
