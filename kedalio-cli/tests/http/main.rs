//! The HTTP API of the real `kedalio` program, driven as an external team would drive it.

mod authority;
mod bad_input;
mod durability;
mod hosts;
mod projects;
mod requests;
mod stream;
mod support;
mod teams;
