//! A run's name server, which gives each name a placeholder address and asks nobody.
//!
//! So a lookup carries nothing out, and the address of a connection tells which name it is for.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddrV4};

pub(super) const ADDRESS: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(127, 0, 0, 53), 53);

/// In 198.18.0.0/15, which is reserved for benchmarks and so is no real host's.
const FIRST_PLACEHOLDER: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const NAMES_MAX: usize = 65_000;
const NAME_BYTES_MAX: usize = 253;

const HEADER_BYTES: usize = 12;
const TYPE_A_CLASS_IN: [u8; 4] = [0, 1, 0, 1];
/// The question's name, its type and class, a minute to live, and the length of an address.
const ANSWER: [u8; 12] = [0xc0, HEADER_BYTES as u8, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4];
const NO_SUCH_NAME: u8 = 3;

/// The names that a run has looked up.
#[derive(Debug, Default)]
pub(super) struct Names {
    in_order: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Names {
    /// The name that was given this address, or else the address itself.
    pub(super) fn host_at(&self, address: Ipv4Addr) -> String {
        let position = address.to_bits().wrapping_sub(FIRST_PLACEHOLDER.to_bits());
        self.in_order.get(position as usize).cloned().unwrap_or_else(|| address.to_string())
    }

    /// The response to a query. A name has one IPv4 address, and no other record.
    pub(super) fn respond(&mut self, query: &[u8]) -> Option<Vec<u8>> {
        let (mut labels, mut rest) = (Vec::new(), query.get(HEADER_BYTES..)?);
        while let (&length @ 1.., after) = rest.split_first()? {
            let label;
            (label, rest) = after.split_at_checked(length.into())?;
            labels.push(label);
        }
        let question = query.get(HEADER_BYTES..query.len() - rest.len() + 5)?;
        let address = self.address_of(&labels);
        let code = if address.is_some() { 0 } else { NO_SUCH_NAME };
        let answer = address.filter(|_| question.ends_with(&TYPE_A_CLASS_IN));
        let flags_and_counts = [0x85, 0x80 | code, 0, 1, 0, answer.is_some().into(), 0, 0, 0, 0];
        let mut response = [&query[..2], &flags_and_counts, question].concat();
        response
            .extend(answer.iter().flat_map(|address| [&ANSWER[..], &address.octets()].concat()));
        Some(response)
    }

    fn address_of(&mut self, labels: &[&[u8]]) -> Option<Ipv4Addr> {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let name = String::from_utf8(labels.join(&b'.').to_ascii_lowercase()).ok()?;
        let is_host = labels.iter().all(|label| label.iter().all(is_plain))
            && name.len() <= NAME_BYTES_MAX
            // A resolver reads some other spellings as addresses.
            && matches!(url::Host::parse(&name), Ok(url::Host::Domain(_)));
        match name.rsplit('.').next().filter(|_| is_host)? {
            "localhost" => return Some(Ipv4Addr::LOCALHOST),
            "arpa" | "invalid" => return None,
            _ => {}
        }
        if !self.positions.contains_key(&name) && self.in_order.len() < NAMES_MAX {
            self.positions.insert(name.clone(), self.in_order.len());
            self.in_order.push(name.clone());
        }
        Some((FIRST_PLACEHOLDER.to_bits() + *self.positions.get(&name)? as u32).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(labels: &[&str], kind: u8) -> Vec<u8> {
        let mut query = vec![7, 9, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];
        for label in labels {
            query.push(label.len() as u8);
            query.extend(label.bytes());
        }
        [query, vec![0, 0, kind, 0, 1]].concat()
    }

    fn look_up(names: &mut Names, labels: &[&str]) -> Option<Ipv4Addr> {
        let response = names.respond(&query(labels, 1)).unwrap();
        assert_eq!(response[..2], [7, 9]);
        (response[3] & 15 == 0).then(|| (*response.last_chunk::<4>().unwrap()).into())
    }

    #[test]
    fn a_name_keeps_its_address_and_is_found_by_it() {
        let mut names = Names::default();
        let first = look_up(&mut names, &["Docs", "test"]).unwrap();
        let second = look_up(&mut names, &["other", "test"]).unwrap();
        assert_eq!(look_up(&mut names, &["docs", "TEST"]), Some(first));
        assert_eq!([first, second].map(|one| names.host_at(one)), ["docs.test", "other.test"]);
        assert_eq!(names.host_at(Ipv4Addr::new(192, 0, 2, 1)), "192.0.2.1");
        assert_eq!(look_up(&mut names, &["app", "localhost"]), Some(Ipv4Addr::LOCALHOST));
    }

    #[test]
    fn only_a_plain_host_name_gets_an_address() {
        let mut names = Names::default();
        let others: [&[&str]; 6] =
            [&[], &["*", "test"], &["a.b", "test"], &["a/b"], &["0x7f", "1"], &["2130706433"]];
        assert_eq!(others.map(|labels| look_up(&mut names, labels)), [None; 6]);
    }

    #[test]
    fn another_record_is_empty_and_a_cut_query_is_ignored() {
        let (mut names, query) = (Names::default(), query(&["docs", "test"], 16));
        assert_eq!(names.respond(&query).unwrap()[3..8], [0x80, 0, 1, 0, 0]);
        assert!((0..query.len()).all(|length| names.respond(&query[..length]).is_none()));
    }
}
