//! A real Gitea for one test, on which the user `owner` has the private repository `app`.

use std::fs::{self, File};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread;

use reqwest::{Certificate, Method, RequestBuilder};
use rustix::process::geteuid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::process::{NOBODY, link_or_copy};
use super::{
    ChildGuard, CommandOutcome, EngineFixture, eventually, installed, isolated, unused_address,
};

const PASSWORD: &str = "dummy-password-1";

pub struct Gitea {
    pub url: String,
    /// The token that Kedalio has at first: `write:repository` and `write:issue`.
    pub token: String,
    authority: String,
    http: reqwest::Client,
    runtime: Arc<Runtime>,
    server: Option<ChildGuard>,
    root: TempDir,
}

impl Gitea {
    /// Starts Gitea, and points the fixture's project at its repository.
    pub fn start_for(env: &mut EngineFixture) -> Self {
        let program = installed::in_repository("target/gitea/bin/gitea", "scripts/install-gitea");
        let (root, address) = (TempDir::new().unwrap(), unused_address());
        let (ip, port) = address.split_once(':').unwrap();
        let authority = create_certificates(&program.with_file_name("openssl"), root.path(), ip);
        let settings = format!(
            "[server]\nPROTOCOL = https\nHTTP_ADDR = {ip}\nHTTP_PORT = {port}\n\
             ROOT_URL = https://{address}/\nCERT_FILE = {0}/cert.pem\nKEY_FILE = {0}/key.pem\n\
             DISABLE_SSH = true\nLFS_START_SERVER = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nPATH = {0}/gitea.db\n\
             [repository]\nROOT = {0}/repositories\n\
             [security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1\n\
             [api]\nMAX_RESPONSE_ITEMS = 2\n[oauth2]\nENABLED = false\n\
             [webhook]\nALLOWED_HOST_LIST = loopback\n\
             [indexer]\nISSUE_INDEXER_TYPE = db\n[cron.update_checker]\nENABLED = false\n",
            root.path().display()
        );
        fs::write(root.path().join("app.ini"), settings).unwrap();
        // Its user may not be able to reach the place where it is installed.
        link_or_copy(&program, &root.path().join("gitea"));

        let trusted = Some(Certificate::from_pem(authority.as_bytes()).unwrap());
        let mut gitea = Self {
            url: format!("https://{address}"),
            token: String::new(),
            http: env.http_trusting(trusted),
            runtime: env.runtime.clone(),
            server: None,
            authority,
            root,
        };
        ["", "app.ini", "key.pem", "cert.pem"].iter().for_each(|name| gitea.chown_to_user(name));
        gitea.migrate(&program);
        gitea.start();
        gitea.token = gitea.token_of("owner", &["write:repository", "write:issue"]);
        gitea.create("app", true);

        env.forge = Some(gitea.saved_with(&gitea.token));
        env.project["repository"] = format!("{}/owner/app.git/", gitea.url).into();
        env.repository = gitea.path("repositories/owner/app.git");
        env.variables.push(("KEDALIO_PUSH_EVERY", "2s".into()));
        gitea
    }

