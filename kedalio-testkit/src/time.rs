//! Test helpers that parse instants and time zones.

use kedalio_core::Timestamp;
use kedalio_core::time::Zone;

pub fn at(text: &str) -> Timestamp {
    let full = if text.ends_with('Z') { text.to_owned() } else { format!("{text}:00Z") };
    full.parse().unwrap()
}

pub fn zone(name: &str) -> Zone {
    name.parse().unwrap()
}
