//! Shows the programs on the host's `PATH` with what they need, but none of the owner's projects.

use std::collections::BTreeSet;
use std::fs::DirEntry;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kedalio_core::normalize_path;

use super::environment::{self, paths_in};
use super::layout::Layout;
use super::{home, system};
use crate::fs_util::list_folder;

/// Folders that hold nothing but programs.
const PROGRAM_FOLDERS: [&str; 4] = ["bin", "sbin", "shims", "condabin"];
/// What such a folder needs beside it.
const BESIDE_PROGRAMS: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];
/// A folder with all the entries of one of these is a toolchain as a whole: conda's, Go's, Java's,
/// Maven's or a version manager's.
const TOOLCHAIN_MARKS: [&str; 6] = [
    "conda-meta",
    "api/go1.txt",
    "lib/jrt-fs.jar",
    "bin/m2.conf",
    "shims versions",
    "shims installs",
];
/// How many programs are shown one by one, of a folder that holds other files too.
const LOOSE_PROGRAMS_MAX: usize = 50;
const LINKS_FOLLOWED_MAX: usize = 8;

pub(super) fn show(layout: &mut Layout) {
    let mut searched = BTreeSet::new();
    for folder in paths_in("PATH") {
        let Ok(real) = folder.canonicalize() else { continue };
        if !layout.shows(&real) && is_in_a_project(&real) {
            continue;
        }
        layout.resolve(&folder);
        if !show_installation(layout, &real) {
            let programs = list_folder(&real).filter(is_program).take(LOOSE_PROGRAMS_MAX);
            programs.for_each(|entry| layout.show_entry(entry.path()));
        }
        searched.insert(real);
    }
    let is_link = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
    for link in searched.iter().flat_map(list_folder).filter(is_link) {
        show_target(layout, &link.path());
    }
    paths_in(environment::CERTIFICATES).iter().for_each(|path| layout.show(path));
}

/// The settings that toolchains on `PATH` keep beside their programs.
pub(super) fn settings_files(layout: &Layout) -> Vec<PathBuf> {
    let folders = paths_in("PATH").into_iter().flat_map(|folder| folder.canonicalize());
    let shown = folders.filter(|folder| folder.ends_with("bin") && layout.shows(folder));
    let beside =
        |bin: PathBuf| ["conf/settings.xml", "etc/npmrc"].map(|name| bin.with_file_name(name));
    shown.flat_map(beside).filter(|file| file.is_file()).collect()
}

/// Shows a folder of programs with what belongs to it, unless it may hold other files too.
fn show_installation(layout: &mut Layout, folder: &Path) -> bool {
    let is_for_programs = PROGRAM_FOLDERS.iter().any(|name| folder.ends_with(name));
    if is_for_programs {
        layout.show(folder);
    }
    let prefix = folder.parent().filter(|_| is_for_programs);
    let prefix =
        prefix.filter(|prefix| !home::holds_the_home(prefix) && !system::is_prefix(prefix));
    if let Some(prefix) = prefix {
        if is_toolchain(prefix) {
            layout.show(prefix);
        }
        BESIDE_PROGRAMS.iter().for_each(|name| layout.show(&prefix.join(name)));
        // `~/.local/share` is where programs keep the user's data.
        if !prefix.ends_with(".local") {
            layout.show(&prefix.join("share"));
        }
    }
    layout.shows(folder)
}

/// Shows the program that a link leads to, as from `/usr/local/bin` into `/opt`.
fn show_target(layout: &mut Layout, link: &Path) {
    if !layout.shows(link) && layout.read_link(link).is_none() || stays_in_sight(layout, link) {
        return;
    }
    let Some(program) = link.canonicalize().ok().filter(|real| is_executable(real)) else { return };
    let Some(folder) = program.parent() else { return };
    if !is_in_a_project(folder) && !show_installation(layout, folder) {
        let packages = folder.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        packages.into_iter().for_each(|packages| layout.show(packages));
    }
    layout.show(link);
}

/// Reads only the last name of each step, since a system has hundreds of links to check.
fn stays_in_sight(layout: &Layout, link: &Path) -> bool {
    let mut path = link.to_owned();
    for _ in 0..LINKS_FOLLOWED_MAX {
        let Ok(target) = path.read_link() else { return true };
        path = normalize_path(&path.with_file_name(target).to_string_lossy()).into();
        if !layout.shows(&path) {
            return false;
        }
    }
    true
}

/// Whether a folder is in a git checkout. Version managers clone themselves into dot folders of the
/// home, and some people keep the home itself in git.
fn is_in_a_project(folder: &Path) -> bool {
    let is_tool = |checkout: &Path| {
        home::is_dot_file(checkout) && checkout.parent().is_some_and(home::holds_the_home)
    };
    let is_project = |checkout: &Path| {
        checkout.join(".git").exists() && !home::holds_the_home(checkout) && !is_tool(checkout)
    };
    folder.ancestors().take_while(|above| !is_toolchain(above)).any(is_project)
}

fn is_toolchain(folder: &Path) -> bool {
    TOOLCHAIN_MARKS.iter().any(|marks| marks.split(' ').all(|mark| folder.join(mark).exists()))
}

fn is_program(entry: &DirEntry) -> bool {
    is_executable(&entry.path()) && !home::is_dot_file(&entry.path())
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
