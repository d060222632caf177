//! The calls that run a job on Kubernetes: a Job, and a Secret that is deleted with it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ClusterApi, ClusterCall, merge};

const LABEL: &str = "app.kubernetes.io/managed-by";
/// The volume that the pod's container must mount. Its one file has the same name.
const TOKEN: &str = "token";

pub(super) struct Kubernetes {
    pub(super) namespace: String,
    pub(super) job: Value,
}

impl Kubernetes {
    fn jobs(&self) -> String {
        format!("/apis/batch/v1/namespaces/{}/jobs", self.namespace)
    }
}

impl ClusterApi for Kubernetes {
    fn job_problem(&self) -> Option<&'static str> {
        let containers = items(&self.job["spec"]["template"]["spec"]["containers"]);
        let mut mounts = containers.flat_map(|container| items(&container["volumeMounts"]));
        (!mounts.any(|mount| mount["name"] == TOKEN))
            .then_some("`job` must be a Job with a container that mounts the volume `token`")
    }

    fn list(&self) -> ClusterCall {
        ClusterCall::Get(format!("{}?labelSelector={LABEL}%3Dkedalio", self.jobs()))
    }

    fn active_jobs(&self, list: &Value) -> Option<BTreeSet<String>> {
        let is_end = |condition: &Value| {
            matches!(condition["type"].as_str(), Some("Complete" | "Failed"))
                && condition["status"] == "True"
        };
        let jobs = list["items"].as_array()?.iter();
        let active = jobs.filter(|job| !items(&job["status"]["conditions"]).any(is_end));
        active.map(|job| job["metadata"]["name"].as_str().map(str::to_owned)).collect()
    }

    fn create(&self, name: &str) -> ClusterCall {
        let volume = json!({ "name": TOKEN, "secret": { "secretName": name } });
        let pod = json!({ "spec": { "restartPolicy": "Never", "volumes": [volume] } });
        let ours = json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": { "name": name, "labels": { LABEL: "kedalio" } },
            "spec": { "backoffLimit": 0, "template": pod },
        });
        let mut job = self.job.clone();
        merge(&mut job, ours);
        // Otherwise a misspelt limit or safeguard would be dropped.
        ClusterCall::Post(format!("{}?fieldValidation=Strict", self.jobs()), job)
    }

    fn give_token(&self, name: &str, created: &Value, token: &str) -> ClusterCall {
        let uid = &created["metadata"]["uid"];
        let owner = json!({ "apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid });
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "name": name, "ownerReferences": [owner] },
            "immutable": true,
            "stringData": { TOKEN: token },
        });
        ClusterCall::Post(format!("/api/v1/namespaces/{}/secrets", self.namespace), secret)
    }

    fn stop(&self, name: &str) -> ClusterCall {
        // By default its pod would be left running.
        ClusterCall::Delete(format!("{}/{name}?propagationPolicy=Background", self.jobs()))
    }

    fn delete_token(&self, _name: &str) -> Option<ClusterCall> {
        None
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
