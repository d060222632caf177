//! Parses a push, and writes its report, in git's pkt-line protocol.

use kedalio_core::RefUpdate;
use kedalio_core::validate::check_commit;

use crate::git::RefMove;

const FLUSH: &[u8] = b"0000";
const CONTENT_BYTES_MAX: usize = 65_000;
const REPORT_BAND: u8 = 1;
const MESSAGE_BAND: u8 = 2;

#[derive(Debug)]
pub(super) struct Received<'a> {
    pub(super) moves: Vec<RefMove>,
    pub(super) pack: &'a [u8],
    has_bands: bool,
}

/// Reads the commands `OLD NEW REF`, of which the first also lists the client's capabilities.
pub(super) fn read_push(mut rest: &[u8]) -> Option<Received<'_>> {
    let (mut moves, mut has_bands) = (Vec::new(), false);
    while !rest.starts_with(FLUSH) {
        let length = usize::from_str_radix(str::from_utf8(rest.get(..4)?).ok()?, 16).ok()?;
        let line = str::from_utf8(rest.get(4..length)?).ok()?;
        rest = &rest[length..];
        if line.starts_with("shallow ") {
            continue;
        }
        let (command, capabilities) = line.split_once('\0').unwrap_or((line, ""));
        has_bands |=
            capabilities.split_whitespace().any(|capability| capability == "side-band-64k");
        let mut words = command.trim_end_matches('\n').splitn(3, ' ');
        let (from, commit) = (hash(words.next()?)?, hash(words.next()?)?);
        let update = RefUpdate { name: words.next()?.to_owned(), commit, forced: false };
        moves.push(RefMove { update, from });
    }
    Some(Received { moves, pack: &rest[FLUSH.len()..], has_bands })
}

/// All zeros stand for a ref that is not there.
fn hash(text: &str) -> Option<Option<String>> {
    check_commit(Some(text)).ok()?;
    Some(text.contains(|digit| digit != '0').then(|| text.to_ascii_lowercase()))
}

impl Received<'_> {
    /// Says that every ref has moved, or else why none has.
    pub(super) fn report(&self, refusal: Option<&str>) -> Vec<u8> {
        let mut report = packet(b"unpack ok\n");
        for RefMove { update: RefUpdate { name, .. }, .. } in &self.moves {
            let line = match refusal {
                Some(_) => format!("ng {name} not pushed by Kedalio\n"),
                None => format!("ok {name}\n"),
            };
            report.extend(packet(line.as_bytes()));
        }
        report.extend(FLUSH);
        if !self.has_bands {
            return report;
        }
        let message = on_band(MESSAGE_BAND, refusal.unwrap_or_default().as_bytes());
        [&message, &on_band(REPORT_BAND, &report), FLUSH].concat()
    }
}

fn on_band(band: u8, content: &[u8]) -> Vec<u8> {
    content.chunks(CONTENT_BYTES_MAX).flat_map(|part| packet(&[&[band], part].concat())).collect()
}

/// A packet is its length in four hex digits, and then its content.
fn packet(content: &[u8]) -> Vec<u8> {
    [format!("{:04x}", content.len() + 4).as_bytes(), content].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_push_that_is_cut_short_or_names_no_hash_is_not_read() {
        let (none, commit) = ("0".repeat(40), "a".repeat(40));
        let push = |old: &str| {
            [&packet(format!("{old} {commit} refs/heads/a\0 atomic").as_bytes()), FLUSH].concat()
        };
        let whole = push(&none);
        let RefMove { update, from } = read_push(&whole).unwrap().moves.remove(0);
        assert_eq!((update.to_string(), from), (format!("moves refs/heads/a to {commit}"), None));
        assert!((0..whole.len()).all(|length| read_push(&whole[..length]).is_none()));
        assert!(read_push(&push("--all")).is_none() && read_push(b"0002").is_none());
    }
}
