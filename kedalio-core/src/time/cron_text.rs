//! Writes sets of values as the fields of a cron expression, in one canonical way.

use super::CronField::{self, DayOfMonth, DayOfWeek, Hour, Minute, Month};
use super::cron_field::{Values, ranges};

/// Fewer values than this are listed, even if a step would say them.
const STEPPED_VALUES_MIN: usize = 5;

/// Whether the usual way to write these starts with a `*`, and so follows the clock.
pub(super) fn leads_with_star(minutes: &Values, hours: &Values) -> bool {
    starred(Minute, minutes).is_some() || starred(Hour, hours).is_some()
}

/// The minute and the hour. To follow the clock, one of them must have its first value.
pub(super) fn time_fields(minutes: &Values, hours: &Values, follows_clock: bool) -> Option<String> {
    let fields = [(Minute, minutes), (Hour, hours)];
    if follows_clock { with_star(fields) } else { Some(fields.map(|(_, set)| plain(set))) }
        .map(|fields| fields.join(" "))
}

/// The day, the month and the weekday. To ask for both days, one must have its first value.
pub(super) fn date_fields([days, months, weekdays]: [&Values; 3], either: bool) -> Option<String> {
    let is_full = |field: CronField, values: &Values| values.len() == field.all().count();
    let usual = |field, values| if is_full(field, values) { "*".to_owned() } else { plain(values) };
    let [weekday, day] = if either {
        [plain(weekdays), plain(days)]
    } else if is_full(DayOfMonth, days) || is_full(DayOfWeek, weekdays) {
        [usual(DayOfWeek, weekdays), usual(DayOfMonth, days)]
    } else {
        with_star([(DayOfWeek, weekdays), (DayOfMonth, days)])?
    };
    Some(format!("{day} {} {weekday}", usual(Month, months)))
}

/// Two fields, of which one at least starts with a `*`.
fn with_star(fields: [(CronField, &Values); 2]) -> Option<[String; 2]> {
    let mut texts =
        fields.map(|(field, values)| starred(field, values).unwrap_or_else(|| plain(values)));
    if !texts.iter().any(|text| text.starts_with('*')) {
        let index =
            fields.iter().position(|(field, values)| values.contains(field.all().start()))?;
        let (field, values) = fields[index];
        // A step as wide as the field adds only its first value.
        let star = format!("*/{}", field.all().count());
        texts[index] = if values.len() == 1 { star } else { format!("{star},{}", texts[index]) };
    }
    Some(texts)
}

/// `*` or `*/15`, if that says them.
fn starred(field: CronField, values: &Values) -> Option<String> {
    let step = step_of(values)?;
    let text = if step == 1 { "*".to_owned() } else { format!("*/{step}") };
    field.all().step_by(step).eq(values.iter().copied()).then_some(text)
}

fn plain(values: &Values) -> String {
    if let (Some(step @ 2..), Some(first), Some(last), STEPPED_VALUES_MIN..) =
        (step_of(values), values.first(), values.last(), values.len())
    {
        return format!("{first}-{last}/{step}");
    }
    let items = ranges(values).into_iter().map(|range| match range.into_inner() {
        (first, last) if first == last => first.to_string(),
        (first, last) if first + 1 == last => format!("{first},{last}"),
        (first, last) => format!("{first}-{last}"),
    });
    items.collect::<Vec<_>>().join(",")
}

/// The distance between neighbours, if there are some and it is always the same.
fn step_of(values: &Values) -> Option<usize> {
    let mut steps = values.iter().zip(values.iter().skip(1)).map(|(one, next)| next - one);
    let step = steps.next()?;
    steps.all(|other| other == step).then_some(step as usize)
}
