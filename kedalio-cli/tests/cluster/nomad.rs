//! Teams on a real Nomad, whose jobs run the real `kedalio host` and Claude Code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    Account, ChildGuard, CommandOutcome, EngineFixture, LEAD, SECRET, Script, TeamHandle,
    assert_has, eventually, in_private_network, installed, isolated, text,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::{has_token, save, shipped, shipped_settings, spawn_logged, vault_account};

const PASSWORD: &str = "dummy-password-51c0";

struct Nomad {
    agent: ChildGuard,
    /// Its management token.
    token: String,
    folder: TempDir,
}

impl Nomad {
    /// Only in a private network. The server's token gets the shipped policy and no more.
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("agent.hcl"), include_str!("nomad.hcl")).unwrap();
        let mut agent = program();
        agent.args(["agent", "-dev", "-config"]).arg(path("agent.hcl"));
        let agent = spawn_logged(agent.arg("-data-dir").arg(path("data")), &path("log"));
        let mut nomad = Self { agent, token: String::new(), folder };
        eventually("Nomad is ready", || {
            assert!(nomad.agent.is_running());
            nomad.token = nomad.run("acl bootstrap -t {{.SecretID}}").outcome().unwrap_or_default();
            !nomad.token.is_empty()
        });
        nomad.run("namespace apply kedalio").succeeds();
        nomad.run("acl policy apply kedalio").arg(shipped("nomad/policy.hcl")).succeeds();
        let token = nomad.run("acl token create -policy kedalio -t {{.SecretID}}").succeeds();
        fs::write(nomad.folder.path().join("nomad.token"), token).unwrap();
        nomad
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = program();
        command.env("NOMAD_TOKEN", &self.token).env("NOMAD_NAMESPACE", "kedalio");
        command.args(arguments.split(' '));
        command
    }

    fn get(&self, path: &str) -> Vec<Value> {
        let list = self.run(&format!("operator api /v1/{path}?namespace=kedalio")).succeeds();
        serde_json::from_str(&list).unwrap()
    }

    /// The shipped settings, with this machine's paths and user.
    fn settings_for(&self, env: &EngineFixture) -> String {
        let mut settings = shipped_settings("nomad");
        settings["url"] = json!("http://127.0.0.1:4646");
        let task = &mut settings["job"]["TaskGroups"][0]["Tasks"][0];
        task["User"] = json!("");
        task["Config"]["command"] = json!(installed::kedalio());
        task["Config"]["args"][2] = json!(env.url());
        for (name, value) in env.command(Path::new("")).get_envs() {
            task["Env"][name.to_str().unwrap()] = json!(value.unwrap().to_str());
        }
        task["Env"]["KEDALIO_PUSH_EVERY"] = json!("1s");
        save(self.folder.path(), &settings)
    }

    /// Sends a signal to the host of the job that works on a team.
    fn signal(&self, team: &TeamHandle, signal: &str) {
        let is_its = |it: &Value| {
            it["ClientStatus"] == "running"
                && text(&it["JobID"]).contains(team.id(1).team().as_str())
        };
        let allocation = self.get("allocations").into_iter().find(is_its).unwrap();
        self.run(&format!("alloc signal -s {signal} {}", text(&allocation["ID"]))).succeeds();
    }

    /// The arguments and variables of the jobs' processes.
    fn processes(&self) -> String {
        let folders = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let is_inside = |cwd: PathBuf| cwd.starts_with(self.folder.path());
        let own = folders.filter(|it| it.join("cwd").read_link().is_ok_and(is_inside));
        let files = own.flat_map(|it| ["cmdline", "environ"].map(|name| fs::read(it.join(name))));
        String::from_utf8_lossy(&Vec::from_iter(files.flatten()).concat()).into_owned()
    }

    /// All that the jobs have printed, with the agent's own log.
    fn logs(&self) -> String {
        let mut logs = Command::new("sh");
        logs.args(["-c", "cat log data/alloc/*/alloc/logs/host.std*; true"]);
        logs.current_dir(self.folder.path()).succeeds()
    }
}

impl Drop for Nomad {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.logs());
        }
        // In this mode it ends its jobs too.
        self.agent.stop(Signal::INT);
    }
}

fn program() -> Command {
    let mut nomad =
        isolated(installed::in_repository("target/nomad/bin/nomad", "scripts/install-nomad"));
    nomad.env("CHECKPOINT_DISABLE", "1").env("NOMAD_CLI_SHOW_HINTS", "0");
    nomad
}

