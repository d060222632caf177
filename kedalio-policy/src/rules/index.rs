//! A hash index of patterns, so that a decision's time does not grow with the number of rules.
//!
//! Keys are hashes of words. Every candidate is matched in full afterwards, so two words with one
//! hash cost a little time and never change a verdict.

use rustc_hash::FxHashMap;

/// Multiplying by this spreads a key's bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// With more keys than this to look up, it pays to drop the repeated ones first.
const REPEATS_MAX: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u64);

impl Key {
    /// Ignores the case of ASCII letters.
    pub(super) const fn of(word: &str) -> Self {
        let (mut key, mut bytes) = (Self(0), word.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (key, bytes) = (key.push(*byte), rest);
        }
        key
    }

    const fn push(self, byte: u8) -> Self {
        Self(self.0.rotate_left(7) ^ (byte | 0x20) as u64)
    }

    pub(super) const fn then(self, next: Self) -> Self {
        Self((self.0 ^ 1).wrapping_mul(GOLDEN_RATIO).rotate_left(29) ^ next.0)
    }
}

/// A Bloom filter of keys: a set that may say yes wrongly, but never no.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyFilter([u64; 8]);

impl KeyFilter {
    pub(super) const FULL: Self = Self([u64::MAX; 8]);

    fn place(key: Key) -> (usize, u64) {
        let hash = (key.0 ^ 1).wrapping_mul(GOLDEN_RATIO);
        ((hash >> 61) as usize, 1 << (hash >> 55 & 63))
    }

    pub(super) fn add(&mut self, key: Key) {
        let (word, bit) = Self::place(key);
        self.0[word] |= bit;
    }

    pub(super) fn may_have(&self, key: Key) -> bool {
        let (word, bit) = Self::place(key);
        self.0[word] & bit != 0
    }

    pub(crate) fn union(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// Whether it may have the [first atom](atoms) of a name.
    pub(crate) fn may_have_name(&self, name: &str) -> bool {
        self.may_have(atoms(name).next().unwrap_or_default())
    }
}

/// A pattern is matched once for each key, and a long command or path may repeat one.
#[inline]
pub(super) fn drop_repeats(keys: &mut bumpalo::collections::Vec<'_, Key>) {
    if keys.len() > REPEATS_MAX {
        keys.sort_unstable();
        keys.dedup();
    }
}

/// Adds a key. A full list drops its repeats before it grows.
#[inline]
pub(super) fn push_key(keys: &mut bumpalo::collections::Vec<'_, Key>, key: Key) {
    if keys.len() == keys.capacity() {
        drop_repeats(keys);
        keys.reserve(keys.len() / 4);
    }
    keys.push(key);
}

/// The keys of a word's atoms: its runs of letters, digits, `-` and `_`. A word keeps them under
/// the spellings that rules look past: `./build/`, `HEAD:main`, `test:unit`.
pub(super) fn atoms(word: &str) -> impl Iterator<Item = Key> {
    keys_of_runs(word, is_in_atom)
}

#[inline]
pub(super) fn is_in_atom(byte: u8) -> bool {
    static IN_ATOM: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
            byte += 1;
        }
        table
    };
    IN_ATOM[usize::from(byte)]
}

/// The keys of the words of a text.
pub(super) fn words(text: &str) -> impl Iterator<Item = Key> {
    keys_of_runs(text, |byte| byte != b' ')
}

#[inline]
fn keys_of_runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Key> {
    let mut bytes = text.bytes();
    std::iter::from_fn(move || {
        let mut key = Key::default().push(bytes.find(|&byte| belongs(byte))?);
        while let Some(byte) = bytes.next().filter(|&byte| belongs(byte)) {
            key = key.push(byte);
        }
        Some(key)
    })
}

pub(super) struct Index<T> {
    patterns: Vec<T>,
    by_key: FxHashMap<Key, Vec<usize>>,
    /// Patterns that no word picks out.
    unkeyed: Vec<usize>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { patterns: Vec::new(), by_key: FxHashMap::default(), unkeyed: Vec::new() }
    }
}

impl<T> Index<T> {
    /// Adds a pattern under each key. With no key it is a candidate for everything.
    pub(super) fn insert(&mut self, pattern: T, keys: impl IntoIterator<Item = Key>) {
        let (place, mut keys) = (self.patterns.len(), keys.into_iter().peekable());
        if keys.peek().is_none() {
            self.unkeyed.push(place);
        }
        keys.for_each(|key| self.by_key.entry(key).or_default().push(place));
        self.patterns.push(pattern);
    }

    /// Makes a key known, as a step on the way to longer ones.
    pub(super) fn mark(&mut self, key: Key) {
        self.by_key.entry(key).or_default();
    }

    /// Of several words that would all do, the one whose key has the fewest patterns, and of equals
    /// the last.
    pub(super) fn rarest(
        &self,
        words: impl DoubleEndedIterator<Item = Key>,
        key: impl Fn(Key) -> Key,
    ) -> Option<Key> {
        words.rev().min_by_key(|&word| self.by_key.get(&key(word)).map_or(0, Vec::len))
    }

    pub(super) fn has_unkeyed(&self) -> bool {
        !self.unkeyed.is_empty()
    }

    /// The patterns under a key, if it is known.
    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<impl Iterator<Item = &T>> {
        Some(self.at(self.by_key.get(&key)?))
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> impl Iterator<Item = &T> {
        self.at(self.by_key.get(&key).map_or(&[], Vec::as_slice))
    }

    #[inline]
    pub(super) fn unkeyed(&self) -> impl Iterator<Item = &T> {
        self.at(&self.unkeyed)
    }

    pub(super) fn all(&self) -> &[T] {
        &self.patterns
    }

    #[inline]
    fn at<'a>(&'a self, places: &'a [usize]) -> impl Iterator<Item = &'a T> {
        places.iter().map(|&place| &self.patterns[place])
    }
}
