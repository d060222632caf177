//! Tests that send requests to the app's router, over a real service and with no browser.

mod app;
mod concurrent_edits;
mod errors;
mod guards;
mod italian;
mod waiting;
mod words;
