//! The journal: a line for each piece of news.

use kedalio_core::Outcome;
use kedalio_core::api::JournalLine;
use kedalio_core::telling::News;
use serde::Deserialize;

use crate::app::shell::*;

const ON_TODAY: u32 = 7;
const PAGE_LENGTH: u32 = 50;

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
            (trail(page, &lines))
        }
    })
}

pub(super) async fn show(page: Page, Query(Paging { before }): Query<Paging>) -> Shown {
    let lines =
        page.service.journal(&page.caller, before, PAGE_LENGTH, Some(page.language())).await?;
    let screen =
        page.screen(Section::Today, t!(page, "journal-title")).back("/", t!(page, "nav-today"));
    Ok(if before.is_none() { screen.live("/journal") } else { screen }.show(html! {
        (trail(&page, &lines))
        @if let Some(last) = lines.get(PAGE_LENGTH as usize - 1) {
            a.button href={ "/journal?before=" (last.number) } { (t!(page, "teams-older")) }
        }
    }))
}

fn trail(words: &Words, lines: &[JournalLine]) -> Markup {
    html! {
        .card {
            @if lines.is_empty() { p.muted.small { (t!(words, "journal-empty")) } } @else {
                ol.trail.journal {
                    @for line in lines {
                        li.(tone(&line.news).class()) id={ "line-" (line.number) } {
                            a href=(line.path) { (text(&line.text)) }
                            .item-meta.dotted {
                                span { (words.time(line.at)) }
                                @if let Some(project) = &line.project { span { (text(project)) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn tone(news: &News) -> Tone {
    match news {
        News::TeamEnded { outcome: Outcome::Done, .. } | News::PullOpened { .. } => Tone::Good,
        News::TeamEnded { outcome: Outcome::Failed, .. } | News::PushFailing { .. } => Tone::Bad,
        News::TeamEnded { outcome: Outcome::Stopped, .. } | News::Report { .. } => Tone::Neutral,
        News::Fired { .. } | News::FollowUpStarted { .. } => Tone::Busy,
        _ => Tone::Warn,
    }
}
