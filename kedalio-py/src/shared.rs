//! A team that threads share: one lock, and a way to wait for its next event.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use kedalio_bindings::{Error, Machine, Result};
use kedalio_core::Timestamp;

#[derive(Debug)]
pub(crate) struct SharedMachine {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug)]
struct State {
    machine: Machine,
    /// Waking costs a system call even when nobody waits.
    has_waiters: bool,
}

impl SharedMachine {
    pub(crate) fn new(machine: Machine) -> Self {
        Self { state: Mutex::new(State { machine, has_waiters: false }), changed: Condvar::new() }
    }

    /// Does what has fallen due by `now`, and then `work`, as one step.
    pub(crate) fn with<T>(
        &self,
        now: Timestamp,
        work: impl FnOnce(&mut Machine) -> Result<T>,
    ) -> Result<T> {
        let mut state = self.state.lock().map_err(poisoned)?;
        let before = state.machine.events().len();
        state.machine.advance(now);
        let done = work(&mut state.machine);
        if state.machine.events().len() > before && std::mem::take(&mut state.has_waiters) {
            self.changed.notify_all();
        }
        done
    }

    /// Blocks for at most `patience`, unless there are more events than `seen`. Counts them.
    pub(crate) fn wait(&self, seen: usize, patience: Duration) -> Result<usize> {
        let mut state = self.state.lock().map_err(poisoned)?;
        if state.machine.events().len() == seen {
            state.has_waiters = true;
            (state, _) = self.changed.wait_timeout(state, patience).map_err(poisoned)?;
        }
        Ok(state.machine.events().len())
    }
}

fn poisoned<T>(_: T) -> Error {
    Error::internal("an earlier panic left this team unusable")
}
