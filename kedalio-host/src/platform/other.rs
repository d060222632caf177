//! The calls, on other systems. Those that only an agent's processes need fail.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::io::{Errno, Result};
use rustix::net::RecvFlags;
use rustix::process::{Pid, Signal};
use socket2::Socket;

pub(crate) const RECEIVE_CLOSE_ON_EXEC: RecvFlags = RecvFlags::empty();

/// There is no call for one file system, so it syncs them all.
pub(crate) fn sync_file_system(_file: impl AsFd) -> Result<()> {
    rustix::fs::sync();
    Ok(())
}

pub(crate) fn pidfd_send_signal(_process: impl AsFd, _signal: Signal) -> Result<()> {
    Err(Errno::NOSYS)
}

pub(crate) fn adopt_orphans() -> Result<()> {
    Err(Errno::NOSYS)
}

pub(crate) fn die_with_parent() -> Result<()> {
    Err(Errno::NOSYS)
}

pub(crate) fn watch_exit(_child: Pid) -> Result<OwnedFd> {
    Err(Errno::NOSYS)
}

pub(crate) fn make_whiteout(_path: &Path) -> io::Result<()> {
    Err(Errno::NOSYS.into())
}

pub(crate) fn join_namespace(_handle: impl AsFd) -> Result<()> {
    Err(Errno::NOSYS)
}

pub(crate) fn pipe(_bytes: usize) -> Result<(OwnedFd, OwnedFd)> {
    Err(Errno::NOSYS)
}

pub(crate) fn splice(_from: impl AsFd, _to: impl AsFd, _bytes: usize) -> Result<usize> {
    Err(Errno::NOSYS)
}

/// An instruction of a socket's filter, which nothing here can run.
pub(crate) struct SockFilter;

impl SockFilter {
    pub(crate) const fn new(_code: u16, _if_true: u8, _if_false: u8, _operand: u32) -> Self {
        Self
    }
}

pub(crate) fn attach_filter(_socket: &Socket, _program: &[SockFilter]) -> io::Result<()> {
    Err(Errno::NOSYS.into())
}

pub(crate) fn allow_any_address(_socket: &Socket) -> io::Result<()> {
    Err(Errno::NOSYS.into())
}
