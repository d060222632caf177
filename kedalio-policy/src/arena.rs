//! A per-thread bump allocator for the temporary data of one decision, and the limit on its size.
//!
//! An arena doubles as it grows, and frees nothing. So whatever fills one asks [`has_room`] first,
//! which gives a large arena one last block and then counts that down.

use std::cell::Cell;
use std::ops::Deref;

use bumpalo::Bump;

/// Every arena starts with one block of this size, so the room that a call finds never depends on
/// the calls before it.
const FIRST_BYTES: usize = 60 << 10;
/// An arena has outgrown its first block once it is past this.
const KEPT_BYTES_MAX: usize = 64 << 10;
/// Up to this size an arena just doubles.
const DOUBLING_BYTES_MAX: usize = 2 << 20;
/// The size of an arena with its last block.
const BYTES_MAX: usize = 44 << 20;
/// Kept free for what is allocated between one question about room and the next.
const MARGIN_BYTES: usize = 5 << 20;

thread_local! {
    static SPARE: Cell<Option<Bump>> = const { Cell::new(None) };
}

/// An empty arena. Each thread keeps its last one, so that a typical decision allocates nothing.
pub(crate) struct Arena(Bump);

impl Arena {
    pub(crate) fn take() -> Self {
        let spare = SPARE.try_with(Cell::take).ok().flatten();
        Self(spare.unwrap_or_else(|| Bump::with_capacity(FIRST_BYTES)))
    }
}

impl Deref for Arena {
    type Target = Bump;

    fn deref(&self) -> &Bump {
        &self.0
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if !has_grown(&self.0) {
            self.0.reset();
            // A thread that is ending has no more use for it.
            let _ = SPARE.try_with(|spare| spare.set(Some(std::mem::take(&mut self.0))));
        }
    }
}

/// Whether an arena has needed more than a typical call does.
#[inline]
pub(crate) fn has_grown(arena: &Bump) -> bool {
    arena.allocated_bytes() > KEPT_BYTES_MAX
}

/// Whether this many more bytes keep an arena within its limit.
#[inline]
pub(crate) fn has_room(arena: &Bump, bytes: usize) -> bool {
    arena.allocated_bytes() + bytes <= DOUBLING_BYTES_MAX || has_room_in_last_block(arena, bytes)
}

#[cold]
fn has_room_in_last_block(arena: &Bump, bytes: usize) -> bool {
    // A block is at least twice the one before it, so past a third of the limit no other fits.
    if arena.allocated_bytes() <= BYTES_MAX / 3 {
        // The block outlasts the list, and the system gives it no memory until it is written to.
        let rest = BYTES_MAX - arena.allocated_bytes();
        drop(bumpalo::collections::Vec::<u8>::with_capacity_in(rest, arena));
    }
    arena.chunk_capacity() >= bytes + MARGIN_BYTES
}
