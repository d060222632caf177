//! A home folder and a repository of a test's own, and the program run in them.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::Value;
use tempfile::TempDir;

use crate::api::{Client, Run, eventually};

/// Would clear the screen, set the window's title, and reverse what follows.
pub(crate) const HOSTILE: &str = "\x1b[2J\x1b]0;title\x07\u{9b}1m\u{202e}";
pub(crate) const COLUMNS: u16 = 80;

pub(crate) struct Desk {
    pub(crate) home: PathBuf,
    pub(crate) repository: PathBuf,
    pub(crate) data: PathBuf,
    pub(crate) variables: Vec<(&'static str, String)>,
    _root: TempDir,
}

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

/// A command that goes on, with all that it has printed.
pub(crate) struct Session {
    process: Child,
    input: Option<Box<dyn Write>>,
    printed: Arc<Mutex<Vec<u8>>>,
    reader: Option<thread::JoinHandle<()>>,
    /// How much of the output earlier waits have passed.
    seen: usize,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let root = TempDir::new_in(env::temp_dir().canonicalize().unwrap()).unwrap();
        let [home, repository, data] = ["home", "my app", "data"].map(|it| root.path().join(it));
        let desk = Self { home, repository, data, variables: Vec::new(), _root: root };
        desk.write("README.md", "An app.");
        for words in ["init -qb main", "add .", "commit -qm First"] {
            desk.git(words);
        }
        desk
    }

    /// With a project whose teams are external, so that the test plays their agents.
    pub(crate) fn with_external_project() -> Self {
        let desk = Self::new();
        desk.kedalio(&["project", "add", "--engine", "external"]).ok();
        desk
    }

    /// Writes a file in the repository, or with `~/` in the home folder.
    pub(crate) fn write(&self, name: &str, content: impl ToString) -> PathBuf {
        let path =
            name.strip_prefix("~/").map_or(self.repository.join(name), |it| self.home.join(it));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.to_string()).unwrap();
        path
    }

    #[track_caller]
    pub(crate) fn git(&self, words: &str) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Owner", "-c", "user.email=owner@example.test"]);
        Ended::of(git.args(words.split(' ')), b"").ok().trim_end().to_owned()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_kedalio"));
        command.args(arguments);
        command
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repository).env_clear().env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("KEDALIO_DATA", &self.data);
        // No engine of this machine's is ever run.
        command.env("KEDALIO_CLAUDE_CODE", self.home.join("no-engine"));
        command.env("KEDALIO_CODEX", self.home.join("no-engine"));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn kedalio(&self, arguments: &[&str]) -> Ended {
        self.piped(arguments, "")
    }

    pub(crate) fn piped(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ended {
        Ended::of(&mut self.command(arguments), input.as_ref())
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        self.kedalio(&[arguments, &["--json"]].concat()).json()
    }

    pub(crate) fn spawn(&self, arguments: &[&str]) -> Session {
        let ((input, keys), (output, screen)) =
            (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let mut command = self.command(arguments);
        command.stdin(input).stdout(screen.try_clone().unwrap()).stderr(screen);
        Session::start(command, keys, output)
    }

    pub(crate) fn spawn_in_terminal(&self, arguments: &[&str]) -> Session {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let outside = pty::openpt(flags).unwrap();
        pty::unlockpt(&outside).unwrap();
        let size = Winsize { ws_row: 40, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&outside, size).unwrap();
        let inside = pty::ioctl_tiocgptpeer(&outside, flags).unwrap();
        let mut command = self.command(arguments);
        command.env("TERM", "xterm").env("NO_COLOR", "1").stdin(inside.try_clone().unwrap());
        command.stdout(inside.try_clone().unwrap()).stderr(inside);
        Session::start(command, File::from(outside.try_clone().unwrap()), File::from(outside))
    }

    pub(crate) fn serve(&self) -> Session {
        let mut server = self.spawn(&["serve", "--listen", "127.0.0.1:0"]);
        server.wait_for("is ready");
        server
    }

    /// A client of the running server, with the owner's token.
    pub(crate) fn owner(&self) -> Client {
        let lock = fs::read_to_string(self.data.join("server.lock")).unwrap();
        let token = self.kedalio(&["token", "create"]).ok().trim_end().to_owned();
        Client { url: lock.lines().next().unwrap().to_owned(), token }
    }

    /// The lead of the team that a `kedalio run` starts.
    pub(crate) fn lead_of(&self, run: &mut Session) -> Run {
        run.wait_for("Team ");
        let team = run.wait_for("\n");
        Run { id: format!("{}-1", team.trim()), client: self.owner() }
    }

    pub(crate) fn has_server(&self) -> bool {
        File::open(self.data.join("server.lock")).is_ok_and(|lock| lock.try_lock().is_err())
    }
}

impl Ended {
    /// Also checks that nothing in the output could drive a terminal.
    pub(crate) fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(input).unwrap();
        let output = command.stdin(Stdio::from(file.reopen().unwrap())).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_inert(&format!("{out}{err}"));
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Checks that it failed, and said this.
    #[track_caller]
    pub(crate) fn fails(self, words: &str) -> String {
        assert_ne!(self.status, 0, "{self:?}");
        assert_has(&self.err, &[words]);
        self.err
    }
}

impl Session {
    fn start(
        mut command: Command,
        input: impl Write + 'static,
        mut output: impl Read + Send + 'static,
    ) -> Self {
        let (process, printed) = (command.spawn().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let collected = printed.clone();
        let reader = thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                collected.lock().unwrap().extend(&bytes[..count]);
            }
        });
        Self { process, input: Some(Box::new(input)), printed, reader: Some(reader), seen: 0 }
    }

    pub(crate) fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).replace("\r\n", "\n")
    }

    /// Waits for `words` to come after those of the last wait, and gives what lies between.
    #[track_caller]
    pub(crate) fn wait_for(&mut self, words: &str) -> String {
        eventually(words, || self.printed()[self.seen..].contains(words));
        let printed = self.printed();
        let (before, _) = printed[self.seen..].split_once(words).unwrap();
        self.seen += before.len() + words.len();
        before.to_owned()
    }

    pub(crate) fn send(&mut self, text: &str) {
        self.input.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// Waits for its end, checks its status, and gives all of its output.
    #[track_caller]
    pub(crate) fn ends_with(mut self, status: i32) -> String {
        let reader = self.reader.take().unwrap();
        eventually("the command ends", || reader.is_finished());
        assert_eq!(self.process.wait().unwrap().code(), Some(status));
        self.printed()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.printed());
        }
        let _ = self.process.kill().and(self.process.wait());
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_inert(text: &str) {
    let drives = |it: char| it.is_control() && it != '\n' || it == '\u{202e}';
    assert!(!text.contains(drives), "{text:?}");
}
