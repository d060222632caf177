//! Links the program at a fixed address.
//!
//! `kedalio hook` starts before every tool call, and relocating a position-independent program of
//! this size is a large part of its time. The stack, the heap and the libraries stay randomised.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
