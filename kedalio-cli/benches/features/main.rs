//! Times the API, the app and the command line at the usual size, and at ten times that.
//!
//! An argument picks the operations that contain it. The two sizes take turns.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

mod installation;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use kedalio_testkit::e2e::{CommandOutcome, installed, isolated};
use ureq::http::Request;

use crate::installation::Installation;

const ROUNDS: usize = 11;
/// Ten times the items, each of which has ten times the rules.
const RATIO_MAX: f64 = 20.0;
/// What `{id}` stands for after each first part of a path.
const IDS: [(&str, &str); 6] = [
    ("/teams/", "TEAM"),
    ("/runs/", "RUN"),
    ("/requests/", "REQUEST"),
    ("/assignments/", "ASSIGNMENT"),
    ("/projects/", "site"),
    ("/prices/", "claude-sonnet-5-6"),
];

fn main() -> ExitCode {
    let part = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let mut sizes = [1, 10].map(Installation::new);
    let listed = include_str!("operations.txt").lines().filter(|line| !line.starts_with('#'));
    // Writes come last, since they add to the sizes.
    let (writes, reads): (Vec<_>, Vec<_>) =
        listed.map(str::to_owned).partition(|line| line.starts_with("POST"));
    let described = described_reads(&mut sizes[0]);
    let mut are_met = true;
    for operation in [described, reads, writes].concat().iter().filter(|it| it.contains(&part)) {
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS {
            for (size, times) in sizes.iter_mut().zip(&mut times) {
                let started = Instant::now();
                perform(size, operation, round)
                    .unwrap_or_else(|error| panic!("{operation}: {error}"));
                times.push(started.elapsed());
            }
        }
        let [usual, large] = times.map(median);
        let ratio = large.div_duration_f64(usual);
        println!("{usual:>9.1?} {large:>9.1?} {ratio:>5.1}  {operation:.72}");
        are_met &= ratio <= RATIO_MAX;
    }
    if are_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The API's reads. It names those that need more than this installation has, such as a forge.
fn described_reads(size: &mut Installation) -> Vec<String> {
    let description = kedalio_server::description();
    let paths = description["paths"].as_object().unwrap().iter();
    let paths = paths.filter(|(path, item)| item["get"].is_object() && !path.ends_with("/events"));
    let operations = paths.map(|(path, _)| {
        let path = path.trim_start_matches("/api/v1");
        let id = IDS.iter().find(|(first, _)| path.starts_with(first)).map_or("1", |it| it.1);
        let path = path.replace("{id}", id).replace("{commit}", "COMMIT");
        format!("GET {}", path.replace("{number}", "1"))
    });
    let (timed, left): (Vec<_>, Vec<_>) =
        operations.partition(|operation| perform(size, operation, 0).is_ok());
    println!("not timed: {}", left.join(", "));
    timed
}

fn perform(size: &mut Installation, operation: &str, round: usize) -> Result<(), String> {
    let (kind, rest) = operation.split_once(' ').unwrap();
    let (status, body) = match kind {
        "kedalio" => {
            let mut command = isolated(installed::kedalio());
            command.env("HOME", size.server.data()).current_dir(size.server.data());
            return command
                .args(rest.split(' ').map(|word| size.fill(word, round)))
                .outcome()
                .map(drop);
        }
        "app" => {
            let page = size.phone.get(&size.fill(rest, round));
            (page.status, page.text)
        }
        method => {
            let rest = size.fill(rest, round);
            let (path, body) = rest.split_once(' ').unwrap_or((&rest, ""));
            let is_leads = path.ends_with("/children");
            let client = if is_leads { &size.lead.client } else { &size.server.owner };
            let sent = client.open(Request::builder().method(method), path, body.as_bytes());
            let mut response = sent.unwrap();
            (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
        }
    };
    if (200..300).contains(&status) { Ok(()) } else { Err(format!("{status} {body:.200}")) }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
