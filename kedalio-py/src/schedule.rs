//! The native side of `kedalio.Schedule` and `kedalio.parse_date`.

use kedalio_bindings::values;
use kedalio_core::Timestamp;
use kedalio_core::time::{self, Schedule, Zone};
use pyo3::prelude::*;

use crate::errors::{bad_value, catch_panic, raise};

/// A schedule on one zone's clock.
#[pyclass(frozen, module = "kedalio._native")]
pub(crate) struct ZonedSchedule {
    schedule: Schedule,
    zone: Zone,
}

#[pymethods]
impl ZonedSchedule {
    #[new]
    fn new(cron: &str, zone: &str) -> PyResult<Self> {
        let schedule = cron.parse().map_err(|why| bad_value("cron", why))?;
        Ok(Self { schedule, zone: values::zone(zone).map_err(raise)? })
    }

    fn cron(&self) -> String {
        self.schedule.to_string()
    }

    fn zone(&self) -> &'static str {
        self.zone.name()
    }

    fn next_after(&self, py: Python<'_>, after: Timestamp) -> PyResult<Option<Timestamp>> {
        catch_panic(|| py.detach(|| self.schedule.next_after(&self.zone, after)))
    }

    fn describe(&self, language: &str) -> PyResult<String> {
        let language = language.parse().map_err(|why| bad_value("language", why))?;
        catch_panic(|| self.schedule.describe(language))
    }
}

#[pyfunction]
pub(crate) fn parse_date(text: &str, zone: &str, now: Timestamp) -> PyResult<Timestamp> {
    let zone = values::zone(zone).map_err(raise)?;
    catch_panic(|| time::parse_date(text, now, &zone))?.map_err(|why| bad_value("text", why))
}
