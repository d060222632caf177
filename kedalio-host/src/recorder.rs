//! Sends the steps of a run's conversation to the server, in the background and in order.
//!
//! No agent at work waits for that, but one that is about to wait for others sends them first. A
//! host that crashes loses the steps that it has not sent.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::conversation::{
    NewSteps, PAGE_MAX, SCREENED_BYTES_MAX, Step, StepContent, cut_middle,
};
use kedalio_api::{Client, ClientError};
use kedalio_core::{RunId, Timestamp};
use parking_lot::Mutex;

use crate::redactor::Redactor;

/// With no server an agent soon stops too, so this is reached only by an engine that floods.
const UNSENT_MAX: usize = 500;
/// Even at six bytes of JSON for each, a batch stays below the server's limit for a body.
const BATCH_BYTES: usize = 128 * 1024;
/// Each batch is a commit of the server's, behind which the run's next model call would wait.
const GATHER_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(crate) struct Recorder(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    client: Client,
    run: RunId,
    redactor: Redactor,
    unsent: Mutex<VecDeque<(Timestamp, StepContent)>>,
    /// The number of the last step, once the server has said. It is locked while a batch is sent.
    last: tokio::sync::Mutex<Option<u32>>,
}

impl Recorder {
    pub(crate) fn new(client: Client, run: RunId, redactor: Redactor) -> Self {
        let (unsent, last) = Default::default();
        Self(Arc::new(Shared { client, run, redactor, unsent, last }))
    }

    pub(crate) fn record(&self, mut content: StepContent) {
        for text in content.texts_mut() {
            // Blanked first, since a cut could split a secret.
            *text = cut_middle(&self.0.redactor.redact(text), SCREENED_BYTES_MAX).into_owned();
        }
        let mut unsent = self.0.unsent.lock();
        if unsent.len() == UNSENT_MAX {
            unsent.pop_front();
        }
        unsent.push_back((chrono::Utc::now(), content));
        // Otherwise a task is on its way already.
        if unsent.len() == 1 {
            let recorder = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(GATHER_TIME).await;
                recorder.flush().await
            });
        }
    }

    pub(crate) fn notice(&self, text: &str) {
        self.record(StepContent::Notice { text: text.to_owned() });
    }

    /// Returns when the server has, or has refused, every step so far.
    pub(crate) async fn flush(&self) {
        let mut last = self.0.last.lock().await;
        loop {
            let batch = self.next_batch();
            if batch.is_empty() {
                return;
            }
            if let Err(error) = self.send(batch, &mut last).await {
                tracing::warn!(run = %self.0.run, %error, "steps are missing from a conversation");
            }
        }
    }

    fn next_batch(&self) -> Vec<(Timestamp, StepContent)> {
        let (mut unsent, mut batch, mut bytes) = (self.0.unsent.lock(), Vec::new(), 0);
        while bytes < BATCH_BYTES
            && batch.len() < PAGE_MAX as usize
            && let Some(mut step) = unsent.pop_front()
        {
            bytes += step.1.texts_mut().iter().map(|text| text.len()).sum::<usize>();
            batch.push(step);
        }
        batch
    }

    async fn send(
        &self,
        batch: Vec<(Timestamp, StepContent)>,
        last: &mut Option<u32>,
    ) -> Result<(), ClientError> {
        let Shared { client, run, .. } = &*self.0;
        // After a failure it is not known, and so is asked for again.
        let before = match last.take() {
            Some(number) => number,
            None => client.last_steps(run, 1).await?.pop().map_or(0, |step| step.number),
        };
        let numbered = batch.into_iter().zip(before + 1..);
        let items =
            Vec::from_iter(numbered.map(|((at, content), number)| Step { number, at, content }));
        let sent = items.last().map(|step| step.number);
        client.record_steps(run, &NewSteps { items }).await?;
        *last = sent;
        Ok(())
    }
}
