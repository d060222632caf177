//! A Bloom filter that tells at a glance that no restrictive pattern can match a literal path.
//!
//! Nearly every pattern needs some text to be in one of a path's names. The filter holds the last
//! bytes of each such text. It may say yes wrongly, which only costs the full match.

const WORDS: usize = 16;
const WINDOW_MAX: usize = 4;
/// How many groups the windows are dealt into. Each has a bit for each byte of a window.
const GROUPS: usize = u64::BITS as usize / WINDOW_MAX;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PathFilter {
    bits: [u64; WORDS],
    /// Bit `n` is set if some window has `n` bytes. One of none matches every path.
    lengths: u8,
    /// By the low five bits of a byte: the groups in which it is a window's first byte, then those in
    /// which it is the second, and so on. That rules most paths out with no hash and no branch.
    groups: [u64; 32],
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
            let group = 1 << ((WINDOW_MAX - 1 - back) * GROUPS + word % GROUPS);
            if back < length {
                self.groups[(window >> (8 * back) & 31) as usize] |= group;
            } else {
                self.groups.iter_mut().for_each(|groups| *groups |= group);
            }
        }
    }

    pub(crate) fn union(mut self, other: &Self) -> Self {
        self.bits.iter_mut().zip(other.bits).for_each(|(own, more)| *own |= more);
        self.groups.iter_mut().zip(other.groups).for_each(|(own, more)| *own |= more);
        Self { lengths: self.lengths | other.lengths, ..self }
    }

    /// Text that is not ASCII may fold to anything.
    #[inline]
    pub(crate) fn may_match(&self, text: &str) -> bool {
        if self.lengths & 1 != 0 || !text.is_ascii() {
            return self.lengths != 0;
        }
        let bytes = text.as_bytes();
        // Which beginnings of each group's windows are ruled out at this byte, and at all so far.
        // A short window may end at the first byte.
        let (mut here, mut everywhere) = (0, u64::MAX);
        for byte in bytes {
            here = here << GROUPS | !self.groups[usize::from(byte & 31)];
            everywhere &= here;
        }
        !everywhere >> ((WINDOW_MAX - 1) * GROUPS) != 0 && self.has_window(bytes)
    }

    #[inline(never)]
    fn has_window(&self, text: &[u8]) -> bool {
        (1..=text.len()).any(|end| self.ends(&text[..end]))
    }

    #[inline]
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
