//! Accepts every outward TCP connection of a namespace, whatever its address and port.
//!
//! A raw socket sees each connection's first packet, its SYN. The interceptor then listens at that
//! address and port, and sends the packet again, so that the program need not wait to retry.

use std::collections::HashMap;
use std::future::poll_fn;
use std::io;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream, UdpSocket};

use super::routes;
use crate::namespace::{Handle, Namespace};
use crate::platform::{SockFilter, allow_any_address, attach_filter};

/// A listener would keep the run's own servers from taking its port on every address.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
const LISTENERS_MAX: usize = 64;
const BACKLOG: i32 = 1024;

/// Marks the packets that were sent again.
const RESENT_TTL: u32 = 1;
const SYN: u8 = 0x02;
const RST_ACK: u8 = 0x14;
const IP_HEADER_BYTES: usize = 20;
const TCP_HEADER_BYTES: usize = 20;

/// A classic BPF program, so that the kernel hands over nothing but outward SYNs.
const OUTWARD_SYNS: [SockFilter; 9] = {
    let (load_byte, and, jump_if_equal, accept) = (0x30, 0x54, 0x15, 0x06);
    [
        SockFilter::new(load_byte, 0, 0, 8),
        SockFilter::new(jump_if_equal, 6, 0, RESENT_TTL),
        SockFilter::new(load_byte, 0, 0, 16),
        SockFilter::new(jump_if_equal, 4, 0, 127),
        // The TCP flags, less those of congestion control.
        SockFilter::new(load_byte, 0, 0, IP_HEADER_BYTES as u32 + 13),
        SockFilter::new(and, 0, 0, 0x3f),
        SockFilter::new(jump_if_equal, 0, 1, SYN as u32),
        SockFilter::new(accept, 0, 0, u32::MAX),
        SockFilter::new(accept, 0, 0, 0),
    ]
};

/// An outward connection.
pub(super) enum Intercepted {
    Accepted(TcpStream),
    /// It was reset, since one of the run's own servers has that port on every address.
    PortTaken(SocketAddrV4),
}

pub(super) struct Interceptor {
    namespace: Arc<Namespace>,
    /// A raw socket, which is read and written as one for datagrams is.
    packets: UdpSocket,
    listeners: HashMap<SocketAddrV4, TcpListener>,
}

impl Interceptor {
    pub(super) fn new(namespace: Arc<Namespace>) -> io::Result<Self> {
        routes::add(&namespace.socket(Handle::Netlink)?)?;
        let raw = namespace.socket(Handle::RawTcp)?;
        attach_filter(&raw, &OUTWARD_SYNS)?;
        raw.set_ttl_v4(RESENT_TTL)?;
        raw.set_nonblocking(true)?;
        Ok(Self { namespace, packets: UdpSocket::from_std(raw.into())?, listeners: HashMap::new() })
    }

    pub(super) async fn next(&mut self) -> io::Result<Intercepted> {
        let mut packet = [0; 128];
        loop {
            let accepted = poll_fn(|context| {
                let mut polls = self.listeners.values().map(|one| one.poll_accept(context));
                polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
            });
            // In this order, a listener is closed only when it has no connection waiting.
            tokio::select! {
                biased;
                accepted = accepted => return Ok(Intercepted::Accepted(accepted?.0)),
                length = self.packets.recv(&mut packet) => {
                    let Some(syn) = Syn::parse(&packet[..length?]) else { continue };
                    match self.answer(&syn).await {
                        Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                            self.reset(&syn)?;
                            return Ok(Intercepted::PortTaken(syn.destination));
                        }
                        answered => answered?,
                    }
                }
                () = tokio::time::sleep(IDLE_TIMEOUT), if !self.listeners.is_empty() => {
                    self.listeners.clear();
                }
            }
        }
    }

    async fn answer(&mut self, syn: &Syn) -> io::Result<()> {
        if !self.listeners.contains_key(&syn.destination) {
            if self.listeners.len() >= LISTENERS_MAX {
                self.listeners.clear();
            }
            self.listeners.insert(syn.destination, listen(&self.namespace, syn.destination)?);
        }
        // Also when there was a listener, which may be newer than the packet. TCP ignores a double.
        let segment = with_checksum(syn.segment.clone(), syn.source, syn.destination);
        self.packets.send_to(&segment, SocketAddrV4::new(*syn.destination.ip(), 0)).await.map(drop)
    }

    fn reset(&self, syn: &Syn) -> io::Result<()> {
        let ports = [syn.destination.port(), syn.source.port()].map(u16::to_be_bytes);
        let acknowledged = syn.sequence.wrapping_add(1).to_be_bytes();
        let words = (TCP_HEADER_BYTES as u8 / 4) << 4;
        let segment = [ports.as_flattened(), &[0; 4], &acknowledged, &[words, RST_ACK], &[0; 6]];
        let segment = with_checksum(segment.concat(), syn.destination, syn.source);
        let raw = self.namespace.socket(Handle::RawTcp)?;
        allow_any_address(&raw)?;
        raw.bind(&SocketAddrV4::new(*syn.destination.ip(), 0).into())?;
        raw.send_to(&segment, &SocketAddrV4::new(*syn.source.ip(), 0).into()).map(drop)
    }
}

/// Listens in the namespace, at an address that need not be one of its own.
pub(super) fn listen(namespace: &Namespace, address: SocketAddrV4) -> io::Result<TcpListener> {
    let socket = namespace.socket(Handle::Tcp)?;
    allow_any_address(&socket)?;
    socket.set_reuse_address(true)?;
    // Accepted connections inherit this. Without it a small chunk waits for the one before.
    socket.set_tcp_nodelay(true)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}

/// The first packet of a connection.
struct Syn {
    source: SocketAddrV4,
    destination: SocketAddrV4,
    sequence: u32,
    segment: Vec<u8>,
}

impl Syn {
    fn parse(packet: &[u8]) -> Option<Self> {
        let (ip, segment) = packet.split_first_chunk::<IP_HEADER_BYTES>()?;
        let tcp = segment.first_chunk::<TCP_HEADER_BYTES>()?;
        let address = |address: usize, port: usize| {
            let octets = *ip[address..].first_chunk::<4>()?;
            let port = u16::from_be_bytes(*tcp[port..].first_chunk()?);
            Some(SocketAddrV4::new(Ipv4Addr::from(octets), port))
        };
        Some(Self {
            source: address(12, 0)?,
            destination: address(16, 2)?,
            sequence: u32::from_be_bytes(*tcp[4..].first_chunk()?),
            // Without any data that came with it, which the program then sends again.
            segment: segment.get(..usize::from(tcp[12] >> 4).max(5) * 4)?.to_vec(),
        })
    }
}

/// On loopback the kernel leaves a segment's checksum unfinished, but checks that of a raw one.
fn with_checksum(mut segment: Vec<u8>, from: SocketAddrV4, to: SocketAddrV4) -> Vec<u8> {
    segment[16..18].fill(0);
    let (from, to, rest) = (from.ip().octets(), to.ip().octets(), [0, 6, 0, segment.len() as u8]);
    let summed = [&from[..], &to, &rest, &segment].concat();
    let sum: u32 =
        summed.as_chunks().0.iter().map(|word| u32::from(u16::from_be_bytes(*word))).sum();
    let sum = (sum & 0xffff) + (sum >> 16);
    segment[16..18].copy_from_slice(&(!(sum + (sum >> 16)) as u16).to_be_bytes());
    segment
}
