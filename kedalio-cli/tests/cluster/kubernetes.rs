//! The manifests and jobs on a real API server. It has no node, so no pod runs.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use kedalio_testkit::e2e::{
    ChildGuard, CommandOutcome, Postgres, TestServer, assert_has, eventually, in_private_network,
    installed, isolated, kedalio, text,
};
use kedalio_testkit::scratch::Scratch;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{has_token, save, shipped, shipped_settings, spawn_logged, vault_account};

const URL: &str = "https://127.0.0.1:6443";
const ADMIN_TOKEN: &str = "dummy-admin-token";
const AUTHORITY: &str = "certificates/apiserver.crt";

struct Kubernetes {
    _programs: [ChildGuard; 2],
    folder: TempDir,
}

impl Kubernetes {
    /// Only in a private network.
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let run = |name: &str, arguments: &str| {
            let mut command = program(name);
            command.current_dir(folder.path()).args(arguments.split_whitespace());
            command
        };
        run("openssl", "genrsa -out accounts.key 2048").succeeds();
        let admin = format!("{ADMIN_TOKEN},admin,admin,system:masters");
        fs::write(folder.path().join("tokens.csv"), admin).unwrap();
        let api_server = "--etcd-servers=http://localhost:2379 --cert-dir=certificates
            --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
            --service-cluster-ip-range=10.0.0.0/24 --authorization-mode=RBAC
            --token-auth-file=tokens.csv --service-account-issuer=https://localhost
            --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
            --enable-admission-plugins=OwnerReferencesPermissionEnforcement";
        let programs = [("etcd", ""), ("kube-apiserver", api_server)].map(|(name, options)| {
            spawn_logged(&mut run(name, options), &folder.path().join(name))
        });
        let cluster = Self { _programs: programs, folder };
        eventually("the API server is ready", || {
            cluster.folder.path().join(AUTHORITY).exists()
                && cluster.kubectl("get --raw /readyz").outcome().is_ok()
        });
        cluster
    }

    fn kubectl(&self, arguments: &str) -> Command {
        let mut kubectl = program("kubectl");
        kubectl.current_dir(self.folder.path()).env("HOME", self.folder.path());
        kubectl.args([
            "--server",
            URL,
            "--token",
            ADMIN_TOKEN,
            "--certificate-authority",
            AUTHORITY,
        ]);
        kubectl.args(arguments.split(' '));
        kubectl
    }

    fn get(&self, what: &str) -> Value {
        let json = self.kubectl(&format!("get {what} --output json")).succeeds();
        serde_json::from_str(&json).unwrap()
    }

    /// Checks that a namespace's Pod Security admits a pod made from this template.
    fn check_admits(&self, namespace: &str, owner: &Value) {
        let spec = &owner["spec"]["template"]["spec"];
        let pod =
            json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "a" }, "spec": spec });
        fs::write(self.folder.path().join("pod.json"), pod.to_string()).unwrap();
        self.kubectl(&format!("create -n {namespace} --dry-run=server -f pod.json")).succeeds();
    }

    /// The name of each team's job. No team ever has two, and there are never more than two.
    fn jobs(&self) -> BTreeMap<String, String> {
        let names = self.kubectl("get jobs -n kedalio-jobs --output name").succeeds();
        let names = Vec::from_iter(names.lines().filter_map(|line| line.split('/').nth(1)));
        let of_team = |name: &&str| (name.split('-').nth(1).unwrap().to_owned(), name.to_string());
        let jobs = BTreeMap::from_iter(names.iter().map(of_team));
        assert!(names.len() == jobs.len() && jobs.len() <= 2, "{names:?}");
        jobs
    }

    /// Waits for the team to have a job other than `earlier`, and returns its name and token.
    fn next_job(&self, team: &str, earlier: &str) -> (String, String) {
        let mut found = None;
        eventually("the team has a new job", || {
            found = self.jobs().remove(team).filter(|name| name != earlier).and_then(|name| {
                let get = format!("get secret -n kedalio-jobs {name} -o jsonpath={{.data.token}}");
                let token = BASE64_STANDARD.decode(self.kubectl(&get).outcome().ok()?).unwrap();
                Some((name, String::from_utf8(token).unwrap()))
            });
            found.is_some()
        });
        found.unwrap()
    }
}

impl Drop for Kubernetes {
    fn drop(&mut self) {
        if thread::panicking() {
            let log = fs::read_to_string(self.folder.path().join("kube-apiserver"));
            log.unwrap_or_default().lines().rev().take(20).for_each(|line| eprintln!("{line}"));
        }
    }
}

fn program(name: &str) -> Command {
    let path = format!("target/kubernetes-server/bin/{name}");
    isolated(installed::in_repository(&path, "scripts/install-kubernetes"))
}

