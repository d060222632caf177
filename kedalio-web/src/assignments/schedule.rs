//! The picker for common schedules, beside the field that takes any in words or as cron.

use chrono::{NaiveTime, Timelike};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{Form, Page};

pub(super) const FIELDS: [&str; 5] = ["cron", "repeat", "time", "weekdays", "day"];

/// The schedule's text, or `None` after an error under the field that lacks something.
pub(super) fn read(page: &Page, form: &mut Form) -> Option<String> {
    let dates = match form.text("repeat") {
        "hour" => return Some("0 * * * *".to_owned()),
        "day" => "* * *".to_owned(),
        "workday" => "* * 1-5".to_owned(),
        "week" => format!(
            "* * {}",
            form.required(page, "weekdays").map(|_| form.all("weekdays").join(","))?
        ),
        "month" => format!("{} * *", form.required(page, "day")?),
        _ => return form.required(page, "cron"),
    };
    form.required(page, "time")?;
    let time = form.parse("time", t!(page, "assignments-bad-time"), |typed| {
        NaiveTime::parse_from_str(typed, "%H:%M").ok()
    })?;
    Some(format!("{} {} {dates}", time.minute(), time.hour()))
}

/// The field under which a refusal of the whole schedule shows.
pub(super) fn field_of(form: &Form) -> &'static str {
    if ["", "typed"].contains(&form.text("repeat")) { "cron" } else { "repeat" }
}

pub(super) fn fields(page: &Page, form: &Form) -> Markup {
    let repeats = [
        ("typed", t!(page, "assignments-repeat-typed")),
        ("workday", t!(page, "assignments-repeat-workday")),
        ("day", t!(page, "assignments-repeat-day")),
        ("week", t!(page, "assignments-repeat-week")),
        ("month", t!(page, "assignments-repeat-month")),
        ("hour", t!(page, "assignments-repeat-hour")),
    ];
    let weekdays = (1..=7).map(|number| (number.to_string(), t!(page, "weekday", number = number)));
    let days = (1..=31).map(|day: u32| (day.to_string(), day.to_string()));
    html! {
        .stack data-when="kind=cron" {
            (form.field("repeat", t!(page, "assignments-repeat")).select(repeats))
            (form.field("weekdays", t!(page, "assignments-weekdays")).when("repeat=week").checkboxes(weekdays))
            (form.field("day", t!(page, "assignments-day")).when("repeat=month").select(days))
            (form.field("time", t!(page, "assignments-time")).when("repeat=workday|day|week|month").typed("time"))
            (form.field("cron", t!(page, "assignments-cron")).hint(t!(page, "assignments-cron-hint"))
                .when("repeat=typed").input())
        }
    }
}
