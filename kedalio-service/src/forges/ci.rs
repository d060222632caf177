//! Reading what CI says of a commit: its statuses, and on GitHub its check runs with their logs.

use std::collections::BTreeMap;

use kedalio_api::{ApiRefusal, CiResult, CiState};
use reqwest::{Method, Url};
use serde::Deserialize;

use super::RemoteRepository;
use super::client::PAGES_MAX;
use crate::{Error, Result};

const LOG_BYTES_MAX: usize = 6_000;
/// How many failed jobs of one commit have their logs read.
const LOGS_MAX: usize = 5;

/// One page of statuses, check runs, workflow runs or their jobs.
#[derive(Deserialize)]
struct Jobs {
    #[serde(alias = "statuses", alias = "check_runs", alias = "workflow_runs")]
    jobs: Option<Vec<Job>>,
}

#[derive(Deserialize)]
pub(super) struct Job {
    id: u64,
    #[serde(alias = "context")]
    name: Option<String>,
    /// A status has one of these two, and a check run has `status` and then a `conclusion`.
    state: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    description: Option<String>,
    output: Option<Output>,
    #[serde(alias = "html_url")]
    target_url: Option<String>,
    /// Only what may be a job of GitHub Actions has this.
    started_at: Option<String>,
}

#[derive(Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
    text: Option<String>,
}

impl Job {
    pub(super) fn result(&self) -> CiResult {
        let word = self.conclusion.as_ref().or(self.state.as_ref()).or(self.status.as_ref());
        let state = match word.map_or("", String::as_str) {
            "success" => CiState::Passed,
            "failure" | "error" | "timed_out" | "startup_failure" => CiState::Failed,
            "pending" | "queued" | "in_progress" | "waiting" | "requested" => CiState::Pending,
            _ => CiState::Other,
        };
        let output = self.output.iter().flat_map(|it| [&it.title, &it.summary, &it.text]);
        let details =
            Vec::from_iter(output.chain([&self.description]).flatten().map(String::as_str));
        let (name, url) = (self.name.clone().unwrap_or_default(), self.target_url.clone());
        CiResult {
            name,
            state,
            details: details.join("\n"),
            url: url.filter(|url| !url.is_empty()),
        }
    }
}

impl RemoteRepository {
    /// The latest result of each job on a commit.
    pub(super) async fn ci_jobs(&self, commit: &str) -> Result<Vec<Job>> {
        let mut jobs = self.jobs(self.url(&["commits", commit, "status"])).await?;
        if !self.is_github() {
            return Ok(jobs);
        }
        match self.jobs(self.url(&["commits", commit, "check-runs"])).await {
            // A fine-grained token can read Actions, but never check runs.
            Err(Error::Refused(ApiRefusal::ForgeTokenLacks { .. })) => {
                let mut runs = self.url(&["actions", "runs"]);
                runs.query_pairs_mut().append_pair("head_sha", commit);
                for run in self.jobs(runs).await? {
                    let url = self.url(&["actions", "runs", &run.id.to_string(), "jobs"]);
                    jobs.extend(self.jobs(url).await?);
                }
            }
            check_runs => jobs.extend(check_runs?),
        }
        Ok(jobs)
    }

    /// The jobs' results, with the end of the first failed ones' logs where those can be had.
    pub(super) async fn with_logs(&self, jobs: Vec<Job>) -> Vec<CiResult> {
        let (mut results, mut logs_read) = (Vec::new(), 0);
        for job in jobs {
            let mut result = job.result();
            if result.state == CiState::Failed && job.started_at.is_some() && logs_read < LOGS_MAX {
                logs_read += 1;
                if let Ok(log) = self.log_of(job.id).await {
                    result.details = format!("{log}\n{}", result.details);
                }
            }
            results.push(result);
        }
        results
    }

    async fn log_of(&self, job: u64) -> Result<String> {
        let request = self.request(Method::GET, &["actions", "jobs", &job.to_string(), "logs"]);
        let log = self.client.download(request).await?;
        let log = String::from_utf8_lossy(&log);
        // The steps that clean up come after the one that failed.
        let failed =
            log.rfind("##[error]").map(|at| at + log[at..].find('\n').unwrap_or(log.len() - at));
        let log = &log[..failed.unwrap_or(log.len())];
        Ok(log[log.ceil_char_boundary(log.len().saturating_sub(LOG_BYTES_MAX))..].to_owned())
    }

    /// Gitea names no next page of a commit's statuses, so this reads until one brings nothing new.
    async fn jobs(&self, url: Url) -> Result<Vec<Job>> {
        let mut all = BTreeMap::new();
        for page in 1..=PAGES_MAX {
            let response = self.client.get_page(&url, page).await?;
            let is_last = self.is_github() && !response.has_next_page();
            let (known, Jobs { jobs }) = (all.len(), self.client.read(response)?);
            all.extend(jobs.into_iter().flatten().map(|job| ((job.id, job.name.clone()), job)));
            if is_last || all.len() == known {
                break;
            }
        }
        Ok(all.into_values().collect())
    }
}
