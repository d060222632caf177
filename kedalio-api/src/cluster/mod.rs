//! A cluster that runs teams as jobs: its settings, the calls of its API, and a job's life.

mod job;
mod kubernetes;
mod nomad;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

pub use self::job::{Job, JobStep};
use crate::{ApiRefusal, Result, server_address};

/// The one host as which all of a cluster's jobs work, so that any of them can go on with a team.
pub const CLUSTER_HOST: &str = "cluster";
/// What every job's name begins with.
const JOB_PREFIX: &str = "kedalio-";

/// The content of the file that `kedalio serve --cluster` names.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    /// Which API it has.
    pub kind: ClusterKind,
    /// The address of that API.
    pub url: String,
    namespace: String,
    /// Holds the token for that API.
    pub token_file: Option<PathBuf>,
    /// Holds the certificates of the authority that signs for it, if that is a private one.
    pub ca_file: Option<PathBuf>,
    /// The most jobs at once.
    pub jobs_max: NonZeroU32,
    /// What each job is made from, in the cluster's own JSON.
    job: Value,
}

/// The programs that can run jobs.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClusterKind {
    /// Kubernetes.
    Kubernetes,
    /// HashiCorp Nomad.
    Nomad,
}

/// One call of a cluster's API.
#[allow(missing_debug_implementations, reason = "its body may hold a token")]
pub enum ClusterCall {
    /// Gets this path.
    Get(String),
    /// Posts JSON to this path.
    Post(String, Value),
    /// Deletes what is at this path.
    Delete(String),
}

/// What differs between clusters. None of the calls has a job's token but `give_token`.
pub trait ClusterApi: Send + Sync {
    /// What is wrong with the job that the settings describe, if anything.
    fn job_problem(&self) -> Option<&'static str>;

    /// Lists Kedalio's jobs.
    fn list(&self) -> ClusterCall;

    /// The names in that list of the jobs that run or wait to run. None if it is no such list.
    fn active_jobs(&self, list: &Value) -> Option<BTreeSet<String>>;

    /// Creates a job, which the cluster never starts again: the server replaces it.
    fn create(&self, name: &str) -> ClusterCall;

    /// Puts a job's token in the cluster's store of secrets. The job waits for that, and gets it as
    /// a file. `created` is the answer to [`Self::create`].
    fn give_token(&self, name: &str, created: &Value, token: &str) -> ClusterCall;

    /// Ends a job.
    fn stop(&self, name: &str) -> ClusterCall;

    /// Deletes an ended job's token, unless the cluster does that itself.
    fn delete_token(&self, name: &str) -> Option<ClusterCall>;
}

impl Cluster {
    /// Reads and checks the settings.
    pub fn parse(json: &str) -> Result<Self> {
        let invalid = |cause: String| ApiRefusal::ClusterInvalid { cause };
        let mut cluster: Self = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| invalid(error.to_string()))?;
        cluster.url = server_address(&cluster.url).map_err(|error| match error {
            ApiRefusal::ServerNotAddress => {
                invalid("`url` is the https address of the cluster's API, with no login".into())
            }
            error => invalid(format!("`url`: {error}")),
        })?;
        if [&cluster.token_file, &cluster.ca_file].iter().any(|it| **it == Some("".into())) {
            return Err(invalid("leave `token_file` or `ca_file` out, or name a file".into()));
        }
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
        if cluster.namespace.is_empty() || !cluster.namespace.chars().all(is_plain) {
            return Err(invalid("`namespace` is a name in letters, digits and '-'".into()));
        }
        let problem = cluster.api().job_problem();
        problem.map_or(Ok(cluster), |problem| Err(invalid(problem.into())))
    }

    /// The calls for this cluster.
    pub fn api(&self) -> Box<dyn ClusterApi> {
        let (namespace, job) = (self.namespace.clone(), self.job.clone());
        match self.kind {
            ClusterKind::Kubernetes => Box::new(kubernetes::Kubernetes { namespace, job }),
            ClusterKind::Nomad => Box::new(nomad::Nomad { namespace, job }),
        }
    }
}

/// Adds `more` to `value`: objects are merged, lists are joined, and all else is replaced.
fn merge(value: &mut Value, more: Value) {
    match (value, more) {
        (Value::Object(fields), Value::Object(more)) => {
            for (key, field) in more {
                merge(fields.entry(key).or_insert(Value::Null), field);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (value, more) => *value = more,
    }
}
