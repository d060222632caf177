//! The calls that run a job on Nomad: a batch job, and a variable that only it may read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ClusterApi, ClusterCall, JOB_PREFIX, merge};

pub(super) struct Nomad {
    pub(super) namespace: String,
    pub(super) job: Value,
}

impl Nomad {
    fn path(&self, rest: &str) -> String {
        format!("/v1/{rest}?namespace={}", self.namespace)
    }

    fn variable_path(&self, name: &str) -> String {
        self.path(&format!("var/{}", variable(name)))
    }
}

impl ClusterApi for Nomad {
    fn job_problem(&self) -> Option<&'static str> {
        let groups = &self.job["TaskGroups"];
        (!groups[0]["Tasks"][0].is_object() || !groups[1].is_null())
            .then_some("`job` must have one group in `TaskGroups`, whose first task is the host")
    }

    fn list(&self) -> ClusterCall {
        let not_dead = "Status%20!%3D%20dead";
        ClusterCall::Get(format!("{}&prefix={JOB_PREFIX}&filter={not_dead}", self.path("jobs")))
    }

    fn active_jobs(&self, list: &Value) -> Option<BTreeSet<String>> {
        list.as_array()?.iter().map(|job| job["ID"].as_str().map(str::to_owned)).collect()
    }

    fn create(&self, name: &str) -> ClusterCall {
        let mut job = self.job.clone();
        let names =
            json!({ "ID": name, "Name": name, "Namespace": self.namespace, "Type": "batch" });
        merge(&mut job, names);
        let never_again = json!({
            "Count": 1,
            "RestartPolicy": { "Attempts": 0, "Mode": "fail" },
            "ReschedulePolicy": { "Attempts": 0, "Unlimited": false },
        });
        merge(&mut job["TaskGroups"][0], never_again);
        let token = json!({
            "EmbeddedTmpl": format!("{{{{ with nomadVar {:?} }}}}{{{{ .token }}}}{{{{ end }}}}", variable(name)),
            "DestPath": "secrets/token",
            "ChangeMode": "noop",
        });
        merge(&mut job["TaskGroups"][0]["Tasks"][0], json!({ "Templates": [token] }));
        ClusterCall::Post(self.path("jobs"), json!({ "Job": job }))
    }

    fn give_token(&self, name: &str, _created: &Value, token: &str) -> ClusterCall {
        ClusterCall::Post(self.variable_path(name), json!({ "Items": { "token": token } }))
    }

    fn stop(&self, name: &str) -> ClusterCall {
        ClusterCall::Delete(self.path(&format!("job/{name}")))
    }

    fn delete_token(&self, name: &str) -> Option<ClusterCall> {
        Some(ClusterCall::Delete(self.variable_path(name)))
    }
}

/// Nomad lets a job read the variable at this path, and no other job.
fn variable(name: &str) -> String {
    format!("nomad/jobs/{name}")
}
