//! How large a calendar, and what is read from it, may be.

use std::time::Duration;

/// The size of a feed, or of a CalDAV server's answer.
pub const FEED_BYTES_MAX: usize = 32 << 20;

/// How long a fetch takes, with all its requests.
pub const FETCH_TIME_MAX: Duration = Duration::from_secs(45);

/// The redirects that one request follows.
pub const REDIRECTS_MAX: usize = 5;

/// The length of an address, a login, a password or a filter's title.
pub const SETTING_BYTES_MAX: usize = 2048;

/// The occurrences in a reading, which are the earliest.
pub const DUE_MAX: usize = 1000;

/// The notices in a reading.
pub const NOTICES_MAX: usize = 20;

/// How often a series may repeat in one day: every quarter of an hour.
pub const REPEATS_A_DAY_MAX: usize = 96;

/// The characters that are kept of an event's title, and of its place.
pub const TITLE_CHARS_MAX: usize = 500;

/// The characters that are kept of an event's description.
pub const DESCRIPTION_CHARS_MAX: usize = 16_000;

/// The days and times that are tried for one series.
pub(crate) const SERIES_STEPS_MAX: usize = 200_000;

/// The steps that every series has, whatever the others have taken.
pub(crate) const SERIES_STEPS_MIN: usize = 2_000;

/// The steps beyond those, which all the series of a reading share.
pub(crate) const SHARED_STEPS_MAX: usize = 2_000_000;
