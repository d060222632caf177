//! Routes every outward TCP packet of a namespace back to its loopback device, over netlink.
//!
//! It does what these commands do, with no need for the `ip` program or a kernel module:
//!
//! ```text
//! ip route add local default dev lo src 127.0.0.1 table 100
//! ip rule add ipproto tcp lookup 100
//! ```
//!
//! The route is not in the table `local`, so the kernel cannot send from those addresses: a packet
//! for a closed port gets no reset, and waits for a listener. Other protocols have no route at all.

use std::io::{self, Read};
use std::net::Ipv4Addr;

use socket2::Socket;

const TABLE: u8 = 100;
const LOOPBACK_INDEX: u32 = 1;

// From the kernel's netlink.h, rtnetlink.h and fib_rules.h.
const HEADER_BYTES: usize = 16;
const NLM_F_REQUEST_ACK_CREATE: u16 = 0x405;
const RTM_NEWROUTE: u16 = 24;
const RTM_NEWRULE: u16 = 32;
const AF_INET: u8 = 2;
const RTPROT_STATIC: u8 = 4;
const RT_SCOPE_HOST: u8 = 254;
const RTN_LOCAL: u8 = 2;
const RTA_OIF: u16 = 4;
const RTA_PREFSRC: u16 = 7;
const FR_ACT_TO_TBL: u8 = 1;
const FRA_IP_PROTO: u16 = 22;
const IPPROTO_TCP: u8 = 6;

pub(super) fn add(netlink: &Socket) -> io::Result<()> {
    let route = [
        &[AF_INET, 0, 0, 0, TABLE, RTPROT_STATIC, RT_SCOPE_HOST, RTN_LOCAL, 0, 0, 0, 0][..],
        &attribute(RTA_OIF, &LOOPBACK_INDEX.to_ne_bytes()),
        &attribute(RTA_PREFSRC, &Ipv4Addr::LOCALHOST.octets()),
    ];
    send(netlink, RTM_NEWROUTE, &route.concat())?;
    let rule = [
        &[AF_INET, 0, 0, 0, TABLE, 0, 0, FR_ACT_TO_TBL, 0, 0, 0, 0][..],
        &attribute(FRA_IP_PROTO, &[IPPROTO_TCP]),
    ];
    send(netlink, RTM_NEWRULE, &rule.concat())
}

fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    let length = 4 + value.len() as u16;
    let mut bytes = [&length.to_ne_bytes()[..], &kind.to_ne_bytes(), value].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn send(mut netlink: &Socket, kind: u16, body: &[u8]) -> io::Result<()> {
    let length = ((HEADER_BYTES + body.len()) as u32).to_ne_bytes();
    let flags = NLM_F_REQUEST_ACK_CREATE.to_ne_bytes();
    netlink.send(&[&length[..], &kind.to_ne_bytes(), &flags, &[0; 8], body].concat())?;
    let mut reply = [0; HEADER_BYTES + 4];
    netlink.read_exact(&mut reply)?;
    let [.., a, b, c, d] = reply;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(-code)),
    }
}
