//! Ctrl-C and `kill`. Until they are caught they end the program.

use std::time::{Duration, Instant};

use tokio::signal::unix::{Signal, SignalKind, signal};

/// A signal this soon after another is the same one, as from `timeout`, which sends it both to a
/// process and to its group.
const ECHO: Duration = Duration::from_millis(100);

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
            if self.last.is_none_or(|last| last.elapsed() > ECHO) {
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
    async fn an_echo_of_a_signal_is_no_second_one() {
        let mut signals = Signals::catch().unwrap();
        // In the future, so that however slow this runs, the signal comes within the echo.
        signals.last = Some(Instant::now() + Duration::from_secs(3_600));
        kill_process(getpid(), process::Signal::TERM).unwrap();
        tokio::time::timeout(ECHO, signals.next()).await.unwrap_err();

        signals.last = Some(Instant::now() - ECHO);
        kill_process(getpid(), process::Signal::TERM).unwrap();
        assert_eq!(signals.next().await, 15);
    }
}
