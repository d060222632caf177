//! A Bloom filter that tells at a glance that no restrictive pattern can match a literal path.
//!
//! Nearly every pattern needs some text to be in one of a path's names. The filter holds the last
//! bytes of each such text. It may say yes wrongly, which only costs the full match.

const WORDS: usize = 16;
const WINDOW_MAX: usize = 4;
/// How many groups the windows are dealt into. Each has a bit for each byte of a window.
const GROUPS: usize = u64::BITS as usize / WINDOW_MAX;
const EVERY_GROUP: u64 = (1 << GROUPS) - 1;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PathFilter {
    bits: [u64; WORDS],
    /// Bit `n` is set if some window has `n` bytes. One of none matches every path.
    lengths: u8,
    /// By the low five bits of a byte: the groups in which it is no window's last byte, then those
    /// in which it is not the one before, and so on. That rules most places out with no hash.
    misses: [u64; 32],
}

impl Default for PathFilter {
    fn default() -> Self {
        Self { bits: [0; WORDS], lengths: 0, misses: [u64::MAX; 32] }
    }
}

/// Ignores the case of ASCII letters.
fn folded(window: [u8; WINDOW_MAX]) -> u32 {
    u32::from_be_bytes(window) | 0x2020_2020
}

/// The last bytes of a text, after zeros if it is short.
fn last_window(text: &[u8]) -> u32 {
    folded(
        text.iter()
            .rev()
            .take(WINDOW_MAX)
            .rev()
            .fold([0; WINDOW_MAX], |[_, b, c, d], &byte| [b, c, d, byte]),
    )
}

fn mask(length: usize) -> u32 {
    u32::MAX.checked_shr(8 * (WINDOW_MAX - length) as u32).unwrap_or(0)
}

/// Two bits of one word.
fn place(window: u32) -> (usize, u64) {
    let hash = u64::from(window).wrapping_mul(GOLDEN_RATIO);
    ((hash >> 60) as usize, 1 << (hash >> 54 & 63) | 1 << (hash >> 48 & 63))
}

impl PathFilter {
    /// Adds a pattern that matches only paths with this text in them.
    pub(crate) fn add(&mut self, needed: &str) {
        let length = needed.len().min(WINDOW_MAX);
        let window = last_window(needed.as_bytes()) & mask(length);
        let (word, bits) = place(window);
        self.bits[word] |= bits;
        self.lengths |= 1 << length;
        for back in 0..WINDOW_MAX {
            let group = 1 << (back * GROUPS + word % GROUPS);
            if back < length {
                self.misses[(window >> (8 * back) & 31) as usize] &= !group;
            } else {
                self.misses.iter_mut().for_each(|misses| *misses &= !group);
            }
        }
    }

    pub(crate) fn union(mut self, other: &Self) -> Self {
        self.bits.iter_mut().zip(other.bits).for_each(|(own, more)| *own |= more);
        self.misses.iter_mut().zip(other.misses).for_each(|(own, more)| *own &= more);
        Self { lengths: self.lengths | other.lengths, ..self }
    }

    /// Text that is not ASCII may fold to anything.
    #[inline]
    pub(crate) fn may_match(&self, text: &str) -> bool {
        if self.lengths & 1 != 0 {
            return true;
        }
        // The groups of which no window ends at this byte, then at the next, and so on.
        let (mut misses, mut all_bits) = (0, 0_u8);
        for (at, byte) in text.bytes().enumerate() {
            misses = misses >> GROUPS | self.misses[usize::from(byte & 31)];
            all_bits |= byte;
            if misses & EVERY_GROUP != EVERY_GROUP && self.ends(&text.as_bytes()[..=at]) {
                return true;
            }
        }
        !all_bits.is_ascii() && self.lengths != 0
    }

    #[cold]
    fn ends(&self, text: &[u8]) -> bool {
        let window = text.last_chunk().map_or_else(|| last_window(text), |last| folded(*last));
        let has = |window| {
            let (word, bits) = place(window);
            self.bits[word] & bits == bits
        };
        has(window)
            || self.lengths != 1 << WINDOW_MAX
                && (1..WINDOW_MAX)
                    .any(|length| self.lengths & 1 << length != 0 && has(window & mask(length)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_filter_finds_each_text_at_any_place_and_in_any_case() {
        let texts = ["x", "db", "key", ".env", "secrets"];
        let filter = texts.iter().fold(PathFilter::default(), |all, text| {
            let mut own = PathFilter::default();
            own.add(text);
            own.union(&all)
        });
        for text in texts {
            for (before, after) in [("", ""), ("a", ""), ("", "/a"), ("/home/dev/", ".old")] {
                let path = format!("{before}{text}{after}");
                assert!(filter.may_match(&path), "{path}");
                assert!(filter.may_match(&path.to_uppercase()), "{path}");
            }
        }
        assert!(filter.may_match("é"));
        assert!(!filter.may_match("/home/dev/app/src/main.rs"));
        assert!(!PathFilter::default().may_match("é/.env"));
    }
}
