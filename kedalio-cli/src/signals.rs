//! Catches SIGINT and SIGTERM, so that a command can shut down cleanly.

use std::time::{Duration, Instant};

use tokio::signal::unix::{Signal, SignalKind, signal};

/// A signal this soon after another is the same one, as from `timeout`, which sends it both to a
/// process and to its group.
const REPEAT_WINDOW: Duration = Duration::from_millis(100);

pub(crate) struct Signals {
    interrupts: Signal,
    terminations: Signal,
    last: Option<Instant>,
}

impl Signals {
    pub(crate) fn catch() -> std::io::Result<Self> {
        let (interrupts, terminations) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(Self { interrupts, terminations, last: None })
    }

    /// Waits for one, and gives its number.
    pub(crate) async fn next(&mut self) -> i32 {
        loop {
            let kind = tokio::select! {
                _ = self.interrupts.recv() => SignalKind::interrupt(),
                _ = self.terminations.recv() => SignalKind::terminate(),
            };
            if self.last.is_none_or(|last| last.elapsed() > REPEAT_WINDOW) {
                self.last = Some(Instant::now());
                return kind.as_raw_value();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rustix::process::{self, getpid, kill_process};

    use super::*;

    #[tokio::test]
    async fn a_quickly_repeated_signal_counts_once() {
        let mut signals = Signals::catch().unwrap();
        // In the future, so that however slow this runs, the signal counts as a repeat.
        signals.last = Some(Instant::now() + Duration::from_secs(3_600));
        kill_process(getpid(), process::Signal::TERM).unwrap();
        tokio::time::timeout(REPEAT_WINDOW, signals.next()).await.unwrap_err();

        signals.last = Some(Instant::now() - REPEAT_WINDOW);
        kill_process(getpid(), process::Signal::TERM).unwrap();
        assert_eq!(signals.next().await, 15);
    }
}
