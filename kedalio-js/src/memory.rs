//! Grows the module's memory in few, large steps.
//!
//! The allocator grows it 64 KiB at a time, and V8 may answer each step with a full collection.

/// If the memory has grown since the last call, grows it by a quarter more. The allocator keeps
/// that for later, and the system provides no page until it is used.
#[cfg(target_arch = "wasm32")]
pub fn grow_ahead() {
    use std::arch::wasm32::memory_size;
    use std::cell::Cell;

    const PAGE_BYTES: usize = 1 << 16;
    thread_local! {
        static PAGES_SEEN: Cell<usize> = const { Cell::new(0) };
    }

    if memory_size(0) != PAGES_SEEN.get() {
        let mut room = Vec::<u8>::new();
        // A failure does no harm: the allocator goes on in small steps.
        let _ = room.try_reserve_exact(memory_size(0) / 4 * PAGE_BYTES);
        std::hint::black_box(&room);
        PAGES_SEEN.set(memory_size(0));
    }
}

/// Other targets only check this crate.
#[cfg(not(target_arch = "wasm32"))]
pub fn grow_ahead() {}