/// The most allocations that Nomad had placed and not yet seen end, at any one time.
fn most_at_once(allocations: &[Value]) -> usize {
    let span = |allocation: &Value| {
        let end = text(&allocation["TaskStates"]["host"]["FinishedAt"]);
        let end = chrono::DateTime::parse_from_rfc3339(&end).unwrap().timestamp_nanos_opt();
        allocation["CreateTime"].as_i64().unwrap()..end.unwrap()
    };
    let spans = Vec::from_iter(allocations.iter().map(span));
    let at = |time| spans.iter().filter(|span| span.contains(time)).count();
    spans.iter().map(|span| at(&span.start)).max().unwrap()
}

#[test]
fn twenty_teams_finish_on_jobs_of_their_own_four_at_once_and_one_outlives_two_of_its_jobs() {
    in_private_network("", || {
        let mut env = EngineFixture::new().with(Account::None);
        let nomad = Nomad::start();
        env.serve_arguments =
            vec!["--no-host".into(), "--cluster".into(), nomad.settings_for(&env)];
        env.serve();
        let refusal = env.try_post("/teams", json!({ "brief": "Work", "project": "app" }));
        assert_has(&refusal.unwrap_err().to_string(), &["kedalio account add"]);
        env.post("/accounts", vault_account());
        let secret = json!({ "name": "PASSWORD", "value": PASSWORD });
        env.post("/projects/app/secrets", secret);

        let [killed, evicted] = [(); 2].map(|()| CancellationToken::new());
        let script = Script::new()
            .start("[child]", json!({}))
            .until(1, "Child is done")
            .bash("echo one >>log; git add log; git commit -qm One; echo \"heard $PASSWORD\"")
            .pause(&killed)
            .merge(0)
            .bash("echo two >>log")
            .pause(&evicted)
            .bash("echo three >>log");
        env.model.set_script("mover", script);
        env.model.set_script("child", Script::new().write("child", "here").say("Child is done"));
        env.model.set_script(LEAD, Script::new().write("log", "done"));
        let mover = env.start(json!({ "brief": "[mover]" }));
        let others = Vec::from_iter((1..20).map(|_| env.start(json!({}))));

        let prompt = || env.model.latest("mover").prompt();
        let moves = || prompt().matches("You now work on another machine").count();
        eventually("its commit is pushed", || mover.run(1).pushed.is_some());
        // The file in which the server keeps it is the only one there with the engine's own fields.
        let kept = "\\\"stdout\\\":\\\"heard [secret:PASSWORD]";
        eventually("the server has its conversation", || !env.files_containing(kept).is_empty());
        let processes = nomad.processes();
        assert!(processes.contains("--job") && !has_token(&processes));
        nomad.signal(&mover, "SIGKILL");
        eventually("a second job goes on", || moves() == 1);
        assert_has(&prompt(), &["Child is done", "heard [secret:PASSWORD]"]);

        let asked = env.model.requests("mover").len();
        killed.cancel();
        eventually("it has written more", || env.model.requests("mover").len() == asked + 2);
        nomad.signal(&mover, "SIGTERM");
        eventually("a third job goes on", || moves() == 2);
        evicted.cancel();
        let lead = mover.end_of(1);
        assert_eq!((lead.state, lead.problem), (RunState::Done, None));
        assert_eq!(mover.file(1, "log").unwrap(), "one\ntwo\nthree", "no step is lost or repeated");
        assert_eq!(mover.file(1, "child").unwrap(), "here");
        for team in &others {
            assert_eq!(team.end_of(1).state, RunState::Done);
            assert_eq!(team.file(1, "log").unwrap(), "done");
        }

        let have_all_exited = || nomad.get("vars").is_empty();
        eventually("every job has exited, and its token is gone", have_all_exited);
        env.post(&format!("/runs/{}/continue", mover.id(1)), json!({ "brief": "Once more" }));
        assert_eq!((mover.end_of(1).state, moves()), (RunState::Done, 3));
        eventually("its fourth job has exited", have_all_exited);
        let allocations = nomad.get("allocations");
        let jobs = BTreeSet::from_iter(allocations.iter().map(|it| text(&it["JobID"])));
        let teams = BTreeSet::from_iter(jobs.iter().map(|name| name.split('-').nth(1)));
        assert_eq!((teams.len(), jobs.len(), allocations.len()), (20, 23, 23));
        assert_eq!(allocations.iter().filter(|it| it["ClientStatus"] == "failed").count(), 1);
        assert_eq!(most_at_once(&allocations), 4);

        let job = nomad.run(&format!("job inspect {}", jobs.first().unwrap())).succeeds();
        let server_log = fs::read_to_string(env.log()).unwrap();
        let shown = [nomad.logs(), json!(allocations).to_string(), job, server_log].concat();
        assert_has(&shown, &["This host has joined", "a job is given up"]);
        assert!(!has_token(&shown) && !shown.contains(SECRET));
        assert!(env.files_containing(PASSWORD).is_empty());
    });
}
