//! The ids of calls, holds and spends that are given none: a random prefix, and a count.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pyo3::prelude::*;

static PREFIX: AtomicU64 = AtomicU64::new(0);
static COUNT: AtomicU64 = AtomicU64::new(0);

/// Sets the prefix. A team can outlive its process, so each process and each fork needs its own.
#[pyfunction]
pub(crate) fn seed_ids(prefix: u64) {
    PREFIX.store(prefix, Relaxed);
}

pub(crate) fn fresh() -> String {
    let count = COUNT.fetch_add(1, Relaxed);
    format!("{:032x}", u128::from(PREFIX.load(Relaxed)) << 64 | u128::from(count))
}

pub(crate) fn given_or_fresh(id: &Bound<'_, PyAny>) -> PyResult<String> {
    if id.is_none() { Ok(fresh()) } else { crate::convert::text("id", id) }
}
