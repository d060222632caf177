//! The Spend screen: a chart of the last days, where the money went, and the caps.

use axum::routing::get;
use kedalio_api::spend::{CapsChange, CapsView, DaySpend, Share, SpendReport};
use kedalio_core::Usd;
use kedalio_text::t;
use maud::{Markup, html};

use crate::teams::budget::{gauge, share, used};
use crate::ui::{self, Form, Page, PageResult, ProjectQuery, Query, Routes, Section};

const PATH: &str = "/spend";
/// The chart's height, and the width of a day, in SVG units. The stylesheet stretches it.
const HEIGHT: f64 = 100.0;
const DAY_WIDTH: usize = 10;
const SHARES_SHOWN: usize = 12;

pub(super) fn routes() -> Routes {
    Routes::new().route(PATH, get(show).post(save))
}

pub(crate) fn caps_title(page: &Page, project: Option<&str>) -> String {
    project
        .map_or_else(|| t!(page, "spend-caps-all"), |name| t!(page, "spend-caps-of", name = name))
}

async fn show(page: Page, Query(query): Query<ProjectQuery>) -> PageResult {
    screen(&page, Some(query.project.as_str()).filter(|name| !name.is_empty()), None).await
}

async fn save(page: Page, mut form: Form) -> PageResult {
    let project = form.optional("project");
    let [daily, monthly] = ["daily", "monthly"].map(|name| {
        let amount = form.parse(name, t!(page, "bad-amount"), |typed| page.read_money(typed));
        (form.text(name) != form.text(&format!("was_{name}"))).then_some(amount)
    });
    let change = CapsChange { project: project.clone(), daily, monthly };
    match form.submit(page.service.spend().change_caps(&page.caller, change)).await {
        Some(_) => Ok(ui::redirect_saved(ui::with_project(PATH, project.as_deref()))),
        None => screen(&page, project.as_deref(), Some(form)).await,
    }
}

async fn screen(page: &Page, project: Option<&str>, posted: Option<Form>) -> PageResult {
    let report = page.service.spend().report(&page.caller, project, None).await?;
    let all = page.service.spend().caps(&page.caller).await?;
    let caps = all.iter().find(|view| view.project.as_deref() == project);
    let form = posted.unwrap_or_else(|| {
        let caps = caps.map(|view| view.caps).unwrap_or_default();
        let [daily, monthly] = [caps.daily, caps.monthly]
            .map(|cap| cap.map(|it| page.typed_money(it)).unwrap_or_default());
        Form::with([
            ("was_daily", &daily),
            ("daily", &daily),
            ("was_monthly", &monthly),
            ("monthly", &monthly),
        ])
    });
    let screen = match project {
        Some(name) => page
            .screen(Section::Today, t!(page, "spend-of", name = name))
            .back(PATH, t!(page, "spend-title")),
        None => page.subscreen(Section::Today, t!(page, "spend-title")),
    };
    let to_project = |name: &str| Some(ui::with_project(PATH, Some(name)));
    let to_assignment = |id: &str| Some(format!("/assignments/{id}"));
    Ok(screen.form(&form).render(html! {
        .columns {
            .stack {
                (chart(page, &report))
                @if report.total > Usd::ZERO {
                    @if project.is_none() {
                        (shares(page, t!(page, "spend-by-project"), &report.projects, t!(page, "spend-no-project"), to_project))
                    }
                    (shares(page, t!(page, "spend-by-assignment"), &report.assignments, t!(page, "spend-by-hand"), to_assignment))
                    (shares(page, t!(page, "spend-by-model"), &report.models, t!(page, "spend-no-model"), |_| None))
                }
            }
            .stack {
                @if let Some(view) = caps { (caps_form(page, view, &form)) }
                @if project.is_none() && all.len() > 1 { (project_caps(page, &all[1..])) }
            }
        }
    }))
}

