//! `kedalio spend` and `kedalio caps`: where the money went, and the caps on it.

use anyhow::Result;
use kedalio_api::spend::{CapsChange, CapsView, DAYS, DAYS_MAX, DaySpend, Share, SpendReport};
use kedalio_core::spending::Caps;
use kedalio_core::{Refusal, Usd};
use kedalio_text::precise_money;

use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};

const BAR_WIDTH: u128 = 30;

#[derive(Debug, clap::Args)]
pub(crate) struct SpendArgs {
    /// Only the teams of this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// How many days, today included
    #[arg(long, value_name = "N", default_value_t = DAYS, value_parser = clap::value_parser!(u32).range(1..=i64::from(DAYS_MAX)))]
    days: u32,
}

#[derive(Debug, clap::Args)]
pub(crate) struct CapsArgs {
    /// The caps of this project [default: those on all teams together]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The most for one day, in dollars, or none
    #[arg(long, value_name = "AMOUNT", value_parser = cap, allow_hyphen_values = true)]
    daily: Option<Cap>,
    /// The most for one month, in dollars, or none
    #[arg(long, value_name = "AMOUNT", value_parser = cap, allow_hyphen_values = true)]
    monthly: Option<Cap>,
}

/// An alias, since clap reads `Option<Option<_>>` as a value that can be left out.
type Cap = Option<Usd>;

fn cap(typed: &str) -> Result<Cap, Refusal> {
    if typed.trim().eq_ignore_ascii_case("none") {
        Ok(None)
    } else {
        Usd::from_typed(typed).map(Some)
    }
}

pub(crate) async fn caps(session: &mut OwnerSession, args: CapsArgs, format: Format) -> Result<()> {
    let CapsArgs { project, daily, monthly } = args;
    if daily.is_some() || monthly.is_some() {
        let change = CapsChange { project, daily, monthly };
        let changed = session.client().await?.patch("/caps", &change).await?;
        return format.print(&changed, caps_line);
    }
    let mut all = session.list::<CapsView>("/caps").await?;
    all.retain(|view| project.is_none() || view.project == project);
    format.print_items(all, "There is no such project.", caps_line)
}

fn caps_line(text: &mut Text, CapsView { project, caps, usage }: &CapsView) {
    let of = |used, cap: Option<Usd>| match cap {
        Some(cap) => format!("{} of {}", precise_money(used), precise_money(cap)),
        None => format!("{} with no cap", precise_money(used)),
    };
    let (today, month) = (of(usage.today, caps.daily), of(usage.month, caps.monthly));
    text.styled(Tone::Strong, project.as_deref().unwrap_or("All teams"));
    text.line(format_args!(": today {today}, this month {month}"));
}

pub(crate) async fn report(
    session: &mut OwnerSession,
    args: SpendArgs,
    format: Format,
) -> Result<()> {
    let SpendArgs { project, days } = args;
    let filter = project.as_ref().map(|name| format!("&project={}", url_encode(name)));
    let report: SpendReport =
        session.get(&format!("/spend?days={days}{}", filter.unwrap_or_default())).await?;
    let mut caps = session.list::<CapsView>("/caps").await?;
    caps.retain(|view| view.caps != Caps::default());
    caps.retain(|view| project.is_none() || view.project.is_none() || view.project == project);
    format.print(&report, |text, report| {
        let period =
            if days == 1 { "today".to_owned() } else { format!("in the last {days} days") };
        text.styled(Tone::Strong, precise_money(report.total)).line(format_args!(" {period}"));
        caps.iter().for_each(|view| caps_line(text, view));
        if report.total > Usd::ZERO {
            chart(text, &report.days);
            shares(text, "By project", &report.projects, "no project");
            shares(text, "By assignment", &report.assignments, "started by hand");
            shares(text, "By model", &report.models, "not known");
        }
    })
}

fn chart(text: &mut Text, days: &[DaySpend]) {
    let top = days.iter().map(|day| day.cost.as_nanos()).max().unwrap_or_default().max(1);
    text.end_line().styled_line(Tone::Strong, "By day");
    for DaySpend { day, cost } in days.iter().filter(|day| day.cost > Usd::ZERO) {
        let bar = "█".repeat((cost.as_nanos() * BAR_WIDTH).div_ceil(top) as usize);
        text.add(format_args!("  {:>10}  {day}  ", precise_money(*cost)))
            .styled_line(Tone::Busy, bar);
    }
}

fn shares(text: &mut Text, heading: &str, shares: &[Share], nameless: &str) {
    text.end_line().styled_line(Tone::Strong, heading);
    for Share { name, title, cost } in shares {
        text.add(format_args!("  {:>10}  ", precise_money(*cost)));
        text.prose(title.as_deref().or(name.as_deref()).unwrap_or(nameless)).end_line();
    }
}
