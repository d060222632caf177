//! What a program can do once the rules have allowed it.
//!
//! A sandbox has a `/tmp` of its own, which would hide a whole world. So what these tests look for
//! lies in the home folder, beside files that are seen.

mod builds;
mod hosts;
mod reading;
mod setup;
mod writing;

use std::fs;

use crate::world::World;

/// Marks the content of every file that a run must not read.
const CLASSIFIED: &str = "CLASSIFIED";

impl World {
    fn with_data_in_sight(mut self) -> Self {
        self.data = self.home.join("data");
        self
    }

    fn write_at_home(&self, name: &str, content: &str) {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The names, sizes and times of all in the home folder but Kedalio's data.
    fn home_as_it_is(&self) -> Vec<String> {
        let walk = walkdir::WalkDir::new(&self.home).min_depth(1).sort_by_file_name().into_iter();
        let describe = |entry: walkdir::DirEntry| {
            let file = entry.metadata().unwrap();
            format!("{:?} {} {:?}", entry.path(), file.len(), file.modified().unwrap())
        };
        walk.filter_entry(|it| it.path() != self.data).map(Result::unwrap).map(describe).collect()
    }
}