fn chart(page: &Page, SpendReport { total, days, .. }: &SpendReport) -> Markup {
    let Some(top) = days.iter().max_by_key(|day| day.cost) else { return html! {} };
    let date = |day: &DaySpend| page.date(day.day, page.now);
    let highest = t!(page, "spend-highest", amount = page.money(top.cost), day = date(top));
    html! {
        section.card.stack.tight #spend-chart {
            h2.label { (t!(page, "spend-last-days", count = days.len())) }
            p.figure { strong { (page.money(*total)) } }
            @if *total == Usd::ZERO { p.muted { (t!(page, "spend-nothing")) } } @else {
                p.item-meta { (highest) }
                .chart.days.busy role="img" aria-label=(highest) {
                    svg viewBox=(format!("0 0 {} {HEIGHT}", days.len() * DAY_WIDTH)) preserveAspectRatio="none" {
                        @for (index, day) in days.iter().enumerate().filter(|(_, day)| day.cost > Usd::ZERO) {
                            @let height = (share(day.cost, top.cost) * HEIGHT).max(1.0);
                            rect x=(index * DAY_WIDTH + 1) width=(DAY_WIDTH - 2) y=(format!("{:.1}", HEIGHT - height))
                                height=(format!("{height:.1}")) { title { (date(day)) ": " (page.money(day.cost)) } }
                        }
                    }
                    .spread { span { (date(&days[0])) } span { (date(&days[days.len() - 1])) } }
                }
                details.folded {
                    summary { (t!(page, "spend-by-day")) }
                    @for day in days.iter().rev().filter(|day| day.cost > Usd::ZERO) {
                        .spread { span { (date(day)) } span.used { (page.money(day.cost)) } }
                    }
                }
            }
        }
    }
}

fn shares(
    page: &Page,
    heading: String,
    shares: &[Share],
    nameless: String,
    address: impl Fn(&str) -> Option<String>,
) -> Markup {
    let total = shares.iter().map(|share| share.cost).sum();
    let (shown, rest) = shares.split_at(shares.len().min(SHARES_SHOWN));
    let row = |name: Markup, cost: Usd| {
        html! {
            .stack.tight {
                .spread.top { span { (name) } span.used { (page.money(cost)) } }
                svg.gauge.busy aria-hidden="true" { rect width=(format!("{:.1}%", share(cost, total) * 100.0)) height="100%" {} }
            }
        }
    };
    html! {
        section {
            h2 { (heading) }
            .card.stack {
                @for Share { name, title, cost } in shown {
                    @let label = ui::text(title.as_ref().or(name.as_ref()).unwrap_or(&nameless));
                    @match name.as_deref().and_then(&address) {
                        Some(address) => (row(html! { a href=(address) { (label) } }, *cost)),
                        None => (row(label, *cost)),
                    }
                }
                @if !rest.is_empty() {
                    (row(ui::text(&t!(page, "spend-others", count = rest.len())), rest.iter().map(|it| it.cost).sum()))
                }
            }
        }
    }
}

fn caps_form(page: &Page, CapsView { project, caps, usage }: &CapsView, form: &Form) -> Markup {
    let periods = [
        (t!(page, "spend-today"), usage.today, caps.daily),
        (t!(page, "spend-month"), usage.month, caps.monthly),
    ];
    let fields = html! {
        @for (label, spent, cap) in periods {
            .stack.tight {
                .spread {
                    span { (label) }
                    @if let Some(cap) = cap { (used(page, spent, cap)) } @else { strong.used { (page.money(spent)) } }
                }
                @if let Some(cap) = cap { (gauge(spent, cap)) }
            }
        }
        input type="hidden" name="project" value=[project];
        @for name in ["was_daily", "was_monthly"] { input type="hidden" name=(name) value=(form.text(name)); }
        (form.field("daily", t!(page, "spend-daily")).placeholder(t!(page, "spend-no-cap")).amount())
        (form.field("monthly", t!(page, "spend-monthly")).placeholder(t!(page, "spend-no-cap"))
            .hint(t!(page, "spend-caps-hint")).amount())
    };
    html! {
        section #caps {
            h2 { (ui::text(&caps_title(page, project.as_deref()))) }
            (form.card(page, PATH, t!(page, "system-save"), fields))
        }
    }
}

fn project_caps(page: &Page, projects: &[CapsView]) -> Markup {
    html! {
        section {
            h2 { (t!(page, "spend-project-caps")) }
            ul.list {
                @for CapsView { project, caps, .. } in projects {
                    @let about = html! { .item-meta.dotted {
                        @if let Some(cap) = caps.daily { span { (t!(page, "spend-a-day", amount = page.money(cap))) } }
                        @if let Some(cap) = caps.monthly { span { (t!(page, "spend-a-month", amount = page.money(cap))) } }
                        @if caps.daily.or(caps.monthly).is_none() { span { (t!(page, "spend-no-cap")) } }
                    } };
                    @let name = project.as_deref();
                    li { (ui::link_row(ui::with_project(PATH, name), ui::text(name.unwrap_or_default()), about, html! {})) }
                }
            }
        }
    }
}
