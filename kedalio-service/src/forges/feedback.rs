//! Reading a pull request for what its agent should act on: red CI, a conflict, or a review.

use std::collections::HashMap;
use std::time::Duration;

use kedalio_api::pull_watch::Feedback;
use kedalio_api::{Pull, Remark};
use reqwest::{Method, StatusCode};
use serde::Deserialize;

use super::RemoteRepository;
use crate::Result;

/// Gitea calls a pull request unmergeable while it is still looking for conflicts.
const CONFLICT_SETTLES: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Permission {
    permission: String,
}

impl RemoteRepository {
    /// The feedback on a pull request that `is_new`.
    pub(super) async fn feedback(
        &self,
        pull: &Pull,
        is_new: impl Fn(&Feedback) -> bool,
    ) -> Result<Vec<Feedback>> {
        let mut jobs = self.ci_jobs(&pull.commit).await?;
        jobs.retain(|job| Feedback::of_ci(pull, &job.result()).is_some_and(|it| is_new(&it)));
        let failed = self.with_logs(jobs).await;
        let mut found = Vec::from_iter(failed.iter().filter_map(|job| Feedback::of_ci(pull, job)));

        if let Some(conflict) = Feedback::of_conflict(pull).filter(&is_new) {
            if !self.is_github() {
                tokio::time::sleep(CONFLICT_SETTLES).await;
            }
            found.extend(
                Feedback::of_conflict(&self.pull(pull.number).await?).filter(|it| *it == conflict),
            );
        }

        let (remarks, mut writers) = (self.remarks(pull.number).await?, HashMap::new());
        let official = remarks.iter().filter(|remark| remark.official == Some(true));
        let official = Vec::from_iter(official.map(|remark| Remark::from(remark.clone()).author));
        for remark in remarks {
            let (id, remark) = (remark.id, Remark::from(remark));
            let Some(feedback) = Feedback::of_remark(id, &remark).filter(&is_new) else { continue };
            if !writers.contains_key(&remark.author) {
                let may_write = self.may_write(&remark.author).await?;
                writers.insert(
                    remark.author.clone(),
                    may_write.unwrap_or(official.contains(&remark.author)),
                );
            }
            found.extend(writers[&remark.author].then_some(feedback));
        }
        Ok(found)
    }

    /// None if the forge will not say, as Gitea does not to a token that is no administrator's.
    async fn may_write(&self, user: &str) -> Result<Option<bool>> {
        // A bot that answers each push would take every round.
        if user.is_empty() || user.ends_with("[bot]") {
            return Ok(Some(false));
        }
        let request = self.request(Method::GET, &["collaborators", user, "permission"]);
        let response = self.client.send(request).await?;
        Ok(match response.status {
            StatusCode::NOT_FOUND => Some(false),
            StatusCode::FORBIDDEN if !self.is_github() => None,
            _ => {
                let Permission { permission } = self.client.read(response)?;
                Some(["write", "admin", "owner"].contains(&permission.as_str()))
            }
        })
    }
}
