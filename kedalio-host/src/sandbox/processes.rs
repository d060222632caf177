//! Finds a running sandbox's own `/proc`, which lists its processes and no others.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::fs_util::list_folder;

/// A sandbox's `/proc`. Once the sandbox has ended it is empty, and never leads to another.
#[derive(Debug)]
pub(crate) struct ProcessTable(File);

/// A process's id in its sandbox and its start time, which together no other process has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ProcessId {
    pub(crate) number: u32,
    started: u64,
}

/// What `/proc/PID/stat` says.
#[derive(Debug)]
pub(crate) struct Process {
    pub(crate) id: ProcessId,
    pub(crate) name: String,
    pub(crate) session: u64,
    pub(crate) threads: u64,
    /// The processor time that it and its ended children have used, in hundredths of a second.
    pub(crate) ticks: u64,
    /// Its folder in the table.
    pub(crate) folder: PathBuf,
}

impl ProcessTable {
    /// The table of the sandbox whose first process has this argument.
    pub(super) fn find(argument: &Path) -> Option<Self> {
        let own = fs::read_to_string("/proc/self/status").ok()?;
        let (user, depth) = (field(&own, "Uid")?, field(&own, "NSpid")?.split_whitespace().count());
        list_folder("/proc").find_map(|entry| {
            // Unlike its path, an open folder cannot come to mean another process.
            let process = File::open(entry.path()).ok()?;
            let file = |name| path_of(&process).join(name);
            let status = fs::read_to_string(file("status")).ok()?;
            // An agent can give any process this argument, but not the first of its own sandbox.
            let ids: Vec<_> = field(&status, "NSpid")?.split_whitespace().collect();
            (ids.get(depth..)? == ["1"] && field(&status, "Uid")? == user).then_some(())?;
            let line = fs::read(file("cmdline")).ok()?;
            let mut words = line.split(|byte| *byte == 0);
            // Until it has started that program, bubblewrap still sees the machine's `/proc`.
            (words.next()? == super::SHELL.as_bytes()).then_some(())?;
            words.find(|word| *word == argument.as_os_str().as_bytes())?;
            File::open(file("root/proc")).ok().map(Self)
        })
    }

    pub(crate) fn list(&self) -> Vec<Process> {
        let is_number = |entry: &fs::DirEntry| entry.file_name().as_bytes()[0].is_ascii_digit();
        let folders = list_folder(path_of(&self.0)).filter(is_number);
        folders.filter_map(|entry| Process::read(entry.path())).collect()
    }
}

impl Process {
    /// Whether it waits for connections on a TCP port.
    pub(crate) fn is_listening(&self) -> bool {
        let tables = ["net/tcp", "net/tcp6"]
            .map(|name| fs::read_to_string(self.folder.join(name)).unwrap_or_default());
        let listener = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, _, _, "0A", _, _, _, _, _, inode, ..] => {
                Some(PathBuf::from(format!("socket:[{inode}]")))
            }
            _ => None,
        };
        let listeners =
            Vec::from_iter(tables.iter().flat_map(|it| it.lines()).filter_map(listener));
        let mut open = list_folder(self.folder.join("fd")).flat_map(|it| it.path().read_link());
        open.any(|file| listeners.contains(&file))
    }

    fn read(folder: PathBuf) -> Option<Self> {
        // The line is `pid (name) state …`, and a name may hold any bytes.
        let line = String::from_utf8_lossy(&fs::read(folder.join("stat")).ok()?).into_owned();
        let ((number, _), (start, rest)) = (line.split_once(' ')?, line.rsplit_once(')')?);
        let fields: Vec<_> = rest.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse().ok();
        Some(Self {
            id: ProcessId { number: number.parse().ok()?, started: field(22)? },
            name: start.split_once('(')?.1.to_owned(),
            session: field(6)?,
            threads: field(20)?,
            ticks: (14..=17).filter_map(field).sum(),
            folder,
        })
    }
}

/// The value in a line such as `Uid: 1000`.
pub(crate) fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn path_of(folder: &File) -> PathBuf {
    format!("/proc/self/fd/{}", folder.as_raw_fd()).into()
}
