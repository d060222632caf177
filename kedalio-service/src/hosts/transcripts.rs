//! A host's calls that keep a run's transcript with the server, and fetch it on another machine.

use kedalio_api::TranscriptPart;
use kedalio_core::{RunId, RunView};

use super::Hosts;
use crate::{Caller, Result};

impl Hosts {
    /// Stores or replaces one part.
    pub async fn keep_transcript(
        &self,
        caller: &Caller,
        run: &RunId,
        part: &TranscriptPart,
    ) -> Result<RunView> {
        let view = self.read_as_host(caller, run, |team| Ok(team.run(run)?)).await?;
        part.check()?;
        self.store.put_transcript_part(run, part).await.map(|()| view)
    }

    /// The next parts after the first `skip`, by file and number.
    pub async fn transcript(
        &self,
        caller: &Caller,
        run: &RunId,
        skip: u32,
    ) -> Result<Vec<TranscriptPart>> {
        self.read_as_host(caller, run, |_| Ok(())).await?;
        self.store.transcript_parts(run, skip).await
    }
}
