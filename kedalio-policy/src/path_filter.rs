//! A Bloom filter that tells at a glance that no restrictive pattern can match a literal path.
//!
//! Nearly every pattern needs some text to be in one of a path's names. The filter holds the last
//! bytes of each such text. It may say yes wrongly, which only costs the full match.

const WORDS: usize = 16;
const WINDOW_MAX: usize = 4;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PathFilter {
    bits: [u64; WORDS],
    /// Bit `n` is set if some window has `n` bytes. One of none matches every path.
    lengths: u8,
    /// The low five bits of each window's last byte, which rule most places out at once.
    last_bytes: u32,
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
        self.last_bytes |= 1 << (window & 31);
    }

    pub(crate) fn union(mut self, other: &Self) -> Self {
        self.bits.iter_mut().zip(other.bits).for_each(|(own, more)| *own |= more);
        Self {
            lengths: self.lengths | other.lengths,
            last_bytes: self.last_bytes | other.last_bytes,
            ..self
        }
    }

    /// Text that is not ASCII may fold to anything.
    #[inline]
    pub(crate) fn may_match(&self, text: &str) -> bool {
        if self.lengths & 1 != 0 || !text.is_ascii() {
            return self.lengths != 0;
        }
        let bytes = text.as_bytes();
        let may_end = |byte: u8| self.last_bytes & 1 << (byte & 31) != 0;
        bytes.iter().enumerate().any(|(at, byte)| may_end(*byte) && self.ends(&bytes[..=at]))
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
