//! Tells an agent that it is in a loop, and fails its run if it goes on.

use kedalio_api::Failing;
use kedalio_core::loops::{Progress, Step};
use kedalio_core::{Call, Failure, truncate};

use super::agent::Agent;
use crate::error::Result;

const WARNING: &str = "You are in a loop: your last calls repeat, with the same results and no \
    change to your files. Try something else, or call `give_up`. If you are waiting, end your turn \
    or `sleep` between looks. If the loop goes on, your run is ended.";
const CALL_SHOWN_MAX: usize = 200;

impl Agent {
    pub(super) async fn watch_for_loop(&self, call: &Call, result: &str) -> Result<()> {
        let (step, mut detector) = (Step::new(call, result), self.loops.lock().await);
        let files =
            if detector.is_repeat(&step) { Some(self.tree().fingerprint().await) } else { None };
        match detector.observe(step, files) {
            Progress::Fine => {}
            Progress::Looping => self.notices.add(WARNING.to_owned()),
            Progress::Stuck => {
                let subject = self.redactor.redact(call.subject().unwrap_or_default());
                let last = format!("{} {}", call.tool, truncate(&subject, CALL_SHOWN_MAX));
                let summary = Some(format!(
                    "It repeated its calls with the same results, and went on after a warning. The last was: {}",
                    last.trim_end()
                ));
                self.client.fail(&self.id, &Failing { failure: Failure::Loop, summary }).await?;
            }
        }
        Ok(())
    }
}
