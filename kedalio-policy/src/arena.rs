//! A per-thread bump allocator for the temporary data of one decision.

use std::cell::Cell;
use std::ops::Deref;

use bumpalo::Bump;

/// An arena that grew past this for some long command is given back.
const KEPT_BYTES_MAX: usize = 64 << 10;

thread_local! {
    static SPARE: Cell<Bump> = Cell::new(Bump::new());
}

/// An empty arena. Each thread keeps its last one, so that a typical decision allocates nothing.
pub(crate) struct Arena(Bump);

impl Arena {
    pub(crate) fn take() -> Self {
        Self(SPARE.try_with(Cell::take).unwrap_or_default())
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
        if self.0.allocated_bytes() <= KEPT_BYTES_MAX {
            self.0.reset();
            // A thread that is ending has no more use for it.
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
        }
    }
}
