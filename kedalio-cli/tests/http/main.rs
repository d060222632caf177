//! The HTTP API of the real `kedalio` program, driven as an external team would drive it.

mod assignments;
mod authority;
mod bad_input;
mod durability;
mod held;
mod hosts;
mod listener;
mod passkeys;
#[path = "../person/mod.rs"]
mod person;
mod projects;
mod requests;
mod sign_in;
mod stream;
mod support;
mod teams;
