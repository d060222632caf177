//! A run's network namespace, and the helper process that makes sockets in it for the host.
//!
//! Only a process inside a namespace can make a socket there. The host then uses the socket from
//! outside, where as the namespace's owner it has every privilege over it. The sandbox has none.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use socket2::{Domain, Protocol, Socket, Type};
use tokio::process::{Child, Command};

use crate::platform::{RECEIVE_CLOSE_ON_EXEC, join_namespace};
use crate::text::{TAIL_BYTES, read_tail};

const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const AF_NETLINK: i32 = 16;

/// Bubblewrap makes the namespace, since it is the program that a system permits to.
const OPTIONS: &str = "
    --unshare-user --unshare-net --dev-bind / / --chdir /
    --cap-drop ALL --cap-add CAP_NET_ADMIN --cap-add CAP_NET_RAW --";

/// What the helper can open.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Handle {
    UserNamespace,
    NetworkNamespace,
    Netlink,
    RawTcp,
    Tcp,
    Udp,
}

impl Handle {
    const ALL: [Self; 6] = [
        Self::UserNamespace,
        Self::NetworkNamespace,
        Self::Netlink,
        Self::RawTcp,
        Self::Tcp,
        Self::Udp,
    ];

    fn open(self) -> io::Result<OwnedFd> {
        let socket = |domain, kind, protocol| Ok(Socket::new(domain, kind, protocol)?.into());
        match self {
            Self::UserNamespace => Ok(File::open("/proc/self/ns/user")?.into()),
            Self::NetworkNamespace => Ok(File::open("/proc/self/ns/net")?.into()),
            Self::Netlink => socket(AF_NETLINK.into(), Type::RAW, None),
            Self::RawTcp => socket(Domain::IPV4, Type::RAW, Some(Protocol::TCP)),
            Self::Tcp => socket(Domain::IPV4, Type::STREAM, None),
            Self::Udp => socket(Domain::IPV4, Type::DGRAM, None),
        }
    }
}

/// A network namespace with nothing but a loopback device. Its helper exits when this is dropped.
#[derive(Debug)]
pub(crate) struct Namespace {
    helper: Mutex<UnixStream>,
    /// The user namespace that owns it, and itself.
    handles: [OwnedFd; 2],
}

impl Namespace {
    /// Starts this program again as the helper, with `arguments` that lead to [`helper_main`].
    pub(crate) async fn create(bubblewrap: &Path, arguments: &[&str]) -> io::Result<(Self, Child)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let mut command = Command::new(bubblewrap);
        // A descriptor still names the running program after an upgrade replaces its file.
        command.args(OPTIONS.split_whitespace()).arg("/proc/self/fd/1").args(arguments);
        command.stdin(OwnedFd::from(theirs)).stdout(File::open("/proc/self/exe")?);
        let mut helper = command
            .stderr(Stdio::piped())
            .env_clear()
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        // The command still has the other end, so a helper that exits would go unnoticed.
        drop(command);

        let opened = tokio::task::spawn_blocking(move || {
            let user = request(&ours, Handle::UserNamespace)?;
            let handles = [user, request(&ours, Handle::NetworkNamespace)?];
            io::Result::Ok(Self { helper: Mutex::new(ours), handles })
        });
        match (opened.await?, helper.stderr.take()) {
            (Ok(namespace), _) => Ok((namespace, helper)),
            (Err(error), None) => Err(error),
            (Err(error), Some(stderr)) => {
                helper.kill().await?;
                let said =
                    Some(read_tail(stderr, TAIL_BYTES).await).filter(|said| !said.is_empty());
                Err(said.map_or(error, io::Error::other))
            }
        }
    }

    pub(crate) fn socket(&self, kind: Handle) -> io::Result<Socket> {
        request(&self.helper.lock(), kind).map(Socket::from)
    }

    /// The paths by which a child of the host can [`join`] it.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let path = |fd: &OwnedFd| format!("/proc/{}/fd/{}", std::process::id(), fd.as_raw_fd());
        self.handles.iter().map(|handle| path(handle).into()).collect()
    }
}

fn request(mut helper: &UnixStream, kind: Handle) -> io::Result<OwnedFd> {
    helper.write_all(&[kind as u8])?;
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::io::retry_on_intr(|| {
        recvmsg(helper, &mut [IoSliceMut::new(&mut [0])], &mut control, RECEIVE_CLOSE_ON_EXEC)
    })?;
    let received = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    received.ok_or_else(|| io::Error::other("the network's helper process gave no socket"))
}

/// Answers each byte on standard input, which is a socket, with the [`Handle`] of that number.
pub(crate) fn helper_main() -> io::Result<ExitCode> {
    let host = io::stdin();
    for number in host.lock().bytes() {
        let kind = Handle::ALL.get(usize::from(number?)).ok_or(io::ErrorKind::InvalidInput)?;
        let handle = kind.open()?;
        let descriptors = [handle.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(&host, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Moves this process, which must have one thread, into these namespaces.
pub(crate) fn join(paths: &[&Path]) -> io::Result<()> {
    // From inside the first, the host's descriptors can no longer be opened.
    let handles: Vec<_> = paths.iter().map(File::open).collect::<io::Result<_>>()?;
    for handle in handles {
        join_namespace(handle)?;
    }
    Ok(())
}