    /// Copies a migrated database with both users. The first test to get here creates it.
    fn migrate(&self, program: &Path) {
        let size = program.metadata().unwrap().len();
        let template = program.with_file_name(format!("../template-{size}.db"));
        let lock = File::create(template.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        if !template.exists() {
            let run = |arguments: &str| self.command(arguments).succeeds();
            run("migrate");
            for user in ["owner", "reviewer"] {
                run(&format!(
                    "admin user create --username {user} --password {PASSWORD} \
                     --email {user}@example.test --must-change-password=false"
                ));
            }
            fs::copy(self.path("gitea.db"), template.with_extension("new")).unwrap();
            fs::rename(template.with_extension("new"), &template).unwrap();
        }
        fs::copy(template, self.path("gitea.db")).unwrap();
        self.chown_to_user("gitea.db");
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn chown_to_user(&self, name: &str) {
        if geteuid().is_root() {
            chown(self.path(name), Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    fn command(&self, arguments: &str) -> Command {
        let (mut gitea, root) = (isolated(self.path("gitea")), self.root.path());
        gitea.arg("--work-path").arg(root).arg("--config").arg(self.path("app.ini"));
        gitea.args(arguments.split_whitespace()).current_dir(root);
        gitea.env("HOME", root).env("USER", "gitea");
        // Gitea refuses to run as root.
        if geteuid().is_root() {
            gitea.uid(NOBODY).gid(NOBODY);
        }
        gitea
    }

    pub fn start(&mut self) {
        let log = File::create(self.path("log.txt")).unwrap();
        let mut web = self.command("web");
        self.server = Some(ChildGuard::spawn(web.stdout(log.try_clone().unwrap()).stderr(log)));
        eventually("Gitea is ready", || {
            assert!(self.server.as_mut().unwrap().is_running());
            let health = self.http.get(format!("{}/api/healthz", self.url));
            let health = self.runtime.block_on(async { health.send().await });
            health.is_ok_and(|response| response.status() == 200)
        });
    }

    pub fn kill(&mut self) {
        self.server = None;
    }

    /// The body that saves this forge in Kedalio.
    pub fn saved_with(&self, token: &str) -> Value {
        let Self { url, authority, .. } = self;
        json!({ "name": "home", "kind": "gitea", "url": url, "token": token, "ca": authority })
    }

    /// The start of a script whose git reaches `$FORGE` as the owner, from the home folder. The
    /// `kedalio` program does not get that login.
    pub fn log_in(&self, env: &EngineFixture) -> String {
        env.write_at_home("authority.pem", &self.authority);
        let helper = format!("!f() {{ echo username=owner; echo password={PASSWORD}; }}; f");
        let settings = format!(
            "[credential]\nhelper = \"{helper}\"\n[http]\nsslCAInfo = {}/authority.pem\n",
            env.home.display()
        );
        env.write_at_home("login", &format!("[include]\npath = .gitconfig\n{settings}"));
        format!("export GIT_CONFIG_GLOBAL=~/login FORGE={}/owner; cd ~", self.url)
    }

    pub fn token_of(&self, user: &str, scopes: &[&str]) -> String {
        let request = self.request(Method::POST, user, &format!("/users/{user}/tokens"));
        let token = self.send(request.json(&json!({ "name": scopes.join("+"), "scopes": scopes })));
        token["sha1"].as_str().unwrap().to_owned()
    }

    pub fn create(&self, name: &str, has_a_commit: bool) {
        let repository = json!({
            "name": name, "private": true, "default_branch": "dev", "auto_init": has_a_commit,
        });
        self.call(Method::POST, "/user/repos", repository);
    }

    /// Calls Gitea's own API as the owner.
    #[track_caller]
    pub fn call(&self, method: Method, path: &str, body: Value) -> Value {
        self.call_as("owner", method, path, body)
    }

    #[track_caller]
    pub fn call_as(&self, user: &str, method: Method, path: &str, body: Value) -> Value {
        self.send(self.request(method, user, path).json(&body))
    }

    fn request(&self, method: Method, user: &str, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/api/v1{path}", self.url));
        request.basic_auth(user, Some(PASSWORD))
    }

    #[track_caller]
    fn send(&self, request: RequestBuilder) -> Value {
        let (status, text) = self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            (response.status(), response.text().await.unwrap())
        });
        assert!(status.is_success(), "Gitea answered {status}: {text}");
        text.parse().unwrap_or_default()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = fs::read_to_string(self.path("log.txt")).unwrap_or_default();
            log.lines().rev().take(12).for_each(|line| eprintln!("{line}"));
        }
    }
}

/// Creates a certificate authority and a certificate for `ip`, and returns the authority's PEM.
fn create_certificates(openssl: &Path, folder: &Path, ip: &str) -> String {
    let leaf = format!(
        "-subj /CN=forge -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:{ip} -addext basicConstraints=CA:FALSE"
    );
    let authority = "-subj /CN=authority -keyout ca.key -out ca.pem \
                     -addext basicConstraints=critical,CA:TRUE";
    for specific in [authority, &leaf] {
        let shared = "req -config /dev/null -x509 -noenc -newkey ec -pkeyopt group:P-256";
        let arguments = shared.split(' ').chain(specific.split_whitespace());
        Command::new(openssl).args(arguments).current_dir(folder).succeeds();
    }
    fs::read_to_string(folder.join("ca.pem")).unwrap()
}
