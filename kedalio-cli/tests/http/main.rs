//! The HTTP API of the real `kedalio` program, driven as an external team would drive it.

mod assignments;
mod authority;
mod backups;
mod bad_input;
mod connector;
mod demo;
mod demo_server;
mod durability;
mod full_disk;
mod held;
mod hooks;
mod hosts;
mod listener;
mod ntfy;
mod operations;
#[path = "../outside/mod.rs"]
mod outside;
mod passkeys;
#[path = "../person/mod.rs"]
mod person;
mod postgres;
mod projects;
mod push;
mod requests;
mod rule_drafts;
mod screens;
mod servers;
mod sign_in;
mod stories;
mod stream;
mod support;
mod teams;
mod telling;
mod upgrade;
