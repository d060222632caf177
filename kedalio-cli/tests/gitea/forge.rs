//! A Gitea of a test's own, on which the user `owner` has the private repository `app`.

use std::fs::{self, File};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::{env, thread};

use reqwest::{Certificate, Method, RequestBuilder};
use rustix::process::geteuid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::world::{World, eventually, installed, unused_address};

const PASSWORD: &str = "dummy-password-1";
/// Gitea does not run as root.
const NOBODY: u32 = 65_534;

/// A served [`World`] whose project is on a new [`Gitea`], or the end of the test without one.
macro_rules! forged_world {
    () => {{
        let mut world = $crate::world::world!();
        match $crate::forge::Gitea::adopt(&mut world) {
            Some(gitea) => (world, gitea),
            None => return,
        }
    }};
}
pub(crate) use forged_world;

pub(crate) struct Gitea {
    pub(crate) url: String,
    /// The token that Kedalio has at first: `write:repository` and `write:issue`.
    pub(crate) token: String,
    authority: String,
    http: reqwest::Client,
    runtime: Arc<Runtime>,
    server: Option<Child>,
    root: TempDir,
}

impl Gitea {
    /// Starts one, and makes its repository that of the world's project.
    pub(crate) fn adopt(world: &mut World) -> Option<Self> {
        let program = installed("target/gitea/bin/gitea", "scripts/install-gitea")?;
        let (root, address) = (TempDir::new().unwrap(), unused_address());
        let (ip, port) = address.split_once(':').unwrap();
        let authority = certify(&program.with_file_name("openssl"), root.path(), ip);
        let settings = format!(
            "[server]\nPROTOCOL = https\nHTTP_ADDR = {ip}\nHTTP_PORT = {port}\n\
             ROOT_URL = https://{address}/\nCERT_FILE = {0}/cert.pem\nKEY_FILE = {0}/key.pem\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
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
        let own = root.path().join("gitea");
        fs::hard_link(&program, &own).or_else(|_| fs::copy(&program, &own).map(drop)).unwrap();

        let trusted = Some(Certificate::from_pem(authority.as_bytes()).unwrap());
        let mut gitea = Self {
            url: format!("https://{address}"),
            token: String::new(),
            http: world.http_trusting(trusted),
            runtime: world.runtime.clone(),
            server: None,
            authority,
            root,
        };
        ["", "app.ini", "key.pem", "cert.pem"].iter().for_each(|name| gitea.hand_over(name));
        gitea.migrate(&program);
        gitea.start();
        gitea.token = gitea.token_of("owner", &["write:repository", "write:issue"]);
        gitea.create("app", true);

        world.forge = Some(gitea.saved_with(&gitea.token));
        world.project["repository"] = format!("{}/owner/app.git/", gitea.url).into();
        world.repository = gitea.path("repositories/owner/app.git");
        world.environment.push(("KEDALIO_PUSH_EVERY", "2s".into()));
        Some(gitea)
    }

    /// Takes a copy of a database with the two users, which the first test to come makes.
    fn migrate(&self, program: &Path) {
        let size = program.metadata().unwrap().len();
        let template = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("gitea-{size}.db"));
        let lock = File::create(template.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        if !template.exists() {
            let run = |words: &str| {
                let output = self.command(words).output().unwrap();
                assert!(output.status.success(), "{output:?}");
            };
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
        self.hand_over("gitea.db");
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn hand_over(&self, name: &str) {
        if geteuid().is_root() {
            chown(self.path(name), Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    fn command(&self, words: &str) -> Command {
        let (mut gitea, root) = (Command::new(self.path("gitea")), self.root.path());
        gitea.arg("--work-path").arg(root).arg("--config").arg(self.path("app.ini"));
        gitea.args(words.split_whitespace()).current_dir(root).env_clear();
        gitea.env("PATH", env::var_os("PATH").unwrap()).env("HOME", root).env("USER", "gitea");
        if geteuid().is_root() {
            gitea.uid(NOBODY).gid(NOBODY);
        }
        gitea
    }

    pub(crate) fn start(&mut self) {
        let log = File::create(self.path("log.txt")).unwrap();
        let server = self.command("web").stdout(log.try_clone().unwrap()).stderr(log).spawn();
        self.server = Some(server.unwrap());
        eventually("Gitea is ready", || {
            assert_eq!(self.server.as_mut().unwrap().try_wait().unwrap(), None);
            let health = self.http.get(format!("{}/api/healthz", self.url));
            let health = self.runtime.block_on(async { health.send().await });
            health.is_ok_and(|response| response.status() == 200)
        });
    }

    pub(crate) fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().and_then(|()| server.wait()).unwrap();
        }
    }

    /// The body that saves this forge in Kedalio.
    pub(crate) fn saved_with(&self, token: &str) -> Value {
        let Self { url, authority, .. } = self;
        json!({ "name": "home", "kind": "gitea", "url": url, "token": token, "ca": authority })
    }

    pub(crate) fn token_of(&self, user: &str, scopes: &[&str]) -> String {
        let request = self.request(Method::POST, user, &format!("/users/{user}/tokens"));
        let token = self.send(request.json(&json!({ "name": scopes.join("+"), "scopes": scopes })));
        token["sha1"].as_str().unwrap().to_owned()
    }

    pub(crate) fn create(&self, name: &str, has_a_commit: bool) {
        let repository = json!({
            "name": name, "private": true, "default_branch": "dev", "auto_init": has_a_commit,
        });
        self.call(Method::POST, "/user/repos", repository);
    }

    /// Calls Gitea's own API as the owner.
    #[track_caller]
    pub(crate) fn call(&self, method: Method, path: &str, body: Value) -> Value {
        self.send(self.request(method, "owner", path).json(&body))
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

/// Makes an authority and a certificate for `ip` in `folder`, and gives the authority's.
fn certify(openssl: &Path, folder: &Path, ip: &str) -> String {
    let leaf = format!(
        "-subj /CN=forge -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:{ip} -addext basicConstraints=CA:FALSE"
    );
    let authority = "-subj /CN=authority -keyout ca.key -out ca.pem \
                     -addext basicConstraints=critical,CA:TRUE";
    for own in [authority, &leaf] {
        let shared = "req -config /dev/null -x509 -noenc -newkey ec -pkeyopt group:P-256";
        let words = shared.split(' ').chain(own.split_whitespace());
        let output = Command::new(openssl).args(words).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    fs::read_to_string(folder.join("ca.pem")).unwrap()
}
