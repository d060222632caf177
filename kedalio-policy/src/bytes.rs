//! Searches of text for kinds of bytes, a block at a time.
//!
//! A loop over single bytes ends where the processor cannot foresee, and that costs more than the
//! search. The compiler turns these into vector instructions, if a test joins its parts with `|` and
//! `&`, and not with `||` and `&&`.

const BLOCK: usize = 16;

/// For each byte, the bits of the classes that it is a member of.
pub(crate) const fn classes(mut members: &[(u8, &[u8])]) -> [u8; 256] {
    let mut table = [0; 256];
    while let [(class, bytes), others @ ..] = members {
        let mut bytes = *bytes;
        while let [byte, rest @ ..] = bytes {
            table[*byte as usize] |= *class;
            bytes = rest;
        }
        members = others;
    }
    table
}

#[inline(always)]
pub(crate) fn is_one_of<const N: usize>(byte: u8, set: &[u8; N]) -> bool {
    set.iter().fold(false, |found, own| found | (*own == byte))
}

/// Whether a text has one of these ASCII characters.
#[inline(always)]
pub(crate) fn has_any<const N: usize>(text: &str, set: &[u8; N]) -> bool {
    find_any(text, set).is_some()
}

/// Where the first of these ASCII characters is.
#[inline(always)]
pub(crate) fn find_any<const N: usize>(text: &str, set: &[u8; N]) -> Option<usize> {
    search(text.as_bytes(), text.as_bytes(), |byte, _| is_one_of(byte, set))
}

/// Whether some byte and the one after it pass a test.
#[inline(always)]
pub(crate) fn has_pair(text: &str, test: impl Fn(u8, u8) -> bool) -> bool {
    let ([firsts @ .., _], [_, seconds @ ..]) = (text.as_bytes(), text.as_bytes()) else {
        return false;
    };
    search(firsts, seconds, test).is_some()
}

/// The first place at which the bytes of two lists of one length pass a test.
#[inline(always)]
fn search(one: &[u8], other: &[u8], test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    if one.len() >= BLOCK {
        search_blocks::<BLOCK>(one, other, test)
    } else if one.len() >= BLOCK / 2 {
        search_blocks::<{ BLOCK / 2 }>(one, other, test)
    } else {
        one.iter().zip(other).position(|(byte, other_byte)| test(*byte, *other_byte))
    }
}

/// [`search`] in lists of at least `N` bytes. The last block overlaps the one before it.
#[inline(always)]
fn search_blocks<const N: usize>(
    one: &[u8],
    other: &[u8],
    test: impl Fn(u8, u8) -> bool,
) -> Option<usize> {
    let (mut start, last) = (0, one.len() - N);
    loop {
        let (block, other_block) =
            (one[start..].first_chunk::<N>()?, other[start..].first_chunk::<N>()?);
        let mut marks = [0; BLOCK];
        for at in 0..N {
            marks[at] = if test(block[at], other_block[at]) { u8::MAX } else { 0 };
        }
        match u128::from_le_bytes(marks) {
            0 if start == last => return None,
            0 => start = last.min(start + N),
            marks => return Some(start + marks.trailing_zeros() as usize / 8),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_plain_ones_at_every_length_and_place() {
        for length in 0..50 {
            for (one, other) in (0..=length).flat_map(|at| (0..=length).map(move |to| (at, to))) {
                let character = |at| match at {
                    _ if at == one => '/',
                    _ if at == other => '.',
                    _ => 'a',
                };
                let text: String = (0..length).map(character).collect();
                assert_eq!(find_any(&text, b"/."), text.find(['/', '.']), "{text}");
                let is_pair = |first, second| (first, second) == (b'/', b'.');
                assert_eq!(has_pair(&text, is_pair), text.contains("/."), "{text}");
            }
        }
    }
}
