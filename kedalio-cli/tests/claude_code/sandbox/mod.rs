//! Tests of what the sandbox lets a program do once the rules have allowed it.
//!
//! A sandbox has its own `/tmp`, which would hide the whole fixture. So these tests put what must
//! stay hidden in the home folder, beside files that are visible.

mod bounds;
mod builds;
mod hosts;
mod memory;
mod reading;
mod setup;
mod shared_setup;
mod showing;
mod writing;

use kedalio_testkit::e2e::EngineFixture;

/// Marks the content of every file that a run must not read.
const CLASSIFIED: &str = "CLASSIFIED";

/// Lets runs read the owner's ordinary files, so that a test sees what is hidden even then.
fn with_files_open(mut env: EngineFixture) -> EngineFixture {
    env.project["sandbox"] = serde_json::json!({ "are_files_open": true });
    env
}

/// Moves the server's data into the home folder, where only the sandbox can hide it.
fn with_data_at_home(mut env: EngineFixture) -> EngineFixture {
    env.data = env.home.join("data");
    env
}

/// The name, size and time of everything in the home folder except Kedalio's data.
fn home_snapshot(env: &EngineFixture) -> Vec<String> {
    let walk = walkdir::WalkDir::new(&env.home).min_depth(1).sort_by_file_name().into_iter();
    let describe = |entry: walkdir::DirEntry| {
        let file = entry.metadata().unwrap();
        format!("{:?} {} {:?}", entry.path(), file.len(), file.modified().unwrap())
    };
    walk.filter_entry(|entry| entry.path() != env.data).map(Result::unwrap).map(describe).collect()
}
