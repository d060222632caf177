//! Counts a run's memory: what its processes hold, and its files in memory. Pages of files on disk
//! are left out, since the kernel can drop them.

use std::fs;
use std::path::Path;

use super::files::{self, read, sum_of};
use super::{MIB, Resource, Usage};
use crate::sandbox::processes::Process;

const DEFAULT_MIN: u64 = 2_048 * MIB;
const KIB: u64 = 1 << 10;
/// What a container may use, under each version of control groups.
const CONTAINER_LIMITS: [&str; 2] =
    ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];

pub(super) struct Memory(u64);

impl Memory {
    /// By default a run may use half of the machine's memory.
    pub(super) fn new(limit: Option<u64>) -> Self {
        let text = |file: &str| fs::read_to_string(Path::new(file)).unwrap_or_default();
        let default = || {
            let container = CONTAINER_LIMITS.iter().flat_map(|file| text(file).trim().parse());
            let machine = sum_of(&text("/proc/meminfo"), &["MemTotal"]) * KIB;
            DEFAULT_MIN.max(container.fold(machine, u64::min) / 2)
        };
        Self(limit.unwrap_or_else(default))
    }
}

impl Resource for Memory {
    fn name(&self) -> &'static str {
        "memory"
    }

    fn advice(&self) -> &'static str {
        "Run fewer jobs at once, and delete what you have put in /dev/shm."
    }

    fn limit(&self) -> u64 {
        self.0
    }

    fn measure(&mut self, processes: &[Process], _: u64) -> Usage {
        let unnamed = files::deleted(processes, |_, name| name.starts_with(b"/memfd:"));
        let in_files = files::in_memory(processes) + unnamed.iter().sum::<u64>();
        // A deleted file goes only with the process that holds it.
        let held = files::deleted(processes, |_, name| {
            name.starts_with(b"/memfd:") || name.starts_with(b"/dev/")
        });
        let count = |file: &str, private: &[&str], shared: &str| {
            let (mut usage, mut mapped) = (Usage::default(), 0);
            for (process, held) in processes.iter().zip(&held) {
                let text = read(process, file);
                let [private, shared] =
                    [private, &[shared]].map(|names| sum_of(&text, names) * KIB);
                usage.shares.push(private + shared.max(*held));
                (usage.total, mapped) = (usage.total + private, mapped + shared);
            }
            // Shared memory that is mapped is mostly that of the files.
            Usage { total: usage.total + in_files.max(mapped), ..usage }
        };
        // This is cheap, but counts a page once for each process that has it.
        let at_most = count("status", &["RssAnon", "VmSwap"], "RssShmem");
        if at_most.total <= self.0 {
            return at_most;
        }
        // Twice, since for a moment a new process has all of its parent's pages as its own.
        let exact = || count("smaps_rollup", &["Pss_Anon", "SwapPss"], "Pss_Shmem");
        let first = exact();
        if first.total <= self.0 {
            first
        } else {
            std::cmp::min_by_key(first, exact(), |usage| usage.total)
        }
    }
}