#[test]
fn two_servers_keep_one_job_for_each_team_under_the_shipped_roles() {
    in_private_network("", || {
        let cluster = Kubernetes::start();
        let mut apply = cluster.kubectl("apply --warnings-as-errors --validate=strict -k");
        apply.arg(shipped("kubernetes")).succeeds();
        let mut server = cluster.get("statefulset server -n kedalio");
        let volumes = server["spec"]["template"]["spec"]["volumes"].as_array_mut().unwrap();
        volumes.push(json!({ "name": "data", "persistentVolumeClaim": { "claimName": "data" } }));
        cluster.check_admits("kedalio", &server);
        for denied in ["get secrets -n kedalio-jobs", "create jobs -n kedalio"] {
            let ask = format!("auth can-i {denied} --as system:serviceaccount:kedalio:server");
            assert_eq!(cluster.kubectl(&ask).output().unwrap().stdout, b"no\n");
        }
        let token = cluster.kubectl("create token server -n kedalio").succeeds();
        fs::write(cluster.folder.path().join("token"), token).unwrap();
        let mut settings = shipped_settings("kubernetes");
        for (key, value) in [("url", URL), ("token_file", "token"), ("ca_file", AUTHORITY)] {
            settings[key] = json!(value);
        }
        settings["jobs_max"] = json!(2);
        let file = save(cluster.folder.path(), &settings);

        let postgres = Postgres::start();
        let (first, folder) = (TestServer::start_in(postgres.scratch()), Scratch::on(None));
        fs::copy(first.data().join("database.url"), folder.path().join("database.url")).unwrap();
        let mut servers = [first.with_project(json!({})), TestServer::start_in(folder)];
        servers.iter_mut().for_each(|server| server.restart_with(&["--cluster", &file]));
        let owner = &servers[0].owner;
        owner.post("/accounts", vault_account()).ok();
        let start =
            || owner.post("/teams", json!({ "project": "site", "brief": "Work" })).created();
        let [one, two, three] = [(); 3].map(|()| text(&start()["id"]));

        let ((name, token), (second, _)) = (cluster.next_job(&one, ""), cluster.next_job(&two, ""));
        let job = cluster.get(&format!("job {name} -n kedalio-jobs"));
        cluster.check_admits("kedalio-jobs", &job);
        assert!(!has_token(&job.to_string()));
        let secret = cluster.get(&format!("secret {name} -n kedalio-jobs"));
        assert_eq!(secret["metadata"]["ownerReferences"][0]["uid"], job["metadata"]["uid"]);

        // The test plays the job's host, on the other server.
        let host = servers[1].owner.with_token(&token);
        let report = |instance| json!({ "engines": [], "accounts": [], "instance": instance });
        host.send("PUT", "/host", report("first")).ok();
        host.send("PUT", "/host", report("second")).refused(409, "in_use");
        let runs = host.get("/host/runs?instance=first").ok();
        assert_eq!(runs["items"].as_array().unwrap().len(), 1);
        let claim = json!({ "context": { "worktree": "/work" } });
        let claimed = host.post(&format!("/runs/{one}-1/claim"), claim.clone()).ok();
        let refusal = host.post(&format!("/runs/{two}-1/claim"), claim).refused(403, "forbidden");
        assert_has(&refusal, &["only for its own team"]);
        for rest in ["secrets", "account", "forge", "transcript", "edits/scope"] {
            let refusal = host.get(&format!("/runs/{two}-1/{rest}")).refused(403, "forbidden");
            assert_eq!(refusal, "a job's token is good only for its own team", "{rest}");
        }
        host.get("/hosts").refused(403, "forbidden");
        let part = json!({ "file": "../a.jsonl", "number": 0, "text": "", "is_last": true });
        host.post(&format!("/runs/{one}-1/transcript"), part).refused(422, "invalid");

        cluster.kubectl(&format!("delete job {name} -n kedalio-jobs")).succeeds();
        let (_, next_token) = cluster.next_job(&one, &name);
        for old in [token, text(&claimed["token"])] {
            owner.with_token(&old).get(&format!("/runs/{one}-1")).refused(401, "unauthenticated");
        }

        owner.post(&format!("/runs/{two}-1/stop"), json!({})).ok();
        let (third, _) = cluster.next_job(&three, "");
        assert!(cluster.jobs().into_values().all(|name| name != second));

        // A real host, as in a pod that allows no sandbox. It fails its run, and exits.
        let token_file = cluster.folder.path().join("job-token");
        fs::write(&token_file, next_token).unwrap();
        let mut job =
            kedalio(&cluster.folder.path().join("job"), &["host", "--server", &owner.url]);
        job.env("KEDALIO_BUBBLEWRAP", "/nonexistent").arg("--job").arg(token_file).succeeds();
        let lead = owner.get(&format!("/runs/{one}-1")).ok();
        assert_eq!(lead["state"], "failed");
        assert_has(&text(&lead["summary"]), &["bubblewrap"]);

        // No pod ever comes here.
        owner.send("PATCH", "/hosts/cluster", json!({ "lost_after": "3s" })).ok();
        let (fourth, _) = cluster.next_job(&three, &third);

        // The role loses its Secrets, so no job can be given its token.
        let patch = r#"--type=json -p [{"op":"remove","path":"/rules/1"}]"#;
        cluster.kubectl(&format!("patch role start-jobs -n kedalio-jobs {patch}")).succeeds();
        let is_online = || owner.get("/hosts").ok()["items"][0]["is_online"] == true;
        eventually("the cluster is offline, with no job", || {
            !is_online() && cluster.jobs().is_empty()
        });
        apply.succeeds();
        cluster.next_job(&three, &fourth);
        eventually("the cluster is online", is_online);
    });
}
