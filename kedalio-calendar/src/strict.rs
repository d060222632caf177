//! Spoils the times and rules that the parser would guess at, so that their events get a notice.
//!
//! It reads `T09:30:00` as 09:00 and `COUNT=0` as no end, wraps large numbers, and drops the parts
//! of a rule that it does not know.

use std::num::{NonZeroU16, NonZeroU32};

/// An unfolded line as it is, or else its property with a value that nothing can read.
pub(crate) fn strict(line: &str) -> &str {
    let name = line.split([':', ';']).next().unwrap_or_default().trim();
    let value = line.rsplit(':').next().unwrap_or_default();
    let spoiled = ["RRULE:?", "DTSTART:?", "RECURRENCE-ID:?", "EXDATE:?", "RDATE:?"];
    let is_named = |spoiled: &&str| spoiled.trim_end_matches(":?").eq_ignore_ascii_case(name);
    match spoiled.into_iter().find(is_named) {
        Some("RRULE:?") if items(value, ';').all(is_rule_part) => line,
        Some(spoiled @ "RRULE:?") => spoiled,
        Some(spoiled) if !items(value, ',').all(is_time) => spoiled,
        _ => line,
    }
}

fn items(list: &str, separator: char) -> impl Iterator<Item = &str> {
    list.split(separator).map(str::trim).filter(|item| !item.is_empty())
}

/// A date, a time, or a period that starts with one.
fn is_time(text: &str) -> bool {
    let shape = text.bytes().take_while(|byte| *byte != b'/').map(|byte| match byte {
        b'0'..=b'9' => b'0',
        b'-' => b'+',
        other => other.to_ascii_uppercase(),
    });
    let shapes = ["00000000", "00000000T000000", "00000000T000000Z", "00000000T000000+0000"];
    shapes.iter().any(|known| known.bytes().eq(shape.clone()))
}

fn is_rule_part(part: &str) -> bool {
    let Some((name, value)) = part.split_once('=') else { return false };
    let (value, mut list) = (value.trim(), items(value, ','));
    match name.trim().to_ascii_uppercase().as_str() {
        "UNTIL" => is_time(value),
        "COUNT" => value.parse::<NonZeroU32>().is_ok(),
        "INTERVAL" => value.parse::<NonZeroU16>().is_ok(),
        "BYSECOND" | "BYMINUTE" | "BYHOUR" | "BYMONTH" => list.all(|it| it.parse::<u8>().is_ok()),
        "BYMONTHDAY" | "BYWEEKNO" => list.all(|it| it.parse::<i8>().is_ok()),
        "BYYEARDAY" | "BYSETPOS" => list.all(|it| it.parse::<i16>().is_ok()),
        "FREQ" | "BYDAY" | "WKST" | "RSCALE" | "SKIP" => true,
        other => other.starts_with("X-"),
    }
}
