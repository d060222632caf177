//! Counts the files of a run that no folder of the host shows: deleted ones, and those in memory.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

use crate::fs_util::list_folder;
use crate::sandbox::processes::{Process, field};

/// The space that a file takes up, which for a sparse one is less than its length.
pub(super) fn size(file: &Metadata) -> u64 {
    file.blocks() * 512
}

/// For each process, the size of the deleted files that it holds open and that `counts` accepts.
/// A file counts for the first process that has it.
pub(super) fn deleted(
    processes: &[Process],
    counts: impl Fn(&Metadata, &[u8]) -> bool,
) -> Vec<u64> {
    let mut seen = HashSet::new();
    let mut of_descriptor = |entry: fs::DirEntry| {
        let name = entry.path().read_link().ok()?.into_os_string().into_encoded_bytes();
        let file = name.ends_with(b" (deleted)").then(|| fs::metadata(entry.path()))?.ok()?;
        (file.nlink() == 0 && counts(&file, &name) && seen.insert((file.dev(), file.ino())))
            .then(|| size(&file))
    };
    let descriptors = |process: &Process| list_folder(process.folder.join("fd"));
    processes
        .iter()
        .map(|process| descriptors(process).filter_map(&mut of_descriptor).sum())
        .collect()
}

/// What is in the run's own file systems in memory, such as `/dev/shm`, in nested sandboxes too.
pub(super) fn in_memory(processes: &[Process]) -> u64 {
    let (mut namespaces, mut devices, mut total) = (HashSet::new(), HashSet::new(), 0);
    for Process { folder, .. } in processes {
        if !folder.join("ns/mnt").read_link().is_ok_and(|name| namespaces.insert(name)) {
            continue;
        }
        let mounts = fs::read(folder.join("mountinfo")).unwrap_or_default();
        for line in
            String::from_utf8_lossy(&mounts).lines().filter(|line| line.contains(" - tmpfs "))
        {
            // A folder of the host's that lies in memory is not the root of its file system.
            if let [_, _, device, "/", place, options, ..] = line.split(' ').collect::<Vec<_>>()[..]
                && options.starts_with("rw")
                && let Ok(space) = rustix::fs::statvfs(format!("{}/root{place}", folder.display()))
                && devices.insert(device.to_owned())
            {
                total += space.f_blocks.saturating_sub(space.f_bfree) * space.f_frsize;
            }
        }
    }
    total
}

/// The sum of these fields of a file under `/proc`, each of which starts with a number.
pub(super) fn sum_of(text: &str, names: &[&str]) -> u64 {
    let number = |name: &&str| field(text, name)?.split(' ').next()?.parse::<u64>().ok();
    names.iter().filter_map(number).sum()
}

/// A file of a process under `/proc`, or nothing if it has ended.
pub(super) fn read(process: &Process, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(process.folder.join(name)).unwrap_or_default()).into_owned()
}
