//! Tests that send requests to the app's router, over a real service and with no browser.

mod app;
mod asking_first;
mod concurrent_edits;
mod errors;
mod every_setting;
mod guards;
mod italian;
mod waiting;
mod ways_on;
mod words;
