//! Schedules and dates. Times are JavaScript's milliseconds.

use kedalio_bindings::{Error, json, values};
use kedalio_core::time::{self, Schedule};
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::wire;

/// The JSON of the core's own spelling of a schedule and of its zone.
#[wasm_bindgen(js_name = spelledSchedule)]
pub fn spelled_schedule(cron: &str, zone: &str) -> Result<String> {
    Ok(json::write(&(schedule(cron)?.to_string(), values::zone(zone)?.name()))?)
}

#[wasm_bindgen(js_name = nextTime)]
pub fn next_time(cron: &str, zone: &str, after: f64) -> Result<Option<f64>> {
    let next = schedule(cron)?.next_after(&values::zone(zone)?, wire::time(after)?);
    Ok(next.map(|time| time.timestamp_millis() as f64))
}

#[wasm_bindgen(js_name = describeSchedule)]
pub fn describe_schedule(cron: &str, language: &str) -> Result<String> {
    let language = language.parse().map_err(|why| Error::bad_value("language", why))?;
    Ok(schedule(cron)?.describe(language))
}

#[wasm_bindgen(js_name = parseDate)]
pub fn parse_date(text: &str, zone: &str, now: f64) -> Result<f64> {
    let time = time::parse_date(text, wire::time(now)?, &values::zone(zone)?);
    Ok(time.map_err(|why| Error::bad_value("text", why))?.timestamp_millis() as f64)
}

fn schedule(cron: &str) -> Result<Schedule> {
    Ok(cron.parse().map_err(|why| Error::bad_value("cron", why))?)
}
