//! The system calls that only Linux has. Elsewhere a host reports that it can run no agent.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod calls;

pub(crate) use self::calls::*;

pub(crate) fn check_linux() -> Result<(), &'static str> {
    let problem = "Agents run only on Linux. Join a Linux machine to this server with \
                   `kedalio hosts add NAME`, or name a server on Linux in KEDALIO_SERVER and \
                   KEDALIO_TOKEN.";
    cfg!(target_os = "linux").then_some(()).ok_or(problem)
}
